//! The scope of a Heritrix job.

use crawlsieve::{RuleOptions, Sieve};

use crate::common::*;

fn bean(class: &str, properties: &[(&str, &str)]) -> String {
    let properties = properties.iter().map(|(name, value)| match value.starts_with('<') {
        true => format!("<property name='{name}'>{value}</property>"),
        false => format!("<property name='{name}' value='{value}'/>"),
    });
    let class = if class.contains('.') {
        class.to_owned()
    } else {
        format!("org.archive.modules.deciderules.{class}DecideRule")
    };
    format!("<bean class='{class}'>{}</bean>\n", properties.collect::<String>())
}

fn named(id: &str, bean: String) -> String {
    bean.replacen("<bean", &format!("<bean id='{id}'"), 1)
}

fn job(rules: &[String], rest: &str) -> String {
    let scope = bean(
        "org.archive.modules.deciderules.DecideRuleSequence",
        &[("rules", &format!("<list>\n{}</list>", rules.concat()))],
    );
    format!(
        "<beans xmlns='http://www.springframework.org/schema/beans'>\n{}{rest}</beans>",
        named("scope", scope)
    )
}

fn seeds(lines: &str) -> String {
    named(
        "seeds",
        bean(
            "org.archive.modules.seeds.TextSeedModule",
            &[(
                "textSource",
                &bean(
                    "org.archive.spring.ConfigString",
                    &[("value", &format!("<value>{lines}</value>"))],
                ),
            )],
        ),
    )
}

#[test]
fn the_last_opinion_decides_and_each_regex_is_a_rule() {
    let list = "<list>\n<value>.*/cal</value>\n<value>.*&amp;sort=.*</value>\n</list>";
    let rules = [
        bean("Reject", &[]),
        bean("SurtPrefixed", &[]),
        bean("MatchesListRegex", &[("decision", "REJECT"), ("regexList", list)]),
        bean("PathologicalPath", &[]),
        bean("TooManyPathSegments", &[("maxPathDepth", "6")]),
        bean("SchemeNotInSet", &[]),
        bean("Accept", &[("enabled", "false")]),
    ];
    let sieve = sieve(
        "job.cxml",
        &job(
            &rules,
            &seeds(
                "a.org/docs/intro\n+http://(org,b,\n+c.org\n+https://(org,d,\n+http://(org,e,ww",
            ),
        ),
    );
    assert_decides(
        &sieve,
        "include 2 https://A.org/DOCS/x
         exclude 1 http://a.org/other
         exclude 1 http://www.a.org/docs/
         include 3 http://x.y.b.org:8/
         include 4 http://www.c.org/
         exclude 1 https://d.org/
         include 6 http://a.www2.e.org/
         exclude 7 http://b.org/cal
         include 3 http://b.org/cal/1
         exclude 8 http://b.org/?a&sort=1
         exclude 9 http://b.org/x/x/x/
         include 3 http://b.org/x/x/x
         exclude 10 http://b.org/1/2/3/4/5/6/7
         exclude 11 mailto:a@b.org",
    );
    assert_eq!(sieve.book().rule(8).source.line, sieve.book().rule(7).source.line + 1);
}

#[test]
fn hop_rules_read_crawl_log_and_are_unknown_without_it() {
    let rules = [
        bean("Reject", &[]),
        bean("MatchesRegex", &[("regex", "http://in/.*")]),
        bean("TooManyHops", &[("maxHops", "55")]),
        bean("Transclusion", &[]),
        bean("PrerequisiteAccept", &[]),
    ];
    let folder = Folder::new();
    folder.write("job.cxml", job(&rules, ""));
    let (near, far) = (format!("5+{}", "L".repeat(50)), format!("12+{}", "L".repeat(50)));
    let cases = [
        ("in", "-", 2),
        ("in", &near, 2),
        ("in", &far, 3),
        ("out", "L", 1),
        ("out", "LERRE", 4),
        ("out", "LEEE", 1),
        ("out", "LXX", 1),
        ("out", "LEEP", 5),
    ];
    let lines = cases.map(|(host, hops, _)| {
        format!("2026-03-04T09:00:00.000Z 200 5 http://{host}/ {hops} - text/html #001 - - - -\n")
    });
    let ran = folder.pipe("classify job.cxml", lines.concat().as_bytes());
    assert_eq!(
        ran.out
            .lines()
            .map(|row| row.split('\t').nth(1).unwrap().parse().unwrap())
            .collect::<Vec<u32>>(),
        cases.map(|case| case.2)
    );
    assert!(folder.pipe("classify job.cxml", b"http://out/").out.starts_with("unknown"));
    assert!(
        folder
            .pipe("classify job.cxml --hop-path LL", b"http://out/")
            .out
            .starts_with("exclude\t1")
    );
    assert!(
        folder.json("check job.cxml")["rules"][2]["example_hop_path"]
            .as_str()
            .unwrap()
            .contains('+')
    );
}

