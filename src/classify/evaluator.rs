//! One thread's way from records to decisions.
//!
//! A *case* is all that a policy can know of a record: the patterns that match its URL, and the tests
//! that its facts pass. A billion records fall into some thousands of cases. So each record gets only
//! the id of its case, and all else is worked out once for each case.

use std::cell::OnceCell;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::compiled::CompiledRules;
use super::facts::FactTests;
use crate::engine::{Lines, MatchSet, Searcher};
use crate::pattern::Hit;
use crate::policy::{Decision, Facts};

/// Beyond these, the cases are forgotten and the facts are tested afresh. That bounds the memory.
const MOST_CASES: usize = 1 << 20;
const MOST_KEYS: usize = 1 << 18;

/// Names a case within one evaluator, until that starts afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CaseId(u32);

impl CaseId {
    /// The record holds no URL.
    pub const MALFORMED: CaseId = CaseId(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A place in [`FactCases::hits`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FactSetId(usize);

impl FactSetId {
    /// That of a record with no facts of its own.
    const USUAL: FactSetId = FactSetId(0);
}

pub(crate) struct Evaluator<'c> {
    pub compiled: &'c CompiledRules,
    cache: Box<Cache>,
}

/// All that an evaluator has learnt. It borrows nothing, so it can be kept for a later one.
pub(super) struct Cache {
    searcher: Searcher,
    /// How often the cases have been forgotten.
    generation: u64,
    facts: FactCases,
    /// The case of each line of the last batch.
    batch: Vec<CaseId>,
    /// By case, each policy's decision.
    decisions: Vec<OnceCell<Box<[Decision]>>>,
}

/// Tells cases apart by their facts.
struct FactCases {
    /// The distinct sets of tests that have passed.
    hits: IndexSet<Vec<Hit>, FixedState>,
    /// By a record's answers and hop path.
    by_key: HashMap<Box<[u8]>, FactSetId>,
    key: Vec<u8>,
    /// By match set, the case of a record with no facts. `None` if such records still differ by their URL.
    of_bare: Option<Vec<Option<CaseId>>>,
    /// `None` if no rule reads a record's facts. Then a case has the id of its match set.
    cases: Option<IndexSet<(MatchSet, FactSetId), FixedState>>,
}

impl Cache {
    fn new(compiled: &CompiledRules, generation: u64) -> Cache {
        let facts = &compiled.facts;
        let malformed = || IndexSet::from_iter([(MatchSet::VOID, FactSetId::USUAL)]);
        Cache {
            searcher: Searcher::new(compiled.matcher.clone()),
            generation,
            facts: FactCases {
                hits: IndexSet::from_iter([facts.hits(b"", &facts.completed(Facts::default()))]),
                by_key: HashMap::default(),
                key: Vec::new(),
                of_bare: facts.are_bare_records_alike().then(Vec::new),
                cases: facts.reads_records().then(malformed),
            },
            batch: Vec::new(),
            decisions: Vec::new(),
        }
    }

    #[inline]
    fn case_count(&self) -> usize {
        self.facts.cases.as_ref().map_or(self.searcher.set_count(), IndexSet::len)
    }

    #[inline]
    fn make_room_for_decisions(&mut self) {
        if self.decisions.len() < self.case_count() {
            self.decisions.resize(self.case_count(), OnceCell::new());
        }
    }
}

impl FactCases {
    #[inline]
    fn case_of(&mut self, tests: &FactTests, set: MatchSet, url: &[u8], facts: Facts) -> CaseId {
        let Some(cases) = &mut self.cases else { return CaseId(set.index() as u32) };
        let mut case = |passed| CaseId(cases.insert_full((set, passed)).0 as u32);
        if set == MatchSet::VOID {
            return CaseId::MALFORMED;
        } else if let (Some(of_bare), [None, None, None, None, None]) =
            (&mut self.of_bare, facts.to_array())
        {
            if of_bare.len() <= set.index() {
                of_bare.resize(set.index() + 1, None);
            }
            return *of_bare[set.index()].get_or_insert_with(|| case(FactSetId::USUAL));
        }
        let facts = tests.completed(facts);
        self.key.clear();
        for answer in tests.answers(url, &facts) {
            self.key.extend(answer.unwrap_or(u32::MAX).to_le_bytes());
        }
        self.key.push(facts.hop_path.is_some().into());
        self.key.extend_from_slice(facts.hop_path.unwrap_or_default());
        if let Some(&passed) = self.by_key.get(&*self.key) {
            return case(passed);
        } else if self.by_key.len() > MOST_KEYS {
            self.by_key.clear();
        }
        let passed = FactSetId(self.hits.insert_full(tests.hits(url, &facts)).0);
        self.by_key.insert(self.key[..].into(), passed);
        case(passed)
    }
}

impl<'c> Evaluator<'c> {
    pub fn new(compiled: &'c CompiledRules) -> Evaluator<'c> {
        Evaluator::with_cache(compiled, Box::new(Cache::new(compiled, 0)))
    }

    /// The cache must come from an evaluator of the same rules.
    #[inline]
    pub(super) fn with_cache(compiled: &'c CompiledRules, cache: Box<Cache>) -> Evaluator<'c> {
        Evaluator { compiled, cache }
    }

    #[inline]
    pub(super) fn into_cache(self) -> Box<Cache> {
        self.cache
    }

    #[inline]
    fn start_afresh_if_full(&mut self) {
        let cache = &mut *self.cache;
        if cache.searcher.is_full()
            || cache.facts.cases.as_ref().is_some_and(|cases| cases.len() > MOST_CASES)
        {
            *cache = Cache::new(self.compiled, cache.generation + 1);
        }
    }

    /// Takes a batch of the first lines of `urls`. [`Evaluator::lines`] and [`Evaluator::cases`] then tell of it.
    pub fn match_batch<'f>(&mut self, urls: &[u8], facts_of: impl Fn(usize) -> Facts<'f>) {
        self.start_afresh_if_full();
        let Cache { searcher, facts, batch, .. } = &mut *self.cache;
        batch.clear();
        batch.extend(searcher.match_batch(urls).iter().map(|set| CaseId(set.index() as u32)));
        if facts.cases.is_some() {
            for (line, (case, span)) in batch.iter_mut().zip(searcher.lines().spans()).enumerate() {
                let url = urls[span].trim_ascii();
                *case =
                    facts.case_of(&self.compiled.facts, MatchSet::new(case.0), url, facts_of(line));
            }
        }
        self.cache.make_room_for_decisions();
    }

    #[inline]
    pub fn lines(&self) -> &Lines {
        self.cache.searcher.lines()
    }

    #[inline]
    pub fn cases(&self) -> &[CaseId] {
        &self.cache.batch
    }

    /// The case of one record by itself; `None` if it is malformed.
    #[inline]
    fn match_one(&mut self, url: &[u8], facts: Facts) -> Option<CaseId> {
        self.start_afresh_if_full();
        let set = self.cache.searcher.match_url(url);
        let case = self.cache.facts.case_of(&self.compiled.facts, set, url.trim_ascii(), facts);
        self.cache.make_room_for_decisions();
        (case != CaseId::MALFORMED).then_some(case)
    }

    /// The first policy's decision on one record; `None` if it is malformed.
    #[inline]
    pub fn decide(&mut self, url: &[u8], facts: Facts) -> Option<Decision> {
        let case = self.match_one(url, facts)?;
        Some(self.decisions(case)[0])
    }

    /// The patterns and facts of one record, sorted; `None` if it is malformed.
    pub fn hits_of(&mut self, url: &[u8], facts: Facts) -> Option<Vec<Hit>> {
        let case = self.match_one(url, facts)?;
        Some(self.hits(case))
    }

    /// The patterns and facts of a case, sorted.
    pub fn hits(&self, case: CaseId) -> Vec<Hit> {
        let Cache { searcher, facts, .. } = &*self.cache;
        let (set, passed) = match &facts.cases {
            Some(cases) => cases[case.index()],
            None => (MatchSet::new(case.0), FactSetId::USUAL),
        };
        let mut hits = [searcher.hits(set), &facts.hits[passed.0]].concat();
        hits.sort_unstable();
        self.compiled.facts.derive(&mut hits);
        hits
    }

    /// Each policy's decision on a case.
    #[inline]
    pub fn decisions(&self, case: CaseId) -> &[Decision] {
        self.cache.decisions[case.index()]
            .get_or_init(|| self.compiled.decide(&self.hits(case)).into())
    }
}

/// A value for each case of one evaluator.
pub(crate) struct PerCase<T> {
    generation: u64,
    pub values: Vec<T>,
}

impl<T: Clone> PerCase<T> {
    pub fn new() -> PerCase<T> {
        PerCase { generation: 0, values: Vec::new() }
    }

    /// Whether the evaluator has started afresh, so that the next [`PerCase::fit`] drops the values.
    pub fn is_stale(&self, evaluator: &Evaluator) -> bool {
        self.generation != evaluator.cache.generation
    }

    /// The values by the index of their case, with `unseen` for each case that is new.
    pub fn fit(&mut self, evaluator: &Evaluator, unseen: T) -> &mut [T] {
        if self.is_stale(evaluator) {
            self.values.clear();
            self.generation = evaluator.cache.generation;
        }
        self.values.resize(evaluator.cache.case_count(), unseen);
        &mut self.values
    }
}
