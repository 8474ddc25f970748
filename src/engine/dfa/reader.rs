//! One thread's DFA with its lanes: lines in, and a set of atoms for each out.
//!
//! The lanes take as many lines as fit them. A line that meets a state which is not built yet, and a
//! text that is too short for the lanes, is read by itself.

use std::sync::Arc;

use fearless_simd::Level;

use super::lanes::{LEAST_LANE_BYTES, Lanes};
use super::{AtomSet, Automaton, Dfa};
use crate::engine::atom::AtomId;
use crate::engine::lines::Lines;
use crate::engine::sets::Sets;
use crate::engine::tuning::Tuning;

/// The lines in a batch that are read one by one. After a line that is too long for a lane they are
/// few, so that the lanes soon take over again.
const SINGLE_LINES: usize = 256;
const LONG_LINES: usize = 4;

pub(in crate::engine) struct DfaReader {
    dfa: Dfa,
    /// `None` if they are switched off.
    lanes: Option<Lanes>,
    /// The lines that the lanes have read.
    pub by_lanes: u64,
    /// One batch of a longer text.
    lines: Lines,
    sets: Vec<AtomSet>,
}

impl DfaReader {
    pub fn new(automaton: Arc<Automaton>, level: Level, tuning: Tuning) -> DfaReader {
        DfaReader {
            dfa: Dfa::new(automaton, tuning.cache_bytes),
            lanes: tuning.lanes.then(|| Lanes::new(level)),
            by_lanes: 0,
            lines: Lines::default(),
            sets: Vec::new(),
        }
    }

    /// The sets of atoms that it has met.
    #[inline]
    pub fn atom_sets(&self) -> &Sets<AtomId> {
        &self.dfa.atom_sets
    }

    #[inline]
    pub fn atom_sets_mut(&mut self) -> &mut Sets<AtomId> {
        &mut self.dfa.atom_sets
    }

    /// The atoms in one line, which ends in its newline.
    #[inline]
    pub fn read_line(&mut self, line: &[u8]) -> AtomSet {
        self.dfa.atoms_in(line)
    }

    /// Gives the ends and the atoms of some of the first lines of `text`, which ends in a newline.
    pub fn read_batch(&mut self, text: &[u8], lines: &mut Lines, sets: &mut Vec<AtomSet>) {
        let mut most = SINGLE_LINES;
        sets.clear();
        if let Some(lanes) = self.lanes.as_mut().filter(|_| text.len() >= LEAST_LANE_BYTES) {
            lanes.walk(&mut self.dfa, text, &mut lines.ends, sets);
            self.by_lanes += sets.len() as u64;
            most = LONG_LINES;
        }
        if sets.is_empty() {
            lines.ends.clear();
            lines.ends.extend(memchr::memchr_iter(b'\n', text).take(most).map(|end| end as u32));
            sets.resize(lines.len(), AtomSet::VOID);
        }
        for (line, set) in sets.iter_mut().enumerate() {
            if *set == AtomSet::VOID {
                let span = lines.span(line);
                *set = self.dfa.atoms_in(&text[span.start..=span.end]);
            }
        }
    }

    /// Gives the atoms of all lines of `text`.
    pub fn read_all(&mut self, mut text: &[u8], all: &mut Vec<AtomSet>) {
        let mut lines = std::mem::take(&mut self.lines);
        let mut sets = std::mem::take(&mut self.sets);
        all.clear();
        while !text.is_empty() {
            self.read_batch(text, &mut lines, &mut sets);
            all.extend_from_slice(&sets);
            text = &text[lines.text_len()..];
        }
        self.lines = lines;
        self.sets = sets;
    }
}
