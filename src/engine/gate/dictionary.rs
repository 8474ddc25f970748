//! The gate's second step: which literals stand where the filter raised an alarm.
//!
//! A literal's key is up to eight bytes from its window on. Most alarms fall to a test of the key's
//! hash that has no branch; what is left is compared in full.

use fearless_simd::prelude::*;

use super::slab::{Marks, rank};
use crate::engine::bloom::Bloom;
use crate::engine::lines::line_start;
use crate::engine::literals::{END, Literal};
use crate::engine::pile::Pile;
use crate::engine::plan::{ASK, AtomId, Found};
use crate::engine::simd::store;
use crate::engine::stencil::Stencil;

/// A literal this far into a plain line has a character between it and the scheme.
const PAST_SCHEME: u32 = "https://".len() as u32 + 1;
/// The most bytes of a key.
pub(super) const KEY: usize = 8;
/// The bits of a byte that keys keep: both cases of a letter are alike.
const FOLD: u64 = u64::from_le_bytes([0x5f; KEY]);

/// Where a literal must stand in its line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Start,
    /// One that stands earlier is a case for the DFA.
    PastScheme,
    Anywhere,
}

#[derive(Clone)]
struct Entry {
    stencil: Stencil<32>,
    /// How far into the literal its key starts.
    offset: u32,
    place: Place,
    atom: AtomId,
    /// Whether the next entry is of the same run.
    has_next: bool,
}

/// Buffers that are kept from one batch to the next. The piles hold places in the text.
#[derive(Default)]
pub(super) struct Scratch {
    /// Each with its key's cut.
    likely: Pile<(u32, u8)>,
    /// Each with the run of entries that its hash leads to.
    suspects: Pile<(u32, u32)>,
    /// Each with an entry to compare, now and in the next round.
    trials: [Pile<(u32, u32)>; 2],
    /// Each with the entry whose literal starts there.
    hits: Pile<(u32, u32)>,
}

pub(super) struct Dictionary {
    cuts: Box<Cuts>,
    known: Bloom,
    /// The entries by the top bits of their hash, and where each run of them starts.
    entries: Vec<Entry>,
    starts: Vec<u32>,
    shift: u32,
}

/// Keys that start alike are cut to the length of the shortest. This has, by how a key starts,
/// one more than the bits to drop; or 0 if no key starts so.
struct Cuts {
    /// For the keys of under four bytes.
    by_pair: [u8; 0x6000],
    by_four: [u8; 1 << 14],
}

impl Cuts {
    #[inline(always)]
    fn slots(key: u32) -> (usize, usize) {
        let key = key & FOLD as u32;
        (usize::from(key as u16), (key.wrapping_mul(0x9e37_79b1) >> 18) as usize)
    }

    fn allow(&mut self, key: u64, len: usize) {
        let (pair, four) = Cuts::slots(key as u32);
        let raise = |known: &mut u8| *known = (*known).max(1 + 8 * (KEY - len) as u8);
        match len {
            1 => (0..0x60).for_each(|second| raise(&mut self.by_pair[pair | second << 8])),
            2 | 3 => raise(&mut self.by_pair[pair]),
            _ => raise(&mut self.by_four[four]),
        }
    }

    #[inline(always)]
    fn of(&self, key: u32) -> u8 {
        let (pair, four) = Cuts::slots(key);
        self.by_pair[pair].max(self.by_four[four])
    }
}

