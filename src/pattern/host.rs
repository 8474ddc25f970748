//! The test that a URL is on a host.

use std::sync::LazyLock;

use super::{Expr, regex};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Host {
    pub name: Box<str>,
    pub subdomains: bool,
    /// Whether the URL's host is put in lower case first.
    pub fold: bool,
}

impl Host {
    pub fn exactly(name: &str) -> Expr {
        Expr::Host(Host { name: name.to_ascii_lowercase().into(), subdomains: false, fold: true })
    }

    pub fn or_below(name: &str) -> Expr {
        Expr::Host(Host { name: name.to_ascii_lowercase().into(), subdomains: true, fold: true })
    }

    /// False if no URL can pass both tests.
    pub fn may_meet(&self, other: &Host) -> bool {
        self.name
            .bytes()
            .rev()
            .zip(other.name.bytes().rev())
            .all(|(a, b)| a.eq_ignore_ascii_case(&b))
    }

    /// The test as a regular search.
    pub(super) fn search(&self) -> Expr {
        static LABELS: LazyLock<Expr> = LazyLock::new(|| regex::fragment(r"(?:[^/?#@:]*\.)?"));
        let labels = if self.subdomains { LABELS.clone() } else { Expr::empty() };
        Host::matching(Expr::concat([
            labels,
            Expr::Text { text: self.name.to_string(), fold: self.fold },
        ]))
    }

    /// The search for a URL whose host, without user and port, is matched by `name`.
    pub fn matching(name: Expr) -> Expr {
        static AROUND: LazyLock<[Expr; 2]> = LazyLock::new(|| {
            [r"^[^:]*://(?:[^/?#]*@)?", r"(?::[0-9]*|:-1)?(?:[/?#]|$)"].map(regex::fragment)
        });
        Expr::concat([AROUND[0].clone(), name, AROUND[1].clone()])
    }
}
