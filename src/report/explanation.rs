//! Explanations for a terminal.

use std::io::{self, Write};

use anstyle::AnsiColor;

use super::text::{style, wrapped};
use crate::dialects::Rule;
use crate::jobs::Explanation;
use crate::policy::{Cause, Verdict};
use crate::text::escape::printable;

pub(super) fn write(
    explanations: &[Explanation],
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let described = |rule: &Rule| {
        format!("rule {} ({}) {} {}", rule.id, rule.source, rule.action, rule.pattern)
    };
    for (index, explanation) in explanations.iter().enumerate() {
        let Explanation { url, verdict, cause, rule, .. } = explanation;
        writeln!(out, "{}{}", if index == 0 { "" } else { "\n" }, printable(url))?;
        let why = match (rule, cause) {
            (Some(id), _) if *verdict == Verdict::Unknown => {
                format!("rule {id} cannot be evaluated here, and could change the verdict")
            }
            (Some(id), Cause::Rule) => format!("by rule {id}"),
            (Some(id), _) => format!("{}, which rule {id} does not allow", cause.words()),
            (None, _) => cause.words().to_owned(),
        };
        let tint = style(
            colour,
            Some(if verdict.is_fetched() { AnsiColor::Green } else { AnsiColor::Red }),
        );
        writeln!(out, "  verdict   {tint}{verdict}{tint:#}: {why}")?;
        let lines = [
            ("settings", Some(explanation.settings.to_string()).filter(|text| !text.is_empty())),
            ("seen as", Some(explanation.seen_as.clone()).filter(|seen| seen != url)),
            (
                "without",
                explanation
                    .verdict_without_rule
                    .zip(*rule)
                    .map(|(other, id)| format!("{other}, if rule {id} were deleted")),
            ),
        ];
        let matches = explanation.matches.iter().map(|other| {
            (if Some(other.id) == *rule { "* wins" } else { "  matches" }, described(other))
        });
        let hints = explanation
            .hints
            .iter()
            .map(|hint| ("hint", format!("{} {}", described(&hint.rule), hint.message)));
        for (label, text) in lines
            .into_iter()
            .filter_map(|(label, text)| Some((label, text?)))
            .chain(matches)
            .chain(hints)
        {
            wrapped(&format!("  {label:10}"), &text, out)?;
        }
    }
    explanations
        .iter()
        .take(1)
        .flat_map(|first| &first.notes)
        .try_for_each(|note| wrapped("note: ", note, out))
}
