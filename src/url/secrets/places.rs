//! The places in a URL where secrets stand.

use std::ops::Range;

use super::decoded::Decoded;
use super::names::{RANDOM_LEN, Secrecy, is_known_token, is_token_byte, looks_random, secrecy};

/// The longest parameter name, and the longest user info with a slash in it, that are looked for.
const MAX_NAME: usize = 80;
const MAX_LOGIN: usize = 300;

/// In these, `scheme:name@host` names a mailbox or the like, and is no login.
const ADDRESS_SCHEMES: [&str; 6] = ["mailto", "sip", "sips", "xmpp", "whois", "urn"];

/// The paths of web hooks, whose random parts are their only key.
const HOOKS: [&str; 3] = ["hooks.slack.com/", "/api/webhooks/", "/IncomingWebhook/"];

/// Adds the user info of the URL and of those nested in it.
pub(super) fn logins(text: &Decoded, found: &mut Vec<Range<usize>>) {
    let bytes = &*text.bytes;
    if !bytes.contains(&b'@') {
        return;
    }
    let first_part = 0..text.end_of(0, b"/\\?#", 0);
    let mut words = bytes[first_part.clone()].split(|&byte| byte == b':');
    if let (Some(scheme), Some(_)) = (words.next(), words.next())
        && !ADDRESS_SCHEMES.iter().any(|known| scheme.eq_ignore_ascii_case(known.as_bytes()))
        && let Some(at) = memchr::memrchr(b'@', &bytes[first_part])
    {
        found.push(secret_part(bytes, 0..at));
    }
    for slashes in 0..bytes.len().saturating_sub(2) {
        let follows_word = slashes > 0 && bytes[slashes - 1].is_ascii_alphanumeric();
        if matches!(&bytes[slashes..slashes + 2], b"//" | b"\\\\") && !follows_word {
            let start = slashes + 2;
            let login =
                login_in_surt(text, start).or_else(|| login_end(text, start).map(|end| start..end));
            found.extend(login.map(|login| secret_part(bytes, login)));
        }
    }
}

/// The user info of an authority in SURT form, which stands after the host, as in `(org,example,@ann:secret)`.
fn login_in_surt(text: &Decoded, start: usize) -> Option<Range<usize>> {
    let authority = &text.bytes[start..text.end_of(start, b"/", text.depth(start - 1))];
    let inside = authority.strip_prefix(b"(")?;
    let sign = memchr::memchr(b'@', inside)?;
    let is_host =
        inside[..sign].iter().all(|&byte| byte.is_ascii_alphanumeric() || b",.:-_".contains(&byte));
    let end = start + authority.strip_suffix(b")").unwrap_or(authority).len();
    is_host.then_some(start + sign + 2..end)
}

/// Where the `@` stands that ends the user info of the authority at `start`.
fn login_end(text: &Decoded, start: usize) -> Option<usize> {
    let bytes = &*text.bytes;
    let depth = text.depth(start - 1);
    // In a UNC path a backslash ends the server; in a URL it parts a Windows domain from its user.
    let stops: &[u8] = if bytes[start - 1] == b'\\' { b"\\/?#" } else { b"/?#" };
    let authority = &bytes[start..text.end_of(start, stops, depth)];
    let last_at = memchr::memrchr(b'@', authority).map(|at| start + at);

    // A password typed with a `/`, `?` or `#` in it ends the authority early, and leaves a bad port.
    let mut parts = authority.splitn(2, |&byte| byte == b':');
    let user = parts.next().unwrap_or_default();
    let is_port = |port: &[u8]| !port.is_empty() && port.iter().all(u8::is_ascii_digit);
    let has_password = parts.next().is_some_and(|rest| !is_port(rest))
        && !user.iter().any(|byte| b"[(*".contains(byte));
    if !has_password {
        return last_at;
    }
    let is_before_host = |at: usize| {
        bytes[at + 1..].iter().take_while(|&&byte| is_token_byte(byte)).any(|&byte| byte == b'.')
    };
    let from = last_at.unwrap_or(start + authority.len());
    let mut signs = (from..bytes.len().min(start + MAX_LOGIN)).filter(|&at| bytes[at] == b'@');
    signs.clone().find(|&at| is_before_host(at)).or(last_at).or_else(|| signs.next())
}

