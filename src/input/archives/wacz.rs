//! WACZ: a zip archive with WARC files, their indexes and lists of the pages.
//!
//! The indexes have every capture, and are a small part of the file. The page lists are read
//! if there is no index, or if the rules govern pages alone.

use std::fs::File;
use std::io::{self, Read, Seek};

use zip::ZipArchive;

use super::check_ratio;
use crate::input::codec::{self, Stream};
use crate::input::{LogFile, LogFormat, Reading};

/// The text of the chosen members, one after another.
struct Members {
    archive: ZipArchive<File>,
    size: Option<u64>,
    /// The last is the next to be read.
    names: Vec<String>,
    member: Stream,
    unpacked_size: u64,
}

/// `None` if the file is a zip archive of another kind, such as a workbook.
pub(in crate::input) fn open(log: &LogFile, reading: &Reading) -> io::Result<Option<Stream>> {
    let is_meant = reading.options.input == Some(LogFormat::Wacz)
        || log.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("wacz"));
    let refusal = |cause: String| if is_meant { Err(io::Error::other(cause)) } else { Ok(None) };
    if log.size.is_none() || log.spool.is_some() {
        return refusal("a WACZ cannot be read from a pipe: pass the file itself".to_owned());
    }
    let archive = match ZipArchive::new(File::open(&log.path)?) {
        Ok(archive) => archive,
        Err(cause) => return refusal(format!("the WACZ is truncated or corrupt ({cause})")),
    };
    let members = |folder: &str, endings: &[&str]| {
        let is_wanted = |name: &str| {
            name.starts_with(folder)
                && endings.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
        };
        let names = (0..archive.len()).filter_map(|index| archive.name_for_index(index)?.ok());
        Vec::from_iter(names.filter(|name| is_wanted(name)).map(String::from))
    };
    let indexes = members("indexes/", &[".cdx", ".cdxj"]);
    let pages = members("pages/", &[".jsonl"]);
    let takes_pages = indexes.is_empty() || (reading.wants_pages && !pages.is_empty());
    let mut names = if takes_pages { pages } else { indexes };
    if names.is_empty() {
        return refusal(
            "this WACZ has neither an index nor a list of pages: unpack it, and pass what it holds"
                .to_owned(),
        );
    }
    names.sort_by(|one, other| other.cmp(one));
    let member = Box::new(io::empty());
    Ok(Some(Box::new(Members { archive, size: log.size, names, member, unpacked_size: 0 })))
}

impl Members {
    /// A member's reader borrows the archive, so it is copied to a file that has no name.
    fn unzip(&mut self, name: &str) -> io::Result<Stream> {
        let member = self.archive.by_name(name)?;
        let size = member.size();
        check_ratio(size, self.size)?;
        let mut copy = io::BufWriter::with_capacity(1 << 17, tempfile::tempfile()?);
        // One byte more lets the reader come to its end, where it checks the sum.
        io::copy(&mut member.take(size.saturating_add(1)), &mut copy)?;
        let mut copy = copy.into_inner()?;
        copy.rewind()?;
        Ok(Box::new(codec::unpacked(Box::new(copy))?.chain(&b"\n"[..])))
    }
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.member.read(buffer)?;
            self.unpacked_size += count as u64;
            check_ratio(self.unpacked_size, self.size)?;
            let Some(name) = self.names.pop_if(|_| count == 0 && !buffer.is_empty()) else {
                return Ok(count);
            };
            self.member = self
                .unzip(&name)
                .map_err(|cause| io::Error::other(format!("cannot unpack {name}: {cause}")))?;
        }
    }
}
