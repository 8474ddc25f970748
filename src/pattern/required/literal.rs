//! Plain texts, and the expressions that match only a few of them.
//!
//! `(?:gif|jpe?g)$` is spelt out as `gif`, `jpg` and `jpeg`, each followed by [`Literal::END`].

use crate::pattern::{Class, Expr};

/// The most spellings of one expression. It lets a list of some dozens of file endings through.
const MAX_SPELLINGS: usize = 128;
/// The largest class and the highest count that are spelt out: enough for `\d` and `[0-9a-f]`.
const MAX_CLASS: usize = 20;
const MAX_COUNT: u32 = 8;
/// Enough starts for two schemes, with and without `www.`, and one more choice.
const MAX_STARTS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Literal {
    pub bytes: Vec<u8>,
    /// For each byte, whether it is a lower-case letter that matches either case.
    pub folds: Vec<bool>,
    /// Whether it counts only at the start of the URL.
    pub at_start: bool,
}

impl Literal {
    /// Stands for the end of the URL. No literal holds another control character.
    pub const END: u8 = b'\n';

    /// `None` if no URL can hold the text.
    pub fn new(text: &str, fold: bool) -> Option<Literal> {
        if text.bytes().any(|byte| byte.is_ascii_control()) {
            return None;
        }
        let folds = text.bytes().map(|byte| fold && byte.is_ascii_lowercase()).collect();
        Some(Literal { bytes: text.into(), folds, at_start: false })
    }

    /// `None` if no URL can hold the one after the other.
    fn then(&self, next: &Literal) -> Option<Literal> {
        if next.at_start && !self.bytes.is_empty() {
            return None;
        }
        if self.bytes.last() == Some(&Literal::END) {
            return matches!(next.bytes[..], [] | [Literal::END]).then(|| self.clone());
        }
        Some(Literal {
            bytes: [&self.bytes[..], &next.bytes].concat(),
            folds: [&self.folds[..], &next.folds].concat(),
            at_start: self.at_start || next.at_start,
        })
    }
}

/// Every text that the expression matches, if they are few.
pub(crate) fn spellings(expr: &Expr) -> Option<Vec<Literal>> {
    let nothing = || vec![Literal::default()];
    let all = match expr {
        Expr::Text { text, fold } => Literal::new(text, *fold).into_iter().collect(),
        Expr::Class(class) if class.len() <= MAX_CLASS => characters(class),
        Expr::Start => vec![Literal { at_start: true, ..Literal::default() }],
        Expr::End => {
            vec![Literal { bytes: vec![Literal::END], folds: vec![false], at_start: false }]
        }
        Expr::Concat(items) => {
            items.iter().try_fold(nothing(), |so_far, item| joined(&so_far, &spellings(item)?))?
        }
        Expr::Alt(branches) => branches.iter().try_fold(Vec::new(), |mut all, branch| {
            all.extend(spellings(branch)?);
            (all.len() <= MAX_SPELLINGS).then_some(all)
        })?,
        Expr::Repeat { body, min, max: Some(max @ ..=MAX_COUNT), .. } => {
            let once = spellings(body)?;
            let mut repeated = nothing();
            let mut all = Vec::new();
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

/// Some texts of which a URL that matches starts with one, and whether that is all that it takes.
pub(crate) fn starts(expr: &Expr) -> (Vec<Literal>, bool) {
    let mut all = vec![Literal::default()];
    let [Expr::Start, items @ ..] = expr.items() else { return (all, false) };
    for item in items {
        let longer = spellings(item).and_then(|next| joined(&all, &next));
        match longer.filter(|longer| longer.len() <= MAX_STARTS) {
            Some(longer) => all = longer,
            None => return (all, false),
        }
    }
    (all, true)
}

fn characters(class: &Class) -> Vec<Literal> {
    let members = class.ranges().flat_map(|(low, high)| low..=high);
    let literals = members.filter_map(|c| {
        let fold = class.contains(c.to_ascii_lowercase()) && class.contains(c.to_ascii_uppercase());
        Literal::new(&c.to_string(), fold).filter(|_| !(fold && c.is_ascii_uppercase()))
    });
    literals.collect()
}

/// Each head followed by each tail, if those are few.
pub(super) fn joined(heads: &[Literal], tails: &[Literal]) -> Option<Vec<Literal>> {
    let pairs = heads.iter().flat_map(|head| tails.iter().filter_map(|tail| head.then(tail)));
    (heads.len() * tails.len() <= MAX_SPELLINGS).then(|| pairs.collect())
}
