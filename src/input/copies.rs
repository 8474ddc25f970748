//! Finds the logs that are copies of others, so that no record counts twice.
//!
//! A file is a copy if its text is that of another file, or the start of it. Since two lists can truly
//! name the same URLs, that needs one more sign: the records have times, just one of the two is
//! compressed, or their names differ only in the archive's ending.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use foldhash::HashMap;
use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64;

use super::codec::{self, Codec, Stream};
use super::files::{Listing, LogFile, Omission, PassedOver};
use super::{Log, Reading};

/// Files are compared whole only if this much of their text is the same, or their names are.
const START_BYTES: u64 = 8 << 10;

/// Takes the copies out of the listing. A file that cannot be read stays, and fails in its turn.
pub(crate) fn leave_out_copies(listing: &mut Listing, reading: &Reading) {
    let files = &listing.files;
    if files.len() < 2 {
        return;
    }
    let starts: Vec<_> = files.iter().map(|file| Start::of(file).ok()).collect();
    let codecs: Vec<_> = starts.iter().map(|start| start.as_ref()?.codec).collect();
    let has_times = |file: &LogFile| {
        let reading = Reading { consumed: Default::default(), digest: false, ..reading.clone() };
        Log::open(file, &reading).is_ok_and(|log| log.is_ok_and(|log| log.layout.has_time))
    };
    let mut originals = vec![None; files.len()];
    for mut group in look_alikes(files, &starts, &codecs) {
        // Of two equal files the plain one is quicker to read.
        group.sort_by_key(|&at| codecs[at].is_some());
        let is_mixed = group.iter().any(|&at| codecs[at] != codecs[group[0]]);
        let is_timed = has_times(&files[group[0]]);
        let may_be_copies = |one: usize, other: usize| {
            is_timed
                || codecs[one].is_some() != codecs[other].is_some()
                || stem(&files[one], codecs[one]) == stem(&files[other], codecs[other])
        };
        let mut kept = Vec::<usize>::new();
        for at in group.into_iter().filter(|_| is_mixed || is_timed) {
            for &other in kept.iter().filter(|&&other| may_be_copies(other, at)) {
                if originals[at].is_some() || originals[other].is_some() {
                    continue;
                }
                match compare(&files[other], &files[at]) {
                    Ok(Overlap::FirstHoldsSecond) => originals[at] = Some(other),
                    Ok(Overlap::SecondHoldsFirst) => originals[other] = Some(at),
                    Ok(Overlap::None) | Err(_) => {}
                }
            }
            kept.push(at);
        }
    }
    for (file, original) in files.iter().zip(&originals) {
        let reason = original.map(|at| Omission::CopyOf(files[at].name()));
        listing.passed_over.extend(reason.map(|reason| PassedOver { file: file.name(), reason }));
    }
    let mut originals = originals.iter();
    listing.files.retain(|_| originals.next().is_some_and(Option::is_none));
}

/// What the first bytes of a file show, before any decompression.
struct Start {
    codec: Option<Codec>,
    hash: u64,
}

impl Start {
    fn of(file: &LogFile) -> io::Result<Start> {
        // A pipe must not be opened, since it can be read only once.
        let len = file.size.ok_or(io::ErrorKind::Unsupported)?.min(START_BYTES);
        let mut bytes = [0; START_BYTES as usize];
        let bytes = &mut bytes[..len as usize];
        File::open(&file.path)?.read_exact(bytes)?;
        Ok(Start { codec: Codec::of(bytes), hash: xxh3_64(bytes) })
    }

    /// The hash of the start of the file's text; `None` if it has no text that can be read.
    fn hash_of_text(&self, file: &LogFile) -> Option<u64> {
        if self.codec.is_none() {
            return Some(self.hash);
        }
        let mut start = Vec::with_capacity(START_BYTES as usize);
        text_of(file).ok()?.into_inner().take(START_BYTES).read_to_end(&mut start).ok()?;
        (!start.is_empty()).then(|| xxh3_64(&start))
    }
}

/// The groups of files that may be copies of each other.
fn look_alikes(
    files: &[LogFile],
    starts: &[Option<Start>],
    codecs: &[Option<Codec>],
) -> Vec<Vec<usize>> {
    let is_mixed = codecs.iter().any(|codec| *codec != codecs[0]);
    let mut sizes = HashMap::<_, usize>::default();
    for file in files {
        *sizes.entry(file.size).or_default() += 1;
    }
    let mut by_start = IndexMap::<_, Vec<usize>>::new();
    let mut by_stem = IndexMap::<_, Vec<usize>>::new();
    for (at, file) in files.iter().enumerate().filter(|(_, file)| file.size > Some(0)) {
        if (is_mixed || sizes[&file.size] > 1)
            && let Some(hash) = starts[at].as_ref().and_then(|start| start.hash_of_text(file))
        {
            by_start.entry(hash).or_default().push(at);
            by_stem.entry(stem(file, codecs[at])).or_default().push(at);
        }
    }
    by_start.into_values().chain(by_stem.into_values()).filter(|group| group.len() > 1).collect()
}

/// The path without the ending of an archive.
fn stem(file: &LogFile, codec: Option<Codec>) -> PathBuf {
    if codec.is_some() { file.path.with_extension("") } else { file.path.clone() }
}

fn text_of(file: &LogFile) -> io::Result<BufReader<Stream>> {
    let raw = File::open(&file.path)?.take(file.size.unwrap_or(0));
    Ok(BufReader::with_capacity(1 << 16, codec::unpacked(Box::new(raw))?))
}

enum Overlap {
    /// Their texts are equal, or the first is longer.
    FirstHoldsSecond,
    SecondHoldsFirst,
    None,
}

fn compare(first: &LogFile, second: &LogFile) -> io::Result<Overlap> {
    let mut first = text_of(first)?;
    let mut second = text_of(second)?;
    loop {
        let one = first.fill_buf()?;
        let other = second.fill_buf()?;
        let len = one.len().min(other.len());
        if other.is_empty() {
            return Ok(Overlap::FirstHoldsSecond);
        } else if one.is_empty() {
            return Ok(Overlap::SecondHoldsFirst);
        } else if one[..len] != other[..len] {
            return Ok(Overlap::None);
        }
        first.consume(len);
        second.consume(len);
    }
}
