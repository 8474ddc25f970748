//! Whether deleting some rules changes the outcome of any URL: each by itself, and all together.

use serde::{Deserialize, Serialize};

use super::budget::Effort;
use super::conclusion::Doubt;
use super::prover::{Goal, Prover};
use super::solver::{Solution, Witness};
use crate::classify::CompiledRules;
use crate::dialects::{Rules, is_among};
use crate::policy::RuleId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Harm {
    /// No URL gets another outcome.
    None,
    /// This one does.
    To(String),
    #[default]
    Open,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deletions {
    /// In the order of the rules that were asked about.
    pub each: Vec<Harm>,
    pub together: Harm,
}

/// `rules` are the first of the compiled policies, and `ids` are in order.
pub(crate) fn deletions(compiled: &CompiledRules, rules: &Rules, ids: &[RuleId]) -> Deletions {
    if ids.is_empty() {
        return Deletions { each: Vec::new(), together: Harm::None };
    }
    let mut prover = Prover::new(compiled, 0, rules);
    let caveats = &rules.caveats;
    let entangled = caveats.entangled();
    let is_deleted = |id: RuleId| ids.binary_search(&id).is_ok();
    let is_read_in_full =
        caveats.unstated.matching.is_empty() && caveats.unstated.outcome.is_empty();
    let is_plain_together = !ids.iter().any(|&id| is_among(&entangled, id))
        && !caveats.blocks.iter().any(|block| block.rules.iter().copied().all(is_deleted));

    let mut deletions = Deletions { each: vec![Harm::Open; ids.len()], together: Harm::Open };
    let mut open = Vec::from_iter((0..ids.len()).filter(|&at| !is_among(&entangled, ids[at])));
    for effort in [Effort::Quick, Effort::Thorough] {
        open.retain(|&at| {
            prover.solver.effort = effort;
            let id = ids[at];
            let solution = prover.is_needed(id, &|_| false, &|_, _| false);
            let is_out_of_budget = matches!(solution, Solution::Undecided(Doubt::Budget));
            if let Solution::Impossible(_) = solution {
                deletions.each[at] = if is_read_in_full { Harm::None } else { Harm::Open };
                return false;
            }
            // The first of these reads better, but need not show a change.
            prover.solver.effort = Effort::Example;
            let readable = prover.decides(id, &|_| false, Goal::Example).witness();
            for witness in readable.into_iter().chain(solution.witness()) {
                if deletions.each[at] == Harm::Open {
                    deletions.each[at] = harm(&prover, &witness, &|rule| rule == id);
                }
                if deletions.together == Harm::Open && is_plain_together {
                    deletions.together = harm(&prover, &witness, &is_deleted);
                }
            }
            is_out_of_budget && deletions.each[at] == Harm::Open
        });
    }
    if deletions.together == Harm::Open && is_plain_together {
        prover.solver.effort = Effort::Thorough;
        deletions.together = match together(&mut prover, ids) {
            Harm::None if !is_read_in_full => Harm::Open,
            harm => harm,
        };
    }
    deletions
}

/// They are harmless if each can go after those before it have gone.
fn together(prover: &mut Prover, ids: &[RuleId]) -> Harm {
    let is_deleted = |id: RuleId| ids.binary_search(&id).is_ok();
    let mut result = Harm::None;
    for &id in ids {
        match prover.is_needed(id, &|rule| rule < id && is_deleted(rule), &|_, _| false) {
            Solution::Impossible(_) => {}
            Solution::Found(witness)
                if let shown @ Harm::To(_) = harm(prover, &witness, &is_deleted) =>
            {
                return shown;
            }
            _ => result = Harm::Open,
        }
    }
    result
}

/// What a URL shows of a deletion, by the policy itself.
fn harm(prover: &Prover, witness: &Witness, is_gone: &dyn Fn(RuleId) -> bool) -> Harm {
    let holding = prover.policy.holding(&witness.hits);
    let before = prover.policy.decide(&holding);
    let after = prover.policy.decide_without(&holding, is_gone);
    if witness.needs_silence || before.outcome() == after.outcome() {
        return Harm::Open;
    }
    Harm::To(prover.rules.secrets.mask_example(&witness.url))
}
