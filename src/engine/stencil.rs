//! A literal laid out for vector code to compare with a text.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::literals::{END, Literal};
use crate::engine::simd::padded;

/// The first `N` bytes, a multiple of 32, are compared without a branch.
#[derive(Clone)]
pub(super) struct Stencil<const N: usize> {
    /// With letters of either case in lower case, and with a carriage return for the end.
    bytes: [u8; N],
    /// A bit for each of them that is past the literal's end, and for each that has two cases.
    ignored: u64,
    folds: u64,
    rest: Option<Box<[Stencil<N>]>>,
}

impl<const N: usize> Stencil<N> {
    pub fn new(literal: &Literal) -> Stencil<N> {
        let part = |bytes: &[u8], folds: &[bool]| Stencil {
            bytes: std::array::from_fn(|at| {
                bytes.get(at).map_or(0, |&byte| if byte == END { b'\r' } else { byte })
            }),
            ignored: u64::MAX.unbounded_shl(bytes.len() as u32),
            folds: folds.iter().rev().fold(0, |mask, &fold| mask << 1 | u64::from(fold)),
            rest: None,
        };
        let mut parts = literal
            .bytes
            .chunks(N)
            .zip(literal.folds.chunks(N))
            .map(|(bytes, folds)| part(bytes, folds));
        let first = parts.next().unwrap_or_else(|| part(&[], &[]));
        Stencil { rest: (parts.len() > 0).then(|| parts.collect()), ..first }
    }

    /// Whether the literal stands at `start`. A control character passes for the end: no URL holds one.
    #[inline(always)]
    pub fn fits<S: Simd>(&self, simd: S, text: &[u8], mut start: usize) -> bool {
        let mut fits = self.fits_first(simd, text, start);
        for part in self.rest.as_deref().unwrap_or_default() {
            start = start.wrapping_add(N);
            fits &= part.fits_first(simd, text, start);
        }
        fits
    }

    #[inline(always)]
    fn fits_first<S: Simd>(&self, simd: S, text: &[u8], start: usize) -> bool {
        let (mut spare, mut equal, mut alike) = (None, 0, 0);
        let text = padded::<N>(text, start, &mut spare);
        for at in (0..N).step_by(32) {
            let wanted = u8x32::from_slice(simd, &self.bytes[at..at + 32]);
            let bytes = u8x32::from_slice(simd, &text[at..at + 32]);
            equal |= bytes.max(b'\r').simd_eq(wanted).to_bitmask() << at;
            alike |= (bytes | 0x20).simd_eq(wanted).to_bitmask() << at;
        }
        equal | (alike & self.folds) | self.ignored == u64::MAX
    }
}
