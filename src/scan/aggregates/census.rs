//! The distinct URLs of a crawl, for planning: all of them up to a limit, and a fair sample above it.
//!
//! A URL is known by a 64-bit hash. The sample is the URLs whose hash starts with `level` zero bits,
//! at the lowest level that fits the limit, so it is the same however the logs are split and merged.

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::tally::Traffic;
use crate::input::Row;
use crate::policy::Decision;
use crate::store::{HashIndex, PREFETCH_DISTANCE};

/// The most distinct URLs that are counted exactly.
pub(crate) const EXACT_URLS: usize = 10_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Census {
    limit: usize,
    pub level: u32,
    pub entries: Vec<DistinctUrl>,
    /// Every host, sampled or not, and whether it has a URL to fetch.
    #[serde(with = "indexmap::map::serde_seq")]
    pub hosts: IndexMap<Box<str>, bool, FixedState>,
    pub shapes: IndexSet<Box<str>, FixedState>,
    pub decisions: IndexSet<Decision, FixedState>,
    /// Lines such as `dns:`, which name no URL to fetch.
    pub lookups: u64,
    /// The sizes of all records. A saved run may lack them.
    #[serde(default)]
    pub logged: Option<Traffic>,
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

    pub(super) fn is_sampled_at(&self, level: u32) -> bool {
        self.hash.leading_zeros() >= level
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
        self.level < 40 && self.limit > 0 && self.entries.iter().all(fits)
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

    /// Joins each record with the others of its URL, and thins the sample until it fits.
    pub(super) fn add(&mut self, records: &[DistinctUrl]) {
        // A few at a time, so that the sample never outgrows its limit by much.
        for records in records.chunks(1 << 14) {
            let Census { entries, index, decisions, level, .. } = self;
            let index = index.of(entries, records.len());
            let rank = |entry: &DistinctUrl| {
                (decisions[entry.decision()].verdict, decisions[entry.decision()])
            };
            for (at, record) in records.iter().enumerate() {
                index.prefetch(records.get(at + PREFETCH_DISTANCE).unwrap_or(record).hash);
                if !record.is_sampled_at(*level) {
                    continue;
                }
                let Some(place) =
                    index.find(record.hash).find(|&place| entries[place].hash == record.hash)
                else {
                    index.insert(record.hash, entries.len());
                    entries.push(*record);
                    continue;
                };
                let kept = &mut entries[place];
                let lenient = if rank(record) < rank(kept) { record.state } else { kept.state };
                kept.state = lenient & !1 | (kept.state | record.state) & 1;
                kept.size = kept.size.max(record.size);
                kept.duration = kept.duration.max(record.duration);
            }
            while self.entries.len() > self.limit {
                self.raise_level(self.level + 1);
            }
        }
    }

    fn raise_level(&mut self, level: u32) {
        if level > self.level {
            self.level = level;
            self.entries.retain(|entry| entry.is_sampled_at(level));
            self.forget_index();
        }
    }

    /// Frees the memory that only adding needs.
    pub(super) fn forget_index(&mut self) {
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
        self.raise_level(other.level);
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
    }
}
