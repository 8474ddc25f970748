//! Some records of a log, with what the rules make of them.

use std::borrow::Cow;

use crate::classify::{CaseId, Evaluator};
use crate::engine::Lines;
use crate::input::{Detail, DetailReader, FactRows, Layout, LogFormat, Row, Time};
use crate::policy::{Decision, Facts};

/// Some thousands of records, which fit the CPU's cache together.
pub struct Batch<'a> {
    pub(crate) evaluator: &'a Evaluator<'a>,
    /// The text that `lines` refers to.
    pub(crate) urls: &'a [u8],
    pub(crate) lines: &'a Lines,
    /// For each line. Those that are [`CaseId::MALFORMED`] are already accounted for.
    pub(crate) cases: &'a [CaseId],
    /// A row for each line, or none for a plain list.
    pub(crate) rows: &'a [Row],
    pub(super) facts: &'a FactRows,
    pub(super) log: &'a [u8],
    /// The number of a plain list's first line in its chunk.
    pub(super) first_line: u32,
    /// Whether the crawler asks its rules about all such records, so that a fetch can be forbidden.
    pub(super) is_governed: bool,
    pub(super) details: &'a DetailReader,
    pub(crate) layout: &'a Layout,
    /// The log's name, and how many of its lines come before the chunk.
    pub(super) start: (&'a str, u64),
}

/// One record that holds a URL. A field is `None` if the log lacks it or it was not asked for.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    batch: &'a Batch<'a>,
    line: usize,
    pub(crate) case: CaseId,
}

impl<'a> Batch<'a> {
    /// The records in the order of the log, without the malformed ones.
    #[inline]
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        let cases = self.cases.iter().enumerate().filter(|(_, case)| **case != CaseId::MALFORMED);
        cases.map(|(line, &case)| Record { batch: self, line, case })
    }

    #[inline]
    pub(crate) fn url(&self, line: usize) -> &'a [u8] {
        self.urls[self.lines.span(line)].trim_ascii()
    }

    /// The record as the log has it.
    pub(crate) fn raw(&self, line: usize) -> &[u8] {
        match self.rows.get(line) {
            Some(Row { raw, .. })
                if !raw.is_empty() && self.layout.format != LogFormat::Parquet =>
            {
                &self.log[raw.start as usize..raw.end as usize]
            }
            _ => &self.urls[self.lines.span(line)],
        }
    }

    /// `None` if the log or the record lacks it.
    #[inline]
    pub(crate) fn detail(&self, line: usize, detail: Detail) -> Option<Cow<'a, [u8]>> {
        let raw = &self.rows.get(line)?.raw;
        self.details.get(&self.log[raw.start as usize..raw.end as usize], detail)
    }

    /// Counted from 0 in its chunk.
    pub(super) fn line_number(&self, line: usize) -> u32 {
        self.rows.get(line).map_or(self.first_line + line as u32, |row| row.line)
    }
}

impl<'a> Record<'a> {
    /// The URL as it was logged. It may hold a secret, which [`masked`](crate::masked) hides.
    #[inline]
    pub fn url(self) -> &'a [u8] {
        self.batch.url(self.line)
    }

    /// What the rules say.
    #[inline]
    pub fn decision(self) -> Decision {
        self.batch.evaluator.decisions(self.case)[0]
    }

    /// Its size in bytes.
    pub fn size(self) -> Option<u64> {
        self.row()?.size
    }

    /// Its status.
    pub fn status(self) -> Option<i32> {
        self.row()?.status
    }

    /// When it was logged.
    pub fn time(self) -> Option<Time> {
        self.row()?.time
    }

    /// How long the fetch took, in milliseconds.
    pub fn millis(self) -> Option<u32> {
        self.row()?.duration
    }

    /// Its hop path, its referrer and its other facts.
    pub fn facts(self) -> Facts<'a> {
        self.batch.facts.get(self.row().and_then(|row| row.facts))
    }

    #[inline]
    pub(crate) fn row(self) -> Option<&'a Row> {
        self.batch.rows.get(self.line)
    }

    pub(crate) fn detail(self, detail: Detail) -> Option<Cow<'a, [u8]>> {
        self.batch.detail(self.line, detail)
    }

    /// The log's name, and the line in it from 1. The line is right only if the job has asked for places.
    pub(crate) fn place(self) -> (&'a str, u64) {
        let (file, lines_before) = self.batch.start;
        (file, lines_before + u64::from(self.line_number()) + 1)
    }

    pub(super) fn line_number(self) -> u32 {
        self.batch.line_number(self.line)
    }
}
