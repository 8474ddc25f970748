//! Settles one pattern on one URL that has the pattern's atoms.

mod echo;
mod glob;
mod segments;

pub(super) use echo::Echo;
use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use foldhash::HashMap;
use glob::CompiledGlob;
pub(super) use glob::Glob;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::{Anchored, Input, MatchKind};
use segments::Segments;

use crate::engine::simd::padded;
use crate::pattern::{Answer, Backtracker, Bound, Expr, PatternId, search_nfa};

/// The most bytes of states for one pattern, and for all of a thread's together.
const CACHE_BYTES: usize = 2 << 20;
const ALL_CACHES_BYTES: usize = 64 << 20;

/// So many are rare enough to be worth counting.
const MANY_SLASHES: usize = 8;

/// A lazy DFA for a regular search, to be run anchored at the start of the URL.
pub(crate) fn lazy_dfa(expr: &Expr) -> DFA {
    let config = DFA::config().match_kind(MatchKind::All).cache_capacity(CACHE_BYTES);
    let built = DFA::builder()
        .configure(config.skip_cache_capacity_check(true))
        .build_from_nfa(search_nfa(expr));
    built.expect("an NFA without word boundaries always makes a lazy DFA")
}

/// A URL at the start of a longer text, so that vectors can be loaded past its end.
#[derive(Clone, Copy)]
pub(super) struct Subject<'t> {
    pub text: &'t [u8],
    pub len: usize,
}

impl<'t> Subject<'t> {
    pub fn url(self) -> &'t [u8] {
        &self.text[..self.len]
    }

    /// A bit for each slash among the 64 bytes from `start`.
    #[inline(always)]
    fn slashes<S: Simd>(self, simd: S, start: usize) -> u64 {
        let mut spare = None;
        let bytes = u8x64::from_slice(simd, padded::<64>(self.text, start, &mut spare));
        bytes.simd_eq(b'/').to_bitmask() & u64::MAX >> 64_usize.saturating_sub(self.len - start)
    }
}

pub(super) enum Check {
    Glob(Box<CompiledGlob>),
    Segments(Segments),
    Search(Box<Search>),
}

pub(super) struct Search {
    least_len: usize,
    least_slashes: usize,
    texts: CompiledGlob,
    echo: Option<Echo>,
    /// Exact for a regular pattern. For others it rules out what would backtrack in vain.
    dfa: DFA,
    backtracker: Option<Backtracker>,
}

impl Check {
    pub fn new(expr: &Expr) -> Check {
        let glob = Glob::of(expr).map(|glob| Check::Glob(glob.compiled().into()));
        glob.or_else(|| Segments::of(expr).map(Check::Segments)).unwrap_or_else(|| {
            let over = expr.approximated(Bound::Over);
            let backtracker = (!expr.is_regular()).then(|| Backtracker::new(expr));
            Check::Search(Box::new(Search {
                least_len: over.width().0,
                least_slashes: least_slashes(&over),
                texts: Glob::around(&over).compiled(),
                echo: Echo::of(expr),
                dfa: lazy_dfa(&over),
                backtracker,
            }))
        })
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        pattern: PatternId,
        subject: Subject,
        caches: &mut Caches,
    ) -> Answer {
        let search = match self {
            Check::Glob(glob) if glob.matches(simd, subject) => return Answer::Yes,
            Check::Segments(segments) if segments.are_in(simd, subject) => return Answer::Yes,
            Check::Glob(_) | Check::Segments(_) => return Answer::No,
            Check::Search(search) => search,
        };
        if subject.len < search.least_len {
            return Answer::No;
        }
        if search.least_slashes >= MANY_SLASHES {
            let mut slashes = 0;
            for start in (0..subject.len).step_by(64) {
                slashes += subject.slashes(simd, start).count_ones() as usize;
            }
            if slashes < search.least_slashes {
                return Answer::No;
            }
        }
        if let Some(echo) = search.echo
            && !echo.is_in(simd, subject)
        {
            return Answer::No;
        }
        match &search.backtracker {
            _ if !search.texts.matches(simd, subject) => Answer::No,
            _ if !caches.search(pattern, &search.dfa, subject.url()) => Answer::No,
            Some(backtracker) => backtracker.run(subject.url()),
            None => Answer::Yes,
        }
    }
}

/// Rules against deep paths have no literal, but few URLs have that many slashes.
fn least_slashes(expr: &Expr) -> usize {
    match expr {
        Expr::Text { text, .. } => text.matches('/').count(),
        Expr::Concat(items) => items.iter().map(least_slashes).sum(),
        Expr::Repeat { body, min, .. } => least_slashes(body) * *min as usize,
        _ => 0,
    }
}

/// One thread's states for the patterns that it has confirmed.
#[derive(Default)]
pub(super) struct Caches {
    caches: HashMap<PatternId, Box<Cache>>,
    /// Bytes searched since the caches were last weighed.
    searched: usize,
}

impl Caches {
    fn search(&mut self, pattern: PatternId, dfa: &DFA, url: &[u8]) -> bool {
        self.searched += url.len();
        if self.searched > 1 << 20 {
            self.searched = 0;
            if self.caches.values().map(|cache| cache.memory_usage()).sum::<usize>()
                > ALL_CACHES_BYTES
            {
                self.caches.clear();
            }
        }
        let cache = self.caches.entry(pattern).or_insert_with(|| Box::new(dfa.create_cache()));
        let found =
            dfa.try_search_fwd(cache, &Input::new(url).anchored(Anchored::Yes).earliest(true));
        found.expect("the DFA has no quit bytes and never gives up").is_some()
    }
}
