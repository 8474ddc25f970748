//! Compressed logs, known by their first bytes.

use std::io::{self, BufReader, Cursor, Read};

use super::gzip::{Members, Packed};

pub(super) type Stream = Box<dyn Read + Send>;

/// The largest window that `zstd --long` writes, as a power of two.
#[cfg(feature = "zstd")]
const ZSTD_WINDOW_LOG: u32 = if cfg!(target_pointer_width = "64") { 31 } else { 30 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

/// The bytes of a stream, decompressed if they are compressed.
pub(super) fn unpacked(mut raw: Stream) -> io::Result<Stream> {
    let magic = Codec::magic(&mut raw)?;
    let codec = Codec::of(&magic);
    let stream: Stream = Box::new(Cursor::new(magic).chain(raw));
    Ok(match codec {
        Some(codec) => Box::new(Decoded(codec.decoder(stream)?, codec)),
        None => stream,
    })
}

/// The same for bytes that are known to be gzip.
pub(super) fn unpacked_gzip(packed: impl Packed + Send + 'static) -> Stream {
    Box::new(Decoded(Box::new(Members::new(packed)), Codec::Gzip))
}

impl Codec {
    /// Reads as many bytes as it takes to tell the codecs apart.
    fn magic(source: &mut impl Read) -> io::Result<Vec<u8>> {
        let mut magic = Vec::with_capacity(10);
        source.take(10).read_to_end(&mut magic)?;
        Ok(magic)
    }

    pub fn of(head: &[u8]) -> Option<Codec> {
        match head {
            [0x1f, 0x8b, ..] => Some(Codec::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Codec::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Some(Codec::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Codec::Xz),
            _ => None,
        }
    }

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Each decoder goes on through every member of the file.
    fn decoder(self, raw: Stream) -> io::Result<Stream> {
        let raw = BufReader::with_capacity(1 << 17, raw);
        Ok(match self {
            Codec::Gzip => Box::new(Members::new(raw)),
            #[cfg(feature = "zstd")]
            Codec::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(raw)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
            Codec::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(raw)),
            #[cfg(feature = "xz")]
            Codec::Xz => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(raw)),
            #[cfg(not(all(feature = "zstd", feature = "xz")))]
            _ => {
                let name = self.name();
                let cause = format!(
                    "this is a {name} archive, and crawlsieve was built without its `{name}` feature"
                );
                return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
            }
        })
    }
}

/// Says of a decoder's error what it means.
struct Decoded(Stream, Codec);

impl Read for Decoded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let codec = self.1.name();
            // The zstd crate keeps no error code, so only its words tell this case from damage.
            let cause = if error.to_string().contains("memory") {
                format!(
                    "the {codec} archive has a window too large for the memory at hand ({error})"
                )
            } else {
                format!("the {codec} archive is truncated or corrupt ({error})")
            };
            io::Error::new(error.kind(), cause)
        })
    }
}
