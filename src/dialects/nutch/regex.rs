//! `regex-urlfilter.txt`: Java regexes behind `+` and `-`, where the first match wins.

use super::{domains, note_encoding, unparsable};
use crate::dialects::builder::Draft;
use crate::dialects::{Builder, Dialect, Notation, RuleFile, Syntax};
use crate::error::Result;
use crate::pattern::regex::{Flags, Flavor};
use crate::policy::{Condition, Verdict};

pub(in crate::dialects) fn load(
    file: &RuleFile,
    dialect: Dialect,
    builder: &mut Builder,
) -> Result<()> {
    let is_nutch = dialect == Dialect::Nutch;
    let crawler = if is_nutch { "Nutch" } else { "StormCrawler" };
    note_encoding(
        file,
        if is_nutch { "Nutch would refuse it" } else { "StormCrawler would drop every rule" },
        builder,
    );
    builder.traits.notation = Notation::SignedRegex;
    // The ways in which a URL can be in the present scope, or else why none is.
    let everywhere = || Ok(vec![Vec::new()]);
    let mut scope = everywhere();
    for line in file.lines() {
        let offset = line.extent.start;
        let action = match line.text.chars().next() {
            Some('+') => Verdict::Include,
            Some('-') => Verdict::Exclude,
            Some('>') if is_nutch => {
                scope = ways_into_scope(line.text[1..].trim(), builder);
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
            Ok(ways) => {
                for conditions in ways {
                    builder.clause(conditions.iter().copied().chain([matches]), decision);
                }
            }
            Err(reason) => builder.never_applies(decision, reason),
        }
    }
    builder.end_stage(Verdict::Exclude);
    Ok(())
}

/// The conditions under which the rules after `>name` are tried, or why they never are.
fn ways_into_scope(
    name: &str,
    builder: &mut Builder,
) -> std::result::Result<Vec<Vec<Condition>>, String> {
    let capital = "Nutch puts the URL's host in lower case, but not this name";
    if let Some(flaw) = domains::flaw(name).or(name.contains(char::is_uppercase).then_some(capital))
    {
        return Err(format!("no URL is on the host that the `>` line above it names: {flaw}"));
    }
    let parses = unparsable(builder).map(|fault| !fault);
    let mut ways = domains::host_or_domain(name, builder);
    ways.iter_mut().for_each(|conditions| conditions.extend(parses));
    Ok(ways)
}
