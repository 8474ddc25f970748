//! The parts of a pattern of which every match holds one, with the cheapest first.
//!
//! Every match of `/img/.*(?:gif|png)` holds `/img/`, and also one of `gif` and `png`. Each of the
//! two is a *factor*. The DFA wants factors that are expressions without a gap, and the prefilter
//! wants sets of literals. One walk finds both.

use super::literal::{Literal, joined, spellings};
use crate::pattern::Expr;

/// The most items of a sequence that are joined into one literal. More make it no rarer in practice.
const MAX_STRETCH: usize = 8;

/// A kind of factor.
pub(super) trait Kind {
    type Factor;

    /// The factors that lie in a sequence itself.
    fn in_sequence(&self, items: &[Expr]) -> Vec<Self::Factor>;

    /// Whether an item of a sequence may have further factors inside it.
    fn looks_into(&self, item: &Expr) -> bool;

    /// The factor that holds wherever one of these does.
    fn any_of(&self, alternatives: Vec<Self::Factor>) -> Self::Factor;

    fn cost(&self, factor: &Self::Factor) -> f32;
}

/// The factors with their costs, the cheapest first.
pub(super) fn factors<K: Kind>(kind: &K, expr: &Expr) -> Vec<(f32, K::Factor)> {
    let cheapest = |expr: &Expr| factors(kind, expr).into_iter().next().map(|(_, factor)| factor);
    let mut found = kind.in_sequence(expr.items());
    for item in expr.items().iter().filter(|item| kind.looks_into(item)) {
        let inner = match item {
            Expr::Alt(branches) => {
                let alternatives: Option<Vec<_>> = branches.iter().map(cheapest).collect();
                alternatives.map(|alternatives| kind.any_of(alternatives))
            }
            Expr::Repeat { body, min: 1.., .. } => cheapest(body),
            _ => None,
        };
        found.extend(inner);
    }
    let mut costed: Vec<_> = found.into_iter().map(|factor| (kind.cost(&factor), factor)).collect();
    costed.sort_by(|a, b| a.0.total_cmp(&b.0));
    costed
}

/// Factors that are expressions without a gap.
pub(super) struct Pieces<'f> {
    pub has_gap: &'f dyn Fn(&Expr) -> bool,
    pub cost: &'f dyn Fn(&Expr) -> f32,
}

impl Kind for Pieces<'_> {
    type Factor = Expr;

    fn in_sequence(&self, items: &[Expr]) -> Vec<Expr> {
        items.split(self.has_gap).map(|run| Expr::concat(run.iter().cloned())).collect()
    }

    fn looks_into(&self, item: &Expr) -> bool {
        (self.has_gap)(item)
    }

    fn any_of(&self, alternatives: Vec<Expr>) -> Expr {
        Expr::alt(alternatives)
    }

    fn cost(&self, piece: &Expr) -> f32 {
        (self.cost)(piece)
    }
}

/// Factors that are sets of literals, none of them empty.
pub(super) struct Literals<'f> {
    pub cost: &'f dyn Fn(&[Literal]) -> f32,
}

impl Kind for Literals<'_> {
    type Factor = Vec<Literal>;

    fn in_sequence(&self, items: &[Expr]) -> Vec<Vec<Literal>> {
        // The spellings of each item, or `None` where they are too many.
        let mut spelt = Vec::new();
        for item in items {
            match (spellings(item), item) {
                // A repeat that cannot be spelt still starts and ends as its body does.
                (None, Expr::Repeat { body, min: 1.., .. }) => {
                    spelt.extend([spellings(body), None, spellings(body)]);
                }
                (all, _) => spelt.push(all),
            }
        }
        let mut stretches = Vec::new();
        for start in 0..spelt.len() {
            let mut stretch = vec![Literal::default()];
            for next in spelt[start..].iter().take(MAX_STRETCH) {
                let Some(longer) = next.as_ref().and_then(|next| joined(&stretch, next)) else {
                    break;
                };
                stretch = longer;
                if stretch.iter().all(|literal| !literal.bytes.is_empty()) {
                    stretches.push(stretch.clone());
                }
            }
        }
        stretches
    }

    fn looks_into(&self, _item: &Expr) -> bool {
        true
    }

    fn any_of(&self, alternatives: Vec<Vec<Literal>>) -> Vec<Literal> {
        alternatives.concat()
    }

    fn cost(&self, literals: &Vec<Literal>) -> f32 {
        (self.cost)(literals)
    }
}