#[test]
fn what_cannot_be_evaluated_is_unknown_only_where_it_matters() {
    let rules = [
        bean("Accept", &[]),
        bean("com.example.GeoDecideRule", &[("decision", "REJECT")]),
        bean("MatchesRegex", &[("regex", "%{TRAPS}"), ("decision", "REJECT")]),
        bean("MatchesRegex", &[("regex", ".*/keep")]),
    ];
    let sieve = sieve("job.cxml", &job(&rules, ""));
    assert_decides(&sieve, "include 4 http://a/keep\nunknown 3 http://a/");
    assert!(
        sieve.book().notes.iter().any(|note| note.contains("GeoDecideRule cannot be evaluated"))
    );
}

#[test]
fn imports_overrides_and_sheets_are_followed() {
    let folder = Folder::new();
    folder.write(
        "more.xml",
        format!(
            "<beans>{}</beans>",
            named("traps", bean("MatchesRegex", &[("regex", "none"), ("decision", "REJECT")]))
        ),
    );
    let rest = [
        "<import resource='more.xml'/>".to_owned(),
        bean(
            "org.springframework.beans.factory.config.PropertyOverrideConfigurer",
            &[("properties", "<value>\ntraps.regex=.*\\\\.gif\n</value>")],
        ),
        named(
            "lax",
            bean(
                "org.archive.spring.Sheet",
                &[("map", "<map><entry key='traps.enabled' value='false'/></map>")],
            ),
        ),
        bean(
            "org.archive.crawler.spring.SurtPrefixesSheetAssociation",
            &[
                ("surtPrefixes", "<list><value>http://(org,art,</value></list>"),
                ("targetSheetNames", "<list><value>lax</value></list>"),
            ],
        ),
    ];
    let path = folder.write(
        "job.cxml",
        job(&[bean("Accept", &[]), "<ref bean='traps'/>".to_owned()], &rest.concat()),
    );
    let sieve = Sieve::new(crawlsieve::Rules::load(path, &RuleOptions::default()).unwrap());
    assert_decides(
        &sieve,
        "exclude 2 http://a.org/a.gif\ninclude 1 http://a.org/agif\ninclude 1 http://www.art.org/a.gif",
    );
}

#[test]
fn seed_lines_are_read_as_heritrix_reads_them() {
    let lines =
        "+http://a.org/x/\nb.org/x/\nc.org/ a site\nd.org/go?u=http://e.org/\nsftp://f.org/";
    let rules = [bean("Reject", &[]), bean("OnDomains", &[]), bean("SchemeNotInSet", &[])];
    let sieve = sieve("crawler-beans.cxml", &job(&rules, &seeds(lines)));
    let is_included =
        |url: &str| sieve.explain(url).unwrap().verdict == crawlsieve::Verdict::Include;
    assert!(
        ["http://a.org/x/1", "http://w.b.org/", "http://d.org/", "sftp://f.org/"].map(is_included)
            == [true; 4]
    );
    assert!(["http://a.org/y", "http://c.org/"].map(is_included) == [false; 2]);
}

#[test]
fn placeholders_nest_as_in_spring_and_within_limits() {
    let job = |properties: &str, regex: &str| {
        format!(
            "<beans><bean class='PropertyPlaceholderConfigurer'><property name='properties'><value>{properties}</value></property></bean>\
             <bean id='scope' class='org.archive.modules.deciderules.MatchesRegexDecideRule'><property name='regex' value='{regex}'/></bean></beans>"
        )
    };
    let nested =
        job("kind=main\nhost.main=a\nsite=http://${host.${kind}}/", "${site}${rest:${other:x{2}}}");
    assert_decides(&sieve("job.cxml", &nested), "include 1 http://a/xx\nexclude - http://a/x");
    assert!(refusal("job.cxml", &job("a=${b}\nb=${a}", "${a}")).contains("refer to itself"));
    assert!(
        refusal("job.cxml", &job("a=a", &"${a}".repeat(50_000))).contains("10000 placeholders")
    );
    let wide = job(&format!("a={}", "a".repeat(1 << 20)), &"${a}".repeat(5000));
    assert!(refusal("job.cxml", &wide).contains("16 MiB"));
}
