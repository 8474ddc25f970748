//! Settles each rule: dead, shadowed, redundant or live.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;

use super::solver::{Demand, Doubt, Solution, Solver, Witness};
use super::{Finding, Proof};
use crate::panel::Panel;
use crate::pattern::Expr;
use crate::rules::{Decision, Order, Policy, RuleId, Rules, Verdict};

/// A finding for each rule, in the order of their ids.
pub(crate) fn settle(panel: &Panel, rules: &Rules) -> Vec<Finding> {
    let mut prover = Prover::new(panel, 0, rules);
    let mut findings: Vec<_> = rules.book.rules.iter().map(|rule| prover.reach(rule.id)).collect();
    let mut gone: Vec<_> =
        findings.iter().map(|finding| finding.proof.is_some_and(Proof::can_go)).collect();
    // From the last rule tried to the first, each against the rules that are left: so all can go at once.
    let mut live: Vec<_> = (1..)
        .zip(&findings)
        .filter(|(_, f)| f.proof == Some(Proof::Live))
        .map(|(id, _)| id)
        .collect();
    live.sort_by_key(|&id| std::cmp::Reverse(prover.clauses_of(id)[0]));
    // For a shadowed rule of a single stage, the last clause that it takes to cover it.
    let covered_from: Vec<_> = findings
        .iter()
        .map(|finding| {
            let ends = finding
                .covered_by
                .iter()
                .filter_map(|&rule| prover.clauses_of(rule).last().copied());
            ends.max().filter(|_| prover.policy.stages.len() == 1).unwrap_or(usize::MAX)
        })
        .collect();
    for id in live {
        let index = id as usize - 1;
        match prover.needlessness(id, &gone, &covered_from) {
            Ok(Some(finding)) => (findings[index], gone[index]) = (finding, true),
            Ok(None) => {}
            Err(doubt) => {
                findings[index].reason =
                    Some(format!("whether it is redundant is open: {}", why(doubt)));
            }
        }
    }
    findings
}

/// For each rule of one of a panel's policies: whether it is proved never to decide, or to decide.
pub(crate) fn unreachable_rules(panel: &Panel, policy: usize, rules: &Rules) -> Vec<Option<bool>> {
    let mut prover = Prover::new(panel, policy, rules);
    let answers = rules.book.rules.iter().map(|rule| {
        match prover.wins_its_stage(rule.id, &|_| false, false) {
            Solution::Found(_) => Some(false),
            Solution::Impossible(_) => Some(true),
            Solution::Undecided(_) => None,
        }
    });
    answers.collect()
}

/// Which clauses of a stage to allow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    Outcome((Verdict, u32)),
    OtherOutcome((Verdict, u32), Option<Verdict>),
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
        panel: &Panel,
        policy: usize,
        stage: usize,
        choice: Choice,
    ) -> Rc<[usize]> {
        let allows = |decision: Decision| match choice {
            Choice::Outcome(outcome) => decision.outcome() == outcome,
            Choice::OtherOutcome(outcome, verdict) => {
                decision.outcome() != outcome && verdict.is_none_or(|v| v == decision.verdict)
            }
            Choice::Below(verdict, or_equal) => {
                decision.verdict < verdict || (or_equal && decision.verdict == verdict)
            }
            Choice::Outranked(rank, or_equal) => {
                Policy::rank(decision) < rank || (or_equal && Policy::rank(decision) == rank)
            }
        };
        let Policy { clauses, stages, .. } = &*panel.policies[policy];
        let gather = || stages[stage].clone().filter(|&at| allows(clauses[at].decision)).collect();
        self.0.entry((policy, stage, choice)).or_insert_with(gather).clone()
    }
}

/// A stage's number, the clauses that may win it, and those to leave out.
type Stage<'a> = (usize, &'a [usize], &'a dyn Fn(usize) -> bool);

struct Prover<'p> {
    solver: Solver<'p>,
    index: usize,
    policy: &'p Policy,
    rules: &'p Rules,
    by_rule: Vec<Rc<[usize]>>,
    choices: Choices,
}

