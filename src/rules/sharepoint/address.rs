//! The one spelling in which SharePoint compares addresses.

use crate::pattern::View;
use crate::url::scheme_len;

macro_rules! respelt {
    () => {
        r"(?i)^\\\\|^file:.*\\|^https?:.*#|^http://[^/?]*:80/|^https://[^/?]*:443/|^[^:]*://[^/?]*(?:\?|$)"
    };
}

pub(in crate::rules) static VIEW: View = View {
    name: "sharepoint",
    changes: concat!(respelt!(), "|%20"),
    marks: &["#", ":80/", ":443/", "%20"],
    rewrite: |url| canonical(with_spaces(url).trim_end_matches(' ')),
};

/// Portal Server 2003 tells a space from `%20`.
pub(in crate::rules) static VIEW_2003: View = View {
    name: "sharepoint-2003",
    changes: respelt!(),
    marks: &["#", ":80/", ":443/"],
    rewrite: canonical,
};

pub(super) fn with_spaces(text: &str) -> String {
    text.replace("%20", " ")
}

/// A UNC path as its `file://` URL; any other text as it is.
pub(super) fn as_file_url(text: &str) -> String {
    if text.starts_with(r"\\") { ["file:", text].concat() } else { text.to_owned() }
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
    let rest = match rest.split_once('#') {
        _ if is("file") => &rest.replace('\\', "/"),
        Some((page, _)) if is("http") || is("https") => page.trim_end_matches(' '),
        _ => rest,
    };
    let Some(rest) = rest.strip_prefix("://") else { return [scheme, rest].concat() };
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let slash = if path.starts_with('/') { "" } else { "/" };
    [scheme, "://", without_default_port(scheme, authority), slash, path].concat()
}
