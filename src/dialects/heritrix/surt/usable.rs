//! How Heritrix spells a URL, after webarchive-commons' `UsableURIFactory`. A browser does it otherwise.

use std::fmt::Write;

use crate::url::{self, Normalizer};

/// Heritrix accepts no longer URL.
pub(in crate::dialects::heritrix) const MAX_LENGTH: usize = 2083;
/// What stays unescaped besides letters and digits.
const SAFE_IN_PATH: &str = "-~_.*/=&+,:;@$!()%|'";
const SAFE_IN_QUERY: &str = "-~_.*/=&+,:;@$!()%|'{}[]^?";

/// The URL as Heritrix would log it; `None` if Heritrix refuses it.
pub(crate) fn usable(address: &str) -> Option<String> {
    let address = address.split('#').next()?;
    let (page, query) = address.split_once('?').unwrap_or((address, ""));
    let page = page.replace('\\', "/");
    let (scheme, rest) = page.split_once(':')?;
    let is_of_scheme = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    if !scheme.starts_with(|c: char| c.is_ascii_alphabetic()) || !scheme.chars().all(is_of_scheme) {
        return None;
    }
    let mut url = scheme.to_ascii_lowercase() + ":";
    let default_port = default_port(&url[..scheme.len()]);
    let path = match rest.strip_prefix("//") {
        Some(rest) => {
            let forgives_slashes = matches!(scheme, "http" | "https");
            let rest = if forgives_slashes { rest.trim_start_matches('/') } else { rest };
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            if !authority.is_empty() || default_port.is_some() {
                url += "//";
                url += &usable_authority(authority, default_port)?;
            }
            without_dot_segments(path)
        }
        None if default_port.is_some() => return None,
        None => rest.to_owned(),
    };
    escape(&path, SAFE_IN_PATH, &mut url);
    if !query.is_empty() {
        url.push('?');
        escape(query, SAFE_IN_QUERY, &mut url);
    }
    (url.len() <= MAX_LENGTH).then_some(url)
}

fn default_port(scheme: &str) -> Option<u16> {
    let known = [("http", 80), ("https", 443)];
    known.into_iter().find(|(name, _)| scheme.eq_ignore_ascii_case(name)).map(|(_, port)| port)
}

fn usable_authority(authority: &str, default_port: Option<u16>) -> Option<String> {
    let authority = authority.trim_end_matches("%20");
    let (user, server) = authority.split_at(authority.find('@').map_or(0, |at| at + 1));
    let (host, port) = server.split_once(':').unwrap_or((server, ""));
    let mut usable = String::new();
    escape(user, SAFE_IN_PATH, &mut usable);
    usable += &ascii_host(host)?;
    if server.ends_with(':') {
        return Some(usable);
    } else if !port.is_empty() {
        let port = port.parse::<u16>().ok().filter(|&port| port > 0)?;
        if Some(port) != default_port {
            return Some(format!("{usable}:{port}"));
        }
    }
    Some(usable.strip_suffix('.').unwrap_or(&usable).to_owned())
}

fn ascii_host(host: &str) -> Option<String> {
    // Heritrix follows IDNA 2003, which differs from today's standard in these four characters.
    let host = host.replace('ß', "ss").replace('ς', "σ").replace(['\u{200c}', '\u{200d}'], "");
    let host = url::ascii_host(&host).to_ascii_lowercase();
    let is_valid = host.strip_suffix('.').unwrap_or(&host).split('.').all(is_label);
    is_valid.then_some(host)
}

pub(super) fn is_label(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// Only plain dots count: `%2e%2e` stays.
fn without_dot_segments(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => _ = kept.pop(),
            _ => kept.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        kept.push("");
    }
    format!("/{}", kept.join("/"))
}

fn escape(text: &str, safe: &str, out: &mut String) {
    for byte in text.replace('\u{a0}', " ").bytes() {
        if byte.is_ascii_alphanumeric() || safe.as_bytes().contains(&byte) {
            out.push(byte.into());
        } else {
            let _ = write!(out, "%{byte:02X}");
        }
    }
}

/// Drops what Heritrix never shows to its scope: a fragment and a default port.
pub(in crate::dialects::heritrix) struct AsScoped;

impl AsScoped {
    /// The new spelling, in two pieces.
    pub(super) fn pieces(url: &str) -> [&str; 2] {
        let url = match url.split_once('#') {
            // Nothing would be left of this UNC path's server.
            Some((start @ r"\\", _)) => return [start, "%23"],
            Some((page, _)) => page.trim_end_matches(' '),
            None => url,
        };
        let port = match url.split(':').next().and_then(default_port) {
            Some(80) => ":80",
            Some(_) => ":443",
            None => return [url, ""],
        };
        let (start, rest) =
            url.split_at(url::authority(url.as_bytes()).map_or(0, |range| range.end));
        let is_dropped = |c: char| rest.is_empty() && c == ' ';
        let mut start = start;
        while let Some(shorter) = start.strip_suffix(port) {
            start = shorter.trim_end_matches(is_dropped);
        }
        [start, rest]
    }
}

impl Normalizer for AsScoped {
    fn name(&self) -> String {
        "heritrix".to_owned()
    }

    fn changed_urls(&self) -> String {
        "#|^(?i:http://[^/?#]*:80|https://[^/?#]*:443)(?:[/?]|$)".to_owned()
    }

    fn triggers(&self) -> Vec<String> {
        ["#", ":80/", ":443/"].map(str::to_owned).into()
    }

    fn changes_other_scripts(&self) -> bool {
        false
    }

    fn has_regular_fixed_points(&self) -> bool {
        true
    }

    fn normalize(&self, url: &str, out: &mut String) {
        out.extend(AsScoped::pieces(url));
    }
}
