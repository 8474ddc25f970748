//! The URL that a pattern is verified on.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::engine::simd::padded;

/// A URL at the start of a longer text, so that vectors can be loaded past its end.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Haystack<'t> {
    pub text: &'t [u8],
    pub len: usize,
}

impl<'t> Haystack<'t> {
    pub fn url(self) -> &'t [u8] {
        &self.text[..self.len]
    }

    /// A bit for each of the URL's slashes among the 64 bytes from `start`: `0b1100` for `a://`.
    #[inline(always)]
    pub(super) fn slashes<S: Simd>(self, simd: S, start: usize) -> u64 {
        debug_assert!(start < self.len);
        let mut spare = None;
        let bytes = u8x64::from_slice(simd, padded::<64>(self.text, start, &mut spare));
        let in_url = u64::MAX >> 64_usize.saturating_sub(self.len - start);
        bytes.simd_eq(b'/').to_bitmask() & in_url
    }
}