#[inline(always)]
fn hash(key: u64, cut: u8) -> u64 {
    (key & FOLD).wrapping_shl(u32::from(cut) - 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Dictionary {
    /// Takes each literal with the start of its key, its place, and what to report.
    pub fn new<'l>(words: impl Iterator<Item = (&'l Literal, usize, Place, AtomId)>) -> Dictionary {
        let mut keyed = Vec::new();
        let mut cuts = Box::new(Cuts { by_pair: [0; _], by_four: [0; _] });
        for (literal, offset, place, atom) in words {
            let stencil = Stencil::new(literal);
            let entry = Entry { stencil, offset: offset as u32, place, atom, has_next: false };
            let text = &literal.bytes[offset..literal.bytes.len().min(offset + KEY)];
            let line_ends =
                if text.ends_with(&[END]) { &b"\n\r"[..] } else { &text[text.len() - 1..] };
            for &last in line_ends {
                let mut bytes = [0; KEY];
                bytes[..text.len()].copy_from_slice(text);
                bytes[text.len() - 1] = last;
                let key = u64::from_le_bytes(bytes) & FOLD;
                cuts.allow(key, text.len());
                keyed.push((key, entry.clone()));
            }
        }
        let mut hashed: Vec<_> =
            keyed.into_iter().map(|(key, entry)| (hash(key, cuts.of(key as u32)), entry)).collect();
        hashed.sort_by_key(|(hash, _)| *hash);
        let runs = (8 * hashed.len()).next_power_of_two().max(2);
        let (shift, mut starts) = (64 - runs.ilog2(), vec![0; runs]);
        let known = Bloom::new(hashed.iter().map(|(hash, _)| *hash));
        let mut entries = Vec::new();
        for run in hashed.chunk_by(|a, b| a.0 >> shift == b.0 >> shift) {
            starts[(run[0].0 >> shift) as usize] = entries.len() as u32;
            let marked = (1..)
                .zip(run)
                .map(|(count, (_, entry))| Entry { has_next: count < run.len(), ..entry.clone() });
            entries.extend(marked);
        }
        Dictionary { cuts, known, entries, starts, shift }
    }

    /// Keeps the alarms that may be at a key.
    #[inline(always)]
    pub fn screen(&self, text: &[u8], alarms: &[u32], scratch: &mut Scratch) {
        let (cuts, known, shift) = (&*self.cuts, self.known.tester(), self.shift);
        let key = |position: u32| {
            let bytes = text[position as usize..position as usize + KEY].try_into();
            bytes.map_or(0, u64::from_le_bytes)
        };
        let mut likely = scratch.likely.clear().open(alarms.len());
        for &position in alarms {
            let cut = cuts.of(key(position) as u32);
            likely.offer((position, cut), cut != 0);
        }
        drop(likely);
        let mut suspects = scratch.suspects.open(scratch.likely.len());
        for &(position, cut) in &scratch.likely[..] {
            let hash = hash(key(position), cut);
            suspects.offer((position, (hash >> shift) as u32), known(hash));
        }
    }

    /// Compares the suspects with their literals, and returns how many comparisons that took.
    /// Gives up past `most`, since literals that share a key can all stand at every place.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        most: usize,
        scratch: &mut Scratch,
    ) -> Option<usize> {
        let Scratch { suspects, trials: [trials, later], hits, .. } = scratch;
        let (starts, entries, mut count) = (&self.starts[..], &self.entries[..], 0);
        let mut first = trials.clear().open(suspects.len());
        suspects
            .iter()
            .for_each(|&(position, run)| first.offer((position, starts[run as usize]), true));
        drop(first);
        suspects.clear();
        hits.clear();
        while !trials.is_empty() {
            count = Some(count + trials.len()).filter(|&count| count <= most)?;
            let mut next = later.clear().open(trials.len());
            for (position, index) in trials.iter_mut() {
                let entry = &entries[*index as usize];
                next.offer((*position, *index + 1), entry.has_next);
                // One that would start before the text is compared with what lies past its end.
                store(position, position.wrapping_sub(entry.offset));
            }
            drop(next);
            let mut hits = hits.open(trials.len());
            for &(start, index) in &trials[..] {
                hits.offer(
                    (start, index),
                    entries[index as usize].stencil.fits(simd, text, start as usize),
                );
            }
            std::mem::swap(trials, later);
        }
        Some(count)
    }

    /// Reports the literals that stand where they count, in the lines that have ended.
    #[inline(always)]
    pub fn report(
        &self,
        newlines: &[Marks],
        ends: &[u32],
        scratch: &Scratch,
        found: &mut Pile<Found>,
    ) {
        let (entries, mut found) = (&self.entries[..], found.open(scratch.hits.len()));
        for &(start, entry) in &scratch.hits[..] {
            let (&Entry { place, atom, .. }, line) =
                (&entries[entry as usize], rank(newlines, start));
            let offset = start - line_start(ends, line);
            let is_early = (place == Place::PastScheme) & (offset < PAST_SCHEME);
            let atom = std::hint::select_unpredictable(is_early, ASK, atom);
            let counts = (place != Place::Start) | (offset == 0);
            found.offer(Found { line, atom }, counts & ((line as usize) < ends.len()));
        }
    }
}
