//! One thread's work on one chunk: records to cases, and cases to a consumer.

use super::accounts::{Accounts, MOST_SHOWN, Malformed};
use super::aggregate::Consumer;
use super::batch::{Batch, Record};
use super::piece::Piece;
use super::premises::PremiseChecker;
use crate::classify::{CaseId, Evaluator};
use crate::dialects::Source;
use crate::input::{
    Crawler, DetailReader, FactRows, Fields, Flaw, Layout, LogOptions, Packer, RawBatch, ReadError,
    Requester, Row,
};

pub(super) struct Worker<'p, C> {
    pub evaluator: Evaluator<'p>,
    pub consumer: C,
    options: &'p LogOptions,
    crawler: Option<Crawler>,
    checker: PremiseChecker<'p>,
}

impl<'p, C: Consumer> Worker<'p, C> {
    pub fn new(evaluator: Evaluator<'p>, options: &'p LogOptions, consumer: C) -> Worker<'p, C> {
        let compiled = evaluator.compiled;
        let by_name = || compiled.options.agent.as_deref().map(Crawler::by_name);
        Worker {
            evaluator,
            consumer,
            options,
            crawler: options.visitor.as_deref().map(Crawler::by_text).or_else(by_name),
            checker: PremiseChecker::new(&compiled.premises),
        }
    }

    /// Takes the records that `produce` gives to a packer.
    pub fn read(
        &mut self,
        layout: Layout,
        piece: &mut Piece,
        produce: impl FnOnce(&mut Packer) -> std::result::Result<(), ReadError>,
    ) {
        let options = self.options;
        let compiled = self.evaluator.compiled;
        let wanted = self.consumer.wanted().union(Fields {
            hop_path: compiled.facts.reads_records(),
            other_facts: compiled.facts.reads_other_facts(),
            seed_redirects: compiled.premises.follows_seed_redirects,
            ..Fields::NONE
        });
        let crawler = self.crawler.take();
        let mut sink = |batch: RawBatch| match batch {
            RawBatch::List { urls, first_line } => self.take(
                urls,
                (&[], &FactRows::default(), b"", &DetailReader::None),
                first_line,
                layout,
                piece,
            ),
            RawBatch::Rows { urls, rows, facts, log, details } => {
                self.take(urls, (rows, facts, log, details), 0, layout, piece)
            }
            RawBatch::Header(line) => {
                self.consumer.header(line, &mut piece.output);
                0
            }
        };
        let mut packer = Packer::new(
            options,
            crawler.as_ref(),
            wanted,
            &compiled.premises.silent_classes,
            &mut sink,
        );
        let produced = produce(&mut packer);
        let Packer {
            lines,
            filtered,
            unreadable,
            ambiguous_dates,
            failed_items,
            mut seed_redirects,
            ..
        } = packer;
        self.crawler = crawler;
        if let Err(cause) = produced {
            piece.fault.get_or_insert((lines, cause));
        }
        piece.lines += lines;
        piece.accounts.seed_redirects.append(&mut seed_redirects);
        piece.accounts.failed_items += failed_items;
        piece.accounts.filtered += filtered;
        piece.accounts.unreadable_fields += unreadable;
        piece.accounts.ambiguous_dates += ambiguous_dates;
    }

    /// Returns how many lines `urls` had.
    fn take(
        &mut self,
        mut urls: &[u8],
        (all_rows, facts, log, details): (&[Row], &FactRows, &[u8], &DetailReader),
        first_line: u32,
        layout: Layout,
        piece: &mut Piece,
    ) -> u32 {
        let mut taken = 0;
        let file = piece.file.clone();
        let is_governed =
            layout.lists_pages || !self.evaluator.compiled.premises.governs_pages_only;
        piece.accounts.has_resources |= layout.shows_fetches && !is_governed;
        while !urls.is_empty() {
            let rows = all_rows.get(taken..).unwrap_or_default();
            piece.accounts.lacks_facts |= self
                .evaluator
                .match_batch(urls, |line| facts.get(rows.get(line).and_then(|row| row.facts)));
            let lines = self.evaluator.lines();
            let batch = Batch {
                evaluator: &self.evaluator,
                urls,
                lines,
                cases: self.evaluator.cases(),
                rows: rows.get(..lines.len()).unwrap_or_default(),
                facts,
                log,
                first_line: first_line + taken as u32,
                is_governed,
                details,
                layout: &layout,
                start: (&file, piece.lines_before),
            };
            count_records(&batch, &mut piece.accounts);
            if layout.is_of_server && self.consumer.wanted().basic {
                count_requests(&batch, &mut piece.accounts);
            }
            self.checker.check(&batch, layout, piece);
            self.consumer.take(&batch, &mut piece.output);
            taken += lines.len();
            urls = &urls[lines.text_len()..];
        }
        taken as u32
    }
}

fn count_requests(batch: &Batch, accounts: &mut Accounts) {
    for row in batch.records().filter_map(Record::row) {
        match row.requester {
            Requester::Crawler => accounts.requests.crawler += 1,
            Requester::Other => accounts.requests.others += 1,
            Requester::Anyone => accounts.requests.unattributed += 1,
        }
    }
}

fn count_records(batch: &Batch, accounts: &mut Accounts) {
    let rejected = batch.cases.iter().filter(|&&case| case == CaseId::MALFORMED).count();
    accounts.urls += (batch.cases.len() - rejected) as u64;
    if rejected == 0 {
        return;
    }
    for (line, &case) in batch.cases.iter().enumerate() {
        let is_blank_line_of_list = || batch.rows.is_empty() && batch.url(line).is_empty();
        if case != CaseId::MALFORMED || is_blank_line_of_list() {
            continue;
        }
        let known = batch.rows.get(line).and_then(|row| row.flaw);
        let cause = known.unwrap_or_else(|| Flaw::of(batch.url(line)));
        accounts.malformed += 1;
        accounts.comments += u64::from(cause == Flaw::Comment);
        if accounts.malformed_records.len() < MOST_SHOWN {
            let source = Source { file: "".into(), line: u64::from(batch.line_number(line)) + 1 };
            accounts.malformed_records.push(Malformed {
                source,
                cause,
                text: cause.words().to_owned(),
            });
        }
    }
}
