//! The literal prefilter: finds the few lines that the DFA needs to see.
//!
//! If every atom needs one of some literals, an ordinary URL without any has no atoms. Vector code
//! tests 64 places at once against a window of each literal: each pair of bytes in the window looks
//! up the buckets of literals that have such a pair there. Aho-Corasick then checks what is left.

use std::cmp::Reverse;

use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;
use aho_corasick::{Anchored, StartKind};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u8x64};
use foldhash::HashMap;

use super::lanes::prefetch;
use super::rarity::text_bits;

/// The bytes of a literal that the vector code looks at.
const WINDOW: usize = 6;
/// By their length, how many literals share a bucket. Short ones would let too much through.
const BUCKET_SIZES: [usize; WINDOW + 1] = [0, 0, 1, 2, 5, 10, 18];
/// Buckets come in groups of eight, a bit each. More groups would cost as much as the DFA.
const MAX_GROUPS: usize = 6;
/// How many hashes are tried on the sample.
const SEEDS: u8 = 8;
/// The bytes after a block that its loads may reach.
const MARGIN: usize = 64;
/// The most text in a batch. What passes of it should be enough for the DFA's lanes.
const BATCH: usize = 1 << 17;

/// For each pair of a window, the buckets by the pair's hash.
type Group = [[u8; 128]; WINDOW - 1];

pub(super) struct Gate {
    /// The ASCII bytes that send a line to the DFA by themselves.
    loners: [u8; 128],
    filter: Filter,
    /// The literals from their windows on.
    tails: DFA,
    /// Whether a URL without a slash after its host must pass too.
    wants_path: bool,
}

/// What a batch's lines need. Its buffers are kept from one batch to the next.
#[derive(Default)]
pub(super) struct Sifted {
    /// The lines that the DFA must see.
    pub passing: Vec<u32>,
    /// The bytes that the DFA could have walked in the time that the literals took.
    pub cost: usize,
    /// The lines with a literal or an unusual byte.
    flagged: Vec<u32>,
}

/// The buckets of windows, under one hash of pairs.
struct Filter {
    /// By a byte's low six bits, with letters of both cases alike.
    scrambled: [u8; 64],
    groups: Vec<Group>,
}

impl Filter {
    fn new(buckets: &[&[&[u8]]], seed: u8) -> Filter {
        let scramble =
            |byte: usize| xxhash_rust::xxh3::xxh3_64(&[byte as u8 | 0x20, seed]) as u8 & 127;
        let groups = vec![[[0; 128]; WINDOW - 1]; buckets.len().div_ceil(8)];
        let mut filter = Filter { scrambled: std::array::from_fn(scramble), groups };
        for (bucket, windows) in buckets.iter().enumerate() {
            for (window, at) in
                windows.iter().flat_map(|window| (0..WINDOW - 1).map(move |at| (window, at)))
            {
                let hashes = window
                    .get(at..at + 2)
                    .map(|pair| filter.hash(pair))
                    .map_or(0..=127, |hash| hash..=hash);
                filter.groups[bucket / 8][at][hashes]
                    .iter_mut()
                    .for_each(|buckets| *buckets |= 1 << (bucket % 8));
            }
        }
        filter
    }

    fn hash(&self, pair: &[u8]) -> usize {
        usize::from(self.scrambled[usize::from(pair[0] & 63)] ^ (pair[1] | 0x20) & 127)
    }

    fn alarms(&self, text: &[u8]) -> usize {
        let hashes: Vec<_> = text.windows(2).map(|pair| self.hash(pair)).collect();
        let buckets = |group: &Group, hashes: &[usize]| {
            group.iter().zip(hashes).fold(0xff, |all, (table, &hash)| all & table[hash])
        };
        hashes
            .windows(WINDOW - 1)
            .filter(|hashes| self.groups.iter().any(|group| buckets(group, hashes) != 0))
            .count()
    }
}

