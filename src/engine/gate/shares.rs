//! How much of a log a window of the filter lets through. It steers speed, never an answer.

use std::array::from_fn;

use super::filter::{WIDTH, Window};
use super::sample::Sample;
use crate::engine::rarity::byte_share;
use crate::engine::simd::set_bits;

/// Some of the sample's common texts, a bit each.
type Texts = [u64; 8];

/// The sample answers for common texts, and the shares of single bytes for the rest.
pub(super) struct Shares {
    /// By each byte of a set of low halves, and by the high half.
    bytes: [[[f32; 8]; 256]; 2],
    /// By a place in a window and each byte of its sets of halves, the common texts that fit.
    fitting: Vec<[[Texts; 256]; 4]>,
    common: Vec<([u8; WIDTH], f32)>,
}

impl Shares {
    pub fn new(sample: &Sample) -> Shares {
        let common = sample.common::<WIDTH>(8 * size_of::<Texts>());
        let (mut bytes, mut fitting) =
            ([[[0.0; 8]; 256]; 2], vec![[[Texts::default(); 256]; 4]; WIDTH]);
        for (index, (text, _)) in common.iter().enumerate() {
            for (fitting, byte) in fitting.iter_mut().zip(text) {
                for value in [byte & 15, 16 + (byte >> 4)].map(usize::from) {
                    fitting[value / 8][1 << (value % 8)][index / 64] |= 1 << (index % 64);
                }
            }
        }
        for set in 1..256_usize {
            let (first, rest) = (set.trailing_zeros() as u8, set & (set - 1));
            for (low, sums) in [first, first + 8].into_iter().zip(&mut bytes) {
                sums[set] = from_fn(|high| sums[rest][high] + byte_share(16 * high as u8 + low));
            }
            for texts in fitting.as_flattened_mut() {
                texts[set] = from_fn(|word| texts[rest][word] | texts[1 << first][word]);
            }
        }
        Shares { bytes, fitting, common }
    }

    #[inline]
    pub fn by_bytes(&self, window: &Window) -> f32 {
        let byte = |&[lows, highs]: &[u16; 2]| {
            let [first, second] = lows.to_le_bytes().map(usize::from);
            let row = |high: usize| {
                let all = self.bytes[0][first][high] + self.bytes[1][second][high];
                if highs >> high & 1 == 1 { all } else { 0.0 }
            };
            (row(0) + row(2) + row(3)) + (row(4) + row(5)) + (row(6) + row(7))
        };
        // Letters come in words, which makes some pairs likelier than single bytes say.
        2.0 * window.iter().map(byte).product::<f32>()
    }

    pub fn by_texts(&self, window: &Window) -> f32 {
        let mut texts: Texts = [u64::MAX; _];
        for (&[lows, highs], fitting) in window.iter().zip(&self.fitting) {
            let sets = (u32::from(lows) | u32::from(highs) << 16).to_le_bytes();
            let [a, b, c, d]: [&Texts; 4] = from_fn(|part| &fitting[part][usize::from(sets[part])]);
            texts = from_fn(|word| texts[word] & (a[word] | b[word]) & (c[word] | d[word]));
        }
        let fitting = (0..)
            .step_by(64)
            .zip(texts)
            .flat_map(|(first, texts)| set_bits(texts).map(move |bit| first + bit));
        fitting.map(|text| self.common[text].1).sum()
    }
}
