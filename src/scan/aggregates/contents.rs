//! The bytes of a crawl with each content counted once, as an archive stores them.
//!
//! Beyond a limit it keeps a sample, in which a content's chance follows its size up to a threshold. So the
//! few huge files that make up most of the bytes are all there, and each small one stands for the threshold.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

const MOST_CONTENTS: usize = 800_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    /// The largest size of each, by the hash of its digest, or of its URL if it has none.
    sizes: HashMap<u64, u64>,
    threshold: u64,
    has_digests: bool,
}

/// A WARC file and crawl.log put the algorithm before a digest, and an index does not.
pub(crate) fn content_hash(digest: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(
        memchr::memchr(b':', digest).map_or(digest, |colon| &digest[colon + 1..]),
    )
}

fn is_sampled(hash: u64, size: u64, threshold: u64) -> bool {
    ((u128::from(hash) * u128::from(threshold)) >> 64) < u128::from(size)
}

impl Contents {
    pub(super) fn add(&mut self, hash: u64, size: u64, is_of_digest: bool) {
        self.has_digests |= is_of_digest;
        if is_sampled(hash, size, self.threshold) {
            let known = self.sizes.entry(hash).or_default();
            *known = size.max(*known);
            while self.sizes.len() > MOST_CONTENTS && self.threshold < u64::MAX {
                self.raise_threshold(self.threshold.saturating_mul(2).max(1024));
            }
        }
    }

    fn raise_threshold(&mut self, threshold: u64) {
        if threshold > self.threshold {
            self.threshold = threshold;
            self.sizes.retain(|&hash, &mut size| is_sampled(hash, size, threshold));
        }
    }

    pub(super) fn merge(&mut self, other: Contents) {
        self.raise_threshold(other.threshold);
        self.has_digests |= other.has_digests;
        other.sizes.into_iter().for_each(|(hash, size)| self.add(hash, size, false));
    }

    /// `None` if no record has a digest.
    pub fn bytes(&self) -> Option<u64> {
        self.has_digests.then(|| {
            self.sizes.values().map(|&size| size.max(self.threshold)).fold(0, u64::saturating_add)
        })
    }
}
