//! A file or pipe, compressed or not, as blocks of UTF-8 that end where a record ends.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::codec::{self, Codec, Stream};
use super::gzip::SharedGzip;
use super::mapped::{self, Window};
use super::{LogFile, MAX_RECORD, Reading};

/// How much of a log its format is recognised from.
const HEAD_BYTES: usize = 1 << 16;
/// Below this, reading a file is quicker than mapping it.
const LEAST_MAPPED: u64 = 1 << 18;
/// A decompressed block of this size is still in the cache when it is matched.
const MOST_STREAMED: usize = 1 << 20;
const BOM: &[u8] = b"\xef\xbb\xbf";

pub(crate) enum Block {
    Mapped(Window),
    Owned(Vec<u8>),
}

impl std::ops::Deref for Block {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Block::Mapped(window) => window,
            Block::Owned(bytes) => bytes,
        }
    }
}

pub(super) struct Blocks {
    source: Source,
    /// The head of a mapped file, or what has been read from a stream and not handed out.
    buffer: Vec<u8>,
    /// The file, if other threads can help to unpack it.
    pub gzip: Option<Arc<SharedGzip>>,
}

enum Source {
    Mapped { file: File, offset: u64, end: u64, consumed: Arc<AtomicU64> },
    Stream(Stream),
}

impl Blocks {
    pub fn open(log: &LogFile, reading: &Reading) -> io::Result<Blocks> {
        let consumed = reading.consumed.clone();
        let file = match &log.spool {
            Some(spool) => {
                let mut file = spool.try_clone()?;
                file.rewind()?;
                file
            }
            None if log.is_stdin() => {
                return Blocks::stream(Box::new(Counted(io::stdin(), consumed)));
            }
            None => File::open(&log.path)?,
        };
        let Some(end) = log.size else { return Blocks::stream(Box::new(Counted(file, consumed))) };
        let mut file = AsListed(file.take(end));
        if end < LEAST_MAPPED {
            return Blocks::stream(Box::new(Counted(file, consumed)));
        }
        let mut head = Vec::with_capacity(HEAD_BYTES);
        file.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        let codec = Codec::of(&head);
        if codec == Some(Codec::Gzip) {
            let gzip = SharedGzip::new(file.0.into_inner(), end);
            let blocks = Blocks::of_unpacked(codec::unpacked_gzip(gzip.read_from(0, consumed)))?;
            return Ok(Blocks { gzip: Some(gzip), ..blocks });
        }
        let is_utf16 = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
        if !reading.may_map || is_utf16 || codec.is_some() || has_bare_returns(&head) {
            return Blocks::stream(Box::new(Counted(Cursor::new(head).chain(file), consumed)));
        }
        let offset = if head.starts_with(BOM) { BOM.len() } else { 0 };
        Ok(Blocks {
            buffer: head.split_off(offset),
            gzip: None,
            source: Source::Mapped {
                file: file.0.into_inner(),
                offset: offset as u64,
                end,
                consumed,
            },
        })
    }

    fn stream(raw: Stream) -> io::Result<Blocks> {
        Blocks::of_unpacked(codec::unpacked(raw)?)
    }

