//! Counts by decision. Tallies merge in any order to the same result.

use std::collections::BTreeMap;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::whereabouts::Whereabouts;
use crate::input::{Row, Time};
use crate::policy::{Decision, RuleId};
use crate::url;

/// The bytes kept of a sample URL.
const SAMPLE_BYTES: usize = 2000;

/// A URL is compared with so many samples before it is masked.
const FEW_SAMPLES: usize = 8;

/// What to count besides URLs and bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub samples: usize,
    /// Count the hosts of every URL.
    pub hosts: bool,
    /// Count the hosts of `follow-only` URLs.
    pub noindex_hosts: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// By each policy's decision.
    #[serde(with = "indexmap::map::serde_seq")]
    pub groups: IndexMap<Vec<Decision>, Group>,
    /// By a rule that matched and the rule that decided instead, for a single policy.
    #[serde(with = "indexmap::map::serde_seq")]
    pub losses: IndexMap<(RuleId, Option<RuleId>), u64>,
    /// For each pair of an old and a new policy, the URLs that are unknown to both and surely keep their verdict.
    #[serde(default)]
    pub unknown_alike: Vec<u64>,
    /// By rule, the URLs whose outcome would change without it, for a single policy. A saved run may lack them.
    #[serde(default)]
    pub sole: Option<HashMap<RuleId, u64>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Group {
    pub all: Traffic,
    /// The fetches among them, if the verdict is `exclude`.
    pub forbidden: Traffic,
    pub hosts: HostCounts,
    /// How many of them have a verdict of the crawler's own.
    #[serde(default)]
    pub judged: u64,
    /// Those where it is another than ours.
    #[serde(default)]
    pub disputed: Traffic,
    /// Those that SharePoint has logged as not crawled. Few groups have any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_crawled: Option<Box<Traffic>>,
    /// Those of the forbidden fetches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whereabouts: Option<Box<Whereabouts>>,
    /// Counted only if the verdict changes.
    #[serde(
        default,
        skip_serializing_if = "Responses::is_empty",
        with = "indexmap::map::serde_seq"
    )]
    pub responses: Responses,
}

/// URLs by their status and their content type, which is empty if they have none.
pub(crate) type Responses = IndexMap<(Option<i32>, String), u64, FixedState>;

pub(crate) type HostCounts = BTreeMap<String, u64>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Traffic {
    pub urls: u64,
    /// How many of them have a size.
    pub sized: u64,
    pub bytes: u64,
    pub last: Option<Time>,
    /// The shortest distinct URLs: a choice that no order of reading or merging can change.
    pub samples: Vec<Sample>,
}

/// One logged URL, with its latest record.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// The URL's length in bytes, as logged.
    pub length: usize,
    /// The URL, with any secret masked, and cut short if it is huge.
    pub url: String,
    /// When it was logged.
    pub time: Option<Time>,
    /// With which status.
    pub status: Option<i32>,
}

impl Traffic {
    pub fn merge(&mut self, other: &Traffic, most_samples: usize) {
        self.urls += other.urls;
        self.sized += other.sized;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.last = self.last.max(other.last);
        for sample in &other.samples {
            if self.takes(sample.length, &sample.url, most_samples) {
                self.keep(sample.clone(), most_samples);
            }
        }
    }

    /// The sum of the sizes, if any is known.
    pub fn known_bytes(&self) -> Option<u64> {
        (self.sized > 0).then_some(self.bytes)
    }

    pub fn sample_urls(&self) -> Vec<String> {
        self.samples.iter().map(|sample| sample.url.clone()).collect()
    }

    #[inline]
    pub fn add_fields(&mut self, row: &Row) {
        self.sized += u64::from(row.size.is_some());
        self.bytes = self.bytes.saturating_add(row.size.unwrap_or(0));
        self.last = self.last.max(row.time);
    }

    /// The longest URL that could still become a sample.
    pub(super) fn limit(&self, most: usize) -> usize {
        most.checked_sub(1)
            .map_or(0, |last| self.samples.get(last).map_or(usize::MAX / 2, |sample| sample.length))
    }

