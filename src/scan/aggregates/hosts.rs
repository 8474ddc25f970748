//! Counts the URLs of each host, by decision.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::tally::{Scope, Tally};
use crate::classify::PerCase;
use crate::policy::{Decision, Verdict};
use crate::scan::aggregate::Aggregate;
use crate::scan::batch::Batch;
use crate::url;

/// URLs by their authority as it was logged. Each is made into a host's name just once, at the end.
type Authorities = HashMap<Box<[u8]>, u64>;

#[derive(Clone, Copy)]
enum Slot {
    Unseen,
    NotCounted,
    /// A place in [`HostCounter::groups`].
    Group(u32),
}

pub(crate) struct HostCounter {
    scope: Scope,
    groups: IndexMap<Vec<Decision>, Authorities>,
    slots: PerCase<Slot>,
}

impl HostCounter {
    pub fn new(scope: Scope) -> HostCounter {
        HostCounter { scope, groups: IndexMap::new(), slots: PerCase::new() }
    }

    /// Gives the groups of a tally of the same records their hosts.
    pub fn add_to(self, tally: &mut Tally) {
        for (decisions, authorities) in self.groups {
            let hosts = &mut tally.groups[&decisions].hosts;
            for (authority, urls) in authorities {
                *hosts.entry(url::host_name(&authority)).or_default() += urls;
            }
        }
    }
}

impl Aggregate for HostCounter {
    fn add(&mut self, batch: &Batch) {
        if !self.scope.hosts && !self.scope.noindex_hosts {
            return;
        }
        let slots = self.slots.fit(batch.evaluator, Slot::Unseen);
        for record in batch.records() {
            let slot = &mut slots[record.case.index()];
            if let Slot::Unseen = slot {
                let decisions = batch.evaluator.decisions(record.case);
                *slot = Slot::NotCounted;
                if self.scope.hosts || decisions[0].verdict == Verdict::FollowOnly {
                    let entry = self.groups.entry(decisions.to_vec());
                    *slot = Slot::Group(entry.index() as u32);
                    entry.or_default();
                }
            }
            let Slot::Group(group) = *slot else { continue };
            let authorities = &mut self.groups[group as usize];
            let authority = url::server(record.url());
            match authorities.get_mut(authority) {
                Some(urls) => *urls += 1,
                None => _ = authorities.insert(authority.into(), 1),
            }
        }
    }

    fn merge(&mut self, other: HostCounter) {
        for (decisions, authorities) in other.groups {
            let known = self.groups.entry(decisions).or_default();
            for (authority, urls) in authorities {
                *known.entry(authority).or_default() += urls;
            }
        }
    }
}
