//! CDX indexes: with a header, in the usual layouts without one, or in the old one with the URL first.

use std::sync::Arc;

use super::columns::{number, signed};
use super::{Format, Layout, Opened, sample, words};
use crate::input::details::PerDetail;
use crate::input::error::ReadError;
use crate::input::marks::each_line;
use crate::input::{Detail, DetailReader, Details, Flaw, LogFormat, Packer, Time};
use crate::url::starts_like_url;

const USUAL_FIELDS: &[u8] = b"NbamskrMSVg";

#[derive(Clone, Copy)]
struct Cdx {
    delimiter: u8,
    /// The fewest fields of a whole record.
    fields: usize,
    url: usize,
    time: Option<usize>,
    status: Option<usize>,
    size: Option<usize>,
    details: PerDetail<usize>,
}

pub(super) fn fits(line: &[u8]) -> bool {
    Cdx::of_header(line).or_else(|| Cdx::of_record(line)).is_some()
}

pub(super) fn open(head: &[u8]) -> Result<Opened, ReadError> {
    let cdx =
        sample(head).find_map(Cdx::of_header).or_else(|| sample(head).find_map(Cdx::of_record));
    let cdx = cdx.ok_or(ReadError::UnknownCdxColumns)?;
    let has_status = cdx.status.is_some();
    let has_time = cdx.time.is_some();
    Ok(Opened::new(
        cdx,
        Layout {
            details: Details::among(&cdx.details),
            has_status,
            has_time,
            stored_sizes: true,
            ..Layout::fetches(LogFormat::Cdx)
        },
    ))
}

/// For the index that is made of a WARC file, whose sizes are those of the unpacked records.
pub(in crate::input) fn of_archive() -> Opened {
    let cdx = Cdx::of_letters(USUAL_FIELDS, b' ').expect("the URL is among them");
    Opened::new(
        cdx,
        Layout { details: Details::among(&cdx.details), ..Layout::fetches(LogFormat::Warc) },
    )
}

impl Cdx {
    fn of_header(line: &[u8]) -> Option<Cdx> {
        let line = line.trim_ascii();
        let rest = line.strip_prefix(b"CDX").or_else(|| line.get(1..)?.strip_prefix(b"CDX"))?;
        let delimiter = *rest.first().filter(|byte| !byte.is_ascii_alphanumeric())?;
        let letters: Vec<_> =
            rest.split(|&byte| byte == delimiter).filter(|letter| !letter.is_empty()).collect();
        Cdx::of_letters(&letters.concat(), delimiter).filter(|cdx| cdx.fields == letters.len())
    }

    fn of_record(line: &[u8]) -> Option<Cdx> {
        let is_time = |word: &[u8]| word.len() == 14 && Time::parse(word, None).is_some();
        let letters: &[u8] = match words(line)[..] {
            [_, time, _, _, _, _, _] if is_time(time) => b"NbamskS",
            [_, time, _, _, _, _, _, _, _, _, _, ..] if is_time(time) => USUAL_FIELDS,
            [_, time, _, _, _, _, _, _, _, ..] if is_time(time) => b"NbamskrVg",
            [_, _, time, _, _, _, _, ..] if is_time(time) => b"Aebmngv",
            _ => return None,
        };
        Cdx::of_letters(letters, b' ')
    }

    fn of_letters(letters: &[u8], delimiter: u8) -> Option<Cdx> {
        let place = |letter| memchr::memchr(letter, letters);
        let url = place(b'a').or(place(b'A'))?;
        Some(Cdx {
            delimiter,
            fields: letters.len(),
            url,
            time: place(b'b'),
            status: place(b's'),
            size: place(b'S').or(place(b'n')),
            details: Detail::each(|detail| match detail {
                Detail::ContentType => place(b'm'),
                Detail::Digest => place(b'k'),
                Detail::Warc => place(b'g'),
                _ => None,
            }),
        })
    }
}

impl Format for Cdx {
    fn details(&self) -> DetailReader {
        DetailReader::Cells(self.delimiter, self.details)
    }

    /// Files that were joined end to end can change their columns.
    fn after(&self, block: &[u8]) -> Option<Arc<dyn Format>> {
        let headers = memchr::memmem::find_iter(block, b"CDX").filter_map(|at| {
            let start = block[..at]
                .iter()
                .rev()
                .take(2)
                .position(|&byte| byte == b'\n')
                .map(|back| at - back)
                .or((at < 2).then_some(0))?;
            Cdx::of_header(block[start..].split(|&byte| byte == b'\n').next()?)
        });
        headers.last().map(|cdx| Arc::new(cdx) as _)
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        let mut cdx = *self;
        each_line(block, [self.delimiter; 2], |line| {
            let mut row = packer.row(line.start..line.end());
            let may_be_header = block[line.start..].starts_with(b"CDX")
                || block[line.start + 1..].starts_with(b"CDX");
            if let Some(header) = may_be_header.then(|| Cdx::of_header(line.line())).flatten() {
                cdx = header;
                packer.header(block, line.line());
                packer.details = cdx.details();
            } else if let Some(url) = line.field(cdx.url).filter(|_| line.marks.len() >= cdx.fields)
            {
                if packer.wanted.basic {
                    let field = |place: Option<usize>| line.field(place?);
                    row.size = field(cdx.size).and_then(number);
                    row.status = field(cdx.status).and_then(signed);
                    row.time = field(cdx.time).and_then(|time| Time::parse(time, None));
                    row.fetched = Some(true);
                    if let (None, Some(time)) = (row.time, field(cdx.time)) {
                        packer.unreadable_time(time)?;
                    }
                }
                // Old indexes leave `http://` out.
                if url.starts_with(b"http:")
                    || url.starts_with(b"https:")
                    || starts_like_url(url)
                    || !url.contains(&b'.')
                {
                    packer.push(block, url, row);
                } else {
                    packer.push_parts(block, &[b"http://", url], row);
                }
            } else if !line.line().trim_ascii().is_empty() {
                packer.malformed(block, row, Flaw::Layout);
            }
            packer.lines += 1;
            Ok(())
        })
    }
}
