//! The gate's first step: tests 64 places at once for a few bytes of any literal.
//!
//! As in Hyperscan's Teddy, each half of a byte looks up the buckets that allow it, a bit each.
//! Eight buckets can hold hundreds of literals because each literal may show any of its windows,
//! and takes the window and the bucket that let the least of the sample through.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};
use foldhash::HashSet;

use super::dictionary::KEY;
use super::sample::{Frequencies, Sample};
use crate::engine::literals::{END, Literal};
use crate::engine::rarity::byte_share;
use crate::vector::set_bits;

/// The bytes of a window.
const WIDTH: usize = 4;
/// Buckets come in groups of eight. Each group is a pass over the text, and costs as much as one alarm
/// a line. The best number of groups is about the root of the windows over this.
const WINDOWS_IN_GROUP: usize = 37;
const MAX_GROUPS: usize = 6;
/// How many alarms cost as much as a key that is compared in vain.
const KEY_COST: f32 = 3.0;
/// The most windows of one literal that are tried.
const CHOICES: usize = 20;

/// For each byte of a window and each of its halves, the buckets by that half's value.
type Group = [[[u8; 16]; 2]; WIDTH];

pub(super) struct Filter(Vec<Group>);

/// For each byte, the low and the high halves that it may have, a bit each. A bucket is one too.
type Window = [[u16; 2]; WIDTH];

struct Choice {
    start: usize,
    window: Window,
    /// What it costs whichever bucket it is in.
    cost: f32,
}

impl Filter {
    /// The filter, and where each literal's window starts.
    pub fn new(
        literals: &[&Literal],
        sample: &Sample,
        frequencies: &Frequencies,
    ) -> (Filter, Vec<usize>) {
        let shares = Shares::new(sample);
        let short = literals.iter().filter(|literal| literal.bytes.len() < WIDTH);
        let short = short
            .map(|literal| literal.bytes[..literal.bytes.len().min(2)].to_ascii_lowercase())
            .collect();
        let choices = Vec::from_iter(
            literals.iter().map(|literal| choices(literal, &short, &shares, frequencies)),
        );
        let distinct = HashSet::from_iter(choices.iter().map(|choices| choices[0].window)).len();
        let groups = (distinct / WINDOWS_IN_GROUP).isqrt().clamp(1, MAX_GROUPS);

        // Those with no good choice shape the buckets, and the others fit in.
        let mut order = Vec::from_iter(0..literals.len());
        order.sort_by(|&a, &b| choices[b][0].cost.total_cmp(&choices[a][0].cost));
        let (mut buckets, mut starts) =
            (vec![(Window::default(), 0.0); 8 * groups], vec![0; literals.len()]);
        for literal in order {
            let mut best = (f32::MAX, 0, 0, buckets[0]);
            for choice in &choices[literal] {
                for (index, &(bucket, share)) in buckets.iter().enumerate() {
                    if choice.cost < best.0 {
                        let grown: Window = from_fn(|at| {
                            from_fn(|half| bucket[at][half] | choice.window[at][half])
                        });
                        let grown_share = if grown == bucket { share } else { shares.of(&grown) };
                        let cost = choice.cost + grown_share - share;
                        if cost < best.0 {
                            best = (cost, choice.start, index, (grown, grown_share));
                        }
                    }
                }
            }
            (starts[literal], buckets[best.2]) = (best.1, best.3);
        }
        let group = |buckets: &[(Window, f32)]| {
            let allowing = |at: usize, half: usize, value: usize| {
                let bits = (0..).zip(buckets);
                bits.map(|(bit, (bucket, _))| ((bucket[at][half] >> value & 1) as u8) << bit).sum()
            };
            from_fn(|at| from_fn(|half| from_fn(|value| allowing(at, half, value))))
        };
        (Filter(buckets.chunks(8).map(group).collect()), starts)
    }

    pub fn groups(&self) -> usize {
        self.0.len()
    }

