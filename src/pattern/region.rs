//! Turns a search in one part of the URL into a search in the whole URL.
//!
//! All patterns then read the same string, so one scan and one proof serve any mix of dialects.

use super::{Class, Expr, Fold};

/// The part of a URL that follows `before` and ends at the first of `stops`.
pub(crate) struct Region {
    /// Matches from the start of the URL to the start of the part.
    pub before: Expr,
    /// If there are any, one of these begins the part unless it is empty.
    pub first: &'static str,
    pub stops: &'static str,
    /// Whether rules see the part in lower case.
    pub lower_case: bool,
}

impl Region {
    /// The search in the URL that succeeds where `search` succeeds in this part of it.
    pub fn search(&self, search: &Expr) -> Expr {
        let search = search.tidied();
        let before = self.before.clone();
        if let Expr::Alt(branches) = &search {
            return Expr::alt(branches.iter().map(|branch| self.search(branch)));
        }
        let inside = Expr::Class(Class::none_of(self.stops)).star();
        let first = Expr::Class(Class::of(self.first));
        let (is_anchored, rest) = match search.items() {
            [Expr::Start, rest @ ..] => (true, Expr::concat(rest.iter().cloned())),
            _ => (false, search.clone()),
        };
        let skip = |run: Expr| if is_anchored { Expr::empty() } else { run };
        if self.first.is_empty() {
            return Expr::concat([before, skip(inside), self.confined(&rest, true)]);
        }
        // `before` could stop short, so a match must be pinned to the part's first character or come after it.
        let lead = Expr::concat([first, inside.clone()]);
        match self.at_first(rest.items(), 0) {
            Some(pinned) if pinned == rest => {
                Expr::concat([before, skip(lead.optional()), self.confined(&rest, true)])
            }
            Some(pinned) => {
                let later = (!is_anchored)
                    .then(|| Expr::concat([lead, self.confined(&without_start(&rest), true)]));
                let pinned = (pinned != Expr::never()).then(|| self.confined(&pinned, true));
                Expr::concat([before, Expr::alt(pinned.into_iter().chain(later))])
            }
            None => {
                let is_at_first = Expr::Class(Class::none_of(&[self.first, self.stops].concat()))
                    .look(false, true);
                Expr::concat([before, is_at_first, skip(inside), self.confined(&rest, true)])
            }
        }
    }

    /// The matches of a sequence that can start where the part does; `None` if that is hard to say.
    fn at_first(&self, items: &[Expr], depth: usize) -> Option<Expr> {
        let [head, tail @ ..] = items else { return Some(Expr::empty()) };
        let followed =
            |head: Expr| Expr::concat([head].into_iter().chain(tail.iter().map(without_start)));
        let again = |head: Expr| {
            self.at_first(
                Expr::concat([head].into_iter().chain(tail.iter().cloned())).items(),
                depth + 1,
            )
        };
        let any = |branches: Vec<Option<Expr>>| {
            let branches = branches.into_iter().collect::<Option<Vec<_>>>()?;
            Some(Expr::alt(branches.into_iter().filter(|branch| *branch != Expr::never())))
        };
        match head {
            _ if depth > 6 || !items.iter().all(Expr::is_regular) => None,
            Expr::Text { text, .. } if text.starts_with(|c| self.first.contains(c)) => {
                Some(followed(head.clone()))
            }
            Expr::Class(class) if self.first.chars().any(|c| class.contains(c)) => {
                Some(followed(Expr::Class(Class::of(self.first).and(class))))
            }
            Expr::Text { .. } | Expr::Class(_) => Some(Expr::never()),
            Expr::Start => again(Expr::empty()),
            Expr::End => Some(followed(Expr::End)),
            Expr::Alt(branches) => any(branches.iter().cloned().map(again).collect()),
            Expr::Repeat { body, min, max, .. } if body.width().0 > 0 && *max != Some(0) => {
                let once = Expr::concat([
                    (**body).clone(),
                    (**body).clone().repeat(min.saturating_sub(1), max.map(|max| max - 1)),
                ]);
                any([again(once)]
                    .into_iter()
                    .chain((*min == 0).then(|| again(Expr::empty())))
                    .collect())
            }
            _ => None,
        }
    }

    /// `last` says that nothing of the pattern follows, so its end may consume the stop.
    fn confined(&self, expr: &Expr, last: bool) -> Expr {
        let confine = |class: &Class| {
            let class = class.clone().without(&Class::of(self.stops));
            if self.lower_case {
                class.without(&Class::new([('A', 'Z')])).ascii_folded()
            } else {
                class
            }
        };
        match expr {
            Expr::Text { text, .. } if text.contains(|c| self.stops.contains(c)) => Expr::never(),
            Expr::Text { text, fold: false } if self.lower_case => {
                let has_capital = text.contains(|c: char| c.is_ascii_uppercase());
                if has_capital { Expr::never() } else { Expr::any_case(text) }
            }
            Expr::Class(class) => Expr::Class(confine(class)),
            Expr::Byte(class) => Expr::Byte(confine(class)),
            &Expr::Backref { group, fold } => {
                Expr::Backref { group, fold: fold.or(self.lower_case.then_some(Fold::Ascii)) }
            }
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

/// The expression where it cannot be at the start.
fn without_start(expr: &Expr) -> Expr {
    if *expr == Expr::Start { Expr::never() } else { expr.map(without_start) }
}
