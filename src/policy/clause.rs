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

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Clause {
    pub decision: Decision,
    /// Where its conditions end among those of all clauses.
    end: u32,
}

/// Clauses in the order that they are tried.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Clauses {
    clauses: Vec<Clause>,
    conditions: Vec<Condition>,
}

impl Clauses {
    /// All conditions must hold. The clause is filed under the first wanted one, so put the rarest first.
    pub fn push(&mut self, conditions: impl IntoIterator<Item = Condition>, decision: Decision) {
        self.conditions.extend(conditions);
        let end = self.conditions.len().try_into().expect("no memory holds more conditions");
        self.clauses.push(Clause { decision, end });
    }

    #[inline]
    pub fn conditions(&self, clause: usize) -> &[Condition] {
        let start = clause.checked_sub(1).map_or(0, |before| self.clauses[before].end);
        &self.conditions[start as usize..self.clauses[clause].end as usize]
    }

    /// The conditions of all clauses.
    pub fn all_conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// The same clauses on patterns with new ids.
    pub fn renumbered(&self, ids: &[PatternId]) -> Clauses {
        let conditions = self.conditions.iter().map(|condition| condition.renumbered(ids));
        Clauses { clauses: self.clauses.clone(), conditions: conditions.collect() }
    }
}

impl std::ops::Deref for Clauses {
    type Target = [Clause];

    fn deref(&self) -> &[Clause] {
        &self.clauses
    }
}
