//! Wildcards that start with a host, by look-up. Thousands of them make a DFA that no cache holds.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use indexmap::IndexMap;

use super::echo::each_slash;
use super::glob::Glob;
use crate::pattern::{Pattern, PatternId};

/// The slash that ends a host.
const FIRST_KEY: usize = 3;
/// The most slashes in a key.
const LAST_KEY: usize = 8;

pub(super) struct PrefixTable {
    /// By the start of a URL up to a slash, in lower case. Each shorter start has an entry too.
    entries: HashTable<Entry>,
    keys: Vec<u8>,
    candidates: Vec<Candidate>,
}

struct Entry {
    key: Range<u32>,
    candidates: Range<u32>,
}

#[derive(Clone, Copy)]
struct Candidate {
    /// The bits that the URL's signature must have.
    signature: u64,
    pattern: PatternId,
    /// Whether the key alone proves the match.
    exact: bool,
}

/// The glob of a pattern that a table can hold.
pub(super) fn host_bound(pattern: &Pattern) -> Option<Glob> {
    Glob::of(&pattern.expr)
        .filter(|glob| memchr::memchr_iter(b'/', &glob.prefix).count() >= FIRST_KEY)
}

fn hash(key: &[u8]) -> u64 {
    FixedState::default().hash_one(key)
}

fn bit(bytes: &[u8; 3]) -> u64 {
    1 << (u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]).wrapping_mul(0x9e37_79b1) >> 26)
}

/// A bit for the three bytes after each slash.
fn slash_bits(text: &[u8], mut visit: impl FnMut(usize)) -> u64 {
    let mut bits = 0;
    each_slash(text, |at| {
        bits |= text[at + 1..].first_chunk().map_or(0, bit);
        visit(at);
    });
    bits
}

impl PrefixTable {
    /// `None` if there are at most `few` such patterns.
    pub fn new(patterns: &[Pattern], few: usize) -> Option<PrefixTable> {
        let (mut by_key, mut count) =
            (IndexMap::<Vec<u8>, Vec<Candidate>, FixedState>::default(), 0);
        let globs = (0..)
            .zip(patterns)
            .filter(|_| patterns.len() > few)
            .filter_map(|(id, pattern)| Some((id, host_bound(pattern)?)));
        for (pattern, glob) in globs {
            let (prefix, mut place, mut key_len) = (glob.prefix.to_ascii_lowercase(), 0, 0);
            for at in memchr::memchr_iter(b'/', &prefix).take(LAST_KEY).skip(FIRST_KEY - 1) {
                key_len = at + 1;
                place = by_key.get_index_of(&prefix[..key_len]).unwrap_or_else(|| {
                    by_key.insert_full(prefix[..key_len].to_vec(), Vec::new()).0
                });
            }
            let texts = glob.texts().map(<[u8]>::to_ascii_lowercase);
            let ending = glob.ending().to_ascii_lowercase().last_chunk().map_or(0, bit);
            let signature = texts.fold(ending, |bits, text| bits | slash_bits(&text, |_| ()));
            by_key[place].push(Candidate {
                signature,
                pattern,
                exact: glob.is_any_case_prefix() && key_len == prefix.len(),
            });
            count += 1;
        }
        let mut table = PrefixTable {
            entries: HashTable::with_capacity(by_key.len()),
            keys: Vec::new(),
            candidates: Vec::new(),
        };
        for (key, candidates) in by_key {
            let span = |from: usize, len: usize| from as u32..(from + len) as u32;
            let entry = Entry {
                key: span(table.keys.len(), key.len()),
                candidates: span(table.candidates.len(), candidates.len()),
            };
            table.keys.extend(&key);
            table.candidates.extend(candidates);
            table.entries.insert_unique(hash(&key), entry, |_| {
                unreachable!("the table has room for every key")
            });
        }
        (count > few).then_some(table)
    }

    /// Adds each pattern that may match, with whether it is sure to.
    pub fn look_up(&self, lower_case_url: &[u8], found: &mut Vec<(PatternId, bool)>) {
        let (url, mut ends, mut slashes) = (lower_case_url, [0; LAST_KEY + 1], 0);
        let signature = url.last_chunk().map_or(0, bit)
            | slash_bits(url, |at| {
                ends[slashes] = at + 1;
                slashes = LAST_KEY.min(slashes + 1);
            });
        let span = |range: &Range<u32>| range.start as usize..range.end as usize;
        for key in ends[..slashes].iter().skip(FIRST_KEY - 1).map(|&end| &url[..end]) {
            let Some(entry) =
                self.entries.find(hash(key), |entry| self.keys[span(&entry.key)] == *key)
            else {
                return;
            };
            let likely = self.candidates[span(&entry.candidates)]
                .iter()
                .filter(|candidate| candidate.signature & !signature == 0);
            found.extend(likely.map(|candidate| (candidate.pattern, candidate.exact)));
        }
    }
}
