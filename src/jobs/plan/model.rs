//! The time that a polite crawler needs: the longest of three lower bounds.

use serde::Serialize;

use super::assumption::{Assumption, Origin};
use super::load::Load;
use super::options::{PlanFacts, millis};
use crate::dialects::{HostPace, Pacing, Politeness, Wait};
use crate::pattern::Answer;
use crate::policy::Verdict;
use crate::scan::{Census, DistinctUrl};

/// How long a fetch takes if nothing says.
pub(in crate::jobs) const GUESSED_MILLIS: u64 = 1000;

/// What can hold a crawl up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    /// The slowest host's queue.
    Host,
    /// All fetch time, shared among the connections.
    Connections,
    /// All bytes, over the bandwidth.
    Bandwidth,
}

impl Limit {
    /// The limit's word.
    pub fn name(self) -> &'static str {
        ["host", "connections", "bandwidth"][self as usize]
    }
}

/// The seconds that each limit needs by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bounds {
    /// The slowest host's queue.
    pub host: f64,
    /// All fetch time, shared among the connections.
    pub connections: f64,
    /// All bytes over the bandwidth, if one was given.
    pub bandwidth: Option<f64>,
}

impl Bounds {
    pub(super) fn binding(self) -> (Limit, f64) {
        let others = [
            (Limit::Connections, self.connections),
            (Limit::Bandwidth, self.bandwidth.unwrap_or(0.0)),
        ];
        others.into_iter().fold((Limit::Host, self.host), |most, bound| {
            if bound.1 > most.1 { bound } else { most }
        })
    }
}

#[derive(Clone)]
pub(super) struct Model<'a> {
    pub facts: &'a PlanFacts,
    pub census: &'a Census,
    pub pacing: Pacing,
    /// The mean of the logged fetch times.
    logged_millis: Option<u64>,
    /// The fetch time that the options give.
    given_millis: Option<u64>,
    host_bytes_a_second: Option<u64>,
    /// The least wait that each host is granted, or `None` if it is skipped; empty if none asks for one.
    granted_millis: Vec<Option<u64>>,
    /// The pace of each host that has one of its own; empty if none can.
    own_paces: Vec<Option<&'a HostPace>>,
}

/// A name of the census without its port.
pub(super) fn without_port(name: &str) -> &str {
    &name[..crate::url::host(name.as_bytes()).len()]
}

