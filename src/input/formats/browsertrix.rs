//! The log of Browsertrix Crawler, and its `skippedPages.jsonl`: a JSON object a line, of which few are records.

use std::borrow::Cow;

use aho_corasick::{AhoCorasick, MatchKind};
use serde::Deserialize;

use super::events::{self, Outcome, after};
use super::{Format, Layout, Opened, sample};
use crate::input::details::json_text;
use crate::input::error::ReadError;
use crate::input::{Detail, DetailReader, Details, Flaw, LogFormat, LogOptions, Packer};

/// A record has one of these. Other lines are not worth parsing.
const MARKS: [&str; 5] = [
    "Page Finished",
    "Page finished",
    "Page Load Failed",
    "Skipping Link; not in scope",
    "seedUrl",
];

struct Browsertrix(AhoCorasick);

#[derive(Deserialize)]
struct Line<'j> {
    #[serde(borrow, default, alias = "ts")]
    timestamp: Cow<'j, str>,
    #[serde(borrow, default)]
    message: Cow<'j, str>,
    #[serde(borrow, default)]
    details: About<'j>,
    /// These two are those of a skipped page.
    #[serde(borrow, default)]
    url: Cow<'j, str>,
    #[serde(borrow, default)]
    reason: Cow<'j, str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct About<'j> {
    #[serde(borrow)]
    page: Cow<'j, str>,
    #[serde(borrow)]
    url: Cow<'j, str>,
    status: Option<i32>,
}

pub(super) fn fits(head: &[u8], options: &LogOptions) -> bool {
    let is_own_key =
        matches!(options.url_column.as_deref(), None | Some("details.page" | "details.url"));
    let has = |line: &[u8], keys: [&str; 2]| {
        line.starts_with(b"{") && keys.iter().all(|key| after(line, key).is_some())
    };
    is_own_key
        && sample(head).take(5).any(|line| {
            has(line, ["\"logLevel\"", "\"context\""]) || has(line, ["\"seedUrl\"", "\"reason\""])
        })
}

pub(super) fn open(head: &[u8]) -> Opened {
    let has_seeds = sample(head).any(|line| detail(line, Detail::Seed).is_some());
    let details = Details::of(has_seeds.then_some(Detail::Seed));
    // The library searches with vector code only for the leftmost kinds of match.
    let marks = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(MARKS)
        .expect("five short texts are within any limit");
    Opened::new(
        Browsertrix(marks),
        Layout { lists_pages: true, details, ..Layout::fetches(LogFormat::Browsertrix) },
    )
}

impl Line<'_> {
    fn event(&self) -> Option<(&str, Outcome)> {
        let About { page, url, status } = &self.details;
        let url = if url.is_empty() { page } else { url };
        Some(if self.message.eq_ignore_ascii_case("Page Finished") {
            (url, Outcome::Fetched(*status))
        } else if self.message.starts_with("Page Load Failed") {
            let status = status.filter(|&status| status >= 100);
            (url, if status.is_some() { Outcome::Fetched(status) } else { Outcome::NotFetched })
        } else if self.message.starts_with("Skipping Link; not in scope") {
            (url, Outcome::Rejected)
        } else if self.reason.starts_with("outOfScope") || self.reason == "robotsTxt" {
            (&self.url, Outcome::Rejected)
        } else if !self.reason.is_empty() {
            (&self.url, Outcome::NotFetched)
        } else {
            return None;
        })
    }
}

fn detail(line: &[u8], detail: Detail) -> Option<Cow<'_, [u8]>> {
    if detail == Detail::Seed { json_text(line, "seedUrl") } else { None }
}

impl Format for Browsertrix {
    fn details(&self) -> DetailReader {
        DetailReader::Own(detail)
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        let mut marks = self.0.find_iter(block).map(|found| found.start()).peekable();
        for span in events::lines(block) {
            let mut is_marked = false;
            while marks.next_if(|&at| at < span.end).is_some() {
                is_marked = true;
            }
            if is_marked {
                let text = crate::url::text(&block[span.clone()]);
                let mut row = packer.row(span);
                match serde_json::from_str::<Line>(&text) {
                    Ok(line) => {
                        if let Some((url, outcome)) = line.event() {
                            let time =
                                Some(line.timestamp.as_bytes()).filter(|time| !time.is_empty());
                            events::fill(&mut row, outcome, time, packer)?;
                            packer.push_decoded(block, url.as_bytes(), row);
                        }
                    }
                    // The details of other messages can have any shape.
                    Err(error)
                        if error.is_data()
                            && !MARKS[..4]
                                .iter()
                                .any(|mark| text.contains(&format!("\"{mark}"))) => {}
                    Err(_) => packer.malformed(block, row, Flaw::Layout),
                }
            }
            packer.lines += 1;
        }
        Ok(())
    }
}
