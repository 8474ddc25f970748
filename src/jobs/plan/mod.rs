//! How big a re-crawl is, how long it takes, and what takes the time.

mod assumption;
mod fit;
mod load;
mod model;
mod options;
mod shapes;

use std::cmp::Reverse;

pub(crate) use assumption::{Assumption, Origin};
use fit::Crawl;
pub use fit::{Deadline, Scenario, Storage, Variation};
use load::Work;
pub(super) use model::GUESSED_MILLIS;
use model::Model;
pub use model::{Bounds, Limit};
pub(super) use options::PlanFacts;
pub use options::PlanOptions;
use serde::Serialize;
use shapes::slowest_shapes;

use super::totals::{Input, SCHEMA, top};
use super::traps::Glance;
use crate::dialects::{Dialect, RuleBook};
use crate::policy::{Cause, RuleId};
use crate::scan::{Accounts, Census, Traffic, UrlSample};

const MOST_HOSTS: usize = 20;

/// The result of a plan. Its counts are of distinct URLs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The version of this structure as JSON.
    pub schema: u32,
    /// The rule file.
    pub file: String,
    /// How it was read.
    pub dialect: Dialect,
    /// A hash of the rules.
    pub fingerprint: String,
    /// What every report on these rules must say.
    pub notes: Vec<String>,
    /// What was read.
    pub input: Input,
    /// Whether some counts come from a sample. That of the hosts never does, nor that of a small host's URLs.
    pub estimated: bool,
    /// The URLs to fetch.
    pub urls: u64,
    /// Those of them that are indexed.
    pub indexed: u64,
    /// Their hosts.
    pub hosts: u64,
    /// Their logged sizes.
    pub bytes: Option<u64>,
    /// The same with each digest counted once. Without digests it equals `bytes`.
    pub stored_bytes: Option<u64>,
    /// Whether the logs have digests.
    pub has_digests: bool,
    /// How many of the URLs have no size.
    pub unknown_sizes: u64,
    /// URLs that the rules allow, but that were logged without being fetched. They are not in `urls`.
    pub never_fetched: u64,
    /// URLs whose verdict is unknown. They are not in `urls`.
    pub unknown: u64,
    /// URLs on hosts that the crawler skips for their `Crawl-delay`. They are not in `urls`.
    pub skipped: u64,
    /// Lines such as `dns:`, which name nothing to fetch.
    pub lookups: u64,
    /// The least time that the crawl takes.
    pub seconds: f64,
    /// The most, with every unknown URL fetched and no two limits overlapping; `None` if sizes or settings are missing for that.
    pub seconds_at_most: Option<f64>,
    /// What sets the least time.
    pub limit: Limit,
    /// The least time under each limit.
    pub bounds: Bounds,
    /// What the times rest on.
    pub assumptions: Vec<String>,
    /// The 20 hosts that take longest, or all that overrun the deadline if those are more.
    pub slowest_hosts: Vec<HostLoad>,
    /// How the crawl fits a deadline.
    pub deadline: Option<Deadline>,
    /// How it fits the storage.
    pub storage: Option<Storage>,
    /// What some other settings would do.
    pub scenarios: Vec<Scenario>,
    /// How many traps a sample of the URLs shows.
    pub traps: u64,
    /// What each exclusion saves, the most first.
    pub savings: Vec<Saving>,
    /// The path shapes that take most time.
    pub shapes: Vec<Shape>,
}

/// One host's queue.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HostLoad {
    /// The host, with its port if the crawler has a queue for that.
    pub host: String,
    /// Its URLs to fetch.
    pub urls: u64,
    /// How many requests it takes at once.
    pub at_once: u32,
    /// Its fetches and the waits between them.
    pub seconds: f64,
}

/// The URLs that one rule or default keeps out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Saving {
    /// The rule.
    pub rule: Option<RuleId>,
    /// Its text.
    pub pattern: Option<String>,
    /// Why they are excluded.
    pub cause: Cause,
    /// How many.
    pub urls: u64,
    /// Their logged sizes.
    pub bytes: Option<u64>,
    /// The time that they would add to their hosts' queues.
    pub seconds: f64,
}

