//! The names of the dialects, as options and reports have them.

use serde::{Deserialize, Serialize};

/// A rule file's format and meaning.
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
    strum::Display,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Dialect {
    /// crawlsieve's own file
    Toml,
    /// An export of SharePoint's crawl rules
    Sharepoint,
    /// The "Do not follow" list of a site search, as pasted from its dialog
    DoNotFollow,
    /// The "Do not index" list of a site search, as pasted from its dialog
    DoNotIndex,
    /// Nutch's regex-urlfilter.txt
    Nutch,
    /// StormCrawler's default-regex-filters.txt
    Stormcrawler,
    /// Nutch's fast-urlfilter.txt
    NutchFast,
    /// Nutch's domain-urlfilter.txt
    NutchDomain,
    /// Nutch's domaindenylist-urlfilter.txt
    NutchDomainDeny,
    /// Nutch's prefix-urlfilter.txt
    NutchPrefix,
    /// Nutch's suffix-urlfilter.txt
    NutchSuffix,
    /// ArchiveBot's JSON, or one regex a line
    IgnoreList,
    /// A robots.txt, or a folder of them
    Robots,
    /// Heritrix's crawler-beans.cxml
    Heritrix,
    /// A lone file of Heritrix's SURT prefixes, which are all that is accepted
    SurtAccept,
    /// A lone file of Heritrix's SURT prefixes, which are rejected
    SurtReject,
    /// Hosts and URLs that are kept out: a takedown list, a hosts file or a UT1 category
    Blocklist,
    /// Hosts and URLs that are all that is crawled
    Allowlist,
    /// Nutch's conf folder, with its settings, filters and normalisers
    NutchConf,
    /// StormCrawler's urlfilters.json, or the file of its fast filter
    StormcrawlerJson,
    /// The YAML or JSON configuration of Browsertrix Crawler
    Browsertrix,
    /// A system of the embedding program, read with `Rules::load_as`
    Custom,
}
