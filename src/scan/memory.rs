//! URLs that are already in memory, such as a column of a data frame.

use std::sync::LazyLock;

use super::accounts::Accounts;
use super::aggregate::Consumer;
use super::batch::Batch;
use super::options::ScanOptions;
use super::piece::Piece;
use super::worker::Worker;
use crate::classify::{CachePool, CaseId, CompiledRules, Evaluator, PerCase};
use crate::error::{Error, Result};
use crate::input::{Fields, Layout, LogFormat, LogOptions, Packer, ReadError};
use crate::policy::Decision;

const NAME: &str = "the URLs";
/// The URLs taken as one chunk, whose lines are counted in 32 bits.
const CHUNK_URLS: usize = 1 << 20;

/// The URLs set side by side at a time, which then fit the cache.
const LIST_URLS: usize = 1 << 12;

fn pack<'u>(
    urls: impl Iterator<Item = &'u [u8]>,
    packer: &mut Packer,
) -> std::result::Result<(), ReadError> {
    for url in urls {
        packer.push_decoded(b"", url, packer.row(0..0));
        packer.lines += 1;
    }
    packer.flush(b"");
    Ok(())
}

pub(super) fn run<'u, C: Consumer>(
    compiled: &CompiledRules,
    urls: impl Iterator<Item = &'u [u8]>,
    options: &ScanOptions,
    consumer: C,
) -> Result<(Accounts, Vec<C>)> {
    let layout = Layout::urls_only(LogFormat::List);
    if let Some(cause) = options.logs.unanswerable(&layout, consumer.wanted()) {
        return Err(Error::invalid(NAME, None, cause));
    }
    let mut worker = Worker::new(Evaluator::new(compiled), &options.logs, consumer);
    let mut urls = urls.peekable();
    let mut accounts = Accounts::default();
    let mut only_host = None;
    while urls.peek().is_some() {
        if options.progress.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let mut piece = Piece::default();
        worker.read(layout, &mut piece, |packer| pack(urls.by_ref().take(CHUNK_URLS), packer));
        piece.place(NAME, accounts.records(), &mut only_host)?;
        accounts.merge(piece.accounts);
    }
    Ok((accounts, vec![worker.consumer]))
}

/// Classifies URLs in memory on one thread.
///
/// It gets faster as it builds states. When it is dropped, those are kept for the thread's next one.
pub struct Classifier<'s> {
    /// `None` only while it is dropped.
    worker: Option<Worker<'s, Decisions>>,
    pool: &'s CachePool,
}

struct Decisions {
    by_case: PerCase<Option<Decision>>,
    decided: Vec<Option<Decision>>,
}

impl<'s> Classifier<'s> {
    pub(crate) fn new(compiled: &'s CompiledRules, pool: &'s CachePool) -> Classifier<'s> {
        static AS_THEY_ARE: LazyLock<LogOptions> = LazyLock::new(LogOptions::default);
        let decisions = Decisions { by_case: PerCase::new(), decided: Vec::new() };
        Classifier { worker: Some(Worker::new(pool.take(compiled), &AS_THEY_ARE, decisions)), pool }
    }

    /// The decision for each URL, or `None` for a malformed one. Batches of some thousands are fastest.
    pub fn classify<'u>(
        &mut self,
        urls: impl IntoIterator<Item = &'u [u8]>,
    ) -> &[Option<Decision>] {
        let worker = self.worker.as_mut().expect("it is not being dropped");
        worker.consumer.decided.clear();
        worker.read(Layout::urls_only(LogFormat::List), &mut Piece::default(), |packer| {
            // As a plain list, which needs no row for each URL.
            let mut urls = urls.into_iter();
            let mut batch = Vec::new();
            let mut text = Vec::new();
            loop {
                batch.clear();
                batch.extend(urls.by_ref().take(LIST_URLS));
                text.clear();
                for url in &batch {
                    text.extend_from_slice(url);
                    text.push(b'\n');
                }
                match memchr::memchr_iter(b'\n', &text).count() {
                    0 => return Ok(()),
                    lines if lines == batch.len() => packer.list(&text),
                    _ => pack(batch.iter().copied(), packer)?,
                }
                packer.lines = 0;
            }
        });
        &worker.consumer.decided
    }
}

impl Drop for Classifier<'_> {
    fn drop(&mut self) {
        // After a panic, the states may be half built.
        if let Some(worker) = self.worker.take().filter(|_| !std::thread::panicking()) {
            self.pool.put_back(worker.evaluator);
        }
    }
}

impl Consumer for Decisions {
    fn wanted(&self) -> Fields {
        Fields::NONE
    }

    fn take(&mut self, batch: &Batch, _out: &mut Vec<u8>) {
        let by_case = self.by_case.fit(batch.evaluator, None);
        self.decided.extend(batch.cases.iter().map(|&case| {
            let known = &mut by_case[case.index()];
            if known.is_none() && case != CaseId::MALFORMED {
                *known = Some(batch.evaluator.decisions(case)[0]);
            }
            *known
        }));
    }
}
