//! Paths to batches of records. Each log format is a file in `formats`.

mod archives;
mod blocks;
mod codec;
mod copies;
mod details;
mod error;
mod fields;
mod files;
mod foreign;
mod formats;
mod gzip;
mod heritrix_job;
mod mapped;
mod marks;
mod options;
mod record;
mod slice;
mod time;
mod visitors;
mod words;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use archives::warc;
use blocks::{Block, Blocks};
pub(crate) use copies::leave_out_copies;
pub(crate) use details::{Detail, DetailReader, Details};
pub(crate) use error::ReadError;
pub(crate) use fields::FactRows;
pub use fields::{Fields, GroupBy};
pub(crate) use files::{Listing, LogFile};
pub use files::{Omission, PassedOver, files_of};
pub use foreign::NoLog;
pub(crate) use formats::Layout;
use formats::{Format, Opened};
pub(crate) use gzip::SharedGzip;
pub use options::{LogFormat, LogOptions, StatusRange};
pub use record::Flaw;
pub(crate) use record::{Packer, RawBatch, Row};
pub use time::{DateOrder, Time};
pub(crate) use visitors::{Crawler, Requester};
use xxhash_rust::xxh3::Xxh3;

use crate::error::{Error, Result};

/// The longest record, and so the longest URL. A sitemap counts as one record.
pub(crate) const MAX_RECORD: usize = 64 << 20;

/// The most bytes of a workbook, or of any other zip archive that is taken for one.
#[cfg(feature = "xlsx")]
const MAX_WORKBOOK: usize = 512 << 20;

/// How to cut logs up.
#[derive(Clone)]
pub(crate) struct Reading<'a> {
    pub options: &'a LogOptions,
    pub chunk_bytes: usize,
    /// Whether to hash each log, by which saved runs tell their inputs apart.
    pub digest: bool,
    /// What the job reads of each record.
    pub wanted: Fields,
    /// Whether a WACZ is read by its lists of pages, and not by its index of all captures.
    #[cfg_attr(not(feature = "wacz"), expect(dead_code))]
    pub wants_pages: bool,
    /// Whether large files may be mapped into memory.
    pub may_map: bool,
    /// Whether several threads may read, so that it is worth some work to make the chunks small.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub is_parallel: bool,
    /// Counts the bytes taken from files, before any decompression.
    pub consumed: Arc<AtomicU64>,
}

/// An open log, which hands out chunks that any thread can read.
pub(crate) struct Log {
    pub name: Arc<str>,
    pub layout: Layout,
    /// The lines in the chunks so far, if the job wants to know where each record stands.
    pub lines: Option<u64>,
    source: Source,
    chunk_bytes: usize,
    digest: Option<Box<Xxh3>>,
}

enum Source {
    Text {
        blocks: Blocks,
        format: Arc<dyn Format>,
        header: std::ops::Range<usize>,
    },
    #[cfg(feature = "parquet")]
    Parquet(formats::RowGroups),
}

impl Source {
    #[cfg(feature = "parquet")]
    fn parquet(
        file: &LogFile,
        reading: &Reading,
        digest: &mut Option<Box<Xxh3>>,
    ) -> std::result::Result<(Layout, Source), ReadError> {
        let (layout, groups) =
            formats::RowGroups::open(&file.path, reading, digest.as_deref_mut())?;
        Ok((layout, Source::Parquet(groups)))
    }

    #[cfg(not(feature = "parquet"))]
    fn parquet(
        _: &LogFile,
        _: &Reading,
        _: &mut Option<Box<Xxh3>>,
    ) -> std::result::Result<(Layout, Source), ReadError> {
        Err(ReadError::ParquetNotBuilt)
    }
}

pub(crate) enum Chunk {
    /// The records start after `header`.
    Text { block: Block, format: Arc<dyn Format>, header: std::ops::Range<usize> },
    #[cfg(feature = "parquet")]
    Parquet(formats::RowGroup),
}

impl Log {
    /// The log, or what the file is instead if it lies in a folder and is plainly none.
    pub fn open(file: &LogFile, reading: &Reading) -> Result<std::result::Result<Log, NoLog>> {
        let name = file.name();
        let options = reading.options;
        let fault = |error: ReadError| Error::invalid(&name, None, error.to_string());
        let blocks = Blocks::open(file, reading).map_err(Error::io(&name))?;
        let head = blocks.head();
        if file.is_found
            && let Some(other) = foreign::plainly_no_log(&file.path, head, options)
        {
            return Ok(Err(other));
        }
        if warc::fits(head) && options.input.is_none() || options.input == Some(LogFormat::Warc) {
            let file_name = file.path.file_name().unwrap_or_default().to_string_lossy();
            let file_name = file_name.replace(char::is_whitespace, "%20");
            let index =
                blocks.through(|archive| Box::new(warc::Index::new(archive, file_name, file.size)));
            return Log::of_text(
                &name,
                index.map_err(Error::io(&name))?,
                formats::of_archive(),
                reading,
            )
            .map(Ok);
        }
        #[cfg(feature = "wacz")]
        if (head.starts_with(crate::text::ZIP_SIGNATURE) || options.input == Some(LogFormat::Wacz))
            && let Some(text) = archives::wacz::open(file, reading).map_err(Error::io(&name))?
        {
            reading
                .consumed
                .fetch_add(file.size.unwrap_or(0), std::sync::atomic::Ordering::Relaxed);
            return Log::of_contents(&name, text, LogFormat::Wacz, reading).map(Ok);
        }
        #[cfg(feature = "xlsx")]
        if head.starts_with(crate::text::ZIP_SIGNATURE) || options.input == Some(LogFormat::Xlsx) {
            return Log::of_workbook(name, blocks, reading).map(Ok);
        }
        let is_parquet = head.starts_with(b"PAR1");
        if file.is_found
            && !is_parquet
            && !formats::is_known(head)
            && foreign::holds_no_urls(&file.path, head)
        {
            return Ok(Err(NoLog::NoUrls));
        }
        if is_parquet || options.input == Some(LogFormat::Parquet) {
            let mut digest = reading.digest.then(Box::<Xxh3>::default);
            let (layout, source) = Source::parquet(file, reading, &mut digest).map_err(fault)?;
            return Log::new(name, layout, source, reading, digest).map(Ok);
        }
        let opened = formats::open(head, options).map_err(fault)?;
        Log::of_text(&name, blocks, opened, reading).map(Ok)
    }

