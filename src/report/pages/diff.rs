//! The impact report.

use std::cmp::Reverse;

use super::{MOST_BARS, faults, hosts, totals};
use crate::analysis::{Diff, Move, MoveKind};
use crate::report::page::{Bar, Cell, Page, Row, Section};
use crate::report::units::{count, counted, share};
use crate::rules::{Cause, Rule, RuleId, Verdict};

const KINDS: [(MoveKind, &str); 6] = [
    (MoveKind::NewlyExcluded, "Newly excluded"),
    (MoveKind::NewlyIncluded, "Newly included"),
    (MoveKind::IndexChanged, "Index status changed"),
    (MoveKind::SettingsChanged, "Account or settings changed"),
    (MoveKind::Uncertain, "Unknown before or after"),
    (MoveKind::SameOutcome, "Same verdict by another rule"),
];

pub(super) fn page(diff: &Diff) -> Page {
    let (accounts, moves) = (&diff.input.accounts, || diff.changes.iter().chain(&diff.reassigned));
    let of_kind = |kind| moves().filter(move |found| found.kind == kind);
    let urls_of = |kind| of_kind(kind).map(|found| found.urls).sum::<u64>();
    let parts =
        KINDS.iter().filter(|(kind, _)| *kind <= MoveKind::NewlyIncluded || urls_of(*kind) > 0);
    let parts: Vec<_> = parts
        .map(|&(kind, name)| format!("{} {}", count(urls_of(kind)), name.to_lowercase()))
        .collect();
    let has_logs = accounts.files > 0 || accounts.urls > 0;
    let proof = match diff.equivalent {
        Some(true) => "Equivalent for all URLs (proved).",
        Some(false) => "Not equivalent: some URLs get another outcome.",
        None => "No difference was found, but the rules are not proved equivalent.",
    };
    let summary = [
        has_logs.then(|| {
            format!(
                "{} of {} ({}) change their verdict: {}.",
                count(diff.changed),
                counted(accounts.urls, "URL"),
                share(diff.changed, accounts.urls),
                parts.join(", ")
            )
        }),
        Some(format!(
            "{proof} {} removed, {} added{}.",
            counted(diff.removed.len() as u64, "rule"),
            count(diff.added.len() as u64),
            if diff.moved > 0 { format!(", {} moved", count(diff.moved)) } else { String::new() }
        )),
        has_logs.then(|| totals(&diff.input)),
    ];

    let failures = diff.failures.iter().map(|failure| {
        Row::new([Cell::words(&failure.gate), Cell::words(&failure.message)])
            .with("URL", &failure.url)
    });
    let lints = diff.lints.iter().map(|lint| {
        Row::new([Cell::id(lint.rule), Cell::code(&lint.source), Cell::words(&lint.code)])
            .with("finding", [&lint.message])
            .with("fix", [&lint.fix])
    });
    let emptied = diff.hosts_lost.iter().map(|host| {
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

    let [notes, malformed] = faults(&diff.notes, &diff.input);
    let mut sections = vec![
        Section::table("Failed gates", &["gate", "what happened"], failures).urgent(),
        rules("Rules that the change leaves unable to decide", &diff.shadowed).urgent(),
        Section::table(
            "Hosts that lose nearly everything",
            &["host", "included", "lost", "share"],
            emptied,
        )
        .urgent(),
        Section::table("Likely mistakes in the added rules", &["rule", "source", "lint"], lints)
            .urgent(),
        notes,
        Section::chart("Old → new", flows),
        Section::chart("Verdicts", shares),
    ];
    for (kind, name) in KINDS {
        let table = Section::table(
            name,
            &["old", "new", "URLs", "bytes", "hosts"],
            of_kind(kind).map(|found| row(found, has_logs)),
        );
        sections.push(match kind {
            MoveKind::NewlyIncluded => table.remark("A log of fetches cannot size a loosening: it lacks the URLs that the old rules kept out."),
            _ => table,
        });
    }
    sections.extend([
        rules("Rules that the change revives", &diff.revived),
        rules("Rules removed", &diff.removed),
        rules("Rules added", &diff.added),
        malformed,
    ]);
    Page {
        title: format!("Change from {} to {}", diff.files[0], diff.files[1]),
        summary: summary.into_iter().flatten().collect(),
        sections,
    }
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
    .with("sample", &found.samples)
    .with("generated", found.example.iter().filter(|_| found.urls == 0))
}

fn rules(heading: &str, rules: &[Rule]) -> Section {
    let rows = rules.iter().map(|rule| {
        Row::new([
            Cell::id(Some(rule.id)),
            Cell::code(&rule.source),
            Cell::words(rule.action),
            Cell::code(&rule.pattern),
        ])
    });
    Section::table(heading, &["rule", "source", "action", "pattern"], rows)
}
