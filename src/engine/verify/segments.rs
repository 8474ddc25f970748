//! Loop detectors made of whole segments, such as Nutch's `(/[^/]+)/[^/]+\1/[^/]+\1/`, without backtracking.
//!
//! That pattern is five segments in a row, of which the first, the third and the fifth are equal. In
//! `http://h/a/x/a/y/a/`, the last six slashes enclose `a`, `x`, `a`, `y` and `a`, so it matches.

use fearless_simd::prelude::*;

use super::haystack::Haystack;
use crate::engine::simd::set_bits;
use crate::pattern::required::SegmentLoop;

/// How many of the last slashes are kept. A power of two makes the ring's index cheap.
const RING: usize = 16;
pub(in crate::engine) const MAX_LOOP_SEGMENTS: usize = RING - 1;

#[inline(always)]
pub(super) fn is_match<S: Simd>(simd: S, segments: &SegmentLoop, haystack: Haystack) -> bool {
    debug_assert!(segments.count <= MAX_LOOP_SEGMENTS && segments.equal.len() > 1);
    let mut ring = [0; RING];
    let mut seen = 0;
    for block in (0..haystack.len).step_by(64) {
        for slash in set_bits(haystack.slashes(simd, block)) {
            ring[seen % RING] = block + slash;
            seen += 1;
            let Some(first) = seen.checked_sub(segments.count + 1) else { continue };
            let span = |at: usize| ring[(first + at) % RING] + 1..ring[(first + at + 1) % RING];
            let model = span(segments.equal[0]);
            let copies = &segments.equal[1..];
            // The lengths alone rule nearly all out.
            if copies.iter().all(|&at| span(at).len() == model.len())
                && copies.iter().all(|&at| haystack.text[span(at)] == haystack.text[model.clone()])
                && (0..segments.count).all(|at| !span(at).is_empty())
            {
                return true;
            }
        }
    }
    false
}
