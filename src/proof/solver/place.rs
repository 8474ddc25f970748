//! Where a pattern's URLs lie, as far as their start, their host and their end tell. That takes no search.
//!
//! `^https?://a\.org/news/` and `^http://b\.org/` start differently, so they never meet. And all URLs of
//! the first lie within those of `^https?://a\.org/`.

use crate::pattern::required::{Literal, starts};
use crate::pattern::{Expr, Host, Key};

pub(super) struct Place {
    /// Every URL starts with one of these, which may be empty.
    starts: Vec<Literal>,
    /// Whether every URL that starts so matches.
    is_whole: bool,
    /// The test, if the pattern is a plain host.
    host: Option<Host>,
    /// What every URL ends with, in lower case.
    end: String,
    /// The starts in lower case.
    pub start_keys: Vec<String>,
    /// What every URL's host starts with when it is read backwards, as `gro.a.` for all at or below `a.org`.
    pub host_key: String,
}

impl Place {
    pub fn of(expr: &Expr) -> Place {
        let (starts, is_whole) = starts(expr);
        let host = match expr {
            Expr::Host(host) if Key::of(expr).is_some() => Some(host.clone()),
            _ => None,
        };
        let lower_case =
            |start: &Literal| String::from_utf8_lossy(&start.bytes).to_ascii_lowercase();
        let start_keys: Vec<_> = starts.iter().map(lower_case).collect();
        let host_key = match &host {
            Some(host) => backwards(&host.name),
            None => {
                let keys = start_keys.iter().map(|start| backwards(host_in(start).unwrap_or("")));
                keys.reduce(common_start).unwrap_or_default()
            }
        };
        let end = match expr.items() {
            [.., Expr::Text { text, .. }, Expr::End] => text.to_ascii_lowercase(),
            _ => String::new(),
        };
        Place { starts, is_whole, host, end, start_keys, host_key }
    }

    /// False if no URL can match both patterns.
    pub fn may_meet(&self, other: &Place) -> bool {
        let are_related = |a: &String, b: &String| a.starts_with(b) || b.starts_with(a);
        are_related(&self.host_key, &other.host_key)
            && (self.end.ends_with(&other.end) || other.end.ends_with(&self.end))
            && self.start_keys.iter().any(|a| other.start_keys.iter().any(|b| are_related(a, b)))
    }

    /// True only if every URL that matches this pattern matches the other too.
    pub fn lies_within(&self, other: &Place) -> bool {
        if let (Some(inner), Some(outer)) = (&self.host, &other.host) {
            return host_lies_within(inner, outer);
        }
        let is_covered = |inner| other.starts.iter().any(|outer| start_lies_within(inner, outer));
        other.is_whole && self.starts.iter().all(is_covered)
    }
}

/// The host in the start of a URL, if that has all of it, and neither a user nor a port.
fn host_in(start: &str) -> Option<&str> {
    let rest = start.split_once(':')?.1.strip_prefix("//")?;
    let authority = &rest[..rest.find(['/', '?', '#', char::from(Literal::END)])?];
    (!authority.contains(['@', ':'])).then_some(authority)
}

fn backwards(host: &str) -> String {
    let name = host.trim_end_matches('.');
    let end_of_label = (!name.is_empty()).then_some('.');
    name.chars().rev().map(|c| c.to_ascii_lowercase()).chain(end_of_label).collect()
}

fn common_start(a: String, b: String) -> String {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
}

fn start_lies_within(inner: &Literal, outer: &Literal) -> bool {
    let fits = |at: usize| match outer.folds[at] {
        true => inner.bytes[at].to_ascii_lowercase() == outer.bytes[at],
        false => inner.bytes[at] == outer.bytes[at] && !inner.folds[at],
    };
    inner.bytes.len() >= outer.bytes.len() && (0..outer.bytes.len()).all(fits)
}

fn host_lies_within(inner: &Host, outer: &Host) -> bool {
    let name = if outer.fold { inner.name.to_ascii_lowercase() } else { inner.name.to_string() };
    let is_covered = match name.strip_suffix(&*outer.name) {
        Some("") => outer.subdomains || !inner.subdomains,
        Some(labels) => outer.subdomains && labels.ends_with('.'),
        None => false,
    };
    is_covered && (outer.fold || !inner.fold) && (outer.final_dot || !inner.final_dot)
}

#[test]
fn what_places_claim_holds_for_every_url_that_is_tried() {
    use crate::pattern::{Answer, Backtracker, regex};

    let rng = &mut fastrand::Rng::with_seed(1);
    let mut join = |parts: &[&[&str]]| {
        String::from_iter(parts.iter().map(|part| part[rng.usize(..part.len())]))
    };
    let names: &[&[&str]] =
        &[&["", "", "b.", "B.", "b"], &["a.org", "A.org", "org"], &["", "", "."]];
    let mut exprs = Vec::new();
    for number in 0..120 {
        let [subdomains, fold, final_dot] = [1, 2, 4].map(|bit| number & bit != 0);
        let name = if fold { join(names).to_lowercase() } else { join(names) }.into();
        exprs.push(Expr::Host(Host { name, subdomains, fold, final_dot }));
        let scheme = join(&[
            &["^", "(?i)^", "^", ""],
            &["http://", "https?://", "http://u@", r"https?://(b\.)?"],
        ]);
        let path =
            join(&[&["", "/", "/", ":8/", "$"], &["", "x", "X", "[xy]", ".*x", ".*x$", "y$"]]);
        exprs.push(
            regex::fragment(&(scheme + &regex_syntax::escape(&join(names)) + &path)).tidied(),
        );
    }
    let mut urls = std::collections::BTreeSet::new();
    for _ in 0..3000 {
        let scheme = join(&[&["http://", "https://", "HTTP://", "http://u@", "http://a.org@"]]);
        urls.insert(scheme + &join(names) + &join(&[&["", "/", ":8/", "/x", "/X", "/y"]]));
    }
    let with_matches = |expr| {
        let regex = Backtracker::new(expr);
        (
            Place::of(expr),
            Vec::from_iter(urls.iter().map(|url| regex.run(url.as_bytes()) == Answer::Yes)),
            expr,
        )
    };
    let all: Vec<_> = exprs.iter().map(with_matches).collect();
    let mut apart = 0;
    let mut within = 0;
    for (a, in_a, a_expr) in &all {
        for (b, in_b, b_expr) in &all {
            let some_url_is = |wanted| in_a.iter().zip(in_b).any(|(&a, &b)| a && b == wanted);
            assert!(a.may_meet(b) || !some_url_is(true), "{a_expr} meets {b_expr}");
            assert!(!a.lies_within(b) || !some_url_is(false), "{a_expr} leaves {b_expr}");
            apart += usize::from(!a.may_meet(b));
            within += usize::from(a.lies_within(b));
        }
    }
    assert!(apart > 10_000 && within > 1000, "{apart} {within}");
}
