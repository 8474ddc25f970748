//! A whole scan, in as many passes as the rules need.

use std::io::Write;

use super::accounts::Accounts;
use super::aggregate::{Aggregate, Consumer};
use super::log_set::LogSet;
use super::memory;
use super::options::{Logs, ScanOptions};
use crate::classify::{CompiledRules, Promotion};
use crate::error::Result;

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
    let mut parts = parts.into_iter();
    let mut total = parts.next().unwrap_or_else(empty);
    parts.for_each(|part| total.merge(part));
    Ok((accounts, total))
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
            let rereads = compiled.premises.follows_seed_redirects;
            let set = LogSet::open(compiled, paths, options, consumer().wanted(), rereads)?;
            if rereads {
                with_added_seeds(compiled, &set, restart, consumer, out)?
            } else {
                set.scan(compiled, consumer, out)?
            }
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

/// Scans under the rules as the redirects of seeds in these logs widen them.
fn with_added_seeds<C: Consumer>(
    compiled: &CompiledRules,
    set: &LogSet,
    restart: Restart,
    consumer: impl Fn() -> C + Sync,
    out: &mut (dyn Write + Send),
) -> Result<(Accounts, Vec<C>)> {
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
