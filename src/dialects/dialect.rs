//! The rule formats, their options, and how a file's format is recognised.

use serde::{Deserialize, Serialize};

use super::{
    Builder, RuleFile, heritrix, ignore_list, nutch, recognise, robots, sharepoint, toml_file,
};
use crate::error::Result;
use crate::policy::Verdict;

/// A rule file's format and meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Dialect {
    /// crawlsieve's own file
    Toml,
    /// An export of SharePoint's crawl rules
    Sharepoint,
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
}

impl std::fmt::Display for Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        clap::ValueEnum::to_possible_value(self).map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

/// The kind of SharePoint content source that is crawled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ContentSource {
    /// A URL with `?` is crawled only through an include that allows it
    Web,
    /// List items are crawled with their query
    Sharepoint,
}

/// What a SharePoint exclusion with "Exclude complex URLs" ticked excludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ComplexExclusion {
    /// Every URL that it matches
    All,
    /// Only the URLs with `?`
    QueryOnly,
}

/// How to read a rule file. An option that is set overrides the same setting in a TOML file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Rules", about = None, long_about = None)]
pub struct RuleOptions {
    /// The rule file's format [default: recognised from its name and content]
    #[arg(long)]
    pub dialect: Option<Dialect>,
    /// SharePoint: the kind of content source [default: web]
    #[arg(long, value_name = "KIND")]
    pub content_source: Option<ContentSource>,
    /// SharePoint: what "Exclude complex URLs" excludes [default: all]
    #[arg(long, value_name = "URLS")]
    pub complex_exclusion: Option<ComplexExclusion>,
    /// A start address of the crawl; can be repeated
    #[arg(long, value_name = "URL")]
    pub start: Vec<String>,
    /// Heritrix: the hop path to assume where a log has none, such as LL, or - for a seed
    #[arg(long, value_name = "HOPS", allow_hyphen_values = true)]
    pub hop_path: Option<String>,
    /// The crawler, such as Googlebot: it picks the group of a robots.txt, and its own requests in a server's log
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// ignore-list: match as Heritrix does, in Java's syntax and over the whole URL
    #[arg(long)]
    pub java_whole_url: bool,
    /// robots.txt: a URL of the site that a lone file belongs to.
    #[arg(skip)]
    pub site: Option<String>,
}

impl RuleOptions {
    /// The options that are set and change what a file means, in a spelling that new options leave alone.
    pub(super) fn essence(&self) -> String {
        let options =
            serde_json::to_value(RuleOptions { dialect: None, site: None, ..self.clone() })
                .unwrap_or_default();
        let is_set = |value: &serde_json::Value| {
            !value.is_null() && *value != false && *value != serde_json::json!([])
        };
        let set = options.as_object().into_iter().flatten().filter(|(_, value)| is_set(value));
        set.map(|(name, value)| format!("{name}={value}\n")).collect()
    }
}

/// Reads a file into `builder`, and says in which dialect.
pub(super) fn load(
    file: &RuleFile,
    dialect: Option<Dialect>,
    builder: &mut Builder,
) -> Result<Dialect> {
    let dialect = dialect.map_or_else(|| recognise::dialect(file, builder), Ok)?;
    if file.path.is_dir() && dialect != Dialect::Robots {
        return Err(file.whole_error("only robots files can be given as a folder"));
    }
    builder.view = None;
    builder.reads(file);
    match dialect {
        Dialect::Toml => toml_file::load(file, builder),
        Dialect::Sharepoint => sharepoint::load_export(file, builder),
        Dialect::Nutch | Dialect::Stormcrawler => nutch::regex::load(file, dialect, builder),
        Dialect::NutchFast => nutch::fast::load(file, builder),
        Dialect::NutchDomain => nutch::lists::load_domains(file, Verdict::Include, builder),
        Dialect::NutchDomainDeny => nutch::lists::load_domains(file, Verdict::Exclude, builder),
        Dialect::NutchPrefix => nutch::lists::load_prefixes(file, builder),
        Dialect::NutchSuffix => nutch::lists::load_suffixes(file, builder),
        Dialect::IgnoreList => ignore_list::load(file, builder),
        Dialect::Robots if file.path.is_dir() => robots::load_folder(&file.path, builder),
        Dialect::Robots => robots::load(file, builder),
        Dialect::Heritrix => heritrix::load(file, builder),
        Dialect::SurtAccept => heritrix::load_surts(file, Verdict::Include, builder),
        Dialect::SurtReject => heritrix::load_surts(file, Verdict::Exclude, builder),
    }?;
    Ok(dialect)
}
