//! The W3C log of IIS, CloudFront and others, where a `#Fields:` line names the columns from there on.

use std::sync::Arc;

use super::columns::{number, signed};
use super::origin::Origin;
use super::{Format, Layout, Opened};
use crate::input::details::PerDetail;
use crate::input::error::ReadError;
use crate::input::marks::{Marked, each_line};
use crate::input::{Detail, DetailReader, Details, Flaw, LogFormat, Packer, Row, Time};
use crate::url::starts_like_url;

const DIRECTIVE: &[u8] = b"#Fields:";

#[derive(Clone, Copy, Default)]
struct Fields {
    count: usize,
    /// Whether a `+` in the path stands for a space.
    has_plus_for_space: bool,
    date: Option<usize>,
    time: Option<usize>,
    scheme: Option<usize>,
    host: Option<usize>,
    port: Option<usize>,
    stem: Option<usize>,
    query: Option<usize>,
    status: Option<usize>,
    size: Option<usize>,
    duration: Option<usize>,
    user_agent: Option<usize>,
    user: Option<usize>,
    details: PerDetail<usize>,
}

pub(super) fn open(head: &[u8]) -> Opened {
    let first = Fields::default().directives(head).next().unwrap_or_default();
    let layout = Layout {
        has_status: first.status.is_some(),
        has_time: first.date.is_some(),
        is_of_server: true,
        details: Details::among(&first.details),
        has_visitors: first.user_agent.or(first.user).is_some(),
        ..Layout::fetches(LogFormat::Iis)
    };
    let lines = || head.split(|&byte| byte == b'\n');
    let software = lines().find_map(|line| line.strip_prefix(b"#Software:"));
    // IIS cannot quote a field, so it writes `+` for each blank. By default it refuses a path with a true `+`.
    let is_of_iis = software.map_or_else(
        || !lines().any(|line| line.contains(&b'\t') || line.contains(&b'"')),
        |software| software.trim_ascii().starts_with(b"Microsoft"),
    );
    Opened::new(Fields { has_plus_for_space: is_of_iis, ..Fields::default() }, layout)
}

impl Fields {
    fn directives(self, text: &[u8]) -> impl Iterator<Item = Fields> {
        let starts = memchr::memmem::find_iter(text, DIRECTIVE)
            .filter(|&at| at == 0 || text[at - 1] == b'\n');
        starts
            .filter_map(move |at| self.changed_by(text[at..].split(|&byte| byte == b'\n').next()?))
    }

    /// `None` if the line is no `#Fields:` line.
    fn changed_by(self, line: &[u8]) -> Option<Fields> {
        let names = line.strip_prefix(DIRECTIVE)?.split(u8::is_ascii_whitespace);
        let names: Vec<_> = names.filter(|name| !name.is_empty()).map(unquoted).collect();
        let place = |wanted: &[&str]| {
            let place = |wanted: &&str| {
                names.iter().position(|name| name.eq_ignore_ascii_case(wanted.as_bytes()))
            };
            wanted.iter().find_map(place)
        };
        Some(Fields {
            count: names.len(),
            has_plus_for_space: self.has_plus_for_space,
            date: place(&["date"]),
            time: place(&["time"]),
            scheme: place(&["cs-uri-scheme", "cs-protocol"]),
            // In CloudFront's log `cs(Host)` is its own name, and the first is the one that was asked for.
            host: place(&["x-host-header", "cs-host", "cs(host)"]),
            port: place(&["s-port"]),
            stem: place(&["cs-uri-stem", "cs-uri", "cs-uri-path"]),
            query: place(&["cs-uri-query"]),
            status: place(&["sc-status"]),
            size: place(&["sc-bytes"]),
            duration: place(&["time-taken"]),
            user_agent: place(&["cs(user-agent)"]),
            user: place(&["cs-username"]),
            details: Detail::each(|detail| match detail {
                Detail::ContentType => place(&["sc-content-type", "sc(content-type)"]),
                Detail::Referrer => place(&["cs(referer)", "cs(referrer)"]),
                Detail::Visitor => place(&["cs(user-agent)", "cs-username"]),
                _ => None,
            }),
        })
    }

