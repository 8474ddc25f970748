//! Settles one pattern on one URL that has the pattern's atoms.

mod echo;
mod glob;

use foldhash::HashMap;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::{Anchored, Input, MatchKind};

pub(super) use echo::Echo;
pub(super) use glob::{Glob, lowered};

use super::nfa::search_nfa;
use crate::pattern::{Answer, Backtracker, Bound, Expr, PatternId};

/// The most bytes of states for one pattern, and for all of a thread's together.
const CACHE_BYTES: usize = 2 << 20;
const ALL_CACHES_BYTES: usize = 64 << 20;

/// A lazy DFA for a regular search, to be run anchored at the start of the URL.
pub(crate) fn lazy_dfa(expr: &Expr) -> DFA {
    let config = DFA::config().match_kind(MatchKind::All).cache_capacity(CACHE_BYTES);
    let built = DFA::builder()
        .configure(config.skip_cache_capacity_check(true))
        .build_from_nfa(search_nfa(expr));
    built.expect("an NFA without word boundaries always makes a lazy DFA")
}

pub(super) enum Check {
    Glob(Glob),
    Search(Box<Search>),
}

pub(super) struct Search {
    least_len: usize,
    least_slashes: usize,
    echo: Option<Echo>,
    /// Exact for a regular pattern. For others it rules out what would backtrack in vain.
    dfa: DFA,
    backtracker: Option<Backtracker>,
}

impl Check {
    pub fn new(expr: &Expr) -> Check {
        Glob::of(expr).map(Check::Glob).unwrap_or_else(|| {
            let over = expr.approximated(Bound::Over);
            let backtracker = (!expr.is_regular()).then(|| Backtracker::new(expr));
            Check::Search(Box::new(Search {
                least_len: over.width().0,
                least_slashes: least_slashes(&over),
                echo: Echo::of(expr),
                dfa: lazy_dfa(&over),
                backtracker,
            }))
        })
    }

    pub fn run(&self, pattern: PatternId, url: &[u8], caches: &mut Caches) -> Answer {
        let (possible, backtracker) = match self {
            Check::Glob(glob) => (glob.matches(url, &mut caches.lower_case), &None),
            Check::Search(search) => {
                let has_slashes = || {
                    search.least_slashes < 8
                        || memchr::memchr_iter(b'/', url).count() >= search.least_slashes
                };
                let passes = url.len() >= search.least_len
                    && has_slashes()
                    && search.echo.is_none_or(|echo| echo.is_in(url));
                (passes && caches.search(pattern, &search.dfa, url), &search.backtracker)
            }
        };
        match backtracker {
            _ if !possible => Answer::No,
            Some(backtracker) => backtracker.run(url),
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
    pub lower_case: Vec<u8>,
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
