//! What each report says, and in which order.

mod audit;
mod diff;
mod plan;

use super::page::{Cell, Page, Row, Section};
use super::units::{bytes, count, counted};
use crate::analysis::{HostCount, Input, Outcome};

/// The most bars in a chart.
const MOST_BARS: usize = 12;

pub(super) fn page(outcome: &Outcome) -> Page {
    let mut page = match outcome {
        Outcome::Audit(audit) => audit::page(audit),
        Outcome::Diff(diff) => diff::page(diff),
        Outcome::Plan(plan) => plan::page(plan),
    };
    page.sections.retain(|section| !section.is_empty());
    page.sections.sort_by_key(|section| !section.needs_action);
    page
}

fn totals(Input { accounts, records, bytes: size }: &Input) -> String {
    let formats: Vec<_> = accounts.formats.iter().map(ToString::to_string).collect();
    let formats =
        if formats.is_empty() { String::new() } else { format!(" ({})", formats.join(", ")) };
    let kind = if accounts.stored_sizes { "stored" } else { "logged" };
    format!(
        "{} in {}{formats} = {} classified + {} filtered out + {} malformed{}.",
        counted(*records, "record"),
        counted(accounts.files, "file"),
        count(accounts.urls),
        count(accounts.filtered),
        count(accounts.malformed),
        size.map(|size| format!("; {} {kind}", bytes(size))).unwrap_or_default()
    )
}

/// What was wrong with the rule files and the logs.
fn faults(notes: &[String], Input { accounts, .. }: &Input) -> [Section; 2] {
    let unreadable = (accounts.unreadable_fields > 0).then(|| {
        let fields = counted(accounts.unreadable_fields, "field");
        format!("{fields} with a size, status or time could not be read; dates such as 03/04/2026 need --date-order.")
    });
    let rows = accounts
        .malformed_records
        .iter()
        .map(|record| Row::new([Cell::code(&record.source), Cell::code(&record.text)]));
    [
        Section::text("Notes", notes.iter().cloned().chain(unreadable)).urgent(),
        Section::table(
            format!("Malformed records: {}", count(accounts.malformed)),
            &["line", "text"],
            rows,
        ),
    ]
}

fn hosts(hosts: &[HostCount]) -> [String; 1] {
    [hosts
        .iter()
        .map(|HostCount { host, urls }| format!("{host} ({})", count(*urls)))
        .collect::<Vec<_>>()
        .join(", ")]
}
