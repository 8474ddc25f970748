//! The impact report.

use std::cmp::Reverse;

use super::{MOST_BARS, MOST_LISTED, failed_gates, faults, hosts, named, totals};
use crate::dialects::Rule;
use crate::jobs::{Diff, Move, MoveKind, Response};
use crate::policy::{Cause, RuleId, Verdict};
use crate::proof::Unproved;
use crate::report::page::{Bar, Cell, Page, Row, Section};
use crate::report::units::{count, counted, share};

const KINDS: [(MoveKind, &str); 6] = [
    (MoveKind::NewlyExcluded, "Newly excluded"),
    (MoveKind::NewlyIncluded, "Newly included"),
    (MoveKind::IndexChanged, "Index status changed"),
    (MoveKind::SettingsChanged, "Account or settings changed"),
    (MoveKind::Uncertain, "Unknown before or after"),
    (MoveKind::SameOutcome, "Same verdict by another rule"),
];

pub(super) fn page(diff: &Diff, most_hosts: usize) -> Page {
    let accounts = &diff.input.accounts;
    let moves = || diff.changes.iter().chain(&diff.reassigned);
    let has_logs = accounts.files > 0 || accounts.urls > 0;
    let mut summary = Vec::new();
    if let Some(other) = diff.other_audiences.first() {
        let usual = other.audience.usual();
        let others =
            diff.other_audiences.iter().map(|other| (other.audience.to_string(), &other.diff));
        summary.push(equivalence(diff));
        for (audience, diff) in others.chain([(usual, diff)]) {
            let traffic = if has_logs { traffic(diff) + " " } else { String::new() };
            summary.push(format!("For {audience}: {traffic}{}", edits(diff)));
        }
    } else {
        if has_logs {
            summary.push(traffic(diff));
        }
        summary.push(format!("{} {}", equivalence(diff), edits(diff)));
    }
    summary.extend(lost_pages(diff));
    summary.extend(deletions(diff));
    if has_logs {
        summary.push(totals(&diff.input));
    }

    let lints = diff.lints.iter().map(|lint| {
        Row::new([Cell::id(lint.rule), Cell::code(&lint.source), Cell::words(&lint.code)])
            .with("finding", [&lint.message])
            .with("fix", [&lint.fix])
    });
    let emptied = diff.hosts_lost.iter().take(most_hosts).map(|host| {
        Row::new([
            Cell::code(&host.host),
            Cell::count(host.included),
            Cell::count(host.lost),
            Cell::share(host.lost, host.included),
        ])
    });
    let mut flows: Vec<_> = moves().collect();
    flows.sort_by_key(|found| (found.kind == MoveKind::SameOutcome, Reverse(found.urls)));
    let flows = flows.into_iter().take(MOST_BARS).map(|found| Bar {
        label: format!(
            "{} → {}",
            side(found.old_rule, found.old_verdict, found.old_cause),
            side(found.new_rule, found.new_verdict, found.new_cause)
        ),
        value: found.urls as f64,
        text: count(found.urls),
        tones: [found.old_verdict.name(), found.new_verdict.name()],
    });
    let shares = [("before", &diff.old_verdicts), ("after", &diff.new_verdicts)];
    let shares = Verdict::ALL.into_iter().flat_map(|verdict| {
        shares.map(|(when, verdicts)| Bar {
            label: format!("{verdict}, {when}"),
            value: verdicts.get(verdict) as f64,
            text: share(verdicts.get(verdict), accounts.urls),
            tones: [verdict.name(); 2],
        })
    });

    let [[unread, notes], last] = faults(&diff.notes, &diff.input);
    let mut sections = vec![
        failed_gates(&diff.failures),
        rules("Rules that the change leaves unable to decide", &diff.shadowed).urgent(),
        Section::table(
            "Hosts that lose nearly everything",
            &["host", "included", "lost", "share"],
            emptied,
        )
        .first_of(diff.hosts_lost.len())
        .urgent(),
        Section::table("Likely mistakes in the added rules", &["rule", "source", "lint"], lints)
            .urgent(),
        unread,
        notes,
        lost_responses(diff),
        Section::chart("Old → new", flows),
        Section::chart("Verdicts", shares),
    ];
    for other in &diff.other_audiences {
        for mut section in changes(&other.diff, has_logs) {
            section.heading = format!("{}, for {}", section.heading, other.audience);
            sections.push(section);
        }
    }
    sections.extend(changes(diff, has_logs));
    sections.extend(last);
    Page { title: format!("Change from {} to {}", diff.files[0], diff.files[1]), summary, sections }
}

