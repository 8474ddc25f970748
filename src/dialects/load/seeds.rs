//! The seeds that a crawler's files list, and those that redirects add.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use crate::policy::Facts;
use crate::url;

pub(crate) struct ListedSeeds {
    /// Each URL as the crawler logs it, and whether its line ends at its host, with no slash.
    urls: HashMap<Arc<str>, bool>,
    /// The redirects that the lists tell of, which other parts of the crawl have logged.
    pub redirects: BTreeSet<SeedRedirect>,
}

/// A record that nothing but redirects lead to from a seed. The shortest chains come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeedRedirect {
    pub hops: usize,
    pub url: String,
    pub referrer: String,
}

/// The seeds that some redirects add.
#[derive(Default)]
pub(crate) struct Targets<'r> {
    /// Each with whether its first seed is written without a slash, which the target inherits.
    pub urls: BTreeMap<&'r str, bool>,
    /// The referrers that are no seeds, as far as these redirects show.
    pub loose_ends: BTreeSet<&'r str>,
}

impl ListedSeeds {
    pub fn new(
        seeds: impl Iterator<Item = (Arc<str>, bool)>,
        redirects: BTreeSet<SeedRedirect>,
    ) -> ListedSeeds {
        let mut urls = HashMap::<Arc<str>, bool>::default();
        urls.reserve(seeds.size_hint().1.unwrap_or(0));
        for (url, is_open) in seeds {
            *urls.entry(url).or_default() |= is_open;
        }
        ListedSeeds { urls, redirects }
    }

    pub fn len(&self) -> usize {
        self.urls.len()
    }

    pub fn is_empty(&self) -> bool {
        self.urls.is_empty()
    }

    pub fn has(&self, url: &str) -> bool {
        self.urls.contains_key(url)
    }

    /// `None` if the URL is not listed.
    pub fn is_open(&self, url: &str) -> Option<bool> {
        self.urls.get(url).copied()
    }

    /// In order.
    pub fn urls(&self) -> Vec<&str> {
        let mut urls: Vec<_> = self.urls.keys().map(|url| &**url).collect();
        urls.sort_unstable();
        urls
    }
}

impl SeedRedirect {
    /// Heritrix follows a seed through so many redirects.
    pub const MOST_HOPS: usize = 4;

    #[inline]
    pub fn of(url: &[u8], facts: &Facts) -> Option<SeedRedirect> {
        let path = facts.hop_path?;
        if !(1..=Self::MOST_HOPS).contains(&path.len()) || path.iter().any(|&hop| hop != b'R') {
            return None;
        }
        let [url, referrer] = [url, facts.referrer?].map(|text| url::decoded(text).into_owned());
        Some(SeedRedirect { hops: path.len(), url, referrer })
    }

    /// As a line for a list of seeds.
    pub fn to_line(&self) -> String {
        format!("{} # redirect {} from {}", self.url, self.hops, self.referrer)
    }

    pub fn from_line(line: &str) -> Option<SeedRedirect> {
        let (url, rest) = line.trim().split_once(" # redirect ")?;
        let (hops, referrer) = rest.split_once(" from ")?;
        let hops = hops.parse().ok().filter(|hops| (1..=Self::MOST_HOPS).contains(hops))?;
        Some(SeedRedirect { hops, url: url.to_owned(), referrer: referrer.to_owned() })
    }
}

impl<'r> Targets<'r> {
    /// Follows redirects, which are in order, from the seeds that are `listed` as [`ListedSeeds::is_open`] tells.
    pub fn of(
        redirects: impl Iterator<Item = &'r SeedRedirect>,
        listed: impl Fn(&str) -> Option<bool>,
    ) -> Targets<'r> {
        let mut targets = Targets::default();
        for SeedRedirect { url, referrer, .. } in
            redirects.filter(|redirect| listed(&redirect.url).is_none())
        {
            match listed(referrer).or(targets.urls.get(&**referrer).copied()) {
                Some(is_open) => *targets.urls.entry(url).or_default() |= is_open,
                None => _ = targets.loose_ends.insert(referrer),
            }
        }
        targets.loose_ends.retain(|referrer| !targets.urls.contains_key(referrer));
        targets
    }

    /// Each as a list of seeds would spell it.
    pub fn spellings(&self) -> Vec<String> {
        let spelling = |(&url, &is_open): (&&str, &bool)| {
            let ends_at_host =
                url::authority(url.as_bytes()).is_some_and(|range| range.end + 1 == url.len());
            url.strip_suffix('/').filter(|_| is_open && ends_at_host).unwrap_or(url).to_owned()
        };
        self.urls.iter().map(spelling).collect()
    }
}
