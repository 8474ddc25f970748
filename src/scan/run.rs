//! A whole scan: lists the logs, leaves out what must not count, and sets the threads to work.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use super::accounts::{Accounts, Unread};
use super::aggregate::{Aggregate, Consumer};
use super::batch::Batch;
use super::ledger::Ledger;
use super::options::{Logs, ScanOptions};
use super::threads::Threads;
use super::worker::Worker;
use super::{memory, queue};
use crate::classify::{CompiledRules, Evaluator};
use crate::engine::Tuning;
use crate::error::{Error, Result};
use crate::input::{self, Fields, Listing, LogFile, Reading};

/// Fills an aggregate with every record of the logs. `empty` makes one for each thread.
pub(crate) fn aggregate<A: Aggregate>(
    compiled: &CompiledRules,
    logs: Logs,
    options: &ScanOptions,
    empty: impl Fn() -> A + Sync,
) -> Result<(Accounts, A)> {
    let (accounts, parts) = run(compiled, logs, options, &empty, &mut std::io::sink())?;
    let mut parts = parts.into_iter();
    let mut total = parts.next().unwrap_or_else(empty);
    parts.for_each(|part| total.merge(part));
    Ok((accounts, total))
}

/// Shows every record of the logs to one of the consumers, and writes what they write in input order.
pub(crate) fn run<C: Consumer>(
    compiled: &CompiledRules,
    logs: Logs,
    options: &ScanOptions,
    consumer: impl Fn() -> C + Sync,
    out: &mut (dyn Write + Send),
) -> Result<(Accounts, Vec<C>)> {
    options.logs.check()?;
    let (accounts, consumers) = match logs {
        Logs::Files(paths) => run_on_paths(compiled, paths, options, consumer, out)?,
        Logs::Urls(urls) => memory::run(compiled, urls, options, consumer())?,
    };
    if !options.is_part {
        accounts.check_hosts()?;
    }
    Ok((accounts, consumers))
}

fn run_on_paths<C: Consumer>(
    compiled: &CompiledRules,
    paths: &[PathBuf],
    options: &ScanOptions,
    consumer: impl Fn() -> C + Sync,
    out: &mut (dyn Write + Send),
) -> Result<(Accounts, Vec<C>)> {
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
        let damaged = damaged(&files, consumer().wanted(), &reading, options)?;
        let names: foldhash::HashSet<_> = damaged.iter().map(|unread| &unread.file).collect();
        files.retain(|file| !names.contains(&file.name()));
        left_out.unread.extend(damaged);
    }
    let ledger = Ledger::new(out, &options.logs, false);
    let (mut accounts, consumers) =
        run_on_files(compiled, &files, reading, ledger, options, consumer)?;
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
    Ok((accounts, consumers))
}

/// The logs that cannot be read to their end.
///
/// They are found in a pass of their own, since an archive's damage can show only after its
/// records were counted. A run then has none of them, and can be merged with one of the mended logs.
fn damaged(
    files: &[LogFile],
    wanted: Fields,
    reading: &Reading,
    options: &ScanOptions,
) -> Result<Vec<Unread>> {
    struct Idle(Fields);
    impl Aggregate for Idle {
        fn fields(&self) -> Fields {
            self.0
        }
        fn add(&mut self, _: &Batch) {}
        fn merge(&mut self, _: Idle) {}
    }
    // A pipe can be read only once, so its damage still ends the scan.
    let files: Vec<_> = files.iter().filter(|file| file.size.is_some()).cloned().collect();
    let no_rules = CompiledRules::new(&[], Tuning::default());
    let mut no_output = std::io::sink();
    let ledger = Ledger::new(&mut no_output, &options.logs, true);
    let reading = Reading { digest: false, ..reading.clone() };
    let (accounts, _) = run_on_files(&no_rules, &files, reading, ledger, options, || Idle(wanted))?;
    options.progress.urls.store(0, Relaxed);
    Ok(accounts.unread)
}

fn run_on_files<'a, C: Consumer>(
    compiled: &CompiledRules,
    files: &'a [LogFile],
    reading: Reading<'a>,
    ledger: Ledger<'a>,
    options: &'a ScanOptions,
    consumer: impl Fn() -> C + Sync,
) -> Result<(Accounts, Vec<C>)> {
    let progress = &options.progress;
    let is_tiny =
        progress.total_bytes().is_some_and(|total| total < reading.chunk_bytes as u64 / 16);
    let queue = queue::Queue::new(files, reading, ledger, progress);
    let work = || {
        // A thread that gets no chunk builds no states.
        let mut worker = None;
        queue.drain(|chunk, layout, piece| {
            let worker = worker.get_or_insert_with(|| {
                Worker::new(Evaluator::new(compiled), &options.logs, consumer())
            });
            worker.read(layout, piece, |packer| chunk.read(packer));
            progress.urls.fetch_add(piece.accounts.urls, Relaxed);
        });
        worker.map(|worker| worker.consumer)
    };
    let consumers = Threads::new(if is_tiny { 1 } else { options.threads }).on_each(work);
    Ok((queue.finish()?.total, consumers.into_iter().flatten().collect()))
}
