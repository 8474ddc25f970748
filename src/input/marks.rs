//! Finds the separators of many lines at once, with vector code, for the formats that read most fields.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::engine::simd::{SLOTS, room, unpack};
use crate::store::prefetch;

/// The text indexed at a time; it and its index stay in the first-level cache.
pub(super) const SLAB: usize = 1 << 14;

/// One line, and where the wanted bytes stand in it.
#[derive(Clone, Copy)]
pub(super) struct Marked<'a, 'm> {
    /// The whole block, which every position refers to.
    pub text: &'a [u8],
    pub start: usize,
    /// Never empty: the line's newline is the last mark.
    pub marks: &'m [u32],
}

impl<'a> Marked<'a, '_> {
    /// Where the line ends, before any carriage return.
    pub fn end(&self) -> usize {
        let newline = self.marks[self.marks.len() - 1] as usize;
        newline - usize::from(newline > self.start && self.text[newline - 1] == b'\r')
    }

    pub fn line(&self) -> &'a [u8] {
        &self.text[self.start..self.end()]
    }

    /// What stands before the mark with this index and after the one before, without padding.
    #[inline(always)]
    pub fn field(&self, index: usize) -> Option<&'a [u8]> {
        let end = *self.marks.get(index)? as usize;
        let start =
            index.checked_sub(1).map_or(self.start, |before| self.marks[before] as usize + 1);
        Some(self.text[start..end].trim_ascii())
    }
}

/// Calls `visit` for each line of `text`, which ends in a newline.
///
/// Of a run of spaces only the last is marked, so that padding makes no empty fields.
#[inline(always)]
pub(super) fn each_line<'t, E>(
    text: &'t [u8],
    wanted: [u8; 2],
    mut visit: impl FnMut(Marked<'t, '_>) -> Result<(), E>,
) -> Result<(), E> {
    let level = Level::new();
    let mut index = Index::default();
    for Range { mut start, end } in slabs(text) {
        index.build(level, &text[..end], start, wanted);
        let mut first = 0;
        for &last in &index.line_ends[..index.lines] {
            let marks = &index.marks[first..=last as usize];
            visit(Marked { text, start, marks })?;
            start = marks[marks.len() - 1] as usize + 1;
            first = last as usize + 1;
        }
    }
    Ok(())
}

/// Stretches of whole lines, each of which is indexed at once.
pub(super) fn slabs(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let slab_from = |start: usize| {
        let least = (start + SLAB).min(text.len()).checked_sub(1).filter(|&last| last >= start)?;
        Some(start..memchr::memchr(b'\n', &text[least..]).map_or(text.len(), |at| least + at + 1))
    };
    std::iter::successors(slab_from(0), move |last| slab_from(last.end))
}

#[derive(Default)]
struct Index {
    marks: Vec<u32>,
    /// For each line, which mark is its newline.
    line_ends: Vec<u32>,
    lines: usize,
}

impl Index {
    #[inline(never)]
    fn build(&mut self, level: Level, text: &[u8], start: usize, wanted: [u8; 2]) {
        dispatch!(level, simd => self.build_with(simd, text, start, wanted));
    }

    #[inline(always)]
    fn build_with<S: Simd>(&mut self, simd: S, text: &[u8], start: usize, wanted: [u8; 2]) {
        let mut count = 0;
        let mut lines = 0;
        for position in (start..text.len()).step_by(64) {
            // One byte more than a vector, to see whether the last space ends its run.
            let mut padded = [0; 65];
            let bytes = text.get(position..position + 65).unwrap_or_else(|| {
                padded[..text.len() - position].copy_from_slice(&text[position..]);
                &padded
            });
            prefetch(bytes.as_ptr().wrapping_add(SLAB));
            let vector = u8x64::from_slice(simd, &bytes[..64]);
            let mut newlines = vector.simd_eq(b'\n').to_bitmask();
            let mut marks = (vector.simd_eq(wanted[0]) | vector.simd_eq(wanted[1])).to_bitmask();
            if wanted[0] == b' ' {
                marks &= !(marks >> 1 | u64::from(bytes[64] == b' ') << 63);
            }
            marks |= newlines;
            let line_ends = room(&mut self.line_ends, lines + 64);
            // The first is written whether there is one or not: a branch would be mispredicted.
            loop {
                line_ends[lines] =
                    count as u32 + (marks & newlines.wrapping_sub(1) & !newlines).count_ones();
                lines += usize::from(newlines != 0);
                newlines &= newlines.wrapping_sub(1);
                if newlines == 0 {
                    break;
                }
            }
            let slots = &mut room(&mut self.marks, count + SLOTS)[count..];
            count += unpack::<8, _>(marks, slots, |at| position as u32 + at);
        }
        self.lines = lines;
    }
}
