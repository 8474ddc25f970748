//! The test that a URL is on a host.

use std::sync::LazyLock;

use super::{Expr, regex};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Host {
    pub name: Box<str>,
    pub subdomains: bool,
    /// Whether the URL's host is put in lower case first.
    pub fold: bool,
    /// Whether the name may have a dot after it.
    pub final_dot: bool,
}

impl Host {
    pub fn exactly(name: &str) -> Expr {
        Expr::Host(Host::named(name))
    }

    pub fn or_below(name: &str) -> Expr {
        Expr::Host(Host { subdomains: true, ..Host::named(name) })
    }

    fn named(name: &str) -> Host {
        let name = name.to_ascii_lowercase().into();
        Host { name, subdomains: false, fold: true, final_dot: false }
    }

    /// The test as a regular search.
    pub(super) fn search(&self) -> Expr {
        static LABELS: LazyLock<Expr> = LazyLock::new(|| regex::fragment(r"(?:[^/?#@:]*\.)?"));
        let labels = if self.subdomains { LABELS.clone() } else { Expr::empty() };
        Host::matching(Expr::concat([
            labels,
            Expr::Text { text: self.name.to_string(), fold: self.fold },
            if self.final_dot { Expr::text(".").optional() } else { Expr::empty() },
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
