//! The traps that a plan can see in its small sample, from which it takes its candidate rules.

use super::address;
use super::sample::suspects_among;
use super::trial::Trial;
use crate::input::Time;
use crate::jobs::plan::PlanFacts;
use crate::pattern::regex::{self, Flags, Flavor};
use crate::pattern::{Answer, Backtracker};
use crate::scan::{SampledUrl, shape_of};
use crate::url;

pub(in crate::jobs) struct Glance<'s> {
    urls: Vec<SampledUrl<'s>>,
    traps: Vec<super::Trap>,
}

impl<'s> Glance<'s> {
    /// `latest` is the time of the last record.
    pub fn at(urls: Vec<SampledUrl<'s>>, facts: &PlanFacts, latest: Option<Time>) -> Glance<'s> {
        let suspects = suspects_among(&urls, &[], latest);
        // A rule that cannot be run is not offered.
        let trial =
            (!suspects.is_empty()).then(|| Trial::new(suspects, facts.notation).ok()).flatten();
        let traps = trial.iter().flat_map(|trial| {
            let mut hearing = trial.hearing();
            for &SampledUrl { url, fetch } in &urls {
                if let Some((host, _)) = address::split(url.as_bytes()) {
                    hearing.call(host, url.as_bytes(), || *fetch);
                }
            }
            hearing.hear();
            hearing.traps(facts.pacing()).0
        });
        let traps = traps.map(|(_, trap)| trap).collect();
        Glance { urls, traps }
    }

    pub fn count(&self) -> u64 {
        self.traps.len() as u64
    }

    /// The rule for a trap that holds most URLs of a shape. It must leave the pages behind them in reach.
    pub fn rule_for(&self, host: &str, shape: &str) -> Option<String> {
        let host = url::host(host.as_bytes());
        let has_shape = |url: &&str| {
            address::split(url.as_bytes()).is_some_and(|(own, rest)| {
                own.eq_ignore_ascii_case(host) && shape_of(&url::text(rest)) == shape
            })
        };
        let mut traps =
            self.traps.iter().filter(|trap| trap.host.as_bytes() == host && trap.pages_lost == 0);
        let holds_most = |trap: &&super::Trap| {
            let urls =
                Vec::from_iter(self.urls.iter().map(|sampled| sampled.url).filter(has_shape));
            regex::parse(&trap.regex, Flavor::Pcre, Flags::default()).is_ok_and(|search| {
                let matcher = Backtracker::new(&search);
                2 * urls.iter().filter(|url| matcher.run(url.as_bytes()) == Answer::Yes).count()
                    > urls.len()
            })
        };
        traps.find(holds_most)?.rule.clone()
    }
}
