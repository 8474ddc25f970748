//! Finds the lines with many slashes or dots. Rules against deep paths have no rare literal.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::slab::{Marks, rank};
use crate::engine::pile::Pile;
use crate::engine::plan::{AtomId, Found};
use crate::engine::simd::room;
use crate::pattern::Expr;

/// What is worth counting, and by how many bits each further one makes a path rarer.
const COUNTED: [(&str, f32); 10] = [
    ("//", 6.0),
    ("/", 0.6),
    (".", 1.8),
    ("-", 0.4),
    ("_", 1.5),
    ("?", 4.0),
    ("&", 2.0),
    ("=", 1.8),
    (";", 4.0),
    ("%", 1.5),
];

/// Each count is a pass over the text.
pub(super) const MAX_COUNTS: usize = 4;

const SOME_TEXT: char = '\0';
const MAYBE_TEXT: char = '\u{1}';

/// The path of a plain line holds the text so often.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub text: &'static str,
    pub least: u32,
}

impl Count {
    /// The rarest count that every match has, with a guess at the share of lines that have it.
    pub fn required(expr: &Expr) -> Option<(f32, Count)> {
        let mut skeleton = String::new();
        add_skeleton(expr, &mut skeleton);
        // A plain line has two slashes before its path, and those stand side by side.
        let mut slashes = skeleton.match_indices('/').map(|(at, _)| at);
        let (first, second) = (slashes.next()?, slashes.next()?);
        let are_apart = skeleton[first + 1..second].contains(|c| c != MAYBE_TEXT);
        let path = &skeleton[if are_apart { second } else { slashes.next()? }..];
        let counts = COUNTED.iter().map(|&(text, bits)| {
            let least = path.matches(text).count() as u32;
            ((-bits * least as f32).exp2(), Count { text, least })
        });
        counts.filter(|(share, _)| *share <= 0.25).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Notes where the text stands in all blocks but the last.
    #[inline(always)]
    pub fn mark<S: Simd>(self, simd: S, text: &[u8], marks: &mut Vec<Marks>) {
        let (wanted, mut before) = (self.text.as_bytes(), 0);
        for (index, marks) in room(marks, text.len() / 64 - 1).iter_mut().enumerate() {
            let block = &text[64 * index..][..65];
            let mut equal = u8x64::from_slice(simd, &block[..64]).simd_eq(wanted[0]);
            if let Some(&second) = wanted.get(1) {
                equal &= u8x64::from_slice(simd, &block[1..]).simd_eq(second);
            }
            *marks = Marks { mask: equal.to_bitmask(), before };
            before += marks.mask.count_ones();
        }
    }

    /// Whether `report` needs to know where the paths start.
    pub fn needs_paths(self) -> bool {
        !self.text.starts_with('/')
    }

    /// Reports the atom in the lines that have the count.
    #[inline(always)]
    pub fn report(
        self,
        atom: AtomId,
        marks: &[Marks],
        ends: &[u32],
        paths: &[u32],
        found: &mut Pile<Found>,
    ) {
        let (lines, mut found) = ((0..).zip(ends), found.open(ends.len()));
        if self.needs_paths() {
            for ((line, &end), &path) in lines.zip(paths) {
                found.offer(
                    Found { line, atom },
                    rank(marks, end) - rank(marks, path) >= self.least,
                );
            }
        } else {
            let (least, mut before) = (self.least + "//".matches(self.text).count() as u32, 0);
            for (line, &end) in lines {
                let start = std::mem::replace(&mut before, rank(marks, end));
                found.offer(Found { line, atom }, before - start >= least);
            }
        }
    }
}

/// The texts that every match holds in this order, with a mark where something else stands.
fn add_skeleton(expr: &Expr, skeleton: &mut String) {
    match expr {
        Expr::Text { text, .. } => skeleton.push_str(text),
        Expr::Concat(items) => items.iter().for_each(|item| add_skeleton(item, skeleton)),
        Expr::Repeat { body, min, .. } => {
            (0..*min).for_each(|_| add_skeleton(body, skeleton));
            skeleton.push(MAYBE_TEXT);
        }
        _ => skeleton.push(if expr.width().0 > 0 { SOME_TEXT } else { MAYBE_TEXT }),
    }
}
