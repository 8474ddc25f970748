//! Hands chunks to threads, and takes their results back in input order.
//!
//! A thread takes the earliest log that is free, or else opens the next. So one compressed log is
//! decompressed by one thread while another matches, and several are decompressed at once.
//! A thread that finds no log free helps to unpack a gzip file of many members.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::ledger::{Ledger, Outcome};
use super::piece::Piece;
use super::progress::Progress;
use crate::error::{Error, Result};
use crate::input::{Chunk, Layout, Log, LogFile, Reading, SharedGzip};

/// The bytes of results that may wait for earlier ones.
const MAX_BACKLOG: usize = 64 << 20;

/// A file, and a chunk of it.
type Ticket = (usize, u64);

pub(super) struct Queue<'a> {
    files: &'a [LogFile],
    reading: Reading<'a>,
    progress: &'a Progress,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

struct State<'a> {
    opened: usize,
    /// The open logs that no thread is reading, by the ticket of their next chunk.
    idle: BTreeMap<Ticket, Box<Log>>,
    /// How many threads are reading a log.
    reading: usize,
    /// The open logs that are gzip files, by their number.
    gzips: BTreeMap<usize, Arc<SharedGzip>>,
    waiting: BTreeMap<Ticket, Outcome>,
    backlog: usize,
    due: Ticket,
    /// Taken by the thread that is writing.
    ledger: Option<Ledger<'a>>,
    spare_outputs: Vec<Vec<u8>>,
    error: Option<Error>,
    stopped: bool,
    sleepers: usize,
}

impl<'a> Queue<'a> {
    pub fn new(
        files: &'a [LogFile],
        reading: Reading<'a>,
        ledger: Ledger<'a>,
        progress: &'a Progress,
    ) -> Queue<'a> {
        let state = State {
            opened: 0,
            idle: BTreeMap::new(),
            reading: 0,
            gzips: BTreeMap::new(),
            waiting: BTreeMap::new(),
            backlog: 0,
            due: (0, 0),
            ledger: Some(ledger),
            spare_outputs: Vec::new(),
            error: None,
            stopped: false,
            sleepers: 0,
        };
        Queue { files, reading, progress, state: Mutex::new(state), changed: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake(&self, state: &State) {
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
    }

    /// Calls `work` on chunks until none is left.
    pub fn drain(&self, mut work: impl FnMut(&Chunk, Layout, &mut Piece)) {
        struct StopOnPanic<'q, 'a>(&'q Queue<'a>);
        impl Drop for StopOnPanic<'_, '_> {
            fn drop(&mut self) {
                self.0.lock().stopped |= std::thread::panicking();
                self.0.changed.notify_all();
            }
        }
        let _guard = StopOnPanic(self);
        while let Some((ticket, log)) = self.claim() {
            let lines_before = log.as_ref().and_then(|log| log.lines).unwrap_or(0);
            let read = self.read(ticket, log);
            let mut state = self.lock();
            state.reading -= 1;
            let outcome = match read {
                Ok((chunk, log)) => {
                    let layout = log.layout;
                    let file = log.name.clone();
                    state.gzips.extend(log.gzip().map(|gzip| (ticket.0, gzip.clone())));
                    state.idle.insert((ticket.0, ticket.1 + 1), log);
                    let output = state.spare_outputs.pop().unwrap_or_default();
                    self.wake(&state);
                    drop(state);
                    let mut piece =
                        Box::new(Piece { file, lines_before, output, ..Piece::default() });
                    work(&chunk, layout, &mut piece);
                    drop(chunk);
                    state = self.lock();
                    Outcome::Piece(piece)
                }
                Err(last) => {
                    state.gzips.remove(&ticket.0);
                    last
                }
            };
            self.deliver(state, ticket, outcome);
        }
    }

    /// The next chunk of a log, which is opened if need be; or else how the log ends.
    fn read(
        &self,
        ticket: Ticket,
        log: Option<Box<Log>>,
    ) -> std::result::Result<(Chunk, Box<Log>), Outcome> {
        let mut log = match log {
            Some(log) => log,
            None => {
                let opened =
                    Log::open(&self.files[ticket.0], &self.reading).map_err(Outcome::Failed)?;
                Box::new(opened.map_err(Outcome::NoLog)?)
            }
        };
        match log.next_chunk().map_err(Outcome::Failed)? {
            Some(chunk) => Ok((chunk, log)),
            None => Err(Outcome::End { layout: log.layout, digest: log.digest() }),
        }
    }

    /// The next chunk to read, and its log if that is open.
    fn claim(&self) -> Option<(Ticket, Option<Box<Log>>)> {
        let mut state = self.lock();
        while !state.stopped {
            if self.progress.is_cancelled() {
                state.error = Some(Error::Cancelled);
                state.stopped = true;
                break;
            }
            let unopened = (state.opened < self.files.len()).then_some((state.opened, 0));
            match state.idle.keys().next().copied().or(unopened) {
                Some(ticket) if state.backlog < MAX_BACKLOG || ticket == state.due => {
                    let log = state.idle.remove(&ticket);
                    state.opened += usize::from(log.is_none());
                    state.reading += 1;
                    return Some((ticket, log));
                }
                None if state.reading == 0 => break,
                None if let Some(work) = state.gzips.values().find_map(SharedGzip::claim) => {
                    drop(state);
                    work();
                    state = self.lock();
                }
                _ => {
                    state.sleepers += 1;
                    state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                    state.sleepers -= 1;
                }
            }
        }
        None
    }

    fn deliver<'q>(
        &'q self,
        mut state: MutexGuard<'q, State<'a>>,
        ticket: Ticket,
        outcome: Outcome,
    ) {
        state.backlog += outcome.weight();
        state.waiting.insert(ticket, outcome);
        if let Some(mut ledger) = state.ledger.take() {
            while let (due, false) = (state.due, state.stopped) {
                let Some(outcome) = state.waiting.remove(&due) else { break };
                let weight = outcome.weight();
                let is_end = !matches!(outcome, Outcome::Piece(_));
                drop(state);
                let entered = ledger.enter(&self.files[due.0], outcome);
                state = self.lock();
                state.backlog -= weight;
                state.due = if is_end { (due.0 + 1, 0) } else { (due.0, due.1 + 1) };
                match entered {
                    Ok(spare) => state.spare_outputs.extend(spare),
                    Err(error) => (state.error, state.stopped) = (Some(error), true),
                }
                self.wake(&state);
            }
            state.ledger = Some(ledger);
        }
        self.wake(&state);
    }

    pub fn finish(self) -> Result<Ledger<'a>> {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        state.error.map_or(Ok(state.ledger.expect("no thread is writing")), Err)
    }
}
