//! Whether a crawl fits its deadline and its storage, as planned and with some other settings.

use serde::Serialize;

use super::load::Work;
use super::model::{Limit, Model};
use crate::dialects::Wait;

/// How a crawl fits the time that it has.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deadline {
    /// The time that it has.
    pub seconds: f64,
    /// Whether the crawl fits; `None` if that cannot be told.
    pub fits: Option<bool>,
    /// How many hosts take longer.
    pub hosts_over: u64,
    /// The most URLs a host may have for the least time to fit; `None` if that fits as it is.
    pub cap: Option<u64>,
    /// Whether the longest time fits too under that cap.
    pub cap_is_enough: bool,
    /// The URLs that the cap drops.
    pub dropped: u64,
}

/// How a crawl fits the storage that it has.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Storage {
    /// The storage that it has.
    pub bytes: u64,
    /// Whether the crawl fits before any compression; `None` if that cannot be told.
    pub fits: Option<bool>,
}

/// The plan with one setting changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scenario {
    /// What is changed.
    pub name: Variation,
    /// The URLs to fetch.
    pub urls: u64,
    /// The least time that the crawl takes.
    pub seconds: f64,
    /// The most, if that is known.
    pub seconds_at_most: Option<f64>,
    /// What sets the least time.
    pub limit: Limit,
    /// Whether it fits the deadline; `None` if there is none or that cannot be told.
    pub fits: Option<bool>,
}

/// A change of one setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Variation {
    /// As with twice the machines.
    TwiceTheConnections,
    /// The crawler's own wait is halved, but no `Crawl-delay`.
    HalfTheDelay,
    /// No host gives more URLs than [`Deadline::cap`].
    CapThatFits,
}

/// A crawl to hold to a deadline.
#[derive(Clone, Copy)]
pub(super) struct Crawl<'a> {
    pub model: &'a Model<'a>,
    pub work: &'a Work,
    /// Logs that are missing or empty can show that a crawl is too long, but not that it fits.
    pub is_whole: bool,
}

impl Crawl<'_> {
    /// Whether it fits in so many seconds if no host gives more than `cap` URLs.
    fn fits(self, seconds: f64, cap: u64) -> Option<bool> {
        if self.least_seconds(cap) > seconds {
            return Some(false);
        }
        let at_most = self.model.at_most(self.work.queues_at_most(), cap);
        (self.is_whole && at_most.is_some_and(|most| most <= seconds)).then_some(true)
    }

    fn least_seconds(self, cap: u64) -> f64 {
        self.model.bounds(&self.work.queues, cap).binding().1
    }

    fn dropped(self, cap: u64) -> u64 {
        self.work.queues.iter().map(|load| load.urls.saturating_sub(cap)).sum()
    }

    pub fn deadline(self, seconds: f64) -> Deadline {
        let queues = &self.work.queues;
        let fits = self.fits(seconds, u64::MAX);
        let cap = (fits == Some(false)).then(|| {
            let mut fitting = 0;
            let mut too_many = queues.iter().map(|load| load.urls).max().unwrap_or(0);
            while too_many - fitting > 1 {
                let middle = fitting.midpoint(too_many);
                *(if self.least_seconds(middle) <= seconds {
                    &mut fitting
                } else {
                    &mut too_many
                }) = middle;
            }
            fitting
        });
        Deadline {
            seconds,
            fits,
            cap_is_enough: cap.is_some_and(|cap| self.fits(seconds, cap) == Some(true)),
            hosts_over: queues.iter().filter(|load| load.seconds() > seconds).count() as u64,
            cap,
            dropped: cap.map_or(0, |cap| self.dropped(cap)),
        }
    }

    pub fn storage(self, stored_bytes: Option<u64>, bytes: u64) -> Storage {
        let Work { total, unknown, .. } = *self.work;
        let is_all_known = self.is_whole && unknown == 0 && total.sized == total.urls;
        Storage {
            bytes,
            fits: if stored_bytes > Some(bytes) {
                Some(false)
            } else {
                is_all_known.then_some(true)
            },
        }
    }

    pub fn scenarios(self, deadline: Option<&Deadline>) -> Vec<Scenario> {
        let pacing = self.model.pacing;
        let mut model = self.model.clone();
        model.pacing.connections = pacing.connections.saturating_mul(2);
        let mut scenarios = vec![
            Crawl { model: &model, ..self }.scenario(Variation::TwiceTheConnections, u64::MAX),
        ];
        if pacing.wait != Wait::Fixed(0) {
            model.pacing = pacing;
            model.pacing.wait = pacing.wait.halved();
            scenarios.push(
                Crawl { model: &model, work: &Work::new(&model), ..self }
                    .scenario(Variation::HalfTheDelay, u64::MAX),
            );
        }
        if let Some(cap @ 1..) = deadline.and_then(|deadline| deadline.cap) {
            scenarios.push(self.scenario(Variation::CapThatFits, cap));
        }
        scenarios
    }

    fn scenario(self, name: Variation, cap: u64) -> Scenario {
        let (limit, seconds) = self.model.bounds(&self.work.queues, cap).binding();
        Scenario {
            name,
            urls: self.work.total.urls.saturating_sub(self.dropped(cap)),
            seconds,
            seconds_at_most: self.model.at_most(self.work.queues_at_most(), cap),
            limit,
            fits: self.model.facts.options.deadline.and_then(|seconds| self.fits(seconds, cap)),
        }
    }
}