    pub fn of_unpacked(mut stream: Stream) -> io::Result<Blocks> {
        let mut decoding = encoding_rs_io::DecodeReaderBytesBuilder::new();
        stream = Box::new(decoding.utf8_passthru(true).strip_bom(true).build(stream));
        let mut buffer = Vec::with_capacity(HEAD_BYTES);
        stream.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut buffer)?;
        if has_bare_returns(&buffer) {
            return_to_newline(&mut buffer);
            stream = Box::new(BareReturns(stream));
        }
        Ok(Blocks { source: Source::Stream(stream), buffer, gzip: None })
    }

    /// The first lines of the text, before any block is taken.
    pub fn head(&self) -> &[u8] {
        let last_newline = memchr::memrchr(b'\n', &self.buffer)
            .filter(|_| self.buffer.len() + BOM.len() >= HEAD_BYTES);
        &self.buffer[..last_newline.map_or(self.buffer.len(), |at| at + 1)]
    }

    /// The blocks of the text that a reader makes of these bytes. No block may have been taken.
    pub fn through(self, reader: impl FnOnce(Stream) -> Stream) -> io::Result<Blocks> {
        let bytes: Stream = match self.source {
            Source::Stream(rest) => Box::new(Cursor::new(self.buffer).chain(rest)),
            Source::Mapped { mut file, offset, end, consumed } => {
                file.seek(io::SeekFrom::Start(offset))?;
                Box::new(Counted(AsListed(file.take(end - offset)), consumed))
            }
        };
        Ok(Blocks { gzip: self.gzip, ..Blocks::of_unpacked(reader(bytes))? })
    }

    /// All that it holds. It is an error if that is more than `most` bytes.
    #[cfg(feature = "xlsx")]
    pub fn into_bytes(mut self, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(block) = self.next(MOST_STREAMED, |bytes| Some(bytes.len()))? {
            bytes.extend_from_slice(&block);
            if bytes.len() > most {
                let cause = format!(
                    "a workbook can hold at most {} MiB: save its sheet as CSV, or unpack the archive",
                    most >> 20
                );
                return Err(io::Error::other(cause));
            }
        }
        Ok(bytes)
    }

    /// About `size` bytes, up to where `cut` finds that a record ends. The last block ends in a newline.
    pub fn next(
        &mut self,
        mut size: usize,
        cut: impl Fn(&[u8]) -> Option<usize>,
    ) -> io::Result<Option<Block>> {
        let terminated = |mut rest: Vec<u8>| {
            rest.extend(rest.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
            (!rest.is_empty()).then_some(Block::Owned(rest))
        };
        if let Source::Stream(_) = self.source {
            size = size.min(MOST_STREAMED);
        }
        loop {
            match &mut self.source {
                Source::Mapped { offset, end, .. } if offset == end => return Ok(None),
                Source::Mapped { file, offset, end, consumed } => {
                    let left = *end - *offset;
                    let mut window = Window::new(file, *offset, left.min(size as u64) as usize)?;
                    let found = cut(&window);
                    if found.is_some() || left <= size as u64 {
                        window.len = found.unwrap_or(window.len);
                        *offset += window.len as u64;
                        consumed.fetch_add(window.len as u64, Relaxed);
                        return Ok(if found.is_some() {
                            Some(Block::Mapped(window))
                        } else {
                            terminated(window.to_vec())
                        });
                    }
                }
                Source::Stream(stream) => {
                    let missing = size.saturating_sub(self.buffer.len());
                    if stream.take(missing as u64).read_to_end(&mut self.buffer)? < missing {
                        return Ok(terminated(std::mem::take(&mut self.buffer)));
                    }
                    if let Some(end) = cut(&self.buffer[..size]) {
                        let mut rest = Vec::with_capacity(self.buffer.len());
                        rest.extend_from_slice(&self.buffer[end..]);
                        self.buffer.truncate(end);
                        return Ok(Some(Block::Owned(std::mem::replace(&mut self.buffer, rest))));
                    }
                }
            }
            if size >= MAX_RECORD {
                return Err(io::Error::other(format!(
                    "a record passes the limit of {} MiB: is a line break missing, or a quote left open?",
                    MAX_RECORD >> 20
                )));
            }
            size = (2 * size).min(MAX_RECORD);
        }
    }
}

/// A file up to the size that it had when it was listed: what a growing log gains later is left alone.
struct AsListed(io::Take<File>);

impl Read for AsListed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if self.0.limit() > 0 && !buffer.is_empty() => Err(mapped::shrunk()),
            count => Ok(count),
        }
    }
}

struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
    }
}

/// Whether lines end in a carriage return alone, as in Excel's "CSV (Macintosh)".
fn has_bare_returns(head: &[u8]) -> bool {
    let head = head.trim_ascii_end();
    !head.starts_with(crate::text::ZIP_SIGNATURE)
        && memchr::memchr(b'\n', head).is_none()
        && memchr::memchr(b'\r', head).is_some()
}

fn return_to_newline(text: &mut [u8]) {
    text.iter_mut().for_each(|byte| *byte = if *byte == b'\r' { b'\n' } else { *byte });
}

struct BareReturns(Stream);

impl Read for BareReturns {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| return_to_newline(&mut buffer[..count]))
    }
}
