//! Holds every path through the engine to an oracle, and checks that each path is really taken.

mod oracle;
mod prefilter;
mod stages;

use std::sync::Arc;

use fearless_simd::Level;

use super::{Counters, MatchSet, Matcher, Searcher, Tuning};
use crate::pattern::regex::{self, Flags, Flavor};
use crate::pattern::{Expr, PatternSet};
use crate::url::{Normalizer, SharedNormalizer};

/// Turns `%20` into `_`.
struct Spaces;

impl Normalizer for Spaces {
    fn name(&self) -> String {
        "spaces".to_owned()
    }

    fn changed_urls(&self) -> String {
        "%20".to_owned()
    }

    fn triggers(&self) -> Vec<String> {
        vec!["%20".to_owned()]
    }

    fn changes_other_scripts(&self) -> bool {
        false
    }

    fn normalize(&self, url: &str, out: &mut String) {
        out.push_str(&url.replace("%20", "_"));
    }
}

/// Every set of vector instructions that this CPU has.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lesser = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lesser = [Some(Level::baseline())];
    lesser.into_iter().flatten().chain([best]).collect()
}

fn java(pattern: &str) -> Expr {
    regex::parse(pattern, Flavor::Java, Flags::default()).unwrap()
}

/// A search, and the normaliser that it reads the URL through.
type Pattern = (Expr, Option<SharedNormalizer>);

fn pattern(expr: &Expr, is_normalized: bool) -> Pattern {
    (expr.tidied(), is_normalized.then(|| SharedNormalizer::new(Spaces)))
}

/// The patterns must all differ.
fn matcher(patterns: &[Pattern], tuning: Tuning, level: Level) -> Arc<Matcher> {
    let mut set = PatternSet::default();
    for (index, (expr, normalizer)) in patterns.iter().enumerate() {
        assert_eq!(set.insert(expr.clone(), normalizer).index(), index);
    }
    Arc::new(Matcher::with_level(Arc::new(set.into_patterns()), tuning, level))
}

/// The numbers of the patterns in a match set; `None` for a line that is no URL.
type Matches = Option<Vec<usize>>;

fn members(searcher: &Searcher, set: MatchSet) -> Matches {
    (set != MatchSet::VOID)
        .then(|| searcher.hits(set).iter().map(|hit| hit.pattern().index()).collect())
}

/// Matches all lines of a text in batches.
fn search(searcher: &mut Searcher, mut text: &[u8]) -> Vec<Matches> {
    let mut found = Vec::new();
    while !text.is_empty() {
        let sets = searcher.match_batch(text).to_vec();
        found.extend(sets.into_iter().map(|set| members(searcher, set)));
        text = &text[searcher.lines().text_len()..];
    }
    found
}

/// The same on a searcher of its own, with the work that it took.
fn search_counting(matcher: &Arc<Matcher>, text: &str) -> (Vec<Matches>, Counters) {
    let found = search(&mut Searcher::new(matcher.clone()), text.as_bytes());
    (found, matcher.counters())
}
