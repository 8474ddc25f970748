//! The clauses of a stage that a question allows to win.

use std::rc::Rc;

use foldhash::HashMap;

use crate::classify::CompiledRules;
use crate::policy::{Decision, Policy, Verdict};

/// Which clauses of a stage to allow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    Outcome((Verdict, u32)),
    OtherOutcome((Verdict, u32)),
    /// Decisions that would give another outcome than this one, or count otherwise against other stages.
    Unlike(Decision, Option<Verdict>),
    /// Verdicts below this one, or with `true` up to it.
    Below(Verdict, bool),
    /// Decisions that would lose to this one from an earlier stage, or with `true` from a later one.
    Outranked((Verdict, bool, bool), bool),
}

/// The clauses of each choice, gathered once.
#[derive(Default)]
pub(super) struct Choices(HashMap<(usize, usize, Choice), Rc<[usize]>>);

impl Choices {
    pub fn get(
        &mut self,
        compiled: &CompiledRules,
        policy: usize,
        stage: usize,
        choice: Choice,
    ) -> Rc<[usize]> {
        let allows = |decision: Decision| match choice {
            Choice::Outcome(outcome) => decision.outcome() == outcome,
            Choice::OtherOutcome(outcome) => decision.outcome() != outcome,
            Choice::Unlike(other, verdict) => {
                !compiled.policies[policy].can_stand_in(decision, other)
                    && verdict.is_none_or(|verdict| verdict == decision.verdict)
            }
            Choice::Below(verdict, or_equal) => {
                decision.verdict < verdict || (or_equal && decision.verdict == verdict)
            }
            Choice::Outranked(rank, or_equal) => {
                Policy::rank(decision) < rank || (or_equal && Policy::rank(decision) == rank)
            }
        };
        let Policy { clauses, stages, .. } = &*compiled.policies[policy];
        let gather =
            || stages[stage].clauses.clone().filter(|&at| allows(clauses[at].decision)).collect();
        self.0.entry((policy, stage, choice)).or_insert_with(gather).clone()
    }
}
