//! What a change of rules does.

mod breach;
mod facts;
mod gates;
mod moves;
mod options;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

pub use breach::GateFailure;
pub(crate) use breach::{Breach, NoEvidence};
pub(super) use facts::DiffFacts;
use foldhash::HashMap;
pub use moves::{Move, MoveKind, Response};
pub use options::DiffOptions;
use serde::{Deserialize, Serialize};

use self::facts::moved;
use self::gates::Loss;
use super::totals::{Input, SCHEMA, Verdicts};
use crate::dialects::{Audience, Lint, Rule, RuleBook};
use crate::policy::{RuleId, Verdict};
use crate::proof::{Harm, Unproved};
use crate::scan::{Accounts, Group, Tally};

/// The share of its URLs that a host must lose to be named, and how many such hosts are.
const NEARLY_ALL: f64 = 0.9;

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
    /// Why it was not settled, if proofs were tried.
    pub unproved: Option<Unproved>,
    /// The logged URLs whose verdict differs.
    pub changed: u64,
    /// The logged URLs by their old verdict.
    pub old_verdicts: Verdicts,
    /// And by their new one.
    pub new_verdicts: Verdicts,
    /// The formerly included URLs that no longer are.
    pub lost: u64,
    /// Those by status and content type, the most first, where the logs say.
    pub lost_responses: Vec<Response>,
    /// The moves that change an outcome, the largest first.
    pub changes: Vec<Move>,
    /// The moves to another rule with the same outcome.
    pub reassigned: Vec<Move>,
    /// The hosts that lose nearly all that they had.
    pub hosts_lost: Vec<HostLoss>,
    /// The old rules that have no twin among the new.
    pub removed: Vec<RemovedRule>,
    /// Whether deleting all of those from the old rules changes no URL's outcome; `None` if that was not settled.
    pub harmless_together: Option<bool>,
    /// A URL whose outcome that does change.
    pub harmed_together: Option<String>,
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
    /// The crawlers or content sources for which the change does something else.
    ///
    /// `equivalent` and `failures` speak for them too. All else is for `User-agent: *`, or a web source.
    pub other_audiences: Vec<AudienceDiff>,
}

/// An old rule that the new rules lack.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RemovedRule {
    /// The rule.
    #[serde(flatten)]
    pub rule: Rule,
    /// Whether deleting it alone from the old rules changes no URL's outcome; `None` if that was not settled.
    pub harmless: Option<bool>,
    /// A URL whose outcome that does change.
    pub example: Option<String>,
}

impl std::ops::Deref for RemovedRule {
    type Target = Rule;

    fn deref(&self) -> &Rule {
        &self.rule
    }
}

/// Whether a deletion is harmless, and the URL that shows otherwise.
fn harmless(harm: Option<&Harm>) -> (Option<bool>, Option<String>) {
    match harm {
        Some(Harm::None) => (Some(true), None),
        Some(Harm::To(url)) => (Some(false), Some(url.clone())),
        Some(Harm::Open) | None => (None, None),
    }
}

/// What a change does for those who read the files otherwise than the options say.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AudienceDiff {
    /// Who.
    pub audience: Audience,
    /// The change as they see it. Its rule ids count the rules that they read.
    #[serde(flatten)]
    pub diff: Diff,
}

/// The part of a run that is about another audience.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct AudienceRun {
    pub audience: Audience,
    pub books: [Arc<RuleBook>; 2],
    pub facts: DiffFacts,
    pub tally: Tally,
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

impl Diff {
    pub(super) fn new(
        books: [&RuleBook; 2],
        facts: &DiffFacts,
        accounts: &Accounts,
        tally: &Tally,
        others: &[AudienceRun],
    ) -> Diff {
        let (mut diff, loss) = Diff::for_one(None, books, facts, accounts, tally);
        let mut is_measured = loss.is_measured();
        let own_outcome = (diff.equivalent, diff.changed, diff.lost, diff.failures.len());
        for AudienceRun { audience, books, facts, tally } in others {
            let (other, loss) =
                Diff::for_one(Some(audience), [&books[0], &books[1]], facts, accounts, tally);
            is_measured |= loss.is_measured();
            diff.heed_deletions_of(&other);
            // Where the two readings agree, one may speak for both.
            let is_alike = (other.equivalent, other.changed, other.lost)
                == (own_outcome.0, own_outcome.1, own_outcome.2)
                && other.failures.len() <= own_outcome.3;
            if is_alike && audience.mostly_agrees() {
                continue;
            }
            (diff.equivalent, diff.unproved) = match (diff.equivalent, other.equivalent) {
                (Some(false), _) | (_, Some(false)) => (Some(false), None),
                (Some(true), Some(true)) => (Some(true), None),
                _ => (None, diff.unproved.or(other.unproved)),
            };
            diff.failures.extend(other.failures.iter().cloned());
            diff.other_audiences.push(AudienceDiff { audience: audience.clone(), diff: other });
        }
        if facts.max_loss.is_some() {
            let breach = gates::without_evidence(accounts, is_measured);
            diff.failures.splice(0..0, breach.map(|breach| breach.failure()));
        }
        diff
    }

