//! The seeds that a crawler's files list.

use foldhash::HashMap;

/// Each URL as the crawler logs it, and whether its line ends at its host, with no slash.
pub(crate) struct ListedSeeds(HashMap<Box<str>, bool>);

impl ListedSeeds {
    pub fn new<'s>(seeds: impl Iterator<Item = (&'s str, bool)>) -> ListedSeeds {
        let mut listed = HashMap::<Box<str>, bool>::default();
        for (url, is_open) in seeds {
            *listed.entry(url.into()).or_default() |= is_open;
        }
        ListedSeeds(listed)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, url: &str) -> bool {
        self.0.contains_key(url)
    }

    /// `None` if the URL is not listed.
    pub fn is_open(&self, url: &str) -> Option<bool> {
        self.0.get(url).copied()
    }

    /// In order.
    pub fn urls(&self) -> Vec<&str> {
        let mut urls: Vec<_> = self.0.keys().map(|url| &**url).collect();
        urls.sort_unstable();
        urls
    }
}
