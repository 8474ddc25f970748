//! Finds the lines that do not start as plain ones do, and where the paths of the others start.
//!
//! `https://h/a` is plain, and its path starts at 9. `HTTP://h/a` and `ftp://h/a` are not. Where a
//! path is wanted, `http://h` and `http://h?a/` are not either, since a normaliser may supply a slash.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::slab::MARGIN;
use super::sought::LineReport;
use crate::engine::atom::Found;
use crate::engine::lines::line_start;
use crate::engine::selection::Selection;

/// Where the host starts after `http://`, and after `https://`.
const AFTER_HTTP: usize = 7;
const AFTER_HTTPS: usize = 8;

/// Checks the lines from `first` on. It fills in their `paths` only if `wants_path`.
#[inline(always)]
pub(super) fn check<S: Simd>(
    simd: S,
    text: &[u8],
    ends: &[u32],
    first: usize,
    wants_path: bool,
    paths: &mut [u32],
    reports: &mut Selection<Found<LineReport>>,
) {
    let word = |bytes: &[u8]| u64::from_le_bytes(std::array::from_fn(|at| bytes[at]));
    let mut next = line_start(ends, first as u32) as usize;
    let numbers = first as u32..ends.len() as u32;
    for ((line, &end), path) in numbers.zip(&ends[first..]).zip(&mut paths[first..]) {
        let start = next;
        next = end as usize + 1;
        let head = &text[start..start + MARGIN];
        let is_secure = head[4] == b's';
        // One test for both, or the compiler makes a branch of it that is often mispredicted.
        let difference = select_unpredictable(
            is_secure,
            word(head) ^ word(b"https://"),
            word(head) << 8 ^ word(b"\0http://"),
        );
        let mut is_plain = difference == 0;
        if wants_path {
            let bytes = u8x32::from_slice(simd, &head[AFTER_HTTP..AFTER_HTTP + 32]);
            // After `https:/`, the first byte is still the scheme's slash.
            let slashes = bytes.simd_eq(b'/').to_bitmask() & !u64::from(is_secure);
            // `;` and `?` are 0x3b and 0x3f, so adding the bit 0x04 makes them equal.
            let stops = ((bytes | 4).simd_eq(b'?') | bytes.simd_eq(b'\n')).to_bitmask();
            *path = end.min((start + AFTER_HTTP) as u32 + slashes.trailing_zeros());
            if slashes.trailing_zeros() >= stops.trailing_zeros() {
                // A long host, or no path.
                let rest = text[..end as usize].get(start + AFTER_HTTPS..).unwrap_or_default();
                let stop = rest.iter().position(|byte| b"/;?".contains(byte));
                is_plain &= stops == 0 && stop.is_some_and(|stop| rest[stop] == b'/');
                *path = stop.map_or(end, |stop| (start + AFTER_HTTPS + stop) as u32);
            }
        }
        if !is_plain {
            reports.push(Found { line, what: LineReport::ASK_DFA });
        }
    }
}