impl Gate {
    /// `None` if the literals are too many to be told apart. `sample` steers speed alone.
    pub fn new(literals: &[String], wants_path: bool, sample: &[u8]) -> Option<Gate> {
        let sample = sample[..sample.len().min(BATCH)].to_ascii_lowercase();
        let mut loners = std::array::from_fn(|byte| {
            u8::from(byte != b'\n' as usize && !(byte as u8).is_ascii_graphic())
        });
        // A line beyond ASCII passes anyway.
        let mut literals: Vec<_> = literals
            .iter()
            .filter(|literal| literal.is_ascii())
            .map(|literal| literal.to_ascii_lowercase().into_bytes())
            .collect();
        // A short literal would fill its bucket with false alarms; one rare byte of it does better.
        literals.retain(|literal| {
            let rare = literal.iter().find(|&&byte| {
                literal.len() == 1 || (literal.len() <= 4 && text_bits(&[byte]) > 10.0)
            });
            rare.iter()
                .flat_map(|byte| [**byte, byte.to_ascii_uppercase()])
                .for_each(|byte| loners[byte as usize] = 1);
            rare.is_none()
        });
        let mut counts: HashMap<&[u8], u32> = literals
            .iter()
            .flat_map(|literal| literal.windows(WINDOW))
            .map(|window| (window, 0))
            .collect();
        sample
            .windows(WINDOW)
            .for_each(|window| _ = counts.get_mut(window).map(|count| *count += 1));
        let mut tails: Vec<_> = literals
            .iter()
            .map(|literal| {
                let windows = literal.windows(WINDOW).enumerate();
                let rarest = windows.min_by_key(|&(_, window)| {
                    (counts[window], Reverse(text_bits(window) as u32 / 4))
                });
                &literal[rarest.map_or(0, |(at, _)| at)..]
            })
            .collect();
        // Neighbours share a bucket, and so many of their bits.
        tails.sort_unstable_by_key(|tail| (tail.len().min(WINDOW), *tail));
        let mut windows: Vec<_> =
            tails.iter().map(|tail| &tail[..tail.len().min(WINDOW)]).collect();
        windows.dedup();
        let buckets: Vec<_> = windows
            .chunk_by(|a, b| a.len() == b.len())
            .flat_map(|alike| alike.chunks(BUCKET_SIZES[alike[0].len()]))
            .collect();
        // One unlucky hash can raise an alarm at every `http://`.
        let filters = (0..SEEDS)
            .filter(|_| buckets.len() <= 8 * MAX_GROUPS)
            .map(|seed| Filter::new(&buckets, seed));
        let filter =
            filters.min_by_key(|filter| filter.alarms(&sample[..sample.len().min(BATCH / 8)]))?;
        let tails = DFA::builder()
            .ascii_case_insensitive(true)
            .start_kind(StartKind::Anchored)
            .prefilter(false)
            .build(&tails)
            .ok()?;
        Some(Gate { loners, filter, tails, wants_path })
    }

    /// Finds the ends of a batch of the first lines, which may be none, and the lines that pass.
    pub fn sift(&self, level: Level, text: &[u8], ends: &mut Vec<u32>, sifted: &mut Sifted) {
        dispatch!(level, simd => self.sift_with(simd, text, ends, sifted));
    }

