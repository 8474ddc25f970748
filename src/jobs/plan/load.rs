//! The work of a crawl, summed by queue.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::model::{Model, without_port};
use crate::policy::{Cause, RuleId, Verdict};

/// The work of some URLs, in whole numbers so that its sum does not depend on their order.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub urls: u64,
    pub indexed: u64,
    pub sized: u64,
    pub bytes: u64,
    pub fetch_millis: u64,
    /// Fetches and the waits after them, shared among the requests that their host takes at once.
    pub queue_micros: u64,
    /// The longest fetch with its wait.
    pub longest_micros: u64,
}

impl std::ops::AddAssign for Load {
    fn add_assign(&mut self, other: Load) {
        self.urls += other.urls;
        self.indexed += other.indexed;
        self.sized += other.sized;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.fetch_millis = self.fetch_millis.saturating_add(other.fetch_millis);
        self.queue_micros = self.queue_micros.saturating_add(other.queue_micros);
        self.longest_micros = self.longest_micros.max(other.longest_micros);
    }
}

impl Load {
    pub fn known_bytes(self) -> Option<u64> {
        (self.sized > 0).then_some(self.bytes)
    }

    pub fn seconds(self) -> f64 {
        self.queue_micros.max(self.longest_micros) as f64 / 1e6
    }

    /// The work of so many times as many URLs of the same kind.
    pub fn times(self, factor: f64) -> Load {
        let scaled = |value: u64| (value as f64 * factor).round() as u64;
        Load {
            urls: scaled(self.urls),
            indexed: scaled(self.indexed),
            sized: scaled(self.sized),
            bytes: scaled(self.bytes),
            fetch_millis: scaled(self.fetch_millis),
            queue_micros: scaled(self.queue_micros),
            longest_micros: self.longest_micros,
        }
    }
}

/// Where the URLs of a census go.
#[derive(Default)]
pub(super) struct Work {
    /// By the place of a host in the census. A queue of several has its load at the place of one of them.
    pub queues: Vec<Load>,
    /// The same if every URL with an unknown verdict is fetched; `None` if there is none.
    with_unknown: Option<Vec<Load>>,
    pub total: Load,
    /// The hosts that have some of it, whatever their ports.
    pub hosts: u64,
    /// Every distinct URL, as logged.
    pub all: Load,
    pub savings: BTreeMap<(Option<RuleId>, Cause), Load>,
    pub never_fetched: u64,
    pub unknown: u64,
    /// The URLs of the hosts that are skipped for their `Crawl-delay`.
    pub skipped: u64,
}

impl Work {
    pub fn new(model: &Model) -> Work {
        let census = model.census;
        let mut work =
            Work { queues: vec![Load::default(); census.hosts.len()], ..Work::default() };
        let mut unknown = HashMap::<usize, Load>::default();
        for entry in &census.entries {
            let decision = census.decisions[entry.decision()];
            let load = model.load(entry);
            work.all += load;
            match decision.verdict {
                Verdict::Exclude => {
                    *work.savings.entry((decision.rule, decision.cause)).or_default() += load
                }
                Verdict::Unknown => {
                    work.unknown += load.urls;
                    if !entry.never_fetched() && !model.skips(entry.host as usize) {
                        *unknown.entry(entry.host as usize).or_default() += load;
                    }
                }
                _ if entry.never_fetched() => work.never_fetched += load.urls,
                _ => work.queues[entry.host as usize] += load,
            }
        }
        let growth = model.facts.options.growth.map(|share| 1.0 + share);
        let grown = |load: Load| growth.map_or(load, |factor| load.times(factor));
        for (host, load) in work.queues.iter_mut().enumerate() {
            if let Some(urls) = census.count_of_large_host(host) {
                *load = load.times(urls as f64 / load.urls.max(1) as f64);
            }
            if model.skips(host) {
                work.skipped += std::mem::take(load).urls;
            }
            work.total += *load;
            *load = grown(*load);
        }
        work.total = grown(work.total);
        work.savings.values_mut().for_each(|load| *load = grown(*load));
        if !unknown.is_empty() {
            let queues = work.with_unknown.insert(work.queues.clone());
            unknown.into_iter().for_each(|(host, load)| queues[host] += grown(load));
        }
        work.join_ports(model);
        work
    }

    /// Counts the hosts, and gives the ports of each one queue if the crawler does.
    fn join_ports(&mut self, model: &Model) {
        let names = &model.census.hosts;
        let mut has_work = Vec::from_iter(
            names.values().enumerate().map(|(host, &has_work)| has_work && !model.skips(host)),
        );
        let mut first_with_port = HashMap::default();
        for (host, name) in names.keys().enumerate().filter(|(_, name)| name.contains(':')) {
            let bare = without_port(name);
            let first = names
                .get_index_of(bare)
                .unwrap_or_else(|| *first_with_port.entry(bare).or_insert(host));
            has_work[first] |= std::mem::take(&mut has_work[host]);
            for queues in [&mut self.queues]
                .into_iter()
                .chain(&mut self.with_unknown)
                .filter(|_| !model.queues_by_port())
            {
                let load = std::mem::take(&mut queues[host]);
                queues[first] += load;
            }
        }
        self.hosts = has_work.into_iter().filter(|&has_work| has_work).count() as u64;
    }

    /// The queues if every URL with an unknown verdict is fetched.
    pub fn queues_at_most(&self) -> &[Load] {
        self.with_unknown.as_ref().unwrap_or(&self.queues)
    }
}
