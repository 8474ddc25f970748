//! The form in which Browsertrix tests a URL: as a browser parses it, and then as the package normalize-url 9 respells it.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_automata::meta::Regex;
use url::Url;

use crate::dialects::rewriting::{Step, Stop};

pub(super) struct Normalize {
    pub keeps_fragment: bool,
}

/// `None` unless the text is an address on the web.
pub(super) fn parse(text: &str) -> Option<Url> {
    Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

impl Step for Normalize {
    fn label(&self) -> String {
        "Browsertrix's normalising".to_owned()
    }

    fn settings(&self) -> String {
        format!("Browsertrix's, keeping fragments: {}", self.keeps_fragment)
    }

    fn changed_urls(&self) -> String {
        const HOST: &str = r"https?://(?:[a-z0-9_-]+\.)*";
        // A host is left alone if it has only these characters, is no Punycode, and ends in a word.
        let odd_start = format!(
            r"^(?:[^h]|h[^t]|ht[^t]|htt[^p]|http[^s:]|https[^:]|https?:/?(?:[^/]|$))|^{HOST}(?:[^a-z0-9_-]|xn--|[0-9][^./]*/|[a-z0-9_-]*(?:[^a-z0-9_./-]|$))"
        );
        let odd_query = r"\?(?:$|.*&|=|(?i:utm_)|[^=]*\+|.*\?)";
        format!(r"{odd_start}|[^A-Za-z0-9!$&()*+,./:;=?@_~-]|://.*//|/\.\.?(?:[/?]|$)|{odd_query}")
    }

    fn apply(&self, url: &str) -> Result<String, Stop> {
        let mut url = parse(url).ok_or(Stop::Dropped)?;
        if !self.keeps_fragment {
            url.set_fragment(None);
        }
        Ok(normalized(url))
    }
}

pub(super) fn normalized(mut url: Url) -> String {
    let ended_in_slash = url.as_str().ends_with('/');
    url.set_path(&with_single_slashes(url.path()));
    if let Some(path) = decoded(url.path(), b"#$&+,/:;=?@\\") {
        url.set_path(&path.replace("%5c", "%5C"));
    }
    if let Some(host) = url.host_str().and_then(|host| host.strip_suffix('.')).map(str::to_owned) {
        // As in a browser, a host that cannot be set stays as it was.
        _ = url.set_host(Some(&host));
    }
    let query = url.query().map(sorted_query);
    url.set_query(query.as_deref().filter(|query| !query.is_empty()));
    // The `url` crate leaves this character in a path, and today's browsers do not.
    let (start, rest) = url.as_str().split_at(url[..url::Position::AfterPath].len());
    let mut text = start.replace('^', "%5E") + rest;
    if url.path() == "/" && !ended_in_slash && url.fragment().is_none_or(str::is_empty) {
        text.truncate(text.len() - usize::from(text.ends_with('/')));
    }
    text
}

/// Runs of slashes become one, but for those of an address within the path.
fn with_single_slashes(path: &str) -> String {
    static KEPT_OR_RUN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u:\b)[a-z][a-z0-9+.-]{1,50}://|//+").expect("it is valid")
    });
    let mut out = String::new();
    let mut copied = 0;
    for run in KEPT_OR_RUN.find_iter(path).filter(|found| path[found.range()].starts_with('/')) {
        out.push_str(&path[copied..=run.start()]);
        copied = run.end();
    }
    out + &path[copied..]
}

/// The text with its escapes decoded, except those of the `kept` bytes. `None` if one is broken or they are not UTF-8.
fn decoded(text: &str, kept: &[u8]) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let byte = escaped_byte(piece)?;
        bytes.push(if kept.contains(&byte) { b'%' } else { byte });
        bytes.extend_from_slice(&piece.as_bytes()[if kept.contains(&byte) { 0 } else { 2 }..]);
    }
    String::from_utf8(bytes).ok()
}

/// The byte that the two digits at the start of a text stand for.
fn escaped_byte(text: &str) -> Option<u8> {
    let digits =
        text.get(..2).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    u8::from_str_radix(digits, 16).ok()
}

/// The query without its `utm_` parameters, and with the rest in the order of their names.
fn sorted_query(query: &str) -> String {
    let mut parameters = Vec::new();
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        let meaning = form_decoded(name);
        let is_tracking = meaning.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("utm_"))
            && meaning[4..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        if !is_tracking {
            parameters.push((meaning, respelt(name), respelt(value)));
        }
    }
    parameters.sort_by(|(one, ..), (other, ..)| one.encode_utf16().cmp(other.encode_utf16()));
    let bare =
        query.split('&').filter(|parameter| !parameter.is_empty() && !parameter.contains('='));
    // The package reads a name with a broken escape as a whole query, and so drops a `?` at its start.
    let bare = bare.map(|name| {
        name.strip_prefix('?').filter(|_| decoded(name, b"").is_none()).unwrap_or(name)
    });
    let bare_names: foldhash::HashSet<_> = bare.map(form_decoded).collect();
    let written = parameters.iter().map(|(_, name, value)| {
        let name = name.replace('+', "%20");
        if value.is_empty() && !name.is_empty() && bare_names.contains(&form_decoded(&name)) {
            name
        } else {
            format!("{name}={value}")
        }
    });
    Vec::from_iter(written).join("&")
}

fn form_decoded(text: &str) -> String {
    percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
}

/// A name or a value, decoded but for the escapes of reserved characters, which are put in capitals.
fn respelt(text: &str) -> String {
    let plain =
        |run: &str| form_decoded(run).replace('%', "%25").replace('?', "%3F").replace(' ', "+");
    let mut out = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices('%') {
        if let Some(byte) =
            escaped_byte(&text[at + 1..]).filter(|byte| b":/?#[]@!$&'()*+,;=".contains(byte))
        {
            out += &format!("{}%{byte:02X}", plain(&text[copied..at]));
            copied = at + 3;
        }
    }
    // A URL drops these when its query is set.
    (out + &plain(&text[copied..])).replace(['\t', '\n', '\r'], "")
}
