//! The distinct URLs of a crawl, for planning: all of them up to a limit, and a fair sample above it.
//!
//! A URL is known by a 64-bit hash. The sample is the URLs whose hash starts with `level` zero bits,
//! at the lowest level that fits, so it is the same however the logs are split and merged.
//!
//! A crawl's duration hangs on single hosts, of which such a sample says little. So a host keeps all of its
//! URLs to fetch unless it is *large*. Then it counts them in a sketch, and keeps a sample at a level of its own.

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::tally::Traffic;
use super::url_sample::UrlSample;
use crate::input::Row;
use crate::policy::Decision;
use crate::store::{HashIndex, HyperLogLog, PREFETCH_DISTANCE};

/// The most distinct URLs that are counted exactly.
pub(crate) const EXACT_URLS: usize = 10_000_000;
/// A host with more URLs to fetch is large. From here on, its sketch and its sample take less memory than the URLs would.
const MOST_OF_SMALL_HOST: u32 = 3000;
/// The most URLs that a large host keeps beyond its share of the common sample.
const MOST_OF_LARGE_HOST: usize = 1000;
/// So many URLs are kept with their text, for finding traps.
const TEXTS: usize = 20_000;

/// How many hashes start with each number of zero bits.
type Levels = [usize; 65];

/// The lowest level from `least` up at which at most `most` hashes are sampled.
fn lowest_level(levels: &Levels, least: u32, most: usize) -> u32 {
    (least..64).find(|&level| levels[level as usize..].iter().sum::<usize>() <= most).unwrap_or(64)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct LargeHost {
    level: u32,
    urls: HyperLogLog,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Census {
    limit: usize,
    pub level: u32,
    pub entries: Vec<DistinctUrl>,
    /// Every host, sampled or not and with any unusual port, and whether it has a URL to fetch.
    #[serde(with = "indexmap::map::serde_seq")]
    pub hosts: IndexMap<Box<str>, bool, FixedState>,
    pub shapes: IndexSet<Box<str>, FixedState>,
    pub decisions: IndexSet<Decision, FixedState>,
    /// Lines such as `dns:`, which name no URL to fetch.
    pub lookups: u64,
    /// The sizes of all records. A saved run may lack them.
    #[serde(default)]
    pub logged: Option<Traffic>,
    /// Those of the URLs to fetch. A saved run may lack them.
    #[serde(default)]
    pub contents: Option<Contents>,
    /// Some of the URLs to fetch, with their text. A saved run may lack them.
    #[serde(default)]
    pub texts: Option<UrlSample>,
    /// False for a run of version 1, where only the common sample is left of any host.
    #[serde(default)]
    keeps_hosts: bool,
    /// By the place of a host, as far as the last large one.
    #[serde(default)]
    large_hosts: Vec<Option<Box<LargeHost>>>,
    /// How many entries the last thinning has left.
    #[serde(skip)]
    left: usize,
    #[serde(skip)]
    index: UrlIndex,
}

/// The entries by their hash. It is made when it is needed, so a copy can start without.
#[derive(Default)]
struct UrlIndex(Option<HashIndex>);

impl UrlIndex {
    /// The index of these entries, with room for so many `more`.
    fn of(&mut self, entries: &[DistinctUrl], more: usize) -> &mut HashIndex {
        self.0.take_if(|index| !index.has_room_for(entries.len() + more));
        self.0.get_or_insert_with(|| {
            let mut index = HashIndex::new(entries.len() + more);
            index.extend(entries.iter().map(|entry| entry.hash).zip(0..));
            index
        })
    }
}

impl Clone for UrlIndex {
    fn clone(&self) -> UrlIndex {
        UrlIndex(None)
    }
}

impl std::fmt::Debug for UrlIndex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UrlIndex").finish_non_exhaustive()
    }
}

/// One distinct URL. Of several records, it has the largest size and the longest fetch.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub(crate) struct DistinctUrl {
    hash: u64,
    /// One more than the bytes, or 0 if they are unknown; likewise the milliseconds.
    size: u64,
    duration: u32,
    pub host: u32,
    pub shape: u32,
    /// Its place in `decisions`, over a bit that is clear if the log shows that it was never fetched.
    state: u32,
}

type Packed = (u64, u64, u32, u32, u32, u32);

impl From<Packed> for DistinctUrl {
    fn from((hash, size, duration, host, shape, state): Packed) -> DistinctUrl {
        DistinctUrl { hash, size, duration, host, shape, state }
    }
}

impl From<DistinctUrl> for Packed {
    fn from(DistinctUrl { hash, size, duration, host, shape, state }: DistinctUrl) -> Packed {
        (hash, size, duration, host, shape, state)
    }
}

impl DistinctUrl {
    /// `decision` is a place in the census. The host and the shape are still to be filled in.
    #[inline]
    pub(super) fn new(hash: u64, row: Option<&Row>, decision: u32) -> DistinctUrl {
        DistinctUrl {
            hash,
            size: row.and_then(|row| row.size).map_or(0, |size| size + 1),
            duration: row.and_then(|row| row.duration).map_or(0, |millis| millis.saturating_add(1)),
            host: 0,
            shape: 0,
            state: decision << 1 | u32::from(row.is_none_or(|row| row.fetched != Some(false))),
        }
    }

