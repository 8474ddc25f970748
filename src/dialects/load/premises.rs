//! What the rules take for granted of the URLs that they are given. A scan stops where a log breaks that.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::audience::Audience;
use crate::error::Error;
use crate::policy::Cause;
use crate::url;

#[derive(Clone, Default)]
pub(crate) struct Premises {
    pub open_option: Option<&'static OpenOption>,
    pub sites: Sites,
    /// The target of a seed's redirect becomes a seed and widens the scope, so a scan must look for those.
    pub follows_seed_redirects: bool,
    /// The classes that are read as having no opinion. The crawler's verdicts by them say nothing of the scope.
    pub silent_classes: BTreeSet<String>,
    /// What a page embeds is fetched whatever the rules say, so only a list of pages can show a forbidden fetch.
    pub governs_pages_only: bool,
}

/// An option that nobody has given, although the verdicts on some URLs depend on it.
pub(crate) struct OpenOption {
    /// Whether the verdict on a URL can depend on it.
    pub concerns: fn(&[u8]) -> bool,
    /// The crawler in whose own logs the value that is assumed is likely wrong, and what to ask then.
    pub crawler: &'static str,
    pub question: &'static str,
    /// The cause of the verdicts that rest on the assumption, and what an explanation adds to them.
    pub cause: Cause,
    pub advice: &'static str,
    /// Those who read the rules with the other value.
    pub others: Audience,
}

/// The hosts of the files that each speak of one site alone, as a robots.txt does.
#[derive(Clone, Default)]
pub(crate) struct Sites {
    pub hosts: BTreeSet<String>,
    /// Some file is of one host, and nobody has said which.
    pub has_unnamed: bool,
    /// Some files are in a folder, where only a file's name tells its host.
    pub are_in_folder: bool,
}

/// One of the [`Sites`], and a host that the logs have instead.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct MissedHosts {
    wanted: String,
    in_folder: bool,
    pub found: String,
}

impl Premises {
    /// Adds those of a rule set that is applied to the same URLs.
    pub fn merge(&mut self, other: &Premises) {
        self.open_option = self.open_option.or(other.open_option);
        self.follows_seed_redirects |= other.follows_seed_redirects;
        self.governs_pages_only |= other.governs_pages_only;
        self.silent_classes.extend(other.silent_classes.iter().cloned());
        self.sites.hosts.extend(other.sites.hosts.iter().cloned());
        self.sites.has_unnamed |= other.sites.has_unnamed;
        self.sites.are_in_folder |= other.sites.are_in_folder;
    }
}

impl Sites {
    pub fn has_host_of(&self, url: &[u8]) -> bool {
        self.hosts.contains(&*url::ascii_host(&url::host_name(url::server(url))))
    }

    pub fn missed(&self, found: String) -> MissedHosts {
        let wanted = self.hosts.first().cloned().unwrap_or_default();
        MissedHosts { wanted, in_folder: self.are_in_folder, found }
    }

    /// What to ask if a file's host is not named, and the logs have these two.
    pub fn question(first: &str, second: &str) -> String {
        format!(
            "a robots.txt is of one host, but the logs have {first} and {second}: say which the file is of, as in --base https://{first}"
        )
    }

    /// What is wrong with the list for a gate if the rules say nothing of any of its URLs.
    pub fn fault_of_list<'u>(&self, mut urls: impl Iterator<Item = &'u str>) -> Option<String> {
        let host = self.hosts.first()?;
        if urls.any(|url| self.has_host_of(url.as_bytes())) {
            return None;
        }
        Some(format!(
            "no URL of this list is on a host of the robots files, such as {host}, so its gate would check nothing"
        ))
    }
}

impl MissedHosts {
    pub fn error(&self) -> Error {
        let wanted = &self.wanted;
        let found = if self.found.is_empty() { "HOST" } else { &self.found };
        Error::Usage(if self.in_folder {
            format!(
                "no logged URL is on the host of any robots file, such as {wanted}. The logs have {found}, whose file would be {found}.robots.txt"
            )
        } else {
            format!(
                "the robots file is of {wanted}, but no logged URL is on that host. If it is of {found}, which the logs have, use --base https://{found}"
            )
        })
    }
}
