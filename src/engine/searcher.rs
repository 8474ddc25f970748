//! One thread's way from lines to match sets: their atoms first, and then the candidates verified.
//!
//! Take the patterns `\.pdf$` and `/print/.*\?id=`, and the line `http://h/print/?id=a.pdf`. Its set of
//! atoms implies that the first pattern matches and that the second is a candidate. That is worked
//! out once for the set. The candidate is then verified on this line, and added.
//!
//! A line with blanks around it, with stray bytes, or that a normaliser may change is matched a second
//! time in its new spelling.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x4};
use foldhash::HashMap;

use super::atom::AtomId;
use super::dfa::AtomSet;
use super::finder::{AtomLines, Finder};
use super::lines::Lines;
use super::matcher::Matcher;
use super::sets::{SetId, Sets};
use super::simd::set_bits;
use super::verify::{Haystack, VerifierCaches};
use crate::pattern::{Answer, Hit, PatternId};
use crate::url::{self, SharedNormalizer};

/// The patterns that match a line. It is void if the line is no URL.
pub(crate) type MatchSet = SetId<Hit>;

/// Stands in for a match set that the line's atoms alone do not settle.
const UNSETTLED: MatchSet = SetId::new(u32::MAX);
/// Vector code may load this much past a line's end. Without the room it must copy the line's tail.
const LOAD_MARGIN: usize = 64;

/// What each pattern adds to the budget for sets, so that every rule of a long list can have its own.
const BYTES_A_PATTERN: usize = 64;

/// What a set of atoms implies for a line.
struct Implication {
    /// The patterns that surely match, or the void if the line is no URL as it stands.
    sure: MatchSet,
    candidates: Box<[PatternId]>,
    is_unnormalized: bool,
}

pub(crate) struct Searcher {
    matcher: Arc<Matcher>,
    state: State,
    batch: AtomLines,
    /// The match set of each line of the batch.
    sets: Vec<MatchSet>,
    /// One URL as a line, with a margin after it.
    single: Vec<u8>,
}

/// All that is changed while a line is settled.
struct State {
    finder: Finder,
    /// By set of atoms: what it implies, and the match set if that is all.
    implications: Vec<Implication>,
    settled: Vec<MatchSet>,
    match_sets: Sets<Hit>,
    /// By a match set and the number of a normaliser: the members that read that spelling.
    of_normalizer: HashMap<(MatchSet, usize), MatchSet>,
    caches: VerifierCaches,
    /// The lines of the batch that must be respelt.
    odd_lines: Vec<usize>,
    respelling: Respelling,
}

/// The new spellings side by side, their atoms, and their match sets.
#[derive(Default)]
struct Respelling {
    text: String,
    batch: AtomLines,
    respelt: Vec<MatchSet>,
}

impl Searcher {
    pub fn new(matcher: Arc<Matcher>) -> Searcher {
        let state = State {
            finder: Finder::new(&matcher),
            implications: Vec::new(),
            settled: Vec::new(),
            match_sets: Sets::new(),
            of_normalizer: HashMap::default(),
            caches: VerifierCaches::default(),
            odd_lines: Vec::new(),
            respelling: Respelling::default(),
        };
        Searcher {
            matcher,
            state,
            batch: AtomLines::default(),
            sets: Vec::new(),
            single: Vec::new(),
        }
    }

    /// Says that megabytes of URLs are coming, so that the prefilter need not wait to see them.
    pub fn expect_long_log(&mut self) {
        self.state.finder.expect_long_log();
    }

    /// The members of a match set, in the order of their patterns.
    pub fn hits(&self, set: MatchSet) -> &[Hit] {
        debug_assert!(set != MatchSet::VOID);
        self.state.match_sets.get(set)
    }

    /// One more than the highest id of a match set so far.
    pub fn set_count(&self) -> usize {
        self.state.match_sets.len()
    }

    /// Whether the sets have outgrown their budget, so that the owner should take a new searcher.
    #[inline]
    pub fn is_full(&self) -> bool {
        let State { finder, implications, match_sets, .. } = &self.state;
        let bytes = match_sets.bytes() + finder.atom_sets().bytes() + 64 * implications.len();
        bytes
            > self.matcher.tuning.cache_bytes / 2 + BYTES_A_PATTERN * self.matcher.patterns().len()
    }

    /// The lines of the last batch.
    pub fn lines(&self) -> &Lines {
        &self.batch.lines
    }

