//! The literal prefilter: finds the few lines that the DFA needs to see.
//!
//! If every atom needs one of some literals, an ordinary URL without any has no atoms. Vector code
//! tests 64 places at once against a window of each literal: each pair of bytes in the window looks
//! up the buckets of literals that have such a pair there. Aho-Corasick then checks what is left.

use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;
use aho_corasick::{Anchored, StartKind};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u8x64};

use super::lanes::prefetch;
use super::rarity::text_bits;

/// The bytes of a literal that the vector code looks at.
const WINDOW: usize = 6;
/// By their length, how many literals share a bucket. Short ones would let too much through.
const BUCKET_SIZES: [usize; WINDOW + 1] = [0, 0, 1, 2, 5, 10, 16];
/// Buckets come in groups of eight, a bit each. More groups would cost as much as the DFA.
const MAX_GROUPS: usize = 8;
/// The bytes after a block that its loads may reach.
const MARGIN: usize = 64;
/// The most text in a batch. What passes of it should be enough for the DFA's lanes.
const BATCH: usize = 1 << 17;

/// For each pair of a window, the buckets by the pair's hash.
type Group = [[u8; 128]; WINDOW - 1];

pub(super) struct Gate {
    /// The ASCII bytes that send a line to the DFA by themselves.
    loners: [u8; 128],
    groups: Vec<Group>,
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

/// By a byte's low six bits, with letters of both cases alike.
const SCRAMBLED: [u8; 64] = {
    let (mut table, mut byte) = ([0; 64], 0);
    while byte < 64 {
        table[byte] = (byte as u8 | 0x20).wrapping_mul(77).rotate_left(3) & 127;
        byte += 1;
    }
    table
};

fn pair_hash(first: u8, second: u8) -> usize {
    usize::from(SCRAMBLED[usize::from(first & 63)] ^ (second | 0x20) & 127)
}

impl Gate {
    /// `None` if the literals are too many to be told apart.
    pub fn new(literals: &[String], wants_path: bool) -> Option<Gate> {
        let mut loners = std::array::from_fn(|byte| {
            u8::from(byte != b'\n' as usize && !(byte as u8).is_ascii_graphic())
        });
        let mut tails = Vec::new();
        // A line beyond ASCII passes anyway.
        for literal in literals.iter().filter(|literal| literal.is_ascii()).map(String::as_bytes) {
            // A short literal would fill its bucket with false alarms; one rare byte of it does better.
            let rare = literal.iter().find(|&&byte| {
                literal.len() == 1 || (literal.len() <= 4 && text_bits(&[byte]) > 10.0)
            });
            if let Some(byte) = rare {
                (
                    loners[byte.to_ascii_lowercase() as usize],
                    loners[byte.to_ascii_uppercase() as usize],
                ) = (1, 1);
                continue;
            }
            let host = memchr::memmem::find(literal, b"://")
                .map_or(0, |at| at + 3)
                .min(literal.len().saturating_sub(WINDOW));
            // A later window is more often in the path, which fewer URLs share than they do a host.
            let rarity = |at: &usize| {
                (text_bits(&literal[*at..literal.len().min(at + WINDOW)]) * 4.0) as usize + at
            };
            let start = (host..=literal.len().saturating_sub(WINDOW + 3).max(host))
                .max_by_key(rarity)
                .unwrap_or(0);
            tails.push(literal[start..].to_ascii_lowercase());
        }
        // Neighbours share a bucket, and so many of their bits.
        let width = |tail: &Vec<u8>| tail.len().min(WINDOW);
        tails.sort_unstable_by(|a, b| (width(a), a).cmp(&(width(b), b)));
        tails.dedup();
        let windows: Vec<_> = tails
            .chunk_by(|a, b| a[..width(a)] == b[..width(b)])
            .map(|alike| &alike[0][..width(&alike[0])])
            .collect();
        let buckets: Vec<_> = windows
            .chunk_by(|a, b| a.len() == b.len())
            .flat_map(|alike| alike.chunks(BUCKET_SIZES[alike[0].len()]))
            .collect();
        let mut groups: Vec<Group> = vec![
            [[0; 128]; WINDOW - 1];
            Some(buckets.len().div_ceil(8))
                .filter(|&count| count <= MAX_GROUPS)?
        ];
        for (bucket, window) in buckets
            .iter()
            .enumerate()
            .flat_map(|(bucket, windows)| windows.iter().map(move |window| (bucket, window)))
        {
            for (at, table) in groups[bucket / 8].iter_mut().enumerate() {
                match window.get(at..at + 2) {
                    Some(pair) => table[pair_hash(pair[0], pair[1])] |= 1 << (bucket % 8),
                    None => table.iter_mut().for_each(|buckets| *buckets |= 1 << (bucket % 8)),
                }
            }
        }
        let tails = DFA::builder()
            .ascii_case_insensitive(true)
            .start_kind(StartKind::Anchored)
            .prefilter(false)
            .build(&tails)
            .ok()?;
        Some(Gate { loners, groups, tails, wants_path })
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
        let (scrambled, mut count) = (u8x64::from_slice(simd, &SCRAMBLED), 0);
        sifted.flagged.clear();
        sifted.cost = self.groups.len() * text.len().min(BATCH) / 24;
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
            for group in &self.groups {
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
