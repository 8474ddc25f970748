//! Host tests by look-up.
//!
//! For `http://u@WWW.a.org:8/`, it hashes `www.a.org`, `a.org` and `org`. The test for `a.org` is found
//! by the second hash, and passes if it covers subdomains.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::engine::simd::GOLDEN_RATIO;
use crate::pattern::{Expr, Host, Pattern, PatternId};
use crate::url;

pub(in crate::engine) struct HostTable {
    /// By the hash of the name in lower case, half of which is kept to spare a look at the pattern.
    entries: HashTable<(u32, PatternId)>,
}

/// The test of a pattern that a table can hold.
pub(in crate::engine) fn plain_host(pattern: &Pattern) -> Option<&Host> {
    match &pattern.expr {
        Expr::Host(host)
            if !host.name.is_empty() && !host.name.contains(['/', '?', '#', '@', ':']) =>
        {
            Some(host)
        }
        _ => None,
    }
}

fn hash(lower_case: &[u8]) -> u32 {
    (FixedState::default().hash_one(lower_case) >> 32) as u32
}

/// The table takes its slot from the low bits and its tag from the high ones, so both must vary.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(GOLDEN_RATIO).rotate_left(32)
}

impl HostTable {
    /// The table of all `count` patterns that are a [`plain_host`].
    pub fn new(patterns: &[Pattern], count: usize) -> HostTable {
        let mut entries = HashTable::with_capacity(count);
        for (index, pattern) in patterns.iter().enumerate() {
            if let Some(host) = plain_host(pattern) {
                let hash = hash(host.name.to_ascii_lowercase().as_bytes());
                entries.insert_unique(spread(hash), (hash, PatternId::new(index)), |&(hash, _)| {
                    spread(hash)
                });
            }
        }
        HostTable { entries }
    }

    /// Calls `found` for each test that the URL passes.
    pub fn look_up(
        &self,
        patterns: &[Pattern],
        url: &[u8],
        lower_case: &mut Vec<u8>,
        mut found: impl FnMut(PatternId),
    ) {
        let Some(rest) =
            memchr::memchr(b':', url).and_then(|colon| url[colon..].strip_prefix(b"://"))
        else {
            return;
        };
        let host =
            url::host(&rest[..memchr::memchr3(b'/', b'?', b'#', rest).unwrap_or(rest.len())]);
        lower_case.clear();
        lower_case.extend(host.iter().map(u8::to_ascii_lowercase));
        let domains = memchr::memchr_iter(b'.', host).map(|dot| dot + 1);
        for start in [0].into_iter().chain(domains) {
            let wanted = hash(&lower_case[start..]);
            for &(_, id) in
                self.entries.iter_hash(spread(wanted)).filter(|&&(hash, _)| hash == wanted)
            {
                let Expr::Host(test) = &patterns[id.index()].expr else { continue };
                let name = if test.fold { &lower_case[start..] } else { &host[start..] };
                let is_covered = start == 0 || (test.subdomains && !host[..start].contains(&b':'));
                if name == test.name.as_bytes() && is_covered {
                    found(id);
                }
            }
        }
    }
}
