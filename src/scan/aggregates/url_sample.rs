//! Distinct URLs with their text, in groups: a bounded number of each group, and a bounded number in all.
//!
//! A group keeps its URLs of lowest rank. If that leaves too many, only those whose lot starts with `level`
//! zero bits stay. Both numbers are hashes, so the sample is the same however the logs are split and merged.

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SampledUrl {
    pub standing: Standing,
    pub url: Box<str>,
    pub fetch: Fetch,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UrlSample {
    most_of_group: usize,
    most: usize,
    level: u32,
    /// The highest rank that each group can still take, once it has had to drop some.
    full_groups: HashMap<u64, u64>,
    urls: Vec<SampledUrl>,
}

impl UrlSample {
    pub fn new(most_of_group: usize, most: usize) -> UrlSample {
        UrlSample {
            most_of_group,
            most,
            level: 0,
            full_groups: HashMap::default(),
            urls: Vec::new(),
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
            self.urls.push(SampledUrl { standing, url: crate::url::text(url).into(), fetch });
        }
        if self.urls.len() > self.most.saturating_mul(2) {
            self.settle();
        }
    }

    pub fn merge(&mut self, other: UrlSample) {
        self.level = self.level.max(other.level);
        self.urls.extend(other.urls);
        self.settle();
    }

    /// Sorts the URLs by group and rank, and drops those that do not belong.
    pub fn settle(&mut self) {
        let UrlSample { most_of_group, most, level, full_groups, urls } = self;
        urls.sort_unstable_by_key(|url| url.standing);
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
        urls.retain(|SampledUrl { standing, .. }| {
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
    }

    /// By group and rank, once it is settled.
    pub fn urls(&self) -> &[SampledUrl] {
        &self.urls
    }

    /// Gives each secret another value, which comes from the URL's rank alone.
    ///
    /// A long secret gets a token in its place, so that a session id can still be told for one.
    pub(super) fn hide_secrets(&mut self) {
        for SampledUrl { standing, url, .. } in &mut self.urls {
            if let std::borrow::Cow::Owned(masked) = crate::url::masked_url(url) {
                let masks = masked.matches(crate::url::MASK).count();
                let are_long = url.len() >= masked.len() + 5 * masks;
                *url = if are_long {
                    masked.replace(crate::url::MASK, &format!("{:016x}", standing.rank))
                } else {
                    masked
                }
                .into();
            }
        }
    }
}
