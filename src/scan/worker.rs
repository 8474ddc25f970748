//! One thread's work on one chunk: records to cases, and cases to a visitor.

use super::accounts::{Accounts, MOST_SHOWN, Malformed, MissedHosts};
use crate::classify::{CompiledRules, Evaluator, MALFORMED};
use crate::engine::Lines;
use crate::error::Error;
use crate::input::{Batch, Crawler, Flaw, Layout, LogOptions, Packer, Requester, Row, Wanted};
use crate::policy::Source;
use crate::url;

/// A job's part in a scan. Each thread has its own.
pub(crate) trait Visitor: Send {
    fn wanted(&self) -> Wanted;

    fn visit(&mut self, batch: &Judged, evaluator: &Evaluator, out: &mut Vec<u8>);

    /// A line that names columns.
    fn header(&mut self, _line: &[u8], _out: &mut Vec<u8>) {}

    /// Settles all that is kept by case id, since the judge's cases are about to end.
    fn close_cases(&mut self, evaluator: &Evaluator);
}

/// Records with their cases. Those of case [`MALFORMED`] are already accounted for.
pub(crate) struct Judged<'a> {
    /// The text that `lines` refers to.
    pub urls: &'a [u8],
    pub lines: &'a Lines,
    /// A row for each line, or none for a plain list.
    pub rows: &'a [Row],
    pub log: &'a [u8],
}

impl Judged<'_> {
    #[inline]
    pub fn url(&self, line: usize) -> &[u8] {
        self.urls[self.lines.span(line)].trim_ascii()
    }

    /// The record as the log has it.
    pub fn raw(&self, line: usize) -> &[u8] {
        match self.rows.get(line) {
            Some(Row { raw, .. }) if !raw.is_empty() => {
                &self.log[raw.start as usize..raw.end as usize]
            }
            _ => &self.urls[self.lines.span(line)],
        }
    }
}

/// What one chunk gave. Its lines are counted from the chunk's start.
#[derive(Default)]
pub(crate) struct Piece {
    pub accounts: Accounts,
    pub lines: u32,
    pub output: Vec<u8>,
    /// The line, from 0, and the cause of an error.
    pub fault: Option<(u32, String)>,
    /// The first line whose verdict depends on a content source that nobody has stated.
    pub needs_source: Option<u32>,
    /// If the rules need one host: the first two that the chunk has, each with its line.
    pub hosts: Vec<(u32, String)>,
}

impl Piece {
    /// Says which file the chunk is of and how many lines come before it, and raises what it found.
    ///
    /// `only_host` is the first host of the whole scan.
    pub fn place(
        &mut self,
        file: &str,
        lines: u64,
        only_host: &mut Option<String>,
    ) -> crate::Result<()> {
        let place = |line: u32| lines + u64::from(line) + 1;
        // What the rules need is a matter of the options, and no fault of the log.
        let mut question = self.needs_source.map(|line| (line, ASK_FOR_SOURCE.to_owned()));
        for (line, host) in self.hosts.drain(..) {
            let first = only_host.get_or_insert_with(|| host.clone());
            if *first != host && question.as_ref().is_none_or(|(earlier, _)| line < *earlier) {
                let fix = format!("say which the file is of, as in --base https://{first}");
                question = Some((
                    line,
                    format!(
                        "a robots.txt is of one host, but the logs have {first} and {host}: {fix}"
                    ),
                ));
            }
        }
        if let Some((line, question)) = question {
            return Err(Error::Usage(format!("{file}:{}: {question}", place(line))));
        } else if let Some((line, cause)) = self.fault.take() {
            return Err(Error::invalid(file, Some(place(line)), cause));
        }
        for record in &mut self.accounts.malformed_records {
            record.source = Source { file: file.into(), line: lines + record.source.line };
        }
        Ok(())
    }
}

