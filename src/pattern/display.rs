//! An expression as a regex that people can read. It is for showing, and is never parsed again.

use std::fmt::{self, Display, Formatter};

use super::{Class, Expr};

/// A class with more ranges, such as Unicode's letters, is cut short.
const MOST_RANGES: usize = 12;

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Text { text, fold: false } => f.write_str(&regex_syntax::escape(text)),
            Expr::Text { text, fold: true } => write!(f, "(?i:{})", regex_syntax::escape(text)),
            Expr::Class(class) | Expr::Byte(class) => class.fmt(f),
            Expr::Start => f.write_str("^"),
            Expr::End => f.write_str("$"),
            Expr::Concat(items) => items.iter().try_for_each(|item| item.fmt(f)),
            Expr::Alt(branches) => {
                let branches: Vec<_> = branches.iter().map(Expr::to_string).collect();
                write!(f, "({})", branches.join("|"))
            }
            Expr::Repeat { body, min, max, .. } => {
                match **body {
                    Expr::Class(_) | Expr::Byte(_) | Expr::Alt(_) => body.fmt(f)?,
                    _ => write!(f, "({body})")?,
                }
                match (min, max) {
                    (0, Some(1)) => f.write_str("?"),
                    (0, None) => f.write_str("*"),
                    (1, None) => f.write_str("+"),
                    (min, None) => write!(f, "{{{min},}}"),
                    (min, Some(max)) => write!(f, "{{{min},{max}}}"),
                }
            }
            Expr::Group(_, body) => write!(f, "({body})"),
            Expr::Backref { group, .. } => write!(f, r"\{group}"),
            Expr::Look { body, behind, negated } => {
                let direction = if *behind { "<" } else { "" };
                let sense = if *negated { "!" } else { "=" };
                write!(f, "(?{direction}{sense}{body})")
            }
            Expr::Atomic(body) => write!(f, "(?>{body})"),
            Expr::Host(host) => host.search().fmt(f),
        }
    }
}

impl Display for Class {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_negated = self.contains(char::MAX);
        let listed = if is_negated { self.clone().negated() } else { self.clone() }.in_urls();
        if is_negated && listed.len() == 0 {
            return f.write_str(".");
        }
        f.write_str(if is_negated { "[^" } else { "[" })?;
        for (index, (low, high)) in listed.ranges().enumerate() {
            if index == MOST_RANGES {
                return f.write_str("…]");
            } else if low == high {
                write!(f, "{low}")?;
            } else {
                write!(f, "{low}-{high}")?;
            }
        }
        f.write_str("]")
    }
}
