//! From the set of matching patterns to a decision.
//!
//! Every dialect's policy is a chain of *stages*, each a list of clauses where the first that holds
//! wins. Last match is a reversed list, longest match a sorted one. The strictest stage decides.

use std::collections::BTreeSet;
use std::ops::Range;

use super::clause::{Clauses, Condition};
use super::{Cause, Decision, RuleId, Verdict};
use crate::pattern::{Answer, Hit, PatternId};
use crate::store::Grouped;
use crate::url::SharedNormalizer;

/// One list of rules. A chain has a stage for each of its files.
#[derive(Clone)]
pub(crate) struct Stage {
    /// Its clauses in the order that they are tried. The last has no conditions.
    pub clauses: Range<usize>,
    pub order: Order,
    /// How URLs are respelt before its rules see them.
    pub normalizer: Option<SharedNormalizer>,
}

/// What the order of the rules in their file means. It shapes advice; the clauses alone decide.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Order {
    #[default]
    FirstWins,
    LastWins,
    Irrelevant,
}

pub(crate) struct Policy {
    pub clauses: Clauses,
    pub stages: Vec<Stage>,
    /// Each stage's number with each outcome that it can give.
    pub outcomes: BTreeSet<(usize, (Verdict, u32))>,
    /// The clauses by the pattern that they are filed under, plus one. Group 0 has those that want none.
    filed: Grouped,
}

impl Policy {
    pub fn new(clauses: Clauses, stages: Vec<Stage>) -> Policy {
        let group = |at: usize| {
            let first_wanted = clauses.conditions(at).iter().find(|condition| condition.wanted);
            first_wanted.map_or(0, |condition| condition.pattern.index() + 1)
        };
        let filed = Grouped::new((0..clauses.len()).map(|at| (group(at), at)));
        let mut outcomes = BTreeSet::new();
        for (number, stage) in stages.iter().enumerate() {
            debug_assert!(clauses.conditions(stage.clauses.end - 1).is_empty());
            let own = &clauses[stage.clauses.clone()];
            for alike in own.chunk_by(|a, b| a.decision.outcome() == b.decision.outcome()) {
                outcomes.insert((number, alike[0].decision.outcome()));
            }
        }
        Policy { clauses, stages, outcomes, filed }
    }

    pub fn stage_of(&self, clause: usize) -> usize {
        self.stages.partition_point(|stage| stage.clauses.end <= clause)
    }

    /// The clauses of each rule, by its id.
    pub fn by_rule(&self) -> Grouped {
        let rules = self.clauses.iter().map(|clause| clause.decision.rule).enumerate();
        Grouped::new(rules.filter_map(|(at, rule)| Some((rule? as usize, at))))
    }

    /// The same policy over patterns with new ids.
    pub fn renumbered(&self, ids: &[PatternId]) -> Policy {
        Policy::new(self.clauses.renumbered(ids), self.stages.clone())
    }

    /// The clauses that hold or may hold for sorted hits, in order, and whether each is sure to.
    pub fn holding(&self, hits: &[Hit]) -> Vec<(usize, bool)> {
        let groups = std::iter::once(0).chain(hits.iter().map(|hit| hit.pattern().index() + 1));
        let filed = groups.flat_map(|group| self.filed.get(group));
        let answers = filed.map(|at| (at, Condition::all_hold(self.clauses.conditions(at), hits)));
        let mut holding: Vec<_> = answers
            .filter(|(_, answer)| *answer != Answer::No)
            .map(|(at, answer)| (at, answer == Answer::Yes))
            .collect();
        holding.sort_unstable();
        holding
    }

    pub fn decide(&self, holding: &[(usize, bool)]) -> Decision {
        self.deciding_stage(holding).1
    }

    /// The number of the stage that decides, and its decision.
    pub fn deciding_stage(&self, holding: &[(usize, bool)]) -> (usize, Decision) {
        let decisions = self.stages.iter().map(|stage| self.decide_in(stage, holding)).enumerate();
        decisions
            .reduce(
                |best, next| if Policy::rank(next.1) > Policy::rank(best.1) { next } else { best },
            )
            .expect("a policy has a stage")
    }