pub(crate) struct Worker<'p, V> {
    evaluator: Evaluator<'p>,
    options: &'p LogOptions,
    crawler: Option<Crawler>,
    /// Whether some URL has been on the host of a robots file, or none needs to be.
    has_seen_host: bool,
    lines: Lines,
    pub visitor: V,
}

impl<'p, V: Visitor> Worker<'p, V> {
    pub fn new(compiled: &'p CompiledRules, options: &'p LogOptions, visitor: V) -> Worker<'p, V> {
        let by_name = || compiled.agent.as_deref().map(Crawler::by_name);
        Worker {
            evaluator: Evaluator::new(compiled),
            options,
            crawler: options.visitor.as_deref().map(Crawler::by_text).or_else(by_name),
            has_seen_host: compiled.robots_hosts.is_empty(),
            lines: Lines::default(),
            visitor,
        }
    }

    /// Takes the records that `produce` gives to a packer.
    pub fn read(
        &mut self,
        layout: Layout,
        piece: &mut Piece,
        produce: impl FnOnce(&mut Packer) -> Result<(), String>,
    ) {
        let (options, wanted) = (self.options, self.visitor.wanted());
        let crawler = self.crawler.take();
        let mut sink = |batch: Batch| match batch {
            Batch::List { urls, first_line } => {
                self.take(urls, &[], b"", first_line, layout, piece)
            }
            Batch::Rows { urls, rows, log } => self.take(urls, rows, log, 0, layout, piece),
            Batch::Header(line) => {
                self.visitor.header(line, &mut piece.output);
                0
            }
        };
        let mut packer = Packer::new(options, crawler.as_ref(), wanted, &mut sink);
        let produced = produce(&mut packer);
        let Packer { lines, filtered, unreadable, ambiguous_dates, .. } = packer;
        self.crawler = crawler;
        piece.accounts.ambiguous_dates += ambiguous_dates;
        piece.fault = piece.fault.take().or(produced.err().map(|cause| (lines, cause)));
        piece.lines += lines;
        piece.accounts.filtered += filtered;
        piece.accounts.unreadable_fields += unreadable;
    }

    /// Returns how many lines `urls` had.
    fn take(
        &mut self,
        mut urls: &[u8],
        all_rows: &[Row],
        log: &[u8],
        first_line: u32,
        layout: Layout,
        piece: &mut Piece,
    ) -> u32 {
        let mut taken = 0;
        while !urls.is_empty() {
            if self.evaluator.is_full() {
                self.visitor.close_cases(&self.evaluator);
                self.evaluator = Evaluator::new(self.evaluator.compiled);
            }
            let rows = all_rows.get(taken..).unwrap_or_default();
            let hop_path = |line: usize| {
                rows.get(line)?
                    .hop_path
                    .as_ref()
                    .map(|at| log[at.start as usize..at.end as usize].trim_ascii())
            };
            self.evaluator.match_batch(urls, hop_path, &mut self.lines);
            let rows = rows.get(..self.lines.len()).unwrap_or_default();
            let batch = Judged { urls, lines: &self.lines, rows, log };
            let line_number = |line: usize| {
                rows.get(line).map_or(first_line + (taken + line) as u32, |row| row.line)
            };
            account(&batch, line_number, &mut piece.accounts);
            if layout.from_sharepoint
                && self.evaluator.compiled.assumes_web_source
                && piece.needs_source.is_none()
            {
                let complex = (0..self.lines.len()).find(|&line| {
                    self.lines.sets[line] != MALFORMED && batch.url(line).contains(&b'?')
                });
                piece.needs_source = complex.map(line_number);
            }
            if layout.is_of_server && self.visitor.wanted().fields {
                count_requests(&batch, &mut piece.accounts);
            }
            if !self.has_seen_host {
                self.has_seen_host = look_for_robots_host(
                    &batch,
                    self.evaluator.compiled,
                    &mut piece.accounts.missed_hosts,
                );
            }
            if self.evaluator.compiled.needs_one_host {
                note_hosts(&batch, line_number, &mut piece.hosts);
            }
            self.visitor.visit(&batch, &self.evaluator, &mut piece.output);
            taken += self.lines.len();
            urls = &urls[self.lines.text_len()..];
        }
        taken as u32
    }

    pub fn finish(mut self) -> V {
        self.visitor.close_cases(&self.evaluator);
        self.visitor
    }
}

