//! A rule's path as a search, and the spelling in which a crawler requests a URL.

use std::fmt::Write;

use crate::dialects::load::RuleFile;
use crate::pattern::Expr;
use crate::url;
use crate::url::Normalizer;

/// The path starts at the first `/`, `?` or `;` after the host, with a slash supplied, and ends at `#`.
/// Letters beyond ASCII become Punycode in the host, and are percent-encoded elsewhere.
pub(super) struct AsRequested;

impl Normalizer for AsRequested {
    fn name(&self) -> String {
        "robots".to_owned()
    }

    fn changed_urls(&self) -> String {
        "#|^[^:]*://(?:[^/?;]*(?:[?;]|$)|.*[^ -~])".to_owned()
    }

    fn triggers(&self) -> Vec<String> {
        vec!["#".to_owned()]
    }

    fn has_regular_fixed_points(&self) -> bool {
        true
    }

    fn normalize(&self, url: &str, out: &mut String) {
        let url = url.split('#').next().unwrap_or_default();
        match url
            .split_once(':')
            .and_then(|(scheme, rest)| Some((scheme, rest.strip_prefix("//")?)))
        {
            Some((scheme, rest)) => {
                let (authority, path) =
                    rest.split_at(rest.find(['/', '?', ';']).unwrap_or(rest.len()));
                out.extend([scheme, "://"]);
                push_authority(authority, path.is_empty(), out);
                if !path.starts_with('/') {
                    out.push('/');
                }
                push_percent_encoded(path.as_bytes(), out);
            }
            None => out.push_str(url),
        }
        encode_final_blank(out);
    }
}

fn push_authority(authority: &str, ends_url: bool, out: &mut String) {
    let authority = match authority.strip_suffix(' ') {
        Some(rest) if ends_url => &format!("{rest}%20"),
        _ => authority,
    };
    if authority.is_ascii() {
        return out.push_str(authority);
    }
    let host = url::text(url::host(authority.as_bytes()));
    push_percent_encoded(authority.replacen(&*host, &url::ascii_host(&host), 1).as_bytes(), out);
}

/// A blank before the fragment is requested too, and no URL ends in one.
fn encode_final_blank(out: &mut String) {
    if out.ends_with(' ') {
        out.pop();
        out.push_str("%20");
    }
}

fn push_percent_encoded(bytes: &[u8], out: &mut String) {
    for &byte in bytes {
        if byte.is_ascii() {
            out.push(byte.into());
        } else {
            let _ = write!(out, "%{byte:02X}");
        }
    }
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
    let mut text = String::new();
    push_percent_encoded(&bytes, &mut text);
    text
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
