//! Atoms as plain texts: all that one matches, or some that it cannot match without.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::rarity::text_bits;
use crate::pattern::{Class, Expr};
use crate::vector::padded;

/// The most spellings of one stretch of an atom.
const MAX_SPELLINGS: usize = 128;
/// The most items in such a stretch.
const MAX_STRETCH: usize = 8;
/// Beyond this a literal is rare enough, and fewer literals are better than rarer ones.
const ENOUGH_BITS: f32 = 34.0;

/// Stands in a literal for the end of the URL. No literal holds another control character.
pub(super) const END: u8 = b'\n';

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Literal {
    pub bytes: Vec<u8>,
    /// For each byte, whether it is a lower-case letter that matches either case.
    pub folds: Vec<bool>,
    pub at_start: bool,
}

impl Literal {
    /// `None` if no URL can hold the text.
    pub fn new(text: &str, fold: bool) -> Option<Literal> {
        (!text.bytes().any(|byte| byte.is_ascii_control())).then(|| Literal {
            bytes: text.into(),
            folds: text.bytes().map(|byte| fold && byte.is_ascii_lowercase()).collect(),
            at_start: false,
        })
    }

    /// `None` if no URL can hold the one after the other.
    fn then(&self, next: &Literal) -> Option<Literal> {
        if next.at_start && !self.bytes.is_empty() {
            return None;
        }
        if self.bytes.last() == Some(&END) {
            return matches!(next.bytes[..], [] | [END]).then(|| self.clone());
        }
        Some(Literal {
            bytes: [&self.bytes[..], &next.bytes].concat(),
            folds: [&self.folds[..], &next.folds].concat(),
            at_start: self.at_start || next.at_start,
        })
    }
}

/// Every text that the expression matches, if they are few.
pub(super) fn spellings(expr: &Expr) -> Option<Vec<Literal>> {
    let nothing = || vec![Literal::default()];
    let all = match expr {
        Expr::Text { text, fold } => Literal::new(text, *fold).into_iter().collect(),
        Expr::Class(class) if class.len() <= 20 => characters(class),
        Expr::Start => vec![Literal { at_start: true, ..Literal::default() }],
        Expr::End => vec![Literal { bytes: vec![END], folds: vec![false], at_start: false }],
        Expr::Concat(items) => {
            items.iter().try_fold(nothing(), |so_far, item| joined(&so_far, &spellings(item)?))?
        }
        Expr::Alt(branches) => branches.iter().try_fold(Vec::new(), |mut all, branch| {
            all.extend(spellings(branch)?);
            (all.len() <= MAX_SPELLINGS).then_some(all)
        })?,
        Expr::Repeat { body, min, max: Some(max @ ..=8), .. } => {
            let (once, mut repeated, mut all) = (spellings(body)?, nothing(), Vec::new());
            for times in 0..=*max {
                if times > 0 {
                    repeated = joined(&repeated, &once)?;
                }
                if times >= *min {
                    all.extend_from_slice(&repeated);
                }
            }
            all
        }
        _ => return None,
    };
    (all.len() <= MAX_SPELLINGS).then_some(all)
}

fn characters(class: &Class) -> Vec<Literal> {
    let members = class.ranges().flat_map(|(low, high)| low..=high);
    let literals = members.filter_map(|c| {
        let fold = class.contains(c.to_ascii_lowercase()) && class.contains(c.to_ascii_uppercase());
        Literal::new(&c.to_string(), fold).filter(|_| !(fold && c.is_ascii_uppercase()))
    });
    literals.collect()
}

fn joined(heads: &[Literal], tails: &[Literal]) -> Option<Vec<Literal>> {
    let pairs = heads.iter().flat_map(|head| tails.iter().filter_map(|tail| head.then(tail)));
    (heads.len() * tails.len() <= MAX_SPELLINGS).then(|| pairs.collect())
}

/// Literals of which every match holds one; `None` if there are no such.
pub(super) fn required(expr: &Expr) -> Option<Vec<Literal>> {
    // A repeat that cannot be spelt still starts and ends as its body does.
    let finite: Vec<_> = expr
        .items()
        .iter()
        .flat_map(|item| match (spellings(item), item) {
            (None, Expr::Repeat { body, min: 1.., .. }) => {
                vec![spellings(body), None, spellings(body)]
            }
            (all, _) => vec![all],
        })
        .collect();
    let stretches = (0..finite.len()).flat_map(|start| {
        finite[start..].iter().take(MAX_STRETCH).scan(vec![Literal::default()], |so_far, next| {
            *so_far = joined(so_far, next.as_ref()?)?;
            Some(so_far.clone())
        })
    });
    let inner = expr.items().iter().filter_map(|item| match item {
        Expr::Alt(branches) => {
            Some(branches.iter().map(required).collect::<Option<Vec<_>>>()?.concat())
        }
        Expr::Repeat { body, min: 1.., .. } => required(body),
        _ => None,
    });
    let candidates = stretches
        .chain(inner)
        .filter(|literals| literals.iter().all(|literal| !literal.bytes.is_empty()));
    // Among equals the longest is the surest.
    let merit = |literals: &[Literal]| bits(literals) - (literals.len() as f32).log2() / 2.0;
    let length = |literals: &[Literal]| literals.first().map_or(0, |first| first.bytes.len());
    candidates
        .map(|literals| (merit(&literals), length(&literals), literals))
        .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
        .map(|best| best.2)
}

/// How unlikely it is that one of the literals stands at some place in a URL.
pub(super) fn bits(literals: &[Literal]) -> f32 {
    let chance = |literal: &Literal| (-text_bits(&literal.bytes).min(ENOUGH_BITS)).exp2();
    -literals.iter().map(chance).sum::<f32>().log2()
}

/// Literals laid out so that one vector operation compares 32 bytes.
#[derive(Default)]
pub(super) struct Stencils {
    /// The bits that count, and their values.
    parts: Vec<[[u8; 32]; 2]>,
}

/// One literal among the [`Stencils`]. The default matches everything.
#[derive(Clone, Copy, Default)]
pub(super) struct Stencil {
    first: u32,
    end: u32,
}

impl Stencils {
    pub fn add(&mut self, literal: &Literal) -> Stencil {
        let first = self.parts.len() as u32;
        for (bytes, folds) in literal.bytes.chunks(32).zip(literal.folds.chunks(32)) {
            let (mut masks, mut values) = ([0; 32], [0; 32]);
            for (at, (&byte, &fold)) in bytes.iter().zip(folds).enumerate() {
                // The end may be a carriage return. The other bytes that fit its mask are in no URL.
                masks[at] = if byte == END { !7 } else { !(u8::from(fold) << 5) };
                values[at] = byte & masks[at];
            }
            self.parts.push([masks, values]);
        }
        Stencil { first, end: self.parts.len() as u32 }
    }

    #[inline(always)]
    pub fn fits<S: Simd>(&self, simd: S, stencil: Stencil, text: &[u8], mut start: usize) -> bool {
        let mut fits = true;
        for [masks, values] in &self.parts[stencil.first as usize..stencil.end as usize] {
            let bytes = u8x32::from_slice(simd, &padded::<32>(text, start));
            fits &= (bytes & u8x32::from_slice(simd, masks))
                .simd_eq(u8x32::from_slice(simd, values))
                .all_true();
            start += 32;
        }
        fits
    }
}
