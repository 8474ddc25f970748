//! A SURT prefix as searches in the URL itself, so that no logged URL has to be rewritten.

use super::is_ip_address;
use super::usable::is_label;
use crate::pattern::regex::fragment;
use crate::pattern::{Expr, Host};

/// The pieces that many prefixes share, which a million seeds would otherwise parse a million times.
struct Pieces {
    web: Expr,
    any_user: Expr,
    any_name: Expr,
    subdomains: Expr,
    digits: Expr,
    any_port: Expr,
    end_of_server: Expr,
}

static PIECES: std::sync::LazyLock<Pieces> = std::sync::LazyLock::new(|| Pieces {
    web: fragment("(?i)^https?://"),
    any_user: fragment("(?:[^/?#]*@)?"),
    any_name: fragment("[^/?#@:]*"),
    subdomains: fragment(r"(?:[^/?#@:]*\.)?"),
    digits: fragment("[0-9]*"),
    any_port: fragment("(?::[0-9]*)?"),
    end_of_server: fragment("(?:[/?#]|$)"),
});

/// Searches that all succeed just where the URL's SURT form starts with the prefix, the rarest first.
///
/// With `split`, the host is tested apart where it can be, which lets the engine look it up.
pub(in crate::dialects::heritrix) fn searches(prefix: &str, split: bool) -> Vec<Expr> {
    let Some((scheme, rest)) = prefix.split_once("://") else {
        let start = Expr::concat([Expr::Start, Expr::any_case(prefix)]);
        return vec![match prefix {
            "https" | "https:" | "https:/" => Expr::never(),
            "http:" | "http:/" => PIECES.web.clone(),
            _ => start,
        }];
    };
    let start = match scheme {
        // The URL's own https has become http by then.
        "https" => return vec![Expr::never()],
        "http" => PIECES.web.clone(),
        _ => Expr::concat([Expr::Start, Expr::any_case(scheme), Expr::any_case("://")]),
    };
    let found = match rest.strip_prefix('(') {
        None if rest.is_empty() => Some(vec![start]),
        None => None,
        Some("") => Some(vec![start]),
        Some(rest) if rest.contains([')', ':', '@']) => with_whole_host(start, rest, split),
        Some(host) => with_open_host(start, host, split),
    };
    found.unwrap_or_else(|| vec![Expr::never()])
}

/// The name that labels such as `org,example,` spell; `None` if no host has that form.
fn name_of(labels: &str) -> Option<String> {
    let labels = labels.strip_suffix(',')?;
    let is_number = |label: &str| label.bytes().all(|byte| byte.is_ascii_digit());
    // An IP address keeps its dots and its order.
    let is_name =
        labels.split(',').all(is_label) && !labels.split(',').next().is_some_and(is_number);
    is_name.then(|| labels.rsplit(',').collect::<Vec<_>>().join("."))
}

/// For a prefix that goes on after its host, with a port, a user or a path.
fn with_whole_host(start: Expr, rest: &str, split: bool) -> Option<Vec<Expr>> {
    let Pieces { any_user, any_name, digits, end_of_server: end, .. } = &*PIECES;
    let (inside, path) =
        rest.split_once(')').map_or((rest, None), |(inside, path)| (inside, Some(path)));
    let (server, user) =
        inside.split_once('@').map_or((inside, None), |(server, user)| (server, Some(user)));
    let (host, port) = server.split_at(server.find(':').unwrap_or(server.len()));
    let name = if is_ip_address(host) { host.to_owned() } else { name_of(host)? };
    let server = Expr::any_case(&[&name, port].concat());
    let user_and_sign = user.map(|user| format!("{user}@")).unwrap_or_default();
    let parts = match (path, user) {
        (Some("" | "/"), None) if split => {
            let rest = Expr::concat([start, any_name.clone(), Expr::text(port), end.clone()]);
            return Some(vec![Host::exactly(&name), rest]);
        }
        (Some("" | "/"), _) => vec![start, Expr::any_case(&user_and_sign), server, end.clone()],
        (Some(path), _) if path.starts_with('/') => {
            vec![start, Expr::any_case(&[&user_and_sign, &name, port, path].concat())]
        }
        (Some(_), _) => return None,
        (None, Some(user)) => {
            vec![start, Expr::any_case(user), fragment("[^/?#@]*@"), server, end.clone()]
        }
        (None, None) => vec![start, any_user.clone(), server, digits.clone(), end.clone()],
    };
    Some(vec![Expr::concat(parts)])
}

/// For a prefix that ends inside its host, perhaps in the middle of a label or of an IP address.
fn with_open_host(start: Expr, host: &str, split: bool) -> Option<Vec<Expr>> {
    let Pieces { any_user, subdomains, digits, any_port, end_of_server, .. } = &*PIECES;
    let (labels, partial) = host.split_at(host.rfind(',').map_or(0, |at| at + 1));
    let name = if labels.is_empty() { String::new() } else { name_of(labels)? };
    let host = if partial.is_empty() && split {
        return Some(vec![Host::or_below(&name), start]);
    } else if partial.is_empty() {
        vec![subdomains.clone(), Expr::any_case(&name)]
    } else if labels.is_empty() && partial.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    {
        let missing = 3_u32.checked_sub(partial.matches('.').count() as u32)?;
        vec![
            Expr::text(partial),
            digits.clone(),
            fragment(r"\.[0-9]+").repeat(missing, Some(missing)),
        ]
    } else if is_label(partial) {
        let above = if name.is_empty() { name } else { format!(".{name}") };
        vec![
            subdomains.clone(),
            Expr::any_case(partial),
            fragment("[^./?#@:]*"),
            Expr::any_case(&above),
        ]
    } else {
        return None;
    };
    let after = [any_port.clone(), end_of_server.clone()];
    Some(vec![Expr::concat([start, any_user.clone()].into_iter().chain(host).chain(after))])
}
