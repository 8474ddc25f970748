//! The one path from every format into the engine.
//!
//! A list of URLs is matched where it lies. From other formats the URLs are first set side by side,
//! so that the engine reads nothing else.

use std::ops::Range;

use super::{LogOptions, Time};
use crate::engine::BATCH_BYTES;
use crate::url::{authority, scheme_len, starts_like_url};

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
    /// Where Heritrix's hop path stands in the batch's `log`.
    pub hop_path: Option<Range<u32>>,
}

/// The fields that a job reads. The others are not parsed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted {
    /// Size, status and time.
    pub fields: bool,
    pub duration: bool,
}

pub(crate) enum Batch<'a> {
    /// Lines of one URL each.
    List { urls: &'a [u8], first_line: u32 },
    /// A line of `urls` for each row; an empty one for a record without a URL.
    Rows { urls: &'a [u8], rows: &'a [Row], log: &'a [u8] },
    /// A line that names the columns of the records after it.
    Header(&'a [u8]),
}

/// Takes a batch, and returns how many lines a list had.
pub(crate) type Sink<'a> = dyn FnMut(Batch) -> u32 + 'a;

/// Gathers one chunk's records into batches.
pub(crate) struct Packer<'a> {
    pub options: &'a LogOptions,
    pub wanted: Wanted,
    filters: bool,
    sink: &'a mut Sink<'a>,
    urls: Vec<u8>,
    rows: Vec<Row>,
    /// The lines read so far.
    pub lines: u32,
    pub filtered: u64,
    /// Sizes, statuses and times that are there but could not be read.
    pub unreadable: u64,
}

impl<'a> Packer<'a> {
    pub fn new(options: &'a LogOptions, mut wanted: Wanted, sink: &'a mut Sink<'a>) -> Packer<'a> {
        let filters = options.filters();
        wanted.fields |= filters;
        Packer {
            options,
            wanted,
            filters,
            sink,
            urls: Vec::new(),
            rows: Vec::new(),
            lines: 0,
            filtered: 0,
            unreadable: 0,
        }
    }

    pub fn list(&mut self, urls: &[u8]) {
        self.lines += (self.sink)(Batch::List { urls, first_line: self.lines });
    }

    pub fn header(&mut self, log: &[u8], header: &[u8]) {
        self.flush(log);
        (self.sink)(Batch::Header(header.trim_ascii_end()));
    }

    /// A row on the present line, whose text is `raw` in the block.
    #[inline]
    pub fn row(&self, raw: Range<usize>) -> Row {
        Row { line: self.lines, raw: raw.start as u32..raw.end as u32, ..Row::default() }
    }

    /// Adds a record whose URL may be a path or lack its scheme, to be completed from `--base`.
    #[inline(always)]
    pub fn push(&mut self, log: &[u8], url: &[u8], row: Row) {
        match &self.options.base {
            Some(base) if !url.is_empty() && !starts_like_url(url) => {
                let base = base.as_bytes();
                let start = match url {
                    [b'/', b'/', ..] => &base[..=scheme_len(base).unwrap_or(0)],
                    _ if base.ends_with(b"://") == url.starts_with(b"/") => {
                        return self.malformed(log, row);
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
        url.iter().for_each(|part| self.urls.extend_from_slice(part));
        self.end_row(log, row);
    }

    /// Adds a record whose URL came out of a decoder, and so may hold anything.
    pub fn push_decoded(&mut self, log: &[u8], url: &[u8], row: Row) {
        match url.trim_ascii() {
            url if memchr::memchr(b'\n', url).is_some() => self.malformed(log, row),
            url => self.push(log, url, row),
        }
    }

    /// Counts a time that cannot be read. It is an error if a filter needs it.
    #[cold]
    pub fn unreadable_time(&mut self, time: &[u8]) -> Result<(), String> {
        self.unreadable += 1;
        if self.options.filters_by_time() {
            let time = String::from_utf8_lossy(time);
            return Err(format!(
                "cannot read the time {time:?}; if it could be day or month first, say which with --date-order"
            ));
        }
        Ok(())
    }

    pub fn malformed(&mut self, log: &[u8], row: Row) {
        self.end_row(log, row);
    }

    #[inline(always)]
    fn end_row(&mut self, log: &[u8], row: Row) {
        self.urls.push(b'\n');
        self.rows.push(row);
        if self.urls.len() >= BATCH_BYTES {
            self.flush(log);
        }
    }

    /// Hands on the rows so far, whose positions refer to `log`.
    pub fn flush(&mut self, log: &[u8]) {
        if !self.rows.is_empty() {
            (self.sink)(Batch::Rows { urls: &self.urls, rows: &self.rows, log });
            self.urls.clear();
            self.rows.clear();
        }
    }
}
