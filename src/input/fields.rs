//! Which fields of a record are read, and where its facts are kept.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::details::Details;
use crate::policy::Facts;

/// The fields that a job reads besides the URL. The others are not parsed, which saves time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fields {
    pub(crate) basic: bool,
    pub(crate) duration: bool,
    pub(crate) hop_path: bool,
    pub(crate) other_facts: bool,
    /// The crawler's own verdict.
    pub(crate) own_verdict: bool,
    /// The records that a seed redirects to, whether a filter keeps them or not.
    pub(crate) seed_redirects: bool,
    /// Those that will be asked for. A format with columns of its own must know that beforehand.
    pub(crate) details: Details,
    /// The number of each record's line in its file.
    pub(crate) place: bool,
    /// It is an error if a log lacks this field.
    pub(crate) group_by: Option<GroupBy>,
}

/// What the records of an audit are grouped by.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumMessage,
    strum::VariantArray,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum GroupBy {
    /// The host
    Host,
    /// The registered domain, such as example.co.uk
    Domain,
    /// The content type
    #[strum(to_string = "mime", serialize = "type")]
    Mime,
    /// The status
    Status,
    /// The day, in UTC
    Day,
    /// The seed that it was reached from
    Seed,
    /// The user agent, in a server's log
    Visitor,
}

impl Fields {
    /// The URL alone.
    pub const NONE: Fields = Fields {
        basic: false,
        duration: false,
        hop_path: false,
        other_facts: false,
        own_verdict: false,
        seed_redirects: false,
        details: Details::NONE,
        place: false,
        group_by: None,
    };
    /// The size, the status and the time.
    pub const BASIC: Fields = Fields { basic: true, ..Fields::NONE };
    /// Those, and how long the fetch took.
    pub const ALL: Fields = Fields { duration: true, ..Fields::BASIC };
    /// The hop path, the referrer and the other [`Facts`].
    pub const FACTS: Fields = Fields { hop_path: true, other_facts: true, ..Fields::NONE };

    /// The fields that either reads.
    pub fn union(self, other: Fields) -> Fields {
        Fields {
            basic: self.basic || other.basic,
            duration: self.duration || other.duration,
            hop_path: self.hop_path || other.hop_path,
            other_facts: self.other_facts || other.other_facts,
            own_verdict: self.own_verdict || other.own_verdict,
            seed_redirects: self.seed_redirects || other.seed_redirects,
            details: self.details.union(other.details),
            place: self.place || other.place,
            group_by: self.group_by.or(other.group_by),
        }
    }

    /// Whether a format should pass on the facts that it has.
    pub(super) fn has_facts(self) -> bool {
        self.hop_path || self.other_facts || self.seed_redirects
    }
}

/// The facts of a batch's records. They are kept apart, so that a row is small in logs that have none.
#[derive(Default)]
pub(crate) struct FactRows {
    text: Vec<u8>,
    /// `width` for each record.
    places: Vec<Option<Range<u32>>>,
    width: usize,
}

impl FactRows {
    pub(super) fn new(wanted: Fields) -> FactRows {
        let width = if wanted.other_facts {
            Facts::default().to_array().len()
        } else {
            wanted.hop_path.into()
        };
        FactRows { width, ..FactRows::default() }
    }

    /// Keeps the wanted facts of a record, and returns where.
    #[inline(always)]
    pub(super) fn push(&mut self, facts: Facts) -> u32 {
        let first = self.places.len() as u32;
        let [hop_path, others @ ..] = facts.to_array();
        if self.width > 0 {
            self.keep(hop_path);
        }
        if self.width > 1 {
            others.into_iter().for_each(|field| self.keep(field));
        }
        first
    }

    #[inline]
    fn keep(&mut self, field: Option<&[u8]>) {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(field.unwrap_or_default());
        self.places.push(field.map(|_| start..self.text.len() as u32));
    }

    #[inline]
    pub fn get(&self, first: Option<u32>) -> Facts<'_> {
        let places = first.map_or(&[][..], |first| &self.places[first as usize..][..self.width]);
        Facts::from_array(std::array::from_fn(|field| {
            let place = places.get(field)?.as_ref()?;
            Some(&self.text[place.start as usize..place.end as usize])
        }))
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.places.clear();
    }
}
