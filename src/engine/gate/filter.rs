//! The gate's first step: tests 64 places at once for a few bytes of any literal.
//!
//! As in Hyperscan's Teddy, each half of a byte looks up the buckets that allow it, a bit each.
//! Eight buckets can hold hundreds of literals because each literal may show any of its windows,
//! and takes the window and the bucket that let the least ordinary text through.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

use super::dictionary::KEY;
use crate::engine::literals::{END, Literal};
use crate::engine::rarity::{byte_share, text_bits};

/// The bytes of a window.
pub(super) const WIDTH: usize = 3;
const BUCKETS: usize = 8;
/// How many alarms of the filter cost as much as a key that the dictionary finds in vain.
const KEY_COST: f32 = 8.0;
/// The most windows of one literal that are tried.
const CHOICES: usize = 24;

/// For each byte of a window and each of its halves, the buckets by that half's value.
pub(super) struct Filter([[[u8; 16]; 2]; WIDTH]);

/// The low and the high halves that a byte may have, a bit each.
type Halves = [u16; 2];
type Window = [Halves; WIDTH];

impl Filter {
    /// The filter, and where each literal's window starts.
    pub fn new(literals: &[&Literal]) -> (Filter, Vec<usize>) {
        let shares = Shares::new();
        let choices: Vec<_> = literals.iter().map(|literal| choices(literal, &shares)).collect();
        // Those with the fewest choices shape the buckets, and the others fit in.
        let mut order: Vec<_> = (0..literals.len()).collect();
        order.sort_by(|&a, &b| choices[b][0].cost.total_cmp(&choices[a][0].cost));
        let mut buckets = [Bucket::default(); BUCKETS];
        let mut placed: Vec<Option<(usize, &Choice)>> = vec![None; literals.len()];
        let passes: usize = std::env::var("PASSES").map_or(3, |v| v.parse().unwrap());
        for _ in 0..passes {
            for &literal in &order {
                if let Some((bucket, choice)) = placed[literal] {
                    buckets[bucket].count(&choice.window, -1, &shares);
                }
                let options = choices[literal].iter().flat_map(|choice| {
                    (0..BUCKETS).map(move |bucket| (bucket, choice))
                });
                let cost = |&(bucket, choice): &(usize, &Choice)| {
                    buckets[bucket].growth(&choice.window, &shares) + choice.key_cost + choice.cost / 64.0
                };
                let best = options.map(|option| (cost(&option), option)).min_by(|a, b| a.0.total_cmp(&b.0));
                let (_, (bucket, choice)) = best.expect("a literal has a window");
                buckets[bucket].count(&choice.window, 1, &shares);
                placed[literal] = Some((bucket, choice));
            }
            if std::env::var("STATS").is_ok() { eprintln!("{} literals, model {}", literals.len(), 65.0 * buckets.iter().map(|b| b.share).sum::<f32>()); }
        }
        let allowing = |at: usize, half: usize, value: usize| {
            let bits = (0..).zip(&buckets);
            bits.map(|(bit, bucket)| ((bucket.window[at][half] >> value & 1) as u8) << bit).sum()
        };
        let tables = std::array::from_fn(|at| {
            std::array::from_fn(|half| std::array::from_fn(|value| allowing(at, half, value)))
        });
        (Filter(tables), placed.into_iter().flatten().map(|(_, choice)| choice.start).collect())
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Loaded<S> {
        let mut tables = [[u8x64::splat(simd, 0); 2]; WIDTH];
        for (vector, table) in tables.as_flattened_mut().iter_mut().zip(self.0.as_flattened()) {
            *vector = u8x64::block_splat(u8x16::from_slice(simd, table));
        }
        Loaded(tables)
    }
}

/// A filter in registers.
pub(super) struct Loaded<S: Simd>([[u8x64<S>; 2]; WIDTH]);

impl<S: Simd> Loaded<S> {
    /// A bit for each of the first 64 places where a window may stand.
    #[inline(always)]
    pub fn alarms(&self, simd: S, block: &[u8]) -> u64 {
        let mut buckets = u8x64::splat(simd, 0xff);
        for (at, [low, high]) in self.0.iter().enumerate() {
            let bytes = u8x64::from_slice(simd, &block[at..at + 64]);
            buckets &= low.swizzle_dyn_within_blocks(bytes & 15)
                & high.swizzle_dyn_within_blocks(bytes >> 4);
        }
        !buckets.simd_eq(0).to_bitmask()
    }
}

struct Choice {
    start: usize,
    window: Window,
    key_cost: f32,
    /// In a bucket by itself.
    cost: f32,
}

/// A literal's windows, the best first.
fn choices(literal: &Literal, shares: &Shares) -> Vec<Choice> {
    let halves = |at: usize| match literal.bytes.get(at) {
        None => [0xffff, 0xff],
        Some(&END) => [1 << b'\n' | 1 << b'\r', 1],
        Some(&byte) => {
            let other_case = byte ^ u8::from(literal.folds[at]) << 5;
            [1 << (byte & 15), 1 << (byte >> 4) | 1 << (other_case >> 4)]
        }
    };
    let starts = 0..=literal.bytes.len().saturating_sub(4);
    let mut choices: Vec<_> = starts
        .map(|start| {
            let window = std::array::from_fn(|at| halves(start + at));
            let key = &literal.bytes[start..literal.bytes.len().min(start + KEY)];
            // Words are far more common than their letters suggest.
            let key_cost = KEY_COST * (-text_bits(key).min(6.0 + 2.0 * key.len() as f32)).exp2();
            Choice { start, window, key_cost, cost: shares.of(&window) + key_cost }
        })
        .collect();
    choices.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    choices.truncate(CHOICES);
    choices
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    /// How many of its literals need each bit of `window`.
    needs: [[[i32; 16]; 2]; WIDTH],
    window: Window,
    share: f32,
}

impl Bucket {
    /// Adds a window, or takes it away.
    fn count(&mut self, window: &Window, change: i32, shares: &Shares) {
        let halves = window.as_flattened().iter().zip(self.window.as_flattened_mut());
        for ((wanted, allowed), needs) in halves.zip(self.needs.as_flattened_mut()) {
            *allowed = 0;
            for (value, need) in needs.iter_mut().enumerate() {
                *need += change * i32::from(wanted >> value & 1);
                *allowed |= u16::from(*need > 0) << value;
            }
        }
        self.share = shares.of(&self.window);
    }

