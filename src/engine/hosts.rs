//! Host tests by look-up. Thousands of names would take more DFA states than any cache holds.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::pattern::{Expr, Host, Pattern, PatternId};
use crate::url;

pub(super) struct HostTable {
    /// By the hash of the name in lower case, half of which is kept to spare a look at the pattern.
    entries: HashTable<(u32, PatternId)>,
}

/// The test of a pattern that a table can hold.
pub(super) fn plain_host(pattern: &Pattern) -> Option<&Host> {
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

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
}

impl HostTable {
    /// `None` if there are at most `few` names.
    pub fn new(patterns: &[Pattern], few: usize) -> Option<HostTable> {
        let hosts =
            || (0..).zip(patterns).filter_map(|(id, pattern)| Some((id, plain_host(pattern)?)));
        let mut entries =
            HashTable::with_capacity(Some(hosts().count()).filter(|&count| count > few)?);
        for (id, host) in hosts() {
            let hash = hash(host.name.to_ascii_lowercase().as_bytes());
            entries.insert_unique(spread(hash), (hash, id), |&(hash, _)| spread(hash));
        }
        Some(HostTable { entries })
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
                let Expr::Host(test) = &patterns[id as usize].expr else { continue };
                let name = if test.fold { &lower_case[start..] } else { &host[start..] };
                if name == test.name.as_bytes()
                    && (start == 0 || (test.subdomains && !host[..start].contains(&b':')))
                {
                    found(id);
                }
            }
        }
    }
}