    /// A deletion is harmless only if it is so for every audience that reads the line.
    fn heed_deletions_of(&mut self, other: &Diff) {
        let join = |own: (&mut Option<bool>, &mut Option<String>),
                    theirs: (Option<bool>, &Option<String>)| {
            if *own.0 != Some(false) && theirs.0 != Some(true) {
                *own.0 = theirs.0;
                own.1.clone_from(theirs.1);
            }
        };
        let by_line: HashMap<_, _> = other
            .removed
            .iter()
            .map(|removed| ((&removed.source, &removed.pattern), removed))
            .collect();
        for RemovedRule { rule, harmless, example } in &mut self.removed {
            if let Some(theirs) = by_line.get(&(&rule.source, &rule.pattern)) {
                join((harmless, example), (theirs.harmless, &theirs.example));
            }
        }
        join(
            (&mut self.harmless_together, &mut self.harmed_together),
            (other.harmless_together, &other.harmed_together),
        );
    }

    fn for_one(
        audience: Option<&Audience>,
        books: [&RuleBook; 2],
        facts: &DiffFacts,
        accounts: &Accounts,
        tally: &Tally,
    ) -> (Diff, Loss) {
        let proofs = facts.proofs.clone().unwrap_or_default();
        let no_traffic = Group::default();
        let mut pairs: BTreeMap<_, _> =
            tally.groups.iter().map(|(pair, group)| ([pair[0], pair[1]], (group, None))).collect();
        for (pair, url) in proofs.comparison.examples {
            pairs.entry(pair).or_insert((&no_traffic, None)).1 = Some(url);
        }
        let mut verdicts = [Verdicts::default(); 2];
        let mut changed = 0;
        let mut lost = 0;
        let mut at_risk = 0u64;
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
            if old.verdict == Verdict::Unknown && new.verdict != Verdict::Include {
                at_risk += group.all.urls;
            }
            let found = Move::new(books, [old, new], group, example.clone());
            let is_same_rule = old.rule.map(|id| facts.twins[id as usize - 1])
                == new.rule.map(Some)
                && old.cause == new.cause;
            if found.kind != MoveKind::SameOutcome || !is_same_rule {
                moves.push(found);
            }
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
        let mut emptied = Vec::from_iter(emptied);
        emptied.sort_unstable_by_key(|&(host, (_, lost))| (Reverse(lost), host));

        // A URL that is unknown before and after, for the very same reason, keeps its verdict.
        let unknown_alike = tally.unknown_alike.first().copied().unwrap_or(0);
        let loss = Loss {
            included: verdicts[0].get(Verdict::Include),
            lost,
            at_risk: at_risk.saturating_sub(unknown_alike),
            unknown: verdicts[0].get(Verdict::Unknown),
        };
        let too_much = facts.max_loss.and_then(|most| loss.breach(most, audience));
        let failures = too_much.iter().chain(&facts.failures).map(Breach::failure).collect();
        let is_seen_to_differ = changes.iter().any(|found| found.kind != MoveKind::Uncertain);
        let paired: foldhash::HashSet<_> = facts.twins.iter().flatten().collect();
        let new_rules = |ids: &[RuleId]| ids.iter().map(|&id| books[1].rule(id).clone()).collect();
        let without_twin =
            books[0].rules.rows().zip(&facts.twins).filter(|(_, twin)| twin.is_none());
        let removed = without_twin.enumerate().map(|(at, (rule, _))| {
            let (harmless, example) = harmless(proofs.deletions.each.get(at));
            RemovedRule { rule, harmless, example }
        });
        let (harmless_together, harmed_together) = harmless(Some(&proofs.deletions.together));
        let lost_groups = pairs.iter().filter(|([old, new], _)| {
            old.verdict == Verdict::Include && new.verdict != Verdict::Include
        });
        let mut diff = Diff {
            schema: SCHEMA,
            files: books.map(|book| book.file.clone()),
            fingerprints: books.map(|book| book.fingerprint.clone()),
            notes: books
                .iter()
                .flat_map(|book| book.notes_on(accounts))
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect(),
            input: Input::new(accounts, tally.groups.values().map(|group| &group.all)),
            equivalent: if is_seen_to_differ { Some(false) } else { proofs.comparison.equivalent },
            unproved: proofs.comparison.unproved.filter(|_| !is_seen_to_differ),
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
            removed: removed.collect(),
            harmless_together,
            harmed_together,
            lost_responses: Response::of(lost_groups.map(|(_, (group, _))| *group)),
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
            other_audiences: Vec::new(),
        };
        let comparison = facts.proofs.as_ref().map(|proofs| &proofs.comparison);
        for &gate in &facts.fail_on {
            let objection = gates::of_change(gate, &diff, comparison);
            diff.failures
                .extend(objection.map(|objection| objection.failure(gate.into(), audience)));
        }
        (diff, loss)
    }
}
