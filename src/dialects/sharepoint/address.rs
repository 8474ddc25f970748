//! The one spelling in which SharePoint compares addresses.

use std::borrow::Cow;

use crate::url::{Normalizer, scheme_len};

/// UNC paths, backslashes in a file's URL, fragments, default ports, and a host without its slash.
const RESPELT: &str = r"(?i)^\\\\|^file:.*\\|^https?:.*#|^http://[^/?]*:80/|^https://[^/?]*:443/|^[^:]*://[^/?]*(?:\?|$)";

pub(in crate::dialects) struct Address {
    /// Whether `%20` is a space. Portal Server 2003 tells the two apart.
    pub decodes_spaces: bool,
}

impl Normalizer for Address {
    fn name(&self) -> String {
        if self.decodes_spaces { "sharepoint" } else { "sharepoint-2003" }.to_owned()
    }

    fn changed_urls(&self) -> String {
        if self.decodes_spaces { format!("{RESPELT}|%20.") } else { RESPELT.to_owned() }
    }

    fn triggers(&self) -> Vec<String> {
        let mut triggers = vec!["#", ":80/", ":443/"];
        if self.decodes_spaces {
            triggers.push("%20");
        }
        triggers.into_iter().map(str::to_owned).collect()
    }

    fn changes_other_scripts(&self) -> bool {
        false
    }

    fn has_regular_fixed_points(&self) -> bool {
        true
    }

    fn normalize(&self, url: &str, out: &mut String) {
        let (scheme, rest) = match scheme_len(url.as_bytes()) {
            None if url.starts_with(r"\\") => ("file", url),
            None => return out.push_str(url),
            Some(colon) => (&url[..colon], &url[colon + 1..]),
        };
        let is = |name: &str| scheme.eq_ignore_ascii_case(name);
        let is_file = is("file");
        let rest = match memchr::memchr(b'#', rest.as_bytes()) {
            Some(end) if is("http") || is("https") => rest[..end].trim_end_matches(' '),
            _ => rest,
        };
        let is_slash = |byte: &u8| *byte == b'/' || (is_file && *byte == b'\\');
        out.extend([scheme, ":"]);
        let path = match rest.as_bytes() {
            [first, second, after @ ..] if is_slash(first) && is_slash(second) => {
                let len = after.iter().position(|byte| is_slash(byte) || *byte == b'?');
                let (authority, path) = rest[2..].split_at(len.unwrap_or(after.len()));
                out.push_str("//");
                self.push(without_default_port(scheme, authority), false, out);
                if !path.as_bytes().first().is_some_and(is_slash) {
                    out.push('/');
                }
                path
            }
            _ => rest,
        };
        let mut last = path;
        while is_file && let Some((part, after)) = last.split_once('\\') {
            self.push(part, false, out);
            out.push('/');
            last = after;
        }
        self.push(last, true, out);
    }
}

impl Address {
    fn push(&self, text: &str, ends_url: bool, out: &mut String) {
        if self.decodes_spaces { push_with_spaces(text, ends_url, out) } else { out.push_str(text) }
    }
}

/// A final `%20` stays, since no URL ends in a space.
fn push_with_spaces(text: &str, ends_url: bool, out: &mut String) {
    let mut done = 0;
    // A search for one byte is several times quicker to start than `str::replace`.
    for at in memchr::memchr_iter(b'%', text.as_bytes()) {
        if text[at..].starts_with("%20") && !(ends_url && at + 3 == text.len()) {
            out.push_str(&text[done..at]);
            out.push(' ');
            done = at + 3;
        }
    }
    out.push_str(&text[done..]);
}

pub(super) fn with_spaces(text: &str) -> String {
    let mut spaced = String::new();
    push_with_spaces(text, true, &mut spaced);
    spaced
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
