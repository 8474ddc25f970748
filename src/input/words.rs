//! Splits lines into the words between their blanks, and looks at no more of a line than is asked for.
//!
//! Vector code marks each *edge*, where a word starts or has ended. In `a  bc\n` those are the places
//! 0, 1, 3 and 5. The next word lies between the next two edges, and the number of words in a line is
//! half that of its edges. So the four first fields of a long line cost no more than those of a short one.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::marks::slabs;
use crate::engine::simd::{SLOTS, padded, prefetch, room, unpack};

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

    /// The edges from a place on, as bits.
    #[inline(always)]
    fn edges_from(&self, place: usize) -> u128 {
        let bytes = self.edges[place / 8..].first_chunk().expect("the index has a margin");
        u128::from_le_bytes(*bytes) >> (place % 8)
    }

    /// The first edge from a place on, or the end of the line.
    #[cold]
    fn far_edge(&self, from: usize) -> usize {
        let mut windows = (from..self.end).step_by(REACH).map(|at| (at, self.edges_from(at)));
        let found = windows.find(|(_, edges)| *edges != 0);
        found.map_or(self.end, |(at, edges)| at + edges.trailing_zeros() as usize)
    }
}

impl<'t> Iterator for Words<'t, '_> {
    type Item = &'t [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'t [u8]> {
        if self.at >= self.end {
            return None;
        }
        let edges = self.edges_from(self.at);
        let later = edges & edges.wrapping_sub(1);
        let mut start = self.at + edges.trailing_zeros() as usize;
        let mut end = self.at + later.trailing_zeros() as usize;
        if later == 0 {
            start = self.far_edge(self.at);
            end = self.far_edge(start + 1);
        }
        self.at = end + 1;
        self.text.get(start..end.min(self.end)).filter(|word| !word.is_empty())
    }
}

/// Calls `visit` with the place and the words of each line of `text`, which ends in a newline.
#[inline(always)]
pub(super) fn each_line<'t, E>(
    text: &'t [u8],
    mut visit: impl FnMut(usize, Words<'t, '_>) -> Result<(), E>,
) -> Result<(), E> {
    let level = Level::new();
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
        let slots = all_edges.iter_mut().zip(room(&mut self.before, blocks));
        for (position, (slot, before)) in (0..).step_by(64).zip(slots) {
            prefetch(text.as_ptr().wrapping_add(position + text.len()));
            let mut spare = None;
            let bytes = u8x64::from_slice(simd, padded::<64>(text, position, &mut spare));
            let newlines = bytes.simd_eq(b'\n').to_bitmask();
            let blanks = bytes.simd_eq(b' ').to_bitmask() | newlines;
            let edges = blanks ^ (blanks << 1 | was_blank);
            was_blank = blanks >> 63;
            *slot = edges.to_le();
            *before = count;
            count += edges.count_ones();
            let slots = &mut room(&mut self.newlines, lines + SLOTS)[lines..];
            lines += unpack::<1, _>(newlines, slots, |at| position as u32 + at);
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
        assert!(words.eq(expected.iter().map(|word| word.as_bytes())), "{line:?}");
        Ok::<(), ()>(())
    };
    each_line(text.as_bytes(), visit).unwrap();
    assert_eq!(lines.next(), None);
}
