//! Chooses the atoms that stand for a pattern in the shared DFA.
//!
//! A DFA for `a.*b` must remember whether it has seen `a`, so every such *gap* doubles its states. A
//! pattern without a gap, such as `\.pdf$`, goes in whole as one atom. Of `/print/.*/page/.*\?id=`
//! only the two rarest pieces go in, and a URL that has both is then verified.

use crate::engine::rarity::Rarity;
use crate::engine::tuning::Tuning;
use crate::pattern::required::Required;
use crate::pattern::{Bound, Expr};

/// What is this common stands in most lines: one place in 45. A gap after it costs few states, since
/// all URLs enter that gap together.
const COMMON_BITS: f32 = 5.5;
/// A piece at one place in a thousand keeps nineteen lines in twenty from being verified.
const RARE_BITS: f32 = 10.0;
/// How many patterns with gaps but no rare piece may go in whole. Each can double the states.
const MAX_WHOLE_WITH_GAPS: usize = 4;
/// A class with more than this share of all bytes keeps a repeat going through ordinary text.
const WIDE_SHARE: f32 = 0.3;
/// A count of a wide class needs up to two to its power in states, so a longer one is a gap too.
const LONGEST_COUNT: u32 = 4;

pub(super) struct Choice {
    /// At most two, the rarer first. With none, every URL matches.
    pub atoms: Vec<Expr>,
    /// Whether a URL with the atoms surely matches.
    pub is_exact: bool,
}

pub(super) struct AtomChooser {
    rarity: Rarity,
    may_use_pieces: bool,
    whole_with_gaps: usize,
}

impl AtomChooser {
    pub fn new(tuning: Tuning) -> AtomChooser {
        AtomChooser { rarity: Rarity::prior(), may_use_pieces: tuning.literals, whole_with_gaps: 0 }
    }

    pub fn choose(&mut self, pattern: &Expr) -> Choice {
        let regular = pattern.approximated(Bound::Over);
        // What stands in for a loop has many gaps and matches most URLs. The test for a repeated segment does better.
        let is_loop = !pattern.is_regular() && {
            let required = Required::of(pattern);
            required.repeats_of_a_segment().is_some() && required.as_segment_loop().is_none()
        };
        let mut choice = match self.pieces(&regular, !is_loop) {
            Some(atoms) => {
                let is_settled = || {
                    Required::of(pattern)
                        .as_glob()
                        .is_some_and(|glob| glob.is_settled_by_its_ends())
                };
                Choice { is_exact: atoms.len() == 2 && is_settled(), atoms }
            }
            None => Choice { atoms: vec![regular], is_exact: pattern.is_regular() },
        };
        choice.atoms.retain(|atom| !is_in_every_url(atom));
        if choice.atoms.is_empty() && !choice.is_exact {
            // The DFA finds this in every line. The prefilter may know a better sign of the pattern.
            choice.atoms.push(Expr::End);
        }
        choice
    }

    /// Up to two pieces that every match holds, the rarest first; `None` to take the pattern whole.
    fn pieces(&mut self, expr: &Expr, may_go_whole: bool) -> Option<Vec<Expr>> {
        if !self.may_use_pieces || (may_go_whole && self.is_cheap_whole(expr)) {
            return None;
        }
        let cost = |piece: &Expr| -self.rarity.bits(piece.items());
        let pieces = Required::of(expr).pieces(&|item| self.has_gap(item), &cost);
        let has_rare_piece = pieces.first().is_some_and(|(cost, _)| -cost >= RARE_BITS);
        let has_long_count = expr.has(|part| self.is_long_count(part));
        if may_go_whole
            && !has_rare_piece
            && !has_long_count
            && self.whole_with_gaps < MAX_WHOLE_WITH_GAPS
        {
            self.whole_with_gaps += 1;
            return None;
        }
        // Any piece is better than none, but a second one must be rare to be worth its states.
        let worthwhile = pieces
            .into_iter()
            .zip([COMMON_BITS, RARE_BITS])
            .filter(|((cost, _), least)| -cost >= *least);
        Some(worthwhile.map(|((_, piece), _)| piece).collect())
    }

    /// Whether it has no gap, or only gaps that all URLs enter together.
    fn is_cheap_whole(&self, expr: &Expr) -> bool {
        let items = expr.items();
        let Some(last_gap) = items.iter().rposition(|item| self.has_gap(item)) else { return true };
        if expr.has(|part| self.is_long_count(part)) {
            return false;
        }
        match expr {
            Expr::Alt(branches) => branches.iter().all(|branch| self.is_cheap_whole(branch)),
            _ => {
                self.rarity.bits(&items[..last_gap]) <= COMMON_BITS
                    && self.rarity.bits(&items[last_gap..=last_gap]) <= COMMON_BITS
            }
        }
    }

    /// Whether the expression can stay undecided over a long stretch of ordinary text.
    fn has_gap(&self, expr: &Expr) -> bool {
        expr.has(|part| match part {
            Expr::Repeat { body, max: None, .. } => self.is_wide(body),
            _ => self.is_long_count(part),
        })
    }

    /// A count such as `.{40}`, which needs a state for every place that it could have started.
    fn is_long_count(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Repeat { body, min, max, .. } => {
                max.unwrap_or(*min) > LONGEST_COUNT && self.is_wide(body)
            }
            _ => false,
        }
    }

    fn is_wide(&self, expr: &Expr) -> bool {
        expr.has(|part| match part {
            Expr::Class(class) | Expr::Byte(class) => self.rarity.class_share(class) > WIDE_SHARE,
            _ => false,
        })
    }
}

fn is_in_every_url(atom: &Expr) -> bool {
    *atom == Expr::any() || matches_before_first_byte(atom)
}

fn matches_before_first_byte(expr: &Expr) -> bool {
    match expr {
        Expr::Start | Expr::Repeat { min: 0, .. } => true,
        Expr::Alt(branches) => branches.iter().any(matches_before_first_byte),
        Expr::Concat(_) | Expr::Repeat { .. } => {
            expr.children().iter().all(matches_before_first_byte)
        }
        _ => false,
    }
}
