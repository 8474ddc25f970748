//! Tells the cases of one thread apart by the facts of their records.
//!
//! Records with the same answers to the rules' questions, and with hop paths that the same tests
//! accept, pass the same tests. So those are run once for each such kind of record.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::evaluator::CaseId;
use super::facts::FactTests;
use crate::engine::{Lines, MatchSet, TextSearcher};
use crate::pattern::Hit;
use crate::policy::Facts;

/// Beyond so many kinds of record, they are forgotten and tested afresh. That bounds the memory.
const MOST_KEYS: usize = 1 << 18;

/// A place in [`FactCases::hits`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FactSetId(u32);

impl FactSetId {
    /// That of a record with no facts of its own.
    const USUAL: FactSetId = FactSetId(0);
}

pub(super) struct FactCases {
    /// The distinct sets of tests that have passed.
    hits: IndexSet<Vec<Hit>, FixedState>,
    /// By a record's answers, and its hop path or the class of that.
    by_key: HashMap<Box<[u8]>, FactSetId>,
    key: Vec<u8>,
    /// By the class of its hop path, for a record whose every answer is no. Most are such.
    by_class: Vec<Option<FactSetId>>,
    /// By match set, the case of a record with no facts. `None` if such records still differ by their URL.
    of_bare: Option<Vec<Option<CaseId>>>,
    /// `None` if no rule reads a record's facts. Then a case has the id of its match set.
    cases: Option<IndexSet<(MatchSet, FactSetId), FixedState>>,
    /// Made for the first batch, and taken out while it is in use.
    hop_paths: Option<Box<(TextSearcher, Vec<u8>)>>,
}

impl FactCases {
    pub fn new(tests: &FactTests) -> FactCases {
        let malformed = || IndexSet::from_iter([(MatchSet::VOID, FactSetId::USUAL)]);
        FactCases {
            hits: IndexSet::from_iter([tests.hits(b"", &tests.completed(Facts::default()))]),
            by_key: HashMap::default(),
            key: Vec::new(),
            by_class: Vec::new(),
            of_bare: tests.are_bare_records_alike().then(Vec::new),
            cases: tests.reads_records().then(malformed),
            hop_paths: None,
        }
    }

    /// The number of cases; `None` if each match set is one.
    #[inline]
    pub fn count(&self) -> Option<usize> {
        self.cases.as_ref().map(IndexSet::len)
    }

    /// The match set of a case, and the tests that its facts pass.
    pub fn parts(&self, case: CaseId) -> (MatchSet, &[Hit]) {
        let usual = (MatchSet::new(case.0), FactSetId::USUAL);
        let (set, passed) = self.cases.as_ref().map_or(usual, |cases| cases[case.index()]);
        (set, &self.hits[passed.0 as usize])
    }

    /// Turns the match set of each line into its case. Returns whether some record has no hop path of its own.
    pub fn refine<'f>(
        &mut self,
        tests: &FactTests,
        (urls, lines): (&[u8], &Lines),
        facts_of: impl Fn(usize) -> Facts<'f>,
        batch: &mut [CaseId],
    ) -> bool {
        if self.cases.is_none() {
            return false;
        }
        let start = || Some(Box::new((tests.hop_paths.as_ref()?.searcher(), Vec::new())));
        let mut hop_paths = self.hop_paths.take().or_else(start);
        let classes = hop_paths.as_deref_mut().and_then(|(searcher, text)| {
            text.clear();
            for line in 0..batch.len() {
                let path = facts_of(line).hop_path.unwrap_or_default();
                text.extend_from_slice(path);
                text.push(b'\n');
            }
            searcher.classes(text, batch.len())
        });
        let mut lacks_hop_path = false;
        for (line, (case, span)) in batch.iter_mut().zip(lines.spans()).enumerate() {
            let facts = facts_of(line);
            lacks_hop_path |= facts.hop_path.is_none() && *case != CaseId::MALFORMED;
            let has_hops = !matches!(facts.hop_path, None | Some(b"" | b"-"));
            let class = classes.filter(|_| has_hops).map(|classes| classes[line]);
            *case =
                self.case_of(tests, MatchSet::new(case.0), urls[span].trim_ascii(), facts, class);
        }
        self.hop_paths = hop_paths;
        lacks_hop_path
    }

    /// `class` is that of the hop path, if it is known.
    #[inline]
    pub fn case_of(
        &mut self,
        tests: &FactTests,
        set: MatchSet,
        url: &[u8],
        facts: Facts,
        class: Option<u32>,
    ) -> CaseId {
        if self.cases.is_none() || set == MatchSet::VOID {
            return CaseId(set.index() as u32);
        }
        let is_bare = facts.to_array().iter().all(Option::is_none);
        if let Some(of_bare) = self.of_bare.as_mut().filter(|_| is_bare) {
            return *slot(of_bare, set.index())
                .get_or_insert_with(|| case(&mut self.cases, set, FactSetId::USUAL));
        }
        let facts = tests.completed(facts);
        let passed =
            match class.filter(|_| tests.answers(url, &facts).all(|answer| answer == Some(0))) {
                Some(class) => *slot(&mut self.by_class, class as usize).get_or_insert_with(|| {
                    FactSetId(self.hits.insert_full(tests.hits(url, &facts)).0 as u32)
                }),
                None => self.passed(tests, url, &facts, class),
            };
        case(&mut self.cases, set, passed)
    }

    fn passed(
        &mut self,
        tests: &FactTests,
        url: &[u8],
        facts: &Facts,
        class: Option<u32>,
    ) -> FactSetId {
        self.key.clear();
        for answer in tests.answers(url, facts) {
            self.key.extend(answer.unwrap_or(u32::MAX).to_le_bytes());
        }
        self.key.extend([class.is_some(), facts.hop_path.is_some()].map(u8::from));
        match class {
            Some(class) => self.key.extend(class.to_le_bytes()),
            None => self.key.extend_from_slice(facts.hop_path.unwrap_or_default()),
        }
        if let Some(&passed) = self.by_key.get(&*self.key) {
            return passed;
        } else if self.by_key.len() > MOST_KEYS {
            self.by_key.clear();
        }
        let passed = FactSetId(self.hits.insert_full(tests.hits(url, facts)).0 as u32);
        self.by_key.insert(self.key[..].into(), passed);
        passed
    }
}

#[inline]
fn case(
    cases: &mut Option<IndexSet<(MatchSet, FactSetId), FixedState>>,
    set: MatchSet,
    passed: FactSetId,
) -> CaseId {
    let cases = cases.get_or_insert_default();
    // Nearly every case is known, and a look-up is quicker than an insertion that finds it there.
    CaseId(cases.get_index_of(&(set, passed)).unwrap_or_else(|| cases.insert_full((set, passed)).0)
        as u32)
}

#[inline]
fn slot<T: Clone>(slots: &mut Vec<Option<T>>, index: usize) -> &mut Option<T> {
    if slots.len() <= index {
        slots.resize(index + 1, None);
    }
    &mut slots[index]
}
