//! Distinct URLs with their text, in groups: a bounded number of each group, and a bounded number in all.
//!
//! A group keeps its URLs of lowest rank. If that leaves too many, only those whose lot starts with `level`
//! zero bits stay. Both numbers are hashes, so the sample is the same however the logs are split and merged.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// A longer URL is not sampled, which bounds the memory.
const MOST_BYTES: usize = 2000;

/// What a log says of a URL besides its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Fetch {
    pub size: Option<u64>,
    pub millis: Option<u32>,
    /// The hash of its digest, if it was fetched with success.
    pub content: Option<u64>,
}

/// Where a URL stands in a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub group: u64,
    /// No two URLs have the same.
    pub rank: u64,
    pub lot: u64,
}

pub(crate) struct SampledUrl<'s> {
    pub url: &'s str,
    pub fetch: &'s Fetch,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    standing: Standing,
    /// Where the URL is in the sample's text.
    span: Range<usize>,
    fetch: Fetch,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UrlSample {
    most_of_group: usize,
    most: usize,
    level: u32,
    /// The highest rank that each group can still take, once it has had to drop some.
    full_groups: HashMap<u64, u64>,
    urls: Vec<Entry>,
    /// The text of all URLs. In one piece and in their order, it is much quicker to go through.
    text: String,
}

impl UrlSample {
    pub fn new(most_of_group: usize, most: usize) -> UrlSample {
        UrlSample {
            most_of_group,
            most,
            level: 0,
            full_groups: HashMap::default(),
            urls: Vec::new(),
            text: String::new(),
        }
    }

    /// Whether a URL with this standing could be in the sample.
    #[inline]
    pub fn wants(&self, standing: Standing) -> bool {
        standing.lot.leading_zeros() >= self.level
            && self.full_groups.get(&standing.group).is_none_or(|&last| standing.rank <= last)
    }

    pub fn add(&mut self, standing: Standing, url: &[u8], fetch: Fetch) {
        if url.len() <= MOST_BYTES {
            self.push(standing, &crate::url::text(url), fetch);
        }
        if self.urls.len() > self.most.saturating_add(self.most / 2) {
            self.settle();
        }
    }

    fn push(&mut self, standing: Standing, url: &str, fetch: Fetch) {
        self.urls.push(Entry { standing, span: append(&mut self.text, url), fetch });
    }

    pub fn merge(&mut self, other: UrlSample) {
        self.level = self.level.max(other.level);
        for entry in &other.urls {
            self.push(entry.standing, entry.url(&other.text), entry.fetch);
        }
        self.settle();
    }

    /// Sorts the URLs by group and rank, and drops those that do not belong.
    pub fn settle(&mut self) {
        let UrlSample { most_of_group, most, level, full_groups, urls, .. } = self;
        // This sort gains from the part that is in order already.
        urls.sort_by_key(|url| url.standing);
        urls.dedup_by(|later, kept| {
            let is_same = later.standing == kept.standing;
            if is_same {
                kept.fetch = kept.fetch.max(later.fetch);
            }
            is_same
        });
        let mut last = None;
        let mut taken = 0;
        let mut at_level = [0; 66];
        urls.retain(|Entry { standing, .. }| {
            let Standing { group, rank, lot } = *standing;
            taken = if last.replace(group) == Some(group) { taken + 1 } else { 1 };
            if taken == *most_of_group {
                full_groups.insert(group, rank);
            }
            at_level[lot.leading_zeros() as usize] += usize::from(taken <= *most_of_group);
            taken <= *most_of_group
        });
        while at_level.get(*level as usize..).is_some_and(|kept| kept.iter().sum::<usize>() > *most)
        {
            *level += 1;
        }
        urls.retain(|url| url.standing.lot.leading_zeros() >= *level);
        self.rewrite(|url, _| url.into());
    }

    /// Writes the text anew, in the order of the URLs and without those that were dropped.
    fn rewrite(&mut self, written: impl Fn(&str, Standing) -> Cow<'_, str>) {
        let old = std::mem::take(&mut self.text);
        for entry in &mut self.urls {
            entry.span = append(&mut self.text, &written(entry.url(&old), entry.standing));
        }
    }

    /// By group and rank, once it is settled.
    pub fn urls(&self) -> Vec<SampledUrl<'_>> {
        let urls = self.urls.iter();
        urls.map(|entry| SampledUrl { url: entry.url(&self.text), fetch: &entry.fetch }).collect()
    }

    /// Gives each secret another value, which comes from the URL's rank alone.
    ///
    /// A long secret gets a token in its place, so that a session id can still be told for one.
    pub(super) fn hide_secrets(&mut self) {
        self.rewrite(|url, standing| {
            let masked = crate::url::masked_url(url);
            let masks = masked.matches(crate::url::MASK).count();
            if masks > 0 && url.len() >= masked.len() + 5 * masks {
                masked.replace(crate::url::MASK, &format!("{:016x}", standing.rank)).into()
            } else {
                masked
            }
        });
    }
}

impl Entry {
    /// A saved run that was tampered with can have any span.
    fn url<'t>(&self, text: &'t str) -> &'t str {
        text.get(self.span.clone()).unwrap_or_default()
    }
}

fn append(text: &mut String, url: &str) -> Range<usize> {
    text.push_str(url);
    text.len() - url.len()..text.len()
}
