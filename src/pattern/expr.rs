//! The syntax tree that every regex flavour and wildcard is translated to.

use std::collections::BTreeSet;

use super::{Class, Host};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    /// With `fold`, the text is in lower case and its ASCII letters match either case.
    Text {
        text: String,
        fold: bool,
    },
    /// One character.
    Class(Class),
    /// One byte, written as the character with its number.
    Byte(Class),
    Start,
    End,
    Concat(Vec<Expr>),
    Alt(Vec<Expr>),
    Repeat {
        body: Box<Expr>,
        min: u32,
        max: Option<u32>,
        lazy: bool,
    },
    Group(u32, Box<Expr>),
    Backref {
        group: u32,
        /// `None` if case counts.
        fold: Option<Fold>,
    },
    Look {
        body: Box<Expr>,
        behind: bool,
        negated: bool,
    },
    Atomic(Box<Expr>),
    /// A whole pattern by itself, never a part of one.
    Host(Host),
}

/// How an engine compares letters when a backreference ignores case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Fold {
    /// Only the letters of ASCII have two cases.
    Ascii,
    /// By their lower case, as in Python.
    Lower,
    /// By Unicode's simple case folding.
    Unicode,
}

impl Expr {
    /// Matches the empty string, so a search for it finds every URL.
    pub const fn empty() -> Expr {
        Expr::Concat(Vec::new())
    }

    pub const fn never() -> Expr {
        Expr::Alt(Vec::new())
    }

    pub fn text(text: &str) -> Expr {
        Expr::Text { text: text.to_owned(), fold: false }
    }

    pub fn any_case(text: &str) -> Expr {
        Expr::Text { text: text.to_ascii_lowercase(), fold: true }
    }

    /// Literal text; without `match_case`, letters of every script match in either case.
    pub fn literal(text: &str, match_case: bool) -> Expr {
        if match_case {
            Expr::text(text)
        } else if text.is_ascii() {
            Expr::any_case(text)
        } else {
            Expr::concat(text.chars().map(|c| match c.to_string() {
                c if c.is_ascii() => Expr::any_case(&c),
                c => Expr::Class(Class::of(&c).unicode_folded()),
            }))
        }
    }

    pub fn any() -> Expr {
        Expr::Class(Class::none_of(""))
    }

    pub fn repeat(self, min: u32, max: Option<u32>) -> Expr {
        Expr::Repeat { body: Box::new(self), min, max, lazy: false }
    }

    pub fn star(self) -> Expr {
        self.repeat(0, None)
    }

    pub fn optional(self) -> Expr {
        self.repeat(0, Some(1))
    }

    pub fn look(self, behind: bool, negated: bool) -> Expr {
        Expr::Look { body: Box::new(self), behind, negated }
    }

    /// The search that succeeds where `self` matches the whole URL.
    pub fn whole(self) -> Expr {
        Expr::concat([Expr::Start, self, Expr::End])
    }

    /// A sequence, flattened, with neighbouring texts joined.
    pub fn concat(parts: impl IntoIterator<Item = Expr>) -> Expr {
        fn push(items: &mut Vec<Expr>, part: Expr) {
            match (items.last_mut(), part) {
                (_, Expr::Concat(inner)) => inner.into_iter().for_each(|part| push(items, part)),
                (_, Expr::Text { text, .. }) if text.is_empty() => {}
                (Some(Expr::Start), Expr::Start) | (Some(Expr::End), Expr::End) => {}
                (Some(Expr::Text { text, fold }), Expr::Text { text: more, fold: same })
                    if *fold == same =>
                {
                    text.push_str(&more);
                }
                (_, part) => items.push(part),
            }
        }
        let mut items = Vec::new();
        parts.into_iter().for_each(|part| push(&mut items, part));
        if items.len() == 1 { items.swap_remove(0) } else { Expr::Concat(items) }
    }

    pub fn alt(branches: impl IntoIterator<Item = Expr>) -> Expr {
        let mut branches: Vec<_> = branches.into_iter().collect();
        if branches.len() == 1 { branches.swap_remove(0) } else { Expr::Alt(branches) }
    }

