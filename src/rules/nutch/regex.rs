//! `regex-urlfilter.txt`: Java regexes behind `+` and `-`, where the first match wins.

use super::{host_or_domain, note_encoding};
use crate::error::Result;
use crate::pattern::Expr;
use crate::pattern::regex::{Flags, Flavor};
use crate::rules::builder::Draft;
use crate::rules::{Builder, Dialect, Notation, RuleFile, Syntax, Verdict};

pub(in crate::rules) fn load(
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
    let mut scope = None;
    for line in file.lines() {
        let offset = line.extent.start;
        let action = match line.text.chars().next() {
            Some('+') => Verdict::Include,
            Some('-') => Verdict::Exclude,
            Some('>') if is_nutch => {
                // Nutch puts the URL's host in lower case, but not the name.
                let name = line.text[1..].trim();
                scope = Some(builder.matches(&if name.contains(char::is_uppercase) {
                    Expr::never()
                } else {
                    host_or_domain(name)
                }));
                continue;
            }
            Some('<') if is_nutch => {
                scope = None;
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
        builder.clause(scope.into_iter().chain([matches]), decision);
    }
    builder.end_stage(Verdict::Exclude);
    Ok(())
}
