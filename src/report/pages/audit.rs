//! The audit report.

use std::cmp::Reverse;

use super::{MOST_BARS, failed_gates, faults, hosts, index, named, totals};
use crate::jobs::{
    Audit, AuditGate, AuditedRule, Disagreement, Disagreements, Forbidden, Grouping, TrafficKind,
    UnknownCause,
};
use crate::policy::{Auth, Cause, RuleId, Verdict};
use crate::proof::Proof;
use crate::report::diagnostics::{condition_of_live, headline, proof_counts, undecided_warning};
use crate::report::page::{Bar, Cell, Length, Page, Row, Section};
use crate::report::units::{count, counted, share};
use crate::scan::Requests;

/// The summary names so many reasons for unknown verdicts. The notes have them all.
const MOST_CAUSES: usize = 3;
/// Of a list with too many rules to show, so many of those with most wins are shown.
const MOST_WINNERS: usize = 50;
/// A brief report lists so many rules, on a line each.
const BRIEF_RULES: usize = 20;

/// A report with too many rules for its length lists those that need action, and counts the rest.
pub(super) fn page(audit: &Audit, length: Length) -> Page {
    let is_brief = length == Length::Brief;
    let most_rules = if is_brief { BRIEF_RULES } else { length.most_rows() };
    let urls = audit.input.accounts.urls;
    let verdicts = Verdict::ALL.map(|verdict| (verdict, audit.verdicts.get(verdict)));
    let shares = verdicts
        .iter()
        .filter(|(_, n)| *n > 0)
        .map(|&(verdict, n)| format!("{} {verdict} ({})", count(n), share(n, urls)));
    let mut winners = audit.matched.clone();
    winners.retain(|&(_, wins)| wins > 0);
    winners.sort_unstable_by_key(|&(index, wins)| (Reverse(wins), index));
    let traffic = [
        (TrafficKind::Hit, winners.len()),
        (TrafficKind::Outvoted, audit.matched.len() - winners.len()),
        (TrafficKind::Unseen, audit.rules.len() - audit.matched.len()),
    ];
    let traffic = traffic.map(|(kind, rules)| format!("{} {}", count(rules as u64), kind.name()));
    let winners = || winners.iter().map(|&(index, _)| &audit.rules[index]);
    let proofs = proof_counts(&audit.proofs).map(|counts| format!(" For all URLs: {counts}."));
    // SharePoint's log has the same in words of its own.
    let disagreements = audit.disagreements.as_ref().filter(|_| audit.index.is_none());
    let of_index = audit.index.iter().flat_map(|state| index::summary(audit, state));
    let summary = [
        conclusion(audit),
        Some(totals(&audit.input)),
        (urls > 0).then(|| format!("Verdicts: {}.", shares.collect::<Vec<_>>().join(", "))),
        Some(format!(
            "{}. In these logs: {}.{}",
            counted(audit.rules.len() as u64, "rule"),
            traffic.join(", "),
            proofs.unwrap_or_default()
        )),
        undecided_warning(&audit.proofs),
        (urls == 0)
            .then(|| "No URL was classified, so this says nothing of what was fetched.".to_owned()),
        condition_of_live(&audit.proofs),
        disagreements.map(agreement),
        requests(audit.input.accounts.requests),
        passed_gates(audit),
    ];

    let remarkable = audit.proofs.remarkable.iter().map(|&index| &audit.rules[index]);
    let mut findings: Vec<_> =
        remarkable.filter(|rule| rule.finding.proof < Some(Proof::Undecided)).collect();
    findings.sort_by_key(|rule| (!rule.finding.action_differs, rule.finding.proof));
    let findings = findings.into_iter().map(|AuditedRule { rule, finding, .. }| {
        let row = Row::new([
            Cell::id(Some(rule.id)),
            Cell::code(&rule.source),
            Cell::words(rule.action),
            Cell::code(&rule.pattern),
        ]);
        row.with("finding", [headline(rule, finding)])
            .with("example", &finding.lost_example)
            .with("fix", &finding.fix)
    });
    let wins = winners().take(MOST_BARS).map(|AuditedRule { rule, wins, .. }| Bar {
        label: format!("{}  {}", rule.id, rule.pattern),
        value: *wins as f64,
        text: count(*wins),
        tones: [rule.action.name(); 2],
    });
    let causes = audit.causes.iter().map(|cause| {
        let row = Row::new([
            Cell::words(cause.verdict),
            Cell::words(cause.cause.words()),
            Cell::count(cause.urls),
            Cell::share(cause.urls, urls),
        ]);
        row.with("sample", cause.samples.iter().filter(|_| cause.cause != Cause::Rule))
    });
    let has_logins = audit.auth.iter().any(|login| login.auth != Auth::Default);
    let logins = audit.auth.iter().filter(|_| has_logins).map(|login| {
        Row::new([
            Cell::words(login.auth.name()),
            Cell::code(login.account.as_deref().unwrap_or_default()),
            Cell::count(login.urls),
        ])
    });
    let noindex = audit
        .noindex_filtered
        .iter()
        .map(|host| Row::new([Cell::code(&host.host), Cell::count(host.urls)]));
    let fetches = audit.forbidden_fetches();
    let caveat = match audit.input.accounts.shows_fetches {
        true => {
            "These logs hold fetches, and so lack the URLs that a working exclusion kept out: unseen does not mean useless."
        }
        false => "Traffic speaks of these logs alone: unseen does not mean useless.",
    };

    let (heading, listed): (_, Vec<_>) = if audit.rules.len() <= most_rules {
        ("Rules".to_owned(), audit.rules.iter().collect())
    } else {
        let listed: Vec<_> = winners().take(MOST_WINNERS.min(most_rules)).collect();
        let all = counted(audit.rules.len() as u64, "rule");
        (format!("The {} of {all} with most wins (--all lists every rule)", listed.len()), listed)
    };
    let disagreements = disagreements.iter().flat_map(|all| &all.rules);
    let adds_to_index = audit.index.as_ref().is_none_or(|state| state.still_indexed < fetches);
    let fetches = counted(fetches, "fetch");
    let sections = [
        failed_gates(&audit.failures),
        audit
            .grouping
            .as_ref()
            .map(|grouping| groups(grouping, urls, length.most_rows()))
            .unwrap_or_default(),
        Section::table(
            "Where the crawler disagrees",
            &["rule", "records", "our verdict", "its verdict", "decided by"],
            disagreements.map(|group| disagreement(audit, group)),
        )
        .urgent(),
        Section::table(
            format!("Forbidden by the rules: {fetches}"),
            &["rule", "fetches", "bytes", "last", "excluded by"],
            audit.forbidden.iter().filter(|_| adds_to_index).map(|group| forbidden(audit, group)),
        )
        .urgent(),
        Section::table(
            "Rules that change nothing, for any URL",
            &["rule", "source", "action", "pattern"],
            findings,
        )
        .urgent(),
        Section::chart(
            "Verdicts",
            verdicts.map(|(verdict, n)| Bar {
                label: verdict.to_string(),
                value: n as f64,
                text: share(n, urls),
                tones: [verdict.name(); 2],
            }),
        ),
        Section::chart("Wins by rule", wins),
        Section::table("Verdicts by cause", &["verdict", "cause", "URLs", "share"], causes),
        Section::table("Fetched URLs by login", &["authentication", "account", "URLs"], logins),
        Section::table("Noindex filtered", &["host", "URLs"], noindex),
        Section::table(
            heading,
            &["rule", "action", "wins", "sole", "matches", "bytes", "traffic", "proof", "pattern"],
            listed.into_iter().map(|audited| rule(audited, is_brief)),
        )
        .whole()
        .remark(caveat)
        .remark("Sole counts the URLs whose outcome would change if that rule alone were deleted.")
        .remark("An outvoted rule matched, but others decided. A live rule can decide some URL."),
    ];
    let [first, last] = faults(&audit.notes, &audit.input);
    Page {
        title: format!("Audit of {} ({})", audit.file, audit.dialect),
        summary: unknown_warning(audit)
            .into_iter()
            .chain(of_index)
            .chain(summary.into_iter().flatten())
            .collect(),
        sections: first
            .into_iter()
            .chain(audit.index.iter().flat_map(|state| index::sections(audit, state)))
            .chain(sections)
            .chain(last)
            .collect(),
    }
}

