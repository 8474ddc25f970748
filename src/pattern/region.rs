//! Turns a search in one part of the URL into a search in the whole URL.
//!
//! All patterns then read the same string, so one scan and one proof serve any mix of dialects.

use super::{Class, Expr};

/// The part of a URL that follows `before` and ends at the first of `stops`.
pub(crate) struct Region {
    /// Matches from the start of the URL to the start of the part.
    pub before: Expr,
    /// One of these begins the part, unless it is empty.
    pub first: Option<char>,
    pub stops: &'static str,
    /// Whether rules see the part in lower case.
    pub lower_case: bool,
}

impl Region {
    /// The search in the URL that succeeds where `search` succeeds in this part of it.
    pub fn search(&self, search: &Expr) -> Expr {
        let search = search.tidied();
        if let Expr::Alt(branches) = &search {
            return Expr::alt(branches.iter().map(|branch| self.search(branch)));
        }
        let inside = Expr::Class(Class::none_of(self.stops)).star();
        let (anchored, rest) = match search.items() {
            [Expr::Start, rest @ ..] => (true, rest),
            all => (false, all),
        };
        let rest = Expr::concat(rest.iter().cloned());
        let starts_with_first = matches!(rest.items().first(),
            Some(Expr::Text { text, .. }) if self.first.is_some_and(|c| text.starts_with(c)));
        let lead = match (self.first, anchored) {
            (None, true) => Expr::empty(),
            (None, false) => inside,
            (Some(_), true) if starts_with_first => Expr::empty(),
            (Some(first), false) if starts_with_first || rest == Expr::empty() => {
                Expr::concat([Expr::text(&first.to_string()), inside]).optional()
            }
            (Some(_), true) => self.at_first(),
            (Some(_), false) => Expr::concat([self.at_first(), inside]),
        };
        Expr::concat([self.before.clone(), lead, self.confined(&rest, true)])
    }

    fn at_first(&self) -> Expr {
        let next: String = self.first.into_iter().chain(self.stops.chars()).collect();
        Expr::Class(Class::none_of(&next)).look(false, true)
    }

    /// `last` says that nothing of the pattern follows, so its end may consume the stop.
    fn confined(&self, expr: &Expr, last: bool) -> Expr {
        let confine = |class: &Class| {
            let class = class.clone().without(&Class::of(self.stops));
            if self.lower_case { class.without(&Class::new([('A', 'Z')])).ascii_folded() } else { class }
        };
        match expr {
            Expr::Text { text, .. } if text.contains(|c| self.stops.contains(c)) => Expr::never(),
            Expr::Text { text, fold: false } if self.lower_case => {
                let has_capital = text.contains(|c: char| c.is_ascii_uppercase());
                if has_capital { Expr::never() } else { Expr::any_case(text) }
            }
            Expr::Class(class) => Expr::Class(confine(class)),
            Expr::Byte(class) => Expr::Byte(confine(class)),
            &Expr::Backref { group, fold } => Expr::Backref { group, fold: fold || self.lower_case },
            Expr::Start if self.before != Expr::Start => self.before.clone().look(true, false),
            Expr::End if last => Expr::alt([Expr::End, Expr::Class(Class::of(self.stops))]),
            Expr::End => self.confined(expr, true).look(false, false),
            Expr::Concat(items) => Expr::concat(
                (1..).zip(items).map(|(n, item)| self.confined(item, last && n == items.len())),
            ),
            Expr::Alt(_) => expr.map(|branch| self.confined(branch, last)),
            Expr::Look { behind, .. } => expr.map(|body| self.confined(body, !behind)),
            _ => expr.map(|child| self.confined(child, false)),
        }
    }
}
