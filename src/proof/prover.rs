//! The questions about one rule, put to the solver.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::choices::{Choice, Choices};
use super::conclusion::{Death, Doubt};
use super::solver::{Demand, Solution, Solver, Witness};
use crate::classify::CompiledRules;
use crate::dialects::Rules;
use crate::pattern::Expr;
use crate::policy::{Decision, Policy, RuleId, Verdict};
use crate::store::Grouped;

/// A stage's number, the clauses that may win it, and those to leave out.
type Stage<'a> = (usize, &'a [usize], &'a dyn Fn(usize) -> bool);

/// The clauses that got in the way of a solution, each by its policy and its place.
pub(super) type Blockers = BTreeSet<(usize, usize)>;

/// What is asked of the solver.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// Any solution, or the proof that there is none.
    Proof,
    /// A solution that reads well. Where none is found, that proves nothing.
    Example,
}

pub(super) struct Prover<'p> {
    pub solver: Solver<'p>,
    index: usize,
    pub policy: &'p Policy,
    pub rules: &'p Rules,
    by_rule: Rc<Grouped>,
    choices: Choices,
}

impl<'p> Prover<'p> {
    pub fn new(compiled: &'p CompiledRules, index: usize, rules: &'p Rules) -> Prover<'p> {
        let policy = &*compiled.policies[index];
        let by_rule = Rc::new(policy.by_rule());
        let mut solver = Solver::new(compiled);
        // That a rule can decide is a claim which may have a condition. That it cannot never rests on one.
        solver.may_assume_silence = true;
        Prover { solver, index, policy, rules, by_rule, choices: Choices::default() }
    }

    pub fn clauses_of(&self, id: RuleId) -> Rc<[usize]> {
        self.by_rule.get(id as usize).collect()
    }

    /// The clauses of every rule, for use while the prover is busy.
    pub fn by_rule(&self) -> Rc<Grouped> {
        self.by_rule.clone()
    }

    pub fn rule_of(&self, clause: usize) -> Option<RuleId> {
        self.policy.clauses[clause].decision.rule
    }

    fn choose(&mut self, stage: usize, choice: Choice) -> Rc<[usize]> {
        self.choices.get(self.solver.compiled, self.index, stage, choice)
    }

    /// Solves for one clause holding, with the winners of some stages among their allowed clauses.
    fn solve(&mut self, clause: usize, stages: &[Stage], goal: Goal) -> Solution {
        let demands: Vec<_> = stages
            .iter()
            .map(|&(stage, allowed, ignores)| Demand {
                policy: self.index,
                stage,
                allowed,
                ignores,
            })
            .collect();
        let conditions = self.policy.clauses.conditions(clause);
        match goal {
            Goal::Proof => self.solver.solve(conditions, &demands),
            Goal::Example => {
                let example = self.solver.example(conditions, &demands);
                example.map_or(Solution::Undecided(Doubt::Irregular), Solution::Found)
            }
        }
    }

    pub fn wins_its_stage(
        &mut self,
        id: RuleId,
        ignores: &dyn Fn(usize) -> bool,
        goal: Goal,
    ) -> Solution {
        let own = self.clauses_of(id);
        Solution::any(own.iter().rev().map(|&clause| {
            self.solve(clause, &[(self.policy.stage_of(clause), &own, ignores)], goal)
        }))
    }

    /// Whether the rule wins its stage, and no other stage overrules it.
    pub fn decides(&mut self, id: RuleId, ignores: &dyn Fn(usize) -> bool, goal: Goal) -> Solution {
        Solution::any(self.clauses_of(id).iter().rev().map(|&clause| {
            let own = self.policy.stage_of(clause);
            let rank = Policy::rank(self.policy.clauses[clause].decision);
            let stages = 0..self.policy.stages.len();
            let allowed = |stage| {
                if stage == own {
                    Rc::from([clause])
                } else {
                    self.choose(stage, Choice::Outranked(rank, stage > own))
                }
            };
            let allowed: Vec<_> = stages.map(allowed).collect();
            let stages: Vec<_> = allowed
                .iter()
                .enumerate()
                .map(|(stage, allowed)| (stage, &**allowed, ignores))
                .collect();
            self.solve(clause, &stages, goal)
        }))
    }

    /// Whether the rule matches any URL.
    pub fn matches(&mut self, id: RuleId, goal: Goal) -> Solution {
        Solution::any(self.clauses_of(id).iter().rev().map(|&clause| self.solve(clause, &[], goal)))
    }

    /// A URL for which the rule's last clause holds, and `rival` wins.
    pub fn loses_to(&mut self, id: RuleId, rival: usize, goal: Goal) -> Option<Witness> {
        let own = *self.clauses_of(id).last()?;
        self.solve(own, &[(self.policy.stage_of(rival), &[rival], &|_| false)], goal).witness()
    }

    /// The rules among the blockers, other than `id`.
    pub fn other_rules(&self, id: RuleId, blockers: &Blockers) -> Vec<RuleId> {
        let rules = blockers.iter().filter_map(|&(_, clause)| self.rule_of(clause));
        rules.filter(|&rule| rule != id).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Of the rules that keep a rule from deciding, a set with no needless one, the first tried first.
    pub fn cover(&mut self, id: RuleId, blockers: &Blockers) -> Vec<RuleId> {
        let policy = self.policy;
        let mut cover = self.other_rules(id, blockers);
        // The rules that are tried first are dropped last, since they are the ones that take the URLs.
        cover.sort_by_key(|&rule| self.clauses_of(rule)[0]);
        let own = self.clauses_of(id);
        let stage = policy.stage_of(own[0]);
        let is_own_stage = |at: usize| policy.stages[stage].clauses.contains(&at);
        let is_overruled = blockers.iter().any(|&(_, at)| !is_own_stage(at));
        // To leave out a lenient rule of another stage would let a stricter one in, or its default.
        let weakest = own.iter().map(|&at| Policy::rank(policy.clauses[at].decision)).min();
        for candidate in cover.clone().into_iter().rev() {
            let fewer: Vec<_> = cover.iter().copied().filter(|&rule| rule != candidate).collect();
            let ignores = |at: usize| {
                let decision = policy.clauses[at].decision;
                decision.rule.is_some_and(|rule| rule != id && !fewer.contains(&rule))
                    && (is_own_stage(at) || Some(Policy::rank(decision)) >= weakest)
            };
            let solve = if is_overruled { Self::decides } else { Self::wins_its_stage };
            if cover.len() > 1
                && matches!(solve(self, id, &ignores, Goal::Proof), Solution::Impossible(_))
            {
                cover = fewer;
            }
        }
        cover
    }

    /// Looks for a URL whose outcome may change when the rule is deleted, after any of the `gone` rules were.
    ///
    /// A gone rule may be there or not. So it is left out where it would hide a change, and counts
    /// where it would show one. `is_hidden` says of a rule that it cannot win where a clause does.
    pub fn is_needed(
        &mut self,
        id: RuleId,
        is_gone: &dyn Fn(RuleId) -> bool,
        is_hidden: &dyn Fn(RuleId, usize) -> bool,
    ) -> Solution {
        // With several stages, what the others must allow depends on the verdict that takes the rule's place.
        let verdicts = if self.policy.stages.len() == 1 {
            &[None][..]
        } else {
            &[Verdict::Include, Verdict::FollowOnly, Verdict::Exclude].map(Some)
        };
        let clauses = self.clauses_of(id);
        let cases = clauses
            .iter()
            .rev()
            .flat_map(|&clause| verdicts.iter().map(move |&verdict| (clause, verdict)));
        Solution::any(
            cases.map(|(clause, verdict)| self.is_missed(id, clause, verdict, is_gone, is_hidden)),
        )
    }

    /// The same for one clause of the rule, whose place a decision with this verdict takes.
    fn is_missed(
        &mut self,
        id: RuleId,
        clause: usize,
        verdict: Option<Verdict>,
        is_gone: &dyn Fn(RuleId) -> bool,
        is_hidden: &dyn Fn(RuleId, usize) -> bool,
    ) -> Solution {
        let policy = self.policy;
        let own = policy.stage_of(clause);
        let decision = policy.clauses[clause].decision;
        let may_be_gone = |at: usize| policy.clauses[at].decision.rule.is_some_and(is_gone);

        // Before: the clause wins its stage. After: one that is unlike it does.
        // Which rule it is must not tell choices apart, or each rule would gather its own.
        let like = Decision { rule: decision.rule.map(|_| 0), ..decision };
        let successors = self.choose(own, Choice::Unlike(like, verdict));
        let is_passed_over = |at: usize| {
            let rule = policy.clauses[at].decision.rule;
            rule.is_some_and(|rule| rule == id || is_hidden(rule, clause))
                || (may_be_gone(at) && successors.binary_search(&at).is_err())
        };
        let winner = [clause];
        let mut stages: Vec<Stage> =
            vec![(own, &winner, &may_be_gone), (own, &successors, &is_passed_over)];

        // And no other stage is so strict that it hides the difference.
        let strictest = verdict.unwrap_or(decision.verdict).max(decision.verdict);
        let has_settings = self.rules.book.settings.len() > 1;
        let is_passed_over_elsewhere = |at: usize| {
            let verdict = policy.clauses[at].decision.verdict;
            may_be_gone(at) && (verdict > strictest || (verdict == strictest && !has_settings))
        };
        let others: Vec<_> = (0..policy.stages.len())
            .filter(|&stage| stage != own)
            .map(|stage| (stage, self.choose(stage, Choice::Below(strictest, has_settings))))
            .collect();
        for (stage, lenient) in &others {
            stages.push((*stage, lenient, &is_passed_over_elsewhere));
        }
        match self.solve(clause, &stages, Goal::Proof) {
            Solution::Impossible(mut blockers) => {
                blockers.retain(|&(_, at)| at > clause || policy.stage_of(at) != own);
                Solution::Impossible(blockers)
            }
            solution => solution,
        }
    }

    pub fn cause_of_death(&mut self, id: RuleId) -> Death {
        if let Some(reason) = self.rules.caveats.never_applied.get(&id) {
            return Death::NeverApplied(Some(reason.clone()));
        }
        let Some(&clause) = self.clauses_of(id).last() else {
            return Death::NeverApplied(None);
        };
        let conditions = self.policy.clauses.conditions(clause);
        let is_hopeless = |solver: &mut Solver, condition| {
            matches!(solver.solve(&[condition], &[]), Solution::Impossible(_))
        };
        let Some(condition) =
            conditions.iter().find(|&&condition| is_hopeless(&mut self.solver, condition))
        else {
            return Death::ConditionsConflict;
        };
        let patterns = self.solver.compiled.matcher.patterns();
        let expr = patterns.expr(condition.pattern);
        let items = expr.items();
        let has_text = |items: &[Expr]| items.iter().any(|item| item.width().0 > 0);
        if items.iter().position(|item| *item == Expr::End).is_some_and(|at| has_text(&items[at..]))
        {
            Death::TextAfterEnd
        } else if items
            .iter()
            .rposition(|item| *item == Expr::Start)
            .is_some_and(|at| has_text(&items[..at]))
        {
            Death::TextBeforeStart
        } else if expr.has(|part| *part == Expr::never()) {
            Death::NeverShown
        } else if patterns.normalizer(condition.pattern).is_some()
            && self.solver.may_match_unnormalized(*condition)
        {
            Death::NormalizedAway
        } else {
            Death::NoSuchUrl
        }
    }
}
