//! A file or pipe, compressed or not, as blocks of UTF-8 that end where a record ends.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::MAX_RECORD;
use super::mapped::Window;

/// How much of a log its format is recognised from.
const HEAD_BYTES: usize = 1 << 16;
/// Below this, reading a file is quicker than mapping it.
const LEAST_MAPPED: u64 = 1 << 18;
/// A decompressed block of this size is still in the cache when it is matched.
const MOST_STREAMED: usize = 1 << 20;
const BOM: &[u8] = b"\xef\xbb\xbf";

type Stream = Box<dyn Read + Send>;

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
}

enum Source {
    /// `end` is the size at opening: what a growing log gains later is left alone.
    Mapped {
        file: File,
        offset: u64,
        end: u64,
        consumed: Arc<AtomicU64>,
    },
    Stream(Stream),
}

impl Blocks {
    pub fn open(path: &Path, consumed: Arc<AtomicU64>) -> io::Result<Blocks> {
        if path == Path::new("-") {
            return Blocks::stream(Box::new(Counted(io::stdin(), consumed)));
        }
        let file = File::open(path)?;
        let end = file.metadata().map(|about| if about.is_file() { about.len() } else { 0 })?;
        if end < LEAST_MAPPED {
            return Blocks::stream(Box::new(Counted(file, consumed)));
        }
        let mut head = Vec::with_capacity(HEAD_BYTES);
        (&file).take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        let is_utf16 = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
        if is_utf16 || Codec::of(&head).is_some() || has_bare_returns(&head) {
            let rest = file.take(end - head.len() as u64);
            return Blocks::stream(Box::new(Counted(Cursor::new(head).chain(rest), consumed)));
        }
        let offset = if head.starts_with(BOM) { BOM.len() } else { 0 };
        Ok(Blocks {
            buffer: head.split_off(offset),
            source: Source::Mapped { file, offset: offset as u64, end, consumed },
        })
    }

    fn stream(mut raw: Stream) -> io::Result<Blocks> {
        let mut magic = Vec::new();
        raw.by_ref().take(10).read_to_end(&mut magic)?;
        let codec = Codec::of(&magic);
        let mut stream: Stream = Box::new(Cursor::new(magic).chain(raw));
        if let Some(codec) = codec {
            stream = Box::new(Decoded(codec.decoder(stream)?, codec));
        }
        let mut decoding = encoding_rs_io::DecodeReaderBytesBuilder::new();
        stream = Box::new(decoding.utf8_passthru(true).strip_bom(true).build(stream));
        let mut buffer = Vec::with_capacity(HEAD_BYTES);
        stream.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut buffer)?;
        if has_bare_returns(&buffer) {
            return_to_newline(&mut buffer);
            stream = Box::new(BareReturns(stream));
        }
        Ok(Blocks { source: Source::Stream(stream), buffer })
    }

    /// The first lines of the text, before any block is taken.
    pub fn head(&self) -> &[u8] {
        let last_newline = memchr::memrchr(b'\n', &self.buffer)
            .filter(|_| self.buffer.len() + BOM.len() >= HEAD_BYTES);
        &self.buffer[..last_newline.map_or(self.buffer.len(), |at| at + 1)]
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

#[derive(Clone, Copy, Debug)]
enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Codec {
    fn of(head: &[u8]) -> Option<Codec> {
        match head {
            [0x1f, 0x8b, ..] => Some(Codec::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Codec::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Some(Codec::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Codec::Xz),
            _ => None,
        }
    }

    /// Each decoder goes on through every member of the file.
    fn decoder(self, raw: Stream) -> io::Result<Stream> {
        let raw = BufReader::with_capacity(1 << 17, raw);
        Ok(match self {
            Codec::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(raw)),
            Codec::Zstd => Box::new(zstd::Decoder::with_buffer(raw)?),
            Codec::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(raw)),
            Codec::Xz => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(raw)),
        })
    }
}

/// Says of a decoder's error what it means.
struct Decoded(Stream, Codec);

impl Read for Decoded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let codec = format!("{:?}", self.1).to_lowercase();
            io::Error::new(
                error.kind(),
                format!("the {codec} archive is truncated or corrupt ({error})"),
            )
        })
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
    memchr::memchr(b'\n', head).is_none() && memchr::memchr(b'\r', head).is_some()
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
