//! The first pass: a sample of each host's URLs, in which suspects are looked for.

use std::cmp::Reverse;

use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::address;
use super::kinds::{self, Page, Site, Suspect};
use crate::input::{Detail, Details, Fields, Time};
use crate::policy::Verdict;
use crate::scan::{
    Aggregate, Batch, Fetch, Record, SampledUrl, Standing, Traffic, UrlSample, content_hash,
};

/// The most URLs that are sampled of one host, and of all.
const OF_HOST: usize = 20_000;
const OF_ALL: usize = 500_000;
/// The same for the sample that is drawn by content, so that it has several URLs of each.
const OF_CONTENT: usize = 4;
const OF_ALL_CONTENTS: usize = 200_000;
/// The most suspects that are tried. Those with most URLs in the sample come first.
const MOST_SUSPECTS: usize = 5000;

pub(super) fn fields() -> Fields {
    Fields { details: Details::of([Detail::Digest]), ..Fields::ALL }
}

/// The host of a record that is to be searched.
#[inline]
pub(super) fn searched_host(record: Record<'_>) -> Option<&[u8]> {
    let is_let_in = record.decision().verdict != Verdict::Exclude
        && record.row().is_none_or(|row| row.fetched != Some(false));
    is_let_in.then(|| address::split(record.url())).flatten().map(|(host, _)| host)
}

/// Errors and redirects all look alike, so only the digest of a success counts.
#[inline]
pub(super) fn fetch_of(record: Record) -> Fetch {
    let is_success = record.status().is_none_or(|status| (200..300).contains(&status));
    let digest = is_success.then(|| record.detail(Detail::Digest)).flatten();
    Fetch {
        size: record.size(),
        millis: record.millis(),
        content: digest.as_deref().map(content_hash),
    }
}

pub(super) struct Sampler {
    by_host: UrlSample,
    by_content: UrlSample,
    pub searched: u64,
    pub has_digests: bool,
    /// The sizes and the latest time of all records.
    pub logged: Traffic,
}

impl Sampler {
    pub fn new() -> Sampler {
        Sampler {
            by_host: UrlSample::new(OF_HOST, OF_ALL),
            by_content: UrlSample::new(OF_CONTENT, OF_ALL_CONTENTS),
            searched: 0,
            has_digests: false,
            logged: Traffic::default(),
        }
    }

    /// Uses the samples up.
    pub fn suspects(&mut self) -> Vec<Suspect> {
        let [by_host, by_content] = [&mut self.by_host, &mut self.by_content].map(|sample| {
            sample.settle();
            std::mem::replace(sample, UrlSample::new(0, 0))
        });
        suspects_among(&by_host.urls(), &by_content.urls(), self.logged.last)
    }
}

/// `latest` is the time of the last record. The suspects of one host stay in the order of their kinds.
pub(super) fn suspects_among(
    urls: &[SampledUrl],
    by_content: &[SampledUrl],
    latest: Option<Time>,
) -> Vec<Suspect> {
    let today = || Time::from_epoch(std::time::UNIX_EPOCH.elapsed().ok()?.as_secs() as i64);
    let crawl_time = latest.or_else(today);
    let mut sites = HashMap::<&str, Site>::default();
    for (is_by_content, sampled) in
        urls.iter().map(|url| (false, url)).chain(by_content.iter().map(|url| (true, url)))
    {
        let Some((host, rest)) = address::split(sampled.url.as_bytes()) else { continue };
        let host = str::from_utf8(host).unwrap_or_default();
        let page = Page {
            rest: &sampled.url[sampled.url.len() - rest.len()..],
            content: sampled.fetch.content,
        };
        let site = sites.entry(host).or_insert_with(|| Site {
            host,
            pages: Vec::new(),
            copies: Vec::new(),
            crawl_time,
        });
        if is_by_content { &mut site.copies } else { &mut site.pages }.push(page);
    }
    let mut suspects = Vec::from_iter(sites.values().flat_map(kinds::suspects));
    let order = |suspect: &Suspect| {
        (Reverse(suspect.sampled), suspect.exclusion.host.clone(), suspect.exclusion.regex.clone())
    };
    suspects.sort_by_cached_key(order);
    suspects.truncate(MOST_SUSPECTS);
    suspects.sort_by_key(|suspect| suspect.clue.kind());
    suspects
}

impl Aggregate for Sampler {
    fn fields(&self) -> Fields {
        fields()
    }

    fn add(&mut self, batch: &Batch) {
        let has_digests = batch.layout.details.has(Detail::Digest);
        for record in batch.records() {
            record.row().into_iter().for_each(|row| self.logged.add_fields(row));
            let Some(host) = searched_host(record) else { continue };
            self.searched += 1;
            let url = record.url();
            let hash = xxh3_64(url);
            let standing = Standing { group: xxh3_64(host), rank: hash, lot: hash };
            let is_wanted = self.by_host.wants(standing);
            if !is_wanted && !has_digests {
                continue;
            }
            let fetch = fetch_of(record);
            if is_wanted {
                self.by_host.add(standing, url, fetch);
            }
            if let Some(content) = fetch.content {
                self.has_digests = true;
                // The shortest URL of a content is taken for the original, so it comes first.
                let group = xxh3_64_with_seed(host, content);
                let standing = Standing {
                    group,
                    rank: (url.len().min(0xffff) as u64) << 48 | hash >> 16,
                    lot: group,
                };
                if self.by_content.wants(standing) {
                    self.by_content.add(standing, url, fetch);
                }
            }
        }
    }

    fn merge(&mut self, other: Sampler) {
        self.by_host.merge(other.by_host);
        self.by_content.merge(other.by_content);
        self.searched += other.searched;
        self.has_digests |= other.has_digests;
        self.logged.merge(&other.logged, 0);
    }
}