const ASK_FOR_SOURCE: &str = "this SharePoint crawl log holds a URL with `?`, whose verdict depends on the kind of content source: \
     pass --content-source sharepoint for SharePoint sites, or --content-source web for web sites";

fn count_requests(batch: &Judged, accounts: &mut Accounts) {
    let rows = batch.rows.iter().zip(&batch.lines.sets);
    for (row, _) in rows.filter(|(_, case)| **case != MALFORMED) {
        match row.requester {
            Requester::Crawler => accounts.requests.crawler += 1,
            Requester::Other => accounts.requests.others += 1,
            Requester::Anyone => accounts.requests.unattributed += 1,
        }
    }
}

/// Whether some URL is on a robots file's host. If none is, `missed` gets the first host by the alphabet.
fn look_for_robots_host(
    batch: &Judged,
    compiled: &CompiledRules,
    missed: &mut Option<MissedHosts>,
) -> bool {
    let mut last_server = None;
    for line in (0..batch.lines.len()).filter(|&line| batch.lines.sets[line] != MALFORMED) {
        let server = url::server(batch.url(line));
        if last_server.replace(server) == Some(server) {
            continue;
        } else if compiled.is_on_robots_host(batch.url(line)) {
            *missed = None;
            return true;
        }
        let found = url::host_name(server);
        if missed.as_ref().is_none_or(|missed| found < missed.found) {
            let wanted = compiled.robots_hosts.first().cloned().unwrap_or_default();
            *missed = Some(MissedHosts { wanted, in_folder: compiled.has_robots_folder, found });
        }
    }
    false
}

fn note_hosts(batch: &Judged, line_number: impl Fn(usize) -> u32, hosts: &mut Vec<(u32, String)>) {
    for line in (0..batch.lines.len()).filter(|&line| batch.lines.sets[line] != MALFORMED) {
        let url = batch.url(line);
        let Some(range) =
            url::authority(url).filter(|_| url.starts_with(b"http") || url::is_on_server(url))
        else {
            continue;
        };
        let authority = &url[range];
        if hosts.len() < 2
            && !hosts
                .iter()
                .any(|(_, host)| host.as_bytes().eq_ignore_ascii_case(url::host(authority)))
        {
            hosts.push((line_number(line), url::host_name(authority)));
        }
    }
}

fn account(batch: &Judged, line_number: impl Fn(usize) -> u32, accounts: &mut Accounts) {
    let cases = &batch.lines.sets;
    let rejected = cases.iter().filter(|&&case| case == MALFORMED).count();
    accounts.urls += (cases.len() - rejected) as u64;
    // A blank line of a list is no record.
    let is_malformed = |&line: &usize| {
        cases[line] == MALFORMED && !(batch.rows.is_empty() && batch.url(line).is_empty())
    };
    for line in (0..if rejected > 0 { cases.len() } else { 0 }).filter(is_malformed) {
        accounts.malformed += 1;
        let cause = batch
            .rows
            .get(line)
            .and_then(|row| row.flaw)
            .unwrap_or_else(|| Flaw::of(batch.url(line)));
        accounts.comments += u64::from(cause == Flaw::Comment);
        if accounts.malformed_records.len() < MOST_SHOWN {
            let source = Source { file: "".into(), line: u64::from(line_number(line)) + 1 };
            accounts.malformed_records.push(Malformed {
                source,
                cause,
                text: cause.words().to_owned(),
            });
        }
    }
}
