//! The one spelling in which SharePoint compares addresses.

use std::borrow::Cow;

use crate::pattern::View;
use crate::url::scheme_len;

macro_rules! respelt {
    () => {
        r"(?i)^\\\\|^file:.*\\|^https?:.*#|^http://[^/?]*:80/|^https://[^/?]*:443/|^[^:]*://[^/?]*(?:\?|$)"
    };
}

pub(in crate::dialects) static VIEW: View = View {
    name: "sharepoint",
    changes: concat!(respelt!(), "|%20."),
    marks: &["#", ":80/", ":443/", "%20"],
    rewrite: |url| with_spaces(&canonical(url)),
};

/// Portal Server 2003 tells a space from `%20`.
pub(in crate::dialects) static VIEW_2003: View = View {
    name: "sharepoint-2003",
    changes: respelt!(),
    marks: &["#", ":80/", ":443/"],
    rewrite: canonical,
};

/// A final `%20` stays, since no URL ends in a space.
pub(super) fn with_spaces(text: &str) -> String {
    // A search for one byte is several times quicker to start than `str::replace`.
    let (mut spaced, mut done) = (String::with_capacity(text.len()), 0);
    for at in memchr::memchr_iter(b'%', text.as_bytes())
        .filter(|&at| matches!(text.as_bytes()[at..], [_, b'2', b'0', _, ..]))
    {
        spaced.push_str(&text[done..at]);
        spaced.push(' ');
        done = at + 3;
    }
    spaced + &text[done..]
}

/// A UNC path as its `file://` URL; any other text as it is.
pub(super) fn as_file_url(text: &str) -> Cow<'_, str> {
    if text.starts_with(r"\\") { ["file:", text].concat().into() } else { text.into() }
}

/// The authority without its scheme's default port.
pub(super) fn without_default_port<'a>(scheme: &str, authority: &'a str) -> &'a str {
    let port = [("http", ":80"), ("https", ":443")]
        .into_iter()
        .find(|known| scheme.eq_ignore_ascii_case(known.0));
    port.map_or(authority, |(_, port)| authority.trim_end_matches(port))
}

fn canonical(url: &str) -> String {
    let url = as_file_url(url);
    let (scheme, rest) = url.split_at(scheme_len(url.as_bytes()).unwrap_or(0));
    let is = |name: &str| scheme.eq_ignore_ascii_case(name);
    let rest = match memchr::memchr(b'#', rest.as_bytes()) {
        _ if is("file") => &rest.replace('\\', "/"),
        Some(end) if is("http") || is("https") => rest[..end].trim_end_matches(' '),
        _ => rest,
    };
    let Some(rest) = rest.strip_prefix("://") else { return [scheme, rest].concat() };
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let slash = if path.starts_with('/') { "" } else { "/" };
    [scheme, "://", without_default_port(scheme, authority), slash, path].concat()
}