    /// The items of a sequence; anything else is a sequence of one.
    pub fn items(&self) -> &[Expr] {
        match self {
            Expr::Concat(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    pub fn children(&self) -> &[Expr] {
        match self {
            Expr::Concat(children) | Expr::Alt(children) => children,
            Expr::Repeat { body, .. }
            | Expr::Group(_, body)
            | Expr::Look { body, .. }
            | Expr::Atomic(body) => std::slice::from_ref(body),
            _ => &[],
        }
    }

    /// The same node over changed children.
    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Expr {
        match self {
            Expr::Concat(items) => Expr::concat(items.iter().map(change)),
            Expr::Alt(branches) => Expr::alt(branches.iter().map(change)),
            &Expr::Repeat { ref body, min, max, lazy } => {
                Expr::Repeat { body: Box::new(change(body)), min, max, lazy }
            }
            Expr::Group(group, body) => Expr::Group(*group, Box::new(change(body))),
            Expr::Look { body, behind, negated } => change(body).look(*behind, *negated),
            Expr::Atomic(body) => Expr::Atomic(Box::new(change(body))),
            leaf => leaf.clone(),
        }
    }

    /// The first node, in reading order, that passes `test`.
    pub fn find(&self, test: &impl Fn(&Expr) -> bool) -> Option<&Expr> {
        if test(self) { Some(self) } else { self.children().iter().find_map(|e| e.find(test)) }
    }

    pub fn has(&self, test: impl Fn(&Expr) -> bool) -> bool {
        self.find(&test).is_some()
    }

    /// The body of a numbered group.
    pub fn group(&self, number: u32) -> Option<&Expr> {
        self.find(&|e| matches!(e, Expr::Group(n, _) if *n == number))?.children().first()
    }

    /// Whether a finite automaton can run it as it stands.
    pub fn is_regular(&self) -> bool {
        !self.has(|e| matches!(e, Expr::Backref { .. } | Expr::Look { .. } | Expr::Atomic(_)))
    }

    /// The fewest and the most characters in a match; a backreference counts as any number.
    pub fn width(&self) -> (usize, Option<usize>) {
        let widths = self.children().iter().map(Expr::width);
        match self {
            Expr::Text { text, .. } => (text.chars().count(), Some(text.chars().count())),
            Expr::Class(_) | Expr::Byte(_) => (1, Some(1)),
            Expr::Start | Expr::End | Expr::Look { .. } => (0, Some(0)),
            Expr::Backref { .. } | Expr::Host(_) => (0, None),
            Expr::Alt(_) => widths
                .reduce(|a, b| (a.0.min(b.0), a.1.zip(b.1).map(|(a, b)| a.max(b))))
                .unwrap_or((0, Some(0))),
            Expr::Repeat { body, min, max, .. } => {
                let (least, most) = body.width();
                let most = match (most, max) {
                    (Some(0), _) | (_, Some(0)) => Some(0),
                    _ => most.zip(*max).map(|(most, max)| most.saturating_mul(max as usize)),
                };
                (least.saturating_mul(*min as usize), most)
            }
            Expr::Concat(_) | Expr::Group(..) | Expr::Atomic(_) => widths
                .fold((0, Some(0)), |a, b| {
                    (a.0.saturating_add(b.0), a.1.zip(b.1).map(|(a, b)| a.saturating_add(b)))
                }),
        }
    }

    /// Roughly the number of automaton states, with counted repeats written out.
    pub fn size(&self) -> usize {
        match self {
            Expr::Text { text, .. } => text.len(),
            Expr::Class(class) => 1 + class.0.ranges().len() / 4,
            Expr::Repeat { body, min, max, .. } => {
                body.size().max(1).saturating_mul(max.unwrap_or(*min).max(1) as usize)
            }
            _ => self.children().iter().map(Expr::size).fold(1, usize::saturating_add),
        }
    }

    /// Calls `visit` for every node, parents first.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.children().iter().for_each(|child| child.walk(visit));
    }

    /// A simpler search with the same answers: no idle groups, and no `.*` at either end.
    pub fn tidied(&self) -> Expr {
        let mut referenced = BTreeSet::new();
        self.walk(&mut |node| {
            if let Expr::Backref { group, .. } = node {
                referenced.insert(*group);
            }
        });
        self.with_only_groups(&referenced).trimmed(Side::Front).trimmed(Side::Back)
    }

    fn with_only_groups(&self, kept: &BTreeSet<u32>) -> Expr {
        match self {
            Expr::Group(number, body) if !kept.contains(number) => body.with_only_groups(kept),
            _ => self.map(|child| child.with_only_groups(kept)),
        }
    }

    fn trimmed(self, side: Side) -> Expr {
        let mut items = match self {
            Expr::Concat(items) => items,
            other => vec![other],
        };
        let anchor = if side == Side::Front { Expr::Start } else { Expr::End };
        // Work at the back of the list, whichever side that is.
        if side == Side::Front {
            items.reverse();
        }
        while let Some(edge) = items.pop() {
            match edge {
                _ if edge == anchor && items.last().is_some_and(Expr::is_any_run) => {}
                Expr::Repeat { body, min, .. } if min <= 1 && body.is_plain() => {
                    if min == 1 {
                        items.push(*body);
                    }
                }
                Expr::Alt(branches) if branches.iter().all(Expr::is_plain) => {
                    items.push(Expr::alt(branches.into_iter().map(|b| b.trimmed(side))));
                    break;
                }
                _ => {
                    items.push(edge);
                    break;
                }
            }
        }
        if side == Side::Front {
            items.reverse();
        }
        Expr::concat(items)
    }

    /// Regular, and holding no group that a backreference needs.
    fn is_plain(&self) -> bool {
        self.is_regular() && !self.has(|e| matches!(e, Expr::Group(..)))
    }

    /// Whether this is `.*` or `.+`.
    pub fn is_any_run(&self) -> bool {
        matches!(self, Expr::Repeat { body, min: 0 | 1, max: None, .. } if matches!(&**body, Expr::Class(class) if class.ranges().eq([('\0', char::MAX)])))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Front,
    Back,
}
