//! Finds the lines with many slashes or dots. Rules against deep paths have no rare literal.
//!
//! In `http://h/a/b\nhttp://h/\n`, 4 slashes stand before the first newline and 7 before the second.
//! Less the two of each scheme, the paths have 2 and 1. No line is looked at by itself.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::slab::{Marks, rank};
use super::sought::{Count, LineReport};
use crate::engine::atom::Found;
use crate::engine::selection::Selection;
use crate::engine::simd::room;

/// Each count is a pass over the text, and with more than this the DFA is quicker.
pub(in crate::engine) const MAX_COUNTS: usize = 4;

impl Count {
    /// Notes where the text stands in all blocks but the last.
    #[inline(always)]
    pub(super) fn mark<S: Simd>(self, simd: S, text: &[u8], marks: &mut Vec<Marks>) {
        let wanted = self.text.as_bytes();
        debug_assert!(matches!(wanted.len(), 1 | 2));
        let mut before = 0;
        for (index, marks) in room(marks, text.len() / 64 - 1).iter_mut().enumerate() {
            let block = &text[64 * index..][..65];
            let mut equal = u8x64::from_slice(simd, &block[..64]).simd_eq(wanted[0]);
            if let Some(&second) = wanted.get(1) {
                equal &= u8x64::from_slice(simd, &block[1..]).simd_eq(second);
            }
            *marks = Marks { mask: equal.to_bitmask(), before };
            before += marks.mask.count_ones();
        }
    }

    /// Whether `report` needs to know where the paths start.
    pub(super) fn needs_paths(self) -> bool {
        !self.text.starts_with('/')
    }

    /// Reports on the lines that have the count.
    #[inline(always)]
    pub(super) fn report(
        self,
        report: LineReport,
        marks: &[Marks],
        ends: &[u32],
        paths: &[u32],
        reports: &mut Selection<Found<LineReport>>,
    ) {
        let mut reports = reports.writer(ends.len());
        if self.needs_paths() {
            for ((line, &end), &path) in (0..).zip(ends).zip(paths) {
                let count = rank(marks, end) - rank(marks, path);
                reports.offer(Found { line, what: report }, count >= self.least);
            }
        } else {
            // Before its path, a plain line has just the slashes of its scheme.
            let least = self.least + "//".matches(self.text).count() as u32;
            let mut before_line = 0;
            for (line, &end) in (0..).zip(ends) {
                let before_end = rank(marks, end);
                reports.offer(Found { line, what: report }, before_end - before_line >= least);
                before_line = before_end;
            }
        }
    }
}
