//! The library's front door: compiled rules, and the jobs that they can do.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::audit::AuditOptions;
use super::check::Check;
use super::engine_plan::EnginePlan;
use super::explain::{Explanation, explain};
use super::fix::{Fix, fix};
use super::plan::PlanOptions;
use super::rows::{Column, ColumnWriter, RowFormat, RowStyle, RowWriter};
use super::run::Run;
use super::traps::Traps;
use crate::classify::{CachePool, CompiledRules};
use crate::dialects::{RuleBook, Rules, SeedRedirect};
use crate::engine::Tuning;
use crate::error::{Error, Result};
use crate::input::Fields;
use crate::lint::lints;
use crate::policy::{Decision, Facts, RuleId, Verdict};
use crate::proof;
use crate::scan::{
    self, Accounts, Aggregate, Classifier, Consumer, LogSet, Logs, Restart, ScanOptions,
};

/// A compiled rule set. It borrows nothing, and any number of threads can share it.
pub struct Sieve {
    rules: Rules,
    compiled: CompiledRules,
    pool: CachePool,
}

impl Sieve {
    /// Compiles the rules.
    pub fn new(rules: Rules) -> Sieve {
        Sieve::tuned(rules, Tuning::default())
    }

    /// Compiles the rules with some optimisations off, for tests and measurements.
    pub fn tuned(rules: Rules, tuning: Tuning) -> Sieve {
        Sieve { compiled: CompiledRules::new(&[&rules], tuning), rules, pool: CachePool::default() }
    }

    /// The rules that it was compiled from.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The rules as reports describe them.
    pub fn book(&self) -> &RuleBook {
        &self.rules.book
    }

    /// What the rules say of one URL, or `None` if the text is no URL.
    ///
    /// ```
    /// use crawlsieve::{RuleOptions, Rules, Sieve, Verdict};
    ///
    /// let sieve = Sieve::new(Rules::parse("regex-urlfilter.txt", "-\\.pdf$\n+.\n", &RuleOptions::default())?);
    /// let decision = sieve.decide("https://example.org/a.pdf").unwrap();
    /// assert_eq!((decision.verdict, decision.rule), (Verdict::Exclude, Some(1)));
    /// # Ok::<(), crawlsieve::Error>(())
    /// ```
    ///
    /// Any thread can call it, and none waits for another. Each builds the states that its URLs need,
    /// and once it has them a call allocates nothing. The exceptions are a URL that must be backtracked
    /// on, one that is not UTF-8, and a host that must be put into Punycode.
    #[inline]
    pub fn decide(&self, url: impl AsRef<[u8]>) -> Option<Decision> {
        self.decide_bytes(url.as_ref(), Facts::default())
    }

    /// The same for a URL of which more is known, such as its hop path.
    #[inline]
    pub fn decide_with(&self, url: impl AsRef<[u8]>, facts: Facts) -> Option<Decision> {
        self.decide_bytes(url.as_ref(), facts)
    }

    fn decide_bytes(&self, url: &[u8], facts: Facts) -> Option<Decision> {
        self.pool.with(&self.compiled, |evaluator| evaluator.decide(url, facts))
    }

    /// Every rule that matches a URL, and which one wins. It is an error if the text is no URL.
    pub fn explain(&self, url: &str) -> Result<Explanation> {
        self.pool.with(&self.compiled, |evaluator| {
            explain(evaluator, &self.rules, url, Facts::default())
        })
    }

    /// The same for some URLs as the logs have them: with their hop paths, and their referrers back to the seed.
    pub fn explain_logged(
        &self,
        urls: &[String],
        logs: &[PathBuf],
        options: &ScanOptions,
    ) -> Result<Vec<Explanation>> {
        super::trail::explain_logged(&self.compiled, &self.rules, urls, logs, options)
    }

    /// The redirects from seeds in these logs, as lines for a list of seeds that each name their referrer.
    ///
    /// With [`RuleOptions::seeds`](crate::RuleOptions::seeds), the parts of a crawl can then be read apart.
    pub fn added_seeds(&self, logs: &[PathBuf], options: &ScanOptions) -> Result<Vec<String>> {
        if !self.compiled.premises.follows_seed_redirects {
            return Err(self.rules.file.whole_error("no redirect can widen these rules: that takes a Heritrix job with seeds, and a rule that makes prefixes of them"));
        }
        let options = ScanOptions { keep_going: false, ..options.clone() };
        let set = LogSet::open(&self.compiled, logs, &options, Fields::NONE, false)?;
        Ok(set.redirects()?.iter().map(SeedRedirect::to_line).collect())
    }

