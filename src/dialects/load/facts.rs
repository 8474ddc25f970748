//! The conditions on what a record has besides its URL.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::builder::Builder;
use crate::pattern::{Backtracker, Expr};
use crate::policy::{Condition, FactTest, Question};

impl Builder<'_> {
    /// The condition that a search succeeds in Heritrix's hop path.
    pub(in crate::dialects) fn hop_path(&mut self, search: Expr) -> Condition {
        let search = search.tidied();
        self.fact(&format!("{search:?}"), || {
            FactTest::HopPath(search.clone(), Backtracker::new(&search))
        })
    }

    /// The condition that a question is answered with yes. Equal names stand for the same question.
    pub(in crate::dialects) fn is_true(
        &mut self,
        name: &str,
        question: Arc<dyn Question>,
    ) -> Condition {
        self.answer_is(name, question, &[1])
    }

    /// The same for any of some answers, which are in order.
    pub(in crate::dialects) fn answer_is(
        &mut self,
        name: &str,
        question: Arc<dyn Question>,
        answers: &[u32],
    ) -> Condition {
        self.fact(&format!("{name} is {answers:?}"), || FactTest::Answer(question, answers.into()))
    }

    /// The condition that the first of some cases to hold is one that says `true`.
    pub(in crate::dialects) fn first_of(
        &mut self,
        cases: Vec<(Vec<Condition>, bool)>,
    ) -> Condition {
        let mut name = String::new();
        for (conditions, says) in &cases {
            for Condition { pattern, wanted } in conditions {
                name += &format!("{wanted} {:?} ", self.patterns.patterns().expr(*pattern));
            }
            name += &format!("gives {says}; ");
        }
        self.fact(&name, || FactTest::FirstOf(cases))
    }

    /// A condition that nothing at hand can settle. Equal names stand for the same one.
    pub(in crate::dialects) fn unknowable(&mut self, name: &str) -> Condition {
        self.fact(name, || FactTest::Unknowable)
    }

    /// A fact's pattern is the hash of its name behind a control character, which no URL can match.
    fn fact(&mut self, name: &str, fact: impl FnOnce() -> FactTest) -> Condition {
        let expr = Expr::text(&format!("\0{:x}", xxh3_128(name.as_bytes())));
        let known = self.patterns.patterns().len();
        let pattern = self.patterns.insert(expr, &self.normalizer);
        if pattern.index() == known {
            self.facts.push((pattern, Arc::new(fact())));
        }
        Condition { pattern, wanted: true }
    }
}
