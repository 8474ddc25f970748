//! One thread's way from lines to their sets of atoms: by the prefilter, the DFA and the prefix table.
//!
//! Take the atom `\.pdf$` and a batch of three lines. Each starts with the set {URL}.
//!
//! | Line | The prefilter reports | Its set in the end |
//! |---|---|---|
//! | `http://h/a` | nothing | {URL} |
//! | `http://h/a.pdf` | the atom | {URL, `\.pdf$`} |
//! | `ftp://h/b.pdf` | that the line is not plain | {URL, `\.pdf$`}, from the DFA |
//!
//! The lines for the DFA are copied side by side, so that it reads nothing else. Where there is no
//! prefilter, or it does not pay, the DFA reads the whole batch.

use super::atom::{AtomId, Found};
use super::counters::Counters;
use super::dfa::{AtomSet, Dfa, LEAST_LANE_BYTES, Lanes};
use super::keys::PrefixScratch;
use super::lines::Lines;
use super::matcher::Matcher;
use super::prefilter::{LineReport, Prefilter, PrefilterScratch};
use super::rarity::LogSample;
use super::selection::Selection;
use super::sets::Sets;

/// Less text than this is not worth setting the prefilter going.
const LEAST_PREFILTERED: usize = 512;
/// A shorter batch says nothing about whether the prefilter pays.
const LEAST_JUDGED: usize = 1 << 14;
/// The batches without the prefilter after one in which it did not pay, so that trying costs 1% at most.
const PAUSE_BATCHES: u32 = 100;
/// How many look-ups ahead the cache is warmed: enough to cover one trip to memory.
const PREFETCH_DISTANCE: usize = 16;
/// The lines in a batch that the DFA reads one by one. After a line that is too long for a lane it
/// takes few, so that the lanes soon take over again.
const SINGLE_LINES: usize = 256;
const LONG_LINES: usize = 4;

/// Lines, each with its set of atoms.
#[derive(Default)]
pub(super) struct AtomLines {
    pub lines: Lines,
    pub sets: Vec<AtomSet>,
}

pub(super) struct Finder {
    dfa: Dfa,
    lanes: Lanes,
    prefixes: Selection<Found<AtomId>>,
    prefix_scratch: PrefixScratch,
    /// Made for the first long text, and taken out while it is in use.
    prefiltering: Option<Box<Prefiltering>>,
    pub counters: Counters,
}

#[derive(Default)]
struct Prefiltering {
    sample: LogSample,
    scratch: PrefilterScratch,
    reports: Selection<Found<LineReport>>,
    /// The numbers of the lines that are left to the DFA, their text side by side, and its answers.
    left_lines: Vec<u32>,
    left_text: Vec<u8>,
    left_atoms: AtomLines,
    /// How many batches go by before the prefilter is tried again.
    pause: u32,
}

impl Finder {
    pub fn new(matcher: &Matcher) -> Finder {
        Finder {
            dfa: Dfa::new(matcher.automaton.clone(), matcher.tuning.cache_bytes),
            lanes: Lanes::new(matcher.level),
            prefixes: Selection::default(),
            prefix_scratch: PrefixScratch::default(),
            prefiltering: None,
            counters: Counters::default(),
        }
    }

    /// The sets of atoms that it has met.
    pub fn atom_sets(&self) -> &Sets<AtomId> {
        &self.dfa.atom_sets
    }

    /// Fills `batch` with some of the first lines of `text`, which ends in a newline, and with their atoms.
    pub fn find(&mut self, matcher: &Matcher, text: &[u8], batch: &mut AtomLines) {
        debug_assert_eq!(text.last(), Some(&b'\n'));
        let mut is_done = false;
        if text.len() >= LEAST_PREFILTERED {
            let mut state = self.prefiltering.take().unwrap_or_default();
            is_done = self.find_by_prefilter(matcher, &mut state, text, batch);
            self.prefiltering = Some(state);
        }
        if !is_done {
            self.find_by_dfa(matcher, text, batch);
        }
        debug_assert!(!batch.sets.is_empty() && batch.sets.len() == batch.lines.len());
    }

    /// The atoms of the one line that `text` starts with, whose newline is at `end`.
    #[inline]
    pub fn find_in_line(&mut self, matcher: &Matcher, text: &[u8], end: usize) -> AtomSet {
        self.counters.dfa += 1;
        let mut sets = [self.dfa.atoms_in(&text[..=end])];
        self.add_prefixes(matcher, text, &[end as u32], &mut sets);
        sets[0]
    }

