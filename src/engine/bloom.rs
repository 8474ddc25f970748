//! A set of hashes that errs only by saying yes, and answers without a branch.

/// Bits for each member: one in as many strangers gets through.
const BITS_EACH: usize = 64;

pub(super) struct Bloom {
    words: Box<[u64]>,
    shift: u32,
}

impl Bloom {
    pub fn new(hashes: impl ExactSizeIterator<Item = u64>) -> Bloom {
        let bits = (hashes.len() * BITS_EACH).next_power_of_two().clamp(1 << 14, 1 << 24);
        let mut bloom = Bloom { words: vec![0; bits / 64].into(), shift: 64 - bits.ilog2() };
        for bit in hashes.map(|hash| hash >> (64 - bits.ilog2())) {
            bloom.words[bit as usize / 64] |= 1 << (bit % 64);
        }
        bloom
    }

    /// A function that says whether a hash may be a member. It keeps its state in registers.
    #[inline(always)]
    pub fn tester(&self) -> impl Fn(u64) -> bool {
        let (words, shift) = (&self.words[..], self.shift);
        move |hash| {
            let bit = hash >> shift;
            words[bit as usize / 64] >> (bit % 64) & 1 == 1
        }
    }
}