    fn growth(&self, window: &Window, shares: &Shares) -> f32 {
        let both: Window = std::array::from_fn(|at| {
            std::array::from_fn(|half| self.window[at][half] | window[at][half])
        });
        if both == self.window { 0.0 } else { shares.of(&both) - self.share }
    }
}

/// The share of a log's bytes by their high half, and by each byte of a set of low halves.
struct Shares([[[f32; 8]; 256]; 2]);

impl Shares {
    fn new() -> Shares {
        let mut shares = [[[0.0; 8]; 256]; 2];
        for (part, sums) in (0..).zip(&mut shares) {
            for lows in 1..256_usize {
                let low = 8 * part + lows.trailing_zeros() as u8;
                let rest = sums[lows & (lows - 1)];
                sums[lows] = std::array::from_fn(|high| rest[high] + byte_share(16 * high as u8 + low));
            }
        }
        Shares(shares)
    }

    /// The share of a log's places that a window allows.
    fn of(&self, window: &Window) -> f32 {
        let byte = |&[lows, highs]: &Halves| {
            let [first, second] = lows.to_le_bytes().map(usize::from);
            let row = |high: usize| {
                (self.0[0][first][high] + self.0[1][second][high]) * f32::from(highs >> high & 1)
            };
            (0..8).map(row).sum::<f32>()
        };
        window.iter().map(byte).product()
    }
}
