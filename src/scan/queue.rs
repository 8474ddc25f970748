//! Hands chunks to threads, and takes their results back in input order.
//!
//! A thread takes the earliest log that is free, or else opens the next. So one compressed log is
//! decompressed by one thread while another matches, and several are decompressed at once.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::Accounts;
use super::worker::Piece;
use crate::error::{Error, Result};
use crate::input::{self, Chunk, Layout, Log, Reading};

/// The bytes of results that may wait for earlier ones.
const MAX_BACKLOG: usize = 64 << 20;

/// A file, and a chunk of it.
type Ticket = (usize, u64);

enum Outcome {
    Piece(Box<Piece>),
    End { layout: Layout, digest: Option<u128> },
    Failed(Error),
}

impl Outcome {
    fn weight(&self) -> usize {
        1024 + if let Outcome::Piece(piece) = self { piece.output.len() } else { 0 }
    }
}

pub(super) struct Queue<'a> {
    files: &'a [PathBuf],
    reading: Reading<'a>,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

struct State<'a> {
    opened: usize,
    /// The open logs that no thread is reading, by the ticket of their next chunk.
    idle: BTreeMap<Ticket, Box<Log>>,
    /// How many threads are reading a log.
    reading: usize,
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

/// Receives the outcomes in input order.
struct Ledger<'a> {
    out: &'a mut (dyn Write + Send),
    total: Accounts,
    file: Accounts,
    lines: u64,
    only_host: Option<String>,
}

impl<'a> Queue<'a> {
    pub fn new(
        files: &'a [PathBuf],
        reading: Reading<'a>,
        out: &'a mut (dyn Write + Send),
    ) -> Queue<'a> {
        let state = State {
            opened: 0,
            idle: BTreeMap::new(),
            reading: 0,
            waiting: BTreeMap::new(),
            backlog: 0,
            due: (0, 0),
            ledger: Some(Ledger {
                out,
                total: Accounts::default(),
                file: Accounts::default(),
                lines: 0,
                only_host: None,
            }),
            spare_outputs: Vec::new(),
            error: None,
            stopped: false,
            sleepers: 0,
        };
        Queue { files, reading, state: Mutex::new(state), changed: Condvar::new() }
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
            let log = log
                .map_or_else(|| Log::open(&self.files[ticket.0], &self.reading).map(Box::new), Ok);
            let read = log.and_then(|mut log| Ok((log.next_chunk()?, log)));
            let mut state = self.lock();
            state.reading -= 1;
            let outcome = match read {
                Ok((Some(chunk), log)) => {
                    let layout = log.layout;
                    state.idle.insert((ticket.0, ticket.1 + 1), log);
                    let output = state.spare_outputs.pop().unwrap_or_default();
                    self.wake(&state);
                    drop(state);
                    let mut piece = Box::new(Piece { output, ..Piece::default() });
                    work(&chunk, layout, &mut piece);
                    drop(chunk);
                    state = self.lock();
                    Outcome::Piece(piece)
                }
                Ok((None, log)) => Outcome::End { layout: log.layout, digest: log.digest() },
                Err(error) => Outcome::Failed(error),
            };
            self.deliver(state, ticket, outcome);
        }
    }

    /// The next chunk to read, and its log if that is open.
    fn claim(&self) -> Option<(Ticket, Option<Box<Log>>)> {
        let mut state = self.lock();
        while !state.stopped {
            let unopened = (state.opened < self.files.len()).then_some((state.opened, 0));
            match state.idle.keys().next().copied().or(unopened) {
                Some(ticket) if state.backlog < MAX_BACKLOG || ticket == state.due => {
                    let log = state.idle.remove(&ticket);
                    state.opened += usize::from(log.is_none());
                    state.reading += 1;
                    return Some((ticket, log));
                }
                None if state.reading == 0 => break,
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
                let (weight, is_end) = (outcome.weight(), matches!(outcome, Outcome::End { .. }));
                drop(state);
                let entered = ledger.enter(&input::name(&self.files[due.0]), outcome);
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

    pub fn finish(self) -> Result<Accounts> {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        state.error.map_or(Ok(state.ledger.map(|ledger| ledger.total).unwrap_or_default()), Err)
    }
}

impl Ledger<'_> {
    /// Returns the emptied output buffer of a piece.
    fn enter(&mut self, name: &str, outcome: Outcome) -> Result<Option<Vec<u8>>> {
        match outcome {
            Outcome::Failed(error) => Err(error),
            Outcome::Piece(mut piece) => {
                piece.place(name, self.lines, &mut self.only_host)?;
                self.lines += u64::from(piece.lines);
                self.file.merge(piece.accounts);
                self.out.write_all(&piece.output).map_err(Error::Output)?;
                piece.output.clear();
                Ok(Some(piece.output))
            }
            Outcome::End { layout, digest } => {
                let mut file = std::mem::take(&mut self.file);
                if let (0, Some(first)) =
                    (file.urls + file.filtered, file.malformed_records.first())
                {
                    let error = Error::invalid(
                        name,
                        Some(first.source.line),
                        why_unusable(&first.text, layout),
                    );
                    return Err(error.showing(&first.text, 0..first.text.len()));
                }
                if file.records() > 0 {
                    file.formats.insert(layout.format);
                    (file.shows_fetches, file.stored_sizes) =
                        (layout.shows_fetches, layout.stored_sizes);
                    file.inputs
                        .extend(digest.map(|digest| (format!("{digest:032x}"), name.to_owned())));
                }
                (file.files, self.lines) = (1, 0);
                self.total.merge(file);
                Ok(None)
            }
        }
    }
}

fn why_unusable(first: &str, layout: Layout) -> String {
    let host = first.split('/').next().unwrap_or_default();
    let cause = if first.contains('\0') {
        "it is binary, or UTF-16 without a byte-order mark"
    } else if first.starts_with('/') {
        "it has paths but no host: give the site with --base, as in --base https://www.example.org"
    } else if host.contains('.') && !host.contains(' ') {
        "its addresses have no scheme: give one with --base, as in --base https://"
    } else {
        "name its format with --input, or its column with --url-column"
    };
    format!("no record of this log ({}) holds a URL; {cause}", layout.format)
}
