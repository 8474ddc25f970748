//! The distinct URLs of a crawl, for planning: all of them up to a limit, and a fair sample above it.
//!
//! A URL is known by a 64-bit hash. The sample is the URLs whose hash starts with `level` zero bits,
//! at the lowest level that fits the limit, so it is the same however the logs are split and merged.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::shape::write_shape;
use super::tally::Traffic;
use crate::input::Fields;
use crate::policy::Decision;
use crate::scan::aggregate::Aggregate;
use crate::scan::batch::Batch;
use crate::scan::threads::Threads;
use crate::url;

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

fn intern(set: &mut IndexSet<Box<str>, FixedState>, text: &str) -> u32 {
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

    fn host(&mut self, name: &str, has_work: bool) -> u32 {
        let index = self
            .hosts
            .get_index_of(name)
            .unwrap_or_else(|| self.hosts.insert_full(name.into(), false).0);
        self.hosts[index] |= has_work;
        index as u32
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

    fn add(&mut self, entry: DistinctUrl) {
        if self.entries.len() > self.limit + self.limit / 2 {
            self.settle();
        }
        self.entries.push(entry);
    }

    /// Joins the records of each URL, and thins the sample until it fits.
    pub fn settle(&mut self) {
        self.entries.sort_unstable_by_key(|entry| entry.hash);
        let rank = |entry: &DistinctUrl| {
            (self.decisions[entry.decision()].verdict, self.decisions[entry.decision()])
        };
        self.entries.dedup_by(|other, kept| {
            if other.hash == kept.hash {
                let lenient = if rank(other) < rank(kept) { other.state } else { kept.state };
                kept.state = lenient & !1 | (kept.state | other.state) & 1;
                kept.size = kept.size.max(other.size);
                kept.duration = kept.duration.max(other.duration);
            }
            other.hash == kept.hash
        });
        loop {
            self.entries.truncate(
                self.entries.partition_point(|entry| entry.hash.leading_zeros() >= self.level),
            );
            if self.entries.len() <= self.limit {
                return;
            }
            self.level += 1;
        }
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
        self.level = self.level.max(other.level);
        self.lookups += other.lookups;
        self.logged = self.logged.take().zip(other.logged).map(|(mut logged, other)| {
            logged.merge(&other, 0);
            logged
        });
        for entry in other.entries {
            let state = decisions[entry.decision()] << 1 | entry.state & 1;
            self.add(DistinctUrl {
                host: hosts[entry.host as usize],
                shape: shapes[entry.shape as usize],
                state,
                ..entry
            });
        }
        self.settle();
    }
}

/// One census for all threads, so that its memory does not grow with their number.
pub(crate) struct SharedCensus {
    census: Mutex<Census>,
    level: AtomicU32,
}

impl SharedCensus {
    pub fn new(limit: usize) -> SharedCensus {
        SharedCensus { census: Mutex::new(Census::new(limit)), level: AtomicU32::new(0) }
    }

    pub fn taker(&self) -> CensusTaker<'_> {
        CensusTaker { shared: self, names: String::new(), records: Vec::new() }
    }

    pub fn finish(self, threads: &Threads) -> Census {
        let mut census = self.census.into_inner().unwrap_or_else(PoisonError::into_inner);
        threads.sort_by_key(&mut census.entries, |entry| entry.hash);
        census.settle();
        census
    }
}

pub(crate) struct CensusTaker<'c> {
    shared: &'c SharedCensus,
    /// Each record's host and then its shape.
    names: String,
    /// The entries of a batch, whose `host` and `shape` are where those end in `names`.
    records: Vec<(DistinctUrl, Decision)>,
}

impl Aggregate for CensusTaker<'_> {
    fn fields(&self) -> Fields {
        Fields::ALL
    }

    fn add(&mut self, batch: &Batch) {
        let level = self.shared.level.load(Relaxed);
        let mut lookups = 0;
        let mut logged = Traffic::default();
        for record in batch.records() {
            let url = record.url();
            let row = record.row();
            if let Some(row) = row {
                logged.add_fields(row);
            }
            let is_on_server = url.starts_with(b"http") || url::is_on_server(url);
            let Some(authority) = url::authority(url).filter(|_| is_on_server) else {
                lookups += 1;
                continue;
            };
            let decision = record.decision();
            let hash = xxh3_64(url);
            let start = self.names.len();
            let name = url::host(&url[authority.clone()]);
            let is_odd = url::is_odd_host(name);
            if is_odd {
                self.names.push_str(&url::host_name(name));
            } else {
                self.names.push_str(&url::text(name));
                self.names[start..].make_ascii_lowercase();
            }
            let host = self.names.len() as u32;
            if is_odd {
                // What looks like the path may be the rest of a password.
                self.names.push_str("/**");
            } else if hash.leading_zeros() >= level {
                write_shape(&url::text(&url[authority.end..]), &mut self.names);
            }
            let size = row.and_then(|row| row.size).map_or(0, |size| size + 1);
            let duration =
                row.and_then(|row| row.duration).map_or(0, |millis| millis.saturating_add(1));
            let state = u32::from(row.is_none_or(|row| row.fetched != Some(false)));
            self.records.push((
                DistinctUrl { hash, size, duration, host, shape: self.names.len() as u32, state },
                decision,
            ));
        }

        let mut census = self.shared.census.lock().unwrap_or_else(PoisonError::into_inner);
        let mut start = 0;
        census.lookups += lookups;
        census.logged.iter_mut().for_each(|all| all.merge(&logged, 0));
        for (entry, decision) in self.records.drain(..) {
            let (host, shape) =
                self.names[start..entry.shape as usize].split_at(entry.host as usize - start);
            start = entry.shape as usize;
            let host = census.host(host, decision.verdict.is_fetched() && !entry.never_fetched());
            if entry.hash.leading_zeros() >= census.level {
                let shape = intern(&mut census.shapes, shape);
                let place = census.decisions.insert_full(decision).0 as u32;
                census.add(DistinctUrl { host, shape, state: place << 1 | entry.state, ..entry });
            }
        }
        self.shared.level.store(census.level, Relaxed);
        self.names.clear();
    }

    /// All takers fill one census, so there is nothing left to merge.
    fn merge(&mut self, _other: Self) {}
}
