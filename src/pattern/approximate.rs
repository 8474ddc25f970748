//! Regular stand-ins for patterns with backreferences, lookaround or atomic groups.

use super::Expr;

/// How a stand-in relates to the pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bound {
    /// It matches every URL that the pattern matches.
    Over,
    /// The pattern matches every URL that it matches.
    Under,
    /// Its URLs are likely matches, to be tried.
    Guess,
}

/// Characters for made-up text, the most readable first.
const READABLE: &str = "abcdefghijklmnopqrstuvwxyz0123456789-_./=&?%";

impl Expr {
    pub fn approximated(&self, bound: Bound) -> Expr {
        match self {
            Expr::Host(host) => host.search(),
            _ if !self.has(|e| matches!(e, Expr::Group(..))) && self.is_regular() => self.clone(),
            _ => self.stand_in(self, bound, true).tidied(),
        }
    }

    /// `direct` is false inside the copy of a group that replaces a backreference.
    fn stand_in(&self, root: &Expr, bound: Bound, direct: bool) -> Expr {
        let inner = |e: &Expr| e.stand_in(root, bound, direct);
        match (self, bound) {
            (Expr::Look { .. } | Expr::Atomic(_), Bound::Under) => Expr::never(),
            (Expr::Look { body, behind: false, negated: false }, Bound::Guess) => {
                inner(body).optional()
            }
            (Expr::Look { .. }, _) => Expr::empty(),
            (Expr::Start | Expr::End, _) if !direct => Expr::empty(),
            (Expr::Atomic(body), _) | (Expr::Group(_, body), Bound::Over) => inner(body),
            (Expr::Backref { group, fold }, Bound::Over) => match root.group(*group) {
                None => Expr::never(),
                Some(body) if direct && fold.is_none() => body.stand_in(root, bound, false),
                Some(_) => Expr::any().star(),
            },
            (Expr::Backref { group, .. }, Bound::Under) if !root.always_sets(*group) => {
                Expr::never()
            }
            // The group and its references all stand for one fixed text.
            (Expr::Group(group, _) | Expr::Backref { group, .. }, _) => {
                let text = root.group(*group).and_then(|body| body.sample(bound));
                text.map_or(Expr::never(), |text| Expr::text(&text))
            }
            _ => self.map(inner),
        }
    }

    /// Whether every match passes through the group before any reference to it.
    fn always_sets(&self, number: u32) -> bool {
        let refers = |e: &Expr| matches!(e, Expr::Backref { group, .. } if *group == number);
        let mut before_reference = self.items().iter().take_while(|item| !item.has(refers));
        before_reference.any(|item| matches!(item, Expr::Group(group, _) if *group == number))
    }

    /// A short text that matches.
    pub fn sample(&self, bound: Bound) -> Option<String> {
        match self {
            Expr::Text { text, .. } => Some(text.clone()),
            Expr::Class(class) | Expr::Byte(class) => {
                let any = || ('!'..='~').find(|&c| class.contains(c));
                READABLE.chars().find(|&c| class.contains(c)).or_else(any).map(String::from)
            }
            Expr::Concat(items) => items.iter().map(|item| item.sample(bound)).collect(),
            Expr::Alt(branches) => branches.iter().find_map(|branch| branch.sample(bound)),
            Expr::Repeat { max: Some(0), .. } => Some(String::new()),
            Expr::Repeat { body, min, .. } => {
                Some(body.sample(bound)?.repeat((*min).max(1) as usize))
            }
            _ if bound == Bound::Under => None,
            Expr::Group(_, body) | Expr::Atomic(body) => body.sample(bound),
            _ => Some(String::new()),
        }
    }
}
