//! Where the lines of a batch lie in their text.
//!
//! For `a:1\nb:22\n` the ends are 3 and 8, so line 1 spans the bytes 4 to 7.

use std::ops::Range;

#[derive(Default)]
pub(crate) struct Lines {
    /// Where each line's newline is, in rising order.
    pub ends: Vec<u32>,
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

    /// A line's place in the text, without its newline.
    #[inline]
    pub fn span(&self, line: usize) -> Range<usize> {
        line_start(&self.ends, line as u32) as usize..self.ends[line] as usize
    }

    /// The same for each line in turn.
    #[inline]
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            let span = start..end as usize;
            start = span.end + 1;
            span
        })
    }
}

#[inline(always)]
pub(super) fn line_start(ends: &[u32], line: u32) -> u32 {
    // For line 0 the index wraps out of range, which gives 0 with no further test.
    ends.get(line.wrapping_sub(1) as usize).map_or(0, |end| end + 1)
}
