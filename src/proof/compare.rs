//! Whether two rule sets give every URL the same outcome, with a URL for each kind of change.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::budget::Effort;
use super::choices::{Choice, Choices};
use super::conclusion::Doubt;
use super::solver::{Demand, Solution, Solver, Witness};
use crate::classify::CompiledRules;
use crate::dialects::Rules;
use crate::policy::{Decision, Verdict};

const MAX_EXAMPLES: usize = 500;

type Outcome = (Verdict, u32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub equivalent: Option<bool>,
    /// Why `equivalent` is open.
    #[serde(default)]
    pub unproved: Option<Unproved>,
    /// An old and a new decision with different outcomes, and a URL that gets them.
    pub examples: Vec<([Decision; 2], String)>,
    /// If no example has a more lenient new verdict, then no URL has.
    #[serde(default)]
    pub shows_any_widening: bool,
}

/// Why two rule sets in which no difference was found are not proved equivalent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Unproved {
    /// A search ran out of budget.
    Budget,
    /// The change involves a backreference, lookaround, or systems that spell URLs differently.
    Irregular,
    /// The change involves a rule that cannot be evaluated from a URL alone, the seeds, or a file that is missing.
    Unknowable,
    /// Several files of a chain apply settings.
    RivalSettings,
    /// An export lacks columns that decide.
    MissingColumns,
}

impl Comparison {
    /// Whether the rules are equivalent if every column that an export lacks has its usual value.
    pub fn holds_as_read(&self) -> bool {
        self.equivalent == Some(true) || self.unproved == Some(Unproved::MissingColumns)
    }
}

/// One way in which a changed clause could change an outcome: it wins its stage, and so do these.
struct Case {
    side: usize,
    clause: usize,
    /// Stages, by policy and number, with the clauses that may win them.
    stages: Vec<(usize, usize, Rc<[usize]>)>,
    /// Whether the new verdict would be the more lenient.
    widens: bool,
}

struct Comparer<'p> {
    compiled: &'p CompiledRules,
    sets: [&'p Rules; 2],
    solver: Solver<'p>,
    choices: Choices,
}

/// `compiled` holds the old and the new rules.
pub(crate) fn compare(compiled: &CompiledRules, sets: [&Rules; 2]) -> Comparison {
    let mut comparer =
        Comparer { compiled, sets, solver: Solver::new(compiled), choices: Choices::default() };
    // If two winners are both among the clauses that kept their order, they are the same clause.
    let changed = changed_clauses(compiled, |outcome| comparer.twin(0, outcome));
    let mut open: Vec<_> =
        changed.iter().flat_map(|&(side, clause)| comparer.cases(side, clause)).collect();
    let mut found = BTreeMap::new();
    let mut unproved = None;
    let mut has_widening = false;
    let mut may_miss_widening = false;
    for effort in [Effort::Quick, Effort::Thorough] {
        comparer.solver.effort = effort;
        for case in std::mem::take(&mut open) {
            if found.len() >= MAX_EXAMPLES && (has_widening || !case.widens) {
                continue;
            }
            let widens = case.widens;
            let mut solution = comparer.solve(&case);
            if let Solution::Undecided(Doubt::Irregular | Doubt::Unknowable | Doubt::Record) =
                solution
            {
                solution = comparer.example(&case).map_or(solution, Solution::Found);
            }
            // A widening that is found counts too, in case its example is lost among the others.
            may_miss_widening |= widens
                && !matches!(
                    solution,
                    Solution::Impossible(_) | Solution::Undecided(Doubt::Budget)
                );
            has_widening |= widens && matches!(solution, Solution::Found(_));
            match solution {
                Solution::Impossible(_) => {}
                Solution::Found(witness) => match comparer.difference(&witness) {
                    Some(decisions) => _ = found.entry(decisions).or_insert((witness, case)),
                    None => unproved = Some(Unproved::Unknowable),
                },
                Solution::Undecided(Doubt::Budget) => open.push(case),
                Solution::Undecided(Doubt::Irregular) => unproved = Some(Unproved::Irregular),
                Solution::Undecided(Doubt::Unknowable | Doubt::Record) => {
                    unproved = Some(Unproved::Unknowable)
                }
            }
        }
    }
    if found.is_empty() {
        let unproved = unproved
            .or((!open.is_empty()).then_some(Unproved::Budget))
            .or_else(|| comparer.blind_spot(&changed));
        return Comparison {
            equivalent: unproved.is_none().then_some(true),
            unproved,
            shows_any_widening: unproved.is_none(),
            examples: Vec::new(),
        };
    }
    let mut examples = BTreeMap::new();
    for (decisions, (witness, case)) in found {
        let readable = comparer
            .example(&case)
            .and_then(|better| Some((comparer.difference(&better)?, better)));
        let (decisions, Witness { url, .. }) = readable.unwrap_or((decisions, witness));
        let url = sets.iter().fold(url, |url, rules| rules.secrets.mask_example(&url));
        examples.entry(decisions).or_insert(url);
    }
    let shows_any_widening = !may_miss_widening
        && !open.iter().any(|case| case.widens)
        && comparer.blind_spot(&changed).is_none();
    Comparison {
        shows_any_widening,
        equivalent: Some(false),
        unproved: None,
        examples: examples.into_iter().collect(),
    }
}

