//! Heritrix jobs. The verdicts that these tests expect are those of Heritrix's own classes.

mod folder;
mod lints;
mod prefixes;
mod records;
mod redirects;
mod scope;
mod sheets;
mod spring;

use crawlsieve::{Facts, RuleOptions, Sieve};

use crate::common::*;

/// A bean of a stock rule, or of a class with its package. A property's value is text, or else an element.
fn bean(class: &str, properties: &[(&str, &str)]) -> String {
    let properties = properties.iter().map(|(name, value)| match value.starts_with('<') {
        true => format!("<property name='{name}'>{value}</property>"),
        false => format!("<property name='{name}' value='{value}'/>"),
    });
    let is_of_surts =
        ["SurtPrefixed", "OnHosts", "OnDomains"].contains(&class.trim_start_matches("Not"));
    let class = match class.contains('.') {
        true => class.to_owned(),
        false => format!(
            "org.archive.modules.deciderules.{}{class}DecideRule",
            if is_of_surts { "surt." } else { "" }
        ),
    };
    format!("<bean class='{class}'>{}</bean>\n", properties.collect::<String>())
}

fn named(id: &str, bean: String) -> String {
    bean.replacen("<bean", &format!("<bean id='{id}'"), 1)
}

fn reference(id: &str) -> String {
    format!("<ref bean='{id}'/>")
}

fn list(items: &[&str]) -> String {
    format!(
        "<list>\n{}</list>",
        String::from_iter(items.iter().map(|item| format!("<value>{item}</value>\n")))
    )
}

fn sequence(rules: &[String]) -> String {
    bean(
        "org.archive.modules.deciderules.DecideRuleSequence",
        &[("rules", &format!("<list>\n{}</list>", rules.concat()))],
    )
}

fn job(rules: &[String], rest: &str) -> String {
    format!(
        "<beans xmlns='http://www.springframework.org/schema/beans'>\n{}{rest}</beans>",
        named("scope", sequence(rules))
    )
}

fn inline(lines: &str) -> String {
    bean("org.archive.spring.ConfigString", &[("value", &format!("<value>{lines}</value>"))])
}

fn seeds(lines: &str) -> String {
    let properties = [("textSource", &*inline(lines)), ("sourceTagSeeds", "true")];
    named("seeds", bean("org.archive.modules.seeds.TextSeedModule", &properties))
}

fn overrides(lines: &str) -> String {
    bean(
        "org.springframework.beans.factory.config.PropertyOverrideConfigurer",
        &[("properties", &format!("<value>{lines}</value>"))],
    )
}

/// A line of `crawl.log` from a URL, a hop path and a referrer with blanks between them.
fn logged(fields: &str) -> String {
    format!("2026-03-04T09:00:00.000Z 200 5 {fields} text/html #001 - - - -\n")
}

/// Each line has a verdict, a URL, and perhaps a hop path and a referrer. Without them it is a link from nowhere.
#[track_caller]
fn assert_verdicts(job: &str, table: &str) {
    let sieve = sieve("crawler-beans.cxml", job);
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        let words: Vec<_> = line.split_whitespace().collect();
        let facts = Facts::default()
            .with_hop_path(*words.get(2).unwrap_or(&"L"))
            .with_referrer(*words.get(3).unwrap_or(&""));
        assert_eq!(sieve.decide_with(words[1], facts).unwrap().verdict.name(), words[0], "{line}");
    }
}
