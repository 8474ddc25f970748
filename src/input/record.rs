//! The one path from every format into the engine.
//!
//! A list of URLs is matched where it lies. From other formats the URLs are first set side by side,
//! so that the engine reads nothing else.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::error::ReadError;
use super::fields::{FactRows, Fields};
use super::slice::Slice;
use super::{Crawler, DateOrder, DetailReader, LogOptions, Requester, Time};
use crate::dialects::SeedRedirect;
use crate::engine::BATCH_BYTES;
use crate::engine::simd::append;
use crate::policy::{Facts, Verdict};
use crate::url::{authority, is_on_server, scheme_len, starts_like_url};

/// What a log says about one URL.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// Counted from 0 in its chunk.
    pub line: u32,
    /// Where the record stands in the batch's `log`; empty if it has no text of its own.
    pub raw: Range<u32>,
    pub size: Option<u64>,
    pub status: Option<i32>,
    pub time: Option<Time>,
    /// How long the fetch took, in milliseconds.
    pub duration: Option<u32>,
    /// Whether a request reached a server.
    pub fetched: Option<bool>,
    pub requester: Requester,
    /// Why the record has no URL, if its format could tell.
    pub flaw: Option<Flaw>,
    /// Where its facts are in the batch's [`FactRows`].
    pub facts: Option<u32>,
    /// What the crawler's own scope said of it.
    pub own_verdict: Option<Verdict>,
    /// Whether SharePoint has logged it as not crawled, without saying for which of several causes.
    pub is_not_crawled: bool,
}

/// Why a record is malformed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Flaw {
    /// Its fields are not those of the log's format, or it is cut short.
    Layout,
    /// Its URL is missing or empty.
    NoUrl,
    /// It has a path where a whole URL is needed.
    NoHost,
    /// Its address does not start with a scheme.
    NoScheme,
    /// Its URL holds a control character or a line break.
    Control,
    /// It holds a NUL byte.
    Binary,
    /// It starts with `#`.
    Comment,
    /// It is some other text.
    #[default]
    NotUrl,
}

impl Flaw {
    /// What is wrong with a text that is no URL.
    pub(crate) fn of(text: &[u8]) -> Flaw {
        let host = text.split(|&byte| byte == b'/').next().unwrap_or_default();
        match text {
            [] => Flaw::NoUrl,
            _ if text.contains(&0) => Flaw::Binary,
            _ if starts_like_url(text) => Flaw::Control,
            [b'#', ..] => Flaw::Comment,
            [b'/', b'/', ..] => Flaw::NoScheme,
            [b'/', ..] => Flaw::NoHost,
            _ if is_bare_address(host) => Flaw::NoScheme,
            _ => Flaw::NotUrl,
        }
    }

    /// The cause in a few words.
    pub fn words(self) -> &'static str {
        match self {
            Flaw::Layout => "its fields do not fit the log's format",
            Flaw::NoUrl => "it has no URL",
            Flaw::NoHost => "it has a path but no host",
            Flaw::NoScheme => "its address has no scheme",
            Flaw::Control => "its URL holds a control character",
            Flaw::Binary => "it is binary, or UTF-16 without a byte-order mark",
            Flaw::Comment => "it is a comment",
            Flaw::NotUrl => "it is no URL",
        }
    }
}

/// Whether a text starts with what could be a host's name.
fn is_bare_address(text: &[u8]) -> bool {
    let host = text.split(|byte| b"/?#".contains(byte)).next().unwrap_or_default();
    host.contains(&b'.') && !host.contains(&b' ')
}

pub(crate) enum RawBatch<'a> {
    /// Lines of one URL each.
    List { urls: &'a [u8], first_line: u32 },
    /// A line of `urls` for each row; an empty one for a record without a URL.
    Rows {
        urls: &'a [u8],
        rows: &'a [Row],
        facts: &'a FactRows,
        log: &'a [u8],
        details: &'a DetailReader,
    },
    /// A line that names the columns of the records after it.
    Header(&'a [u8]),
}

/// Takes a batch, and returns how many lines a list had.
pub(crate) type Sink<'a> = dyn FnMut(RawBatch) -> u32 + 'a;

/// Gathers one chunk's records into batches.
pub(crate) struct Packer<'a> {
    pub options: &'a LogOptions,
    pub wanted: Fields,
    filters: bool,
    /// `None` if it would keep every record.
    slice: Option<Slice<'a>>,
    /// For the records that are added next. It can change only when there are none waiting.
    pub details: DetailReader,
    crawler: Option<&'a Crawler>,
    sink: &'a mut Sink<'a>,
    urls: Vec<u8>,
    rows: Vec<Row>,
    facts: FactRows,
    /// The crawler's own verdicts by these classes are left out.
    silent_classes: &'a BTreeSet<String>,
    pub seed_redirects: BTreeSet<SeedRedirect>,
    /// The lines read so far.
    pub lines: u32,
    pub filtered: u64,
    /// Sizes, statuses and times that are there but could not be read.
    pub unreadable: u64,
    /// Those of them that are dates with the day or the month first.
    pub ambiguous_dates: u64,
    /// The rows that SharePoint has logged as errors.
    pub failed_items: u64,
}

