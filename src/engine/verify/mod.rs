//! Settles one pattern on one URL that has the pattern's atoms.
//!
//! A glob and a loop of segments each have an exact test of their own. Any other pattern goes through
//! tests that cost more and more, and most URLs fail an early one. For `/(.*?/)\1{2}` on `http://h/a/b/`:
//!
//! | Test | Result |
//! |---|---|
//! | Is the URL long enough? | yes |
//! | Has it enough slashes? | not asked, as the pattern needs few |
//! | Does some segment stand three times? | no, so the answer is no |
//! | Are the pattern's texts there in order? | not asked |
//! | Does a DFA for the pattern, with any text for `\1`, match? | not asked |
//! | Does backtracking match? | not asked |

mod glob;
mod haystack;
mod repeats;
mod segments;

use fearless_simd::prelude::*;
use foldhash::HashMap;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::{Anchored, Input};

use self::glob::PackedGlob;
pub(super) use self::haystack::Haystack;
pub(super) use self::repeats::may_repeat_a_segment;
pub(super) use self::segments::MAX_LOOP_SEGMENTS;
use crate::pattern::required::{Glob, Required, SegmentLoop};
use crate::pattern::{Answer, Backtracker, Bound, Expr, PatternId, lazy_dfa};

/// The most bytes of states for all of a thread's patterns together.
const ALL_CACHES_BYTES: usize = 64 << 20;
/// The caches are weighed after so many bytes of search, which can add only a fraction of that.
const WEIGH_AFTER_BYTES: usize = 1 << 20;
/// Few URLs have this many slashes, so from here on they are worth counting.
const MANY_SLASHES: usize = 8;

pub(super) enum Verifier {
    Glob(Box<PackedGlob>),
    Segments(SegmentLoop),
    Search(Box<Search>),
}

pub(super) struct Search {
    least_len: usize,
    least_slashes: usize,
    repeats_of_a_segment: Option<usize>,
    texts: PackedGlob,
    /// Exact for a regular pattern. For others it rules out what would backtrack in vain.
    dfa: DFA,
    backtracker: Option<Backtracker>,
}

impl Verifier {
    pub fn glob(glob: &Glob) -> Verifier {
        Verifier::Glob(Box::new(PackedGlob::new(glob)))
    }

    pub fn search(pattern: &Expr) -> Verifier {
        let regular = pattern.approximated(Bound::Over);
        let required = Required::of(&regular);
        Verifier::Search(Box::new(Search {
            least_len: regular.width().0,
            least_slashes: required.slashes(),
            repeats_of_a_segment: Required::of(pattern).repeats_of_a_segment(),
            texts: PackedGlob::new(&required.texts_in_order()),
            dfa: lazy_dfa(&regular),
            backtracker: (!pattern.is_regular()).then(|| Backtracker::new(pattern)),
        }))
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        pattern: PatternId,
        haystack: Haystack,
        caches: &mut VerifierCaches,
    ) -> Answer {
        let is_match = match self {
            Verifier::Glob(glob) => glob.is_match(simd, haystack),
            Verifier::Segments(segments) => segments::is_match(simd, segments, haystack),
            Verifier::Search(search) => {
                let passes = search.may_match(simd, haystack)
                    && caches.is_match(pattern, &search.dfa, haystack.url());
                match &search.backtracker {
                    Some(backtracker) if passes => return backtracker.run(haystack.url()),
                    _ => passes,
                }
            }
        };
        if is_match { Answer::Yes } else { Answer::No }
    }
}

impl Search {
    pub fn backtracks(&self) -> bool {
        self.backtracker.is_some()
    }

    /// The tests that are cheaper than the DFA.
    #[inline(always)]
    fn may_match<S: Simd>(&self, simd: S, haystack: Haystack) -> bool {
        if haystack.len < self.least_len {
            return false;
        }
        if self.least_slashes >= MANY_SLASHES {
            let mut slashes = 0;
            for start in (0..haystack.len).step_by(64) {
                slashes += haystack.slashes(simd, start).count_ones() as usize;
            }
            if slashes < self.least_slashes {
                return false;
            }
        }
        if let Some(times) = self.repeats_of_a_segment
            && !may_repeat_a_segment(simd, times, haystack)
        {
            return false;
        }
        self.texts.is_match(simd, haystack)
    }
}

/// One thread's states for the patterns that it has verified by their own DFA.
#[derive(Default)]
pub(super) struct VerifierCaches {
    caches: HashMap<PatternId, Box<Cache>>,
    /// Bytes searched since the caches were last weighed.
    searched: usize,
}

impl VerifierCaches {
    fn is_match(&mut self, pattern: PatternId, dfa: &DFA, url: &[u8]) -> bool {
        self.searched += url.len();
        if self.searched > WEIGH_AFTER_BYTES {
            self.searched = 0;
            let bytes: usize = self.caches.values().map(|cache| cache.memory_usage()).sum();
            if bytes > ALL_CACHES_BYTES {
                self.caches.clear();
            }
        }
        let cache = self.caches.entry(pattern).or_insert_with(|| Box::new(dfa.create_cache()));
        let input = Input::new(url).anchored(Anchored::Yes).earliest(true);
        let found = dfa.try_search_fwd(cache, &input);
        found.expect("the DFA has no quit bytes and never gives up").is_some()
    }
}
