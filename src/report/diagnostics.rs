//! Proofs and lints, written as a compiler writes its errors.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use foldhash::{HashMap, HashSet};

use super::text::{WIDTH, wrapped};
use super::units::{count, counted, rules};
use crate::dialects::{Rule, Source};
use crate::jobs::{Check, CheckedRule, Finding, ProofSummary};
use crate::policy::RuleId;
use crate::proof::Proof;
use crate::text::escape::printable;

/// A summary of several rules shows only so many besides the first.
const MOST_RELATED: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    fn of(proof: Proof) -> Severity {
        if proof.never_decides() {
            Severity::Error
        } else if proof.can_go() {
            Severity::Warning
        } else {
            Severity::Note
        }
    }
}

/// One finding or lint, for the terminal or for SARIF.
pub(super) struct Diagnostic<'c> {
    pub severity: Severity,
    pub code: &'c str,
    pub message: String,
    pub source: &'c Source,
    pub rule: Option<&'c Rule>,
    pub related: Vec<&'c Rule>,
    pub example: Option<&'c str>,
    pub fix: Option<&'c str>,
}

/// A finding in one sentence.
pub(super) fn headline(rule: &Rule, finding: &Finding) -> String {
    let id = rule.id;
    let cover = rules(&finding.covered_by);
    let reason = finding.reason.as_deref().unwrap_or_default();
    let together = if finding.covered_by.len() > 1 { " together" } else { "" };
    let claim = match finding.proof {
        Some(Proof::Shadowed) if finding.covered_by.is_empty() => {
            format!("rule {id} is shadowed by the crawler's own defaults")
        }
        Some(Proof::Shadowed) if finding.action_differs => format!(
            "rule {id} ({}) is shadowed by {cover}{together}, with another outcome",
            rule.action
        ),
        Some(Proof::Shadowed) => {
            format!("rule {id} is shadowed by {cover}{together}, with the same outcome")
        }
        Some(Proof::Dead) => format!("rule {id} is dead: {reason}"),
        Some(Proof::Redundant) if finding.covered_by.is_empty() => {
            format!("rule {id} is redundant: {reason}")
        }
        Some(Proof::Redundant) => format!("rule {id} is redundant: {reason} ({cover})"),
        Some(Proof::Undecided) => format!("rule {id} is undecided: {reason}"),
        Some(Proof::Live) | None => match &finding.kept_because {
            Some(why) => format!("rule {id} seems to change nothing, but {why}"),
            None => format!("rule {id} is live"),
        },
    };
    match &finding.condition {
        Some(condition) => format!("{claim}, {condition}"),
        None => claim,
    }
}

/// What a summary must add if some rules are not settled.
pub(super) fn undecided_warning(proofs: &ProofSummary) -> Option<String> {
    let undecided = proofs.count(Proof::Undecided);
    (undecided > 0).then(|| {
        let rules = counted(undecided, "rule");
        format!(
            "The proofs are incomplete: {rules} could not be settled, and may be dead or shadowed."
        )
    })
}

/// What a summary must add if some rules are live only on a condition.
pub(super) fn condition_of_live(proofs: &ProofSummary) -> Option<String> {
    let (rules, condition) = proofs.conditional.as_ref()?;
    Some(format!("Of the live rules, {} can decide only {condition}.", count(*rules)))
}

/// "1 shadowed, 4 live"; `None` without proofs.
pub(super) fn proof_counts(proofs: &ProofSummary) -> Option<String> {
    let counts = Proof::ALL.map(|proof| (proofs.count(proof), proof));
    let open = proofs.open;
    let parts = counts
        .iter()
        .filter(|(n, _)| *n > 0)
        .map(|(n, proof)| format!("{} {}", count(*n), proof.name()));
    let remark = if open > 0 {
        format!(" ({} of which may be redundant)", count(open))
    } else {
        String::new()
    };
    Some(Vec::from_iter(parts).join(", ") + &remark).filter(|text| !text.is_empty())
}

