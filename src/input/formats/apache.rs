//! The common and combined access logs of Apache and nginx, with or without a virtual host in front.

use std::borrow::Cow;

use super::columns::{number, signed};
use super::iis::origin;
use super::{Format, Layout, Opened};
use crate::input::marks::each_line;
use crate::input::{LogFormat, Packer, Time};
use crate::url::starts_like_url;

struct AccessLog;

struct Request<'l> {
    /// The virtual host and its port.
    server: Option<(&'l [u8], Option<&'l [u8]>)>,
    time: &'l [u8],
    /// `None` for a request line that is not HTTP.
    target: Option<&'l [u8]>,
    status: i32,
    size: Option<u64>,
}

pub(super) fn fits(line: &[u8]) -> bool {
    request(line).is_some()
}

pub(super) fn open() -> Opened {
    Opened::new(AccessLog, Layout::fetches(LogFormat::Apache))
}

fn request(line: &[u8]) -> Option<Request<'_>> {
    let open =
        memchr::memchr_iter(b'[', line).find(|&at| line.get(at + 27..at + 30) == Some(b"] \""))?;
    let (client, time, rest) = (&line[..open], &line[open + 1..open + 27], &line[open + 30..]);
    let is_escaped =
        |at: usize| rest[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    let close = memchr::memchr_iter(b'"', rest).find(|&at| !is_escaped(at))?;
    let mut outcome = rest[close + 1..].splitn(4, |&byte| byte == b' ').skip(1);
    let (status, size) = (signed(outcome.next()?)?, outcome.next()?);

    let after_method = memchr::memchr(b' ', &rest[..close]).map(|space| &rest[space + 1..close]);
    let target = after_method.map(|rest| match memchr::memrchr(b' ', rest) {
        Some(space) if rest[space..].starts_with(b" HTTP/") => &rest[..space],
        _ => rest,
    });
    let mut words = client.trim_ascii().split(|&byte| byte == b' ');
    let first = words.next()?;
    // A user name can hold spaces too, but then the second word is the `-` of identd.
    let server =
        (words.next()? != b"-" && words.count() >= 2).then(|| match memchr::memrchr(b':', first) {
            Some(colon) => (&first[..colon], Some(&first[colon + 1..])),
            None => (first, None),
        });
    let target = target.filter(|target| {
        target.starts_with(b"/")
            || (starts_like_url(target) && crate::url::authority(target).is_some())
    });
    Some(Request {
        server,
        time,
        target,
        status,
        size: if size == b"-" { Some(0) } else { number(size) },
    })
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
    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), String> {
        // Neighbouring lines mostly share their second.
        let mut last_time: (Vec<u8>, Option<Time>) = Default::default();
        each_line(block, [b'\n'; 2], |line| {
            let mut row = packer.row(line.start..line.end());
            match request(line.line())
                .and_then(|request| Some((unescaped(request.target?)?, request)))
            {
                Some((target, request)) => {
                    if packer.wanted.fields {
                        if last_time.0 != request.time {
                            last_time = (request.time.to_vec(), Time::parse(request.time, None));
                        }
                        if last_time.1.is_none() {
                            packer.unreadable_time(request.time)?;
                        }
                        (row.size, row.status, row.time, row.fetched) =
                            (request.size, Some(request.status), last_time.1, Some(true));
                    }
                    let (host, port) =
                        request.server.map_or((None, None), |(host, port)| (Some(host), port));
                    let [a, b, c, d] = if target.starts_with(b"/") {
                        origin(host, port, packer.options.base.as_deref())?
                    } else {
                        [&b""[..]; 4]
                    };
                    packer.push_parts(block, &[a, b, c, d, &target], row);
                }
                None if line.line().trim_ascii().is_empty() => {}
                None => packer.malformed(block, row),
            }
            packer.lines += 1;
            Ok(())
        })
    }
}