    /// Fills `cells` with a line's fields. IIS parts them by blanks alone; others by tabs, or quote them.
    fn split<'t>(&self, line: Marked<'t, '_>, cells: &mut Vec<&'t [u8]>) {
        let text = line.line();
        cells.clear();
        if memchr::memchr(b'\t', text).is_some() {
            return cells.extend(text.split(|&byte| byte == b'\t').map(<[u8]>::trim_ascii));
        }
        let count = line.marks.len() - usize::from(text.ends_with(b" "));
        cells.extend((0..count).filter_map(|at| line.field(at)));
        if count <= self.count {
            return;
        }
        cells.clear();
        let mut rest = text.trim_ascii();
        while !rest.is_empty() {
            let end = match rest {
                [b'"', ..] => closing_quote(rest) + 1,
                _ => memchr::memchr(b' ', rest).unwrap_or(rest.len()),
            };
            cells.push(&rest[..end]);
            rest = rest[end..].trim_ascii_start();
        }
    }

    fn record(
        &self,
        log: &[u8],
        cells: &[&[u8]],
        mut row: Row,
        packer: &mut Packer,
    ) -> Result<(), ReadError> {
        let cell = |place: Option<usize>| cells.get(place?).map(|cell| unquoted(cell));
        let field = |place| cell(place).filter(|&field| !matches!(field, b"-" | b""));
        if self.stem.is_none() {
            return Err(ReadError::NoFieldsLine);
        }
        if cells.len() < self.count || cells[self.count..].iter().any(|cell| !cell.is_empty()) {
            packer.malformed(log, row, Flaw::Layout);
            return Ok(());
        }
        let Some(stem) = field(self.stem).filter(|stem| *stem != b"*") else {
            packer.malformed(log, row, Flaw::NoUrl);
            return Ok(());
        };
        if packer.wanted.basic {
            row.size = field(self.size).and_then(number);
            row.status = field(self.status).and_then(signed);
            if let Some(date) = field(self.date) {
                let time = [date, b" ", field(self.time).unwrap_or(b"00:00:00")].concat();
                row.time = Time::parse(&time, packer.options.date_order);
                if row.time.is_none() {
                    packer.unreadable_time(&time)?;
                }
            }
            row.duration = field(self.duration).and_then(millis);
            row.fetched = Some(true);
            row.requester = packer.requester(|| [cell(self.user_agent), cell(self.user)]);
        }
        let query = field(self.query).map(|query| query.strip_prefix(b"?").unwrap_or(query));
        let [mark, query]: [&[u8]; 2] = match query {
            Some(query) if !stem.contains(&b'?') => [b"?", query],
            _ => [b"", b""],
        };
        let scheme = field(self.scheme).and_then(|scheme| {
            let known: [&[u8]; 2] = [b"http://", b"https://"];
            known.into_iter().find(|known| known[..known.len() - 3].eq_ignore_ascii_case(scheme))
        });
        let origin = Origin { scheme, host: field(self.host), port: field(self.port) };
        let base = packer.options.base.as_deref();
        let [a, b, c, d] = match stem {
            [b'/', ..] => origin.parts(base)?,
            _ if starts_like_url(stem) => [&b""[..]; 4],
            // Incapsula's `cs-uri` starts with the host.
            _ if Flaw::of(stem) == Flaw::NoScheme => {
                Origin { host: Some(b""), port: None, ..origin }.parts(base)?
            }
            _ => {
                packer.malformed(log, row, Flaw::NotUrl);
                return Ok(());
            }
        };
        let spaced;
        let stem = if self.has_plus_for_space && memchr::memchr(b'+', stem).is_some() {
            spaced = with_spaces(stem);
            &spaced
        } else {
            stem
        };
        packer.push_parts(log, &[a, b, c, d, stem, mark, query], row);
        Ok(())
    }
}

/// An address with `%20` for each `+` before its query.
fn with_spaces(address: &[u8]) -> Vec<u8> {
    let (path, query) = address.split_at(memchr::memchr(b'?', address).unwrap_or(address.len()));
    [&Vec::from_iter(path.split(|&byte| byte == b'+')).join(&b"%20"[..]), query].concat()
}

/// Where the field that starts `text` with a quote ends. A quote inside it is doubled.
fn closing_quote(text: &[u8]) -> usize {
    let mut quotes = memchr::memchr_iter(b'"', text).skip(1);
    while let Some(at) = quotes.next() {
        match text.get(at + 1) {
            Some(b'"') => _ = quotes.next(),
            Some(b' ') | None => return at,
            Some(_) => {}
        }
    }
    text.len() - 1
}

fn unquoted(field: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = field { inner } else { field }
}

/// IIS logs whole milliseconds, and the standard seconds with a fraction.
fn millis(time: &[u8]) -> Option<u32> {
    match number(time) {
        Some(millis) => millis.try_into().ok(),
        None => Some((str::from_utf8(time).ok()?.parse::<f64>().ok()? * 1000.0).round() as u32),
    }
}

impl Format for Fields {
    fn details(&self) -> DetailReader {
        DetailReader::Cells(b' ', self.details)
    }

    fn after(&self, block: &[u8]) -> Option<Arc<dyn Format>> {
        self.directives(block).last().map(|fields| Arc::new(fields) as _)
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        let mut fields = *self;
        let mut cells = Vec::new();
        each_line(block, [b' '; 2], |line| {
            if line.line().starts_with(b"#") {
                fields = fields.changed_by(line.line()).unwrap_or(fields);
                packer.header(block, line.line());
                packer.details = fields.details();
            } else if !line.line().trim_ascii().is_empty() {
                fields.split(line, &mut cells);
                fields.record(block, &cells, packer.row(line.start..line.end()), packer)?;
            }
            packer.lines += 1;
            Ok(())
        })
    }
}