impl<'a> Model<'a> {
    pub fn new(facts: &'a PlanFacts, census: &'a Census) -> Model<'a> {
        let pacing = facts.pacing();
        let timed = census.entries.iter().filter(|entry| !entry.never_fetched());
        let timed =
            timed.filter_map(|entry| Some((u128::from(entry.millis()?), census.level_of(entry))));
        let (count, sum) = timed.fold((0, 0), |(count, sum), (millis, level)| {
            (count + (1 << level), sum + (millis << level))
        });
        let names = || census.hosts.keys().map(|name| without_port(name));
        let delays = &facts.crawl_delays;
        let asked =
            |host: &str| delays.get(host).or(delays.get("")).map_or(0, |&seconds| millis(seconds));
        let matchers = Vec::from_iter(facts.host_paces.iter().map(|pace| (pace.matcher(), pace)));
        let own_pace = |host: &str| {
            matchers
                .iter()
                .find(|(matcher, _)| matcher.run(host.as_bytes()) == Answer::Yes)
                .map(|&(_, pace)| pace)
        };
        Model {
            facts,
            census,
            pacing,
            logged_millis: u128::checked_div(sum, count).map(|mean| mean as u64),
            given_millis: facts.options.fetch_time.map(millis),
            host_bytes_a_second: facts.stated().host_bytes_a_second,
            granted_millis: names()
                .take_while(|_| !delays.is_empty())
                .map(|host| pacing.crawl_delay.granted(asked(host)))
                .collect(),
            own_paces: names().take_while(|_| !matchers.is_empty()).map(own_pace).collect(),
        }
    }

    /// The wait for the host at this place in the census, and how many requests it takes at once.
    #[inline]
    pub fn pace(&self, host: usize) -> (Wait, u32) {
        match self.own_paces.get(host) {
            Some(Some(pace)) => (Wait::Fixed(pace.wait), pace.at_once.max(1)),
            _ => (self.pacing.wait, self.pacing.per_host),
        }
    }

    /// Whether the crawler fetches nothing from a host, for the wait that it asks.
    pub fn skips(&self, host: usize) -> bool {
        self.granted_millis.get(host) == Some(&None)
    }

    /// Heritrix has a queue for each port of a host, and other crawlers have one for the host.
    pub fn queues_by_port(&self) -> bool {
        self.facts.crawler() == Some(Politeness::Heritrix)
    }

    /// The name of the queue that the host at this place in the census is in.
    pub fn queue_name(&self, host: usize) -> &'a str {
        let name = self.census.host_name(host);
        if self.queues_by_port() { name } else { without_port(name) }
    }

    /// The work that a sampled URL stands for.
    #[inline]
    pub fn load(&self, entry: &DistinctUrl) -> Load {
        let logged = entry.millis().map(u64::from).or(self.logged_millis);
        let fetch = self.given_millis.or(logged).unwrap_or(GUESSED_MILLIS);
        let granted = self.granted_millis.get(entry.host as usize).copied().flatten().unwrap_or(0);
        let (wait, at_once) = self.pace(entry.host as usize);
        let bytes = entry.size().unwrap_or(0);
        let sending =
            self.host_bytes_a_second.map_or(0, |rate| bytes.saturating_mul(1000) / rate.max(1));
        let micros =
            fetch.saturating_add(wait.after(fetch).max(granted)).max(sending).saturating_mul(1000);
        let weight = 1 << self.census.level_of(entry);
        Load {
            urls: weight,
            indexed: if self.census.decisions[entry.decision()].verdict == Verdict::Include {
                weight
            } else {
                0
            },
            sized: if entry.size().is_some() { weight } else { 0 },
            bytes: bytes.saturating_mul(weight),
            fetch_millis: fetch.saturating_mul(weight),
            queue_micros: if at_once == 1 { micros } else { micros / u64::from(at_once) }
                .saturating_mul(weight),
            longest_micros: micros,
        }
    }

    /// The bounds if no host gives more than `cap` URLs.
    pub fn bounds(&self, hosts: &[Load], cap: u64) -> Bounds {
        // Rounded for each host, so that the sums do not depend on the hosts' order.
        let capped = |load: &Load, value: u64| {
            if load.urls <= cap {
                value.into()
            } else {
                u128::from(value) * u128::from(cap) / u128::from(load.urls)
            }
        };
        let sum = |value: fn(&Load) -> u64| {
            hosts.iter().map(|load| capped(load, value(load))).sum::<u128>() as f64
        };
        let own_time = |load: &Load| {
            let longest = if load.urls <= cap { load.longest_micros } else { 0 };
            capped(load, load.queue_micros).max(longest.into())
        };
        Bounds {
            host: hosts.iter().map(own_time).max().unwrap_or(0) as f64 / 1e6,
            connections: sum(|load| load.fetch_millis)
                / 1000.0
                / f64::from(self.pacing.connections),
            bandwidth: self.facts.options.bandwidth.map(|rate| sum(|load| load.bytes) / rate),
        }
    }

    /// The longest time if no host gives more than `cap` URLs; `None` if it hangs on sizes or settings that are not known.
    ///
    /// The host that ends last is always fetching, waiting as it must, or held up while other hosts
    /// use every connection or the whole line. That is Graham's bound for list scheduling.
    pub fn at_most(&self, hosts: &[Load], cap: u64) -> Option<f64> {
        let all = self.bounds(hosts, cap);
        let lacks_sizes =
            all.bandwidth.is_some() && hosts.iter().any(|load| load.sized < load.urls);
        if lacks_sizes || self.facts.stated().is_partial {
            return None;
        }
        let at_once = |host: usize| u64::from(self.pace(host).1);
        let most_at_once: u64 =
            hosts.iter().enumerate().map(|(host, load)| load.urls.min(at_once(host))).sum();
        let is_crowded = most_at_once > self.pacing.connections.into();
        let ends = hosts.iter().enumerate().map(|(host, load)| {
            let own = self.bounds(&[*load], cap);
            // With several requests at once, the last can start when the others end, and its host's own can hold it up.
            let (last, own_share) = match at_once(host) {
                1 => (0.0, own.connections),
                _ => (load.longest_micros as f64 / 1e6, 0.0),
            };
            own.host + last + if is_crowded { all.connections - own_share } else { 0.0 }
        });
        Some(ends.fold(0.0, f64::max) + all.bandwidth.unwrap_or(0.0))
    }

    pub fn assumptions(&self, stored_sizes: bool) -> Vec<Assumption> {
        let options = &self.facts.options;
        let stated = self.facts.stated();
        let origin = |is_given: bool, is_stated: bool| match self.facts.crawler() {
            _ if is_given => Origin::Given,
            _ if is_stated => Origin::Stated,
            Some(politeness) => Origin::DefaultOf(politeness),
            None => Origin::Guess,
        };
        let mut assumptions = vec![Assumption::Pace {
            at_once: self.pacing.per_host,
            wait: self.pacing.wait,
            origin: origin(
                if self.pacing.per_host > 1 {
                    options.per_host.is_some()
                } else {
                    options.delay.is_some()
                },
                stated.delay.is_some() || stated.wait.is_some(),
            ),
        }];
        if !self.facts.host_paces.is_empty() {
            assumptions.push(Assumption::HostPaces(self.own_paces.iter().flatten().count()));
        }
        if !self.facts.crawl_delays.is_empty() {
            assumptions.push(Assumption::CrawlDelays(
                self.facts.crawl_delays.len(),
                self.pacing.crawl_delay,
            ));
        }
        assumptions.extend(self.host_bytes_a_second.map(Assumption::HostBandwidth));
        if stated.is_partial {
            assumptions.push(Assumption::PartialPace);
        }
        assumptions.push(match (options.fetch_time, self.logged_millis) {
            (Some(seconds), _) => Assumption::GivenFetchTime { seconds },
            (None, Some(mean_millis)) => Assumption::LoggedFetchTimes { mean_millis },
            (None, None) => Assumption::GuessedFetchTime,
        });
        assumptions.push(Assumption::Connections(
            self.pacing.connections,
            match origin(options.connections.is_some(), stated.connections.is_some()) {
                // It depends on the farm's processors.
                Origin::DefaultOf(Politeness::Sharepoint) => Origin::Guess,
                origin => origin,
            },
        ));
        assumptions.push(Assumption::Bandwidth(options.bandwidth));
        if stored_sizes {
            assumptions.push(Assumption::StoredSizes);
        }
        assumptions.extend(options.growth.map(Assumption::Growth));
        assumptions.push(Assumption::OnlyLoggedUrls);
        assumptions
    }
}