impl<'p> Prover<'p> {
    fn new(panel: &'p Panel, index: usize, rules: &'p Rules) -> Prover<'p> {
        let policy = &*panel.policies[index];
        let by_rule = policy.by_rule(rules.book.rules.len()).into_iter().map(Rc::from).collect();
        Prover {
            solver: Solver::new(panel),
            index,
            policy,
            rules,
            by_rule,
            choices: Choices::default(),
        }
    }

    fn clauses_of(&self, id: RuleId) -> Rc<[usize]> {
        self.by_rule[id as usize - 1].clone()
    }

    fn rule_of(&self, clause: usize) -> Option<RuleId> {
        self.policy.clauses[clause].decision.rule
    }

    fn choose(&mut self, stage: usize, choice: Choice) -> Rc<[usize]> {
        self.choices.get(self.solver.panel, self.index, stage, choice)
    }

    /// Solves for one clause holding, with the winners of some stages among their allowed clauses.
    fn solve(&mut self, clause: usize, stages: &[Stage], readably: bool) -> Solution {
        let demands: Vec<_> = stages
            .iter()
            .map(|&(stage, allowed, ignores)| Demand {
                policy: self.index,
                stage,
                allowed,
                ignores,
            })
            .collect();
        let conditions = &self.policy.clauses[clause].conditions;
        if readably {
            self.solver.solve_readably(conditions, &demands)
        } else {
            self.solver.solve(conditions, &demands)
        }
    }

    fn wins_its_stage(
        &mut self,
        id: RuleId,
        ignores: &dyn Fn(usize) -> bool,
        readably: bool,
    ) -> Solution {
        let own = self.clauses_of(id);
        Solution::any(own.iter().rev().map(|&clause| {
            self.solve(clause, &[(self.policy.stage_of(clause), &own, ignores)], readably)
        }))
    }

    /// Whether the rule wins its stage, and no other stage overrules it.
    fn decides(&mut self, id: RuleId, ignores: &dyn Fn(usize) -> bool, readably: bool) -> Solution {
        Solution::any(self.clauses_of(id).iter().rev().map(|&clause| {
            let (own, rank) =
                (self.policy.stage_of(clause), Policy::rank(self.policy.clauses[clause].decision));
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
            self.solve(clause, &stages, readably)
        }))
    }

    /// Whether the rule is dead, is shadowed within its stage, or is live for now.
    fn reach(&mut self, id: RuleId) -> Finding {
        let decided = self.decides(id, &|_| false, true);
        let is_only_stage = self.policy.stages.len() == 1;
        // An include further down a chain is needed although the first file is credited.
        let solution = match decided {
            Solution::Impossible(_) if !is_only_stage => self.wins_its_stage(id, &|_| false, true),
            decided => decided,
        };
        match solution {
            Solution::Found(Witness { url, hop_path, .. }) => Finding {
                proof: Some(Proof::Live),
                example: Some(self.rules.secrets.mask_example(&url)),
                example_hop_path: hop_path,
                ..Finding::default()
            },
            Solution::Undecided(doubt) => Finding {
                proof: Some(Proof::Undecided),
                reason: Some(why(doubt).to_owned()),
                ..Finding::default()
            },
            Solution::Impossible(blockers) => match Solution::any(
                self.clauses_of(id).iter().map(|&clause| self.solve(clause, &[], false)),
            ) {
                Solution::Impossible(_) => Finding {
                    proof: Some(Proof::Dead),
                    reason: Some(self.cause_of_death(id).to_owned()),
                    ..Finding::default()
                },
                _ => self.shadowed(id, &blockers),
            },
        }
    }

    fn shadowed(&mut self, id: RuleId, blockers: &BTreeSet<(usize, usize)>) -> Finding {
        let policy = self.policy;
        let mut cover = self.other_rules(id, blockers);
        // The rules that are tried first are dropped last, since they are the ones that take the URLs.
        cover.sort_by_key(|&rule| self.clauses_of(rule)[0]);
        for candidate in cover.clone().into_iter().rev() {
            let fewer: Vec<_> = cover.iter().copied().filter(|&rule| rule != candidate).collect();
            let ignores = |at: usize| {
                policy.clauses[at]
                    .decision
                    .rule
                    .is_some_and(|rule| rule != id && !fewer.contains(&rule))
            };
            if cover.len() > 1
                && matches!(self.decides(id, &ignores, false), Solution::Impossible(_))
            {
                cover = fewer;
            }
        }
        let (own, outcome) =
            (self.clauses_of(id), |at: usize| policy.clauses[at].decision.outcome());
        // A rule's last clause is what it is for; the others are its exceptions.
        let is_rival = |&at: &usize| own.last().is_some_and(|&mine| outcome(mine) != outcome(at));
        let mut rivals: Vec<_> = cover
            .iter()
            .flat_map(|&rule| self.clauses_of(rule).last().copied())
            .filter(is_rival)
            .collect();
        rivals.sort_unstable();
        // The best example is one that a rule with another outcome takes.
        let taken = rivals.iter().find_map(|&rival| {
            self.solve(*own.last()?, &[(policy.stage_of(rival), &[rival], &|_| false)], true)
                .witness()
        });
        let lost = taken.or_else(|| {
            own.iter().rev().find_map(|&clause| self.solve(clause, &[], true).witness())
        });
        let action_differs = !rivals.is_empty();
        let overruled = own.iter().any(|&mine| {
            rivals.iter().any(|&rival| policy.stage_of(rival) != policy.stage_of(mine))
        });
        let first = cover
            .iter()
            .min_by_key(|&&rule| self.clauses_of(rule)[0])
            .map(|&rule| self.rules.book.rule(rule));
        cover.sort_unstable();
        let fix = match (first.filter(|_| action_differs), self.rules.traits.order) {
            (Some(first), Order::FirstWins) if !overruled => {
                format!("move it above rule {} ({}), or delete it", first.id, first.source)
            }
            (Some(first), Order::LastWins) => {
                format!("move it below rule {} ({}), or delete it", first.id, first.source)
            }
            (Some(first), _) => {
                format!("narrow rule {} ({}), or delete this one", first.id, first.source)
            }
            (None, _) => "delete it".to_owned(),
        };
        Finding {
            proof: Some(Proof::Shadowed),
            covered_by: cover,
            action_differs,
            example_hop_path: lost.as_ref().and_then(|lost| lost.hop_path.clone()),
            lost_example: lost.map(|lost| self.rules.secrets.mask_example(&lost.url)),
            fix: Some(fix),
            ..Finding::default()
        }
    }

    fn other_rules(&self, id: RuleId, blockers: &BTreeSet<(usize, usize)>) -> Vec<RuleId> {
        let rules: BTreeSet<_> = blockers
            .iter()
            .filter_map(|&(_, clause)| self.rule_of(clause))
            .filter(|&rule| rule != id)
            .collect();
        rules.into_iter().collect()
    }

    /// The finding for a rule whose deletion changes no outcome, whichever of the `gone` rules go with it.
    fn needlessness(
        &mut self,
        id: RuleId,
        gone: &[bool],
        covered_from: &[usize],
    ) -> Result<Option<Finding>, Doubt> {
        let (policy, mut blockers) = (self.policy, BTreeSet::new());
        let is_gone = |at: usize| {
            policy.clauses[at].decision.rule.is_some_and(|rule| gone[rule as usize - 1])
        };
        let verdicts = if policy.stages.len() == 1 {
            &[None][..]
        } else {
            &[Verdict::Include, Verdict::FollowOnly, Verdict::Exclude].map(Some)
        };
        for (&clause, &verdict) in self
            .clauses_of(id)
            .iter()
            .rev()
            .flat_map(|clause| verdicts.iter().map(move |verdict| (clause, verdict)))
        {
            let (own, decision) = (policy.stage_of(clause), policy.clauses[clause].decision);
            // A rule that can go is no stand-in, but while it stays it can still change an
            // outcome, unless earlier rules than this one take all of its URLs.
            let is_no_help = |at: usize| {
                let other = policy.clauses[at].decision;
                let is_out_of_reach =
                    other.rule.is_some_and(|rule| covered_from[rule as usize - 1] < clause);
                other.rule == Some(id)
                    || is_out_of_reach
                    || (is_gone(at) && other.outcome() == decision.outcome())
            };
            let strictest = verdict.unwrap_or(decision.verdict).max(decision.verdict);
            let below = Choice::Below(strictest, self.rules.book.settings.len() > 1);
            let others: Vec<_> = (0..policy.stages.len())
                .filter(|&stage| stage != own)
                .map(|stage| (stage, self.choose(stage, below)))
                .collect();
            let (first, instead) =
                ([clause], self.choose(own, Choice::OtherOutcome(decision.outcome(), verdict)));
            let mut stages: Vec<Stage> =
                vec![(own, &first, &is_gone), (own, &instead, &is_no_help)];
            stages.extend(
                others.iter().map(|(stage, allowed)| {
                    (*stage, &**allowed, &is_gone as &dyn Fn(usize) -> bool)
                }),
            );
            let more = match self.solve(clause, &stages, false) {
                Solution::Impossible(more) => more,
                Solution::Found(_) => return Ok(None),
                Solution::Undecided(doubt) => return Err(doubt),
            };
            blockers.extend(
                more.into_iter().filter(|&(_, at)| at > clause || policy.stage_of(at) != own),
            );
        }
        if policy.stages.len() > 1
            && let Solution::Impossible(blockers) = self.decides(id, &|_| false, false)
        {
            return Ok(Some(self.shadowed(id, &blockers)));
        }
        let covered_by = self.other_rules(id, &blockers);
        let reason = match (
            covered_by.is_empty(),
            blockers.iter().any(|&(_, at)| self.rule_of(at).is_none()),
        ) {
            (true, _) => "its URLs get the same outcome by default",
            (false, true) => "its URLs get the same outcome from other rules or by default",
            (false, false) => "its URLs get the same outcome from other rules",
        };
        Ok(Some(Finding {
            proof: Some(Proof::Redundant),
            covered_by,
            reason: Some(reason.to_owned()),
            ..Finding::default()
        }))
    }

    fn cause_of_death(&mut self, id: RuleId) -> &'static str {
        let Some(&clause) = self.clauses_of(id).last() else {
            return "the crawler never applies it";
        };
        let conditions = &self.policy.clauses[clause].conditions;
        let is_hopeless = |solver: &mut Solver, condition| {
            matches!(solver.solve(&[condition], &[]), Solution::Impossible(_))
        };
        let Some(condition) =
            conditions.iter().find(|&&condition| is_hopeless(&mut self.solver, condition))
        else {
            return "no URL meets both its pattern and its host or other conditions";
        };
        let pattern = &self.solver.panel.matcher.patterns()[condition.pattern as usize];
        let items = pattern.expr.items();
        let has_text = |items: &[Expr]| items.iter().any(|item| item.width().0 > 0);
        if items.iter().position(|item| *item == Expr::End).is_some_and(|at| has_text(&items[at..]))
        {
            r"it needs text after `$`, which is the end of the URL; a dollar sign is `\$`"
        } else if items
            .iter()
            .rposition(|item| *item == Expr::Start)
            .is_some_and(|at| has_text(&items[..at]))
        {
            "it needs text before `^`, which is the start of the URL"
        } else if pattern.expr.has(|part| *part == Expr::never()) {
            "it needs something that the crawler never shows to this rule, such as a query or a capital letter"
        } else if pattern.view.is_some() {
            "no address has this form once the crawler has normalised it"
        } else {
            "no URL has this form: a URL starts with a scheme, holds no control character and does not end in a space"
        }
    }
}

fn why(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Budget => "the search ran out of budget",
        Doubt::Irregular => {
            "it depends on a backreference, on lookaround, or on systems that spell URLs differently"
        }
        Doubt::Unknowable => "it depends on a rule that cannot be evaluated",
    }
}
