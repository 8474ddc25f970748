//! What counts as a URL, and its parts, without the cost of a full parse.

mod agent;
mod normalizer;
mod secrets;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use agent::crawler_name;
pub use normalizer::Normalizer;
pub(crate) use normalizer::SharedNormalizer;
pub use secrets::masked;
pub(crate) use secrets::{MASK, RuleSecrets, is_token_byte, masked_rule, masked_url, names_secret};

/// Characters that no URL holds: ASCII's controls, and the three other line breaks of Unicode.
pub(crate) const CONTROLS: [(char, char); 4] =
    [('\0', '\x1f'), ('\x7f', '\x7f'), ('\u{85}', '\u{85}'), ('\u{2028}', '\u{2029}')];

/// The length of the scheme, if `text` starts with one and its colon.
pub(crate) fn scheme_len(text: &[u8]) -> Option<usize> {
    let end = text.iter().position(|b| !(b.is_ascii_alphanumeric() || b"+-".contains(b)))?;
    (text[0].is_ascii_alphabetic() && text[end] == b':').then_some(end)
}

/// Whether `text` starts with a scheme or a UNC server. In `Length: 77` the blank shows a label.
pub(crate) fn starts_like_url(text: &[u8]) -> bool {
    scheme_len(text).is_some_and(|colon| text.get(colon + 1) != Some(&b' '))
        || matches!(text, [b'\\', b'\\', next, ..] if !b"\\ ".contains(next))
}

/// Whether decoded text is a URL. The engine's automata hold the same definition.
pub(crate) fn is_url(text: &str) -> bool {
    let is_control = |c: char| CONTROLS.iter().any(|&(low, high)| (low..=high).contains(&c));
    let is_printable_ascii =
        text.bytes().fold(true, |all, byte| all & (0x20..0x7f).contains(&byte));
    starts_like_url(text.as_bytes()) && (is_printable_ascii || !text.contains(is_control))
}

/// The text in which rules search: without blanks around it, and with U+FFFD for each stray byte.
pub(crate) fn decoded(url: &[u8]) -> Cow<'_, str> {
    text(url.trim_ascii())
}

#[inline]
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is several times faster than the lossy one.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// Where the user, host and port lie, in a URL with `//` or in a UNC path.
pub(crate) fn authority(url: &[u8]) -> Option<Range<usize>> {
    let start = match url {
        [b'h', b't', b't', b'p', b's', b':', b'/', b'/', ..] => 8,
        [b'h', b't', b't', b'p', b':', b'/', b'/', ..] => 7,
        [b'\\', b'\\', rest @ ..] => {
            return Some(2..2 + memchr::memchr2(b'\\', b'/', rest).unwrap_or(rest.len()));
        }
        _ => scheme_len(url).filter(|&end| url[end..].starts_with(b"://"))? + 3,
    };
    let rest = &url[start..];
    Some(start..start + memchr::memchr3(b'/', b'?', b'#', rest).unwrap_or(rest.len()))
}

/// The part of a URL that names its server: the authority, the name after `dns:`, or nothing.
#[inline]
pub(crate) fn server(url: &[u8]) -> &[u8] {
    authority(url)
        .map(|range| &url[range])
        .or_else(|| url.strip_prefix(b"dns:"))
        .unwrap_or_default()
}

/// An authority without its user and port. Java writes the port as -1 where there is none.
pub(crate) fn host(authority: &[u8]) -> &[u8] {
    let host = memchr::memrchr(b'@', authority).map_or(authority, |at| &authority[at + 1..]);
    match host.iter().rposition(|byte| !byte.is_ascii_digit()) {
        Some(colon) if host[colon] == b':' => &host[..colon],
        _ => host.strip_suffix(b":-1").unwrap_or(host),
    }
}

/// Whether a host may hold a secret: `name:word`, which a password with a slash leaves, or a parameter.
#[inline]
pub(crate) fn is_odd_host(host: &[u8]) -> bool {
    !host.starts_with(b"[") && host.iter().any(|byte| matches!(byte, b':' | b'='))
}

/// The host of an authority as reports name it.
pub(crate) fn host_name(authority: &[u8]) -> String {
    let name = String::from_utf8_lossy(host(authority)).to_ascii_lowercase();
    match name.find([':', '=']) {
        Some(sign) if is_odd_host(name.as_bytes()) => format!("{}***", &name[..=sign]),
        _ => name,
    }
}

/// The same with its port, unless that is one of the web's own two.
pub(crate) fn host_and_port(authority: &[u8]) -> String {
    let name = host_name(authority);
    let after_host =
        authority.rsplit(|&byte| byte == b'@').next().map(|rest| &rest[host(authority).len()..]);
    match after_host.and_then(|rest| text(rest.strip_prefix(b":")?).parse::<u16>().ok()) {
        None | Some(80 | 443) => name,
        Some(port) => format!("{name}:{port}"),
    }
}

/// A host as it is looked up: in Punycode if it has letters beyond ASCII and that is possible.
pub(crate) fn ascii_host(host: &str) -> Cow<'_, str> {
    match (!host.is_ascii()).then(|| ::url::Host::parse(host)) {
        Some(Ok(ascii)) => ascii.to_string().into(),
        _ => host.into(),
    }
}

/// Whether a URL names something that is fetched, and not a look-up or a record that a crawler made up.
pub(crate) fn is_on_server(url: &[u8]) -> bool {
    const MADE_UP: [&str; 7] =
        ["dns", "filedesc", "metadata", "screenshot", "thumbnail", "urn", "warcinfo"];
    let scheme = &url[..scheme_len(url).unwrap_or(0)];
    let is = |name: &str| scheme.eq_ignore_ascii_case(name.as_bytes());
    (authority(url).is_some() || is("file")) && !MADE_UP.into_iter().any(is)
}

/// The public suffix of a host, such as `co.uk`, without those that private owners have listed.
pub(crate) fn icann_suffix(host: &str) -> Option<&str> {
    let mut suffix = psl::suffix(host.as_bytes())?;
    let name = |suffix: psl::Suffix| &host[host.len() - suffix.as_bytes().len()..];
    while suffix.typ() == Some(psl::Type::Private) {
        suffix = psl::suffix(name(suffix).split_once('.')?.1.as_bytes())?;
    }
    suffix.is_known().then(|| name(suffix))
}

/// The part of a host that somebody has registered, such as `example.co.uk`. An IP address is its own.
pub(crate) fn registered_domain(host: &str) -> &str {
    let host = host.trim_end_matches('.');
    let is_address = host.starts_with('[') || host.parse::<std::net::Ipv4Addr>().is_ok();
    psl::domain_str(host).filter(|_| !is_address).unwrap_or(host)
}
