//! The gate's passes over the bytes. They take a slab at a time, which stays in the first-level cache.
//!
//! Each pass is a short loop of its own: the CPU overlaps more turns of it than of one long loop.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, u8x64};

use super::filter::Filter;
use crate::engine::pile::Pile;
use crate::engine::plan::{ASK, Found};
use crate::engine::simd::{SLOTS, prefetch, unpack};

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

    /// The places of the filter's alarms in `text`, which was read last and starts at `start`.
    #[inline(always)]
    pub fn alarms<S: Simd>(&mut self, simd: S, filter: &Filter, text: &[u8], start: u32) -> &[u32] {
        let mut masks = [0; BLOCKS];
        // The filter's loop is slow enough for the memory to keep up with.
        let fetch = |block: usize| prefetch(text.as_ptr().wrapping_add(64 * (2 * BLOCKS + block)));
        filter.mark(simd, &self.halves, &mut masks[..text.len() / 64 - 1], fetch);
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
            let slots = &mut self.alarms[count % (64 * BLOCKS)..];
            count += unpack::<GROUP, _>(mask, slots, |at| base + at);
            base += 64;
        }
        count
    }
}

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

/// Asks about the lines with a control character, a byte beyond ASCII, or a space at their end.
#[inline(always)]
pub(super) fn ask_about_odd_lines<S: Simd>(
    simd: S,
    text: &[u8],
    newlines: &[Marks],
    found: &mut Pile<Found>,
) {
    for (index, &Marks { mask, before }) in newlines.iter().enumerate() {
        let block = &text[64 * index..][..65];
        let (bytes, next) =
            (u8x64::from_slice(simd, &block[..64]), u8x64::from_slice(simd, &block[1..]));
        let harmless = (bytes.simd_eq(b'\r') & next.simd_eq(b'\n'))
            | (bytes.simd_eq(b' ') & next.simd_ge(b' '));
        let mut odd = is_invisible(bytes) & !(harmless.to_bitmask() | mask);
        while odd != 0 {
            let below = odd ^ (odd - 1);
            found.push(Found { line: before + (mask & below).count_ones(), atom: ASK });
            // One report is enough for a line.
            let later_ends = mask & !below;
            odd &= later_ends | later_ends.wrapping_neg();
        }
    }
}