impl Comparer<'_> {
    /// One side's outcome with the number that its settings have on the other, if they occur there.
    fn twin(&self, side: usize, (verdict, settings): Outcome) -> Outcome {
        let settings = &self.sets[side].book.settings[settings as usize];
        let place = self.sets[1 - side].book.settings.iter().position(|other| other == settings);
        (verdict, place.map_or(u32::MAX, |at| at as u32))
    }

    /// The old and the new decision on a URL, if their outcomes differ.
    fn difference(&self, witness: &Witness) -> Option<[Decision; 2]> {
        let [old, new] = self.compiled.decide(&witness.hits).try_into().ok()?;
        (self.twin(0, old.outcome()) != new.outcome()).then_some([old, new])
    }

    fn cases(&mut self, side: usize, clause: usize) -> Vec<Case> {
        let policies = &self.compiled.policies;
        let demands = if policies.iter().any(|policy| policy.stages.len() > 1) {
            self.differences_of_chains()
        } else {
            let own = self.twin(side, policies[side].clauses[clause].decision.outcome());
            let others = policies[1 - side].outcomes.iter().filter(|(_, other)| *other != own);
            others.map(|&(stage, other)| vec![(1 - side, stage, Choice::Outcome(other))]).collect()
        };
        let cases = demands.into_iter().map(|demands| {
            let mut case = self.winning(side, clause);
            let verdict = self.compiled.policies[side].clauses[clause].decision.verdict;
            case.widens = match demands[..] {
                [(_, _, Choice::Outcome((other, _)))] => {
                    if side == 0 {
                        other < verdict
                    } else {
                        verdict < other
                    }
                }
                // In a chain, the first demand is on the side that is to be the more lenient.
                [(lenient, _, Choice::Below(_, false)), ..] => lenient == 1,
                _ => false,
            };
            for (policy, stage, choice) in demands {
                case.stages.push((
                    policy,
                    stage,
                    self.choices.get(self.compiled, policy, stage, choice),
                ));
            }
            case
        });
        cases.filter(|case| case.stages.iter().all(|(.., allowed)| !allowed.is_empty())).collect()
    }

    /// The case that a clause wins its stage.
    fn winning(&self, side: usize, clause: usize) -> Case {
        let stage = self.compiled.policies[side].stage_of(clause);
        Case { side, clause, widens: false, stages: vec![(side, stage, Rc::from([clause]))] }
    }

    /// Each way for one side to be stricter than the other, or to apply settings that the other does not.
    fn differences_of_chains(&self) -> Vec<Vec<(usize, usize, Choice)>> {
        let every_stage = |side: usize, choice| {
            (0..self.compiled.policies[side].stages.len()).map(move |stage| (side, stage, choice))
        };
        let mut ways = Vec::new();
        for side in 0..2 {
            for &(stage, outcome) in &self.compiled.policies[side].outcomes {
                let gives = [(side, stage, Choice::Outcome(outcome))];
                ways.push(
                    every_stage(1 - side, Choice::Below(outcome.0, false)).chain(gives).collect(),
                );
                if outcome.1 != 0 {
                    let prevails = every_stage(side, Choice::Below(outcome.0, true));
                    let lacks =
                        every_stage(1 - side, Choice::OtherOutcome(self.twin(side, outcome)));
                    ways.push(prevails.chain(lacks).chain(gives).collect());
                }
            }
        }
        ways
    }

    fn solve(&mut self, case: &Case) -> Solution {
        let conditions = self.compiled.policies[case.side].clauses.conditions(case.clause);
        self.solver.solve(conditions, &case.demands())
    }

    fn example(&mut self, case: &Case) -> Option<Witness> {
        let conditions = self.compiled.policies[case.side].clauses.conditions(case.clause);
        self.solver.example(conditions, &case.demands())
    }

    /// A reason why the rules may differ although no case shows it.
    fn blind_spot(&mut self, changed: &[(usize, usize)]) -> Option<Unproved> {
        let [old, new] = self.sets.map(|rules| &rules.caveats);
        if old.unread != new.unread {
            return Some(Unproved::Unknowable);
        }
        // Which of several stages' settings count is more than the cases cover.
        let is_unchanged =
            changed.is_empty() && self.sets[0].book.fingerprint == self.sets[1].book.fingerprint;
        if !is_unchanged && self.compiled.policies.iter().any(|policy| policy.has_rival_settings())
        {
            return Some(Unproved::RivalSettings);
        }
        // Includes that look alike may differ in a missing column, so no URL may move between them.
        let [lacked_before, lacked_after] =
            [old, new].map(|caveats| !caveats.unstated.outcome.is_empty());
        let moves_include = |&(side, clause): &(usize, usize)| {
            let decision = self.compiled.policies[side].clauses[clause].decision;
            let case = self.winning(side, clause);
            decision.verdict.is_fetched() && !matches!(self.solve(&case), Solution::Impossible(_))
        };
        let lacks_matching = [old, new].iter().any(|caveats| !caveats.unstated.matching.is_empty());
        let is_open = lacks_matching
            || lacked_before != lacked_after
            || (lacked_before && changed.iter().any(moves_include));
        is_open.then_some(Unproved::MissingColumns)
    }
}

