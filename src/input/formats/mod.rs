//! The log formats, and how a log's format is recognised from its first lines.

mod apache;
mod cdx;
mod columns;
mod csv;
mod heritrix;
mod iis;
mod json;
mod json_array;
mod list;
mod parquet;
mod sitemap;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::parquet::{RowGroup, RowGroups};
use super::{LogFormat, LogOptions, Packer};
use crate::url::starts_like_url;

/// How the records of a text log are laid out.
pub(crate) trait Format: Send + Sync {
    /// Where the last whole record of `text` ends.
    fn cut(&self, text: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', text).map(|at| at + 1)
    }

    /// The format that holds after `block`, if the block changes it.
    fn after(&self, _block: &[u8]) -> Option<Arc<dyn Format>> {
        None
    }

    /// Passes on each record, and counts the lines. On an error the count stops at the line at fault.
    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), String>;
}

/// What a log can tell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub format: LogFormat,
    pub is_empty: bool,
    pub has_status: bool,
    pub has_time: bool,
    /// Whether it tells which URLs were fetched.
    pub shows_fetches: bool,
    /// Its sizes are those of stored records, not of transfers.
    pub stored_sizes: bool,
    /// It is SharePoint's own crawl log.
    pub from_sharepoint: bool,
}

impl Layout {
    pub fn urls_only(format: LogFormat) -> Layout {
        Layout {
            has_status: false,
            has_time: false,
            shows_fetches: false,
            ..Layout::fetches(format)
        }
    }

    fn fetches(format: LogFormat) -> Layout {
        Layout {
            format,
            is_empty: false,
            has_status: true,
            has_time: true,
            shows_fetches: true,
            stored_sizes: false,
            from_sharepoint: false,
        }
    }
}

pub(super) struct Opened {
    pub format: Arc<dyn Format>,
    pub layout: Layout,
    /// The line that names the columns. The records start at its end.
    pub header: Range<usize>,
}

impl Opened {
    fn new(format: impl Format + 'static, layout: Layout) -> Opened {
        Opened { format: Arc::new(format), layout, header: 0..0 }
    }
}

/// Why a log cannot be read at all.
pub(crate) struct Unreadable {
    pub line: Option<u64>,
    pub cause: String,
}

impl<T: Into<String>> From<T> for Unreadable {
    fn from(cause: T) -> Unreadable {
        Unreadable { line: None, cause: cause.into() }
    }
}

pub(super) fn open(head: &[u8], options: &LogOptions) -> Result<Opened, Unreadable> {
    if head.trim_ascii().is_empty() && head.len() < 1 << 15 {
        return Ok(Opened::new(
            list::List,
            Layout { is_empty: true, ..Layout::urls_only(LogFormat::List) },
        ));
    }
    match options.input.map_or_else(|| recognise(head, options), Ok)? {
        LogFormat::List | LogFormat::Parquet => {
            Ok(Opened::new(list::List, Layout::urls_only(LogFormat::List)))
        }
        LogFormat::Heritrix => {
            Ok(Opened::new(heritrix::CrawlLog, Layout::fetches(LogFormat::Heritrix)))
        }
        LogFormat::Cdx => cdx::open(head),
        LogFormat::Cdxj => json::open(head, options, true),
        LogFormat::Jsonl => json::open(head, options, false),
        LogFormat::Json => json_array::open(head, options),
        LogFormat::Csv => csv::open(head, options),
        LogFormat::Iis => Ok(iis::open(head)),
        LogFormat::Apache => Ok(apache::open()),
        LogFormat::Sitemap => {
            Ok(Opened::new(sitemap::Sitemap, Layout::urls_only(LogFormat::Sitemap)))
        }
    }
}

/// The first lines that are not blank.
fn sample(head: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut start = 0;
    memchr::memchr_iter(b'\n', head)
        .chain([head.len()])
        .map(move |end| head[std::mem::replace(&mut start, end + 1)..end].trim_ascii())
        .filter(|line| !line.is_empty())
        .take(40)
}

fn words(line: &[u8]) -> Vec<&[u8]> {
    line.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).collect()
}

fn recognise(head: &[u8], options: &LogOptions) -> Result<LogFormat, Unreadable> {
    let first = sample(head).next().unwrap_or_default();
    let refusal = match head {
        _ if first.starts_with(b"WARC/") || first.starts_with(b"filedesc://") => {
            Some("this is a WARC or ARC file: index it to CDX first, with cdxj-indexer for example")
        }
        [b'P', b'K', 3, 4, ..] => {
            Some("this is a zip archive, a WACZ or a workbook: unpack it, or save the sheet as CSV")
        }
        _ if head.get(257..262) == Some(b"ustar") => {
            Some("this is a tar archive: unpack it, and pass the folder")
        }
        _ if sample(head).any(|line| line.ends_with(b"\tVersion: 7")) => Some(
            "this is Nutch's multi-line dump: run readdb -dump with -format csv or -format json",
        ),
        _ => None,
    };
    if let Some(cause) = refusal {
        return Err(cause.into());
    }
    let is_plain_url =
        |line: &[u8]| starts_like_url(line) && !line.iter().any(|byte| b" \t,;|".contains(byte));
    if options.url_column.is_none() && sample(head).all(is_plain_url) {
        return Ok(LogFormat::List);
    }
    // A table or a log has a separator on most lines, and a list on few.
    let has_header = sample(head).next().is_some_and(|line| !is_plain_url(line));
    if options.url_column.is_none()
        && !has_header
        && sample(head).filter(|line| is_plain_url(line)).count() >= 30
    {
        return Ok(LogFormat::List);
    }
    type Fits = fn(&[u8]) -> bool;
    let shapes: [(LogFormat, Fits); 6] = [
        (LogFormat::Iis, |line| {
            line.starts_with(b"#Fields:") || line.starts_with(b"#Software: Microsoft")
        }),
        (LogFormat::Heritrix, heritrix::fits),
        (LogFormat::Cdxj, json::fits_cdxj),
        (LogFormat::Cdx, cdx::fits),
        (LogFormat::Apache, apache::fits),
        (LogFormat::Jsonl, json::fits_line),
    ];
    let is_array = first.starts_with(b"[")
        && matches!(
            head.trim_ascii_start()[1..].trim_ascii_start(),
            [b'[' | b'{' | b'"' | b']', ..]
        );
    // A stray line of another format does not outvote a list.
    let urls = sample(head).filter(|line| is_plain_url(line)).count();
    if first.starts_with(b"<")
        && !sample(head).any(|line| is_plain_url(line) && crate::url::authority(line).is_some())
    {
        Ok(LogFormat::Sitemap)
    } else if is_array || first == b"{" {
        Ok(LogFormat::Json)
    } else if let Some((format, _)) =
        shapes.iter().find(|(_, fits)| sample(head).filter(|line| fits(line)).count() > urls)
    {
        Ok(*format)
    } else {
        Ok(if csv::fits(head, options)? { LogFormat::Csv } else { LogFormat::List })
    }
}
