//! The parts of a URL that traps show in, and what their names and values tend to mean.

use std::ops::Range;

use crate::url;

/// The host of a URL on the web, and what follows from the path's first slash. `None` if no rule could name the host.
#[inline]
pub(super) fn split(address: &[u8]) -> Option<(&[u8], &[u8])> {
    let authority = url::authority(address).filter(|_| address.starts_with(b"http"))?;
    let rest = &address[authority.end..];
    let host = url::host(&address[authority]);
    let is_name = host.iter().fold(!host.is_empty(), |all, byte| {
        all & (byte.is_ascii_alphanumeric() | b".-_".contains(byte))
    });
    (is_name && rest.starts_with(b"/")).then_some((host, rest))
}

/// Each of these functions takes what follows the host.
pub(super) fn path(rest: &str) -> &str {
    &rest[..memchr::memchr2(b'?', b'#', rest.as_bytes()).unwrap_or(rest.len())]
}

pub(super) fn segments(rest: &str) -> impl Iterator<Item = &str> + Clone {
    path(rest).split('/').filter(|segment| !segment.is_empty())
}

/// Where a slice of a text starts.
pub(super) fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

pub(super) struct Parameter<'u> {
    pub name: &'u str,
    pub value: &'u str,
    /// Where it stands, without the sign before it.
    pub span: Range<usize>,
}

/// Those of the query, and those that follow a `;` in the path.
pub(super) fn parameters(rest: &str) -> impl Iterator<Item = Parameter<'_>> {
    let (path, query) =
        rest.split('#').next().unwrap_or(rest).split_once('?').unwrap_or((path(rest), ""));
    let of_path = path.split(';').skip(1).filter_map(|piece| piece.split('/').next());
    of_path.chain(query.split(['&', ';'])).filter(|piece| !piece.is_empty()).map(move |piece| {
        let (name, value) = piece.split_once('=').unwrap_or((piece, ""));
        let start = offset_in(rest, piece);
        Parameter { name, value, span: start..start + piece.len() }
    })
}

/// The text less some parameters, as a site would have written it.
pub(super) fn without_parameters(rest: &str, goes: impl Fn(&Parameter) -> bool) -> String {
    let mut text = rest.to_owned();
    let spans = Vec::from_iter(parameters(rest).filter(goes).map(|parameter| parameter.span));
    for Range { start, end } in spans.into_iter().rev() {
        let is_first_of_several =
            text[..start].ends_with('?') && text[end..].starts_with(['&', ';']);
        text.replace_range(if is_first_of_several { start..end + 1 } else { start - 1..end }, "");
    }
    text
}

/// Whether a value looks made up by a machine, as a session id or a timestamp does.
pub(super) fn is_token(value: &str) -> bool {
    let bytes = value.as_bytes();
    let is_digit_at =
        |pair: &[u8], at: usize| pair[at].is_ascii_digit() && pair[1 - at].is_ascii_alphabetic();
    let changes =
        || bytes.windows(2).filter(|pair| is_digit_at(pair, 0) || is_digit_at(pair, 1)).count();
    let is_hex = || bytes.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-');
    let is_unbroken = || bytes.len() >= 20 && bytes.iter().all(u8::is_ascii_alphanumeric);
    bytes.len() >= 8
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.!".contains(byte))
        && (changes() >= 2 || is_unbroken() || (is_hex() && !is_date(value)))
}

fn is_date(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    digits == 8 && (value.starts_with("19") || value.starts_with("20"))
}

pub(super) fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_one_of(name: &str, names: &str) -> bool {
    names
        .as_bytes()
        .split(|&byte| byte == b' ')
        .any(|known| known.eq_ignore_ascii_case(name.as_bytes()))
}

pub(super) fn holds_one_of(text: &str, words: &str) -> bool {
    let holds = |word: &[u8]| {
        text.as_bytes().windows(word.len()).any(|window| window.eq_ignore_ascii_case(word))
    };
    words.as_bytes().split(|&byte| byte == b' ').any(holds)
}

/// Whether a parameter steps through a list.
pub(super) fn is_paging(name: &str) -> bool {
    is_one_of(name, "p pg pn start offset from skip cursor after before limitstart startrow")
        || holds_one_of(name, "page")
}

/// Whether a parameter says which page is meant.
pub(super) fn names_page(name: &str) -> bool {
    let ending = name.trim_end_matches(['s', 'S']).as_bytes().last_chunk::<2>();
    ending.is_some_and(|ending| ending.eq_ignore_ascii_case(b"id"))
        || is_one_of(
            name,
            "v t doc document item product sku article post story video file key hash code slug title name user url uri path isbn doi q query search keyword keywords term",
        )
}

/// Whether a parameter only says where a visitor came from, or how to show or share the page.
pub(super) fn is_idle(name: &str) -> bool {
    name.starts_with("utm_")
        || is_one_of(name, "fbclid gclid msclkid mc_cid mc_eid replytocom share print printable")
}

/// The longest folder that some paths share, or the path itself if they are all the same.
pub(super) fn common_folder<'u>(mut paths: impl Iterator<Item = &'u str>) -> &'u str {
    let first = paths.next().unwrap_or("/");
    paths.fold(first, |common, path| {
        if path == common {
            return common;
        }
        let shared =
            common.bytes().zip(path.bytes()).take_while(|(one, other)| one == other).count();
        &common[..memchr::memrchr(b'/', &common.as_bytes()[..shared]).map_or(0, |slash| slash + 1)]
    })
}

/// A part of a URL as a report may show it, with `***` for each secret.
pub(super) fn shown(part: &str) -> String {
    const ORIGIN: &str = "http://host/";
    let address = format!("{ORIGIN}{part}");
    url::masked_url(&address).strip_prefix(ORIGIN).unwrap_or(url::MASK).to_owned()
}

/// A regex for a part of a URL, in which a secret can have any value.
pub(super) fn regex(part: &str) -> String {
    let escaped = |text: &str| {
        String::from_iter(
            text.chars()
                .flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])),
        )
    };
    Vec::from_iter(shown(part).split(url::MASK).map(escaped)).join("[^&;/]*")
}

/// The same as a wildcard.
pub(super) fn wildcard(part: &str) -> String {
    shown(part).replace(url::MASK, "*")
}

/// A regex for any of some words.
pub(super) fn any_of(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| regex(word))).join("|")
}

#[test]
fn parameters_go_as_if_they_had_never_been_there() {
    for (rest, left) in [
        ("/a?s=1", "/a"),
        ("/a?s=1&t=2", "/a?t=2"),
        ("/a?t=2&s=1&s#f", "/a?t=2#f"),
        ("/a;s=1/b?s=2&s=3", "/a/b"),
        ("/a;s=1?t", "/a?t"),
    ] {
        assert_eq!(without_parameters(rest, |parameter| parameter.name == "s"), left);
    }
}
