//! The common and combined access logs of Apache and nginx, with or without a virtual host in front.

use std::borrow::Cow;

use super::columns::{number, signed};
use super::origin::Origin;
use super::{Format, Layout, Opened, sample};
use crate::input::error::ReadError;
use crate::input::marks::each_line;
use crate::input::{Detail, DetailReader, Details, Flaw, LogFormat, Packer, Time};
use crate::url::starts_like_url;

struct AccessLog;

struct Request<'l> {
    /// What stands before the time: any virtual host, the addresses, identd's answer and the user.
    client: &'l [u8],
    /// What stands after the size: the referrer, the user agent and any more.
    tail: &'l [u8],
    time: &'l [u8],
    /// `None` for a request line that is not HTTP.
    target: Option<&'l [u8]>,
    status: i32,
    size: Option<u64>,
}

pub(super) fn fits(line: &[u8]) -> bool {
    request(line).is_some()
}

pub(super) fn open(head: &[u8]) -> Opened {
    let is_logged = |&wanted: &Detail| sample(head).any(|line| detail(line, wanted).is_some());
    let details = Details::of([Detail::Referrer, Detail::Visitor].into_iter().filter(is_logged));
    Opened::new(
        AccessLog,
        Layout {
            is_of_server: true,
            has_visitors: true,
            details,
            ..Layout::fetches(LogFormat::Apache)
        },
    )
}

fn detail(line: &[u8], detail: Detail) -> Option<Cow<'_, [u8]>> {
    let text = match detail {
        Detail::Referrer => request(line)?.quoted(0),
        Detail::Visitor => request(line)
            .and_then(|request| request.quoted(1).or(request.user().filter(|user| *user != b"-"))),
        _ => None,
    };
    text.map(Cow::Borrowed)
}

fn request(line: &[u8]) -> Option<Request<'_>> {
    let open =
        memchr::memchr_iter(b'[', line).find(|&at| line.get(at + 27..at + 30) == Some(b"] \""))?;
    let client = &line[..open];
    let time = &line[open + 1..open + 27];
    let rest = &line[open + 30..];
    let close = quotes(rest).next()?;
    let mut outcome = rest[close + 1..].splitn(4, |&byte| byte == b' ').skip(1);
    let status = signed(outcome.next()?)?;
    let size = outcome.next()?;

    let after_method = memchr::memchr(b' ', &rest[..close]).map(|space| &rest[space + 1..close]);
    let target = after_method.map(|rest| match memchr::memrchr(b' ', rest) {
        Some(space) if rest[space..].starts_with(b" HTTP/") => &rest[..space],
        _ => rest,
    });
    let target = target.filter(|target| {
        target.starts_with(b"/")
            || (starts_like_url(target) && crate::url::authority(target).is_some())
    });
    Some(Request {
        client,
        tail: outcome.next().unwrap_or_default(),
        time,
        target,
        status,
        size: if size == b"-" { Some(0) } else { number(size) },
    })
}

/// The places of the quotes that are not escaped.
fn quotes(text: &[u8]) -> impl Iterator<Item = usize> {
    let is_escaped =
        |at: usize| text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', text).filter(move |&at| !is_escaped(at))
}

impl<'l> Request<'l> {
    /// The virtual host and its port, if the line starts with them and not with forwarded addresses.
    fn origin(&self) -> Origin<'l> {
        let mut words = self.client.trim_ascii().split(|&byte| byte == b' ');
        let (Some(first), Some(second)) = (words.next(), words.next()) else {
            return Origin::default();
        };
        if second == b"-" || words.count() < 2 {
            return Origin::default();
        }
        let host = crate::url::host(first);
        let port = first.get(host.len() + 1..);
        let is_name = host.iter().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(byte))
            && host.iter().any(u8::is_ascii_alphanumeric)
            && host != b"unknown";
        let is_numeric = host.iter().all(|byte| b"0123456789.".contains(byte));
        // syslog puts `Mar 14` in front, where no address follows the first word.
        let is_before_address =
            second.iter().any(|byte| b".:".contains(byte)) || second == b"localhost";
        if is_name && is_before_address && (port.is_some() || !is_numeric) {
            Origin { host: Some(host), port, scheme: None }
        } else {
            Origin::default()
        }
    }

    /// The referrer is the first of the fields in quotes, and the user agent the second.
    fn quoted(&self, place: usize) -> Option<&'l [u8]> {
        let mut quotes = quotes(self.tail).skip(2 * place);
        Some(&self.tail[quotes.next()? + 1..quotes.next()?])
    }

    /// A user name can hold blanks, and identd's answer before it is all but always `-`.
    fn user(&self) -> Option<&'l [u8]> {
        Some(self.client[memchr::memmem::find(self.client, b" - ")? + 3..].trim_ascii())
    }
}

/// Undoes the server's `\"`, `\\` and `\xhh`. An escaped control character makes the record malformed.
fn unescaped(mut target: &[u8]) -> Option<Cow<'_, [u8]>> {
    if memchr::memchr(b'\\', target).is_none() {
        return Some(Cow::Borrowed(target));
    }
    let mut bytes = Vec::with_capacity(target.len());
    loop {
        let (byte, rest) = match *target {
            [] => return Some(Cow::Owned(bytes)),
            [b'\\', byte @ (b'"' | b'\\'), ref rest @ ..] => (byte, rest),
            [b'\\', b'x', high, low, ref rest @ ..] => {
                (u8::from_str_radix(str::from_utf8(&[high, low]).ok()?, 16).ok()?, rest)
            }
            [b'\\', ..] => return None,
            [byte, ref rest @ ..] => (byte, rest),
        };
        bytes.push(Some(byte).filter(|byte| !byte.is_ascii_control())?);
        target = rest;
    }
}

impl Format for AccessLog {
    fn details(&self) -> DetailReader {
        DetailReader::Own(detail)
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        // Neighbouring lines mostly share their second.
        let mut last_time: (Vec<u8>, Option<Time>) = Default::default();
        each_line(block, [b'\n'; 2], |line| {
            let mut row = packer.row(line.start..line.end());
            match request(line.line())
                .and_then(|request| Some((unescaped(request.target?)?, request)))
            {
                Some((target, request)) => {
                    if packer.wanted.basic {
                        if last_time.0 != request.time {
                            last_time = (request.time.to_vec(), Time::parse(request.time, None));
                        }
                        if last_time.1.is_none() {
                            packer.unreadable_time(request.time)?;
                        }
                        row.size = request.size;
                        row.status = Some(request.status);
                        row.time = last_time.1;
                        row.fetched = Some(true);
                        row.requester = packer.requester(|| [request.quoted(1), request.user()]);
                    }
                    let [a, b, c, d] = if target.starts_with(b"/") {
                        request.origin().parts(packer.options.base.as_deref())?
                    } else {
                        [&b""[..]; 4]
                    };
                    packer.push_parts(block, &[a, b, c, d, &target], row);
                }
                None if line.line().trim_ascii().is_empty() => {}
                None if fits(line.line()) => packer.malformed(block, row, Flaw::NoUrl),
                None => packer.malformed(block, row, Flaw::Layout),
            }
            packer.lines += 1;
            Ok(())
        })
    }
}
