//! The prefilter's passes over the bytes. They take a slab of 4 KiB at a time, which stays in the first-level cache.
//!
//! Each pass is a short loop of its own: the CPU overlaps more turns of it than of one long loop.
//!
//! For a block of 64 bytes that starts `a:1\nb:22\n`, the mask of newlines has the bits 3 and 8. The byte
//! at 6 has one such bit below it, so it is in line 1. The letter `b`, which is 0x62, is kept as the
//! halves 2 and 6 for [`Teddy`].

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, u8x64};

use super::sought::LineReport;
use super::teddy::Teddy;
use crate::engine::atom::Found;
use crate::engine::selection::Selection;
use crate::engine::simd::{SLOTS, unpack};
use crate::store::prefetch;

/// The blocks of 64 bytes in a slab.
pub(super) const BLOCKS: usize = 64;
/// The bytes after a block that its loads may reach.
pub(super) const MARGIN: usize = 64;

/// Some of the bytes of a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub mask: u64,
    /// How many the blocks before it have.
    pub before: u32,
}

/// How many marked bytes stand before `position`.
#[inline(always)]
pub(super) fn rank(marks: &[Marks], position: u32) -> u32 {
    let Marks { mask, before } = marks[position as usize / 64];
    before + (mask & ((1 << (position % 64)) - 1)).count_ones()
}

#[repr(C, align(64))]
pub(super) struct Slab {
    /// The low and the high half of each byte.
    halves: [[u8; 64 * BLOCKS + MARGIN]; 2],
    alarms: [u32; 64 * BLOCKS + SLOTS],
}

impl Default for Slab {
    fn default() -> Slab {
        Slab { halves: [[0; _]; 2], alarms: [0; _] }
    }
}

impl Slab {
    /// Takes some blocks and their margin. Returns whether they hold only newlines and visible ASCII.
    #[inline(always)]
    pub fn read<S: Simd>(&mut self, simd: S, text: &[u8], newlines: &mut [Marks]) -> bool {
        let [lows, highs] = self.halves.each_mut().map(|half| half.as_chunks_mut::<64>().0);
        let mut invisible = 0;
        for (index, block) in text.as_chunks::<64>().0.iter().enumerate().take(BLOCKS + 1) {
            let bytes = u8x64::from_slice(simd, block);
            (bytes & 15).store_slice(&mut lows[index]);
            (bytes >> 4_u32).store_slice(&mut highs[index]);
            if let Some(marks) = newlines.get_mut(index) {
                marks.mask = bytes.simd_eq(b'\n').to_bitmask();
                invisible |= is_invisible(bytes) ^ marks.mask;
            }
        }
        invisible == 0
    }

    /// The places of the alarms in `text`, which was read last and starts at `start`.
    #[inline(always)]
    pub fn alarms<S: Simd>(&mut self, simd: S, teddy: &Teddy, text: &[u8], start: u32) -> &[u32] {
        let mut masks = [0; BLOCKS];
        // Teddy's loop is slow enough for the memory to keep up with.
        let fetch = |block: usize| prefetch(text.as_ptr().wrapping_add(64 * (2 * BLOCKS + block)));
        teddy.mark(simd, &self.halves, &mut masks[..text.len() / 64 - 1], fetch);
        // The first quarter shows how dense the alarms are, and so how many to unpack at a time.
        let count = match masks[..BLOCKS / 4].iter().map(|mask| mask.count_ones()).sum() {
            0..10 => self.list::<2>(&masks, start),
            10..32 => self.list::<4>(&masks, start),
            _ => self.list::<8>(&masks, start),
        };
        &self.alarms[..count]
    }

    #[inline(always)]
    fn list<const GROUP: usize>(&mut self, masks: &[u64; BLOCKS], mut base: u32) -> usize {
        let mut count = 0;
        for &mask in masks {
            // The remainder changes nothing, but spares a check of the bounds.
            debug_assert!(count < 64 * BLOCKS);
            let slots = &mut self.alarms[count % (64 * BLOCKS)..];
            count += unpack::<GROUP, _>(mask, slots, |at| base + at);
            base += 64;
        }
        count
    }
}

/// A bit for each byte outside `!` to `~`. Adding 1 makes those from 0x7f on negative or zero.
#[inline(always)]
fn is_invisible<S: Simd>(bytes: u8x64<S>) -> u64 {
    (bytes + 1).bitcast::<i8x64<S>>().simd_lt(b'!' as i8 + 1).to_bitmask()
}

/// Adds the ends of the lines in some blocks to the first `count`, and returns the new count.
#[inline(always)]
pub(super) fn number_lines(
    newlines: &mut [Marks],
    mut base: u32,
    ends: &mut [u32],
    mut count: usize,
) -> usize {
    for marks in newlines {
        marks.before = count as u32;
        count += unpack::<3, _>(marks.mask, &mut ends[count..count + SLOTS], |at| base + at);
        base += 64;
    }
    count
}

/// Leaves to the DFA the lines with a control character or a space at their end, and those with a
/// byte beyond ASCII unless it `takes_any_script`. Returns whether there is such a byte.
#[inline(always)]
pub(super) fn report_unprintable_lines<S: Simd>(
    simd: S,
    text: &[u8],
    newlines: &[Marks],
    takes_any_script: bool,
    reports: &mut Selection<Found<LineReport>>,
) -> bool {
    let mut any_beyond_ascii = 0;
    for (index, &Marks { mask, before }) in newlines.iter().enumerate() {
        let block = &text[64 * index..][..65];
        let bytes = u8x64::from_slice(simd, &block[..64]);
        let next = u8x64::from_slice(simd, &block[1..]);
        let harmless = (bytes.simd_eq(b'\r') & next.simd_eq(b'\n'))
            | (bytes.simd_eq(b' ') & next.simd_ge(b' '));
        let beyond_ascii = bytes.simd_ge(0x80).to_bitmask();
        any_beyond_ascii |= beyond_ascii;
        let mut odd = is_invisible(bytes) & !(harmless.to_bitmask() | mask);
        if takes_any_script {
            // These pairs end the line breaks U+0085, U+2028 and U+2029, and a few rare letters.
            let breaks = (bytes.simd_eq(0xc2) & next.simd_eq(0x85))
                | (bytes.simd_eq(0x80) & (next | 1).simd_eq(0xa9));
            odd = (odd & !beyond_ascii) | breaks.to_bitmask();
        }
        while odd != 0 {
            let up_to_first = odd ^ (odd - 1);
            let line = before + (mask & up_to_first).count_ones();
            reports.push(Found { line, what: LineReport::ASK_DFA });
            // One report is enough for a line, so only the bits from its end on are kept.
            let later_ends = mask & !up_to_first;
            odd &= later_ends | later_ends.wrapping_neg();
        }
    }
    any_beyond_ascii != 0
}

/// Leaves to the DFA the lines that are not valid UTF-8.
pub(super) fn report_invalid_lines(
    text: &[u8],
    newlines: &[Marks],
    ends: &[u32],
    reports: &mut Selection<Found<LineReport>>,
) {
    let end = ends.last().map_or(0, |&end| end as usize + 1);
    let mut start = 0;
    while let Err(error) = simdutf8::compat::from_utf8(&text[start..end]) {
        let line = rank(newlines, (start + error.valid_up_to()) as u32);
        reports.push(Found { line, what: LineReport::ASK_DFA });
        start = ends[line as usize] as usize + 1;
    }
}
