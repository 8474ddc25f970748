//! A rule's path as a search, and the spelling in which a crawler requests a URL.

use std::fmt::Write;

use crate::dialects::RuleFile;
use crate::pattern::{Expr, View};
use crate::url;

/// The path starts at the first `/`, `?` or `;` after the host, with a slash supplied, and ends at `#`.
/// Letters beyond ASCII become Punycode in the host, and are percent-encoded elsewhere.
pub(super) static VIEW: View = View {
    name: "robots",
    changes: "#|^[^:]*://(?:[^/?;]*(?:[?;]|$)|.*[^ -~])",
    marks: &["#"],
    rewrite: as_requested,
};

fn as_requested(url: &str) -> String {
    let url = url.split('#').next().unwrap_or_default();
    // A blank before the fragment is requested too, and no URL ends in one.
    let url = &url.strip_suffix(' ').map_or(url.to_owned(), |rest| format!("{rest}%20"));
    let Some((scheme, rest)) = url.split_once(':').filter(|(_, rest)| rest.starts_with("//"))
    else {
        return url.clone();
    };
    let (authority, path) =
        rest.split_at(rest[2..].find(['/', '?', ';']).map_or(rest.len(), |at| at + 2));
    let host = url::text(url::host(&authority.as_bytes()[2..]));
    let authority = authority.replacen(&*host, &url::ascii_host(&host), 1);
    let slash = if path.starts_with('/') { "" } else { "/" };
    percent_encoded([scheme, ":", &authority, slash, path].concat().as_bytes())
}

fn percent_encoded(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        if byte.is_ascii() {
            text.push(byte.into());
        } else {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}

/// With bytes beyond ASCII percent-encoded, and the digits of escapes in upper case.
pub(super) fn escaped(file: &RuleFile, value: &str) -> String {
    let mut bytes = if file.is_legacy { file.encode(value) } else { value.as_bytes().to_vec() };
    for at in 0..bytes.len() {
        if let [b'%', high, low, ..] = &mut bytes[at..]
            && high.is_ascii_hexdigit()
            && low.is_ascii_hexdigit()
        {
            high.make_ascii_uppercase();
            low.make_ascii_uppercase();
        }
    }
    percent_encoded(&bytes)
}

pub(super) fn search(pattern: &str) -> Expr {
    let (body, end) =
        pattern.strip_suffix('$').map_or((pattern, Expr::empty()), |body| (body, Expr::End));
    let glob = |text: &str| {
        Expr::concat(
            text.split('*')
                .flat_map(|piece| [Expr::any().star(), Expr::text(piece)])
                .skip(1)
                .chain([end.clone()]),
        )
    };
    match body.trim_start_matches('*') {
        _ if body.starts_with('/') => glob(body),
        _ if !body.starts_with('*') => Expr::never(),
        // The path's own first slash can be the one that the pattern names.
        rest if rest.starts_with('/') => Expr::concat([
            Expr::concat([Expr::text("/"), Expr::any().star()]).optional(),
            glob(rest),
        ]),
        rest => glob(&format!("/*{rest}")),
    }
}