impl<'a> Packer<'a> {
    pub fn new(
        options: &'a LogOptions,
        crawler: Option<&'a Crawler>,
        mut wanted: Fields,
        silent_classes: &'a BTreeSet<String>,
        sink: &'a mut Sink<'a>,
    ) -> Packer<'a> {
        let filters = options.filters();
        wanted.basic |= filters;
        let slice = Slice::new(options);
        wanted.details = wanted.details.union(slice.details());
        Packer {
            slice: (!slice.is_everything()).then_some(slice),
            details: DetailReader::None,
            options,
            wanted,
            filters,
            crawler,
            sink,
            urls: Vec::new(),
            rows: Vec::new(),
            facts: FactRows::new(wanted),
            silent_classes,
            seed_redirects: BTreeSet::new(),
            lines: 0,
            filtered: 0,
            unreadable: 0,
            ambiguous_dates: 0,
            failed_items: 0,
        }
    }

    pub fn list(&mut self, urls: &[u8]) {
        self.lines += (self.sink)(RawBatch::List { urls, first_line: self.lines });
    }

    pub fn header(&mut self, log: &[u8], header: &[u8]) {
        self.flush(log);
        (self.sink)(RawBatch::Header(header.trim_ascii_end()));
    }

    /// A row on the present line, whose text is `raw` in the block.
    #[inline]
    pub fn row(&self, raw: Range<usize>) -> Row {
        Row { line: self.lines, raw: raw.start as u32..raw.end as u32, ..Row::default() }
    }

    /// Who made a request that a server logged. Each field is `None` if the log lacks it.
    #[inline]
    pub fn requester<'f>(&self, fields: impl FnOnce() -> [Option<&'f [u8]>; 2]) -> Requester {
        self.crawler.map_or(Requester::Anyone, |crawler| {
            let [user_agent, user] = fields();
            crawler.requester(user_agent, user)
        })
    }

    /// Gives a row its facts. It must be the next to be added.
    #[inline(always)]
    pub fn add_facts(&mut self, row: &mut Row, url: &[u8], facts: Facts) {
        if self.wanted.seed_redirects
            && let Some(redirect) = SeedRedirect::of(url, &facts)
        {
            self.seed_redirects.insert(redirect);
        }
        row.facts = Some(self.facts.push(facts));
    }

    /// The verdict that Heritrix logs as `ACCEPT` or `REJECT`, by a rule of this class.
    pub fn own_verdict(&self, word: &[u8], class: &[u8]) -> Option<Verdict> {
        match word {
            _ if self.silent_classes.iter().any(|silent| silent.as_bytes() == class) => None,
            b"ACCEPT" => Some(Verdict::Include),
            b"REJECT" => Some(Verdict::Exclude),
            _ => None,
        }
    }

    /// Adds a record whose URL may be a path or lack its scheme, to be completed from `--base`.
    #[inline(always)]
    pub fn push(&mut self, log: &[u8], url: &[u8], mut row: Row) {
        if !url.starts_with(b"http") && starts_like_url(url) && !is_on_server(url) {
            row.fetched = row.fetched.map(|_| false);
        }
        match &self.options.base {
            Some(base) if !url.is_empty() && !starts_like_url(url) => {
                let base = base.as_bytes();
                let start = match url {
                    [b'/', b'/', ..] => &base[..=scheme_len(base).unwrap_or(0)],
                    // A comment or a heading must not become a host.
                    _ if base.ends_with(b"://") == url.starts_with(b"/")
                        || url.starts_with(b"#")
                        || (base.ends_with(b"://")
                            && url
                                .split(|&byte| byte == b'/')
                                .next()
                                .is_some_and(|host| host.contains(&b' '))) =>
                    {
                        return self.malformed(log, row, Flaw::of(url));
                    }
                    _ => &base[..authority(base).map_or(0, |authority| authority.end)],
                };
                self.push_parts(log, &[start, url], row);
            }
            _ => self.push_parts(log, &[url], row),
        }
    }

    /// Adds a record whose URL is these parts joined. They hold no line break.
    #[inline(always)]
    pub fn push_parts(&mut self, log: &[u8], url: &[&[u8]], row: Row) {
        if self.filters && !self.options.keeps(&row) {
            self.filtered += 1;
            return;
        }
        let start = self.urls.len();
        for part in url {
            // A part that lies in the log can be copied with what follows it, which is quicker.
            let offset = part.as_ptr().addr().wrapping_sub(log.as_ptr().addr());
            let onwards = log.get(offset..).filter(|onwards| onwards.len() >= part.len());
            append::<128>(&mut self.urls, onwards.unwrap_or(part), part.len());
        }
        if self.slice.is_none() || self.is_in_slice(start, log, row.raw.clone()) {
            self.end_row(log, row);
        }
    }

    /// Takes the last URL, which starts at `start`, out again if its record is not in the slice.
    #[inline(never)]
    fn is_in_slice(&mut self, start: usize, log: &[u8], raw: Range<u32>) -> bool {
        let record = &log[raw.start as usize..raw.end as usize];
        let is_in = self.slice.as_ref().is_none_or(|slice| {
            slice.keeps(self.urls[start..].trim_ascii(), record, &self.details)
        });
        if !is_in {
            self.urls.truncate(start);
            self.filtered += 1;
        }
        is_in
    }

    /// Adds a record whose URL came out of a decoder, and so may hold anything.
    pub fn push_decoded(&mut self, log: &[u8], url: &[u8], row: Row) {
        match url.trim_ascii() {
            url if memchr::memchr(b'\n', url).is_some() => self.malformed(log, row, Flaw::Control),
            url => self.push(log, url, row),
        }
    }

    /// Counts a time that cannot be read. It is an error if a filter needs it.
    #[cold]
    pub fn unreadable_time(&mut self, time: &[u8]) -> Result<(), ReadError> {
        let orders =
            [DateOrder::Dmy, DateOrder::Mdy].map(|order| Time::parse(time, Some(order)).is_some());
        self.unreadable += 1;
        self.ambiguous_dates += u64::from(orders == [true, true]);
        if !self.options.filters_by_time() {
            return Ok(());
        }
        let advice = match (orders, self.options.date_order) {
            ([true, true], _) => {
                "the day or the month could be first: say which with --date-order dmy or --date-order mdy"
            }
            ([true, false], Some(_)) => "it has the day first, which --date-order dmy reads",
            ([false, true], Some(_)) => "it has the month first, which --date-order mdy reads",
            ([false, false], _) => "write times as 2026-03-04T09:12:00Z",
            (_, None) => "the dates above it have the day and the month the other way round",
        };
        // A field that has slipped could be anything, a password too.
        let text = String::from_utf8_lossy(time);
        let is_like_time = text.len() < 40
            && text.chars().filter(char::is_ascii_digit).count() >= 4
            && text.contains(['/', '-', '.', ':']);
        Err(ReadError::UnreadableTime { shown: is_like_time.then(|| text.into_owned()), advice })
    }

    /// Counts a status that cannot be read. It is an error if a filter needs it.
    #[cold]
    pub fn unreadable_status(&mut self) -> Result<(), ReadError> {
        self.unreadable += 1;
        if self.options.status.is_empty() && !self.options.fetched {
            return Ok(());
        }
        Err(ReadError::UnreadableStatus)
    }

    /// Only the row's place is passed on. A row whose address no call takes can stay in registers.
    #[inline(always)]
    pub fn malformed(&mut self, log: &[u8], row: Row, flaw: Flaw) {
        self.end_malformed(log, row.line, row.raw, flaw);
    }

    #[cold]
    fn end_malformed(&mut self, log: &[u8], line: u32, raw: Range<u32>, flaw: Flaw) {
        self.end_row(log, Row { line, raw, flaw: Some(flaw), ..Row::default() });
    }

    #[inline(always)]
    fn end_row(&mut self, log: &[u8], row: Row) {
        self.urls.push(b'\n');
        // With room for it known, the row is written straight to its place.
        self.rows.reserve(1);
        self.rows.push(row);
        if self.urls.len() >= BATCH_BYTES {
            self.flush(log);
        }
    }

    /// Hands on the rows so far, whose positions refer to `log`.
    pub fn flush(&mut self, log: &[u8]) {
        if !self.rows.is_empty() {
            (self.sink)(RawBatch::Rows {
                urls: &self.urls,
                rows: &self.rows,
                facts: &self.facts,
                log,
                details: &self.details,
            });
            self.urls.clear();
            self.rows.clear();
            self.facts.clear();
        }
    }
}
