//! Where every record went: each is classified, filtered out or malformed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::input::LogFormat;
use crate::rules::Source;

/// How many malformed records are shown.
pub(super) const MOST_SHOWN: usize = 5;

/// The records of a scan, by what became of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accounts {
    /// The logs read.
    pub files: u64,
    /// Their formats.
    pub formats: BTreeSet<LogFormat>,
    /// Records that were classified.
    pub urls: u64,
    /// Records that a filter left out.
    pub filtered: u64,
    /// Records without a URL.
    pub malformed: u64,
    /// The first of them, by file name and line.
    pub malformed_records: Vec<Malformed>,
    /// Sizes, statuses and times that were there but could not be read.
    pub unreadable_fields: u64,
    /// Whether some log tells which of its URLs were fetched.
    pub shows_fetches: bool,
    /// Whether some log's sizes are those of stored records, not of transfers.
    pub stored_sizes: bool,
    /// The hash and name of each log that is not empty, if the scan was to identify them.
    #[serde(skip)]
    pub(crate) inputs: Vec<(String, String)>,
}

/// A record without a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Malformed {
    /// Where it stands.
    pub source: Source,
    /// How it starts, with any password masked.
    pub text: String,
}

impl Accounts {
    /// All records: classified, filtered out and malformed.
    pub fn records(&self) -> u64 {
        self.urls + self.filtered + self.malformed
    }

    pub(crate) fn merge(&mut self, other: Accounts) {
        self.files += other.files;
        self.formats.extend(other.formats);
        self.urls += other.urls;
        self.filtered += other.filtered;
        self.malformed += other.malformed;
        self.malformed_records.extend(other.malformed_records);
        self.malformed_records.sort();
        self.malformed_records.truncate(MOST_SHOWN);
        self.unreadable_fields += other.unreadable_fields;
        self.shows_fetches |= other.shows_fetches;
        self.stored_sizes |= other.stored_sizes;
        self.inputs.extend(other.inputs);
    }
}
