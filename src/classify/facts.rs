//! The tests of a record's facts, for all of the compiled rule sets together.

use std::sync::Arc;

use foldhash::HashMap;

use crate::dialects::Rules;
use crate::engine::{TextMatcher, Tuning};
use crate::pattern::{Answer, Hit, PatternId};
use crate::policy::{Condition, FactTest, Facts, Question};

#[derive(Default)]
pub(crate) struct FactTests {
    /// By the pattern that stands for each, in order, with the place of its question if it has one.
    tests: Vec<(PatternId, Arc<FactTest>, usize)>,
    questions: Vec<Arc<dyn Question>>,
    /// For the records that have none.
    usual_hop_path: Option<String>,
    reads_hop_paths: bool,
    /// For all tests of the hop path together, unless some needs backtracking.
    pub(super) hop_paths: Option<TextMatcher>,
}

impl FactTests {
    /// Each rule set comes with the new ids of its patterns, if they have changed.
    pub(super) fn new(sets: &[(&Rules, Option<Vec<PatternId>>)], tuning: Tuning) -> FactTests {
        let mut facts = FactTests::default();
        for (rules, ids) in sets {
            for (id, test) in &rules.facts {
                let test = match (&**test, ids) {
                    (FactTest::FirstOf(cases), Some(ids)) => {
                        let renumbered = |(conditions, says): &(Vec<Condition>, bool)| {
                            (
                                conditions
                                    .iter()
                                    .map(|condition| condition.renumbered(ids))
                                    .collect(),
                                *says,
                            )
                        };
                        Arc::new(FactTest::FirstOf(cases.iter().map(renumbered).collect()))
                    }
                    _ => test.clone(),
                };
                facts.tests.push((ids.as_ref().map_or(*id, |ids| ids[id.index()]), test, 0));
            }
        }
        facts.tests.sort_by_key(|(id, ..)| *id);
        facts.tests.dedup_by_key(|(id, ..)| *id);
        let mut places = HashMap::default();
        for (_, test, place) in &mut facts.tests {
            facts.reads_hop_paths |= matches!(**test, FactTest::HopPath(..));
            if let FactTest::Answer(question, _) = &**test {
                *place =
                    *places.entry(Arc::as_ptr(question).addr()).or_insert(facts.questions.len());
                if *place == facts.questions.len() {
                    facts.questions.push(question.clone());
                }
            }
        }
        let of_hop_paths = facts.tests.iter().filter_map(|(_, test, _)| match &**test {
            FactTest::HopPath(search, _) => Some(search),
            _ => None,
        });
        if facts.reads_records() {
            facts.hop_paths = TextMatcher::new(of_hop_paths, tuning);
        }
        facts.usual_hop_path = sets.first().and_then(|(rules, _)| rules.options.hop_path.clone());
        facts
    }

    /// The test that a pattern stands for; `None` if it is a search in the URL.
    pub fn get(&self, pattern: PatternId) -> Option<&FactTest> {
        let at = self.tests.binary_search_by_key(&pattern, |(id, ..)| *id).ok()?;
        Some(&self.tests[at].1)
    }

    pub fn reads_hop_paths(&self) -> bool {
        self.reads_hop_paths
    }

    /// Whether records with the same match set can differ in their verdict.
    pub fn reads_records(&self) -> bool {
        self.reads_hop_paths || !self.questions.is_empty()
    }

    pub fn reads_other_facts(&self) -> bool {
        self.questions.iter().any(|question| question.reads_other_facts())
    }

    /// Whether the records that have no facts all pass the same tests.
    pub(super) fn are_bare_records_alike(&self) -> bool {
        let facts = self.completed(Facts::default());
        !self.questions.iter().any(|question| question.reads_url(&facts))
    }

    /// The facts with what the options assume, and with what follows from being a seed.
    #[inline]
    pub(super) fn completed<'f>(&'f self, mut facts: Facts<'f>) -> Facts<'f> {
        facts.hop_path = facts.hop_path.or(self.usual_hop_path.as_ref().map(String::as_bytes));
        if let Some(b"" | b"-") = facts.hop_path {
            facts.hop_path = Some(b"");
            facts.referrer = facts.referrer.or(Some(b""));
        }
        facts
    }

    /// The answer to each question. With the hop path, they settle every test.
    #[inline]
    pub(super) fn answers(&self, url: &[u8], facts: &Facts) -> impl Iterator<Item = Option<u32>> {
        self.questions.iter().map(move |question| question.answer(url, facts))
    }

    /// The tests that hold, or may hold, for a record with completed facts. [`FactTests::derive`] adds the rest.
    pub(super) fn hits(&self, url: &[u8], facts: &Facts) -> Vec<Hit> {
        let answers: Vec<_> = self.answers(url, facts).collect();
        let mut hits = Vec::new();
        for (pattern, test, question) in &self.tests {
            let answer = match &**test {
                FactTest::HopPath(_, matcher) => {
                    facts.hop_path.map_or(Answer::Unknown, |path| matcher.run(path))
                }
                FactTest::Answer(_, wanted) => {
                    match answers[*question].map(|answer| wanted.binary_search(&answer)) {
                        Some(Ok(_)) => Answer::Yes,
                        Some(Err(_)) => Answer::No,
                        None => Answer::Unknown,
                    }
                }
                FactTest::FirstOf(_) => Answer::No,
                FactTest::Unknowable => Answer::Unknown,
            };
            hits.extend(hit(*pattern, answer));
        }
        hits
    }

    /// Adds to sorted hits those of the tests that rest on other patterns.
    pub(super) fn derive(&self, hits: &mut Vec<Hit>) {
        let derived = self.tests.iter().filter_map(|(pattern, test, _)| match &**test {
            FactTest::FirstOf(cases) => hit(*pattern, first_of(cases, hits)),
            _ => None,
        });
        let derived: Vec<_> = derived.collect();
        if !derived.is_empty() {
            hits.extend(derived);
            hits.sort_unstable();
        }
    }
}

fn hit(pattern: PatternId, answer: Answer) -> Option<Hit> {
    (answer != Answer::No).then(|| Hit::new(pattern, answer == Answer::Yes))
}

fn first_of(cases: &[(Vec<Condition>, bool)], hits: &[Hit]) -> Answer {
    // Whether a case that may be the first says `false`, and whether one says `true`.
    let mut may_say = [false; 2];
    let mut last_word = false;
    for (conditions, says) in cases {
        match Condition::all_hold(conditions, hits) {
            Answer::No => {}
            Answer::Unknown => may_say[usize::from(*says)] = true,
            Answer::Yes => {
                last_word = *says;
                break;
            }
        }
    }
    match (last_word, may_say) {
        (true, [false, _]) => Answer::Yes,
        (false, [_, false]) => Answer::No,
        _ => Answer::Unknown,
    }
}
