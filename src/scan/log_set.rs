//! The logs of one scan, which can be read more than once.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use super::accounts::{Accounts, Unread};
use super::aggregate::{Aggregate, Consumer};
use super::batch::Batch;
use super::ledger::Ledger;
use super::options::ScanOptions;
use super::queue::Queue;
use super::threads::Threads;
use super::worker::Worker;
use crate::classify::{CompiledRules, Evaluator, Promotion};
use crate::dialects::SeedRedirect;
use crate::engine::Tuning;
use crate::error::{Error, Result};
use crate::input::{self, Fields, Listing, Log, LogFile, Reading};

/// Logs of this size hold a megabyte of URLs in any format.
const LONG_LOG_BYTES: u64 = 8 << 20;

pub(crate) struct LogSet<'a> {
    files: Vec<LogFile>,
    /// The files that are passed over, and those that cannot be read.
    left_out: Accounts,
    /// The first path that was named.
    name: String,
    reading: Reading<'a>,
    options: &'a ScanOptions,
}

/// Has some fields read, and does nothing with them.
struct Idle(Fields);

impl Aggregate for Idle {
    fn fields(&self) -> Fields {
        self.0
    }

    fn add(&mut self, _: &Batch) {}

    fn merge(&mut self, _: Idle) {}
}

