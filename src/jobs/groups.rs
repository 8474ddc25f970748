//! An audit's URLs by host, content type or another field.

use std::cmp::Reverse;

use serde::Serialize;

use super::totals::{Verdicts, top};
use crate::input::GroupBy;
use crate::scan::Groups;

/// The groups that were asked for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Grouping {
    /// What their keys are.
    pub grouped_by: GroupBy,
    /// How many there are, those that are not listed among them.
    pub group_count: u64,
    /// The largest first.
    pub groups: Vec<GroupTotals>,
}

/// The records with one key.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupTotals {
    /// It is empty for the records that have none.
    pub key: String,
    /// How many.
    pub urls: u64,
    /// Their logged sizes.
    pub bytes: Option<u64>,
    /// What the rules say of them.
    pub verdicts: Verdicts,
}

impl Grouping {
    pub(super) fn new(grouped_by: GroupBy, groups: &Groups, most: Option<usize>) -> Grouping {
        let with_urls =
            groups.iter().map(|(key, counts)| (Reverse(counts.verdicts.iter().sum()), key, counts));
        let largest = top(with_urls, most.unwrap_or(usize::MAX), |&(urls, key, _)| (urls, key));
        let totals = largest.into_iter().map(|(Reverse(urls), key, counts)| GroupTotals {
            key: key.clone(),
            urls,
            bytes: counts.bytes,
            verdicts: Verdicts(counts.verdicts),
        });
        Grouping { grouped_by, group_count: groups.len() as u64, groups: totals.collect() }
    }
}