    #[inline(always)]
    fn sift_with<S: Simd>(&self, simd: S, text: &[u8], ends: &mut Vec<u32>, sifted: &mut Sifted) {
        let table = |table: &[u8; 128], index: u8x64<S>| {
            u8x64::from_slice(simd, &table[..64])
                .concat_swizzle_dyn(u8x64::from_slice(simd, &table[64..]), index)
        };
        let (scrambled, mut count) = (u8x64::from_slice(simd, &self.filter.scrambled), 0);
        sifted.flagged.clear();
        sifted.cost = self.filter.groups.len() * text.len().min(BATCH) / 14;
        for (position, block) in (0..BATCH).step_by(64).map_while(|position| {
            Some((position, text.get(position..)?.first_chunk::<{ 64 + MARGIN }>()?))
        }) {
            prefetch(block.as_ptr().wrapping_add(4096));
            let bytes: [u8x64<S>; WINDOW] = std::array::from_fn(
                #[inline(always)]
                |at| u8x64::from_slice(simd, &block[at..at + 64]),
            );
            let hashes: [u8x64<S>; WINDOW - 1] = std::array::from_fn(
                #[inline(always)]
                |at| scrambled.swizzle_dyn(bytes[at] & 63) ^ (bytes[at + 1] | 0x20) & 127,
            );
            let mut buckets = u8x64::splat(simd, 0);
            for group in &self.filter.groups {
                let mut all = table(&group[0], hashes[0]);
                for at in 1..WINDOW - 1 {
                    all &= table(&group[at], hashes[at]);
                }
                buckets |= all;
            }
            let line_end = bytes[0].simd_eq(b'\r') & bytes[1].simd_eq(b'\n');
            let unusual = ((table(&self.loners, bytes[0] & 127) | (bytes[0] & 128)).simd_ne(0)
                & !line_end)
                .to_bitmask();
            let mut newlines = bytes[0].simd_eq(b'\n').to_bitmask();
            let mut marks = unusual | buckets.simd_ne(0).to_bitmask();
            while marks != 0 {
                let at = marks.trailing_zeros();
                marks &= marks - 1;
                let line = count as u32 + (newlines & ((1 << at) - 1)).count_ones();
                if sifted.flagged.last() != Some(&line)
                    && (unusual >> at & 1 == 1
                        || self.has_tail(&text[position + at as usize..], &mut sifted.cost))
                {
                    sifted.flagged.push(line);
                }
            }
            if ends.len() < count + 66 {
                ends.resize(2 * count + 66, 0);
            }
            let slots = &mut ends[count..count + 66];
            count += newlines.count_ones() as usize;
            // Three at a time, wanted or not: a loop of exact length would be mispredicted.
            for three in slots.chunks_exact_mut(3) {
                for slot in three {
                    *slot = position as u32 + newlines.trailing_zeros();
                    newlines &= newlines.wrapping_sub(1);
                }
                if newlines == 0 {
                    break;
                }
            }
        }
        ends.truncate(count);
        self.add_unusual_starts(simd, text, ends, sifted);
    }

    #[inline(always)]
    fn has_tail(&self, text: &[u8], cost: &mut usize) -> bool {
        *cost += 32;
        let Ok(mut state) = self.tails.start_state(Anchored::Yes) else { return true };
        for &byte in text {
            state = self.tails.next_state(Anchored::Yes, state, byte);
            if self.tails.is_dead(state) || self.tails.is_match(state) {
                break;
            }
        }
        self.tails.is_match(state)
    }

    /// Lists the flagged lines together with those that do not start as `http://host/` does.
    #[inline(always)]
    fn add_unusual_starts<S: Simd>(&self, simd: S, text: &[u8], ends: &[u32], sifted: &mut Sifted) {
        let (mut start, Sifted { passing, flagged, .. }) = (0, sifted);
        passing.clear();
        passing.extend(flagged.iter().filter(|&&line| (line as usize) < ends.len()));
        for (line, &end) in (0..).zip(ends) {
            let head: &[u8; 40] =
                text[start..].first_chunk().expect("a line starts before the margin");
            let scheme = u64::from_le_bytes(std::array::from_fn(|at| head[at]));
            let is_web = (scheme == u64::from_le_bytes(*b"https://"))
                | (scheme << 8 == u64::from_le_bytes(*b"\0http://"));
            let slash = (u8x32::from_slice(simd, &head[8..]).simd_eq(b'/').to_bitmask())
                .trailing_zeros() as usize;
            let has_path = !self.wants_path | ((slash < 32) & (start + 8 + slash < end as usize));
            if !(is_web & has_path) {
                passing.push(line);
            }
            start = end as usize + 1;
        }
    }
}
