//! A batch of lines with an answer for each.

use std::ops::Range;

use super::sets::SetId;

/// The lines of a stretch of text, and a set for each.
#[derive(Default)]
pub(crate) struct Lines {
    /// Where each line's newline is.
    pub ends: Vec<u32>,
    /// Each line's [`SetId`].
    pub sets: Vec<u32>,
    /// The most blanks around any line's URL.
    pub padding: usize,
}

impl Lines {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length of the lines with their newlines.
    pub fn text_len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize + 1)
    }

    pub fn span(&self, line: usize) -> Range<usize> {
        line_start(&self.ends, line as u32) as usize..self.ends[line] as usize
    }

    /// Each line's place in the text, without its newline, and its match set.
    pub fn iter(&self) -> impl Iterator<Item = (Range<usize>, SetId)> {
        let mut start = 0;
        self.ends.iter().zip(&self.sets).map(move |(&end, &set)| {
            (std::mem::replace(&mut start, end as usize + 1)..end as usize, SetId(set))
        })
    }
}

#[inline(always)]
pub(super) fn line_start(ends: &[u32], line: u32) -> u32 {
    ends.get(line.wrapping_sub(1) as usize).map_or(0, |end| end + 1)
}
