//! Paths to batches of records. Each log format is a file in `formats`.

mod blocks;
mod formats;
mod mapped;
mod marks;
mod options;
mod record;
mod time;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use xxhash_rust::xxh3::Xxh3;

use blocks::{Block, Blocks};
pub(crate) use formats::Layout;
use formats::{Format, Opened, Unreadable};
pub use options::{LogFormat, LogOptions, StatusRange};
pub(crate) use record::{Batch, Packer, Row, Wanted};
pub use time::{DateOrder, Time};

use crate::error::{Error, Result};

/// The longest record, and so the longest URL. A sitemap counts as one record.
pub(crate) const MAX_RECORD: usize = 64 << 20;

/// The files that `paths` name: a folder stands for all below it but hidden ones, and `-` for standard input.
pub(crate) fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if paths.iter().filter(|&path| path == Path::new("-")).count() > 1 {
        return Err(Error::Usage("standard input can be read only once: name `-` once".to_owned()));
    }
    let mut files = Vec::new();
    for path in paths {
        if path == Path::new("-") || !path.metadata().map_err(Error::io(path))?.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        // Hadoop and Spark leave markers such as `_SUCCESS` beside their output.
        let is_hidden =
            |name: &str| name.starts_with('.') || ["_SUCCESS", "_temporary"].contains(&name);
        let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| {
            entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy())
        }) {
            let entry = entry.map_err(|error| {
                Error::io(error.path().unwrap_or(path).to_owned())(error.into())
            })?;
            files.extend(entry.file_type().is_file().then(|| entry.into_path()));
        }
        if files.len() == before {
            return Err(Error::invalid(&name(path), None, "this folder holds no files"));
        }
    }
    Ok(files)
}

pub(crate) fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// How to cut logs up.
#[derive(Clone)]
pub(crate) struct Reading<'a> {
    pub options: &'a LogOptions,
    pub chunk_bytes: usize,
    /// Whether to hash each log, by which saved runs tell their inputs apart.
    pub digest: bool,
    /// Counts the bytes taken from files, before any decompression.
    pub consumed: Arc<AtomicU64>,
}

/// An open log, which hands out chunks that any thread can read.
pub(crate) struct Log {
    name: String,
    pub layout: Layout,
    source: Source,
    chunk_bytes: usize,
    digest: Option<Box<Xxh3>>,
}

enum Source {
    Text { blocks: Blocks, format: Arc<dyn Format>, header: std::ops::Range<usize> },
    Parquet(formats::RowGroups),
}

pub(crate) enum Chunk {
    /// The records start after `header`.
    Text {
        block: Block,
        format: Arc<dyn Format>,
        header: std::ops::Range<usize>,
    },
    Parquet(formats::RowGroup),
}

impl Log {
    pub fn open(path: &Path, reading: &Reading) -> Result<Log> {
        let (name, options) = (name(path), reading.options);
        let fault = |Unreadable { line, cause }| Error::invalid(&name, line, cause);
        let blocks = Blocks::open(path, reading.consumed.clone()).map_err(Error::io(&name))?;
        let head = blocks.head();
        let mut digest = reading.digest.then(Box::<Xxh3>::default);
        let (layout, source) = if head.starts_with(b"PAR1")
            || options.input == Some(LogFormat::Parquet)
        {
            let (layout, groups) =
                formats::RowGroups::open(path, reading, digest.as_deref_mut()).map_err(fault)?;
            (layout, Source::Parquet(groups))
        } else {
            let Opened { format, layout, header } = formats::open(head, options).map_err(fault)?;
            (layout, Source::Text { blocks, format, header })
        };
        if let Some(cause) = options.unanswerable(&layout) {
            return Err(Error::invalid(&name, None, cause));
        }
        Ok(Log { name, layout, source, chunk_bytes: reading.chunk_bytes, digest })
    }

    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let (blocks, format, header) = match &mut self.source {
            Source::Parquet(groups) => return Ok(groups.next().map(Chunk::Parquet)),
            Source::Text { blocks, format, header } => (blocks, format, std::mem::take(header)),
        };
        let cut = |text: &[u8]| format.cut(&text[header.end..]).map(|end| header.end + end);
        let Some(block) =
            blocks.next(header.end + self.chunk_bytes, cut).map_err(Error::io(&self.name))?
        else {
            return Ok(None);
        };
        self.digest.iter_mut().for_each(|digest| digest.update(&block));
        let next_format = format.after(&block).unwrap_or_else(|| format.clone());
        Ok(Some(Chunk::Text { block, format: std::mem::replace(format, next_format), header }))
    }

    /// The hash of all that has been read.
    pub fn digest(&self) -> Option<u128> {
        self.digest.as_ref().map(|digest| digest.digest128())
    }
}

impl Chunk {
    /// Passes the records to `packer`, whose line count ends up as the chunk's.
    pub fn read(&self, packer: &mut Packer) -> std::result::Result<(), String> {
        match self {
            Chunk::Parquet(group) => group.read(packer),
            Chunk::Text { block, format, header } => {
                let header = header.start.min(block.len())..header.end.min(block.len());
                packer.lines += memchr::memchr_iter(b'\n', &block[..header.end]).count() as u32;
                let records = &block[header.end..];
                if !header.is_empty() {
                    packer.header(records, &block[header]);
                }
                format.read(records, packer)?;
                packer.flush(records);
                Ok(())
            }
        }
    }
}
