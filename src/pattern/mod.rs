//! Patterns over a URL: what rule files compile to, and what the engine and the proofs read.

mod approximate;
mod backtrack;
mod class;
mod expr;
mod host;
mod nfa;
pub(crate) mod regex;
mod region;

pub(crate) use approximate::Bound;
pub(crate) use backtrack::{Answer, Backtracker};
pub(crate) use class::Class;
pub(crate) use expr::{Expr, Fold};
pub(crate) use host::Host;
pub(crate) use nfa::{search_nfa, shared_nfa};
pub(crate) use region::Region;

/// The place of a pattern in the list that a matcher was compiled from.
pub(crate) type PatternId = u32;

/// A pattern that matches a URL, or that may because its budget ran out.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub(crate) struct Hit(pub u32);

impl Hit {
    pub fn new(pattern: PatternId, certain: bool) -> Hit {
        Hit(pattern << 1 | u32::from(!certain))
    }

    pub fn pattern(self) -> PatternId {
        self.0 >> 1
    }

    pub fn is_certain(self) -> bool {
        self.0 & 1 == 0
    }
}

/// A search for `expr` in the URL, as `view` spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub expr: Expr,
    pub view: Option<&'static View>,
}

/// A rule system's own way to rewrite a URL before it matches rules.
#[derive(Debug)]
pub(crate) struct View {
    pub name: &'static str,
    /// A regex that finds exactly the URLs that `rewrite` changes.
    pub changes: &'static str,
    /// A URL that starts as `http://host/` does is changed only if it holds one of these.
    pub marks: &'static [&'static str],
    /// Idempotent, so proofs need only search the URLs that it leaves alone.
    pub rewrite: fn(&str) -> String,
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for View {}

impl std::hash::Hash for View {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// Finds exactly the byte strings that are a URL in UTF-8, with no space at the end.
pub(crate) fn url_syntax() -> Expr {
    let character = |but: &str| Class::none_of(but).in_urls().utf8();
    let rest = Expr::concat([character("").star(), character(" ")]).optional();
    let scheme = regex::fragment(r"[A-Za-z][A-Za-z0-9+\-]*:");
    let server = Expr::concat([Expr::text(r"\\"), character("\\ ")]);
    let first = Expr::alt([Expr::concat([scheme.clone(), character(" ")]), server]);
    Expr::alt([scheme, Expr::concat([first, rest])]).whole()
}
