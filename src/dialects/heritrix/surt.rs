//! SURT prefixes such as `http://(org,example,)/docs/`, as searches in the URL itself.

use crate::pattern::regex::fragment;
use crate::pattern::{Expr, Host};

/// How much of each prefix a rule keeps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Prefix,
    Host,
    Domain,
}

/// The prefix that an address implies. Heritrix has given a seed its `/` before it looks.
pub(super) fn implied(address: &str, is_seed: bool) -> Option<String> {
    let has_scheme =
        address.split_once("://").is_some_and(|(start, _)| !start.contains(['.', '/']));
    let address = if has_scheme { address.to_owned() } else { format!("http://{address}") };
    let url = ::url::Url::parse(&address).ok()?;
    let mut authority = match url.host()? {
        ::url::Host::Domain(name) => name.rsplit('.').flat_map(|label| [label, ","]).collect(),
        address => address.to_string(),
    };
    authority.extend(url.port().map(|port| format!(":{port}")));
    let rest = &url[::url::Position::BeforePath..::url::Position::AfterQuery];
    let is_open = rest == "/" && !address.ends_with('/') && !is_seed;
    let folder = if is_open {
        String::new()
    } else {
        format!("){}", &rest[..rest.rfind('/').map_or(0, |at| at + 1)])
    };
    Some(format!("{}://({authority}{folder}", url.scheme().replace("https", "http")).to_lowercase())
}

pub(super) fn widened(prefix: &str, reach: Reach) -> String {
    match (reach, prefix.split_once(')')) {
        (Reach::Prefix, _) => prefix.to_owned(),
        (Reach::Host, Some((host, _))) => format!("{host})"),
        (Reach::Host, None) => format!("{},)", prefix.trim_end_matches(',')),
        (Reach::Domain, parts) => {
            let host = parts.map_or(prefix, |(host, _)| host);
            host.strip_suffix("www,").unwrap_or(host).to_owned()
        }
    }
}

/// Searches that all succeed just where the URL's SURT form starts with the prefix, the rarest first.
///
/// With `split`, the host is tested apart where it can be, which lets the engine look it up.
pub(super) fn searches(prefix: &str, split: bool) -> Vec<Expr> {
    let (scheme, rest) =
        prefix.split_once("://").map_or((prefix, None), |(scheme, rest)| (scheme, Some(rest)));
    let start = match (scheme, rest) {
        (_, None) => return vec![Expr::concat([Expr::Start, Expr::any_case(prefix)])],
        // The URL's own https has become http by then.
        ("https", _) => return vec![Expr::never()],
        ("http", _) => fragment("(?i)^https?://"),
        _ => Expr::concat([Expr::Start, Expr::any_case(scheme), Expr::any_case("://")]),
    };
    let Some(rest) = rest.and_then(|rest| rest.strip_prefix('(')) else {
        return vec![if rest == Some("") { start } else { Expr::never() }];
    };
    let (inside, path) =
        rest.split_once(')').map_or((rest, None), |(inside, path)| (inside, Some(path)));
    let (host, port) = inside.split_at(inside.find(':').unwrap_or(inside.len()));
    let is_address = !host.contains(',') && host.contains('.');
    let (labels, partial) =
        if is_address { (host, "") } else { host.rsplit_once(',').unwrap_or(("", host)) };
    let name = labels.rsplit(',').collect::<Vec<_>>().join(".");
    let user = fragment("(?:[^/?#]*@)?");
    let end = |port_is_open| {
        fragment(if port_is_open { "(?::[0-9]*)?(?:[/?#]|$)" } else { "(?:[/?#]|$)" })
    };
    let parts = match path {
        Some(_) if !partial.is_empty() => vec![Expr::never()],
        Some("" | "/") if split => {
            return vec![
                Host::exactly(&name),
                Expr::concat([start, fragment("[^/?#@:]*"), Expr::text(port), end(false)]),
            ];
        }
        Some("" | "/") => vec![start, Expr::any_case(&name), Expr::text(port), end(false)],
        Some(path) => vec![start, Expr::any_case(&[&name, port, path].concat())],
        None if is_address || !port.is_empty() => {
            vec![start, user, Expr::any_case(&[&name, port].concat())]
        }
        None if name.is_empty() && partial.is_empty() => vec![start],
        None if partial.is_empty() && split => return vec![Host::or_below(&name), start],
        None => {
            let dot = if name.is_empty() { "" } else { "." };
            let label = if partial.is_empty() {
                Expr::empty()
            } else {
                Expr::concat([Expr::any_case(partial), fragment("[^./?#@:]*"), Expr::text(dot)])
            };
            vec![
                start,
                user,
                fragment(r"(?:[^/?#@:]*\.)?"),
                label,
                Expr::any_case(&name),
                end(true),
            ]
        }
    };
    vec![Expr::concat(parts)]
}
