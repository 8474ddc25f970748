//! The prefilter's second step: which literals stand where [`Teddy`](super::teddy::Teddy) raised an alarm.
//!
//! A literal's *key* is up to eight bytes from its window on. For `/calendar/` with the window `lend`,
//! that is `lendar/`. At an alarm, the text's first bytes say how long a key that starts so is: 7. Those
//! 7 bytes are hashed, and most false alarms fall to a Bloom filter. At the others, the literals with
//! that hash are compared in full, here from 3 bytes before the alarm.

use fearless_simd::prelude::*;

use super::slab::{Marks, rank};
use super::sought::{LineReport, Position};
use super::teddy::KEY_BYTES;
use crate::engine::atom::Found;
use crate::engine::bloom::Bloom;
use crate::engine::lines::line_start;
use crate::engine::packed_literal::PackedLiteral;
use crate::engine::selection::Selection;
use crate::engine::simd::{GOLDEN_RATIO, GOLDEN_RATIO_32, store};
use crate::pattern::required::Literal;

/// A literal this far into a plain line has a character between it and the scheme.
const PAST_SCHEME: u32 = "https://".len() as u32 + 1;
/// The bits of a byte that keys keep: both cases of a letter are alike, and no byte is above 0x5f.
const FOLD: u64 = u64::from_le_bytes([0x5f; KEY_BYTES]);

/// A literal to look for.
pub(super) struct Word<'l> {
    pub literal: &'l Literal,
    pub key_start: usize,
    pub position: Position,
    pub report: LineReport,
}

#[derive(Clone)]
struct PackedWord {
    literal: PackedLiteral,
    key_start: u32,
    position: Position,
    report: LineReport,
    /// Whether the next word is in the same slot of the hash table.
    has_next: bool,
}

/// Buffers that are kept from one batch to the next. Each item starts with a place in the text.
#[derive(Default)]
pub(super) struct DictionaryScratch {
    /// Alarms where some key starts alike.
    likely: Selection<(u32, KeyLength)>,
    /// Those whose hash is known, each with its slot.
    suspects: Selection<(u32, u32)>,
    /// Each with a word to compare, now and in the next round.
    comparisons: [Selection<(u32, u32)>; 2],
    /// Each with the word that starts there.
    hits: Selection<(u32, u32)>,
}

pub(super) struct Dictionary {
    lengths: Box<KeyLengths>,
    known: Bloom,
    /// The words in the order of their hashes, and by the top bits of a hash the first that has those.
    words: Vec<PackedWord>,
    slots: Vec<u32>,
    shift: u32,
}

/// The length of a key, held as one more than the bits by which a word is shifted to drop the rest.
///
/// So a shorter key has the greater value, and zero is free to mean that there is no key.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct KeyLength(u8);

impl KeyLength {
    const NONE: KeyLength = KeyLength(0);

    fn new(bytes: usize) -> KeyLength {
        debug_assert!((1..=KEY_BYTES).contains(&bytes));
        KeyLength(1 + 8 * (KEY_BYTES - bytes) as u8)
    }

    /// The hash of so many of the first bytes of `text`.
    #[inline(always)]
    fn hash(self, text: u64) -> u64 {
        (text & FOLD).wrapping_shl(u32::from(self.0) - 1).wrapping_mul(GOLDEN_RATIO)
    }
}

/// By how a text starts, how much of it to hash. Keys that start alike are all cut to the shortest.
struct KeyLengths {
    /// For the keys of under four bytes, by their first two.
    by_pair: [KeyLength; 0x6000],
    /// For the others, by a hash of their first four.
    by_four: [KeyLength; 1 << 14],
}

impl KeyLengths {
    #[inline(always)]
    fn slots(text: u64) -> (usize, usize) {
        let start = (text & FOLD) as u32;
        (usize::from(start as u16), (start.wrapping_mul(GOLDEN_RATIO_32) >> 18) as usize)
    }

    fn add(&mut self, key: u64, bytes: usize) {
        let (pair, four) = KeyLengths::slots(key);
        let shorten = |known: &mut KeyLength| *known = KeyLength::new(bytes).max(*known);
        match bytes {
            1 => (0..0x60).for_each(|second| shorten(&mut self.by_pair[pair | second << 8])),
            2 | 3 => shorten(&mut self.by_pair[pair]),
            _ => shorten(&mut self.by_four[four]),
        }
    }

    #[inline(always)]
    fn of(&self, text: u64) -> KeyLength {
        let (pair, four) = KeyLengths::slots(text);
        KeyLength(self.by_pair[pair].0.max(self.by_four[four].0))
    }
}

