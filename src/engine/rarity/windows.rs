//! The same model, laid out to say quickly how much of a log one of the prefilter's buckets lets through.
//!
//! Filling the buckets asks this some millions of times, so each answer is a few table look-ups.
//!
//! A bucket with `/img` and `/ima` allows, as its last byte, the low halves 7 and 1 with the high half 6.
//! It lets through the share of `/`, times that of `i` and of `m`, times that of `g` and `a` together.

use std::array::from_fn;

use foldhash::HashMap;

use super::Rarity;
use crate::engine::simd::set_bits;

/// The bytes of a window. Three let too much through, and each further one costs two shuffles a block.
pub(in crate::engine) const WINDOW_BYTES: usize = 4;
/// A text is common if it stands at more than this share of the sample's places.
const COMMON: f32 = 1e-4;

/// The high half 1 is that of control characters alone, so its row serves for all bytes beyond ASCII.
const BEYOND_ASCII: usize = 1;

/// For each byte, the low and the high halves that it may have, a bit each.
pub(in crate::engine) type Window = [[u16; 2]; WINDOW_BYTES];

/// Some of the sample's 512 most common texts, a bit each.
type Texts = [u64; 8];

/// The sample answers for common texts, and the shares of single bytes for the rest.
pub(in crate::engine) struct WindowShares {
    /// By either byte of a set of low halves, and by the high half: the share of those bytes together.
    bytes: [[[f32; 8]; 256]; 2],
    /// By a place in a window and by each byte of its sets of halves: the common texts that fit.
    fitting: Vec<[[Texts; 256]; 4]>,
    common: Vec<([u8; WINDOW_BYTES], f32)>,
}

impl WindowShares {
    pub fn new(rarity: &Rarity) -> WindowShares {
        let common =
            rarity.observed.as_ref().map_or(Vec::new(), |observed| common_texts(&observed.text));
        let mut bytes = [[[0.0; 8]; 256]; 2];
        let mut fitting = vec![[[Texts::default(); 256]; 4]; WINDOW_BYTES];
        for (index, (text, _)) in common.iter().enumerate() {
            for (fitting, byte) in fitting.iter_mut().zip(text) {
                for value in [byte & 15, 16 + (byte >> 4)].map(usize::from) {
                    fitting[value / 8][1 << (value % 8)][index / 64] |= 1 << (index % 64);
                }
            }
        }
        // Each set of halves is its lowest member and a smaller set, which is already worked out.
        for set in 1..256_usize {
            let lowest = set.trailing_zeros() as usize;
            let rest = set & (set - 1);
            for (low, sums) in [lowest, lowest + 8].into_iter().zip(&mut bytes) {
                let share = |high: usize| match high {
                    BEYOND_ASCII => (8..16).map(|high| rarity.shares[16 * high + low]).sum(),
                    _ => rarity.shares[16 * high + low],
                };
                sums[set] = from_fn(|high| sums[rest][high] + share(high));
            }
            for texts in fitting.as_flattened_mut() {
                texts[set] = from_fn(|word| texts[rest][word] | texts[1 << lowest][word]);
            }
        }
        WindowShares { bytes, fitting, common }
    }

    /// The share of places that a window lets through, as if bytes came independently.
    #[inline]
    pub fn by_bytes(&self, window: &Window) -> f32 {
        let byte = |&[lows, highs]: &[u16; 2]| {
            let [first, second] = lows.to_le_bytes().map(usize::from);
            let highs = highs | u16::from(highs > 0xff) << BEYOND_ASCII;
            let row = |high: usize| {
                let all = self.bytes[0][first][high] + self.bytes[1][second][high];
                if highs >> high & 1 == 1 { all } else { 0.0 }
            };
            ((row(0) + row(1)) + (row(2) + row(3))) + ((row(4) + row(5)) + (row(6) + row(7)))
        };
        // Letters come in words, which makes some pairs likelier than single bytes say.
        2.0 * window.iter().map(byte).product::<f32>()
    }

    /// The share of places where a common text stands that the window lets through.
    pub fn by_texts(&self, window: &Window) -> f32 {
        let mut texts: Texts = [u64::MAX; _];
        for (&[lows, highs], fitting) in window.iter().zip(&self.fitting) {
            let sets = (u32::from(lows) | u32::from(highs) << 16).to_le_bytes();
            let [a, b, c, d]: [&Texts; 4] = from_fn(|part| &fitting[part][usize::from(sets[part])]);
            texts = from_fn(|word| texts[word] & (a[word] | b[word]) & (c[word] | d[word]));
        }
        let mut share = 0.0;
        for (word, mask) in texts.into_iter().enumerate() {
            share += set_bits(mask).map(|bit| self.common[64 * word + bit].1).sum::<f32>();
        }
        share
    }
}

/// The most common texts of a window's length, each with its share of the places.
fn common_texts(sample: &[u8]) -> Vec<([u8; WINDOW_BYTES], f32)> {
    // Half of the sample is enough to find them.
    let text = &sample[..sample.len() / 2];
    let mut shares = HashMap::<[u8; WINDOW_BYTES], f32>::default();
    for window in text.windows(WINDOW_BYTES).filter_map(<[u8]>::first_chunk) {
        *shares.entry(*window).or_default() += 1.0 / text.len() as f32;
    }
    let mut shares: Vec<_> = shares.into_iter().filter(|(_, share)| *share > COMMON).collect();
    shares.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    shares.truncate(8 * size_of::<Texts>());
    shares
}
