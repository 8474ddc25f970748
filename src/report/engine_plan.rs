//! How the engine matches each pattern, and how much work each stage has done.

use super::page::{Cell, Page, Row, Section};
use super::units::{count, counted, rules};
use crate::engine::{Signal, Verification};
use crate::jobs::{EnginePlan, PlannedPattern};

/// A pattern that more rules share, such as a host's, names only the first.
const MOST_RULES: usize = 5;

pub(super) fn page(plan: &EnginePlan) -> Page {
    let counters = plan.counters;
    let stages = [
        ("lines matched", counters.lines),
        ("lines matched again in another spelling", counters.respelt),
        ("lines searched by the prefilter", counters.prefilter),
        ("times that it was fitted again", counters.refits),
        ("lines read for patterns without a sign", counters.residual),
        ("lines read by the DFA", counters.dfa),
        ("of those, read in lanes", counters.lanes),
        ("look-ups of a prefix", counters.prefix_lookups),
        ("look-ups of a host", counters.host_lookups),
        ("patterns verified on a line", counters.verifications),
    ];
    let stages = stages.map(|(stage, lines)| Row::new([Cell::words(stage), Cell::count(lines)]));
    let mut summary = vec![format!(
        "The rules are compiled to {}.",
        counted(plan.patterns.len() as u64, "pattern")
    )];
    if counters.prefilter == 0 {
        summary.push("The prefilter has not run. It needs a megabyte of URLs.".to_owned());
    }
    let sections = vec![
        Section::table("Work by stage", &["stage", "count"], stages),
        Section::table(
            "Patterns",
            &["of", "found by", "verified by"],
            plan.patterns.iter().map(row),
        ),
    ];
    Page { title: format!("Engine plan for {}", plan.file), summary, sections }
}

fn row(pattern: &PlannedPattern) -> Row {
    let owners = match &pattern.rules[..] {
        [] => "the dialect".to_owned(),
        all if all.len() > MOST_RULES => {
            format!("rule {} and {} more", all[0], count(all.len() as u64 - 1))
        }
        all => rules(all),
    };
    let plan = &pattern.plan;
    let ways = [
        (plan.by_host, "host table"),
        (plan.by_prefix, "prefix table"),
        (!plan.signals.is_empty(), "prefilter"),
        (!plan.atoms.is_empty(), "DFA"),
    ];
    let ways: Vec<_> =
        ways.into_iter().filter(|(is_used, _)| *is_used).map(|(_, way)| way).collect();
    let found_by = if ways.is_empty() { "every URL".to_owned() } else { ways.join(", ") };
    let verified_by = match plan.verification {
        None => "nothing more",
        Some(Verification::Glob) => "a search for its texts",
        Some(Verification::Segments) => "comparing segments",
        Some(Verification::Dfa) => "its own DFA",
        Some(Verification::Backtracking) => "backtracking",
    };
    let signals = plan.signals.iter().map(|signal| match signal {
        Signal::Literals(literals) => literals.join(" or "),
        Signal::Count { text, least } => format!("{least} or more of {text} in the path"),
        Signal::Length(least) => format!("{least} or more bytes"),
        Signal::Repeats(times) => format!("a segment {times} or more times"),
        Signal::Residual => "nothing: a small DFA reads every line for it".to_owned(),
    });
    Row::new([Cell::words(owners), Cell::words(found_by), Cell::words(verified_by)])
        .with("prefilter", signals)
        .with("DFA", &plan.atoms)
}
