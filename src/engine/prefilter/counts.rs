//! Finds the lines with many slashes or dots. Rules against deep paths and loops have no rare literal.
//!
//! In `http://h/a/b\nhttp://h/\n`, 4 slashes stand before the first newline and 7 before the second.
//! Less the two of each scheme, the paths have 2 and 1. Only the few lines with enough are looked at again.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::slab::{MARGIN, Marks, rank};
use super::sought::{Count, Counted, LineReport, Meaning};
use crate::engine::atom::Found;
use crate::engine::lines::line_start;
use crate::engine::selection::Selection;
use crate::engine::simd::room;
use crate::engine::verify::{Haystack, may_repeat_a_segment};

/// The counts of one thing, which share a pass over the lines.
pub(super) struct Counter {
    counted: Counted,
    /// The lowest first.
    counts: Vec<(Count, LineReport)>,
}

/// Buffers that are kept from one batch to the next.
#[derive(Default)]
pub(super) struct CounterScratch {
    marks: Vec<Marks>,
    /// The lines that have the lowest count, each with its own.
    lines: Selection<Found<u32>>,
}

impl Counter {
    /// One for each thing that is counted.
    pub fn for_all(
        mut counts: Vec<(Count, Meaning)>,
        mut report_of: impl FnMut(&[Meaning]) -> LineReport,
    ) -> Vec<Counter> {
        // The loop rules share the weakest of their tests, which few lines pass.
        let loops =
            || counts.iter().map(|(count, _)| count).filter(|count| count.repeats.is_some());
        let least = loops().map(|count| count.least).min().unwrap_or(0);
        let repeats = loops().filter_map(|count| count.repeats).min();
        for (count, _) in counts.iter_mut().filter(|(count, _)| count.repeats.is_some()) {
            *count = Count { least, repeats, ..*count };
        }
        counts.sort_by_key(|(count, _)| *count);
        let mut with_report = |alike: &[(Count, Meaning)]| {
            (alike[0].0, report_of(&Vec::from_iter(alike.iter().map(|(_, meaning)| *meaning))))
        };
        let counter = |of_one: &[(Count, Meaning)]| Counter {
            counted: of_one[0].0.counted,
            counts: of_one.chunk_by(|a, b| a.0 == b.0).map(&mut with_report).collect(),
        };
        counts.chunk_by(|a, b| a.0.counted == b.0.counted).map(counter).collect()
    }

    /// Whether it needs to know where the paths start.
    pub fn needs_paths(&self) -> bool {
        matches!(self.counted, Counted::Text(text) if !text.starts_with('/'))
    }

    /// Reports on the lines that have some count. `text` has whole blocks, and a margin.
    #[inline(always)]
    pub fn report<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        ends: &[u32],
        paths: &[u32],
        scratch: &mut CounterScratch,
        reports: &mut Selection<Found<LineReport>>,
    ) {
        let CounterScratch { marks, lines } = scratch;
        self.mark(simd, text, marks);
        self.select(marks, ends, paths, lines.clear());
        for &(Count { least, repeats, .. }, report) in &self.counts {
            let mut reports = reports.writer(lines.len());
            for &Found { line, what: count } in &lines[..] {
                let mut passes = count >= least;
                if let Some(times) = repeats
                    && passes
                {
                    let start = line_start(ends, line) as usize;
                    let len = ends[line as usize] as usize - start;
                    passes =
                        may_repeat_a_segment(simd, times, Haystack { text: &text[start..], len });
                }
                reports.offer(Found { line, what: report }, passes);
            }
        }
    }

    /// Notes where the text stands in each block.
    #[inline(always)]
    fn mark<S: Simd>(&self, simd: S, text: &[u8], marks: &mut Vec<Marks>) {
        let mut before = 0;
        for (index, marks) in
            room(marks, text.len().saturating_sub(MARGIN) / 64).iter_mut().enumerate()
        {
            let block = &text[64 * index..][..65];
            let bytes = u8x64::from_slice(simd, &block[..64]);
            let equal = match self.counted {
                Counted::Text(text) => match *text.as_bytes() {
                    [only] => bytes.simd_eq(only),
                    [first, second] => {
                        bytes.simd_eq(first) & u8x64::from_slice(simd, &block[1..]).simd_eq(second)
                    }
                    _ => unreachable!("a counted text has one byte or two"),
                },
                Counted::AnyOf([first, others @ ..]) => {
                    let mut equal = bytes.simd_eq(first);
                    for other in others {
                        equal |= bytes.simd_eq(other);
                    }
                    equal
                }
                Counted::Length => return,
            };
            *marks = Marks { mask: equal.to_bitmask(), before };
            before += marks.mask.count_ones();
        }
    }

    /// Keeps the lines that have the lowest count.
    #[inline(always)]
    fn select(
        &self,
        marks: &[Marks],
        ends: &[u32],
        paths: &[u32],
        lines: &mut Selection<Found<u32>>,
    ) {
        let least = self.counts[0].0.least;
        let mut lines = lines.writer(ends.len());
        let mut offer = |line, count| lines.offer(Found { line, what: count }, count >= least);
        if self.counted == Counted::Length {
            (0..).zip(ends).for_each(|(line, &end)| offer(line, end - line_start(ends, line)));
        } else if self.needs_paths() {
            for ((line, &end), &path) in (0..).zip(ends).zip(paths) {
                offer(line, rank(marks, end) - rank(marks, path));
            }
        } else {
            // Before its path, a plain line has just the slashes of its scheme.
            let in_scheme = if let Counted::Text(text) = self.counted {
                "//".matches(text).count() as u32
            } else {
                0
            };
            let mut before_line = 0;
            for (line, &end) in (0..).zip(ends) {
                let before_end = rank(marks, end);
                offer(line, (before_end - before_line).saturating_sub(in_scheme));
                before_line = before_end;
            }
        }
    }
}
