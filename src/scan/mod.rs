//! Batches times matcher, to tallies that merge. The only place with threads.

mod accounts;
mod census;
mod memory;
mod queue;
mod rows;
mod shape;
mod tally;
mod worker;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use accounts::{Accounts, Malformed};
pub(crate) use census::{Census, EXACT_URLS, Entry, SharedCensus};
pub use memory::Classifier;
pub use rows::RowFormat;
pub(crate) use rows::{RowStyle, RowWriter};
pub use tally::Sample;
pub(crate) use tally::{Counter, Group, HostCounts, Scope, Tally, Traffic};
pub(crate) use worker::{Judged, Visitor, Worker};

use crate::error::{Error, Result};
use crate::input::{self, LogOptions, Reading};
use crate::panel::Panel;

/// What to scan.
pub enum Logs<'a> {
    /// Files and folders of any format, or `-` for standard input.
    Files(&'a [PathBuf]),
    /// URLs in memory, which one thread reads.
    Urls(Box<dyn Iterator<Item = &'a [u8]> + 'a>),
}

impl<'a, P: AsRef<[PathBuf]> + ?Sized> From<&'a P> for Logs<'a> {
    fn from(paths: &'a P) -> Logs<'a> {
        Logs::Files(paths.as_ref())
    }
}

/// How to run a scan. None of it changes a count.
#[derive(Clone, Debug)]
pub struct ScanOptions {
    /// How to read the logs, and which records to keep.
    pub logs: LogOptions,
    /// How many threads to use; 0 for one a core.
    pub threads: usize,
    /// The bytes of a log that a thread takes at a time.
    pub chunk_bytes: usize,
    /// Whether to hash each log, which a run needs if it is to be saved.
    pub identify: bool,
    /// Counters that another thread can watch.
    pub progress: Progress,
}

impl Default for ScanOptions {
    fn default() -> ScanOptions {
        ScanOptions {
            logs: LogOptions::default(),
            threads: 0,
            chunk_bytes: 4 << 20,
            identify: false,
            progress: Progress::default(),
        }
    }
}

/// How far a scan has come. Clones share their counters.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    done: Arc<AtomicU64>,
    total: Arc<AtomicU64>,
    urls: Arc<AtomicU64>,
}

impl Progress {
    /// The bytes read from the files, before any decompression.
    pub fn bytes(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// The size of all the files, unless one of them is a pipe.
    pub fn total_bytes(&self) -> Option<u64> {
        Some(self.total.load(Relaxed)).filter(|&total| total > 0)
    }

    /// The URLs classified.
    pub fn urls(&self) -> u64 {
        self.urls.load(Relaxed)
    }
}

/// Shows every record of the logs to one of the visitors, and writes what they write in input order.
pub(crate) fn run<V: Visitor>(
    panel: &Panel,
    logs: Logs,
    options: &ScanOptions,
    visitor: impl Fn() -> V + Sync,
    out: &mut (dyn Write + Send),
) -> Result<(Accounts, Vec<V>)> {
    options.logs.check()?;
    let files = match logs {
        Logs::Files(paths) => input::files(paths)?,
        Logs::Urls(urls) => return memory::run(panel, urls, options, visitor()),
    };
    let progress = &options.progress;
    let sizes = files
        .iter()
        .map(|file| file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len()));
    progress.total.store(sizes.sum::<Option<u64>>().unwrap_or(0), Relaxed);

    let chunk_bytes = options.chunk_bytes.clamp(1, input::MAX_RECORD);
    let reading = Reading {
        options: &options.logs,
        chunk_bytes,
        digest: options.identify,
        consumed: progress.done.clone(),
    };
    let queue = queue::Queue::new(&files, reading, out);
    let work = || {
        // A thread that gets no chunk builds no states.
        let mut worker = None;
        queue.drain(|chunk, layout, piece| {
            let worker = worker.get_or_insert_with(|| Worker::new(panel, &options.logs, visitor()));
            worker.read(layout, piece, |packer| chunk.read(packer));
            progress.urls.fetch_add(piece.accounts.urls, Relaxed);
        });
        worker.map(Worker::finish)
    };
    let is_tiny = progress.total_bytes().is_some_and(|total| total < chunk_bytes as u64 / 16);
    let visitors = if options.threads == 1 || is_tiny {
        vec![work()]
    } else {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads).build();
        pool.map_err(|error| Error::Usage(format!("cannot start threads: {error}")))?
            .broadcast(|_| work())
    };
    Ok((queue.finish()?, visitors.into_iter().flatten().collect()))
}
