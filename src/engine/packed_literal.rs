//! A literal laid out for vector code to compare with a text.
//!
//! `(?i:ab)/` is held as the bytes `ab/`, a mask `0b011` of those that have two cases, and a mask of
//! the 29 places after it, which are ignored. Against `Ab/c`, comparing as it is gives `0b110`, and
//! comparing in lower case adds `0b001`. With the ignored places that is every bit, so it matches.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use crate::engine::simd::padded;
use crate::pattern::required::Literal;

/// So many bytes of a literal are compared without a branch.
const PART: usize = 32;

#[derive(Clone)]
pub(super) struct PackedLiteral {
    /// With letters of either case in lower case, and with a carriage return for the end.
    bytes: [u8; PART],
    /// A bit for each of them that is past the literal's end, and for each that has two cases.
    ignored: u64,
    folds: u64,
    /// The further parts of a literal that is longer than that.
    rest: Option<Box<[PackedLiteral]>>,
}

impl PackedLiteral {
    pub fn new(literal: &Literal) -> PackedLiteral {
        let chunks = literal.bytes.chunks(PART).zip(literal.folds.chunks(PART));
        let mut parts = chunks.map(|(bytes, folds)| PackedLiteral::part(bytes, folds));
        let mut first = parts.next().unwrap_or_else(|| PackedLiteral::part(&[], &[]));
        if parts.len() > 0 {
            first.rest = Some(parts.collect());
        }
        first
    }

    fn part(bytes: &[u8], folds: &[bool]) -> PackedLiteral {
        let ignored = u64::MAX.unbounded_shl(bytes.len() as u32);
        let mut part =
            PackedLiteral { bytes: [0; PART], ignored, folds: mask_of(folds), rest: None };
        for (slot, &byte) in part.bytes.iter_mut().zip(bytes) {
            *slot = packed(byte);
        }
        part
    }

    /// Whether the literal stands at `start`. A control character passes for the end: no URL holds one.
    #[inline(always)]
    pub fn is_at<S: Simd>(&self, simd: S, text: &[u8], mut start: usize) -> bool {
        let mut fits = self.part_is_at(simd, text, start);
        for part in self.rest.as_deref().unwrap_or_default() {
            start = start.wrapping_add(PART);
            fits &= part.part_is_at(simd, text, start);
        }
        fits
    }

    #[inline(always)]
    fn part_is_at<S: Simd>(&self, simd: S, text: &[u8], start: usize) -> bool {
        fitting_bytes(simd, &self.bytes, self.folds, text, start) | self.ignored == u64::MAX
    }
}

/// A byte of a literal as it is packed.
pub(super) fn packed(byte: u8) -> u8 {
    if byte == Literal::END { b'\r' } else { byte }
}

/// A bit for each of the bytes that have two cases.
pub(super) fn mask_of(folds: &[bool]) -> u64 {
    folds.iter().rev().fold(0, |mask, &fold| mask << 1 | u64::from(fold))
}

/// A bit for each of the packed bytes that the text has from `start` on.
#[inline(always)]
pub(super) fn fitting_bytes<S: Simd, const N: usize>(
    simd: S,
    wanted: &[u8; N],
    folds: u64,
    text: &[u8],
    start: usize,
) -> u64 {
    let mut spare = None;
    let text = padded::<N>(text, start, &mut spare);
    let mut equal = 0;
    let mut alike = 0;
    for at in (0..N).step_by(32) {
        let wanted = u8x32::from_slice(simd, &wanted[at..at + 32]);
        let bytes = u8x32::from_slice(simd, &text[at..at + 32]);
        equal |= bytes.max(b'\r').simd_eq(wanted).to_bitmask() << at;
        alike |= (bytes | 0x20).simd_eq(wanted).to_bitmask() << at;
    }
    equal | (alike & folds)
}