impl<'a> LogSet<'a> {
    /// Lists the logs, and leaves out what must not count. If the caller `rereads` them, pipes are copied.
    pub fn open(
        compiled: &CompiledRules,
        paths: &[PathBuf],
        options: &'a ScanOptions,
        wanted: Fields,
        rereads: bool,
    ) -> Result<LogSet<'a>> {
        options.logs.check()?;
        let reading = Reading {
            options: &options.logs,
            chunk_bytes: options.chunk_bytes.clamp(1, input::MAX_RECORD),
            digest: options.identify,
            may_map: options.map_files && !options.keep_going,
            wanted,
            wants_pages: compiled.premises.governs_pages_only,
            is_parallel: options.threads != 1,
            consumed: options.progress.done.clone(),
        };
        let mut listing = Listing::of(paths, &compiled.files, options.logs.input)?;
        input::leave_out_copies(&mut listing, &reading);
        let Listing { mut files, passed_over, failures, .. } = listing;
        let mut left_out = Accounts { passed_over, ..Accounts::default() };
        for (file, error) in failures {
            if !options.keep_going {
                return Err(error);
            }
            left_out.unread.push(Unread { file, error: error.to_string() });
        }
        if rereads {
            files.iter_mut().filter(|file| file.size.is_none()).try_for_each(LogFile::spool)?;
        }
        let name = paths.first().map(|path| path.display().to_string()).unwrap_or_default();
        let mut set = LogSet { files, left_out, name, reading, options };
        if options.keep_going {
            set.leave_out_damaged(wanted)?;
        }
        Ok(set)
    }

    /// Leaves out the logs that cannot be read to their end.
    ///
    /// They are found in a pass of their own, since an archive's damage can show only after its
    /// records were counted. A run then has none of them, and can be merged with one of the mended logs.
    fn leave_out_damaged(&mut self, wanted: Fields) -> Result<()> {
        // A pipe can be read only once, so its damage still ends the scan.
        let files: Vec<_> = self.files.iter().filter(|file| file.size.is_some()).cloned().collect();
        let damaged = self.skim(&files, wanted, true)?.unread;
        let names: foldhash::HashSet<_> = damaged.iter().map(|unread| &unread.file).collect();
        self.files.retain(|file| !names.contains(&file.name()));
        self.left_out.unread.extend(damaged);
        Ok(())
    }

    /// Finds the seeds that redirects have added, in a pass over the logs that can show them.
    pub fn promote(&self, compiled: &CompiledRules) -> Result<Promotion> {
        let reading =
            Reading { consumed: Default::default(), digest: false, ..self.reading.clone() };
        let has_facts = |file: &&LogFile| {
            file.size.is_some()
                && Log::open(file, &reading)
                    .is_ok_and(|log| log.is_ok_and(|log| log.layout.format.has_facts()))
        };
        let files: Vec<_> = self.files.iter().filter(has_facts).cloned().collect();
        compiled.promote(&self.redirects_in(&files)?)
    }

    /// The redirects that could add a seed. All of the logs are read, so that any fault in them shows.
    pub fn redirects(&self) -> Result<BTreeSet<SeedRedirect>> {
        self.redirects_in(&self.files)
    }

    fn redirects_in(&self, files: &[LogFile]) -> Result<BTreeSet<SeedRedirect>> {
        let wanted = Fields { seed_redirects: true, ..Fields::NONE };
        Ok(self.skim(files, wanted, false)?.seed_redirects)
    }

    /// Reads some of the logs with no rules.
    fn skim(&self, files: &[LogFile], wanted: Fields, keeps_going: bool) -> Result<Accounts> {
        let no_rules = CompiledRules::new(&[], Tuning::default());
        let mut no_output = std::io::sink();
        let ledger = Ledger::new(&mut no_output, &self.options.logs, keeps_going);
        let reading = Reading { digest: false, ..self.reading.clone() };
        Ok(self.pass(&no_rules, files, reading, ledger, || Idle(wanted))?.0)
    }

    /// Shows every record to one of the consumers, and writes what they write in input order.
    pub fn scan<C: Consumer>(
        &self,
        compiled: &CompiledRules,
        consumer: impl Fn() -> C + Sync,
        out: &mut (dyn Write + Send),
    ) -> Result<(Accounts, Vec<C>)> {
        let ledger = Ledger::new(out, &self.options.logs, false);
        let (mut accounts, consumers) =
            self.pass(compiled, &self.files, self.reading.clone(), ledger, consumer)?;
        accounts.merge(self.left_out.clone());
        let accounts = accounts.sorted();
        if let (0, Some(first), []) =
            (accounts.files, accounts.passed_over.first(), &accounts.unread[..])
        {
            let cause = format!(
                "this folder holds no log, only files such as {}: name a log itself to have it read",
                first.file
            );
            return Err(Error::invalid(&self.name, None, cause));
        }
        Ok((accounts, consumers))
    }

    fn pass<'p, C: Consumer>(
        &'p self,
        compiled: &CompiledRules,
        files: &'p [LogFile],
        reading: Reading<'p>,
        ledger: Ledger<'p>,
        consumer: impl Fn() -> C + Sync,
    ) -> Result<(Accounts, Vec<C>)> {
        let options = self.options;
        let progress = &options.progress;
        let size = files.iter().map(|file| file.size).sum::<Option<u64>>();
        progress.total.store(size.map_or(0, |size| progress.done.load(Relaxed) + size), Relaxed);
        progress.urls.store(0, Relaxed);
        let is_tiny = size.is_some_and(|size| size < reading.chunk_bytes as u64 / 16);
        let queue = Queue::new(files, reading, ledger, progress);
        let work = || {
            // A thread that gets no chunk builds no states.
            let mut worker = None;
            queue.drain(|chunk, layout, piece| {
                let worker = worker.get_or_insert_with(|| {
                    let mut evaluator = Evaluator::new(compiled);
                    if size >= Some(LONG_LOG_BYTES) {
                        evaluator.expect_long_log();
                    }
                    Worker::new(evaluator, &options.logs, consumer())
                });
                worker.read(layout, piece, |packer| chunk.read(packer));
                progress.urls.fetch_add(piece.accounts.urls, Relaxed);
            });
            worker.map(|worker| worker.consumer)
        };
        let consumers = Threads::new(if is_tiny { 1 } else { options.threads }).on_each(work);
        Ok((queue.finish()?.total, consumers.into_iter().flatten().collect()))
    }
}