/// Broken rules first, then clutter, and then what is not settled.
pub(super) fn diagnostics<'c>(check: &'c Check) -> Vec<Diagnostic<'c>> {
    let by_id = |id: &RuleId| &check.rules[*id as usize - 1].rule;
    let unevaluated = &check.proofs.unevaluated;
    let remarkable = check.proofs.remarkable.iter().map(|&index| &check.rules[index]);
    let mut found: Vec<_> =
        remarkable.filter_map(|rule| Some((rule, rule.finding.proof?))).collect();
    found.retain(|(checked, _)| unevaluated.binary_search(&checked.rule.id).is_err());
    found.sort_by_key(|(rule, proof)| (!rule.finding.action_differs, *proof));
    // A lint that names the cause speaks in place of the proof.
    let causes: HashSet<_> = (check.lints.iter().filter(|lint| lint.is_cause()))
        .map(|lint| (&lint.source, Some(&lint.code)))
        .collect();
    let explained = found.extract_if(.., |(CheckedRule { rule, finding }, _)| {
        causes.contains(&(&rule.source, finding.broken_by.as_ref()))
    });
    let explained: HashMap<_, _> =
        explained.map(|(checked, proof)| (&checked.rule.source, proof)).collect();
    let (broken, others): (Vec<_>, Vec<_>) = found.into_iter().partition(|(checked, proof)| {
        *proof == Proof::Dead
            || checked.finding.action_differs
            || checked.finding.broken_by.is_some()
    });
    let finding = |(CheckedRule { rule, finding }, proof): (&'c CheckedRule, Proof)| Diagnostic {
        severity: Severity::of(proof),
        code: if proof == Proof::Live { "kept" } else { proof.name() },
        message: headline(rule, finding),
        source: &rule.source,
        rule: Some(rule),
        related: finding.covered_by.iter().map(by_id).collect(),
        example: finding.lost_example.as_deref(),
        fix: finding.fix.as_deref(),
    };
    let lints = check.lints.iter().map(|lint| Diagnostic {
        severity: match explained.get(&lint.source) {
            Some(&proof) if lint.is_cause() => Severity::of(proof),
            _ if lint.is_fatal() => Severity::Error,
            _ => Severity::Warning,
        },
        code: &lint.code,
        message: lint.message.clone(),
        source: &lint.source,
        rule: lint.rule.as_ref().map(by_id),
        related: Vec::new(),
        example: lint.example.as_deref(),
        fix: Some(&lint.fix),
    });
    let unevaluated = unevaluated.split_first().map(|(first, others)| Diagnostic {
        severity: Severity::Note,
        code: Proof::Undecided.name(),
        message: format!(
            "{} cannot be settled without a rule that cannot be evaluated",
            rules(unevaluated)
        ),
        source: &by_id(first).source,
        rule: Some(by_id(first)),
        related: others.iter().take(MOST_RELATED).map(by_id).collect(),
        example: None,
        fix: None,
    });
    let [broken, others] = [broken, others].map(|found| found.into_iter().map(finding));
    broken.chain(lints).chain(others).chain(unevaluated).collect()
}

pub(super) fn write(check: &Check, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(WIDTH);
    for diagnostic in diagnostics(check) {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let snippet = |rule: &Rule, kind: AnnotationKind| {
            let text =
                printable(if rule.pattern.is_empty() { " " } else { &rule.pattern }).into_owned();
            let annotation =
                kind.span(0..text.len()).label(format!("rule {}: {}", rule.id, rule.action));
            Snippet::source(text)
                .path(printable(&rule.source.file).into_owned())
                .line_start(rule.source.line as usize)
                .annotation(annotation)
        };
        let place = annotate_snippets::Origin::path(printable(&diagnostic.source.file))
            .line(diagnostic.source.line as usize);
        let group = level
            .primary_title(printable(&diagnostic.message))
            .id(diagnostic.code)
            .elements(diagnostic.rule.map(|rule| snippet(rule, AnnotationKind::Primary)))
            .elements(diagnostic.rule.is_none().then_some(place))
            .elements(diagnostic.related.iter().map(|rule| snippet(rule, AnnotationKind::Context)))
            .elements(
                diagnostic
                    .example
                    .map(|url| Level::NOTE.with_name("example").message(printable(url))),
            )
            .elements(diagnostic.fix.map(|fix| Level::HELP.message(printable(fix))));
        writeln!(out, "{}\n", renderer.render(&[group]))?;
    }
    for (place, note) in check.notes.iter().enumerate() {
        if !check.notes_of_lints.contains(&place) {
            wrapped("note: ", note, out)?;
        }
    }
    let proofs =
        proof_counts(&check.proofs).map(|counts| format!(": {counts}")).unwrap_or_default();
    let rules = counted(check.rules.len() as u64, "rule");
    let lints = counted(check.lints.len() as u64, "lint");
    let summary = format!("{} ({}), {rules}{proofs}; {lints}.", check.file, check.dialect);
    let warning = undecided_warning(&check.proofs);
    let condition = condition_of_live(&check.proofs);
    [summary]
        .into_iter()
        .chain(warning)
        .chain(condition)
        .try_for_each(|line| wrapped("", &line, out))
}