    /// A workbook is read whole, and its sheet is then a table like any other.
    #[cfg(feature = "xlsx")]
    fn of_workbook(name: String, packed: Blocks, reading: &Reading) -> Result<Log> {
        let fault = |cause: String| Error::invalid(&name, None, cause);
        let bytes = packed.into_bytes(MAX_WORKBOOK).map_err(Error::io(&name))?;
        let sheet = crate::text::workbook::to_csv(&bytes, formats::has_url_column)
            .map_err(|error| fault(error.to_string()))?;
        let sheet = sheet.ok_or_else(|| fault(foreign::ZIP_ARCHIVE.to_owned()))?;
        Log::of_contents(&name, Box::new(std::io::Cursor::new(sheet)), LogFormat::Xlsx, reading)
    }

    /// The text that a zip archive holds, which is reported under the archive's format.
    #[cfg(any(feature = "wacz", feature = "xlsx"))]
    fn of_contents(
        name: &str,
        text: codec::Stream,
        format: LogFormat,
        reading: &Reading,
    ) -> Result<Log> {
        let blocks = Blocks::of_unpacked(text).map_err(Error::io(name))?;
        let mut opened = formats::open(blocks.head(), reading.options)
            .map_err(|error| Error::invalid(name, None, error.to_string()))?;
        opened.layout.format = format;
        Log::of_text(name, blocks, opened, reading)
    }

    fn of_text(name: &str, blocks: Blocks, opened: Opened, reading: &Reading) -> Result<Log> {
        let Opened { format, layout, header } = opened;
        let source = Source::Text { blocks, format, header };
        Log::new(name.to_owned(), layout, source, reading, reading.digest.then(Box::default))
    }

    fn new(
        name: String,
        layout: Layout,
        source: Source,
        reading: &Reading,
        digest: Option<Box<Xxh3>>,
    ) -> Result<Log> {
        if let Some(cause) = reading.options.unanswerable(&layout, reading.wanted) {
            return Err(Error::invalid(&name, None, cause));
        }
        let lines = reading.wanted.place.then_some(0);
        Ok(Log {
            name: name.into(),
            lines,
            layout,
            source,
            chunk_bytes: reading.chunk_bytes,
            digest,
        })
    }

    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let (blocks, format, header) = match &mut self.source {
            #[cfg(feature = "parquet")]
            Source::Parquet(groups) => {
                let group = groups.next();
                self.lines =
                    self.lines.map(|rows| rows + group.as_ref().map_or(0, formats::RowGroup::len));
                return Ok(group.map(Chunk::Parquet));
            }
            Source::Text { blocks, format, header } => (blocks, format, std::mem::take(header)),
        };
        let cut = |text: &[u8]| format.cut(&text[header.end..]).map(|end| header.end + end);
        let Some(block) =
            blocks.next(header.end + self.chunk_bytes, cut).map_err(Error::io(&*self.name))?
        else {
            return Ok(None);
        };
        if let Some(digest) = &mut self.digest {
            digest.update(&block);
        }
        if let Some(lines) = &mut self.lines {
            *lines += memchr::memchr_iter(b'\n', &block).count() as u64;
        }
        let next_format = format.after(&block).unwrap_or_else(|| format.clone());
        Ok(Some(Chunk::Text { block, format: std::mem::replace(format, next_format), header }))
    }

    /// The file, if other threads can help to unpack it.
    pub fn gzip(&self) -> Option<&Arc<SharedGzip>> {
        match &self.source {
            Source::Text { blocks, .. } => blocks.gzip.as_ref(),
            #[cfg(feature = "parquet")]
            Source::Parquet(_) => None,
        }
    }

    /// The hash of all that has been read.
    pub fn digest(&self) -> Option<u128> {
        self.digest.as_ref().map(|digest| digest.digest128())
    }
}

impl Chunk {
    /// Passes the records to `packer`, whose line count ends up as the chunk's.
    pub fn read(&self, packer: &mut Packer) -> std::result::Result<(), ReadError> {
        match self {
            #[cfg(feature = "parquet")]
            Chunk::Parquet(group) => group.read(packer),
            Chunk::Text { block, format, header } => {
                // This is done here, since only one thread at a time cuts chunks.
                if let Block::Mapped(window) = block {
                    window.touch();
                }
                let header = header.start.min(block.len())..header.end.min(block.len());
                packer.lines += memchr::memchr_iter(b'\n', &block[..header.end]).count() as u32;
                let records = &block[header.end..];
                if !header.is_empty() {
                    packer.header(records, &block[header]);
                }
                packer.details = format.details();
                format.read(records, packer)?;
                packer.flush(records);
                Ok(())
            }
        }
    }
}
