//! The options for reading rules and logs, which several commands share.

use std::path::PathBuf;

use clap::Args;
use crawlsieve::{
    ComplexExclusion, ContentSource, DateOrder, Dialect, ListMatch, LogFormat, LogOptions,
    RuleOptions, StatusRange, Time,
};

use crate::values;

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
    /// The rule file's format [default: recognised from its name and content]
    #[arg(long, value_parser = values::dialect())]
    pub dialect: Option<Dialect>,
    /// SharePoint: the kind of content source [default: web]
    #[arg(long, value_name = "KIND", value_parser = values::one_of::<ContentSource>(&[]))]
    pub content_source: Option<ContentSource>,
    /// SharePoint: what "Exclude complex URLs" excludes [default: all]
    #[arg(long, value_name = "URLS", value_parser = values::one_of::<ComplexExclusion>(&[]))]
    pub complex_exclusion: Option<ComplexExclusion>,
    /// SharePoint: the farm's content sources, which give each URL its kind, and the start addresses
    #[arg(long, value_name = "FILE")]
    pub sources: Option<PathBuf>,
    /// SharePoint: the farm's crawler impact rules, which set a plan's pace
    #[arg(long, value_name = "FILE")]
    pub impact_rules: Option<PathBuf>,
    /// A start address of the crawl; can be repeated
    #[arg(long, value_name = "URL")]
    pub start: Vec<String>,
    /// Heritrix and Browsertrix: the hop path to assume where a log has none, such as LL, or - for a seed
    #[arg(long, value_name = "HOPS", allow_hyphen_values = true)]
    pub hop_path: Option<String>,
    /// Heritrix: fill a placeholder, or override bean.property. Nutch: override a setting; can be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::assignment)]
    pub set: Vec<(String, String)>,
    /// Heritrix and Browsertrix: a file of seeds that the job lacks; can be repeated
    #[arg(long, value_name = "FILE")]
    pub seeds: Vec<PathBuf>,
    /// Heritrix: read a custom class as a stock one, or with CLASS=silent as having no opinion, which serves StormCrawler too; can be repeated
    #[arg(long, value_name = "CLASS=STOCK", value_parser = values::assignment)]
    pub treat: Vec<(String, String)>,
    /// The crawler, such as Googlebot: it picks the group of a robots.txt, and its own requests in a server's log
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// ignore-list: match as Heritrix does, in Java's syntax and over the whole URL
    #[arg(long)]
    pub java_whole_url: bool,
    /// blocklist and allowlist: what a host covers [default: subdomains]
    #[arg(long, value_name = "READING", value_parser = values::one_of::<ListMatch>(&[]))]
    pub list_match: Option<ListMatch>,
}

impl RuleArgs {
    /// `site` is the command's `--base`.
    pub fn options(&self, site: Option<&String>) -> RuleOptions {
        RuleOptions {
            dialect: self.dialect,
            content_source: self.content_source,
            list_match: self.list_match,
            complex_exclusion: self.complex_exclusion,
            sources: self.sources.clone(),
            impact_rules: self.impact_rules.clone(),
            start: self.start.clone(),
            hop_path: self.hop_path.clone(),
            agent: self.agent.clone(),
            java_whole_url: self.java_whole_url,
            site: site.cloned(),
            set: self.set.iter().cloned().collect(),
            seeds: self.seeds.clone(),
            treat: self.treat.iter().cloned().collect(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Logs")]
pub struct LogArgs {
    /// The logs' format [default: recognised from each one's content]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<LogFormat>(&[]))]
    pub input: Option<LogFormat>,
    /// The column or JSON key that holds the URL, by name or by number from 1. Dots lead into JSON objects, as in request.url
    #[arg(long, value_name = "COLUMN")]
    pub url_column: Option<String>,
    /// The scheme and host for logs without them, such as `https://www.example.org`
    #[arg(long, value_name = "URL")]
    pub base: Option<String>,
    /// Keep only these statuses, such as 200,3xx,500..504,-9998
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    pub status: Vec<StatusRange>,
    /// Keep only records from this time on, such as 2026-03-04 or 2026-03-04T09:12:00Z
    #[arg(long, value_name = "TIME")]
    pub since: Option<Time>,
    /// Keep only records before this time
    #[arg(long, value_name = "TIME")]
    pub until: Option<Time>,
    /// Keep only requests that reached a server
    #[arg(long)]
    pub fetched: bool,
    /// In a server's log, keep only the crawler's requests: part of its user agent, or its user name
    #[arg(long, value_name = "TEXT")]
    pub visitor: Option<String>,
    /// Keep only URLs on this host and on all below it; can be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub domain: Vec<String>,
    /// Keep only this content type, such as text/html or image/*; can be repeated
    #[arg(long, value_name = "TYPE", value_delimiter = ',')]
    pub mime: Vec<String>,
    /// Keep only what was reached from this seed, by the log's own seed field; can be repeated
    #[arg(long, value_name = "URL")]
    pub seed: Vec<String>,
    /// Whether 03/04/2026 has the day or the month first [default: as the log's other dates show]
    #[arg(long, value_name = "ORDER", value_parser = values::one_of::<DateOrder>(&[]))]
    pub date_order: Option<DateOrder>,
}

impl LogArgs {
    pub fn options(&self) -> LogOptions {
        LogOptions {
            input: self.input,
            url_column: self.url_column.clone(),
            base: self.base.clone(),
            status: self.status.clone(),
            since: self.since,
            until: self.until,
            fetched: self.fetched,
            visitor: self.visitor.clone(),
            domain: self.domain.clone(),
            mime: self.mime.clone(),
            seed: self.seed.clone(),
            date_order: self.date_order,
        }
    }
}