    fn is_sampled_at(&self, level: u32) -> bool {
        self.hash.leading_zeros() >= level
    }

    pub(super) fn hash(&self) -> u64 {
        self.hash
    }

    pub fn size(&self) -> Option<u64> {
        self.size.checked_sub(1)
    }

    pub fn millis(&self) -> Option<u32> {
        self.duration.checked_sub(1)
    }

    pub fn decision(&self) -> usize {
        self.state as usize >> 1
    }

    pub fn never_fetched(&self) -> bool {
        self.state & 1 == 0
    }
}

pub(super) fn intern(set: &mut IndexSet<Box<str>, FixedState>, text: &str) -> u32 {
    set.get_index_of(text).unwrap_or_else(|| set.insert_full(text.into()).0) as u32
}

impl Census {
    pub fn new(limit: usize) -> Census {
        let (hosts, shapes, decisions) = Default::default();
        Census {
            limit: limit.max(1),
            level: 0,
            entries: Vec::new(),
            hosts,
            shapes,
            decisions,
            lookups: 0,
            logged: Some(Traffic::default()),
            contents: Some(Contents::default()),
            texts: Some(UrlSample::new(TEXTS, TEXTS)),
            keeps_hosts: true,
            large_hosts: Vec::new(),
            left: 0,
            index: UrlIndex::default(),
        }
    }

    /// Whether every index refers to something, as it must in a file that was read.
    pub fn is_sound(&self) -> bool {
        let fits = |e: &DistinctUrl| {
            (e.host as usize) < self.hosts.len()
                && (e.shape as usize) < self.shapes.len()
                && e.decision() < self.decisions.len()
        };
        self.large_hosts.len() <= self.hosts.len()
            && self.level < 40
            && self.limit > 0
            && self.entries.iter().all(fits)
    }

    pub(super) fn host(&mut self, name: &str, has_work: bool) -> u32 {
        let index = self
            .hosts
            .get_index_of(name)
            .unwrap_or_else(|| self.hosts.insert_full(name.into(), false).0);
        self.hosts[index] |= has_work;
        index as u32
    }

    pub fn host_name(&self, place: usize) -> &str {
        self.hosts.get_index(place).expect("entries refer to hosts").0
    }

    /// Hosts that get the same name become one.
    pub fn rename_hosts(&mut self, name: impl Fn(&str) -> String) {
        let old = std::mem::take(&mut self.hosts);
        let places: Vec<_> =
            old.iter().map(|(host, &has_work)| self.host(&name(host), has_work)).collect();
        for entry in &mut self.entries {
            entry.host = places[entry.host as usize];
        }
    }

    /// Whether the crawl is to fetch it.
    #[inline]
    pub fn is_work(&self, entry: &DistinctUrl) -> bool {
        !entry.never_fetched() && self.decisions[entry.decision()].verdict.is_fetched()
    }

    fn is_complete_for_hosts(&self) -> bool {
        self.keeps_hosts || self.level == 0
    }

    fn large_host(&self, host: usize) -> Option<&LargeHost> {
        self.large_hosts.get(host)?.as_deref()
    }

    /// The level at which it is sampled: it stands for 2 to that power URLs.
    #[inline]
    pub fn level_of(&self, entry: &DistinctUrl) -> u32 {
        if self.level == 0 || !self.keeps_hosts || !self.is_work(entry) {
            return self.level;
        }
        self.large_host(entry.host as usize).map_or(0, |host| host.level.min(self.level))
    }

    #[inline]
    pub(super) fn samples(&self, entry: &DistinctUrl) -> bool {
        entry.is_sampled_at(self.level_of(entry))
    }

    /// How many URLs a large host has to fetch. It is nearer the truth than its sample is.
    pub fn count_of_large_host(&self, host: usize) -> Option<u64> {
        self.large_host(host).map(|host| host.urls.estimate())
    }

    fn count_for_large_host(&mut self, entry: &DistinctUrl) {
        if self.large_host(entry.host as usize).is_some() && self.is_work(entry) {
            self.large_hosts[entry.host as usize]
                .iter_mut()
                .for_each(|host| host.urls.insert(entry.hash));
        }
    }

    fn make_large(&mut self, host: usize) -> &mut LargeHost {
        if self.large_hosts.len() <= host {
            self.large_hosts.resize(host + 1, None);
        }
        self.large_hosts[host].get_or_insert_default()
    }

