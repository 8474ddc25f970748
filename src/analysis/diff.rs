//! What a change of rules does.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{HostCount, Input, SCHEMA, TOP_HOSTS, Verdicts, top, top_hosts};
use crate::engine::Tuning;
use crate::error::Result;
use crate::panel::{Judge, Panel};
use crate::proof::{self, Comparison};
use crate::rules::{
    Cause, Decision, Lint, Rule, RuleBook, RuleFile, RuleId, Rules, Settings, Verdict,
};
use crate::scan::{Accounts, Group, Tally};
use crate::url::masked_url;

/// The share of its URLs that a host must lose to be named, and how many such hosts are.
const NEARLY_ALL: f64 = 0.9;
const MOST_HOSTS: usize = 100;

/// What a diff should find out, and when it fails.
#[derive(Clone, Debug)]
pub struct DiffOptions {
    /// Whether to reason about all URLs too.
    pub proofs: bool,
    /// How many URLs to show for each move.
    pub samples: usize,
    /// The share, from 0 to 1, of the formerly included URLs that may cease to be.
    pub max_loss: Option<f64>,
    /// Files of URLs that the new rules must include.
    pub must_keep: Vec<PathBuf>,
    /// Files of URLs that the new rules must exclude.
    pub must_drop: Vec<PathBuf>,
}

impl Default for DiffOptions {
    fn default() -> DiffOptions {
        DiffOptions {
            proofs: true,
            samples: 3,
            max_loss: None,
            must_keep: Vec::new(),
            must_drop: Vec::new(),
        }
    }
}

/// The result of a diff.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The version of this structure as JSON.
    pub schema: u32,
    /// The old rule file and the new.
    pub files: [String; 2],
    /// A hash of each.
    pub fingerprints: [String; 2],
    /// What every report on these rules must say.
    pub notes: Vec<String>,
    /// What was read.
    pub input: Input,
    /// Whether all URLs have the same outcome under both; `None` if that was not settled.
    pub equivalent: Option<bool>,
    /// The logged URLs whose verdict differs.
    pub changed: u64,
    /// The logged URLs by their old verdict.
    pub old_verdicts: Verdicts,
    /// And by their new one.
    pub new_verdicts: Verdicts,
    /// The formerly included URLs that no longer are.
    pub lost: u64,
    /// The moves that change an outcome, the largest first.
    pub changes: Vec<Move>,
    /// The moves to another rule with the same outcome.
    pub reassigned: Vec<Move>,
    /// The hosts that lose nearly all that they had.
    pub hosts_lost: Vec<HostLoss>,
    /// The old rules that have no twin among the new.
    pub removed: Vec<Rule>,
    /// The new rules that have no twin among the old.
    pub added: Vec<Rule>,
    /// The fewest rules that must move to turn the old order into the new.
    pub moved: u64,
    /// Likely mistakes in the added rules; none without proofs.
    pub lints: Vec<Lint>,
    /// The new rules that can never decide, and that could before or are new.
    pub shadowed: Vec<Rule>,
    /// The new rules that can decide, and could not before.
    pub revived: Vec<Rule>,
    /// The gates that failed.
    pub failures: Vec<GateFailure>,
}

/// What a move does to its URLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MoveKind {
    /// They were fetched, and are not.
    NewlyExcluded,
    /// They were not fetched, and are.
    NewlyIncluded,
    /// They are still fetched, but indexed where they were not, or the reverse.
    IndexChanged,
    /// They keep their verdict, with another account or setting.
    SettingsChanged,
    /// One of the two verdicts is unknown.
    Uncertain,
    /// Another rule gives them the same outcome.
    SameOutcome,
}

/// The URLs that go from one decision to another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each `old_` and `new_` field is that part of the decision before or after"
)]
pub struct Move {
    pub kind: MoveKind,
    pub old_rule: Option<RuleId>,
    pub new_rule: Option<RuleId>,
    pub old_pattern: Option<String>,
    pub new_pattern: Option<String>,
    pub old_verdict: Verdict,
    pub new_verdict: Verdict,
    pub old_cause: Cause,
    pub new_cause: Cause,
    pub old_settings: Settings,
    pub new_settings: Settings,
    /// How many logged URLs move.
    pub urls: u64,
    /// Their logged sizes.
    pub bytes: Option<u64>,
    /// On how many hosts.
    pub host_count: u64,
    /// The hosts with most of them.
    pub hosts: Vec<HostCount>,
    /// Some of them.
    pub samples: Vec<String>,
    /// A generated URL that makes this move, or else a logged one.
    pub example: Option<String>,
}

