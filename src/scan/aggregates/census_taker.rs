//! Takes the records of a scan into a census.
//!
//! All threads fill one census, so that its memory does not grow with their number. Each works out the
//! hashes of a batch by itself: of every URL, of its authority and of its shape. Under the lock those
//! are only looked up, and a name is spelt out just when it is new.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::census::{Census, DistinctUrl, intern};
use super::contents::content_hash;
use super::shape::write_shape;
use super::tally::Traffic;
use super::url_sample::{Fetch, Standing};
use crate::classify::PerCase;
use crate::input::{Detail, Details, Fields};
use crate::scan::aggregate::Aggregate;
use crate::scan::batch::Batch;
use crate::url;

pub(crate) struct SharedCensus {
    state: Mutex<State>,
}

struct State {
    census: Census,
    /// By the hash of an authority as it was logged.
    hosts: HashMap<u64, KnownHost>,
    /// By the hash of a shape, its place in the census.
    shapes: HashMap<u64, u32>,
}

#[derive(Clone, Copy)]
struct KnownHost {
    place: u32,
    /// Whether the census knows that it has a URL to fetch.
    has_work: bool,
    /// What looks like its path may be the rest of a password.
    is_odd: bool,
}

impl SharedCensus {
    pub fn new(limit: usize) -> SharedCensus {
        let state = State {
            census: Census::new(limit),
            hosts: HashMap::default(),
            shapes: HashMap::default(),
        };
        SharedCensus { state: Mutex::new(state) }
    }

    pub fn taker(&self) -> CensusTaker<'_> {
        CensusTaker {
            shared: self,
            decisions: PerCase::new(),
            entries: Vec::new(),
            names: Vec::new(),
            shapes: Vec::new(),
            contents: Vec::new(),
        }
    }

    pub fn finish(self) -> Census {
        let mut census = self.state.into_inner().unwrap_or_else(PoisonError::into_inner).census;
        census.finish();
        census
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct CensusTaker<'c> {
    shared: &'c SharedCensus,
    /// The place of each case's decision in the census, and whether it lets a URL be fetched.
    decisions: PerCase<Option<(u32, bool)>>,
    /// One of each for every record of the batch that is on a server.
    entries: Vec<DistinctUrl>,
    names: Vec<Names>,
    /// Their shapes, side by side.
    shapes: Vec<u8>,
    /// For each to fetch that has a size: its content's hash, that size, and whether the hash is of a digest.
    contents: Vec<(u64, u64, bool)>,
}

/// Where a record's URL, its authority and its shape lie. The last two have their hash.
struct Names {
    authority: (Range<usize>, u64),
    shape: (Range<usize>, u64),
    url: Range<usize>,
    is_work: bool,
}

impl CensusTaker<'_> {
    /// Returns how many records name nothing on a server.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, batch: &Batch) -> u64 {
        let decisions = self.decisions.fit(batch.evaluator, None);
        let has_digests = batch.layout.details.has(Detail::Digest);
        let mut lookups = 0;
        for record in batch.records() {
            let url = record.url();
            let is_on_server = url.starts_with(b"http") || url::is_on_server(url);
            let Some(authority) = url::authority(url).filter(|_| is_on_server) else {
                lookups += 1;
                continue;
            };
            let (decision, is_fetched) = *decisions[record.case.index()].get_or_insert_with(|| {
                let decision = record.decision();
                let place = self.shared.lock().census.decisions.insert_full(decision).0;
                (place as u32, decision.verdict.is_fetched())
            });
            let entry = DistinctUrl::new(xxh3_64(url), record.row(), decision);
            let offset = url.as_ptr().addr() - batch.urls.as_ptr().addr();
            let start = self.shapes.len();
            let rest = &batch.urls[offset + authority.end..];
            write_shape(simd, rest, url.len() - authority.end, &mut self.shapes);
            let is_work = is_fetched && !entry.never_fetched();
            if let Some(size) = entry.size().filter(|_| is_work) {
                let digest = has_digests.then(|| record.detail(Detail::Digest)).flatten();
                self.contents.push((
                    digest.as_deref().map_or(entry.hash(), content_hash),
                    size,
                    digest.is_some(),
                ));
            }
            self.entries.push(entry);
            self.names.push(Names {
                authority: (
                    offset + authority.start..offset + authority.end,
                    xxh3_64(&url[authority]),
                ),
                shape: (start..self.shapes.len(), 0),
                url: offset..offset + url.len(),
                is_work,
            });
        }
        // A loop of its own, since a text that has just been written in pieces is slow to load.
        for Names { shape: (place, hash), .. } in &mut self.names {
            *hash = xxh3_64(&self.shapes[place.clone()]);
        }
        lookups
    }
}

impl Aggregate for CensusTaker<'_> {
    fn fields(&self) -> Fields {
        Fields { details: Details::of([Detail::Digest]), ..Fields::ALL }
    }

    fn add(&mut self, batch: &Batch) {
        self.entries.clear();
        self.names.clear();
        self.shapes.clear();
        let lookups = dispatch!(Level::new(), simd => self.read(simd, batch));
        let mut logged = Traffic::default();
        if !batch.rows.is_empty() {
            batch
                .records()
                .filter_map(|record| record.row())
                .for_each(|row| logged.add_fields(row));
        }

        let State { census, hosts, shapes } = &mut *self.shared.lock();
        census.lookups += lookups;
        census.logged.iter_mut().for_each(|all| all.merge(&logged, 0));
        for (entry, Names { authority, shape, url, is_work }) in
            self.entries.iter_mut().zip(&self.names)
        {
            let host = hosts.entry(authority.1).or_insert_with(|| {
                let authority = &batch.urls[authority.0.clone()];
                let place = census.host(&url::host_and_port(authority), *is_work);
                KnownHost {
                    place,
                    has_work: *is_work,
                    is_odd: url::is_odd_host(url::host(authority)),
                }
            });
            if *is_work && !host.has_work {
                host.has_work = true;
                census.hosts[host.place as usize] = true;
            }
            entry.host = host.place;
            let standing = Standing { group: 0, rank: entry.hash(), lot: entry.hash() };
            if let Some(texts) =
                census.texts.as_mut().filter(|texts| *is_work && texts.wants(standing))
            {
                texts.add(standing, &batch.urls[url.clone()], Fetch::default());
            }
            if host.is_odd {
                entry.shape = intern(&mut census.shapes, "/**");
            } else if census.samples(entry) {
                let spell =
                    || intern(&mut census.shapes, &url::text(&self.shapes[shape.0.clone()]));
                entry.shape = *shapes.entry(shape.1).or_insert_with(spell);
            }
        }
        census.add(&self.entries);
        let contents = census.contents.get_or_insert_default();
        self.contents
            .drain(..)
            .for_each(|(hash, size, is_of_digest)| contents.add(hash, size, is_of_digest));
    }

    /// All takers fill one census, so there is nothing left to merge.
    fn merge(&mut self, _other: Self) {}
}
