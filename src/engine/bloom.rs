//! A set of hashes that errs only by saying yes, and answers without a branch.
//!
//! It is a Bloom filter whose two probes lie in one word. The top bits of a hash choose the word, and
//! twelve from its middle two of its bits. Any other hash whose two bits are set passes for a member.

use crate::store::{Zeroed, prefetch};

/// Bits for each member. About one stranger in two hundred then gets through.
const BITS_EACH: usize = 32;
/// From 2 KiB, which costs nothing, to 4 MiB, which still fits the last cache.
const LEAST_BITS: usize = 1 << 14;
const MOST_BITS: usize = 1 << 25;

pub(super) struct Bloom {
    words: Zeroed<u64>,
    shift: u32,
}

impl Bloom {
    pub fn new(hashes: impl ExactSizeIterator<Item = u64>) -> Bloom {
        let bits = (hashes.len() * BITS_EACH).next_power_of_two().clamp(LEAST_BITS, MOST_BITS);
        let shift = 64 - (bits / 64).ilog2();
        let mut words = Zeroed::<u64>::new(bits / 64);
        let slots = &mut *words;
        for hash in hashes {
            slots[(hash >> shift) as usize] |= 1 << (hash >> 32 & 63) | 1 << (hash >> 38 & 63);
        }
        Bloom { words, shift }
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.words.as_ptr().wrapping_add((hash >> self.shift) as usize).cast());
    }

    /// A function that says whether a hash may be a member. It keeps its state in registers.
    #[inline(always)]
    pub fn tester(&self) -> impl Fn(u64) -> bool {
        let words = &self.words[..];
        let shift = self.shift;
        move |hash| {
            let word = words[(hash >> shift) as usize];
            (word >> (hash >> 32 & 63)) & (word >> (hash >> 38 & 63)) & 1 == 1
        }
    }
}
