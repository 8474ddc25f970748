//! The log formats.

mod apache;
mod browsertrix;
mod cdx;
mod columns;
mod csv;
mod events;
mod heritrix;
mod iis;
mod json;
mod json_array;
mod json_shape;
mod list;
mod origin;
#[cfg(feature = "parquet")]
mod parquet;
mod recognise;
mod scope_log;
mod scrapy;
mod sharepoint;
mod sitemap;
mod spaced;
mod wget;

use std::ops::Range;
use std::sync::Arc;

pub(super) use self::cdx::of_archive;
pub(super) use self::columns::number;
#[cfg(feature = "xlsx")]
pub(super) use self::csv::has_url_column;
#[cfg(feature = "parquet")]
pub(crate) use self::parquet::{RowGroup, RowGroups};
pub(super) use self::recognise::{is_fetch_log, is_known, is_scope_log};
use super::error::ReadError;
use super::{DetailReader, Details, LogFormat, LogOptions, Packer};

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

    fn details(&self) -> DetailReader {
        DetailReader::None
    }

    /// Passes on each record, and counts the lines. On an error the count stops at the line at fault.
    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError>;
}

/// What a log can tell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub format: LogFormat,
    pub is_empty: bool,
    pub has_status: bool,
    pub has_time: bool,
    pub details: Details,
    /// Whether it tells which URLs were fetched.
    pub shows_fetches: bool,
    /// Whether it tells what the crawler's index holds.
    pub shows_index: bool,
    /// It has pages alone, and nothing that they embed.
    pub lists_pages: bool,
    /// It is a server's, and so has everyone's requests.
    pub is_of_server: bool,
    /// It has user agents or user names.
    pub has_visitors: bool,
    /// Its sizes are those of stored records, not of transfers.
    pub stored_sizes: bool,
    /// The crawler whose own log it is, where its columns tell that.
    pub crawler: Option<&'static str>,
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
            details: Details::NONE,
            shows_fetches: true,
            shows_index: false,
            lists_pages: false,
            is_of_server: false,
            has_visitors: false,
            stored_sizes: false,
            crawler: None,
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

pub(super) fn open(head: &[u8], options: &LogOptions) -> Result<Opened, ReadError> {
    if head.trim_ascii().is_empty() && head.len() < 1 << 15 {
        return Ok(Opened::new(
            list::List,
            Layout { is_empty: true, ..Layout::urls_only(LogFormat::List) },
        ));
    }
    // A workbook or a WACZ has been turned into text by now, which can be in several formats.
    let named = options.input.filter(|format| !matches!(format, LogFormat::Xlsx | LogFormat::Wacz));
    match named.map_or_else(|| recognise::format(head, options), Ok)? {
        LogFormat::List | LogFormat::Parquet => {
            Ok(Opened::new(list::List, Layout::urls_only(LogFormat::List)))
        }
        LogFormat::Heritrix => Ok(heritrix::open(head)),
        LogFormat::ScopeLog => Ok(scope_log::open(head)),
        LogFormat::Cdx | LogFormat::Warc | LogFormat::Wacz => cdx::open(head),
        LogFormat::Cdxj => json::open(head, options, true),
        LogFormat::Jsonl => json::open(head, options, false),
        LogFormat::Json => json_array::open(head, options),
        LogFormat::Csv if spaced::is_meant(head, options) => Ok(spaced::open(options)),
        LogFormat::Csv | LogFormat::Xlsx => csv::open(head, options),
        LogFormat::Iis => Ok(iis::open(head)),
        LogFormat::Apache => Ok(apache::open(head)),
        LogFormat::Scrapy => scrapy::open(head),
        LogFormat::Wget => Ok(wget::open(head)),
        LogFormat::Browsertrix => Ok(browsertrix::open(head)),
        LogFormat::Sitemap => {
            Ok(Opened::new(sitemap::Sitemap, Layout::urls_only(LogFormat::Sitemap)))
        }
    }
}

/// The first lines that are not blank.
pub(super) fn sample(head: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut start = 0;
    memchr::memchr_iter(b'\n', head)
        .chain([head.len()])
        .map(move |end| head[std::mem::replace(&mut start, end + 1)..end].trim_ascii())
        .filter(|line| !line.is_empty())
        .take(40)
}

pub(super) fn words(line: &[u8]) -> Vec<&[u8]> {
    line.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).collect()
}
