//! Whether two rule sets give every URL the same outcome, with a URL for each kind of change.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::settle::{Choice, Choices};
use super::solver::{Demand, Solution, Solver};
use crate::panel::Panel;
use crate::rules::{Decision, Rules, Verdict};

const MAX_EXAMPLES: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub equivalent: Option<bool>,
    /// An old and a new decision with different outcomes, and a URL that gets them.
    pub examples: Vec<([Decision; 2], String)>,
}

/// `panel` holds the old and the new rules.
pub(crate) fn compare(panel: &Panel, sets: [&Rules; 2]) -> Comparison {
    // Each side's settings by the number that they have on the other, if they occur there.
    let twin = |side: usize, (verdict, settings): (Verdict, u32)| {
        let settings = &sets[side].book.settings[settings as usize];
        (
            verdict,
            sets[1 - side]
                .book
                .settings
                .iter()
                .position(|other| other == settings)
                .map_or(u32::MAX, |at| at as u32),
        )
    };
    let (mut solver, mut choices) = (Solver::new(panel), Choices::default());
    let is_chained = panel.policies.iter().any(|policy| policy.stages.len() > 1);
    let (mut examples, mut is_proved) = (BTreeMap::new(), true);

    // If two winners are both among the clauses that kept their order, they are the same clause.
    for (side, clause) in changed_clauses(panel, |outcome| twin(0, outcome)) {
        if examples.len() >= MAX_EXAMPLES {
            break;
        }
        let policy = &panel.policies[side];
        let outcome = policy.clauses[clause].decision.outcome();
        // Each case lists stages, by policy and number, with the clauses that may win them.
        let mut cases: Vec<Vec<(usize, usize, Choice)>> = Vec::new();
        if is_chained {
            for strict in 0..2 {
                for (stage, outcome) in panel.policies[strict].outcomes.iter().copied() {
                    let (other, stages) = (1 - strict, 0..panel.policies[1 - strict].stages.len());
                    let lenient =
                        stages.clone().map(|stage| (other, stage, Choice::Below(outcome.0, false)));
                    cases
                        .push(lenient.chain([(strict, stage, Choice::Outcome(outcome))]).collect());
                    if outcome.1 != 0 {
                        let own = (0..panel.policies[strict].stages.len())
                            .map(|stage| (strict, stage, Choice::Below(outcome.0, true)));
                        let lacking = stages.map(|stage| {
                            (other, stage, Choice::OtherOutcome(twin(strict, outcome), None))
                        });
                        cases.push(
                            own.chain(lacking)
                                .chain([(strict, stage, Choice::Outcome(outcome))])
                                .collect(),
                        );
                    }
                }
            }
        } else {
            let others = panel.policies[1 - side]
                .outcomes
                .iter()
                .copied()
                .filter(|&(_, other)| other != twin(side, outcome));
            cases.extend(
                others.map(|(stage, other)| vec![(1 - side, stage, Choice::Outcome(other))]),
            );
        }
        for case in cases {
            let own = (side, policy.stage_of(clause), Rc::from([clause]));
            let stages = case.into_iter().map(|(policy, stage, choice)| {
                (policy, stage, choices.get(panel, policy, stage, choice))
            });
            let stages: Vec<_> = [own].into_iter().chain(stages).collect();
            if stages.iter().any(|(_, _, allowed)| allowed.is_empty()) {
                continue;
            }
            let demands: Vec<_> = stages
                .iter()
                .map(|&(policy, stage, ref allowed)| Demand {
                    policy,
                    stage,
                    allowed,
                    ignores: &|_| false,
                })
                .collect();
            let conditions = &policy.clauses[clause].conditions;
            if matches!(solver.solve(conditions, &demands), Solution::Impossible(_)) {
                continue;
            }
            is_proved = false;
            if let Some(witness) = solver.solve_readably(conditions, &demands).witness()
                && let [old, new] = panel.decide(&witness.hits)[..]
                && twin(0, old.outcome()) != new.outcome()
            {
                examples.entry([old, new]).or_insert_with(|| sets.iter().fold(witness.url, |url, rules| rules.secrets.mask_example(&url)));
            }
        }
    }
    // Where several stages apply settings, which of them counts is more than the cases above cover.
    let has_rival_settings = panel.policies.iter().any(|policy| {
        let stages: std::collections::BTreeSet<_> = policy
            .outcomes
            .iter()
            .filter(|(_, outcome)| outcome.1 != 0)
            .map(|(stage, _)| stage)
            .collect();
        stages.len() > 1
    });
    let equivalent = if examples.is_empty() {
        (is_proved && !has_rival_settings).then_some(true)
    } else {
        Some(false)
    };
    Comparison { equivalent, examples: examples.into_iter().collect() }
}

/// The clauses, by side, outside a longest run that both policies have in the same order.
fn changed_clauses(
    panel: &Panel,
    in_new_terms: impl Fn((Verdict, u32)) -> (Verdict, u32),
) -> Vec<(usize, usize)> {
    let (old, new) = (&panel.policies[0], &panel.policies[1]);
    let mut places = HashMap::<_, Vec<usize>>::default();
    for (at, clause) in new.clauses.iter().enumerate().rev() {
        places
            .entry((new.stage_of(at), &clause.conditions, clause.decision.outcome()))
            .or_default()
            .push(at);
    }
    // Patience sorting: `ends[n]` is the pair that ends the best run of length n + 1.
    let (mut pairs, mut ends) = (Vec::<([usize; 2], Option<usize>)>::new(), Vec::<usize>::new());
    for (at, clause) in old.clauses.iter().enumerate() {
        let key = (old.stage_of(at), &clause.conditions, in_new_terms(clause.decision.outcome()));
        let Some(twin) = places.get_mut(&key).and_then(Vec::pop) else { continue };
        let length = ends.partition_point(|&end| pairs[end].0[1] < twin);
        pairs.push(([at, twin], length.checked_sub(1).map(|before| ends[before])));
        ends.splice(length..ends.len().min(length + 1), [pairs.len() - 1]);
    }
    let mut kept = [old, new].map(|policy| vec![false; policy.clauses.len()]);
    for pair in std::iter::successors(ends.last().copied(), |&pair| pairs[pair].1) {
        (0..2).for_each(|side| kept[side][pairs[pair].0[side]] = true);
    }
    (0..2)
        .flat_map(|side| (0..kept[side].len()).map(move |at| (side, at)))
        .filter(|&(side, at)| !kept[side][at])
        .collect()
}
