//! One line of a policy: if these patterns match and those do not, then this decision.

use super::decision::Decision;
use crate::pattern::{Answer, Hit, PatternId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Condition {
    pub pattern: PatternId,
    /// Whether the pattern must match, or must not.
    pub wanted: bool,
}

impl Condition {
    /// `hits` is sorted.
    pub fn all_hold(conditions: &[Condition], hits: &[Hit]) -> Answer {
        let mut answer = Answer::Yes;
        for condition in conditions {
            match condition.holds(hits) {
                None => answer = Answer::Unknown,
                Some(false) => return Answer::No,
                Some(true) => {}
            }
        }
        answer
    }

    /// The same condition on patterns with new ids.
    pub fn renumbered(self, ids: &[PatternId]) -> Condition {
        Condition { pattern: ids[self.pattern.index()], ..self }
    }

    /// `hits` is sorted. `None` if the pattern only may match.
    pub fn holds(self, hits: &[Hit]) -> Option<bool> {
        match hits.binary_search_by_key(&self.pattern, |hit| hit.pattern()) {
            Ok(at) if !hits[at].is_certain() => None,
            found => Some(found.is_ok() == self.wanted),
        }
    }
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition { wanted: !self.wanted, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Clause {
    /// All must hold. The clause is filed under the first wanted one, so put the rarest first.
    pub conditions: Box<[Condition]>,
    pub decision: Decision,
}

impl Clause {
    /// `hits` is sorted.
    pub fn holds(&self, hits: &[Hit]) -> Answer {
        Condition::all_hold(&self.conditions, hits)
    }
}
