//! The parts that several results have: what was read, verdicts, and the top hosts.

use serde::Serialize;

use crate::policy::Verdict;
use crate::scan::{Accounts, HostCounts, Traffic};

/// The version of the JSON reports.
pub(crate) const SCHEMA: u32 = 1;
/// How many hosts a list of the top ones has.
pub(super) const TOP_HOSTS: usize = 5;

/// What was read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Input {
    /// Where the records went.
    #[serde(flatten)]
    pub accounts: Accounts,
    /// All records: classified, filtered out and malformed.
    pub records: u64,
    /// The sum of the logged sizes, if there are any.
    pub bytes: Option<u64>,
    /// Whether some logs could not be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    /// Each log that is not empty, if the report is to identify them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<LogHash>,
}

/// What identifies a log.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct LogHash {
    /// Its name.
    pub file: String,
    /// The XXH3-128 hash of its text, after any unpacking.
    pub hash: String,
}

impl Input {
    pub(super) fn new<'t>(
        accounts: &Accounts,
        traffic: impl Iterator<Item = &'t Traffic>,
    ) -> Input {
        let bytes = traffic.filter_map(Traffic::known_bytes).reduce(u64::saturating_add);
        Input::with_bytes(accounts, bytes)
    }

    pub(super) fn with_bytes(accounts: &Accounts, bytes: Option<u64>) -> Input {
        let incomplete = !accounts.unread.is_empty();
        Input {
            accounts: accounts.clone().sorted(),
            records: accounts.records(),
            bytes,
            incomplete,
            logs: Vec::new(),
        }
    }

    /// Lists the logs, each given by its hash and its name.
    pub(super) fn identify<'l>(&mut self, logs: impl Iterator<Item = (&'l String, &'l String)>) {
        self.logs =
            logs.map(|(hash, file)| LogHash { file: file.clone(), hash: hash.clone() }).collect();
        self.logs.sort();
    }
}

/// URLs by verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdicts(pub(super) [u64; 4]);

impl Verdicts {
    /// How many URLs have this verdict.
    pub fn get(&self, verdict: Verdict) -> u64 {
        self.0[verdict as usize]
    }

    pub(super) fn add(&mut self, verdict: Verdict, urls: u64) {
        self.0[verdict as usize] += urls;
    }
}

impl Serialize for Verdicts {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Verdict::ALL.map(|verdict| (verdict, self.get(verdict))))
    }
}

/// A host and a number of its URLs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HostCount {
    /// In lower case; empty for URLs without one.
    pub host: String,
    /// How many.
    pub urls: u64,
}

/// The `most` items that come first by `key`, in that order.
pub(super) fn top<T, K: Ord>(
    items: impl Iterator<Item = T>,
    most: usize,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut kept = Vec::new();
    let cut = |kept: &mut Vec<T>| {
        kept.sort_by_key(&key);
        kept.truncate(most);
    };
    for item in items {
        kept.push(item);
        if kept.len() / 2 > most.max(64) {
            cut(&mut kept);
        }
    }
    cut(&mut kept);
    kept
}

pub(super) fn top_hosts(hosts: &HostCounts, most: usize) -> Vec<HostCount> {
    let top = top(hosts.iter(), most, |&(host, &urls)| (std::cmp::Reverse(urls), host));
    top.into_iter().map(|(host, &urls)| HostCount { host: host.clone(), urls }).collect()
}
