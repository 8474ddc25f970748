//! A finished scan, with all that its report needs. Runs of the same job merge.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::audit::{Audit, AuditFacts, AuditOptions};
use super::diff::{AudienceRun, Diff, DiffFacts, DiffOptions, GateFailure};
use super::plan::{Plan, PlanFacts, PlanOptions};
use super::totals::Input;
use crate::classify::{AddedSeeds, CompiledRules};
use crate::dialects::{Audience, RuleBook, Rules, changed_readings, on_one_site};
use crate::engine::Tuning;
use crate::error::{Error, Result};
use crate::input::LogOptions;
use crate::proof::{self, Conclusions};
use crate::scan::{
    self, Accounts, Aggregate, Census, DecisionCounter, GroupCounter, Groups, HostCounter, Logs,
    ResponseCounter, Restart, ScanOptions, Scope, SharedCensus, Tally, Threads,
};

/// What an audit, a diff or a plan found, before it is made into a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    /// One, or for a diff the old and the new.
    pub(super) books: Vec<Arc<RuleBook>>,
    /// The options that choose or change records.
    pub(super) filters: LogOptions,
    pub(super) accounts: Accounts,
    /// The hash and the name of each log.
    #[serde(with = "indexmap::map::serde_seq")]
    inputs: IndexMap<String, String>,
    #[serde(default)]
    added_seeds: AddedSeeds,
    pub(super) job: Job,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Job {
    Audit {
        scope: Scope,
        findings: Option<Arc<Conclusions>>,
        tally: Arc<Tally>,
        #[serde(default)]
        facts: AuditFacts,
        #[serde(default)]
        groups: Groups,
    },
    Diff {
        scope: Scope,
        facts: DiffFacts,
        tally: Tally,
        #[serde(default)]
        others: Vec<AudienceRun>,
    },
    Plan {
        facts: PlanFacts,
        census: Box<Census>,
    },
}

impl Job {
    /// Those for whom a diff compares the rules too.
    fn audiences(&self) -> Vec<&Audience> {
        match self {
            Job::Diff { others, .. } => others.iter().map(|run| &run.audience).collect(),
            _ => Vec::new(),
        }
    }
}

/// The result of a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Outcome {
    /// What each rule did.
    Audit(Box<Audit>),
    /// What a change does.
    Diff(Box<Diff>),
    /// How big a re-crawl is.
    Plan(Box<Plan>),
}

/// Counts by decision, and fills a further aggregate in the same pass.
fn count<A: Aggregate>(
    compiled: &CompiledRules,
    logs: Logs,
    scope: Scope,
    options: &ScanOptions,
    further: impl Fn() -> A + Sync,
) -> Result<(Accounts, Tally, A)> {
    let empty = || ((DecisionCounter::new(scope), HostCounter::new(scope)), further());
    let (accounts, ((decisions, hosts), further)) =
        scan::aggregate(compiled, logs, options, Restart::Allowed, empty)?;
    let mut tally = decisions.into_tally();
    hosts.add_to(&mut tally);
    Ok((accounts, tally, further))
}

fn count_moves(
    compiled: &CompiledRules,
    logs: Logs,
    scope: Scope,
    options: &ScanOptions,
) -> Result<(Accounts, Tally)> {
    let (accounts, mut tally, responses) =
        count(compiled, logs, scope, &options.identifying(), ResponseCounter::new)?;
    responses.add_to(&mut tally);
    Ok((accounts, tally))
}

impl Run {
    fn new(sets: &[&Rules], options: &ScanOptions, mut accounts: Accounts, job: Job) -> Run {
        let base =
            options.logs.base.as_deref().map(|base| crate::url::masked_url(base).into_owned());
        let filters = LogOptions {
            input: None,
            url_column: None,
            date_order: None,
            base,
            seed: options
                .logs
                .seed
                .iter()
                .map(|seed| crate::url::masked_url(seed).into_owned())
                .collect(),
            ..options.logs.clone()
        };
        let inputs = std::mem::take(&mut accounts.inputs).into_iter().collect();
        let added_seeds = std::mem::take(&mut accounts.seed_chains);
        Run {
            added_seeds,
            books: sets.iter().map(|rules| rules.book.clone()).collect(),
            filters,
            accounts,
            inputs,
            job,
        }
    }

    pub(crate) fn audit(
        compiled: &CompiledRules,
        rules: &Rules,
        logs: Logs,
        audit: &AuditOptions,
        options: &ScanOptions,
    ) -> Result<Run> {
        let scope = Scope {
            samples: audit.samples,
            hosts: audit.hosts,
            noindex_hosts: rules.reports_noindex(),
        };
        let facts = AuditFacts::new(rules, audit)?;
        let options = &if audit.hashes { options.identifying() } else { options.clone() };
        let (accounts, tally, groups) =
            count(compiled, logs, scope, options, || GroupCounter::new(audit.by))?;
        let groups = groups.into_groups();
        let findings = audit.proofs.then(|| Arc::new(proof::conclusions(compiled, rules)));
        let tally = Arc::new(tally);
        Ok(Run::new(
            &[rules],
            options,
            accounts,
            Job::Audit { scope, findings, tally, facts, groups },
        ))
    }

