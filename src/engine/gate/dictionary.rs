//! The gate's second step: which literals stand where the filter raised an alarm.
//!
//! A literal's key is up to eight bytes from its window on. Most alarms fall to a test of the key's
//! hash that has no branch; what is left is compared in full.

use fearless_simd::prelude::*;

use crate::engine::bloom::Bloom;
use crate::engine::literals::{END, Literal, Stencil, Stencils};
use crate::engine::plan::AtomId;

/// The most bytes of a key.
pub(super) const KEY: usize = 8;
/// The bits of a byte that keys keep: both cases of a letter are alike.
const FOLD: u64 = u64::from_le_bytes([0x5f; KEY]);

/// Where a literal must stand in its line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Start,
    PastScheme,
    Anywhere,
}

pub(super) struct Word {
    pub literal: Literal,
    pub place: Place,
    pub atom: AtomId,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    stencil: Stencil,
    /// How far into the literal its key starts.
    offset: u32,
    pub place: Place,
    pub atom: AtomId,
}

/// A place in the text, and the hash of a key there that may be a literal's.
#[derive(Clone, Copy, Default)]
pub(super) struct Suspect {
    position: u32,
    hash: u32,
}

pub(super) struct Dictionary {
    /// Keys of under eight bytes that start alike are cut to one length. This has the bits to drop.
    cuts: Box<[u8; 0x6000]>,
    known: Bloom,
    /// The entries by the top bits of their hash, and where each run of them starts.
    entries: Vec<Entry>,
    starts: Vec<u32>,
    shift: u32,
    stencils: Stencils,
}

#[inline(always)]
fn hash(key: u64) -> u64 {
    (key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Dictionary {
    /// `offsets` has where each word's key starts.
    pub fn new(words: &[Word], offsets: &[usize]) -> Dictionary {
        let (mut stencils, mut keyed) = (Stencils::default(), Vec::new());
        let mut cuts = Box::new([0; 0x6000]);
        for (&Word { ref literal, place, atom }, &offset) in words.iter().zip(offsets) {
            let entry = Entry { stencil: stencils.add(literal), offset: offset as u32, place, atom };
            let text = &literal.bytes[offset..literal.bytes.len().min(offset + KEY)];
            let line_ends = if text.ends_with(&[END]) { &b"\n\r"[..] } else { &text[text.len() - 1..] };
            for &last in line_ends {
                let mut bytes = [0; KEY];
                bytes[..text.len()].copy_from_slice(text);
                bytes[text.len() - 1] = last;
                let (key, cut) = (u64::from_le_bytes(bytes) & FOLD, 8 * (KEY - text.len()) as u8);
                let seconds = if text.len() == 1 { 0..=0x5f } else { 0..=0 };
                for pair in seconds.map(|second| usize::from(key as u16 | second << 8)) {
                    cuts[pair] = cut.max(cuts[pair]);
                }
                keyed.push((key, cut, entry));
            }
        }
        let mut hashed: Vec<_> = keyed
            .into_iter()
            .map(|(key, cut, entry)| {
                (hash(if cut == 0 { key } else { key << cuts[usize::from(key as u16)] }), entry)
            })
            .collect();
        hashed.sort_by_key(|(hash, _)| *hash);
        let runs = (8 * hashed.len()).next_power_of_two().max(2);
        let shift = 32 - runs.ilog2();
        let start = |run| hashed.partition_point(|(hash, _)| hash >> 32 >> shift < run as u64) as u32;
        Dictionary {
            cuts,
            known: Bloom::new(hashed.iter().map(|(hash, _)| *hash)),
            starts: (0..=runs).map(start).collect(),
            entries: hashed.iter().map(|(_, entry)| *entry).collect(),
            shift,
            stencils,
        }
    }

    /// Fills `suspects`, which has two places for each alarm, and returns how many there are.
    #[inline(always)]
    pub fn screen(&self, text: &[u8], alarms: &[u32], suspects: &mut [Suspect]) -> usize {
        let mut count = 0;
        for &position in alarms {
            let bytes = text[position as usize..].first_chunk().expect("a block has a margin");
            let key = u64::from_le_bytes(*bytes) & FOLD;
            let cut = self.cuts[usize::from(key as u16)];
            let (long, short) = (hash(key), hash(key.wrapping_shl(cut.into())));
            let slots = &mut suspects[count..count + 2];
            let longs = self.known.count(long);
            slots[0] = Suspect { position, hash: (long >> 32) as u32 };
            slots[longs] = Suspect { position, hash: (short >> 32) as u32 };
            count += longs + (self.known.count(short) & usize::from(cut != 0));
        }
        count
    }

    /// Calls `found` with the start and the entry of each literal whose key is the suspect's.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        Suspect { position, hash }: Suspect,
        mut found: impl FnMut(usize, &Entry),
    ) {
        let run = (hash >> self.shift) as usize;
        for entry in &self.entries[self.starts[run] as usize..self.starts[run + 1] as usize] {
            if let Some(start) = position.checked_sub(entry.offset)
                && self.stencils.fits(simd, entry.stencil, text, start as usize)
            {
                found(start as usize, entry);
            }
        }
    }
}
