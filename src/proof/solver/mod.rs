//! Finds a URL for which given clauses win, or proves that there is none.
//!
//! It asks for a URL under as few conditions as it can, and lets the matcher judge it. If the wrong
//! clause wins, then in any solution either that clause fails or a right one holds before it; each
//! case is tried with its conditions added. So only the rules that get in the way are ever searched.

mod guess;
mod overlaps;
mod place;
mod witness;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use self::overlaps::Overlaps;
use self::place::Place;
use super::budget::{Budget, Effort};
use super::conclusion::Doubt;
use super::search::{Found, Unwanted, Wanted};
use crate::classify::{CompiledRules, Evaluator};
use crate::pattern::{Answer, Backtracker, Bound, Hit, PatternId, regex, url_syntax};
use crate::policy::{Condition, FactTest, UrlTest};
use crate::url::SharedNormalizer;

/// Up to so many clauses are tried one by one, which is quicker than asking the trees.
const FEW_CLAUSES: usize = 16;
/// With more patterns than this, examples are guessed where they can be. A search gives shorter ones.
const MANY_PATTERNS: usize = 500;
const MAX_CONDITIONS: usize = 300;
const MAX_AUTOMATA: usize = 2000;
const MAX_REFUTED: usize = 100_000;

/// Forms of URL that read well, the plainest first.
const SHAPES: [&str; 3] = [
    r#"^https://example\.com(?:/[!"$-\-0-~][!"$-.0-~]*)*(?:/|/[!"$-\-0-~][!"$-.0-~]*)$"#,
    r#"^https?://(?:[a-z0-9][a-z0-9-]*\.)+[a-z0-9]{2,}(?::[0-9]+)?/(?:[!"$-\-0-~][!"$-.0-~]*/?)*$"#,
    r"^[a-z]{3,}://[a-zA-Z0-9][!-.0-~]*/(?:[ -~]*[!-~])?$",
];
const HOP_PATH: &str = r"^(?:[0-9]+\+)?[A-Z]*$";

/// The demand that the winner of a stage is one of some clauses.
#[derive(Clone, Copy)]
pub(super) struct Demand<'a> {
    pub policy: usize,
    pub stage: usize,
    /// Sorted.
    pub allowed: &'a [usize],
    /// The clauses to leave out, as if they were deleted.
    pub ignores: &'a dyn Fn(usize) -> bool,
}

impl Demand<'_> {
    fn allows(&self, clause: usize) -> bool {
        self.allowed.binary_search(&clause).is_ok()
    }

    /// Whether it fails wherever a clause of another demand's stage holds, as that precedes all that it allows.
    fn forbids(&self, other: &Demand, clause: usize) -> bool {
        (self.policy, self.stage) == (other.policy, other.stage)
            && self.allowed.first().is_some_and(|&first| clause < first)
            && !(self.ignores)(clause)
    }
}

pub(super) struct Witness {
    pub url: String,
    pub hop_path: Option<String>,
    pub hits: Vec<Hit>,
    /// It is a solution only if the rules that cannot be evaluated for it have no opinion.
    pub needs_silence: bool,
}

pub(super) enum Solution {
    Found(Witness),
    /// With the clauses that got in the way, each by its policy and its place.
    Impossible(BTreeSet<(usize, usize)>),
    Undecided(Doubt),
}

impl Solution {
    pub fn witness(self) -> Option<Witness> {
        if let Solution::Found(witness) = self { Some(witness) } else { None }
    }

    /// The solution to "one of these cases": it stops at the first that is found.
    pub fn any(cases: impl IntoIterator<Item = Solution>) -> Solution {
        let mut blockers = BTreeSet::new();
        let mut doubt = None;
        for case in cases {
            match case {
                Solution::Found(_) | Solution::Undecided(Doubt::Budget) => return case,
                Solution::Impossible(more) => blockers.extend(more),
                Solution::Undecided(why) => doubt = Some(why),
            }
        }
        doubt.map_or(Solution::Impossible(blockers), Solution::Undecided)
    }
}

/// Sorted conditions, the stand-ins for those that are not regular, a universe, and its normalisers.
type Search = (Vec<Condition>, Bound, Option<usize>, Vec<Option<SharedNormalizer>>);

pub(super) struct Solver<'p> {
    pub compiled: &'p CompiledRules,
    evaluator: Evaluator<'p>,
    /// All URLs, then each of the shapes.
    universes: Vec<Wanted>,
    hop_paths: Wanted,
    /// For each normaliser with regular fixed points, the URLs that it changes.
    /// What they become is searched in their place.
    changed: Vec<(&'p SharedNormalizer, Option<Unwanted>)>,
    wanted: HashMap<(PatternId, Bound), Rc<Wanted>>,
    unwanted: HashMap<PatternId, Unwanted>,
    /// Each of the shapes, to test a guess with.
    shapes: [OnceCell<Backtracker>; SHAPES.len()],
    places: HashMap<PatternId, Rc<Place>>,
    /// By policy and stage.
    overlaps: HashMap<(usize, usize), Overlaps>,
    pub budget: Budget,
    pub effort: Effort,
    /// Whether a witness may [need silence](Witness::needs_silence).
    pub may_assume_silence: bool,
    /// How many of the conditions are those of the present question. The rest were added on the way.
    asked: usize,
    /// The URLs that go with the answers to a question, where its rule system knows them.
    url_tests: HashMap<PatternId, Option<Rc<UrlTest>>>,
    /// The searches that have found nothing. Many cases of one question come to the same search.
    refuted: HashSet<Search>,
}