    /// The first clause that surely holds decides, unless an earlier one with another verdict may hold.
    fn decide_in(&self, stage: &Stage, holding: &[(usize, bool)]) -> Decision {
        let own = || holding.iter().enumerate().filter(|(_, (at, _))| stage.clauses.contains(at));
        let (place, sure) = own()
            .find(|(_, (_, is_sure))| *is_sure)
            .expect("a stage ends in a clause that always holds");
        let decision = self.clauses[sure.0].decision;
        if decision.cause == Cause::Seed {
            // A seed is fetched in any case. A rule that lets it in as well gets the credit.
            let by_rules = self.decide_in(stage, &holding[place + 1..]);
            return if by_rules.verdict == decision.verdict { by_rules } else { decision };
        }
        let mut doubtful = own()
            .take_while(|(_, (_, is_sure))| !is_sure)
            .map(|(_, &(at, _))| self.clauses[at].decision);
        match doubtful.find(|rival| rival.verdict != decision.verdict) {
            Some(rival) => Decision { verdict: Verdict::Unknown, settings: 0, ..rival },
            None => decision,
        }
    }

    /// What the verdict hangs on: in each stage, the open conditions and the verdict of each clause that may win.
    ///
    /// If two policies give the same, their true verdicts are equal although neither may be known.
    pub fn open_questions(&self, hits: &[Hit]) -> Vec<(Vec<Condition>, Verdict)> {
        let mut questions = Vec::new();
        let mut settled_stage = None;
        for (at, is_sure) in self.holding(hits) {
            let stage = Some(self.stage_of(at));
            let clause = &self.clauses[at];
            if stage != settled_stage {
                let open = self
                    .clauses
                    .conditions(at)
                    .iter()
                    .filter(|condition| condition.holds(hits).is_none());
                questions.push((open.copied().collect(), clause.decision.verdict));
                settled_stage = stage.filter(|_| is_sure);
            }
        }
        questions
    }

    /// Among stages the highest rank decides, and among equals the first.
    pub fn rank(decision: Decision) -> (Verdict, bool, bool) {
        (decision.verdict, decision.settings != 0, decision.rule.is_some())
    }

    /// Whether several stages apply settings, so that ranks choose among them.
    pub fn has_rival_settings(&self) -> bool {
        let mut stages =
            self.outcomes.iter().filter(|(_, outcome)| outcome.1 != 0).map(|(stage, _)| stage);
        self.stages.len() > 1
            && stages.next().is_some_and(|first| stages.any(|other| other != first))
    }

    /// Whether the outcome is the same whichever of two decisions wins a stage.
    pub fn can_stand_in(&self, one: Decision, other: Decision) -> bool {
        let is_ranked = one.settings != 0 && self.stages.len() > 1;
        one.outcome() == other.outcome() && (!is_ranked || Policy::rank(one) == Policy::rank(other))
    }

    /// The decision if the rules that are `gone` were deleted.
    pub fn decide_without(
        &self,
        holding: &[(usize, bool)],
        is_gone: impl Fn(RuleId) -> bool,
    ) -> Decision {
        let stays =
            |&(at, _): &(usize, bool)| !self.clauses[at].decision.rule.is_some_and(&is_gone);
        self.decide(&Vec::from_iter(holding.iter().copied().filter(stays)))
    }

    /// The rules whose deletion alone would give another outcome than that of the `decision`.
    pub fn sole_rules(
        &self,
        holding: &[(usize, bool)],
        decision: Decision,
    ) -> impl Iterator<Item = RuleId> {
        // A clause behind one that surely holds makes no difference to its stage.
        let mut rules = Vec::new();
        let mut settled_until = 0;
        for &(at, is_sure) in holding {
            if at >= settled_until {
                rules.extend(self.clauses[at].decision.rule);
                if is_sure {
                    settled_until = self.stages[self.stage_of(at)].clauses.end;
                }
            }
        }
        rules.sort_unstable();
        rules.dedup();
        rules.into_iter().filter(move |&rule| {
            self.decide_without(holding, |id| id == rule).outcome() != decision.outcome()
        })
    }

    /// The rules that surely match, in the order that they are tried.
    pub fn matching(&self, holding: &[(usize, bool)]) -> Vec<RuleId> {
        let sure = holding.iter().filter(|(_, sure)| *sure);
        let rules: indexmap::IndexSet<_> =
            sure.filter_map(|&(at, _)| self.clauses[at].decision.rule).collect();
        rules.into_iter().collect()
    }
}
