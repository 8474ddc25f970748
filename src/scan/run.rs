//! A whole scan, in as many passes as the rules need.

use std::io::Write;

use super::accounts::Accounts;
use super::aggregate::{Aggregate, Consumer};
use super::log_set::LogSet;
use super::memory;
use super::options::{Logs, ScanOptions};
use crate::classify::{CompiledRules, Promotion};
use crate::error::Result;
use crate::input::{Fields, LogFormat};

/// Whether the work of some consumers can be thrown away and done again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Restart {
    /// They leave no trace outside themselves. One pass then does, unless a seed's redirect widens the scope.
    Allowed,
    /// They write or share something, so the redirects are looked for first.
    Never,
}

/// Fills an aggregate with every record of the logs. `empty` makes one for each thread.
pub(crate) fn aggregate<A: Aggregate>(
    compiled: &CompiledRules,
    logs: Logs,
    options: &ScanOptions,
    restart: Restart,
    empty: impl Fn() -> A + Sync,
) -> Result<(Accounts, A)> {
    let (accounts, parts) = run(compiled, logs, options, restart, &empty, &mut std::io::sink())?;
    Ok((accounts, merged(parts, empty)))
}

fn merged<A: Aggregate>(parts: Vec<A>, empty: impl Fn() -> A) -> A {
    let mut parts = parts.into_iter();
    let mut total = parts.next().unwrap_or_else(empty);
    parts.for_each(|part| total.merge(part));
    total
}

/// Logs that several aggregates are filled from in turn, each in a pass of its own. A pipe is copied for that.
pub(crate) struct Rereadable<'a> {
    compiled: &'a CompiledRules,
    options: &'a ScanOptions,
    logs: Kept<'a>,
}

enum Kept<'a> {
    Files(Box<LogSet<'a>>),
    Urls(Vec<&'a [u8]>),
}

impl<'a> Rereadable<'a> {
    pub fn open<'l: 'a>(
        compiled: &'a CompiledRules,
        logs: Logs<'l>,
        options: &'a ScanOptions,
        wanted: Fields,
    ) -> Result<Rereadable<'a>> {
        let logs = match logs {
            Logs::Files(paths) => {
                Kept::Files(LogSet::open(compiled, paths, options, wanted, true)?.into())
            }
            Logs::Urls(urls) => Kept::Urls(urls.collect()),
        };
        Ok(Rereadable { compiled, options, logs })
    }

    pub fn aggregate<A: Aggregate>(&self, empty: impl Fn() -> A + Sync) -> Result<(Accounts, A)> {
        match &self.logs {
            Kept::Urls(urls) => {
                let logs = Logs::Urls(Box::new(urls.iter().copied()));
                aggregate(self.compiled, logs, self.options, Restart::Allowed, empty)
            }
            Kept::Files(set) => {
                let (accounts, parts) =
                    over_set(self.compiled, set, Restart::Allowed, &empty, &mut std::io::sink())?;
                accounts.check_hosts()?;
                Ok((accounts, merged(parts, empty)))
            }
        }
    }
}

/// Shows every record of the logs to one of the consumers, and writes what they write in input order.
pub(crate) fn run<C: Consumer>(
    compiled: &CompiledRules,
    logs: Logs,
    options: &ScanOptions,
    restart: Restart,
    consumer: impl Fn() -> C + Sync,
    out: &mut (dyn Write + Send),
) -> Result<(Accounts, Vec<C>)> {
    let (accounts, consumers) = match logs {
        Logs::Files(paths) => {
            let may_add_seeds = compiled.premises.follows_seed_redirects
                && options.logs.input.is_none_or(LogFormat::has_facts);
            let set = LogSet::open(compiled, paths, options, consumer().wanted(), may_add_seeds)?;
            over_set(compiled, &set, restart, consumer, out)?
        }
        Logs::Urls(urls) => {
            options.logs.check()?;
            memory::run(compiled, urls, options, consumer())?
        }
    };
    if !options.is_part {
        accounts.check_hosts()?;
    }
    Ok((accounts, consumers))
}

/// Scans under the rules, as any redirects of seeds in these logs widen them.
fn over_set<C: Consumer>(
    compiled: &CompiledRules,
    set: &LogSet,
    restart: Restart,
    consumer: impl Fn() -> C + Sync,
    out: &mut (dyn Write + Send),
) -> Result<(Accounts, Vec<C>)> {
    if !compiled.premises.follows_seed_redirects {
        return set.scan(compiled, consumer, out);
    }
    let (first, promotion) = match restart {
        Restart::Allowed => {
            let first = set.scan(compiled, &consumer, out)?;
            let promotion = compiled.promote(&first.0.seed_redirects)?;
            (Some(first), promotion)
        }
        Restart::Never => (None, set.promote(compiled)?),
    };
    let Promotion { added, widened } = promotion;
    let (mut accounts, consumers) = match first.filter(|_| widened.is_none()) {
        Some(first) => first,
        None => set.scan(widened.as_ref().unwrap_or(compiled), consumer, out)?,
    };
    accounts.seed_redirects.clear();
    accounts.added_seeds.clone_from(&added.widening);
    accounts.seed_chains = added;
    Ok((accounts, consumers))
}
