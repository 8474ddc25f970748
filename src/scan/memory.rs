//! URLs that are already in memory, such as a column of a data frame.

use super::worker::Piece;
use super::{Accounts, Judged, ScanOptions, Visitor, Worker};
use crate::classify::{CompiledRules, Evaluator, MALFORMED};
use crate::error::{Error, Result};
use crate::input::{Layout, LogFormat, LogOptions, Packer, Wanted};
use crate::policy::Decision;

const NAME: &str = "the URLs";
/// The URLs taken as one chunk, whose lines are counted in 32 bits.
const CHUNK_URLS: usize = 1 << 20;

/// The URLs set side by side at a time, which then fit the cache.
const LIST_URLS: usize = 1 << 12;

fn pack<'u>(
    urls: impl Iterator<Item = &'u [u8]>,
    packer: &mut Packer,
) -> std::result::Result<(), String> {
    for url in urls {
        packer.push_decoded(b"", url, packer.row(0..0));
        packer.lines += 1;
    }
    packer.flush(b"");
    Ok(())
}

pub(super) fn run<'u, V: Visitor>(
    compiled: &CompiledRules,
    urls: impl Iterator<Item = &'u [u8]>,
    options: &ScanOptions,
    visitor: V,
) -> Result<(Accounts, Vec<V>)> {
    let layout = Layout::urls_only(LogFormat::List);
    if let Some(cause) = options.logs.unanswerable(&layout) {
        return Err(Error::invalid(NAME, None, cause));
    }
    let (mut worker, mut urls, mut accounts) =
        (Worker::new(compiled, &options.logs, visitor), urls.peekable(), Accounts::default());
    let mut only_host = None;
    while urls.peek().is_some() {
        let mut piece = Piece::default();
        worker.read(layout, &mut piece, |packer| pack(urls.by_ref().take(CHUNK_URLS), packer));
        piece.place(NAME, accounts.records(), &mut only_host)?;
        accounts.merge(piece.accounts);
    }
    Ok((accounts, vec![worker.finish()]))
}

/// Classifies URLs in memory on one thread. It gets faster as it builds states, so keep it.
pub struct Classifier<'s>(Worker<'s, Decisions>);

#[derive(Default)]
struct Decisions {
    by_case: Vec<Option<Decision>>,
    decided: Vec<Option<Decision>>,
}

impl<'s> Classifier<'s> {
    pub(crate) fn new(compiled: &'s CompiledRules) -> Classifier<'s> {
        static AS_THEY_ARE: std::sync::LazyLock<LogOptions> =
            std::sync::LazyLock::new(LogOptions::default);
        Classifier(Worker::new(compiled, &AS_THEY_ARE, Decisions::default()))
    }

    /// The decision for each URL, or `None` for a malformed one. Batches of some thousands are fastest.
    pub fn classify<'u>(
        &mut self,
        urls: impl IntoIterator<Item = &'u [u8]>,
    ) -> &[Option<Decision>] {
        self.0.visitor.decided.clear();
        self.0.read(Layout::urls_only(LogFormat::List), &mut Piece::default(), |packer| {
            // As a plain list, which needs no row for each URL.
            let (mut urls, mut batch, mut text) = (urls.into_iter(), Vec::new(), Vec::new());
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
        &self.0.visitor.decided
    }
}

impl Visitor for Decisions {
    fn wanted(&self) -> Wanted {
        Wanted::default()
    }

    fn visit(&mut self, batch: &Judged, evaluator: &Evaluator, _out: &mut Vec<u8>) {
        self.by_case.resize(evaluator.case_count(), None);
        self.decided.extend(batch.lines.sets.iter().map(|&case| {
            let known = &mut self.by_case[case as usize];
            if known.is_none() && case != MALFORMED {
                *known = Some(evaluator.compiled.decide(&evaluator.hits(case))[0]);
            }
            *known
        }));
    }

    fn close_cases(&mut self, _judge: &Evaluator) {
        self.by_case.clear();
    }
}