    /// Joins each record with the others of its URL, and thins the sample when it has grown.
    pub(super) fn add(&mut self, records: &[DistinctUrl]) {
        // A few at a time, so that the sample never outgrows its limit by much.
        for records in records.chunks(1 << 14) {
            let mut urls = std::mem::take(&mut self.index);
            let index = urls.of(&self.entries, records.len());
            for (at, record) in records.iter().enumerate() {
                index.prefetch(records.get(at + PREFETCH_DISTANCE).unwrap_or(record).hash);
                self.count_for_large_host(record);
                if !self.samples(record) {
                    continue;
                }
                let known =
                    index.find(record.hash).find(|&place| self.entries[place].hash == record.hash);
                match known {
                    Some(place) => self.entries[place] = self.joined(self.entries[place], *record),
                    None => {
                        index.insert(record.hash, self.entries.len());
                        self.entries.push(*record);
                    }
                }
            }
            self.index = urls;
            if self.entries.len() > self.limit.max(self.left + self.left / 4) {
                self.thin();
            }
        }
    }

    /// Two records of one URL. One that is to be fetched counts alone, since the other may not have been sampled.
    fn joined(&self, one: DistinctUrl, other: DistinctUrl) -> DistinctUrl {
        let rank = |entry: &DistinctUrl| {
            let decision = self.decisions[entry.decision()];
            (!self.is_work(entry), decision.verdict, decision, entry.never_fetched())
        };
        let first = if rank(&other) < rank(&one) { other } else { one };
        if self.is_work(&one) != self.is_work(&other) {
            return first;
        }
        DistinctUrl {
            size: one.size.max(other.size),
            duration: one.duration.max(other.duration),
            ..first
        }
    }

    /// Sets each level as the entries so far demand, and drops those that are no longer sampled.
    fn thin(&mut self) {
        if self.level == 0 && self.entries.len() <= self.limit {
            return;
        }
        self.keeps_hosts = self.is_complete_for_hosts();
        let mut levels: Levels = [0; _];
        let mut work = vec![0; self.hosts.len()];
        for entry in &self.entries {
            levels[entry.hash.leading_zeros() as usize] += 1;
            work[entry.host as usize] += u32::from(self.is_work(entry) && self.keeps_hosts);
        }
        self.level = lowest_level(&levels, self.level.max(1), self.limit / 4);
        for (host, _) in work.iter().enumerate().filter(|&(_, &urls)| urls > MOST_OF_SMALL_HOST) {
            self.make_large(host);
        }
        let mut entries = std::mem::take(&mut self.entries);
        let mut of_hosts = foldhash::HashMap::<u32, Levels>::default();
        for entry in &entries {
            if self.large_host(entry.host as usize).is_some() && self.is_work(entry) {
                self.count_for_large_host(entry);
                of_hosts.entry(entry.host).or_insert([0; _])
                    [entry.hash.leading_zeros() as usize] += 1;
            }
        }
        for (host, levels) in of_hosts {
            let host = self.make_large(host as usize);
            host.level = lowest_level(&levels, host.level, MOST_OF_LARGE_HOST);
        }
        let before = entries.len();
        entries.retain(|entry| self.samples(entry));
        if entries.len() < before {
            self.forget_index();
        }
        self.left = entries.len();
        self.entries = entries;
    }

    /// Ends a scan.
    pub(super) fn finish(&mut self) {
        self.thin();
        self.forget_index();
        if let Some(texts) = &mut self.texts {
            texts.settle();
            texts.hide_secrets();
        }
    }

    /// Frees the memory that only adding needs.
    fn forget_index(&mut self) {
        self.index = UrlIndex::default();
    }

    pub fn merge(&mut self, other: Census) {
        let hosts: Vec<_> =
            other.hosts.iter().map(|(name, &has_work)| self.host(name, has_work)).collect();
        let shapes: Vec<_> =
            other.shapes.iter().map(|shape| intern(&mut self.shapes, shape)).collect();
        let decisions: Vec<_> = other
            .decisions
            .iter()
            .map(|&decision| self.decisions.insert_full(decision).0 as u32)
            .collect();
        self.keeps_hosts = self.is_complete_for_hosts() && other.is_complete_for_hosts();
        self.level = self.level.max(other.level);
        for (&host, theirs) in hosts.iter().zip(&other.large_hosts) {
            if let Some(theirs) = theirs {
                let own = self.make_large(host as usize);
                own.level = own.level.max(theirs.level);
                own.urls.merge(&theirs.urls);
            }
        }
        if !self.keeps_hosts {
            self.large_hosts.clear();
        }
        self.contents = self.contents.take().zip(other.contents).map(|(mut contents, more)| {
            contents.merge(more);
            contents
        });
        self.texts = self.texts.take().zip(other.texts).map(|(mut texts, more)| {
            texts.merge(more);
            texts
        });
        self.lookups += other.lookups;
        self.logged = self.logged.take().zip(other.logged).map(|(mut logged, other)| {
            logged.merge(&other, 0);
            logged
        });
        let mut entries = other.entries;
        for entry in &mut entries {
            entry.host = hosts[entry.host as usize];
            entry.shape = shapes[entry.shape as usize];
            entry.state = decisions[entry.decision()] << 1 | entry.state & 1;
        }
        self.add(&entries);
        self.thin();
    }
}