impl<'p> Solver<'p> {
    pub fn new(compiled: &'p CompiledRules) -> Solver<'p> {
        let normalizers = compiled.matcher.normalizers().iter().flatten();
        let changed = normalizers.filter(|normalizer| normalizer.has_regular_fixed_points()).map(
            |normalizer| {
                (normalizer, Some(Unwanted::new(&regex::fragment(&normalizer.changed_urls()))))
            },
        );
        Solver {
            compiled,
            evaluator: Evaluator::new(compiled),
            universes: [url_syntax()]
                .into_iter()
                .chain(SHAPES.map(regex::fragment))
                .map(|expr| Wanted::new(&expr))
                .collect(),
            hop_paths: Wanted::new(&regex::fragment(HOP_PATH)),
            changed: changed.collect(),
            wanted: HashMap::default(),
            unwanted: HashMap::default(),
            shapes: Default::default(),
            places: HashMap::default(),
            overlaps: HashMap::default(),
            budget: Budget::new(compiled.matcher.patterns().len()),
            effort: Effort::Quick,
            may_assume_silence: false,
            asked: 0,
            url_tests: HashMap::default(),
            refuted: HashSet::default(),
        }
    }

    pub fn solve(&mut self, conditions: &[Condition], demands: &[Demand]) -> Solution {
        self.solve_within(conditions, demands, 0)
    }

    /// A solution whose URL reads well, if one is found with little effort.
    pub fn example(&mut self, conditions: &[Condition], demands: &[Demand]) -> Option<Witness> {
        // A guess is on example.com wherever it can be, so the first shape adds nothing to it.
        let first = if self.guesses_examples() { 2 } else { 1 };
        (first..=SHAPES.len())
            .find_map(|shape| self.solve_within(conditions, demands, shape).witness())
    }

    fn guesses_examples(&self) -> bool {
        self.compiled.matcher.patterns().len() > MANY_PATTERNS
    }

    /// Whether some URL could meet a condition if no normaliser respelt it.
    pub fn may_match_unnormalized(&mut self, condition: Condition) -> bool {
        self.budget.start(self.effort);
        let expr = self.compiled.matcher.patterns().expr(condition.pattern);
        !matches!(self.text(&[(condition, &expr)], Bound::Over, Some(0), &[]), Found::Nothing)
    }

    fn solve_within(
        &mut self,
        conditions: &[Condition],
        demands: &[Demand],
        universe: usize,
    ) -> Solution {
        self.budget.start(if universe == 0 { self.effort } else { Effort::Example });
        if self.wanted.len() + self.unwanted.len() > MAX_AUTOMATA {
            (self.wanted, self.unwanted) = Default::default();
        }
        if self.refuted.len() > MAX_REFUTED {
            self.refuted.clear();
        }
        self.asked = conditions.len();
        self.explore(conditions, 0, demands, universe)
    }

    /// The conditions from `first_new` on have just been added.
    fn explore(
        &mut self,
        conditions: &[Condition],
        first_new: usize,
        demands: &[Demand],
        universe: usize,
    ) -> Solution {
        if conditions.len() > MAX_CONDITIONS || !self.budget.spend(conditions.len()) {
            return Solution::Undecided(Doubt::Budget);
        } else if self.are_at_odds(conditions, first_new) {
            return Solution::Impossible(BTreeSet::new());
        }
        let mut witness = match self.witness(conditions, Bound::Over, universe) {
            Solution::Found(witness) => witness,
            other => return other,
        };
        let meets =
            |witness: &Witness| Condition::all_hold(conditions, &witness.hits) == Answer::Yes;
        for bound in [Bound::Under, Bound::Guess] {
            if !meets(&witness) {
                witness = self
                    .witness(conditions, bound, universe)
                    .witness()
                    .filter(meets)
                    .unwrap_or(witness);
            }
        }
        if self.wins_in_silence(&witness, &conditions[..self.asked], demands) {
            witness.needs_silence = !self.wins_surely(&witness, demands);
            return Solution::Found(witness);
        }
        // If the witness misses a condition, reason on as if it met them all: that can still prove a "no".
        let mut hits = witness.hits.clone();
        hits.retain(|hit| conditions.iter().all(|condition| condition.pattern != hit.pattern()));
        hits.extend(
            conditions
                .iter()
                .filter(|condition| condition.wanted)
                .map(|condition| Hit::new(condition.pattern, true)),
        );
        hits.sort_unstable();
        hits.dedup();

        let mut winners = demands.iter().map(|demand| (demand, self.contenders(demand, &hits)[0]));
        let Some((demand, wrong)) = winners.find(|(demand, at)| !demand.allows(*at)) else {
            if meets(&witness) && self.wins_surely(&witness, demands) {
                return Solution::Found(witness);
            }
            let is_open = |pattern| {
                let is_unmet = |condition: &Condition| {
                    condition.pattern == pattern && condition.holds(&witness.hits) != Some(true)
                };
                conditions.iter().any(is_unmet) || witness.hits.contains(&Hit::new(pattern, false))
            };
            let patterns = witness
                .hits
                .iter()
                .map(|hit| hit.pattern())
                .chain(conditions.iter().map(|condition| condition.pattern));
            let facts =
                patterns.filter(|&pattern| self.fact(pattern).is_some() && is_open(pattern));
            let facts: Vec<_> = facts.filter_map(|pattern| self.fact(pattern)).collect();
            return Solution::Undecided(match facts[..] {
                [] => Doubt::Irregular,
                _ if facts.iter().any(|fact| matches!(fact, FactTest::Unknowable)) => {
                    Doubt::Unknowable
                }
                _ => Doubt::Record,
            });
        };

        let clauses = &self.compiled.policies[demand.policy].clauses;
        let failures = clauses.conditions(wrong).iter().rev().map(|&condition| vec![!condition]);
        let earlier = self.allowed_before(wrong, demand, conditions);
        if !self.budget.spend(earlier.len()) {
            return Solution::Undecided(Doubt::Budget);
        }
        let is_open = |&&at: &&usize| {
            !(demand.ignores)(at) && !demands.iter().any(|other| other.forbids(demand, at))
        };
        let earlier = earlier.iter().filter(is_open);
        let cases =
            failures.map(Cow::Owned).chain(earlier.map(|&at| clauses.conditions(at).into()));
        let solutions = cases.map(|case: Cow<[Condition]>| {
            let added = case.iter().filter(|condition| !conditions.contains(condition));
            let all: Vec<_> = conditions.iter().chain(added).copied().collect();
            self.explore(&all, conditions.len(), demands, universe)
        });
        Solution::any(
            [Solution::Impossible(BTreeSet::from([(demand.policy, wrong)]))]
                .into_iter()
                .chain(solutions),
        )
    }

    /// The clauses before `wrong` that a demand allows, less some that cannot hold with the conditions.
    fn allowed_before<'d>(
        &mut self,
        wrong: usize,
        demand: &Demand<'d>,
        conditions: &[Condition],
    ) -> Cow<'d, [usize]> {
        let all = &demand.allowed[..demand.allowed.partition_point(|&at| at < wrong)];
        if all.len() > FEW_CLAUSES
            && let Some(mut near) =
                self.overlapping((demand.policy, demand.stage), conditions, 4 * all.len())
        {
            near.retain(|at| all.binary_search(at).is_ok());
            return near.into();
        }
        all.into()
    }

    /// The clauses of a demand's stage that may win, up to the first that is sure to hold.
    fn contenders(&self, demand: &Demand, hits: &[Hit]) -> Vec<usize> {
        let policy = &self.compiled.policies[demand.policy];
        let mut holding = policy.holding(hits);
        holding.retain(|&(at, _)| {
            policy.stages[demand.stage].clauses.contains(&at) && !(demand.ignores)(at)
        });
        let sure = holding
            .iter()
            .position(|&(_, is_sure)| is_sure)
            .expect("a stage's last clause always holds");
        holding[..=sure].iter().map(|&(at, _)| at).collect()
    }

    /// As in a scan, a doubtful clause does not matter if it would give the same outcome.
    fn wins_surely(&self, witness: &Witness, demands: &[Demand]) -> bool {
        demands.iter().all(|demand| {
            let contenders = self.contenders(demand, &witness.hits);
            let outcome =
                |at: usize| self.compiled.policies[demand.policy].clauses[at].decision.outcome();
            let sure = contenders[contenders.len() - 1];
            demand.allows(sure) && contenders.iter().all(|&at| outcome(at) == outcome(sure))
        })
    }

    /// Whether a witness has doubts only about facts, and is a solution once the clauses in doubt are left out.
    fn wins_in_silence(&self, witness: &Witness, asked: &[Condition], demands: &[Demand]) -> bool {
        let mut doubts = witness.hits.iter().filter(|hit| !hit.is_certain()).peekable();
        self.may_assume_silence
            && doubts.peek().is_some()
            && doubts.all(|hit| self.fact(hit.pattern()).is_some())
            && Condition::all_hold(asked, &witness.hits) == Answer::Yes
            && demands.iter().all(|demand| {
                self.contenders(demand, &witness.hits)
                    .last()
                    .is_some_and(|&sure| demand.allows(sure))
            })
    }

    fn fact(&self, pattern: PatternId) -> Option<&'p FactTest> {
        self.compiled.facts.get(pattern)
    }
}