fn of_kind(diff: &Diff, kind: MoveKind) -> impl Iterator<Item = &Move> {
    diff.changes.iter().chain(&diff.reassigned).filter(move |found| found.kind == kind)
}

/// What happens to the logged URLs.
fn traffic(diff: &Diff) -> String {
    let urls = diff.input.accounts.urls;
    if urls == 0 {
        return "No URL was classified, so the logs show nothing of this change.".to_owned();
    }
    let parts = KINDS.iter().filter_map(|&(kind, name)| {
        let moved = of_kind(diff, kind).map(|found| found.urls).sum::<u64>();
        (kind <= MoveKind::NewlyIncluded || moved > 0)
            .then(|| format!("{} {}", count(moved), name.to_lowercase()))
    });
    let unknown =
        diff.old_verdicts.get(Verdict::Unknown).max(diff.new_verdicts.get(Verdict::Unknown));
    format!(
        "{} of {} ({}) change their verdict: {}.{}",
        count(diff.changed),
        counted(urls, "URL"),
        share(diff.changed, urls),
        parts.collect::<Vec<_>>().join(", "),
        if unknown > 0 {
            format!(" The verdict of {} is unknown.", count(unknown))
        } else {
            String::new()
        }
    )
}

fn equivalence(diff: &Diff) -> String {
    let why = match (diff.equivalent, diff.unproved) {
        (Some(true), _) => return "Equivalent for all URLs (proved).".to_owned(),
        (Some(false), _) => return "Not equivalent: some URLs get another outcome.".to_owned(),
        (None, None) => "no proof was tried",
        (None, Some(Unproved::Budget)) => "the search ran out of budget",
        (None, Some(Unproved::Irregular)) => {
            "the change involves a backreference, lookaround, or systems that spell URLs differently"
        }
        (None, Some(Unproved::Unknowable)) => {
            "the change involves a rule that cannot be evaluated from a URL alone, the seeds, or a missing file"
        }
        (None, Some(Unproved::RivalSettings)) => "several files of a chain apply settings",
        (None, Some(Unproved::MissingColumns)) => "an export lacks columns that decide",
    };
    format!("Cannot tell whether the rules differ for some URL: {why}.")
}

fn edits(diff: &Diff) -> String {
    format!(
        "{} removed, {} added{}.",
        counted(diff.removed.len() as u64, "rule"),
        count(diff.added.len() as u64),
        if diff.moved > 0 { format!(", {} moved", count(diff.moved)) } else { String::new() }
    )
}

/// The moves of each kind, and the rules that changed.
fn changes(diff: &Diff, has_logs: bool) -> Vec<Section> {
    let mut sections = Vec::new();
    for (kind, name) in KINDS {
        let rows = of_kind(diff, kind).map(|found| row(found, has_logs));
        let table = Section::table(name, &["old", "new", "URLs", "bytes", "hosts"], rows);
        sections.push(match kind {
            MoveKind::NewlyIncluded => table.remark("A log of fetches cannot size a loosening: it lacks the URLs that the old rules kept out."),
            _ => table,
        });
    }
    sections.extend([
        rules("Rules that the change revives", &diff.revived),
        removed(diff),
        rules("Rules added", &diff.added),
    ]);
    sections
}

fn side(rule: Option<RuleId>, verdict: Verdict, cause: Cause) -> String {
    match (rule, cause) {
        (Some(id), Cause::Rule) => format!("rule {id}: {verdict}"),
        (Some(id), _) => format!("rule {id}: {verdict} ({})", cause.words()),
        (None, Cause::Default) => format!("default: {verdict}"),
        (None, _) => format!("{}: {verdict}", cause.words()),
    }
}

