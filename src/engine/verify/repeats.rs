//! A quick test before a loop detector such as `/(.*?/)\1{2}` is left to backtrack: few URLs repeat a segment.
//!
//! Each segment is hashed to two bits. Three masks hold the bits that were seen once, twice and three
//! times. In `http://h/a/b/a/`, the second `a` finds its bits in the first mask and sets them in the
//! second. The third stays empty, so no segment stands three times.

use fearless_simd::prelude::*;

use super::haystack::Haystack;
use crate::engine::simd::{GOLDEN_RATIO, padded, set_bits};

/// False only if no segment between slashes stands so many `times`. It counts no further than three.
#[inline(always)]
pub(in crate::engine) fn may_repeat_a_segment<S: Simd>(
    simd: S,
    times: usize,
    haystack: Haystack,
) -> bool {
    debug_assert!(times > 1);
    // Each half of a mask is for one of the two bits.
    let mut once = 0_u128;
    let mut twice = 0;
    let mut thrice = 0;
    let mut last_slash = None;
    for block in (0..haystack.len).step_by(64) {
        for slash in set_bits(haystack.slashes(simd, block)).map(|place| block + place) {
            let Some(before) = last_slash.replace(slash) else { continue };
            let bits = bits_of(haystack.text, before + 1, slash - before);
            thrice |= twice & bits;
            twice |= once & bits;
            once |= bits;
        }
    }
    let often = if times == 2 { twice } else { thrice };
    often as u64 != 0 && often >> 64 != 0
}

/// Two bits by the length of a segment with its closing slash, and by up to eight of its first bytes.
#[inline(always)]
fn bits_of(text: &[u8], start: usize, len: usize) -> u128 {
    let mut spare = None;
    let word = u64::from_le_bytes(*padded(text, start, &mut spare));
    let head = word << (64 - 8 * len.min(8));
    let hash = (head ^ len as u64).wrapping_mul(GOLDEN_RATIO);
    let hash = hash ^ hash << 20;
    u128::from(1_u64 << (hash >> 58)) << 64 | u128::from(1_u64 << (hash >> 52 & 63))
}