/// The answer to the two questions of an audit, as far as there is one.
fn conclusion(audit: &Audit) -> Option<String> {
    let of_fetches = match audit.forbidden_fetches() {
        // SharePoint's log has the same in words of its own.
        _ if audit.index.is_some() => None,
        0 => AuditGate::Forbidden
            .failure(audit)
            .is_none()
            .then(|| "No forbidden fetch was found.".to_owned()),
        fetches => Some(format!("The rules forbid {}.", counted(fetches, "logged fetch"))),
    };
    let rules_with = |proof| audit.proofs.count(proof);
    let is_settled = rules_with(Proof::Live) > 0 && rules_with(Proof::Undecided) == 0;
    let of_rules = match rules_with(Proof::Dead) + rules_with(Proof::Shadowed) {
        0 => is_settled.then(|| "No rule is dead or shadowed.".to_owned()),
        rules => Some(format!("{} can never decide a URL.", counted(rules, "rule"))),
    };
    of_fetches.into_iter().chain(of_rules).reduce(|first, second| format!("{first} {second}"))
}

fn passed_gates(audit: &Audit) -> Option<String> {
    let names = audit.gates.iter().map(<&str>::from);
    let passed = Vec::from_iter(
        names.filter(|name| !audit.failures.iter().any(|failure| failure.gate == *name)),
    );
    (!passed.is_empty()).then(|| format!("Gates passed: {}.", passed.join(", ")))
}

