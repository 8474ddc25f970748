//! Loop detectors made of whole segments, such as Nutch's `(/[^/]+)/[^/]+\1/[^/]+\1/`, without backtracking.

use fearless_simd::prelude::*;

use super::Subject;
use crate::engine::simd::set_bits;
use crate::pattern::{Class, Expr};

/// The most slashes in such a pattern.
const MAX_SLASHES: usize = 16;

/// So many segments in a row, each between slashes and none empty, of which some are equal.
pub(in crate::engine) struct Segments {
    count: usize,
    /// At least two.
    equal: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Slash,
    Segment { is_captured: bool },
}

impl Segments {
    pub(super) fn of(expr: &Expr) -> Option<Segments> {
        let (mut tokens, mut captured) = (Vec::new(), None);
        for item in expr.items() {
            match (item, &captured) {
                (Expr::Group(group, body), None) => {
                    let inner = body.items().iter().map(|item| token(item, true));
                    let inner: Vec<_> = inner.collect::<Option<_>>()?;
                    tokens.extend_from_slice(&inner);
                    captured = Some((*group, inner));
                }
                (Expr::Backref { group, fold: None }, Some((known, inner))) if group == known => {
                    tokens.extend_from_slice(inner);
                }
                _ => tokens.push(token(item, false)?),
            }
        }
        let is_single = captured?.1.iter().filter(|&&token| token != Token::Slash).count() == 1;
        let alternate =
            (0..).zip(&tokens).all(|(at, &token)| (token == Token::Slash) == (at % 2 == 0));
        let count = tokens.len() / 2;
        let equal =
            (0..count).filter(|at| tokens[2 * at + 1] == Token::Segment { is_captured: true });
        let equal = Vec::from_iter(equal);
        (is_single && alternate && tokens.len() % 2 == 1 && count < MAX_SLASHES && equal.len() > 1)
            .then_some(Segments { count, equal })
    }

    #[inline(always)]
    pub(super) fn are_in<S: Simd>(&self, simd: S, subject: Subject) -> bool {
        // The last slashes, and how many there have been.
        let (mut ring, mut seen) = ([0; MAX_SLASHES], 0);
        for block in (0..subject.len).step_by(64) {
            for slash in set_bits(subject.slashes(simd, block)) {
                ring[seen % MAX_SLASHES] = block + slash;
                seen += 1;
                let Some(first) = seen.checked_sub(self.count + 1) else { continue };
                let span = |at: usize| {
                    ring[(first + at) % MAX_SLASHES] + 1..ring[(first + at + 1) % MAX_SLASHES]
                };
                let model = span(self.equal[0]);
                if self.equal[1..].iter().all(|&at| span(at).len() == model.len())
                    && self.equal[1..]
                        .iter()
                        .all(|&at| subject.text[span(at)] == subject.text[model.clone()])
                    && (0..self.count).all(|at| !span(at).is_empty())
                {
                    return true;
                }
            }
        }
        false
    }
}

fn token(item: &Expr, is_captured: bool) -> Option<Token> {
    match item {
        Expr::Text { text, .. } if text == "/" => Some(Token::Slash),
        Expr::Repeat { body, min: 1, max: None, .. }
            if **body == Expr::Class(Class::none_of("/")) =>
        {
            Some(Token::Segment { is_captured })
        }
        _ => None,
    }
}
