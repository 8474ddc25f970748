//! The literals that an atom cannot match without, for the gate.

use super::rarity::text_bits;
use crate::pattern::Expr;

/// The most spellings of one stretch of an atom.
const MAX_SPELLINGS: usize = 24;
/// Beyond this a literal is rare enough, and fewer literals are better than rarer ones.
const ENOUGH_BITS: f32 = 34.0;

/// Literals of which every match holds one, up to case; `None` if there are no such.
pub(super) fn required(expr: &Expr) -> Option<Vec<String>> {
    let items = expr.items();
    let finite: Vec<_> = items.iter().map(spellings).collect();
    let stretches = (0..items.len()).flat_map(|start| {
        finite[start..].iter().take(8).scan(vec![String::new()], |so_far, next| {
            *so_far = joined(so_far, next.as_ref()?)?;
            Some(so_far.clone())
        })
    });
    let inner = items.iter().filter_map(|item| match item {
        Expr::Alt(branches) => {
            Some(branches.iter().map(required).collect::<Option<Vec<_>>>()?.concat())
        }
        Expr::Repeat { body, min: 1.., .. } => required(body),
        _ => None,
    });
    let merit = |literals: &Vec<String>| {
        let chance: f32 = literals
            .iter()
            .map(|literal| (-text_bits(literal.as_bytes()).min(ENOUGH_BITS)).exp2())
            .sum();
        -chance.log2() - (literals.len() as f32).log2()
    };
    // Among equals the first wins, which starts earliest; of those the longest is the surest.
    let candidates = stretches
        .chain(inner)
        .filter(|literals| literals.iter().all(|literal| !literal.is_empty()));
    candidates
        .map(|literals| (merit(&literals), literals.first().map_or(0, String::len), literals))
        .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
        .map(|best| best.2)
}

/// Every text that the expression matches, if they are few.
fn spellings(expr: &Expr) -> Option<Vec<String>> {
    let all = match expr {
        Expr::Text { text, .. } => vec![text.clone()],
        Expr::Class(class) if class.len() <= 10 => {
            class.ranges().flat_map(|(low, high)| low..=high).map(String::from).collect()
        }
        Expr::Start | Expr::End => vec![String::new()],
        Expr::Concat(items) => items
            .iter()
            .try_fold(vec![String::new()], |so_far, item| joined(&so_far, &spellings(item)?))?,
        Expr::Alt(branches) => branches.iter().map(spellings).collect::<Option<Vec<_>>>()?.concat(),
        Expr::Repeat { body, min: 0, max: Some(1), .. } => {
            [spellings(body)?, vec![String::new()]].concat()
        }
        _ => return None,
    };
    (all.len() <= MAX_SPELLINGS).then_some(all)
}

fn joined(heads: &[String], tails: &[String]) -> Option<Vec<String>> {
    let pairs =
        heads.iter().flat_map(|head| tails.iter().map(move |tail| [&**head, tail].concat()));
    (heads.len() * tails.len() <= MAX_SPELLINGS).then(|| pairs.collect())
}
