//! What each report says, and in which order.

mod audit;
mod diff;
pub(super) mod fix;
mod index;
mod plan;
pub(super) mod traps;

use super::page::{Cell, Length, Page, Row, Section};
use super::units::{bytes, count, counted};
use crate::input::{NoLog, Omission};
use crate::jobs::{GateFailure, HostCount, Input, Outcome};

/// The most bars in a chart.
const MOST_BARS: usize = 12;
const MOST_SEEDS: usize = 20;
/// The most rows of a list that only JSON has in full.
const MOST_LISTED: usize = 20;
/// The same for a list within a line.
const MOST_NAMED: usize = 5;

pub(super) fn page(outcome: &Outcome, length: Length) -> Page {
    let mut page = match outcome {
        Outcome::Audit(audit) => audit::page(audit, length),
        Outcome::Diff(diff) => diff::page(diff, length.most_rows()),
        Outcome::Plan(plan) => plan::page(plan, length.most_rows()),
    };
    let rules = match outcome {
        Outcome::Audit(audit) if audit.input.logs.is_empty() => vec![],
        Outcome::Audit(audit) => vec![(&audit.file, &audit.fingerprint)],
        Outcome::Diff(diff) => diff.files.iter().zip(&diff.fingerprints).collect(),
        Outcome::Plan(plan) => vec![(&plan.file, &plan.fingerprint)],
    };
    finish(&mut page, outcome.input(), &rules);
    page.sections.iter_mut().for_each(|section| section.shorten(length));
    page
}

/// Adds what every report of a scan says, and puts the sections in order. `rules` has each file with its hash.
fn finish(page: &mut Page, input: &Input, rules: &[(&String, &String)]) {
    let unread = input.accounts.unread.len() as u64;
    if unread > 0 {
        let logs = counted(unread, "log");
        page.summary.insert(
            0,
            format!(
                "This report is incomplete: {logs} could not be read, and no record of them counts."
            ),
        );
    }
    let added = &input.accounts.added_seeds;
    let seeds = added.iter().take(MOST_SEEDS).map(|seed| Row::new([Cell::code(seed)]));
    let heading = format!("Seeds that redirects added to the scope: {}", count(added.len() as u64));
    let seeds = Section::table(heading, &["seed"], seeds);
    page.sections.push(seeds.cut_from(added.len(), MOST_SEEDS, "seed"));
    let logs = input.logs.iter().take(MOST_LISTED).map(|log| (&log.file, &log.hash));
    let hashes = rules
        .iter()
        .copied()
        .chain(logs)
        .map(|(file, hash)| Row::new([Cell::code(hash), Cell::code(file)]));
    let hashes = Section::table("Hashes of the rules and the logs", &["hash", "file"], hashes);
    page.sections.push(hashes.cut_from(input.logs.len(), MOST_LISTED, "log"));
    page.sections.retain(|section| !section.is_empty());
    page.sections.sort_by_key(|section| !section.needs_action);
}

fn failed_gates(failures: &[GateFailure]) -> Section {
    let rows = failures.iter().map(|failure| {
        Row::new([Cell::words(&failure.gate), Cell::words(&failure.message)])
            .with("URL", &failure.url)
    });
    Section::table("Failed gates", &["gate", "what happened"], rows).urgent()
}

fn totals(Input { accounts, records, bytes: size, .. }: &Input) -> String {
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

/// What was wrong with the rule files and the logs: the parts for the top of a page, and those for its end.
fn faults(notes: &[String], Input { accounts, .. }: &Input) -> [[Section; 2]; 2] {
    let unreadable = (accounts.unreadable_fields > 0).then(|| {
        let fields = counted(accounts.unreadable_fields, "field");
        let advice = if accounts.ambiguous_dates > 0 {
            "; dates such as 03/04/2026 need --date-order"
        } else {
            ""
        };
        format!("{fields} with a size, status or time could not be read{advice}.")
    });
    let unread = accounts.unread.iter().map(|log| Row::new([Cell::code(&log.error)]));
    let malformed = accounts
        .malformed_records
        .iter()
        .map(|record| Row::new([Cell::code(&record.source), Cell::words(record.cause.words())]));
    let passed_over = accounts
        .passed_over
        .iter()
        .map(|file| Row::new([Cell::code(&file.file), Cell::words(&file.reason)]));
    [
        [
            Section::table("Logs that could not be read", &["error"], unread).urgent(),
            Section::text("Notes", notes.iter().cloned().chain(unreadable)).urgent(),
        ],
        [
            Section::table(
                format!("Malformed records: {}", count(accounts.malformed)),
                &["line", "cause"],
                malformed,
            ),
            Section::table("Files passed over", &["file", "why"], passed_over),
        ],
    ]
}

impl std::fmt::Display for Omission {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Omission::SameFileAs(other) => write!(f, "it is the same file as {other}"),
            Omission::CopyOf(other) => write!(f, "{other} holds all of its records"),
            Omission::NoLog(other) => f.write_str(match other {
                NoLog::Document => "it is no log, by its name or kind",
                NoLog::RuleFile => "it is a rule file of this run",
                NoLog::SideLog => "it logs errors, statistics or decisions, not fetches",
                NoLog::OwnOutput => "it is earlier output of crawlsieve",
                NoLog::SitemapIndex => "it is a sitemap index, which lists no pages",
                NoLog::RestOfJob => {
                    "of a Heritrix job, only crawl.log or else the scope log is read"
                }
                NoLog::FetchLog => "it logs fetches, which are never added to the scope log",
                NoLog::NoUrls => "it is no list or log of URLs",
            }),
        }
    }
}

fn hosts(hosts: &[HostCount]) -> [String; 1] {
    [named(hosts.iter().map(|HostCount { host, urls }| (host, *urls)))]
}

/// The first few names, each with its count, and how many more there are.
fn named(all: impl ExactSizeIterator<Item = (impl std::fmt::Display, u64)>) -> String {
    let more = all.len().saturating_sub(MOST_NAMED);
    let first = all.take(MOST_NAMED).map(|(name, urls)| format!("{name} ({})", count(urls)));
    Vec::from_iter(first.chain((more > 0).then(|| format!("and {} more", count(more as u64)))))
        .join(", ")
}