    pub(crate) fn diff(
        compiled: &CompiledRules,
        sets: [&Rules; 2],
        logs: Logs,
        diff: &DiffOptions,
        options: &ScanOptions,
    ) -> Result<Run> {
        let compile = |sets: &[&Rules]| CompiledRules::new(sets, Tuning::default());
        let [old, new] = on_one_site(sets)?;
        if old.is_some() || new.is_some() {
            let sets = [old.as_ref().unwrap_or(sets[0]), new.as_ref().unwrap_or(sets[1])];
            return Run::diff(&compile(&sets), sets, logs, diff, options);
        }
        // A change that keeps the crawler from starting must not pass as harmless.
        let [known, mut faults] =
            sets.map(|rules| rules.lints.iter().filter(|lint| lint.is_fatal()));
        let known: Vec<_> = known.map(|lint| &lint.message).collect();
        if let Some(fault) = faults.find(|lint| !known.contains(&&lint.message)) {
            let cause = format!("{}; {}", fault.message, fault.fix);
            return Err(Error::invalid(&fault.source.file, Some(fault.source.line), cause));
        }
        let scope = Scope { samples: diff.samples, hosts: true, noindex_hosts: false };
        let threads = Threads::new(options.threads);
        let facts = DiffFacts::new(compiled, sets, None, diff, &threads)?;
        let mut readings = Vec::new();
        for audience in changed_readings(sets)? {
            let old = sets[0].read_by(&audience)?;
            let new = sets[1].read_by(&audience)?;
            let facts = DiffFacts::new(
                &compile(&[&old, &new]),
                [&old, &new],
                Some(&audience),
                diff,
                &threads,
            )?;
            readings.push((audience, [old, new], facts));
        }
        if readings.is_empty() {
            let (accounts, tally) = count_moves(compiled, logs, scope, options)?;
            return Ok(Run::new(
                &sets,
                options,
                accounts,
                Job::Diff { scope, facts, tally, others: Vec::new() },
            ));
        }

        // One pass over the logs serves every audience.
        let all: Vec<_> =
            sets.into_iter().chain(readings.iter().flat_map(|(_, pair, _)| pair)).collect();
        let (accounts, tally) = count_moves(&compile(&all), logs, scope, options)?;
        let others = (1..).zip(readings).map(|(pair, (audience, sets, facts))| AudienceRun {
            audience,
            books: sets.map(|rules| rules.book),
            facts,
            tally: tally.of_pair(pair, scope.samples),
        });
        let job = Job::Diff {
            scope,
            facts,
            tally: tally.of_pair(0, scope.samples),
            others: others.collect(),
        };
        Ok(Run::new(&sets, options, accounts, job))
    }

    pub(crate) fn plan(
        compiled: &CompiledRules,
        rules: &Rules,
        logs: Logs,
        plan: &PlanOptions,
        options: &ScanOptions,
    ) -> Result<Run> {
        plan.check()?;
        let census = SharedCensus::new(plan.exact_urls);
        let (accounts, _) =
            scan::aggregate(compiled, logs, &options.identifying(), Restart::Never, || {
                census.taker()
            })?;
        let census = Box::new(census.finish());
        Ok(Run::new(
            &[rules],
            options,
            accounts,
            Job::Plan { facts: PlanFacts::new(rules, plan), census },
        ))
    }

    /// Plans the same crawl with other settings, and with no new scan. Those that are not set stay as they were.
    ///
    /// It is an error if the run is no plan.
    pub fn replan(&mut self, options: &PlanOptions) -> Result<()> {
        options.check()?;
        let Job::Plan { facts, .. } = &mut self.job else {
            return Err(Error::Usage("this saved run is no plan: make one with `crawlsieve plan RULES LOG... --save FILE`".to_owned()));
        };
        facts.options = options.or(&facts.options);
        Ok(())
    }

