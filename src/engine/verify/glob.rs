//! Patterns that are only literals with `.*` between, verified by substring search.
//!
//! For `/a/.*/b/` in `http://h/b/a/x/b/`, the first `/a/` is at 10, and the first `/b/` after its end is
//! at 14. The earliest place is always the best, so nothing is tried twice.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::haystack::Haystack;
use crate::engine::packed_literal::PackedLiteral;
use crate::engine::simd::{padded, set_bits};
use crate::pattern::required::{Glob, Literal};

pub(in crate::engine) struct PackedGlob {
    prefix: Needle,
    inner: Vec<Needle>,
    suffix: Needle,
}

/// memchr's `memmem` cannot ignore case, and most of these must.
struct Needle {
    literal: PackedLiteral,
    len: usize,
    /// Its first and its last byte, with both cases alike.
    ends: [u8; 2],
}

impl PackedGlob {
    pub(super) fn new(glob: &Glob) -> PackedGlob {
        let inner = glob.inner.iter().map(Needle::new).collect();
        PackedGlob { prefix: Needle::new(&glob.prefix), inner, suffix: Needle::new(&glob.suffix) }
    }

    #[inline(always)]
    pub(super) fn is_match<S: Simd>(&self, simd: S, Haystack { text, len }: Haystack) -> bool {
        if len < self.prefix.len + self.suffix.len {
            return false;
        }
        let end = len - self.suffix.len;
        let mut from = self.prefix.len;
        for needle in &self.inner {
            match needle.find(simd, text, from, end) {
                Some(start) => from = start + needle.len,
                None => return false,
            }
        }
        self.prefix.literal.is_at(simd, text, 0) && self.suffix.literal.is_at(simd, text, end)
    }
}

impl Needle {
    fn new(literal: &Literal) -> Needle {
        let ends =
            [literal.bytes.first(), literal.bytes.last()].map(|end| end.unwrap_or(&0) | 0x20);
        Needle { literal: PackedLiteral::new(literal), len: literal.bytes.len(), ends }
    }

    /// Its first place between `from` and `end`. It is compared only where both of its ends fit.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, text: &[u8], from: usize, end: usize) -> Option<usize> {
        debug_assert!(self.len > 0);
        let last = end.checked_sub(self.len)?;
        for block in (from..=last).step_by(64) {
            let mut places = u64::MAX;
            for (offset, byte) in [0, self.len - 1].into_iter().zip(self.ends) {
                let mut spare = None;
                let bytes = u8x64::from_slice(simd, padded::<64>(text, block + offset, &mut spare));
                places &= (bytes | 0x20).simd_eq(byte).to_bitmask();
            }
            for start in set_bits(places).map(|place| block + place) {
                if start <= last && self.literal.is_at(simd, text, start) {
                    return Some(start);
                }
            }
        }
        None
    }
}
