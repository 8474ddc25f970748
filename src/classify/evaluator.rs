//! One thread's way from records to decisions.
//!
//! A *case* is all that a policy can know of a record: the patterns that match its URL, and the tests
//! that its facts pass. A billion records fall into some thousands of cases. So each record gets only
//! the id of its case, and all else is worked out once for each case.

use std::cell::OnceCell;

use super::cases::FactCases;
use super::compiled::CompiledRules;
use crate::engine::{Lines, Searcher};
use crate::pattern::Hit;
use crate::policy::{Decision, Facts};

/// Beyond so many, and one for each pattern, the cases are forgotten. That bounds the memory.
const MOST_CASES: usize = 1 << 20;

/// Names a case within one evaluator, until that starts afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CaseId(pub(super) u32);

impl CaseId {
    /// The record holds no URL.
    pub const MALFORMED: CaseId = CaseId(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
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

impl Cache {
    fn new(compiled: &CompiledRules, generation: u64) -> Cache {
        Cache {
            searcher: Searcher::new(compiled.matcher.clone()),
            generation,
            facts: FactCases::new(&compiled.facts),
            batch: Vec::new(),
            decisions: Vec::new(),
        }
    }

    #[inline]
    fn case_count(&self) -> usize {
        self.facts.count().unwrap_or(self.searcher.set_count())
    }

    #[inline]
    fn make_room_for_decisions(&mut self) {
        if self.decisions.len() < self.case_count() {
            self.decisions.resize(self.case_count(), OnceCell::new());
        }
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

    pub fn expect_long_log(&mut self) {
        self.cache.searcher.expect_long_log();
    }

    #[inline]
    fn start_afresh_if_full(&mut self) {
        let cache = &mut *self.cache;
        if cache.searcher.is_full()
            || cache
                .facts
                .count()
                .is_some_and(|cases| cases > MOST_CASES + self.compiled.matcher.patterns().len())
        {
            *cache = Cache::new(self.compiled, cache.generation + 1);
        }
    }

    /// Takes a batch of the first lines of `urls`. [`Evaluator::lines`] and [`Evaluator::cases`] then tell of it.
    ///
    /// Returns whether the rules read facts, and some record has no hop path.
    pub fn match_batch<'f>(&mut self, urls: &[u8], facts_of: impl Fn(usize) -> Facts<'f>) -> bool {
        self.start_afresh_if_full();
        let Cache { searcher, facts, batch, .. } = &mut *self.cache;
        batch.clear();
        batch.extend(searcher.match_batch(urls).iter().map(|set| CaseId(set.index() as u32)));
        let lacks_facts =
            facts.refine(&self.compiled.facts, (urls, searcher.lines()), facts_of, batch);
        self.cache.make_room_for_decisions();
        lacks_facts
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
        let case =
            self.cache.facts.case_of(&self.compiled.facts, set, url.trim_ascii(), facts, None);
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
        let (set, passed) = facts.parts(case);
        let mut hits = [searcher.hits(set), passed].concat();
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
