//! The W3C log of IIS, where a `#Fields:` line names the columns from there on.

use std::sync::Arc;

use super::columns::{number, signed};
use super::{Format, Layout, Opened, words};
use crate::input::marks::{Marked, each_line};
use crate::input::{LogFormat, Packer, Row, Time};
use crate::url::{scheme_len, starts_like_url};

const DIRECTIVE: &[u8] = b"#Fields:";

#[derive(Clone, Copy, Default)]
struct Fields {
    count: usize,
    date: Option<usize>,
    time: Option<usize>,
    host: Option<usize>,
    port: Option<usize>,
    stem: Option<usize>,
    query: Option<usize>,
    status: Option<usize>,
    size: Option<usize>,
    duration: Option<usize>,
}

pub(super) fn open(head: &[u8]) -> Opened {
    let first = directives(head).next().unwrap_or_default();
    let (has_status, has_time) = (first.status.is_some(), first.date.is_some());
    Opened::new(
        Fields::default(),
        Layout { has_status, has_time, ..Layout::fetches(LogFormat::Iis) },
    )
}

fn directives(text: &[u8]) -> impl Iterator<Item = Fields> {
    let starts =
        memchr::memmem::find_iter(text, DIRECTIVE).filter(|&at| at == 0 || text[at - 1] == b'\n');
    starts.filter_map(|at| Fields::of(text[at..].split(|&byte| byte == b'\n').next()?))
}

impl Fields {
    fn of(line: &[u8]) -> Option<Fields> {
        let names = words(line.strip_prefix(DIRECTIVE)?.trim_ascii());
        let place = |wanted: &str| {
            names.iter().position(|name| name.eq_ignore_ascii_case(wanted.as_bytes()))
        };
        Some(Fields {
            count: names.len(),
            date: place("date"),
            time: place("time"),
            host: place("cs-host").or(place("cs(host)")),
            port: place("s-port"),
            stem: place("cs-uri-stem").or(place("cs-uri")),
            query: place("cs-uri-query"),
            status: place("sc-status"),
            size: place("sc-bytes"),
            duration: place("time-taken"),
        })
    }

    fn record(&self, line: Marked, mut row: Row, packer: &mut Packer) -> Result<(), String> {
        let field = |place: Option<usize>| line.field(place?).filter(|&field| field != b"-");
        if self.stem.is_none() {
            return Err("no #Fields line above this record names cs-uri-stem".to_owned());
        }
        let count = line.marks.len() - usize::from(line.line().ends_with(b" "));
        let Some(stem) = field(self.stem).filter(|stem| {
            count == self.count && (stem.starts_with(b"/") || starts_like_url(stem))
        }) else {
            packer.malformed(line.text, row);
            return Ok(());
        };
        if packer.wanted.fields {
            (row.size, row.status) =
                (field(self.size).and_then(number), field(self.status).and_then(signed));
            row.time = field(self.date).and_then(|date| {
                Time::parse(&[date, b" ", field(self.time).unwrap_or(b"00:00:00")].concat(), None)
            });
            if let (None, Some(date)) = (row.time, field(self.date)) {
                packer.unreadable_time(date)?;
            }
            row.duration =
                field(self.duration).and_then(number).and_then(|millis| millis.try_into().ok());
            row.fetched = Some(true);
        }
        let query: [&[u8]; 2] = field(self.query).map_or([b"", b""], |query| [b"?", query]);
        let origin = if stem.starts_with(b"/") {
            origin(field(self.host), field(self.port), packer.options.base.as_deref())?
        } else {
            [&b""[..]; 4]
        };
        packer.push_parts(
            line.text,
            &[origin[0], origin[1], origin[2], origin[3], stem, query[0], query[1]],
            row,
        );
        Ok(())
    }
}

/// The start of a URL, in parts, from the host and port that a server logged and from `--base`.
pub(super) fn origin<'a>(
    host: Option<&'a [u8]>,
    port: Option<&'a [u8]>,
    base: Option<&'a str>,
) -> Result<[&'a [u8]; 4], String> {
    let base = base.map(str::as_bytes);
    let Some(host) = host else {
        let origin = base.and_then(|base| {
            Some(&base[..crate::url::authority(base).filter(|host| !host.is_empty())?.end])
        });
        return origin.map(|origin| [origin, b"", b"", b""]).ok_or_else(|| {
            "this log has paths but no host: give the site with --base, as in --base https://www.example.org".to_owned()
        });
    };
    match (port, base) {
        (Some(b"80"), _) => Ok([b"http://", host, b"", b""]),
        (Some(b"443"), _) => Ok([b"https://", host, b"", b""]),
        (_, None) => {
            Err("this log has a host but no scheme: give that with --base, as in --base https://"
                .to_owned())
        }
        (port, Some(base)) => {
            let port: [&[u8]; 2] =
                port.filter(|_| !host.contains(&b':')).map_or([b"", b""], |port| [b":", port]);
            Ok([
                base.get(..scheme_len(base).unwrap_or(0) + 3).unwrap_or(base),
                host,
                port[0],
                port[1],
            ])
        }
    }
}

impl Format for Fields {
    fn after(&self, block: &[u8]) -> Option<Arc<dyn Format>> {
        directives(block).last().map(|fields| Arc::new(fields) as _)
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), String> {
        let mut fields = *self;
        each_line(block, [b' '; 2], |line| {
            if line.line().starts_with(b"#") {
                fields = Fields::of(line.line()).unwrap_or(fields);
                packer.header(block, line.line());
            } else if !line.line().trim_ascii().is_empty() {
                fields.record(line, packer.row(line.start..line.end()), packer)?;
            }
            packer.lines += 1;
            Ok(())
        })
    }
}