    /// Matches a cache-sized batch of the first lines of `text`, which ends in a newline.
    pub fn match_batch(&mut self, text: &[u8]) -> &[MatchSet] {
        self.match_all_but_keys(text);
        let Searcher { matcher, state, batch, sets, .. } = self;
        state.match_sets.add_each(&batch.keys, sets, certain);
        // Any line may end in a carriage return.
        batch.lines.padding = 1;
        for &line in &state.odd_lines {
            let bytes = &text[batch.lines.span(line)];
            batch.lines.padding = batch.lines.padding.max(bytes.len() - bytes.trim_ascii().len());
        }
        if !state.odd_lines.is_empty() {
            state.match_odd_lines(matcher, |line| &text[batch.lines.span(line)], sets);
        }
        debug_assert!(!sets.contains(&UNSETTLED));
        sets
    }

    /// The same with the keys that the tables found left out of the sets, and listed by their line.
    ///
    /// So a million lines with a key each need no million sets. A line that must be respelt gets the void.
    pub fn match_batch_apart(
        &mut self,
        text: &[u8],
    ) -> (&[MatchSet], impl Iterator<Item = (usize, PatternId)>) {
        self.match_all_but_keys(text);
        (&self.sets, self.batch.keys.iter().map(|key| (key.line as usize, key.what)))
    }

    /// Leaves the void for the odd lines.
    fn match_all_but_keys(&mut self, text: &[u8]) {
        let Searcher { matcher, state, batch, sets, .. } = self;
        state.finder.find(matcher, text, batch);
        state.finder.counters.lines += batch.sets.len() as u64;
        state.learn_new_atom_sets(matcher);
        sets.clear();
        sets.extend(batch.sets.iter().map(|atoms| state.settled[atoms.index()]));

        state.odd_lines.clear();
        for first in (0..sets.len()).step_by(64) {
            for line in set_bits(unsettled(&sets[first..])).map(|place| first + place) {
                let settled =
                    state.settle(matcher, batch.sets[line], text, batch.lines.span(line), false);
                if settled.is_none() {
                    state.odd_lines.push(line);
                }
                sets[line] = settled.unwrap_or(MatchSet::VOID);
            }
        }
    }

    /// Matches one URL by itself. That allocates nothing once its states and sets have been met.
    #[inline]
    pub fn match_url(&mut self, url: &[u8]) -> MatchSet {
        let Searcher { matcher, state, batch, single, .. } = self;
        let url = url.trim_ascii();
        if memchr::memchr(b'\n', url).is_some() {
            return MatchSet::VOID;
        }
        single.clear();
        single.extend_from_slice(url);
        single.extend_from_slice(&[b'\n'; LOAD_MARGIN]);
        state.finder.find_in_line(matcher, single, url.len(), batch);
        state.finder.counters.lines += 1;
        state.learn_new_atom_sets(matcher);
        let atoms = batch.sets[0];
        let settled = Some(state.settled[atoms.index()]).filter(|&set| set != UNSETTLED);
        let settled = settled.or_else(|| state.settle(matcher, atoms, single, 0..url.len(), false));
        let mut sets = [settled.unwrap_or(MatchSet::VOID)];
        if settled.is_some() {
            state.match_sets.add_each(&batch.keys, &mut sets, certain);
        } else {
            state.odd_lines.clear();
            state.odd_lines.push(0);
            state.match_odd_lines(matcher, |_| url, &mut sets);
        }
        sets[0]
    }
}

impl Drop for Searcher {
    fn drop(&mut self) {
        self.matcher.count(self.state.finder.counters);
    }
}

impl State {
    /// The match set of a line with these atoms; `None` if the line must be respelt first.
    fn settle(
        &mut self,
        matcher: &Matcher,
        atoms: AtomSet,
        text: &[u8],
        line: Range<usize>,
        is_respelt: bool,
    ) -> Option<MatchSet> {
        let implication = &self.implications[atoms.index()];
        if implication.sure == MatchSet::VOID || (implication.is_unnormalized && !is_respelt) {
            return None;
        }
        let len = line.len() - usize::from(text[line.clone()].ends_with(b"\r"));
        let haystack = Haystack { text: &text[line.start..], len };
        let mut set = implication.sure;
        self.finder.counters.verifications += implication.candidates.len() as u64;
        for &pattern in &implication.candidates {
            let verifier = matcher.verifier(pattern);
            let answer = dispatch!(matcher.level, simd => verifier.run(simd, pattern, haystack, &mut self.caches));
            if answer != Answer::No {
                set = self.match_sets.with(set, Hit::new(pattern, answer == Answer::Yes));
            }
        }
        Some(set)
    }

