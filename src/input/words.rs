//! Splits lines into the words between their blanks, and looks at no more of a line than is asked for.
//!
//! Vector code marks each *edge*, where a word starts or has ended. In `a  bc\n` those are the places
//! 0, 1, 3 and 5. The next word lies between the next two edges, and the number of words in a line is
//! half that of its edges. So the four first fields of a long line cost no more than those of a short one.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::marks::{SLAB, slabs};
use crate::engine::simd::room;
use crate::store::prefetch;

/// The words of one line that have not been taken yet.
#[derive(Clone)]
pub(super) struct Words<'t, 'i> {
    /// The slab, and the place in it of the line's first byte that is left.
    text: &'t [u8],
    at: usize,
    /// Where the line ends, before any carriage return.
    end: usize,
    count: usize,
    edges: &'i [u8],
}

/// So many places are sure to be in the 16 bytes of edges that are loaded at once.
const REACH: usize = 120;

impl<'t> Words<'t, '_> {
    /// How many words the whole line has.
    pub fn total(&self) -> usize {
        self.count
    }

    /// What is left of the line, with its blanks.
    pub fn rest(&self) -> &'t [u8] {
        self.text.get(self.at..self.end).unwrap_or_default()
    }

    /// The next `N` words, or empty ones past the last. It is quickest if they fit 63 bytes together.
    #[inline(always)]
    pub fn several<const N: usize>(&mut self) -> [&'t [u8]; N] {
        let mut edges = if self.at < self.end { edges_from(self.edges, self.at) as u64 } else { 0 };
        let mut next_edge = || {
            let place = self.at + edges.trailing_zeros() as usize;
            edges &= edges.wrapping_sub(1);
            place
        };
        let places: [[usize; 2]; N] = std::array::from_fn(|_| [next_edge(), next_edge()]);
        let end = places[N - 1][1];
        if end >= self.end.min(self.at + 64) {
            return self.one_by_one();
        }
        self.at = end + 1;
        places.map(|[start, end]| &self.text[start..end])
    }

    #[inline(always)]
    fn one_by_one<const N: usize>(&mut self) -> [&'t [u8]; N] {
        let mut words = [&b""[..]; N];
        for word in &mut words {
            *word = self.next().unwrap_or_default();
        }
        words
    }
}

/// The edges from a place on, as bits.
#[inline(always)]
fn edges_from(edges: &[u8], place: usize) -> u128 {
    let bytes = edges[place / 8..].first_chunk().expect("the index has a margin");
    u128::from_le_bytes(*bytes) >> (place % 8)
}

/// The first edge from a place on, or else `end`.
#[cold]
fn far_edge(edges: &[u8], from: usize, end: usize) -> usize {
    let mut windows = (from..end).step_by(REACH).map(|at| (at, edges_from(edges, at)));
    let found = windows.find(|(_, edges)| *edges != 0);
    found.map_or(end, |(at, edges)| at + edges.trailing_zeros() as usize)
}

impl<'t> Iterator for Words<'t, '_> {
    type Item = &'t [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'t [u8]> {
        if self.at >= self.end {
            return None;
        }
        let edges = edges_from(self.edges, self.at);
        let later = edges & edges.wrapping_sub(1);
        let mut start = self.at + edges.trailing_zeros() as usize;
        let mut end = self.at + later.trailing_zeros() as usize;
        if later == 0 {
            start = far_edge(self.edges, self.at, self.end);
            end = far_edge(self.edges, start + 1, self.end);
        }
        self.at = end + 1;
        self.text.get(start..end.min(self.end)).filter(|word| !word.is_empty())
    }
}

/// Calls `visit` with the place and the words of each line of `text`, which ends in a newline.
#[inline(always)]
pub(super) fn each_line<'t, E>(
    text: &'t [u8],
    visit: impl FnMut(usize, Words<'t, '_>) -> Result<(), E>,
) -> Result<(), E> {
    let level = Level::new();
    // This lets the compiler use the CPU's own instructions for finding bits.
    dispatch!(level, _ => visit_lines(level, text, visit))
}

