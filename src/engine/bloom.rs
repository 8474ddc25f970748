//! A set of hashes that errs only by saying yes, and answers without a branch.
//!
//! It is a Bloom filter with one probe. In a table of 2^14 bits, the hash `0x0004_…` sets bit 1,
//! which is its top 14 bits. Every other hash that starts so then passes for a member.

/// Bits for each member: one in as many strangers gets through.
const BITS_EACH: usize = 64;
/// From 2 KiB, which costs nothing, to 2 MiB, which is about a second-level cache.
const LEAST_BITS: usize = 1 << 14;
const MOST_BITS: usize = 1 << 24;

pub(super) struct Bloom {
    words: Box<[u64]>,
    shift: u32,
}

impl Bloom {
    pub fn new(hashes: impl ExactSizeIterator<Item = u64>) -> Bloom {
        let bits = (hashes.len() * BITS_EACH).next_power_of_two().clamp(LEAST_BITS, MOST_BITS);
        let shift = 64 - bits.ilog2();
        let mut words = vec![0; bits / 64];
        for hash in hashes {
            let bit = hash >> shift;
            words[bit as usize / 64] |= 1 << (bit % 64);
        }
        Bloom { words: words.into(), shift }
    }

    /// A function that says whether a hash may be a member. It keeps its state in registers.
    #[inline(always)]
    pub fn tester(&self) -> impl Fn(u64) -> bool {
        let words = &self.words[..];
        let shift = self.shift;
        move |hash| {
            let bit = hash >> shift;
            words[bit as usize / 64] >> (bit % 64) & 1 == 1
        }
    }
}
