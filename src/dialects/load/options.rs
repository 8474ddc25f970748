//! The options with which a rule file is read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::dialects::name::Dialect;

/// The kind of SharePoint content source that is crawled.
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
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum ContentSource {
    /// A URL with `?` is crawled only through an include that allows it
    Web,
    /// List items are crawled with their query
    Sharepoint,
}

/// What a SharePoint exclusion with "Exclude complex URLs" ticked excludes.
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
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum ComplexExclusion {
    /// Every URL that it matches
    All,
    /// Only the URLs with `?`
    QueryOnly,
}

/// What a host in a blocklist or an allowlist covers.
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
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum ListMatch {
    /// The host and all below it
    Subdomains,
    /// That host alone, as in a hosts file
    ExactHost,
    /// As datatrove's URL filter: a full host or a registered domain, and whole URLs only
    Datatrove,
}

/// How to read a rule file. An option that is set overrides the same setting in a TOML file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleOptions {
    /// The rule file's format. By default: recognised from its name and content
    pub dialect: Option<Dialect>,
    /// SharePoint: the kind of content source. By default: web
    pub content_source: Option<ContentSource>,
    /// SharePoint: what "Exclude complex URLs" excludes. By default: all
    pub complex_exclusion: Option<ComplexExclusion>,
    /// SharePoint: a file with the farm's content sources, which tell the kind of source for each URL.
    pub sources: Option<PathBuf>,
    /// SharePoint: a file with the farm's crawler impact rules, which a plan follows.
    pub impact_rules: Option<PathBuf>,
    /// A start address of the crawl; can be repeated
    pub start: Vec<String>,
    /// Heritrix and Browsertrix: the hop path to assume where a log has none, such as LL, or - for a seed
    pub hop_path: Option<String>,
    /// The crawler, such as Googlebot: it picks the group of a robots.txt, and its own requests in a server's log
    pub agent: Option<String>,
    /// ignore-list: match as Heritrix does, in Java's syntax and over the whole URL
    pub java_whole_url: bool,
    /// blocklist and allowlist: what a host covers. By default: its subdomains too
    pub list_match: Option<ListMatch>,
    /// robots.txt: a URL of the site that a lone file belongs to.
    pub site: Option<String>,
    /// Heritrix: the values of placeholders by their names, and of properties by paths such as `bean.property`. Nutch: settings.
    pub set: BTreeMap<String, String>,
    /// Heritrix and Browsertrix: files of seeds that the job lacks.
    pub seeds: Vec<PathBuf>,
    /// Heritrix: for each custom class, the stock class to read it as, or `silent`, which serves StormCrawler too.
    pub treat: BTreeMap<String, String>,
}

impl RuleOptions {
    /// The options that are set and change what a file means, in a spelling that new options leave alone.
    pub(super) fn essence(&self) -> String {
        let options = serde_json::to_value(RuleOptions {
            dialect: None,
            site: None,
            sources: None,
            impact_rules: None,
            seeds: Vec::new(),
            ..self.clone()
        })
        .unwrap_or_default();
        let is_set = |value: &serde_json::Value| {
            !value.is_null()
                && *value != false
                && *value != serde_json::json!([])
                && *value != serde_json::json!({})
        };
        let set = options.as_object().into_iter().flatten().filter(|(_, value)| is_set(value));
        set.map(|(name, value)| format!("{name}={value}\n")).collect()
    }
}
