//! The library's front door: compiled rules, and the jobs that they can do.

use std::io::Write;
use std::path::PathBuf;

use super::rows::{RowFormat, RowStyle, RowWriter};
use crate::classify::CompiledRules;
use crate::dialects::Rules;
use crate::engine::Tuning;
use crate::error::{Error, Result};
use crate::jobs::{self, AuditOptions, Check, DiffOptions, Explanation, PlanOptions, Run};
use crate::policy::{RuleBook, RuleId, Verdict};
use crate::proof;
use crate::scan::{self, Accounts, Classifier, Logs, ScanOptions};

/// A compiled rule set. Any number of threads can share it.
pub struct Sieve {
    rules: Rules,
    compiled: CompiledRules,
}

impl Sieve {
    /// Compiles the rules.
    pub fn new(rules: Rules) -> Sieve {
        Sieve::tuned(rules, Tuning::default())
    }

    /// Compiles the rules with some optimisations off, for tests and measurements.
    pub fn tuned(rules: Rules, tuning: Tuning) -> Sieve {
        Sieve { compiled: CompiledRules::new(&[&rules], tuning), rules }
    }

    /// The rules that it was compiled from.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The rules as reports describe them.
    pub fn book(&self) -> &RuleBook {
        &self.rules.book
    }

    /// Every rule that matches a URL, and which one wins. It is an error if the text is no URL.
    pub fn explain(&self, url: &str) -> Result<Explanation> {
        jobs::explain(&self.compiled, &self.rules, url)
    }

    /// Something that classifies URLs in memory.
    pub fn classifier(&self) -> Classifier<'_> {
        Classifier::new(&self.compiled)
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
        if format == RowFormat::Csv {
            out.write_all(b"verdict,rule,url\n").map_err(Error::Output)?;
        }
        // A chunk's rows should still be in the cache when they are written.
        let options =
            ScanOptions { chunk_bytes: options.chunk_bytes.min(2 << 20), ..options.clone() };
        Ok(scan::run(
            &self.compiled,
            Logs::Files(logs),
            &options,
            || RowWriter::new(RowStyle { format, only }),
            out,
        )?
        .0)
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

    /// Settles each rule for all URLs, and looks for common mistakes.
    pub fn check(&self) -> Check {
        Check::new(
            &self.rules.book,
            proof::findings(&self.compiled, &self.rules),
            crate::lint::lints(&self.compiled, &self.rules),
        )
    }

    /// The rule file without the rules that `check` found can go, and those rules.
    ///
    /// It is proved equivalent, under any [`Finding::condition`](crate::Finding::condition) of those rules.
    pub fn prune(&self, check: &Check) -> Result<(Vec<u8>, Vec<RuleId>)> {
        proof::pruned(
            &self.rules,
            &check.rules.iter().map(|rule| &rule.finding).collect::<Vec<_>>(),
        )
    }
}

/// An old and a new rule set, compiled together so that one pass over a log serves both.
pub struct Change<'r> {
    sets: [&'r Rules; 2],
    compiled: CompiledRules,
}

impl<'r> Change<'r> {
    /// Compiles both. They may be of different dialects.
    pub fn new(old: &'r Rules, new: &'r Rules) -> Change<'r> {
        Change { sets: [old, new], compiled: CompiledRules::new(&[old, new], Tuning::default()) }
    }

    /// What the change does to the logs' URLs, which may be none, and to all URLs.
    pub fn diff<'a>(
        &self,
        logs: impl Into<Logs<'a>>,
        diff: &DiffOptions,
        options: &ScanOptions,
    ) -> Result<Run> {
        Run::diff(&self.compiled, self.sets, logs.into(), diff, options)
    }
}
