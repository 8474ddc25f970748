//! The URL filters of Nutch, and StormCrawler's copy of its regex filter.

pub(super) mod fast;
pub(super) mod lists;
pub(super) mod regex;

use super::{Builder, RuleFile};
use crate::pattern::{Expr, Region, regex::fragment};

/// The schemes that `java.net.URL` knows. It refuses any other.
const JAVA_SCHEMES: &str = "(?i)^(?:https?|ftp|file|jar|mailto):";
const HAS_AUTHORITY: &str = "^[^:]*://";

/// What follows the authority of a URL, up to the first of `stops`.
fn path(stops: &'static str) -> Region {
    let first = if stops.contains('?') { "/" } else { "/?" };
    Region { before: fragment("^[^:]*://[^/?#]*"), first, stops, lower_case: false }
}

/// The same for a URL without an authority, such as `file:/etc/hosts`.
fn opaque_path(stops: &'static str) -> Region {
    Region { before: fragment("^[^:]*:"), first: "", stops, lower_case: false }
}

/// Says what Java's plain UTF-8 reader would make of a byte-order mark.
fn note_encoding(file: &RuleFile, effect: &str, builder: &mut Builder) {
    if let Some(encoding) = file.marked {
        builder.note(format!(
            "{} is in {} with a byte-order mark, so {effect}: save it as plain UTF-8",
            file.name,
            encoding.name()
        ));
    }
}

/// By the ICANN part of the public suffix list, which is all that Nutch consults.
fn public_suffix(host: &str) -> Option<&str> {
    let mut suffix = psl::suffix(host.as_bytes())?;
    let name = |suffix: psl::Suffix| &host[host.len() - suffix.as_bytes().len()..];
    while suffix.typ() == Some(psl::Type::Private) {
        suffix = psl::suffix(name(suffix).split_once('.')?.1.as_bytes())?;
    }
    suffix.is_known().then(|| name(suffix))
}

/// The URLs whose host or registered domain is `name`.
fn host_or_domain(name: &str) -> Expr {
    let below = format!("a.{name}");
    let is_domain =
        name.split_once('.').is_some_and(|(_, parent)| public_suffix(&below) == Some(parent));
    if is_domain {
        crate::pattern::Host::or_below(name)
    } else {
        crate::pattern::Host::exactly(name)
    }
}
