//! Counts URLs, bytes and verdicts by host, content type or another field.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::input::{Detail, Details, Fields, GroupBy};
use crate::scan::aggregate::Aggregate;
use crate::scan::batch::{Batch, Record};
use crate::url;

/// What a time's digits are divided by to leave its day.
const DIGITS_OF_A_DAY: i64 = 1_000_000;

/// By the key as reports show it, which is empty for the records that have none.
pub(crate) type Groups = BTreeMap<String, GroupCounts>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct GroupCounts {
    /// In the order of `Verdict`.
    pub verdicts: [u64; 4],
    /// `None` if no record has a size.
    pub bytes: Option<u64>,
}

impl std::ops::AddAssign for GroupCounts {
    fn add_assign(&mut self, other: GroupCounts) {
        self.verdicts = std::array::from_fn(|at| self.verdicts[at] + other.verdicts[at]);
        self.add_bytes(other.bytes);
    }
}

impl GroupCounts {
    fn add_bytes(&mut self, bytes: Option<u64>) {
        if let Some(bytes) = bytes {
            self.bytes = Some(self.bytes.unwrap_or(0).saturating_add(bytes));
        }
    }
}

pub(crate) struct GroupCounter {
    by: Option<GroupBy>,
    /// By the field as it was logged. Each is made into a key just once, at the end.
    counts: HashMap<Box<[u8]>, GroupCounts>,
}

impl GroupCounter {
    /// With `None`, it counts nothing.
    pub fn new(by: Option<GroupBy>) -> GroupCounter {
        GroupCounter { by, counts: HashMap::default() }
    }

    pub fn into_groups(self) -> Groups {
        let mut groups = Groups::new();
        let Some(by) = self.by else { return groups };
        for (logged, counts) in self.counts {
            *groups.entry(key(by, &logged)).or_default() += counts;
        }
        groups
    }
}

fn detail_of(by: GroupBy) -> Option<Detail> {
    match by {
        GroupBy::Mime => Some(Detail::ContentType),
        GroupBy::Seed => Some(Detail::Seed),
        GroupBy::Visitor => Some(Detail::Visitor),
        GroupBy::Host | GroupBy::Domain | GroupBy::Status | GroupBy::Day => None,
    }
}

/// A number is written into `digits`.
fn logged<'r>(
    by: GroupBy,
    record: Record<'r>,
    digits: &'r mut itoa::Buffer,
) -> Option<Cow<'r, [u8]>> {
    let text = match by {
        GroupBy::Host | GroupBy::Domain => url::server(record.url()),
        GroupBy::Status => digits.format(record.status()?).as_bytes(),
        GroupBy::Day => digits.format(record.time()?.digits() / DIGITS_OF_A_DAY).as_bytes(),
        GroupBy::Mime | GroupBy::Seed | GroupBy::Visitor => return record.detail(detail_of(by)?),
    };
    Some(text.into())
}

fn key(by: GroupBy, logged: &[u8]) -> String {
    let text = url::text(logged);
    match by {
        GroupBy::Host => url::host_name(logged),
        GroupBy::Domain => url::registered_domain(&url::host_name(logged)).to_owned(),
        GroupBy::Day if text.len() == 8 => [&text[..4], &text[4..6], &text[6..]].join("-"),
        _ => url::masked(&text),
    }
}

impl Aggregate for GroupCounter {
    fn fields(&self) -> Fields {
        Fields {
            group_by: self.by,
            details: Details::of(self.by.and_then(detail_of)),
            ..Fields::BASIC
        }
    }

    fn add(&mut self, batch: &Batch) {
        let Some(by) = self.by else { return };
        for record in batch.records() {
            let mut digits = itoa::Buffer::new();
            let logged = logged(by, record, &mut digits).unwrap_or_default();
            let counts = match self.counts.get_mut(&*logged) {
                Some(counts) => counts,
                None => self.counts.entry(logged.into()).or_default(),
            };
            counts.verdicts[record.decision().verdict as usize] += 1;
            counts.add_bytes(record.size());
        }
    }

    fn merge(&mut self, other: GroupCounter) {
        for (logged, counts) in other.counts {
            *self.counts.entry(logged).or_default() += counts;
        }
    }
}
