//! What one chunk of a log gave, before the chunks are put back in order.

use std::sync::Arc;

use super::accounts::Accounts;
use crate::dialects::{Sites, Source};
use crate::error::{Error, Result};
use crate::input::ReadError;

/// Its lines are counted from 0 at the chunk's start.
#[derive(Default)]
pub(super) struct Piece {
    pub file: Arc<str>,
    /// The lines of that file before the chunk, if the job wants to know.
    pub lines_before: u64,
    pub accounts: Accounts,
    pub lines: u32,
    pub output: Vec<u8>,
    /// The line at which reading stopped, and why.
    pub fault: Option<(u32, ReadError)>,
    /// The first line whose verdict depends on an option that nobody has given, and what to ask.
    pub question: Option<(u32, &'static str)>,
    /// If the rules need one host: the first two that the chunk has, each with its line.
    pub hosts: Vec<(u32, String)>,
}

impl Piece {
    /// Says which file the chunk is of and how many lines come before it, and raises what it found.
    ///
    /// `only_host` is the first host of the whole scan.
    pub fn place(&mut self, file: &str, lines: u64, only_host: &mut Option<String>) -> Result<()> {
        let place = |line: u32| lines + u64::from(line) + 1;
        // What the rules need is a matter of the options, and no fault of the log.
        let mut question = self.question.map(|(line, question)| (line, question.to_owned()));
        for (line, host) in self.hosts.drain(..) {
            let first = only_host.get_or_insert_with(|| host.clone());
            if *first != host && question.as_ref().is_none_or(|(earlier, _)| line < *earlier) {
                question = Some((line, Sites::question(first, &host)));
            }
        }
        if let Some((line, question)) = question {
            return Err(Error::Usage(format!("{file}:{}: {question}", place(line))));
        } else if let Some((line, cause)) = self.fault.take() {
            return Err(Error::invalid(file, Some(place(line)), cause.to_string()));
        }
        for record in &mut self.accounts.malformed_records {
            record.source = Source { file: file.into(), line: lines + record.source.line };
        }
        Ok(())
    }
}