fn row(found: &Move, has_logs: bool) -> Row {
    let logged = |number| if has_logs { Cell::count(number) } else { Cell::words("") };
    let sides = [
        side(found.old_rule, found.old_verdict, found.old_cause),
        side(found.new_rule, found.new_verdict, found.new_cause),
    ];
    let settings = [&found.old_settings, &found.new_settings].map(|settings| {
        Some(settings.to_string())
            .filter(|text| !text.is_empty())
            .unwrap_or("the defaults".to_owned())
    });
    Row::new(sides.map(Cell::words).into_iter().chain([
        logged(found.urls),
        Cell::bytes(found.bytes),
        logged(found.host_count),
    ]))
    .with("old rule", &found.old_pattern)
    .with("new rule", &found.new_pattern)
    .with("settings", (found.kind == MoveKind::SettingsChanged).then(|| settings.join(" → ")))
    .with("hosts", hosts(&found.hosts))
    .with(
        "responses",
        [named(found.responses.iter().map(|response| (response_name(response), response.urls)))],
    )
    .with("sample", &found.samples)
    .with("generated", found.example.iter().filter(|_| found.urls == 0))
}

/// Losing successful pages is not like losing errors.
fn lost_pages(diff: &Diff) -> Option<String> {
    let sum = |test: fn(&Response) -> bool| {
        diff.lost_responses
            .iter()
            .filter(|response| test(response))
            .map(|response| response.urls)
            .sum::<u64>()
    };
    let successful = sum(|response| matches!(response.status, Some(200..300)));
    let pages = match sum(|response| response.mime.is_some()) {
        0 => String::new(),
        _ => format!(", {} of them as HTML or PDF", count(sum(Response::is_successful_page))),
    };
    (sum(|response| response.status.is_some()) > 0).then(|| {
        format!(
            "Of {} lost, {} had been fetched with success{pages}.",
            counted(diff.lost, "URL"),
            count(successful)
        )
    })
}

fn response_name(response: &Response) -> String {
    let parts = [response.status.map(|status| status.to_string()), response.mime.clone()];
    let name = Vec::from_iter(parts.into_iter().flatten()).join(" ");
    if name.is_empty() { "not logged".to_owned() } else { name }
}

fn lost_responses(diff: &Diff) -> Section {
    let rows = diff.lost_responses.iter().take(MOST_LISTED).map(|response| {
        Row::new([
            Cell::code(response_name(response)),
            Cell::count(response.urls),
            Cell::share(response.urls, diff.lost),
        ])
    });
    Section::table("What is lost, by status and content type", &["response", "URLs", "share"], rows)
        .cut_from(diff.lost_responses.len(), MOST_LISTED, "kind")
}

fn deletions(diff: &Diff) -> Option<String> {
    let with = |harmless| {
        diff.removed.iter().filter(|removed| removed.harmless == harmless).count() as u64
    };
    let all = diff.removed.len() as u64;
    if with(None) == all {
        return None;
    }
    let kinds = [
        (Some(true), "proved harmless"),
        (Some(false), "shown to change some URL"),
        (None, "open"),
    ];
    let kinds = kinds.into_iter().filter(|&(harmless, _)| with(harmless) > 0);
    let counts =
        Vec::from_iter(kinds.map(|(harmless, words)| format!("{} {words}", count(with(harmless)))));
    let together = match (diff.harmless_together, &diff.harmed_together) {
        _ if all == 1 => String::new(),
        (Some(true), _) => " Together they are proved harmless.".to_owned(),
        (_, Some(url)) => format!(" Together they are not harmless: see {url}"),
        _ => " Cannot tell whether they are harmless together.".to_owned(),
    };
    Some(format!("Deletions, each by itself: {}.{together}", counts.join(", ")))
}

fn removed(diff: &Diff) -> Section {
    let rows = diff.removed.iter().map(|removed| {
        let harmless =
            removed.harmless.map_or("open", |harmless| if harmless { "yes" } else { "no" });
        let mut row = rule_row(removed).with("changes", &removed.example);
        row.cells.insert(3, Cell::words(harmless));
        row
    });
    Section::table("Rules removed", &["rule", "source", "action", "harmless", "pattern"], rows)
}

fn rules(heading: &str, rules: &[Rule]) -> Section {
    Section::table(heading, &["rule", "source", "action", "pattern"], rules.iter().map(rule_row))
}

fn rule_row(rule: &Rule) -> Row {
    Row::new([
        Cell::id(Some(rule.id)),
        Cell::code(&rule.source),
        Cell::words(rule.action),
        Cell::code(&rule.pattern),
    ])
}
