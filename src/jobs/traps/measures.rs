//! What the logs show of one suspect.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::scan::{Fetch, Traffic};
use crate::store::HashSample;

/// So many URLs are shown of a trap, and of what else its rule takes.
const SAMPLES: usize = 3;

/// What a kind of trap reads in one of a suspect's URLs.
#[derive(Default)]
pub(super) struct Reading {
    /// What follows the host once the part that varies is taken out.
    pub page: Option<String>,
    /// The hashes of the values that the part has.
    pub values: Vec<u64>,
    /// Its depth, or its month.
    pub number: i32,
    /// Whether it goes beyond what a sound site has.
    pub is_extreme: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Member {
    pub size: Option<u64>,
    pub millis: Option<u32>,
    pub has_content: bool,
    /// Part of the hash of its page.
    page: u32,
    pub number: i32,
    pub is_extreme: bool,
    /// Whether the offered rule matches it.
    pub is_taken: bool,
}

/// All are of distinct things.
pub(super) struct Measures {
    /// The suspect's own URLs.
    pub urls: HashSample<Member>,
    /// What is left of them without the part that varies.
    pub pages: HashSample,
    pub values: HashSample,
    /// The sets of values that one URL has.
    pub combinations: HashSample,
    pub contents: HashSample,
    /// The pairs of a page and a content.
    pub versions: HashSample,
    /// The host's other URLs, and their contents.
    pub outside_urls: HashSample,
    pub outside_contents: HashSample,
    /// Those of them that the offered rule matches.
    pub others_taken: HashSample,
    pub samples: Traffic,
    pub samples_of_others: Traffic,
}

impl Measures {
    /// Up to `limit` URLs are counted exactly.
    pub fn new(limit: usize) -> Measures {
        let set = || HashSample::new(limit / 4);
        Measures {
            urls: HashSample::new(limit),
            pages: set(),
            values: set(),
            combinations: set(),
            contents: set(),
            versions: set(),
            outside_urls: set(),
            outside_contents: set(),
            others_taken: set(),
            samples: Traffic::default(),
            samples_of_others: Traffic::default(),
        }
    }

    /// `origin` is the part of the URL before its path.
    pub fn add_member(
        &mut self,
        (url, hash): (&[u8], u64),
        origin: &[u8],
        fetch: Fetch,
        reading: Reading,
        is_taken: bool,
    ) {
        let Reading { page, values, number, is_extreme } = reading;
        let Fetch { size, millis, content } = fetch;
        let page = page.map(|page| xxh3_64(&[origin, page.as_bytes()].concat()));
        self.urls.insert(
            hash,
            Member {
                size,
                millis,
                has_content: content.is_some(),
                page: page.unwrap_or(0) as u32,
                number,
                is_extreme,
                is_taken,
            },
        );
        if is_taken {
            self.samples.offer(url, None, SAMPLES);
        }
        values.iter().for_each(|&value| self.values.insert(value, ()));
        if !values.is_empty() {
            self.combinations.insert(values.into_iter().fold(0, u64::wrapping_add), ());
        }
        page.into_iter().for_each(|page| self.pages.insert(page, ()));
        if let Some(content) = content {
            self.contents.insert(content, ());
            self.versions.insert(xxh3_64_with_seed(&content.to_le_bytes(), page.unwrap_or(0)), ());
        }
    }

    pub fn add_other_taken(&mut self, (url, hash): (&[u8], u64)) {
        self.others_taken.insert(hash, ());
        self.samples_of_others.offer(url, None, SAMPLES);
    }

    pub fn merge(&mut self, other: &Measures) {
        self.urls.merge(&other.urls);
        self.pages.merge(&other.pages);
        self.values.merge(&other.values);
        self.combinations.merge(&other.combinations);
        self.contents.merge(&other.contents);
        self.versions.merge(&other.versions);
        self.outside_urls.merge(&other.outside_urls);
        self.outside_contents.merge(&other.outside_contents);
        self.others_taken.merge(&other.others_taken);
        self.samples.merge(&other.samples, SAMPLES);
        self.samples_of_others.merge(&other.samples_of_others, SAMPLES);
    }

    /// How many of the URLs pass a test.
    pub fn count(&self, test: impl Fn(Member) -> bool) -> u64 {
        self.urls.total(|member| test(member).into())
    }

    /// How many URLs have a digest; `None` unless most do.
    pub fn digested(&self) -> Option<u64> {
        Some(self.count(|member| member.has_content)).filter(|&urls| 2 * urls > self.urls.count())
    }

    /// Whether the URLs of one page have the same content; `None` if too few have a digest.
    pub fn pages_keep_their_content(&self) -> Option<bool> {
        self.digested().map(|_| 10 * self.versions.count() <= 11 * self.pages.count())
    }

    /// Whether the URLs spread over several pages, with several on each.
    pub fn spreads_over(&self, least_pages: usize) -> bool {
        let mut pages = Vec::from_iter(self.urls.values().map(|member| member.page));
        pages.sort_unstable();
        let counts = || pages.chunk_by(|one, other| one == other).map(<[u32]>::len);
        counts().filter(|&urls| urls > 1).count() >= least_pages
            && counts().all(|urls| 2 * urls <= pages.len())
    }

    /// The pages that the logs have only with the part that varies.
    pub fn pages_only_here(&self) -> u64 {
        (self.pages.count() as f64 * (1.0 - self.pages.share_in(&self.outside_urls))).round() as u64
    }
}
