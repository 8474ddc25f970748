//! Batches times matcher, to tallies that merge. The only place with threads.

mod accounts;
mod census;
mod ledger;
mod memory;
mod queue;
mod shape;
mod tally;
mod worker;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use accounts::{Accounts, Malformed, Requests, Unread};
pub(crate) use census::{Census, DistinctUrl, EXACT_URLS, SharedCensus};
pub use memory::Classifier;
pub use tally::Sample;
pub(crate) use tally::{Counter, Group, HostCounts, Scope, Tally, Traffic};
pub(crate) use worker::{Judged, Visitor, Worker};

use self::ledger::Ledger;
use crate::classify::{CompiledRules, Evaluator};
use crate::engine::Tuning;
use crate::error::{Error, Result};
use crate::input::{self, Listing, LogFile, LogOptions, Reading, Wanted};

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

/// How to run a scan.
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
    /// Whether to leave damaged logs out and list them in [`Accounts::unread`]. Each log is then read twice.
    pub keep_going: bool,
    /// Whether to map large logs into memory, which is quicker than reading them.
    ///
    /// On Unix the process gets the signal SIGBUS if such a log is cut short during the scan.
    /// Set this only in a program that handles the signal, or where logs cannot shrink.
    pub map_files: bool,
    /// Whether these logs are one part of a job, so that [`Run::check_hosts`](crate::Run::check_hosts) waits for the sum.
    pub is_part: bool,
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
            keep_going: false,
            map_files: false,
            is_part: false,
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
    compiled: &CompiledRules,
    logs: Logs,
    options: &ScanOptions,
    visitor: impl Fn() -> V + Sync,
    out: &mut (dyn Write + Send),
) -> Result<(Accounts, Vec<V>)> {
    options.logs.check()?;
    let (accounts, visitors) = match logs {
        Logs::Files(paths) => run_on_paths(compiled, paths, options, visitor, out)?,
        Logs::Urls(urls) => memory::run(compiled, urls, options, visitor())?,
    };
    if !options.is_part {
        accounts.check_hosts()?;
    }
    Ok((accounts, visitors))
}

fn run_on_paths<V: Visitor>(
    compiled: &CompiledRules,
    paths: &[PathBuf],
    options: &ScanOptions,
    visitor: impl Fn() -> V + Sync,
    out: &mut (dyn Write + Send),
) -> Result<(Accounts, Vec<V>)> {
    let reading = Reading {
        options: &options.logs,
        chunk_bytes: options.chunk_bytes.clamp(1, input::MAX_RECORD),
        digest: options.identify,
        may_map: options.map_files && !options.keep_going,
        consumed: options.progress.done.clone(),
    };
    let mut listing = Listing::of(paths, &compiled.files)?;
    input::leave_out_copies(&mut listing, &reading);
    let Listing { mut files, passed_over, failures, .. } = listing;
    let mut left_out = Accounts { passed_over, ..Accounts::default() };
    for (file, error) in failures {
        if !options.keep_going {
            return Err(error);
        }
        left_out.unread.push(Unread { file, error: error.to_string() });
    }
    let size = files.iter().map(|file| file.size).sum::<Option<u64>>().unwrap_or(0);
    options.progress.total.store(if options.keep_going { 2 * size } else { size }, Relaxed);

    if options.keep_going {
        let damaged = damaged(&files, visitor().wanted(), &reading, options)?;
        let names: foldhash::HashSet<_> = damaged.iter().map(|unread| &unread.file).collect();
        files.retain(|file| !names.contains(&file.name()));
        left_out.unread.extend(damaged);
    }
    let ledger = Ledger::new(out, &options.logs, false);
    let (mut accounts, visitors) =
        run_on_files(compiled, &files, reading, ledger, options, visitor)?;
    accounts.merge(left_out);
    accounts.passed_over.sort();
    if let (0, Some(first), []) =
        (accounts.files, accounts.passed_over.first(), &accounts.unread[..])
    {
        let folder = paths.first().map(|path| path.display().to_string()).unwrap_or_default();
        let cause = format!(
            "this folder holds no log, only files such as {}: name a log itself to have it read",
            first.file
        );
        return Err(Error::invalid(&folder, None, cause));
    }
    Ok((accounts, visitors))
}

/// The logs that cannot be read to their end.
///
/// They are found in a pass of their own, since an archive's damage can show only after its
/// records were counted. A run then has none of them, and can be merged with one of the mended logs.
fn damaged(
    files: &[LogFile],
    wanted: Wanted,
    reading: &Reading,
    options: &ScanOptions,
) -> Result<Vec<Unread>> {
    struct Idle(Wanted);
    impl Visitor for Idle {
        fn wanted(&self) -> Wanted {
            self.0
        }
        fn visit(&mut self, _: &Judged, _: &Evaluator, _: &mut Vec<u8>) {}
        fn close_cases(&mut self, _: &Evaluator) {}
    }
    // A pipe can be read only once, so its damage still ends the scan.
    let files: Vec<_> = files.iter().filter(|file| file.size.is_some()).cloned().collect();
    let (no_rules, mut no_output) = (CompiledRules::new(&[], Tuning::default()), std::io::sink());
    let ledger = Ledger::new(&mut no_output, &options.logs, true);
    let reading = Reading { digest: false, ..reading.clone() };
    let (accounts, _) = run_on_files(&no_rules, &files, reading, ledger, options, || Idle(wanted))?;
    options.progress.urls.store(0, Relaxed);
    Ok(accounts.unread)
}

fn run_on_files<'a, V: Visitor>(
    compiled: &CompiledRules,
    files: &'a [LogFile],
    reading: Reading<'a>,
    ledger: Ledger<'a>,
    options: &ScanOptions,
    visitor: impl Fn() -> V + Sync,
) -> Result<(Accounts, Vec<V>)> {
    let progress = &options.progress;
    let is_tiny =
        progress.total_bytes().is_some_and(|total| total < reading.chunk_bytes as u64 / 16);
    let queue = queue::Queue::new(files, reading, ledger);
    let work = || {
        // A thread that gets no chunk builds no states.
        let mut worker = None;
        queue.drain(|chunk, layout, piece| {
            let worker =
                worker.get_or_insert_with(|| Worker::new(compiled, &options.logs, visitor()));
            worker.read(layout, piece, |packer| chunk.read(packer));
            progress.urls.fetch_add(piece.accounts.urls, Relaxed);
        });
        worker.map(Worker::finish)
    };
    let visitors = if options.threads == 1 || is_tiny {
        vec![work()]
    } else {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads).build();
        pool.map_err(|error| Error::Usage(format!("cannot start threads: {error}")))?
            .broadcast(|_| work())
    };
    Ok((queue.finish()?.total, visitors.into_iter().flatten().collect()))
}