    /// Something that classifies many URLs in memory, several times as fast as [`Sieve::decide`] does.
    pub fn classifier(&self) -> Classifier<'_> {
        Classifier::new(&self.compiled, &self.pool)
    }

    /// Writes a row for each URL of the logs, in their order. If `only` is not empty, just for those verdicts.
    pub fn classify(
        &self,
        logs: &[PathBuf],
        format: RowFormat,
        only: &[Verdict],
        options: &ScanOptions,
        out: &mut (dyn Write + Send),
    ) -> Result<Accounts> {
        #[cfg(feature = "parquet")]
        if format == RowFormat::Parquet {
            let columns = [Column::Verdict, Column::Rule, Column::Url];
            return self.classify_columns(logs, &columns, format, only, options, out);
        }
        if format == RowFormat::Csv {
            out.write_all(b"verdict,rule,url\n").map_err(Error::Output)?;
        }
        self.write_rows(logs, options, || RowWriter::new(RowStyle { format, only }), out)
    }

    /// The same with these columns. A cell is empty where the log lacks its field.
    pub fn classify_columns(
        &self,
        logs: &[PathBuf],
        columns: &[Column],
        format: RowFormat,
        only: &[Verdict],
        options: &ScanOptions,
        out: &mut (dyn Write + Send),
    ) -> Result<Accounts> {
        let has_repeat = (0..columns.len()).any(|at| columns[..at].contains(&columns[at]));
        if columns.is_empty() || has_repeat || format == RowFormat::Lines {
            return Err(Error::Usage(
                "name one column or more, each once, and a format that has columns".to_owned(),
            ));
        }
        let writer = || ColumnWriter::new(RowStyle { format, only }, columns, self.book());
        #[cfg(feature = "parquet")]
        if format == RowFormat::Parquet {
            let mut file = super::rows::ParquetRows::new(columns, out).map_err(Error::Output)?;
            let accounts = self.write_rows(logs, options, writer, &mut file)?;
            return file.finish().map(|()| accounts).map_err(Error::Output);
        }
        if format == RowFormat::Csv {
            let names = Vec::from_iter(columns.iter().map(|column| column.name()));
            writeln!(out, "{}", names.join(",")).map_err(Error::Output)?;
        }
        self.write_rows(logs, options, writer, out)
    }

    fn write_rows<C: Consumer>(
        &self,
        logs: &[PathBuf],
        options: &ScanOptions,
        writer: impl Fn() -> C + Sync,
        out: &mut (dyn Write + Send),
    ) -> Result<Accounts> {
        // A chunk's rows should still be in the cache when they are written.
        let options =
            ScanOptions { chunk_bytes: options.chunk_bytes.min(2 << 20), ..options.clone() };
        Ok(scan::run(&self.compiled, Logs::Files(logs), &options, Restart::Never, writer, out)?.0)
    }

    /// Counts something of your own in the logs. `empty` makes an aggregate for each thread.
    pub fn aggregate<'a, A: Aggregate>(
        &self,
        logs: impl Into<Logs<'a>>,
        options: &ScanOptions,
        empty: impl Fn() -> A + Sync,
    ) -> Result<(Accounts, A)> {
        scan::aggregate(&self.compiled, logs.into(), options, Restart::Never, empty)
    }

    /// Counts what each rule does in the logs.
    pub fn audit<'a>(
        &self,
        logs: impl Into<Logs<'a>>,
        audit: &AuditOptions,
        options: &ScanOptions,
    ) -> Result<Run> {
        Run::audit(&self.compiled, &self.rules, logs.into(), audit, options)
    }

    /// Sizes a re-crawl of the logs' URLs.
    pub fn plan<'a>(
        &self,
        logs: impl Into<Logs<'a>>,
        plan: &PlanOptions,
        options: &ScanOptions,
    ) -> Result<Run> {
        Run::plan(&self.compiled, &self.rules, logs.into(), plan, options)
    }

    /// Finds the traps among the URLs that the rules let in. It reads the logs twice, so a pipe is copied to a temporary file.
    pub fn traps<'a>(&self, logs: impl Into<Logs<'a>>, options: &ScanOptions) -> Result<Traps> {
        Traps::find(&self.compiled, &self.rules, logs.into(), options)
    }

    /// Settles each rule for all URLs, and looks for common mistakes.
    pub fn check(&self) -> Check {
        let conclusions = proof::conclusions(&self.compiled, &self.rules);
        Check::new(&self.rules, conclusions, lints(&self.compiled, &self.rules))
    }

    /// The rule file without the rules that `check` found can go, and those rules.
    ///
    /// It is proved equivalent, under any [`Finding::condition`](crate::Finding::condition) of those rules.
    pub fn prune(&self, check: &Check) -> Result<(Vec<u8>, Vec<RuleId>)> {
        let can_go: Vec<_> = check.rules.rows().map(|rule| rule.finding.can_go()).collect();
        proof::pruned(&self.rules, &can_go)
    }

    /// The rule file with the mistakes repaired whose cure is plain, and what that changes.
    ///
    /// Nothing is written. `name` is what the result calls the repaired file.
    pub fn fix(&self, name: impl AsRef<Path>) -> Result<Fix> {
        fix(self, name.as_ref())
    }

    pub(super) fn compiled(&self) -> &CompiledRules {
        &self.compiled
    }

    /// How each pattern is matched, and how many lines each stage has seen in the scans so far.
    pub fn engine_plan(&self) -> EnginePlan {
        EnginePlan::new(&self.compiled, &self.rules)
    }
}