/// A host that loses nearly all of its included URLs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HostLoss {
    /// The host.
    pub host: String,
    /// How many were included.
    pub included: u64,
    /// How many of those no longer are.
    pub lost: u64,
}

/// One reason why a change fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateFailure {
    /// `max-loss`, `must-keep` or `must-drop`.
    pub gate: String,
    /// What happened.
    pub message: String,
    /// The URL that it happened to.
    pub url: Option<String>,
}

/// What a diff knows without a log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct DiffFacts {
    /// For each old rule, the new rule that says the same.
    twins: Vec<Option<RuleId>>,
    proofs: Option<Proofs>,
    max_loss: Option<f64>,
    failures: Vec<GateFailure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Proofs {
    comparison: Comparison,
    shadowed: Vec<RuleId>,
    revived: Vec<RuleId>,
    #[serde(default)]
    lints: Vec<Lint>,
}

impl DiffFacts {
    pub fn new(panel: &Panel, sets: [&Rules; 2], options: &DiffOptions) -> Result<DiffFacts> {
        let (twins, failures) = (twins(panel, sets), gate_failures(panel, options)?);
        let proofs = options.proofs.then(|| {
            let [old, new] = [0, 1].map(|side| proof::unreachable_rules(panel, side, sets[side]));
            let mut before = vec![Some(false); new.len()];
            twins
                .iter()
                .zip(old)
                .filter_map(|(twin, old)| Some(((*twin)?, old)))
                .for_each(|(twin, old)| before[twin as usize - 1] = old);
            let became = |state| {
                (1..)
                    .zip(before.iter().zip(&new))
                    .filter(|(_, (was, is))| {
                        **was != Some(state) && was.is_some() && **is == Some(state)
                    })
                    .map(|(id, _)| id)
                    .collect()
            };
            Proofs {
                lints: lints_of_added(sets[1], &twins),
                comparison: proof::compare(panel, sets),
                shadowed: became(true),
                revived: became(false),
            }
        });
        Ok(DiffFacts { twins, proofs, max_loss: options.max_loss, failures })
    }

    pub fn has_gates_of(&self, other: &DiffFacts) -> bool {
        self.max_loss == other.max_loss && self.failures == other.failures
    }

    pub fn has_proofs(&self) -> bool {
        self.proofs.is_some()
    }

    pub fn take_proofs(&mut self, other: DiffFacts) {
        self.proofs = self.proofs.take().or(other.proofs);
    }

    pub fn is_sound(&self, [old, new]: [&RuleBook; 2], fit: impl Fn(&[Decision]) -> bool) -> bool {
        let named =
            self.proofs.iter().flat_map(|proofs| proofs.shadowed.iter().chain(&proofs.revived));
        self.twins.len() == old.rules.len()
            && named
                .chain(self.twins.iter().flatten())
                .all(|&id| (1..=new.rules.len()).contains(&(id as usize)))
            && self
                .proofs
                .iter()
                .flat_map(|proofs| &proofs.comparison.examples)
                .all(|(decisions, _)| fit(decisions))
    }
}

/// Pairs rules by what they match and do, wherever they stand and however they are spelt.
fn twins(panel: &Panel, sets: [&Rules; 2]) -> Vec<Option<RuleId>> {
    let contents = |side: usize| {
        let (policy, rules) = (&panel.policies[side], &sets[side].book.rules);
        let conditions = policy
            .by_rule(rules.len())
            .into_iter()
            .map(|own| own.last().map(|&at| &policy.clauses[at].conditions));
        rules.iter().zip(conditions).map(|(rule, conditions)| (rule.id, (rule.action, conditions)))
    };
    let mut unpaired = HashMap::<_, Vec<RuleId>>::default();
    contents(1).rev().for_each(|(id, content)| unpaired.entry(content).or_default().push(id));
    contents(0).map(|(_, content)| unpaired.get_mut(&content)?.pop()).collect()
}