impl Dictionary {
    pub fn new<'l>(words: impl Iterator<Item = Word<'l>>) -> Dictionary {
        let mut lengths =
            Box::new(KeyLengths { by_pair: [KeyLength::NONE; _], by_four: [KeyLength::NONE; _] });
        let mut keyed = Vec::new();
        for Word { literal, key_start, position, report } in words {
            let text = &literal.bytes[key_start..literal.bytes.len().min(key_start + KEY_BYTES)];
            let literal = PackedLiteral::new(literal);
            let word = PackedWord {
                literal,
                key_start: key_start as u32,
                position,
                report,
                has_next: false,
            };
            // A key with the end of the line has two spellings.
            let last_bytes = if text.ends_with(&[Literal::END]) {
                &b"\n\r"[..]
            } else {
                &text[text.len() - 1..]
            };
            for &last in last_bytes {
                let mut bytes = [0; KEY_BYTES];
                bytes[..text.len()].copy_from_slice(text);
                bytes[text.len() - 1] = last;
                let key = u64::from_le_bytes(bytes);
                lengths.add(key, text.len());
                keyed.push((key, word.clone()));
            }
        }
        let mut hashed: Vec<_> =
            keyed.into_iter().map(|(key, word)| (lengths.of(key).hash(key), word)).collect();
        hashed.sort_by_key(|(hash, _)| *hash);
        let known = Bloom::new(hashed.iter().map(|(hash, _)| *hash));
        // With eight slots for each word, few words share one unless they share their key.
        let mut slots = vec![0; (8 * hashed.len()).next_power_of_two().max(2)];
        let shift = 64 - slots.len().ilog2();
        let mut words = Vec::new();
        for run in hashed.chunk_by(|a, b| a.0 >> shift == b.0 >> shift) {
            slots[(run[0].0 >> shift) as usize] = words.len() as u32;
            for (index, (_, word)) in run.iter().enumerate() {
                words.push(PackedWord { has_next: index + 1 < run.len(), ..word.clone() });
            }
        }
        Dictionary { lengths, known, words, slots, shift }
    }

    /// Keeps the alarms that may be at a key.
    #[inline(always)]
    pub fn screen(&self, text: &[u8], alarms: &[u32], scratch: &mut DictionaryScratch) {
        // As local values, these stay in registers.
        let lengths = &*self.lengths;
        let known = self.known.tester();
        let shift = self.shift;
        let text_at = |place: u32| {
            let bytes = text[place as usize..place as usize + KEY_BYTES].try_into();
            bytes.map_or(0, u64::from_le_bytes)
        };
        let mut likely = scratch.likely.clear().writer(alarms.len());
        for &place in alarms {
            let length = lengths.of(text_at(place));
            likely.offer((place, length), length != KeyLength::NONE);
        }
        drop(likely);
        let mut suspects = scratch.suspects.writer(scratch.likely.len());
        for &(place, length) in &scratch.likely[..] {
            let hash = length.hash(text_at(place));
            suspects.offer((place, (hash >> shift) as u32), known(hash));
        }
    }

    /// Compares the suspects with their literals, and returns how many comparisons that took.
    ///
    /// It gives up past `most`, since literals that share a key can all stand at every place.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        most: usize,
        scratch: &mut DictionaryScratch,
    ) -> Option<usize> {
        let DictionaryScratch { suspects, comparisons: [round, later], hits, .. } = scratch;
        let slots = &self.slots[..];
        let words = &self.words[..];
        let mut first = round.clear().writer(suspects.len());
        for &(place, slot) in &suspects[..] {
            first.offer((place, slots[slot as usize]), true);
        }
        drop(first);
        suspects.clear();
        hits.clear();
        let mut count = 0;
        while !round.is_empty() {
            count += round.len();
            if count > most {
                return None;
            }
            let mut next = later.clear().writer(round.len());
            for (place, index) in round.iter_mut() {
                let word = &words[*index as usize];
                next.offer((*place, *index + 1), word.has_next);
                // One that would start before the text is compared with what lies past its end.
                store(place, place.wrapping_sub(word.key_start));
            }
            drop(next);
            let mut hits = hits.writer(round.len());
            for &(start, index) in &round[..] {
                hits.offer(
                    (start, index),
                    words[index as usize].literal.is_at(simd, text, start as usize),
                );
            }
            std::mem::swap(round, later);
        }
        Some(count)
    }

    /// Reports the literals that stand where they count, in the lines that have ended.
    #[inline(always)]
    pub fn report(
        &self,
        newlines: &[Marks],
        ends: &[u32],
        scratch: &DictionaryScratch,
        reports: &mut Selection<Found<LineReport>>,
    ) {
        let words = &self.words[..];
        let mut reports = reports.writer(scratch.hits.len());
        for &(start, index) in &scratch.hits[..] {
            let PackedWord { position, report, .. } = words[index as usize];
            let line = rank(newlines, start);
            let offset = start - line_start(ends, line);
            // `&` and `|` in place of `&&` and `||` keep branches out of the loop.
            let is_early = (position == Position::PastScheme) & (offset < PAST_SCHEME);
            let what = std::hint::select_unpredictable(is_early, LineReport::ASK_DFA, report);
            let counts = (position != Position::Start) | (offset == 0);
            reports.offer(Found { line, what }, counts & ((line as usize) < ends.len()));
        }
    }
}
