//! The crawler that a plan is for: what the options say, what its files state, and its defaults.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dialects::{HostPace, Notation, Pacing, Politeness, Rules, StatedPace, Wait};
use crate::error::{Error, Result};
use crate::scan::EXACT_URLS;

/// The crawler to plan for. Times are in seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlanOptions {
    /// A fixed wait between two fetches from one host.
    pub delay: Option<f64>,
    /// Whose defaults fill in the rest; if `None`, those of the rule file's crawler.
    pub politeness: Option<Politeness>,
    /// How long every fetch takes, whatever the log says.
    pub fetch_time: Option<f64>,
    /// How many fetches can run at once.
    pub connections: Option<u32>,
    /// How many of them can go to one host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_host: Option<u32>,
    /// In bytes a second.
    pub bandwidth: Option<f64>,
    /// The time that the crawl may take.
    pub deadline: Option<f64>,
    /// The share by which every host has grown since the logs, such as 0.15.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth: Option<f64>,
    /// The bytes that the crawl may store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage: Option<u64>,
    /// The most distinct URLs to count exactly. Each takes up to 48 bytes.
    pub exact_urls: usize,
}

impl Default for PlanOptions {
    fn default() -> PlanOptions {
        PlanOptions {
            delay: None,
            politeness: None,
            fetch_time: None,
            connections: None,
            per_host: None,
            bandwidth: None,
            deadline: None,
            growth: None,
            storage: None,
            exact_urls: EXACT_URLS,
        }
    }
}

impl PlanOptions {
    pub(in crate::jobs) fn check(&self) -> Result<()> {
        let times = [self.delay, self.fetch_time, self.deadline];
        let cause =
            if !times.into_iter().flatten().all(|seconds| seconds.is_finite() && seconds >= 0.0) {
                "a time must be a number of seconds, from 0 up"
            } else if self.bandwidth.is_some_and(|rate| !(rate.is_finite() && rate > 0.0)) {
                "the bandwidth must be above 0"
            } else if self.growth.is_some_and(|share| !(0.0..=1000.0).contains(&share)) {
                "the growth must be a share from 0 to 100,000%"
            } else if [self.connections, self.per_host].contains(&Some(0)) {
                "there must be at least one connection"
            } else {
                return Ok(());
            };
        Err(Error::Usage(cause.to_owned()))
    }

    /// These, with each that is not set taken from `earlier`.
    pub(in crate::jobs) fn or(&self, earlier: &PlanOptions) -> PlanOptions {
        PlanOptions {
            delay: self.delay.or(earlier.delay),
            politeness: self.politeness.or(earlier.politeness),
            fetch_time: self.fetch_time.or(earlier.fetch_time),
            connections: self.connections.or(earlier.connections),
            per_host: self.per_host.or(earlier.per_host),
            bandwidth: self.bandwidth.or(earlier.bandwidth),
            deadline: self.deadline.or(earlier.deadline),
            growth: self.growth.or(earlier.growth),
            storage: self.storage.or(earlier.storage),
            exact_urls: earlier.exact_urls,
        }
    }
}

/// What a plan knows without a log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::jobs) struct PlanFacts {
    pub options: PlanOptions,
    pub(super) crawl_delays: BTreeMap<String, f64>,
    pub notation: Notation,
    /// That of the rules' own crawler.
    #[serde(default)]
    pub politeness: Option<Politeness>,
    #[serde(default)]
    pub(super) host_paces: Vec<HostPace>,
    #[serde(default)]
    stated_pace: StatedPace,
}

impl PlanFacts {
    pub fn new(rules: &Rules, options: &PlanOptions) -> PlanFacts {
        PlanFacts {
            options: options.clone(),
            crawl_delays: rules.crawl_delays(),
            notation: rules.notation(),
            politeness: rules.politeness(),
            host_paces: rules.host_paces(),
            stated_pace: rules.stated_pace(),
        }
    }

    /// The crawler's settings, unless another crawler's politeness is asked for.
    pub(super) fn stated(&self) -> StatedPace {
        if self.options.politeness.is_some() { StatedPace::default() } else { self.stated_pace }
    }

    /// Whose defaults fill in what is left open.
    pub(super) fn crawler(&self) -> Option<Politeness> {
        self.options.politeness.or(self.politeness)
    }

    /// What the options say, else what the crawler's files do, else its defaults.
    pub fn pacing(&self) -> Pacing {
        let options = &self.options;
        let stated = self.stated();
        let stock = Pacing::of(self.crawler());
        let fixed = |seconds| Wait::Fixed(millis(seconds));
        // A crawler that waits between two requests makes one at a time.
        let per_host = options.per_host.or((options.delay > Some(0.0)).then_some(1));
        Pacing {
            wait: options
                .delay
                .map(fixed)
                .or(stated.wait)
                .or(stated.delay.map(fixed))
                .unwrap_or(stock.wait),
            crawl_delay: stated.crawl_delay.unwrap_or(stock.crawl_delay),
            connections: options
                .connections
                .or(stated.connections)
                .unwrap_or(stock.connections)
                .max(1),
            per_host: per_host.or(stated.per_host).unwrap_or(stock.per_host).max(1),
        }
    }
}

pub(super) fn millis(seconds: f64) -> u64 {
    (seconds * 1000.0).round() as u64
}