/// Lints need the new rules compiled by themselves, which is spared if none was added.
fn lints_of_added(new: &Rules, twins: &[Option<RuleId>]) -> Vec<Lint> {
    let paired = foldhash::HashSet::from_iter(twins.iter().flatten());
    if paired.len() == new.book.rules.len() {
        return Vec::new();
    }
    let mut lints = proof::lints(&Panel::new(&[new], Tuning::default()), new);
    lints.retain(|lint| lint.rule.is_some_and(|id| !paired.contains(&id)));
    lints
}

/// All the twins but the longest run of them that keeps its order.
fn moved(twins: &[Option<RuleId>]) -> u64 {
    let mut ends = Vec::new();
    for &id in twins.iter().flatten() {
        let length = ends.partition_point(|&end| end < id);
        ends.splice(length..ends.len().min(length + 1), [id]);
    }
    (twins.iter().flatten().count() - ends.len()) as u64
}

fn gate_failures(panel: &Panel, options: &DiffOptions) -> Result<Vec<GateFailure>> {
    let (mut judge, mut failures) = (Judge::new(panel), Vec::new());
    for (gate, paths, wanted) in [
        ("must-keep", &options.must_keep, Verdict::Include),
        ("must-drop", &options.must_drop, Verdict::Exclude),
    ] {
        for path in paths {
            let file = RuleFile::open(path)?;
            for line in file
                .lines()
                .filter(|line| !line.text.trim().is_empty() && !line.text.trim().starts_with('#'))
            {
                let Some(hits) = judge.hits_of(line.text.as_bytes(), None) else {
                    return Err(file.error(
                        line.extent,
                        "this is not a URL: the file must have one on each line",
                    ));
                };
                let (Decision { verdict, rule, cause, .. }, url) =
                    (panel.decide(&hits)[1], masked_url(line.text.trim()).into_owned());
                let why = rule.map_or(cause.words().to_owned(), |id| format!("new rule {id}"));
                let failure = || GateFailure {
                    gate: gate.to_owned(),
                    message: format!("gets {verdict} ({why})"),
                    url: Some(url.clone()),
                };
                failures.extend((verdict != wanted).then(failure));
            }
        }
    }
    Ok(failures)
}

