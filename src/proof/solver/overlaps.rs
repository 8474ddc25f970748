//! Finds the clauses that can hold together with some conditions, without a look at the others.
//!
//! The clauses of a stage are filed in two trees: by how their URLs start, and by their host read
//! backwards. One that says nothing of either stands at that tree's root. Only the clauses above and
//! below a pattern's own node can meet it, and whichever tree has fewer of those is asked.

use std::rc::Rc;

use super::Solver;
use super::place::Place;
use crate::pattern::PatternId;
use crate::policy::Condition;
use crate::store::{PrefixTree, Texts};

/// The places that are kept for further questions.
const MAX_PLACES: usize = 100_000;

pub(super) struct Overlaps {
    by_start: PrefixTree,
    by_host: PrefixTree,
}

impl Solver<'_> {
    fn place(&mut self, pattern: PatternId) -> Rc<Place> {
        if self.places.len() > MAX_PLACES {
            self.places.clear();
        }
        let of_pattern = || Rc::new(Place::of(&self.compiled.matcher.patterns().expr(pattern)));
        self.places.entry(pattern).or_insert_with(of_pattern).clone()
    }

    /// Whether the places alone show that no URL meets all conditions. Those before `first_new` can be met together.
    pub(super) fn are_at_odds(&mut self, conditions: &[Condition], first_new: usize) -> bool {
        let patterns = self.compiled.matcher.patterns();
        for (at, &new) in conditions.iter().enumerate().skip(first_new) {
            let place = self.place(new.pattern);
            for &old in &conditions[..at] {
                if patterns.normalizer(old.pattern) != patterns.normalizer(new.pattern) {
                    continue;
                }
                let are_at_odds = match (old.wanted, new.wanted) {
                    _ if old == !new => true,
                    (true, true) => !self.place(old.pattern).may_meet(&place),
                    (true, false) => self.place(old.pattern).lies_within(&place),
                    (false, true) => place.lies_within(&self.place(old.pattern)),
                    (false, false) => false,
                };
                if are_at_odds {
                    return true;
                }
            }
        }
        false
    }

    /// In order, the clauses of a stage that may hold together with the conditions.
    ///
    /// `None` if the trees cannot bring them down to fewer than `most`.
    pub(super) fn overlapping(
        &mut self,
        (policy, stage): (usize, usize),
        conditions: &[Condition],
        most: usize,
    ) -> Option<Vec<usize>> {
        if !self.overlaps.contains_key(&(policy, stage)) {
            let overlaps = self.file_clauses(policy, stage);
            self.overlaps.insert((policy, stage), overlaps);
        }
        let (starts, host) = self.keys(policy, stage, conditions);
        let Overlaps { by_start, by_host } = &self.overlaps[&(policy, stage)];
        let of_starts = Vec::from_iter(starts.iter().map(|start| by_start.related(start)));
        let of_host = vec![by_host.related(&host)];
        let count = |all: &Vec<(usize, _)>| all.iter().map(|(count, _)| count).sum::<usize>();
        let fewest = std::cmp::min_by_key(of_starts, of_host, count);
        if count(&fewest) >= most {
            return None;
        }
        let mut clauses: Vec<_> = fewest.into_iter().flat_map(|(_, clauses)| clauses).collect();
        clauses.sort_unstable();
        clauses.dedup();
        Some(clauses)
    }

    fn file_clauses(&mut self, policy: usize, stage: usize) -> Overlaps {
        let all = &self.compiled.policies[policy];
        let mut by_start = (Texts::default(), Vec::new());
        let mut by_host = (Texts::default(), Vec::new());
        for clause in all.stages[stage].clauses.clone() {
            let (starts, host) = self.keys(policy, stage, all.clauses.conditions(clause));
            for start in starts {
                by_start.0.push(&start);
                by_start.1.push(clause as u32);
            }
            by_host.0.push(&host);
            by_host.1.push(clause as u32);
        }
        Overlaps {
            by_start: PrefixTree::new(by_start.0, by_start.1),
            by_host: PrefixTree::new(by_host.0, by_host.1),
        }
    }

    /// The longest keys that some conditions have for each tree of a stage.
    fn keys(
        &mut self,
        policy: usize,
        stage: usize,
        conditions: &[Condition],
    ) -> (Vec<String>, String) {
        let compiled = self.compiled;
        let normalizer = &compiled.policies[policy].stages[stage].normalizer;
        let counts = |condition: &&Condition| {
            condition.wanted
                && compiled.matcher.patterns().normalizer(condition.pattern) == normalizer
        };
        let places: Vec<_> =
            conditions.iter().filter(counts).map(|c| self.place(c.pattern)).collect();
        let starts = places.iter().map(|place| &place.start_keys);
        let starts = starts.max_by_key(|keys| keys.iter().map(String::len).min());
        let host = places.iter().map(|place| &place.host_key).max_by_key(|key| key.len());
        (starts.cloned().unwrap_or_else(|| vec![String::new()]), host.cloned().unwrap_or_default())
    }
}
