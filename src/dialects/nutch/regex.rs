//! `regex-urlfilter.txt`: Java regexes behind `+` and `-`, where the first match wins.

use super::domains;
use super::java::{note_encoding, unparsable};
use crate::dialects::load::{
    Builder, Draft, Evidence, FirstLines, Notation, Politeness, RuleFile, RuleSystem, Signed,
    Syntax,
};
use crate::error::Result;
use crate::pattern::regex::{Flags, Flavor};
use crate::policy::{Condition, Verdict};

#[derive(PartialEq)]
pub(in crate::dialects) enum RegexFilter {
    OfNutch,
    /// It has no `>` lines, and takes a wrong line otherwise.
    OfStormCrawler,
}

impl RuleSystem for RegexFilter {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load(file, *self == RegexFilter::OfNutch, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        match (self, by) {
            (RegexFilter::OfNutch, Evidence::Name) => file.base_name().contains("regex-urlfilter"),
            (RegexFilter::OfStormCrawler, Evidence::Name) => {
                file.base_name().contains("regex-filters")
            }
            (RegexFilter::OfNutch, Evidence::Lines) => {
                let lines = FirstLines::of(file);
                matches!(lines.signed(), Some(Signed::Regexes))
                    && !lines.are_fast_filter()
                    && !lines.are_suffixes()
            }
            _ => false,
        }
    }

    fn politeness(&self) -> Option<Politeness> {
        (*self == RegexFilter::OfNutch).then_some(Politeness::Nutch)
    }
}

fn load(file: &RuleFile, is_nutch: bool, builder: &mut Builder) -> Result<()> {
    let crawler = if is_nutch { "Nutch" } else { "StormCrawler" };
    note_encoding(
        file,
        if is_nutch { "Nutch would refuse it" } else { "StormCrawler would drop every rule" },
        builder,
    );
    builder.conventions.notation = Notation::SignedRegex;
    // The conditions under which a URL is in the present scope, or else why none is.
    let everywhere = || Ok(Vec::new());
    let mut scope = everywhere();
    for line in file.lines() {
        let offset = line.extent.start;
        let action = match line.text.chars().next() {
            Some('+') => Verdict::Include,
            Some('-') => Verdict::Exclude,
            Some('>') if is_nutch => {
                scope = scope_of(line.text[1..].trim(), builder);
                continue;
            }
            Some('<') if is_nutch => {
                scope = everywhere();
                continue;
            }
            Some(' ') if line.text.trim_start().starts_with(['+', '-']) => {
                let message = format!("{crawler} takes this indented rule for a comment");
                builder.skipped(
                    "indented-rule",
                    file.source(offset),
                    &message,
                    "remove the indentation",
                );
                continue;
            }
            None | Some('#' | ' ') => continue,
            Some(other) if is_nutch => {
                let cause = format!(
                    "Nutch refuses a line that starts with {other:?}: a rule starts with + or -"
                );
                return Err(file.error_at(offset, cause).showing(line.text, 0..other.len_utf8()));
            }
            Some(other) => {
                let message = format!(
                    "StormCrawler stops at a line that starts with {other:?}, and drops every rule from here on"
                );
                builder.skipped(
                    "ignored-line",
                    file.source(offset),
                    &message,
                    "start the line with +, - or #",
                );
                break;
            }
        };
        let text = &line.text[1..];
        let search = file.regex(offset, text, Flavor::Java, Flags::default())?;
        let matches = builder.matches(&search);
        let syntax = Syntax::Regex(Flavor::Java, search.into());
        let decision = builder
            .rule(file, Draft { offset, text, action, syntax, extent: Some(line.extent) })?;
        match &scope {
            Ok(conditions) => builder.clause(conditions.iter().copied().chain([matches]), decision),
            Err(reason) => builder.never_applies(decision, reason),
        }
    }
    builder.end_stage(Verdict::Exclude);
    Ok(())
}

/// The conditions under which the rules after `>name` are tried, or why they never are.
fn scope_of(name: &str, builder: &mut Builder) -> std::result::Result<Vec<Condition>, String> {
    let capital = "Nutch puts the URL's host in lower case, but not this name";
    if let Some(flaw) = domains::flaw(name).or(name.contains(char::is_uppercase).then_some(capital))
    {
        return Err(format!("no URL is on the host that the `>` line above it names: {flaw}"));
    }
    let parses = unparsable(builder).map(|fault| !fault);
    let is_on_host = domains::host_or_domain(name, crate::url::icann_suffix(name), builder);
    Ok(is_on_host.into_iter().flatten().chain(parses).collect())
}