/// The user has asked for these, so they come before the rules.
fn groups(grouping: &Grouping, urls: u64, most: usize) -> Section {
    let by = <&str>::from(grouping.grouped_by);
    let rows = grouping.groups.iter().take(most).map(|group| {
        let key = if group.key.is_empty() { Cell::words("(none)") } else { Cell::code(&group.key) };
        let verdicts = Verdict::ALL.map(|verdict| match group.verdicts.get(verdict) {
            0 => Cell::words(""),
            urls => Cell::count(urls),
        });
        Row::new(
            [key, Cell::count(group.urls), Cell::share(group.urls, urls), Cell::bytes(group.bytes)]
                .into_iter()
                .chain(verdicts),
        )
    });
    let mut heading = format!("URLs by {by}");
    if (grouping.groups.len() as u64) < grouping.group_count {
        heading +=
            &format!(": the largest {} of {}", grouping.groups.len(), count(grouping.group_count));
    }
    let columns = [by, "URLs", "share", "bytes", "include", "follow-only", "exclude", "unknown"];
    Section::table(heading, &columns, rows).first_of(grouping.groups.len()).whole().urgent()
}

/// The sentences that open a report with unknown verdicts: their share, their causes, and what settles each.
fn unknown_warning(audit: &Audit) -> Vec<String> {
    let unknown = audit.verdicts.get(Verdict::Unknown);
    if unknown == 0 {
        return Vec::new();
    }
    let accounts = &audit.input.accounts;
    let meaning = if accounts.shows_fetches { "were allowed" } else { "would be crawled" };
    let opening = format!(
        "{} of the verdicts are unknown: cannot tell whether {} {meaning}.",
        share(unknown, accounts.urls),
        counted(unknown, "URL")
    );
    let causes = audit.unknown_causes.iter().take(MOST_CAUSES).map(
        |UnknownCause { cause, advice, urls, .. }| {
            let extent = if *urls > 0 {
                format!("For {} of them,", count(*urls))
            } else {
                "Besides,".to_owned()
            };
            format!(
                "{extent} {cause}{}.",
                advice.as_ref().map(|advice| format!("; {advice}")).unwrap_or_default()
            )
        },
    );
    [opening].into_iter().chain(causes).collect()
}

fn agreement(Disagreements { checked, differ, .. }: &Disagreements) -> String {
    match (checked, differ) {
        (0, _) => "None of the crawler's own verdicts could be compared with these.".to_owned(),
        (_, 0) => format!(
            "The crawler's own verdicts agree with these on {}, and differ on none.",
            counted(*checked, "record")
        ),
        _ => format!(
            "The crawler's own verdicts differ from these on {} of {}: it ran under other rules or seeds, or these are misread.",
            count(*differ),
            counted(*checked, "record")
        ),
    }
}