    pub fn offer(&mut self, url: &[u8], row: Option<&Row>, most: usize) {
        if url.len() > self.limit(most) {
            return;
        }
        let time = row.and_then(|row| row.time);
        let status = row.and_then(|row| row.status);
        // A URL that is its own sample has no secret, so each further record of it is spared the search.
        let is_same =
            |known: &&mut Sample| known.length == url.len() && known.url.as_bytes() == url;
        if let Some(known) = self.samples.iter_mut().take(FEW_SAMPLES).find(is_same) {
            (known.time, known.status) = (known.time, known.status).max((time, status));
            return;
        }
        // Secrets are looked for well past the cut, which may fall inside one.
        let text = url::decoded(&url[..url.len().min(32 * SAMPLE_BYTES)]);
        let mut text = url::masked_url(&text);
        if let Some(cut) = (SAMPLE_BYTES..text.len()).find(|&at| text.is_char_boundary(at)) {
            text.to_mut().replace_range(cut.., "…");
        }
        if self.takes(url.len(), &text, most) {
            self.keep(Sample { length: url.len(), url: text.into_owned(), time, status }, most);
        }
    }

    /// Whether a sample would be among the `most` first.
    fn takes(&self, length: usize, url: &str, most: usize) -> bool {
        let last = self.samples.get(most.wrapping_sub(1));
        most > 0 && last.is_none_or(|last| (length, url) <= (last.length, &last.url))
    }

    fn keep(&mut self, sample: Sample, most: usize) {
        match self
            .samples
            .binary_search_by_key(&(sample.length, &sample.url), |known| (known.length, &known.url))
        {
            Ok(at) if sample > self.samples[at] => self.samples[at] = sample,
            Ok(_) => {}
            Err(at) => self.samples.insert(at, sample),
        }
        self.samples.truncate(most);
    }
}

impl Group {
    pub fn merge(&mut self, other: &Group, most_samples: usize) {
        self.all.merge(&other.all, most_samples);
        self.forbidden.merge(&other.forbidden, most_samples);
        self.judged += other.judged;
        self.disputed.merge(&other.disputed, most_samples);
        if let Some(more) = &other.not_crawled {
            self.not_crawled.get_or_insert_default().merge(more, most_samples);
        }
        if let Some(more) = &other.whereabouts {
            self.whereabouts.get_or_insert_default().merge(more);
        }
        for (response, urls) in &other.responses {
            *self.responses.entry(response.clone()).or_default() += urls;
        }
        if self.hosts.is_empty() {
            return self.hosts.clone_from(&other.hosts);
        }
        for (host, urls) in &other.hosts {
            match self.hosts.get_mut(host) {
                Some(known) => *known += urls,
                None => _ = self.hosts.insert(host.clone(), *urls),
            }
        }
    }
}

impl Tally {
    pub fn merge(&mut self, other: Tally, most_samples: usize) {
        for (decisions, group) in other.groups {
            match self.groups.get_mut(&decisions) {
                Some(known) => known.merge(&group, most_samples),
                None => _ = self.groups.insert(decisions, group),
            }
        }
        other
            .losses
            .into_iter()
            .for_each(|(pair, urls)| *self.losses.entry(pair).or_default() += urls);
        for (pair, urls) in other.unknown_alike.into_iter().enumerate() {
            self.add_unknown_alike(pair, urls);
        }
        self.sole = self.sole.take().zip(other.sole).map(|(mut sole, more)| {
            more.into_iter().for_each(|(rule, urls)| *sole.entry(rule).or_default() += urls);
            sole
        });
        self.sort();
    }

    pub(super) fn sort(&mut self) {
        // A group is large, and its key is elsewhere in memory. This moves each once, and leaves little to do.
        self.groups.sort_by_cached_key(|decisions, _| decisions[0]);
        self.groups.sort_keys();
        self.losses.sort_keys();
    }

    pub(super) fn add_unknown_alike(&mut self, pair: usize, urls: u64) {
        if self.unknown_alike.len() <= pair {
            self.unknown_alike.resize(pair + 1, 0);
        }
        self.unknown_alike[pair] += urls;
    }

    /// The tally of one pair of policies alone.
    pub fn of_pair(&self, pair: usize, most_samples: usize) -> Tally {
        let mut tally = Tally::default();
        for (decisions, group) in &self.groups {
            let own = decisions[2 * pair..][..2].to_vec();
            tally.groups.entry(own).or_default().merge(group, most_samples);
        }
        tally.groups.sort_unstable_keys();
        tally.unknown_alike.extend(self.unknown_alike.get(pair).filter(|&&urls| urls > 0));
        tally
    }
}
