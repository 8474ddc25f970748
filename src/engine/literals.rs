//! Atoms as plain texts: all that one matches, or some that it cannot match without.

use crate::pattern::{Class, Expr};

/// The most spellings of one stretch of an atom.
const MAX_SPELLINGS: usize = 128;
/// The most items in such a stretch.
const MAX_STRETCH: usize = 8;

/// Stands in a literal for the end of the URL. No literal holds another control character.
pub(super) const END: u8 = b'\n';

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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

/// The cheapest literals of which every match holds one; `None` if there are no such.
pub(super) fn required(expr: &Expr, cost: &impl Fn(&[Literal]) -> f32) -> Option<Vec<Literal>> {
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
        Expr::Alt(branches) => Some(
            branches
                .iter()
                .map(|branch| required(branch, cost))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        ),
        Expr::Repeat { body, min: 1.., .. } => required(body, cost),
        _ => None,
    });
    let candidates = stretches
        .chain(inner)
        .filter(|literals| literals.iter().all(|literal| !literal.bytes.is_empty()));
    let costed = candidates.map(|literals| (cost(&literals), literals));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