#[inline(always)]
fn visit_lines<'t, E>(
    level: Level,
    text: &'t [u8],
    mut visit: impl FnMut(usize, Words<'t, '_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut index = Index::default();
    for slab in slabs(text) {
        let offset = slab.start;
        let text = &text[slab];
        let lines = index.build(level, text);
        let edges = bytemuck::cast_slice(&index.edges);
        let mut at = 0;
        let mut edges_before = 0;
        for &newline in &index.newlines[..lines] {
            let newline = newline as usize;
            let end = newline - usize::from(newline > at && text[newline - 1] == b'\r');
            let edges_so_far = index.edges_up_to(newline);
            let count = (edges_so_far - edges_before) as usize / 2;
            visit(offset + at, Words { text, at, end, count, edges })?;
            at = newline + 1;
            edges_before = edges_so_far;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Index {
    /// For each block of 64 bytes: a bit for each edge, lowest byte first, and the edges before the block.
    edges: Vec<u64>,
    before: Vec<u32>,
    newlines: Vec<u32>,
}

impl Index {
    /// Returns the number of lines.
    #[inline(never)]
    fn build(&mut self, level: Level, text: &[u8]) -> usize {
        dispatch!(level, simd => self.build_with(simd, text))
    }

    #[inline(always)]
    fn build_with<S: Simd>(&mut self, simd: S, text: &[u8]) -> usize {
        let blocks = text.len().div_ceil(64);
        let (all_edges, margin) = room(&mut self.edges, blocks + 2).split_at_mut(blocks);
        margin.fill(0);
        let mut lines = 0;
        let mut count = 0;
        let mut was_blank = 1;
        // A longer slab ends in one long line.
        let newline_places = room(&mut self.newlines, text.len().min(SLAB) + 1);
        let (whole, rest) = text.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        let slots = all_edges.iter_mut().zip(room(&mut self.before, blocks));
        for (index, (slot, before)) in slots.enumerate() {
            let block = whole.get(index).unwrap_or(&last);
            prefetch(block.as_ptr().wrapping_add(text.len()));
            let bytes = u8x64::from_slice(simd, block);
            let mut newlines = bytes.simd_eq(b'\n').to_bitmask();
            let blanks = bytes.simd_eq(b' ').to_bitmask() | newlines;
            let edges = blanks ^ (blanks << 1 | was_blank);
            was_blank = blanks >> 63;
            *slot = edges.to_le();
            *before = count;
            count += edges.count_ones();
            // The first is written whether there is one or not: a branch would be mispredicted.
            loop {
                newline_places[lines] = 64 * index as u32 + newlines.trailing_zeros();
                lines += usize::from(newlines != 0);
                newlines &= newlines.wrapping_sub(1);
                if newlines == 0 {
                    break;
                }
            }
        }
        lines
    }

    /// The edges before a place and at it.
    #[inline(always)]
    fn edges_up_to(&self, place: usize) -> u32 {
        let edges = u64::from_le(self.edges[place / 64]);
        self.before[place / 64] + (edges << (63 - place % 64)).count_ones()
    }
}

#[test]
fn words_are_those_that_splitting_gives() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut text = String::new();
    for _ in 0..3000 {
        for _ in 0..rng.usize(..12) {
            let most = if rng.u8(..10) == 0 { 400 } else { 9 };
            text += &[" ", "a", "\t"][rng.usize(..3)].repeat(rng.usize(..most));
        }
        text += ["\n", "b\r\n"][rng.usize(..2)];
    }
    let mut lines = text.lines();
    let visit = |start, words: Words| {
        let line = lines.next().ok_or(())?;
        let expected: Vec<_> = line.split(' ').filter(|word| !word.is_empty()).collect();
        assert_eq!(text[start..].as_ptr(), line.as_ptr());
        assert_eq!((words.rest(), words.total()), (line.as_bytes(), expected.len()));
        let first_three = [0, 1, 2].map(|at| expected.get(at).unwrap_or(&"").as_bytes());
        assert_eq!(words.clone().several(), first_three);
        assert!(words.eq(expected.iter().map(|word| word.as_bytes())), "{line:?}");
        Ok::<(), ()>(())
    };
    each_line(text.as_bytes(), visit).unwrap();
    assert_eq!(lines.next(), None);
}