/// The password of some user info; all of it where the user's name may be a token.
fn secret_part(bytes: &[u8], login: Range<usize>) -> Range<usize> {
    let Some(colon) = memchr::memchr(b':', &bytes[login.clone()]) else { return login };
    let user = &bytes[login.start..login.start + colon];
    let password = login.start + colon + 1..login.end;
    // Services that take a token as the user want a filler such as these for the password.
    let is_filler = matches!(&bytes[password.clone()], b"" | b"x" | b"X" | b"x-oauth-basic");
    if is_filler || looks_random(user) { login } else { password }
}

/// Where the value of each secret parameter starts: after `name=`, or after JSON's `"name":`.
pub(super) fn values<'t>(text: &'t Decoded, is_regex: bool) -> impl Iterator<Item = usize> + 't {
    let bytes = &*text.bytes;
    memchr::memchr2_iter(b'=', b':', bytes).filter_map(move |sign| {
        let name_end = match bytes[..=sign] {
            [.., b'"', b':'] | [.., b'[' | b' ', b'='] => sign - 1,
            [.., b'='] => sign,
            _ => return None,
        };
        let start = sign + 1 + usize::from(bytes[sign..].starts_with(b"=]"));
        let value = &bytes[start..bytes.len().min(start + MAX_LOGIN)];
        let value = value.split(|&byte| byte == b'&').next().unwrap_or_default();
        match secrecy(name_before(&bytes[..name_end], is_regex)) {
            Secrecy::Secret => Some(start),
            Secrecy::Vague if looks_random(value) => Some(start),
            _ => None,
        }
    })
}

/// The name that ends a text. In a regex it can be a group of names.
fn name_before(text: &[u8], is_regex: bool) -> &[u8] {
    let text = &text[text.len().saturating_sub(MAX_NAME)..];
    let start = if is_regex && text.ends_with(b")") {
        memchr::memrchr(b'(', text)
    } else {
        let is_in_name = |byte: u8| is_token_byte(byte) || b"[]$".contains(&byte);
        text.iter().rposition(|&byte| !is_in_name(byte))
    };
    &text[start.map_or(0, |before| before + 1)..]
}

/// Where the value at `start` ends. In a query only `&` ends it, since a password may hold all else.
pub(super) fn value_end(text: &Decoded, start: usize, is_in_path: bool) -> usize {
    let stops: &[u8] = if is_in_path { b"&/;?#" } else { b"&" };
    text.end_of(start, stops, text.depth(start - 1))
}

/// Adds the secrets that stand without a `name=`.
pub(super) fn bare_tokens(text: &Decoded, found: &mut Vec<Range<usize>>) {
    let bytes = &*text.bytes;
    let is_hook =
        || HOOKS.iter().any(|hook| memchr::memmem::find(bytes, hook.as_bytes()).is_some());
    let mut in_hook = None;
    let mut start = 0;
    for word in bytes.split(|&byte| !is_token_byte(byte)) {
        let before = &bytes[..start];
        let place = start..start + word.len();
        start = place.end + 1;
        // ASP.NET keeps a session or a ticket in the path, as in `/(S(value))/`.
        let is_cookieless = matches!(before, [.., b'(' | b')', b'S' | b'F' | b'A', b'(']);
        let mut is_named_by_path = || {
            before.strip_suffix(b"/").is_some_and(|path| {
                let is_in_host = path.ends_with(b"/");
                !is_in_host
                    && (secrecy(name_before(path, false)) == Secrecy::Secret
                        || *in_hook.get_or_insert_with(is_hook))
            })
        };
        let is_token = word.len() >= RANDOM_LEN
            && (is_known_token(word)
                || (before.ends_with(b"/") && looks_random(word) && is_named_by_path()));
        if is_cookieless || is_token {
            found.push(place);
        }
    }
}