impl Case {
    fn demands(&self) -> Vec<Demand<'_>> {
        let demands = self.stages.iter().map(|(policy, stage, allowed)| Demand {
            policy: *policy,
            stage: *stage,
            allowed,
            ignores: &|_| false,
        });
        demands.collect()
    }
}

/// The clauses, by side, outside a longest run that both policies have in the same order.
fn changed_clauses(
    compiled: &CompiledRules,
    in_new_terms: impl Fn((Verdict, u32)) -> (Verdict, u32),
) -> Vec<(usize, usize)> {
    let old = &compiled.policies[0];
    let new = &compiled.policies[1];
    let mut places = HashMap::<_, Vec<usize>>::default();
    for (at, clause) in new.clauses.iter().enumerate().rev() {
        places
            .entry((new.stage_of(at), new.clauses.conditions(at), clause.decision.outcome()))
            .or_default()
            .push(at);
    }
    // Patience sorting: `ends[n]` is the pair that ends the best run of length n + 1.
    let mut pairs = Vec::<([usize; 2], Option<usize>)>::new();
    let mut ends = Vec::<usize>::new();
    for (at, clause) in old.clauses.iter().enumerate() {
        let key =
            (old.stage_of(at), old.clauses.conditions(at), in_new_terms(clause.decision.outcome()));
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