    /// Sets a bit for each place where a window may stand, given the halves of a text's bytes.
    #[inline(always)]
    pub fn mark<S: Simd, const N: usize>(
        &self,
        simd: S,
        halves: &[[u8; N]; 2],
        alarms: &mut [u64],
        each_block: impl Fn(usize),
    ) {
        for group in &self.0 {
            let mut tables = [[u8x64::splat(simd, 0); 2]; WIDTH];
            for (vector, table) in tables.as_flattened_mut().iter_mut().zip(group.as_flattened()) {
                *vector = u8x64::block_splat(u8x16::from_slice(simd, table));
            }
            for (block, alarms) in (0..N / 64 - 1).zip(&mut *alarms) {
                each_block(block);
                let mut buckets = u8x64::splat(simd, 0xff);
                for (at, tables) in tables.iter().enumerate() {
                    for (table, half) in tables.iter().zip(halves) {
                        let values = u8x64::from_slice(simd, &half[64 * block + at..][..64]);
                        buckets &= table.swizzle_dyn_within_blocks(values);
                    }
                }
                *alarms |= !buckets.simd_eq(0).to_bitmask();
            }
        }
    }
}

/// A literal's windows, the best first. A key that starts as a `short` literal does is cut short too.
fn choices(
    literal: &Literal,
    short: &HashSet<Vec<u8>>,
    shares: &Shares,
    frequencies: &Frequencies,
) -> Vec<Choice> {
    let halves = |at: usize| match literal.bytes.get(at) {
        None => [0xffff; 2],
        Some(&END) => [1 << b'\n' | 1 << b'\r', 1],
        Some(&byte) => {
            let other_case = byte ^ u8::from(literal.folds[at]) << 5;
            [1 << (byte & 15), 1 << (byte >> 4) | 1 << (other_case >> 4)]
        }
    };
    let text = literal.bytes.to_ascii_lowercase();
    let choice = |start: usize| {
        let (window, rest) = (from_fn(|at| halves(start + at)), &text[start..]);
        let first = |len: usize| &rest[..len.min(rest.len())];
        let key = (1..=2).map(first).find(|&text| short.contains(text)).unwrap_or(first(KEY));
        let cost = KEY_COST * frequencies.of(key) + frequencies.of(first(WIDTH)) / 2.0;
        Choice { start, window, cost: cost + shares.of(&window) / 8.0 }
    };
    let mut choices = Vec::from_iter((0..=text.len().saturating_sub(WIDTH).min(200)).map(choice));
    choices.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    choices.truncate(CHOICES);
    choices
}

/// Some of the sample's common texts, a bit each.
type Texts = [u64; 8];

/// How much of a log a window allows: by the sample for common texts, and by single bytes for the rest.
struct Shares {
    /// By each byte of a set of low halves, and by the high half.
    bytes: [[[f32; 8]; 256]; 2],
    /// By a place in a window and each byte of its sets of halves, the common texts that fit.
    fitting: Vec<[[Texts; 256]; 4]>,
    common: Vec<([u8; WIDTH], f32)>,
}

impl Shares {
    fn new(sample: &Sample) -> Shares {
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

    fn of(&self, window: &Window) -> f32 {
        // Letters come in words, which makes some pairs likelier than single bytes say.
        let (mut share, mut texts): (f32, Texts) = (2.0, [u64::MAX; _]);
        for (&[lows, highs], fitting) in window.iter().zip(&self.fitting) {
            let sets = (u32::from(lows) | u32::from(highs) << 16).to_le_bytes().map(usize::from);
            let row = |high: usize| {
                let all = self.bytes[0][sets[0]][high] + self.bytes[1][sets[1]][high];
                if highs >> high & 1 == 1 { all } else { 0.0 }
            };
            share *= (row(0) + row(2) + row(3)) + (row(4) + row(5)) + (row(6) + row(7));
            let [a, b, c, d]: [&Texts; 4] = from_fn(|part| &fitting[part][sets[part]]);
            texts = from_fn(|word| texts[word] & (a[word] | b[word]) & (c[word] | d[word]));
        }
        for (word, texts) in texts.into_iter().enumerate() {
            share += set_bits(texts).map(|bit| self.common[64 * word + bit].1).sum::<f32>();
        }
        share
    }
}