impl Diff {
    pub(super) fn new(
        books: [&RuleBook; 2],
        facts: &DiffFacts,
        accounts: &Accounts,
        tally: &Tally,
    ) -> Diff {
        let (proofs, no_traffic) = (facts.proofs.clone().unwrap_or_default(), Group::default());
        let mut pairs: BTreeMap<_, _> =
            tally.groups.iter().map(|(pair, group)| ([pair[0], pair[1]], (group, None))).collect();
        for (pair, url) in proofs.comparison.examples {
            pairs.entry(pair).or_insert((&no_traffic, None)).1 = Some(url);
        }
        let (mut verdicts, mut changed, mut lost) = ([Verdicts::default(); 2], 0, 0);
        let (mut moves, mut hosts) = (Vec::new(), HashMap::<&str, (u64, u64)>::default());
        for (&[old, new], (group, example)) in &pairs {
            verdicts[0].add(old.verdict, group.all.urls);
            verdicts[1].add(new.verdict, group.all.urls);
            changed += if old.verdict == new.verdict { 0 } else { group.all.urls };
            if old.verdict == Verdict::Include && new.verdict != Verdict::Include {
                lost += group.all.urls;
                group
                    .hosts
                    .iter()
                    .for_each(|(host, urls)| hosts.entry(host).or_default().1 += urls);
            }
            let found = Move::new(books, [old, new], group, example.clone());
            let is_same_rule = old.rule.map(|id| facts.twins[id as usize - 1])
                == new.rule.map(Some)
                && old.cause == new.cause;
            moves.extend((found.kind != MoveKind::SameOutcome || !is_same_rule).then_some(found));
        }
        for (_, (group, _)) in pairs.iter().filter(|([old, _], _)| old.verdict == Verdict::Include)
        {
            group
                .hosts
                .iter()
                .for_each(|(host, urls)| _ = hosts.get_mut(&**host).map(|counts| counts.0 += urls));
        }
        moves.sort_by_key(|found| (found.kind, Reverse(found.urls)));
        let (reassigned, changes): (Vec<_>, Vec<_>) =
            moves.into_iter().partition(|found| found.kind == MoveKind::SameOutcome);
        let emptied = hosts
            .into_iter()
            .filter(|&(_, (included, lost))| lost as f64 >= NEARLY_ALL * included as f64);
        let emptied = top(emptied, MOST_HOSTS, |&(host, (_, lost))| (Reverse(lost), host));

        let mut failures = facts.failures.clone();
        let included = verdicts[0].get(Verdict::Include);
        if let Some(most) =
            facts.max_loss.filter(|most| lost as f64 > most * included as f64 * (1.0 + 1e-12))
        {
            let (share, most) = (100.0 * lost as f64 / included as f64, (most * 1e8).round() / 1e6);
            let message = format!(
                "{lost} of {included} included URLs are lost: {share:.2}%, where {most}% is allowed"
            );
            failures.insert(0, GateFailure { gate: "max-loss".to_owned(), message, url: None });
        }
        let is_seen_to_differ = changes.iter().any(|found| found.kind != MoveKind::Uncertain);
        let paired: foldhash::HashSet<_> = facts.twins.iter().flatten().collect();
        let new_rules = |ids: &[RuleId]| ids.iter().map(|&id| books[1].rule(id).clone()).collect();
        Diff {
            schema: SCHEMA,
            files: books.map(|book| book.file.clone()),
            fingerprints: books.map(|book| book.fingerprint.clone()),
            notes: books
                .iter()
                .flat_map(|book| &book.notes)
                .cloned()
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect(),
            input: Input::new(accounts, tally.groups.values().map(|group| &group.all)),
            equivalent: if is_seen_to_differ { Some(false) } else { proofs.comparison.equivalent },
            changed,
            old_verdicts: verdicts[0],
            new_verdicts: verdicts[1],
            lost,
            changes,
            reassigned,
            hosts_lost: emptied
                .into_iter()
                .map(|(host, (included, lost))| HostLoss { host: host.to_owned(), included, lost })
                .collect(),
            removed: books[0]
                .rules
                .iter()
                .zip(&facts.twins)
                .filter(|(_, twin)| twin.is_none())
                .map(|(rule, _)| rule.clone())
                .collect(),
            added: books[1]
                .rules
                .iter()
                .filter(|rule| !paired.contains(&rule.id))
                .cloned()
                .collect(),
            moved: moved(&facts.twins),
            lints: proofs.lints,
            shadowed: new_rules(&proofs.shadowed),
            revived: new_rules(&proofs.revived),
            failures,
        }
    }
}

impl Move {
    fn new(
        books: [&RuleBook; 2],
        [old, new]: [Decision; 2],
        group: &Group,
        example: Option<String>,
    ) -> Move {
        let (old_settings, new_settings) = (
            books[0].settings[old.settings as usize].clone(),
            books[1].settings[new.settings as usize].clone(),
        );
        let kind = match (old.verdict, new.verdict) {
            (was, is) if was == is && old_settings == new_settings => MoveKind::SameOutcome,
            (was, is) if was == is => MoveKind::SettingsChanged,
            (Verdict::Unknown, _) | (_, Verdict::Unknown) => MoveKind::Uncertain,
            (_, Verdict::Exclude) => MoveKind::NewlyExcluded,
            (Verdict::Exclude, _) => MoveKind::NewlyIncluded,
            _ => MoveKind::IndexChanged,
        };
        Move {
            kind,
            old_rule: old.rule,
            new_rule: new.rule,
            old_pattern: old.rule.map(|id| books[0].rule(id).pattern.clone()),
            new_pattern: new.rule.map(|id| books[1].rule(id).pattern.clone()),
            old_verdict: old.verdict,
            new_verdict: new.verdict,
            old_cause: old.cause,
            new_cause: new.cause,
            old_settings,
            new_settings,
            urls: group.all.urls,
            bytes: group.all.known_bytes(),
            host_count: group.hosts.len() as u64,
            hosts: top_hosts(&group.hosts, TOP_HOSTS),
            samples: group.all.sample_urls(),
            example: example.or_else(|| group.all.samples.first().map(|sample| sample.url.clone())),
        }
    }
}
