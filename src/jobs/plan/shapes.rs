//! Finds the path shapes that take most time.
//!
//! No shape takes longer than its host does. So the slowest hosts are searched first, and the search
//! ends once no other host could beat the shapes that were found.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::load::Load;
use super::model::Model;
use crate::jobs::totals::top;

const MOST_SHAPES: usize = 10;
/// The hosts in the first pass over the URLs. Each further pass takes this many times as many.
const HOSTS_A_PASS: usize = 32;

/// Each with its host and its load. A shape has at least two URLs to fetch.
pub(super) fn slowest_shapes<'c>(
    model: &Model<'c>,
    hosts: &[Load],
) -> Vec<(&'c str, &'c str, Load)> {
    let census = model.census;
    let mut left = Vec::from_iter((0..hosts.len()).filter(|&host| hosts[host].urls > 1));
    left.sort_unstable_by_key(|&host| hosts[host].queue_micros);
    let mut slowest = Vec::<(&str, &str, Load)>::new();
    let mut count = HOSTS_A_PASS;
    while let Some(&next) = left.last()
        && slowest
            .get(MOST_SHAPES - 1)
            .is_none_or(|last| last.2.queue_micros <= hosts[next].queue_micros)
    {
        let searched = foldhash::HashSet::from_iter(
            left.drain(left.len().saturating_sub(count)..).map(|host| model.queue_name(host)),
        );
        // Several ports can share a queue, so it is known by its name.
        let is_searched =
            Vec::from_iter((0..hosts.len()).map(|host| searched.contains(model.queue_name(host))));
        count *= HOSTS_A_PASS;
        let mut by_place = HashMap::<_, (u64, Load)>::default();
        for entry in census
            .entries
            .iter()
            .filter(|entry| is_searched[entry.host as usize] && census.is_work(entry))
        {
            let (sampled, load) = by_place.entry((entry.host, entry.shape)).or_default();
            *sampled += 1;
            *load += model.load(entry);
        }
        let mut loads = HashMap::<_, Load>::default();
        for ((host, shape), (_, load)) in
            by_place.into_iter().filter(|(_, (sampled, _))| *sampled > 1)
        {
            *loads
                .entry((model.queue_name(host as usize), &*census.shapes[shape as usize]))
                .or_default() += load;
        }
        let named = loads.into_iter().map(|((host, shape), load)| (host, shape, load));
        slowest = top(named.chain(slowest), MOST_SHAPES, |&(host, shape, load)| {
            (Reverse(load.queue_micros), host, shape)
        });
    }
    slowest
}