    /// Returns false if the prefilter cannot serve, and then the batch is still to be done.
    fn find_by_prefilter(
        &mut self,
        matcher: &Matcher,
        state: &mut Prefiltering,
        text: &[u8],
        batch: &mut AtomLines,
    ) -> bool {
        state.pause = state.pause.saturating_sub(1);
        if state.pause > 0 {
            return false;
        }
        let Some(prefilter) = matcher.prefilter(text, &mut state.sample) else { return false };
        let ends = &mut batch.lines.ends;
        let Some(cycles) =
            prefilter.search(matcher.level, text, ends, &mut state.scratch, &mut state.reports)
        else {
            state.pause = PAUSE_BATCHES;
            return false;
        };
        if ends.is_empty() {
            return false;
        }
        self.counters.prefilter += ends.len() as u64;
        batch.sets.clear();
        batch.sets.resize(ends.len(), self.dfa.atom_sets.with(AtomSet::EMPTY, AtomId::URL));
        self.add_prefixes(matcher, text, ends, &mut batch.sets);
        self.add_reports(matcher, prefilter, state, text, batch);

        let mut rest = &state.left_text[..];
        let mut numbers = state.left_lines.iter();
        while !rest.is_empty() {
            self.find_by_dfa(matcher, rest, &mut state.left_atoms);
            for (&set, &line) in state.left_atoms.sets.iter().zip(&mut numbers) {
                batch.sets[line as usize] = set;
            }
            rest = &rest[state.left_atoms.lines.text_len()..];
        }

        let bytes = batch.lines.text_len();
        let dfa_cycles = cycles_a_byte(matcher) * (bytes - state.left_text.len());
        if bytes >= LEAST_JUDGED && cycles > dfa_cycles {
            state.pause = PAUSE_BATCHES;
        }
        true
    }

    /// Adds the atoms that the prefilter found, and sets aside the lines that it leaves to the DFA.
    fn add_reports(
        &mut self,
        matcher: &Matcher,
        prefilter: &Prefilter,
        state: &mut Prefiltering,
        text: &[u8],
        batch: &mut AtomLines,
    ) {
        let atom_sets = &mut self.dfa.atom_sets;
        state.left_lines.clear();
        state.left_text.clear();
        for (index, &Found { line, what: report }) in state.reports.iter().enumerate() {
            prefetch_ahead(atom_sets, &state.reports, index, &batch.sets);
            let before = batch.sets[line as usize];
            batch.sets[line as usize] =
                atom_sets.with_some(before, bytemuck::cast(report), |known| {
                    let mut atoms = prefilter.atoms(report)?;
                    atoms.retain(|&atom| matcher.plan.matters(atom, known));
                    Some(atoms)
                });
            // A void set shows that the line has already been set aside.
            if report == LineReport::ASK_DFA && before != AtomSet::VOID {
                let span = batch.lines.span(line as usize);
                state.left_lines.push(line);
                state.left_text.extend_from_slice(&text[span.start..=span.end]);
            }
        }
    }

    #[inline]
    fn add_prefixes(&mut self, matcher: &Matcher, text: &[u8], ends: &[u32], sets: &mut [AtomSet]) {
        let Some(table) = &matcher.plan.prefixes else { return };
        self.counters.prefix_lookups += ends.len() as u64;
        table.look_up(matcher.level, text, ends, &mut self.prefix_scratch, self.prefixes.clear());
        for (index, &Found { line, what: atom }) in self.prefixes.iter().enumerate() {
            prefetch_ahead(&self.dfa.atom_sets, &self.prefixes, index, sets);
            let set = &mut sets[line as usize];
            *set = self.dfa.atom_sets.with(*set, atom);
        }
    }

    fn find_by_dfa(&mut self, matcher: &Matcher, text: &[u8], batch: &mut AtomLines) {
        let AtomLines { lines, sets } = batch;
        let uses_lanes = matcher.tuning.lanes && text.len() >= LEAST_LANE_BYTES;
        if uses_lanes {
            self.lanes.walk(&mut self.dfa, text, &mut lines.ends, sets);
            self.counters.lanes += sets.len() as u64;
        }
        if !uses_lanes || sets.is_empty() {
            let most = if uses_lanes { LONG_LINES } else { SINGLE_LINES };
            lines.ends.clear();
            lines.ends.extend(memchr::memchr_iter(b'\n', text).take(most).map(|end| end as u32));
            sets.clear();
            sets.resize(lines.len(), AtomSet::VOID);
        }
        // These lines met a state that is not built yet, or have not been read at all.
        for (line, set) in sets.iter_mut().enumerate() {
            if *set == AtomSet::VOID {
                let span = lines.span(line);
                *set = self.dfa.atoms_in(&text[span.start..=span.end]);
            }
        }
        self.counters.dfa += sets.len() as u64;
        self.add_prefixes(matcher, text, &lines.ends, sets);
    }
}

/// About what the DFA takes. The more atoms, the more states, and the more often a step misses the cache.
fn cycles_a_byte(matcher: &Matcher) -> usize {
    3 + matcher.plan.dfa_atoms.len().min(10_000) / 200
}

#[inline(always)]
fn prefetch_ahead<T: bytemuck::Pod>(
    atom_sets: &Sets<AtomId>,
    found: &[Found<T>],
    index: usize,
    sets: &[AtomSet],
) {
    if let Some(later) = found.get(index + PREFETCH_DISTANCE)
        && atom_sets.is_large()
    {
        atom_sets.prefetch(sets[later.line as usize], bytemuck::cast(later.what));
    }
}
