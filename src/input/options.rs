//! How logs are read, and which of their records count.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::slice::Slice;
use super::{DateOrder, Detail, Fields, GroupBy, Layout, Requester, Row, Time};
use crate::error::{Error, Result};
use crate::url::scheme_len;

/// The layout of a log.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::EnumMessage,
    strum::VariantArray,
    strum::Display,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LogFormat {
    /// One URL a line
    List,
    /// Heritrix's crawl.log
    Heritrix,
    /// Heritrix's scope log, which has the rejected URLs too
    ScopeLog,
    /// A CDX index
    Cdx,
    /// A CDXJ index
    Cdxj,
    /// JSON Lines
    Jsonl,
    /// A JSON array, such as the Wayback API's
    Json,
    /// A table with any separator
    #[strum(to_string = "csv", serialize = "tsv")]
    Csv,
    /// The W3C log of IIS, CloudFront and others
    #[strum(to_string = "iis", serialize = "w3c")]
    Iis,
    /// The access log of Apache or nginx
    #[strum(to_string = "apache", serialize = "nginx")]
    Apache,
    /// An XML sitemap
    Sitemap,
    /// Parquet, such as Common Crawl's URL index
    Parquet,
    /// A table in an Excel workbook
    Xlsx,
    /// A WARC or ARC file, or Common Crawl's WET or WAT
    #[strum(to_string = "warc", serialize = "arc")]
    Warc,
    /// A WACZ package, by its indexes or else its lists of pages
    Wacz,
    /// Scrapy's log
    Scrapy,
    /// wget's log, also that of -nv or --rejected-log
    Wget,
    /// The log of Browsertrix Crawler, or its skippedPages.jsonl
    Browsertrix,
}

impl LogFormat {
    /// Whether its records can have hop paths and referrers.
    pub(crate) fn has_facts(self) -> bool {
        matches!(self, LogFormat::Heritrix | LogFormat::ScopeLog | LogFormat::Jsonl)
    }
}

/// Statuses from one to another, written `200`, `4xx` or `500..504`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct StatusRange(i32, i32);

impl FromStr for StatusRange {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<StatusRange, Self::Err> {
        let text = text.trim().to_lowercase();
        let dashed = text.split_once('-').filter(|(low, _)| !low.is_empty());
        let (low, high) = text.split_once("..").or(dashed).unwrap_or((&text, &text));
        let range = low.replace('x', "0").parse().ok().zip(high.replace('x', "9").parse().ok());
        let range =
            range.map(|(one, other): (i32, i32)| StatusRange(one.min(other), one.max(other)));
        range.ok_or("expected a status such as 200, 4xx, 500..504 or -9998")
    }
}

impl From<StatusRange> for String {
    fn from(StatusRange(low, high): StatusRange) -> String {
        format!("{low}..{high}")
    }
}

impl TryFrom<String> for StatusRange {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<StatusRange, Self::Error> {
        text.parse()
    }
}

/// How to read logs, and which of their records to keep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogOptions {
    /// The logs' format. By default: recognised from each one's content
    pub input: Option<LogFormat>,
    /// The column or JSON key that holds the URL, by name or by number from 1. Dots lead into JSON objects
    pub url_column: Option<String>,
    /// The scheme and host for logs without them, such as `https://www.example.org`
    pub base: Option<String>,
    /// Keep only these statuses, such as 200,3xx,500..504,-9998
    pub status: Vec<StatusRange>,
    /// Keep only records from this time on, such as 2026-03-04 or 2026-03-04T09:12:00Z
    pub since: Option<Time>,
    /// Keep only records before this time
    pub until: Option<Time>,
    /// Keep only requests that reached a server
    pub fetched: bool,
    /// In a server's log, keep only the crawler's requests: part of its user agent, or its user name
    pub visitor: Option<String>,
    /// Keep only URLs on these hosts and on all below them
    pub domain: Vec<String>,
    /// Keep only these content types, such as text/html or image/*
    pub mime: Vec<String>,
    /// Keep only what was reached from these seeds, by the log's own seed field
    pub seed: Vec<String>,
    /// Whether 03/04/2026 has the day or the month first. By default: as the log's other dates show
    pub date_order: Option<DateOrder>,
}

impl LogOptions {
    pub(crate) fn check(&self) -> Result<()> {
        let is_scheme =
            |base: &str| scheme_len(base.as_bytes()).is_some_and(|end| &base[end..] == "://");
        match &self.base {
            Some(base)
                if !is_scheme(base) && !::url::Url::parse(base).is_ok_and(|url| url.has_host()) =>
            {
                Err(Error::Usage(
                    "--base needs a scheme and a host, as in https://www.example.org".to_owned(),
                ))
            }
            _ if self.visitor.as_ref().is_some_and(|text| text.trim().is_empty()) => {
                Err(Error::Usage("--visitor needs some text to look for".to_owned()))
            }
            _ if self.since.zip(self.until).is_some_and(|(since, until)| since >= until) => Err(
                Error::Usage("--since must be before --until, which is itself left out".to_owned()),
            ),
            _ => Slice::new(self).check(),
        }
    }

    pub(crate) fn filters_by_time(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    pub(crate) fn filters(&self) -> bool {
        !self.status.is_empty() || self.filters_by_time() || self.fetched || self.visitor.is_some()
    }

    /// Why the filters or the grouping cannot be applied to a log with this layout.
    pub(crate) fn unanswerable(&self, layout: &Layout, wanted: Fields) -> Option<String> {
        let by = |key| wanted.group_by == Some(key);
        let has = |detail| layout.details.has(detail);
        let needs = [
            (!self.status.is_empty(), "--status", layout.has_status, "status"),
            (self.fetched, "--fetched", layout.shows_fetches, "status"),
            (self.filters_by_time(), "--since and --until", layout.has_time, "time"),
            (self.visitor.is_some(), "--visitor", layout.has_visitors, "user agent or user name"),
            (!self.mime.is_empty(), "--mime", has(Detail::ContentType), "content type"),
            (!self.seed.is_empty(), "--seed", has(Detail::Seed), "seed"),
            (by(GroupBy::Status), "--by", layout.has_status, "status"),
            (by(GroupBy::Day), "--by", layout.has_time, "time"),
            (by(GroupBy::Mime), "--by", has(Detail::ContentType), "content type"),
            (by(GroupBy::Seed), "--by", has(Detail::Seed), "seed"),
            (by(GroupBy::Visitor), "--by", has(Detail::Visitor), "user agent or user name"),
        ];
        let (_, option, _, field) = needs
            .into_iter()
            .find(|&(is_asked, _, is_there, _)| is_asked && !is_there && !layout.is_empty)?;
        Some(format!(
            "this log ({}) has no {field} for {option} to go by: leave that out",
            layout.format
        ))
    }

    #[inline(always)]
    pub(super) fn keeps(&self, row: &Row) -> bool {
        let has_status = |range: &StatusRange| {
            row.status.is_some_and(|status| (range.0..=range.1).contains(&status))
        };
        (self.status.is_empty() || self.status.iter().any(has_status))
            && self.since.is_none_or(|since| row.time.is_some_and(|time| time >= since))
            && self.until.is_none_or(|until| row.time.is_some_and(|time| time < until))
            && (!self.fetched || (row.fetched == Some(true) && row.requester != Requester::Other))
            && (self.visitor.is_none() || row.requester == Requester::Crawler)
    }
}