/// The deciding rule's text, or else the cause in words.
pub(super) fn decided_by(audit: &Audit, rule: Option<RuleId>, cause: Cause) -> Cell {
    match rule.map(|id| &audit.rules[id as usize - 1].rule) {
        Some(rule) if cause == Cause::Rule => Cell::code(&rule.pattern),
        _ => Cell::words(cause.words()),
    }
}

fn disagreement(audit: &Audit, group: &Disagreement) -> Row {
    let Disagreement { rule, verdict, cause, urls, samples, .. } = group;
    let own = if verdict.is_fetched() { "REJECT" } else { "ACCEPT" };
    let cells = [
        Cell::id(*rule),
        Cell::count(*urls),
        Cell::words(verdict),
        Cell::words(own),
        decided_by(audit, *rule, *cause),
    ];
    Row::new(cells).with("sample", samples)
}

/// Says whose requests the forbidden fetches were looked for among.
fn requests(Requests { crawler, others, unattributed, .. }: Requests) -> Option<String> {
    let all = counted(crawler + others + unattributed, "request");
    if unattributed > 0 {
        Some(format!(
            "Cannot tell whether the crawler fetched anything forbidden: nothing says whose {} of the server's {all} are. --visitor picks the crawler's by its user name, or by its user agent if that is logged.",
            count(unattributed)
        ))
    } else if crawler + others > 0 {
        Some(format!(
            "The crawler made {} of the server's {all}, and only its own can be forbidden fetches.",
            count(crawler)
        ))
    } else {
        None
    }
}

fn forbidden(audit: &Audit, group: &Forbidden) -> Row {
    let cause = decided_by(audit, group.rule, group.cause);
    let last = Cell::words(group.last.map(|time| time.to_string()).unwrap_or_default());
    let samples = group.samples.iter().map(|sample| {
        let fields = [
            sample.status.map(|status| status.to_string()),
            sample.time.map(|time| time.to_string()),
            Some(sample.url.clone()),
        ];
        fields.into_iter().flatten().collect::<Vec<_>>().join(" ")
    });
    Row::new([
        Cell::id(group.rule),
        Cell::count(group.fetches),
        Cell::bytes(group.bytes),
        last,
        cause,
    ])
    .with("first", group.first)
    .with("hosts", hosts(&group.hosts))
    .with("WARC", [named(group.warcs.iter().map(|warc| (&warc.warc, warc.urls)))])
    .with("sample", samples)
}

fn rule(audited: &AuditedRule, is_brief: bool) -> Row {
    let AuditedRule { rule, finding, .. } = audited;
    let takers = audited.taken_by.iter().take(5).map(|taker| {
        format!(
            "{} ({})",
            taker.rule.map_or("a default".to_owned(), |id| format!("rule {id}")),
            count(taker.urls)
        )
    });
    let row = Row::new([
        Cell::id(Some(rule.id)),
        Cell::words(rule.action),
        Cell::count(audited.wins),
        audited.sole.map_or(Cell::words(""), Cell::count),
        Cell::count(audited.matches),
        Cell::bytes(audited.bytes),
        Cell::words(audited.traffic.name()),
        Cell::words(finding.proof.map_or("", Proof::name)),
        Cell::code(&rule.pattern),
    ]);
    // The hosts are there only if the user has asked for them.
    if is_brief {
        return row.with("hosts", hosts(&audited.hosts));
    }
    row.with("source", [&rule.source])
        .with(
            "proof",
            finding
                .proof
                .filter(|&proof| proof != Proof::Live || finding.kept_because.is_some())
                .map(|_| headline(rule, finding)),
        )
        .with("lost to", [takers.collect::<Vec<_>>().join(", ")])
        .with("last hit", audited.last_hit)
        .with("hosts", hosts(&audited.hosts))
        .with("sample", &audited.samples)
        .with("example", finding.example.iter().filter(|_| audited.samples.is_empty()))
}
