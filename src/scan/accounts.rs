//! Where every record went: each is classified, filtered out or malformed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::classify::AddedSeeds;
use crate::dialects::{MissedHosts, SeedRedirect, Source};
use crate::error::{Error, Result};
use crate::input::{Flaw, LogFormat, PassedOver};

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
    /// Those of them that are dates with the day or the month first.
    #[serde(default)]
    pub ambiguous_dates: u64,
    /// Whose the classified requests in servers' logs are.
    #[serde(default)]
    pub requests: Requests,
    /// The files that were left out as copies, or as no logs.
    #[serde(default)]
    pub passed_over: Vec<PassedOver>,
    /// The logs that could not be read. If there are any, every count is incomplete.
    #[serde(default)]
    pub unread: Vec<Unread>,
    /// The crawl logs of SharePoint's that seem to hold only a part of what it has logged.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub partial_logs: BTreeSet<PartialLog>,
    /// Whether some log tells what the crawler's index holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shows_index: bool,
    /// The records that SharePoint has logged as errors.
    #[serde(skip)]
    pub(crate) failed_items: u64,
    /// Whether the rules read facts such as the hop path, and some record has none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_facts: bool,
    /// Whether the rules govern pages alone, and some log may hold what pages embed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_resources: bool,
    /// The targets of seeds' redirects that have widened the scope, with any secret masked.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub added_seeds: BTreeSet<String>,
    /// What a run keeps of those, and the records that they were found among.
    #[serde(skip)]
    pub(crate) seed_chains: AddedSeeds,
    #[serde(skip)]
    pub(crate) seed_redirects: BTreeSet<SeedRedirect>,
    /// Set while no URL is on any of the rules' sites.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) missed_hosts: Option<MissedHosts>,
    /// The malformed records that are comments.
    #[serde(skip)]
    pub(crate) comments: u64,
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
    /// What is wrong with it.
    #[serde(default)]
    pub cause: Flaw,
    /// The same in words. The record itself is never kept, since any field can be a secret.
    pub text: String,
}

/// The requests in servers' logs, by who made them. Only the crawler's can be forbidden fetches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Requests {
    /// The crawler's own.
    pub crawler: u64,
    /// Other visitors'.
    pub others: u64,
    /// Those of which nothing says whose they are.
    pub unattributed: u64,
}

/// A log that seems to hold only a part of what the crawler has logged, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PartialLog {
    /// Every record of this file is an error.
    OnlyErrors(String),
    /// This file has so many records, as a script's limit would be.
    RoundCount(String, u64),
}

/// A log that was left out whole because it is damaged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unread {
    /// The log.
    pub file: String,
    /// The error that it gives.
    pub error: String,
}

impl Accounts {
    /// All records: classified, filtered out and malformed.
    pub fn records(&self) -> u64 {
        self.urls + self.filtered + self.malformed
    }

    /// It is an error if the rules speak of certain sites alone, and no URL was on any of them.
    pub(crate) fn check_hosts(&self) -> Result<()> {
        self.missed_hosts.as_ref().map_or(Ok(()), |missed| Err(missed.error()))
    }

    /// It is an error if logs of these formats would count a scope log's URLs again.
    pub(crate) fn check_formats(formats: &BTreeSet<LogFormat>) -> Result<()> {
        match formats.iter().find(|format| **format != LogFormat::ScopeLog) {
            Some(other) if formats.contains(&LogFormat::ScopeLog) => Err(Error::Usage(format!(
                "a scope log cannot be added to another kind of log ({other}), since it holds the fetched URLs too: read each by itself"
            ))),
            _ => Ok(()),
        }
    }

    /// Puts the lists in order, which no order of reading or merging can change.
    pub(crate) fn sorted(mut self) -> Accounts {
        self.passed_over.sort();
        self.unread.sort();
        self
    }

    pub(crate) fn merge(&mut self, other: Accounts) {
        self.missed_hosts = match (self.urls, other.urls) {
            (0, _) => other.missed_hosts,
            (_, 0) => self.missed_hosts.take(),
            _ => {
                self.missed_hosts.take().zip(other.missed_hosts).map(|(one, other)| one.min(other))
            }
        };
        self.files += other.files;
        self.formats.extend(other.formats);
        self.urls += other.urls;
        self.filtered += other.filtered;
        self.malformed += other.malformed;
        self.malformed_records.extend(other.malformed_records);
        self.malformed_records.sort();
        self.malformed_records.truncate(MOST_SHOWN);
        self.unreadable_fields += other.unreadable_fields;
        self.ambiguous_dates += other.ambiguous_dates;
        self.comments += other.comments;
        self.requests.crawler += other.requests.crawler;
        self.requests.others += other.requests.others;
        self.requests.unattributed += other.requests.unattributed;
        self.passed_over.extend(other.passed_over);
        self.unread.extend(other.unread);
        self.partial_logs.extend(other.partial_logs);
        self.shows_index |= other.shows_index;
        self.failed_items += other.failed_items;
        self.has_resources |= other.has_resources;
        self.lacks_facts |= other.lacks_facts;
        self.shows_fetches |= other.shows_fetches;
        self.stored_sizes |= other.stored_sizes;
        self.inputs.extend(other.inputs);
        self.seed_redirects.extend(other.seed_redirects);
    }
}
