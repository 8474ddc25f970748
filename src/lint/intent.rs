//! What the author of a regex plainly meant, as addresses that can be tried on the rules.

use crate::pattern::{Bound, Expr};

/// The regex with each bare dot read as a dot. One that is repeated, as in `.*`, stays.
pub(super) fn with_real_dots(expr: &Expr) -> Expr {
    match expr {
        _ if *expr == Expr::any() => Expr::text("."),
        Expr::Repeat { body, .. } if **body == Expr::any() => expr.clone(),
        _ => expr.map(with_real_dots),
    }
}

/// Two texts that match: one takes each first choice and each optional part, and the other does the opposite.
pub(super) fn unlike_samples(expr: &Expr) -> Option<[String; 2]> {
    fn other_way(expr: &Expr) -> Expr {
        match expr {
            Expr::Alt(branches) => Expr::alt(branches.iter().rev().map(other_way)),
            Expr::Repeat { min: 0, .. } => Expr::empty(),
            _ => expr.map(other_way),
        }
    }
    Some([expr.sample(Bound::Guess)?, other_way(expr).sample(Bound::Guess)?])
}

/// An address that holds a text, which may start with a scheme, a host or a part of the path.
pub(super) fn address_with(text: &str) -> String {
    let start = match text.split('/').next().unwrap_or_default() {
        _ if text.contains("://") => "",
        "" => "https://example.com",
        host if is_domain(host) => "https://",
        _ => "https://example.com/",
    };
    format!("{start}{text}")
}

/// Whether a text is a name below a known public suffix.
pub(super) fn is_domain(host: &str) -> bool {
    !host.ends_with('.')
        && psl::domain(host.to_lowercase().as_bytes())
            .is_some_and(|domain| domain.suffix().is_known())
}
