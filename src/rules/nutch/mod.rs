//! The URL filters of Nutch, and StormCrawler's copy of its regex filter.

pub(super) mod fast;
pub(super) mod lists;
pub(super) mod regex;

use super::{Builder, Cause, Decision, RuleFile, Verdict};
use crate::pattern::{Expr, Host, Region, regex::fragment};

/// The schemes that `java.net.URL` knows. It refuses any other.
const JAVA_SCHEMES: &str = "(?i)^(?:https?|ftp|file|jar|mailto):";
const HAS_AUTHORITY: &str = "^[^:]*://";
const BAD_PORT: &str = r"^[^:]*://(?:[^/?#]*@)?[^/?#@:\[]*:[0-9]*[^0-9/?#@][^/?#@]*(?:[/?#]|$)";

/// The filters that look at a host drop what `java.net.URL` refuses.
fn reject_unparsable(builder: &mut Builder) {
    for condition in [!builder.finds(JAVA_SCHEMES), builder.finds(BAD_PORT)] {
        builder.clause([condition], Decision::built_in(Verdict::Exclude, Cause::Unparsable));
    }
}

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

fn is_registered_domain(name: &str) -> bool {
    let below = format!("a.{name}");
    name.split_once('.').is_some_and(|(_, parent)| public_suffix(&below) == Some(parent))
}

/// The URLs whose host or registered domain is `name`.
fn host_or_domain(name: &str) -> Expr {
    if is_registered_domain(name) { Host::or_below(name) } else { Host::exactly(name) }
}
