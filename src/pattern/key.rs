//! The two kinds of pattern that come by the million: a host, and a text at the start of the URL.

use super::{Expr, Host};

/// A pattern that is no more than a text, and so needs no syntax tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key<'t> {
    /// In lower case if the kind folds. It is never empty.
    pub text: &'t str,
    pub kind: KeyKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum KeyKind {
    /// As in [`Host`]. The text has none of the signs that part an authority.
    Host { subdomains: bool, fold: bool, final_dot: bool },
    /// The text has no control character.
    Prefix { fold: bool },
}

impl<'t> Key<'t> {
    /// `None` if the text cannot be a key of this kind.
    pub fn new(text: &'t str, kind: KeyKind) -> Option<Key<'t>> {
        let has = |test: fn(u8) -> bool| text.bytes().fold(false, |any, byte| any | test(byte));
        let is_odd = match kind {
            KeyKind::Host { .. } => has(|byte| matches!(byte, b'/' | b'?' | b'#' | b'@' | b':')),
            KeyKind::Prefix { .. } => has(|byte| byte.is_ascii_control()),
        };
        (!text.is_empty() && !is_odd).then_some(Key { text, kind })
    }

    pub fn of(expr: &'t Expr) -> Option<Key<'t>> {
        match *expr.items() {
            [Expr::Host(Host { ref name, subdomains, fold, final_dot })] => {
                Key::new(name, KeyKind::Host { subdomains, fold, final_dot })
            }
            [Expr::Start, Expr::Text { ref text, fold }] => {
                Key::new(text, KeyKind::Prefix { fold })
            }
            _ => None,
        }
    }

    pub fn is_host(self) -> bool {
        matches!(self.kind, KeyKind::Host { .. })
    }
}

impl KeyKind {
    /// The search for a text in this way, whether it can be a key or not.
    pub fn search(self, text: &str) -> Expr {
        match self {
            KeyKind::Host { subdomains, fold, final_dot } => {
                Expr::Host(Host { name: text.into(), subdomains, fold, final_dot })
            }
            KeyKind::Prefix { fold } => {
                Expr::concat([Expr::Start, Expr::Text { text: text.to_owned(), fold }])
            }
        }
    }
}