    /// Matches the odd lines again, once in each spelling that some pattern reads.
    fn match_odd_lines<'t>(
        &mut self,
        matcher: &Matcher,
        bytes_of: impl Fn(usize) -> &'t [u8],
        sets: &mut [MatchSet],
    ) {
        let normalizers = match matcher.normalizers() {
            // Even with no pattern, a line must be trimmed to tell whether it is a URL.
            [] => &[None],
            normalizers => normalizers,
        };
        self.finder.counters.respelt += self.odd_lines.len() as u64;
        let Respelling { mut text, mut batch, mut respelt } = std::mem::take(&mut self.respelling);
        self.odd_lines.iter().for_each(|&line| sets[line] = MatchSet::EMPTY);
        for (number, normalizer) in normalizers.iter().enumerate() {
            text.clear();
            for &line in &self.odd_lines {
                respell(bytes_of(line), normalizer.as_ref(), &mut text);
            }
            let mut rest = text.as_bytes();
            let mut done = 0;
            while !rest.is_empty() {
                self.finder.find(matcher, rest, &mut batch);
                self.learn_new_atom_sets(matcher);
                respelt.clear();
                for (span, &atoms) in batch.lines.spans().zip(&batch.sets) {
                    respelt.push(
                        self.settle(matcher, atoms, rest, span, true).unwrap_or(MatchSet::VOID),
                    );
                }
                self.match_sets.add_each(&batch.keys, &mut respelt, certain);
                for mut set in respelt.iter().copied() {
                    if normalizers.len() > 1 && set != MatchSet::VOID {
                        set = self.only_of_normalizer(matcher, set, number);
                    }
                    let line = self.odd_lines[done];
                    sets[line] = self.match_sets.union(sets[line], set);
                    done += 1;
                }
                rest = &rest[batch.lines.text_len()..];
            }
        }
        self.respelling = Respelling { text, batch, respelt };
    }

    fn only_of_normalizer(&mut self, matcher: &Matcher, set: MatchSet, number: usize) -> MatchSet {
        *self.of_normalizer.entry((set, number)).or_insert_with(|| {
            let normalizer = &matcher.normalizers()[number];
            let mut hits = self.match_sets.get(set).to_vec();
            hits.retain(|hit| matcher.patterns().normalizer(hit.pattern()) == normalizer);
            self.match_sets.intern(&mut hits)
        })
    }

    #[inline]
    fn learn_new_atom_sets(&mut self, matcher: &Matcher) {
        while self.implications.len() < self.finder.atom_sets().len() {
            self.learn_next_atom_set(matcher);
        }
    }

    fn learn_next_atom_set(&mut self, matcher: &Matcher) {
        let atoms = self.finder.atom_sets().get(AtomSet::new(self.implications.len() as u32));
        let is_unnormalized = atoms.contains(&AtomId::UNNORMALIZED);
        let mut sure = MatchSet::VOID;
        let mut candidates = Vec::new();
        if atoms.first() == Some(&AtomId::URL) {
            let mut hits = Vec::new();
            for (pattern, is_sure) in matcher.plan.candidates(atoms) {
                if is_sure {
                    hits.push(Hit::new(pattern, true));
                } else {
                    candidates.push(pattern);
                }
            }
            candidates.sort_unstable();
            candidates.dedup();
            sure = self.match_sets.intern(&mut hits);
        }
        let is_settled = sure != MatchSet::VOID && candidates.is_empty() && !is_unnormalized;
        self.settled.push(if is_settled { sure } else { UNSETTLED });
        self.implications.push(Implication {
            sure,
            candidates: candidates.into(),
            is_unnormalized,
        });
    }
}

fn certain(key: PatternId) -> Hit {
    Hit::new(key, true)
}

/// Appends a line as patterns expect it: trimmed, valid UTF-8, and normalised.
fn respell(line: &[u8], normalizer: Option<&SharedNormalizer>, out: &mut String) {
    let url = url::decoded(line);
    let start = out.len();
    match normalizer {
        Some(normalizer) if url::is_url(&url) => normalizer.normalize(&url, out),
        _ => out.push_str(&url),
    }
    // A normaliser that decodes `%0A` gives no URL, and must not give two lines either.
    if memchr::memchr(b'\n', &out.as_bytes()[start..]).is_some() {
        out.truncate(start);
    }
    out.push('\n');
}

/// A bit for each of the first 64 sets that is unsettled.
fn unsettled(sets: &[MatchSet]) -> u64 {
    let ids: &[u32] = bytemuck::cast_slice(&sets[..sets.len().min(64)]);
    let (fours, rest) = ids.as_chunks::<4>();
    let mut mask = 0;
    for &id in rest.iter().rev() {
        mask = mask << 1 | u64::from(id == UNSETTLED.0);
    }
    dispatch!(Level::baseline(), simd => {
        for four in fours.iter().rev() {
            mask = mask << 4 | u32x4::from_slice(simd, four).simd_eq(UNSETTLED.0).to_bitmask();
        }
        mask
    })
}
