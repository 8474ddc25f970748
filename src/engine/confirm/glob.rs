//! Patterns that are only literals with `.*` between, confirmed by substring search.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::Subject;
use crate::engine::literals::Literal;
use crate::engine::simd::{padded, set_bits};
use crate::engine::stencil::Stencil;
use crate::pattern::Expr;

/// A longer piece could take quadratic time, and is left to a DFA.
const MAX_INNER: usize = 256;

pub(in crate::engine) struct Glob {
    prefix: Literal,
    inner: Vec<Literal>,
    suffix: Literal,
}

impl Glob {
    pub fn of(expr: &Expr) -> Option<Glob> {
        let runs =
            Vec::from_iter(expr.items().split(|item| item.is_any_run() && item.width().0 == 0));
        let mut glob =
            Glob { prefix: Literal::default(), inner: Vec::new(), suffix: Literal::default() };
        for (index, run) in runs.iter().enumerate() {
            match run {
                [Expr::Start, Expr::Text { text, fold }] if index == 0 => {
                    glob.prefix = Literal::new(text, *fold)?
                }
                [Expr::Text { text, fold }, Expr::End] if index == runs.len() - 1 => {
                    glob.suffix = Literal::new(text, *fold)?
                }
                [Expr::Text { text, fold }] if (1..=MAX_INNER).contains(&text.len()) => {
                    glob.inner.push(Literal::new(text, *fold)?)
                }
                _ => return None,
            }
        }
        Some(glob)
    }

    /// A glob that matches wherever the expression does: its longer texts, in their order.
    pub fn around(expr: &Expr) -> Glob {
        let texts = expr.items().iter().filter_map(|item| match item {
            Expr::Text { text, fold } if (2..=MAX_INNER).contains(&text.len()) => {
                Literal::new(text, *fold)
            }
            _ => None,
        });
        Glob { prefix: Literal::default(), inner: texts.collect(), suffix: Literal::default() }
    }

    /// Whether a URL that starts with the prefix and ends with the suffix always matches.
    pub fn is_settled_by_its_ends(&self) -> bool {
        let (prefix, suffix) = (&self.prefix.bytes, &self.suffix.bytes);
        let are_apart = |last: &u8| !suffix.iter().any(|byte| byte.eq_ignore_ascii_case(last));
        self.inner.is_empty() && !suffix.is_empty() && prefix.last().is_some_and(are_apart)
    }

    pub(super) fn compiled(&self) -> CompiledGlob {
        let piece = |literal: &Literal| Piece {
            stencil: Stencil::new(literal),
            len: literal.bytes.len(),
            ends: [literal.bytes.first(), literal.bytes.last()].map(|end| end.unwrap_or(&0) | 0x20),
        };
        let (prefix, suffix) = (piece(&self.prefix), piece(&self.suffix));
        CompiledGlob { prefix, inner: self.inner.iter().map(piece).collect(), suffix }
    }
}

pub(in crate::engine) struct CompiledGlob {
    prefix: Piece,
    inner: Vec<Piece>,
    suffix: Piece,
}

struct Piece {
    stencil: Stencil<32>,
    len: usize,
    /// Its first and last byte, with both cases alike.
    ends: [u8; 2],
}

impl CompiledGlob {
    #[inline(always)]
    pub(super) fn matches<S: Simd>(&self, simd: S, Subject { text, len }: Subject) -> bool {
        let Some(end) = len.checked_sub(self.suffix.len).filter(|&end| end >= self.prefix.len)
        else {
            return false;
        };
        let mut from = self.prefix.len;
        for piece in &self.inner {
            match self.find(simd, piece, text, from, end) {
                Some(start) => from = start + piece.len,
                None => return false,
            }
        }
        self.prefix.stencil.fits(simd, text, 0) && self.suffix.stencil.fits(simd, text, end)
    }

    #[inline(always)]
    fn find<S: Simd>(
        &self,
        simd: S,
        piece: &Piece,
        text: &[u8],
        from: usize,
        end: usize,
    ) -> Option<usize> {
        let last = end.checked_sub(piece.len)?;
        for block in (from..=last).step_by(64) {
            let mut places = u64::MAX;
            for (offset, byte) in [0, piece.len - 1].into_iter().zip(piece.ends) {
                let mut spare = None;
                let bytes = u8x64::from_slice(simd, padded::<64>(text, block + offset, &mut spare));
                places &= (bytes | 0x20).simd_eq(byte).to_bitmask();
            }
            for start in set_bits(places).map(|place| block + place) {
                if start <= last && piece.stencil.fits(simd, text, start) {
                    return Some(start);
                }
            }
        }
        None
    }
}