    /// Adds another run, as if one scan had read the logs of both.
    ///
    /// It is an error if the runs differ in job, rules or options, or if they share a log.
    pub fn merge(&mut self, other: Run) -> Result<()> {
        let refuse = |why: &str| Err(Error::Usage(format!("cannot merge runs {why}")));
        if std::mem::discriminant(&self.job) != std::mem::discriminant(&other.job) {
            return refuse("of different commands");
        } else if !self
            .books
            .iter()
            .map(|book| (&book.fingerprint, book.dialect, book.rules.len()))
            .eq(other.books.iter().map(|book| (&book.fingerprint, book.dialect, book.rules.len())))
        {
            return refuse("that were made with different rules or rule options");
        } else if self.filters != other.filters {
            return refuse(
                "that were made with different --base, or different filters such as --status or --domain",
            );
        }
        if self.job.audiences() != other.job.audiences() {
            return refuse(
                "that compare the rules for different crawlers or content sources: run the older diff again",
            );
        }
        if let Some((first, second)) =
            other.inputs.iter().find_map(|(digest, name)| Some((self.inputs.get(digest)?, name)))
        {
            return refuse(&format!(
                "that would count an input twice: {first} and {second} hold the same records"
            ));
        }
        if !self.added_seeds.agrees_with(&other.added_seeds) {
            let mut differing =
                self.added_seeds.widening.symmetric_difference(&other.added_seeds.widening);
            let example =
                differing.next().map(|seed| format!(", such as {seed},")).unwrap_or_default();
            return refuse(&format!(
                "that know different seeds: a seed's redirect in the logs of one adds a seed{example} that the other lacks. \
                 List the added seeds with `crawlsieve seeds RULES LOG... -o added.txt`, and run every part again with --seeds added.txt"
            ));
        }
        Accounts::check_formats(&(&self.accounts.formats | &other.accounts.formats))?;
        // The rule file may have another name on each machine, and the order of merging must not show.
        let takes_names = other.precedence() < self.precedence();
        match (&mut self.job, other.job) {
            (
                Job::Audit { scope, findings, tally, facts, groups },
                Job::Audit {
                    scope: same,
                    findings: theirs,
                    tally: more,
                    facts: their_facts,
                    groups: more_groups,
                },
            ) if *scope == same && facts.has_options_of(&their_facts) => {
                more_groups
                    .into_iter()
                    .for_each(|(key, counts)| *groups.entry(key).or_default() += counts);
                *findings = if takes_names { theirs } else { findings.take() };
                Arc::make_mut(tally).merge(Arc::unwrap_or_clone(more), scope.samples);
            }
            (
                Job::Diff { scope, facts, tally, others },
                Job::Diff { scope: same, facts: theirs, tally: more, others: their_others },
            ) if *scope == same && facts.has_gates_of(&theirs) => {
                facts.take_proofs(theirs);
                tally.merge(more, scope.samples);
                for (own, theirs) in others.iter_mut().zip(their_others) {
                    own.facts.take_proofs(theirs.facts);
                    own.tally.merge(theirs.tally, scope.samples);
                    if takes_names {
                        own.books = theirs.books;
                    }
                }
            }
            (Job::Plan { facts, census }, Job::Plan { facts: same, census: more })
                if *facts == same =>
            {
                census.merge(*more)
            }
            _ => {
                return refuse(
                    "that were made with different options, such as --samples, --hosts, --by, gates or politeness",
                );
            }
        }
        if takes_names {
            self.books = other.books;
        }
        self.inputs.extend(other.inputs);
        self.added_seeds.merge(other.added_seeds);
        self.accounts.merge(other.accounts);
        Ok(())
    }

    /// A run with proofs comes first, since those name its files.
    fn precedence(&self) -> (bool, Vec<&String>) {
        let lacks_proofs = match &self.job {
            Job::Audit { findings, .. } => findings.is_none(),
            Job::Diff { facts, .. } => !facts.has_proofs(),
            Job::Plan { .. } => true,
        };
        (lacks_proofs, self.books.iter().map(|book| &book.file).collect())
    }

    /// It is an error if the rules are robots files and no URL is on any of their hosts.
    ///
    /// A scan checks this itself, unless it is [a part](ScanOptions::is_part) of a job.
    pub fn check_hosts(&self) -> Result<()> {
        self.accounts.check_hosts()
    }

    /// The result, ready to be reported.
    pub fn outcome(&self) -> Outcome {
        let Run { books, accounts, .. } = self;
        match &self.job {
            Job::Audit { scope, findings, tally, facts, groups } => {
                let mut audit = Audit::new(
                    &books[0],
                    findings.as_ref(),
                    accounts,
                    tally,
                    *scope,
                    facts,
                    groups,
                );
                audit.input.identify(self.inputs.iter().filter(|_| facts.hashes));
                Outcome::Audit(audit.into())
            }
            Job::Diff { facts, tally, others, .. } => {
                let mut diff = Diff::new([&books[0], &books[1]], facts, accounts, tally, others);
                diff.input.identify(self.inputs.iter());
                Outcome::Diff(diff.into())
            }
            Job::Plan { facts, census } => {
                let mut plan = Plan::new(&books[0], facts, accounts, census);
                plan.input.identify(self.inputs.iter());
                Outcome::Plan(plan.into())
            }
        }
    }
}

impl Outcome {
    /// What was read.
    pub fn input(&self) -> &Input {
        match self {
            Outcome::Audit(audit) => &audit.input,
            Outcome::Diff(diff) => &diff.input,
            Outcome::Plan(plan) => &plan.input,
        }
    }

    /// The gates that have failed.
    pub fn failures(&self) -> &[GateFailure] {
        match self {
            Outcome::Audit(audit) => &audit.failures,
            Outcome::Diff(diff) => &diff.failures,
            Outcome::Plan(_) => &[],
        }
    }

    /// Whether any has.
    pub fn failed(&self) -> bool {
        !self.failures().is_empty()
    }
}