/// URLs of one host that differ only in their details.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shape {
    /// The host.
    pub host: String,
    /// The path: `{n}` is a number or date, `*` any segment, `**` any deeper path, `?` any query.
    pub shape: String,
    /// How many.
    pub urls: u64,
    /// Their logged sizes.
    pub bytes: Option<u64>,
    /// Their time in the host's queue.
    pub seconds: f64,
    /// If most of them are in a trap, a rule for that in the rule file's own syntax.
    pub candidate: Option<String>,
}

impl Plan {
    pub(super) fn new(
        book: &RuleBook,
        facts: &PlanFacts,
        accounts: &Accounts,
        census: &Census,
    ) -> Plan {
        let model = Model::new(facts, census);
        let work = Work::new(&model);
        let Work { total, queues, .. } = &work;
        let is_whole = accounts.unread.is_empty() && !census.entries.is_empty();
        let crawl = Crawl { model: &model, work: &work, is_whole };
        let growth = 1.0 + facts.options.growth.unwrap_or(0.0);
        let distinct_bytes = census.contents.as_ref().and_then(|contents| contents.bytes());
        let stored_bytes = total.known_bytes().map(|all| {
            distinct_bytes.map_or(all, |bytes| all.min((bytes as f64 * growth).round() as u64))
        });
        let deadline = facts.options.deadline.map(|seconds| crawl.deadline(seconds));
        let latest = census.logged.as_ref().and_then(|logged| logged.last);
        let glance = Glance::at(
            census.texts.as_ref().map(UrlSample::urls).unwrap_or_default(),
            facts,
            latest,
        );
        let shapes = slowest_shapes(&model, queues).into_iter().map(|(host, shape, load)| {
            let load = load.times(growth);
            Shape {
                host: host.to_owned(),
                shape: shape.to_owned(),
                urls: load.urls,
                bytes: load.known_bytes(),
                seconds: load.seconds(),
                candidate: glance.rule_for(host, shape),
            }
        });
        let mut savings =
            Vec::from_iter(work.savings.iter().map(|(&(rule, cause), load)| Saving {
                rule,
                pattern: rule.map(|id| book.rule(id).pattern.clone()),
                cause,
                urls: load.urls,
                bytes: load.known_bytes(),
                seconds: load.seconds(),
            }));
        savings.sort_by_key(|saving| Reverse(saving.urls));
        let busy = queues.iter().enumerate().filter(|(_, load)| load.urls > 0);
        let overrunning = deadline.as_ref().map_or(0, |deadline| deadline.hosts_over as usize);
        let slowest = top(busy, MOST_HOSTS.max(overrunning), |&(host, load)| {
            (Reverse(load.queue_micros), model.queue_name(host))
        });
        let slowest = slowest.into_iter().map(|(host, load)| HostLoad {
            host: model.queue_name(host).to_owned(),
            at_once: model.pace(host).1,
            urls: load.urls,
            seconds: load.seconds(),
        });
        let bounds = model.bounds(queues, u64::MAX);
        let (limit, seconds) = bounds.binding();
        Plan {
            schema: SCHEMA,
            file: book.file.clone(),
            dialect: book.dialect,
            fingerprint: book.fingerprint.clone(),
            notes: book.notes_on(accounts),
            input: Input::with_bytes(
                accounts,
                census.logged.as_ref().map_or(work.all.known_bytes(), Traffic::known_bytes),
            ),
            estimated: census.level > 0,
            urls: total.urls,
            indexed: total.indexed,
            hosts: work.hosts,
            bytes: total.known_bytes(),
            stored_bytes,
            has_digests: distinct_bytes.is_some(),
            unknown_sizes: total.urls - total.sized,
            never_fetched: work.never_fetched,
            unknown: work.unknown,
            skipped: work.skipped,
            lookups: census.lookups,
            seconds,
            seconds_at_most: model.at_most(work.queues_at_most(), u64::MAX),
            limit,
            bounds,
            assumptions: model
                .assumptions(accounts.stored_sizes)
                .iter()
                .map(ToString::to_string)
                .collect(),
            slowest_hosts: slowest.collect(),
            storage: facts.options.storage.map(|bytes| crawl.storage(stored_bytes, bytes)),
            scenarios: crawl.scenarios(deadline.as_ref()),
            deadline,
            traps: glance.count(),
            savings,
            shapes: shapes.collect(),
        }
    }
}
