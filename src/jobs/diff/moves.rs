//! The URLs that go from one decision to another.

use serde::Serialize;

use crate::dialects::RuleBook;
use crate::jobs::totals::{HostCount, TOP_HOSTS, top_hosts};
use crate::policy::{Cause, Decision, RuleId, Settings, Verdict};
use crate::scan::{Group, Responses};

/// What a move does to its URLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MoveKind {
    /// They were fetched, and are not.
    NewlyExcluded,
    /// They were not fetched, and are.
    NewlyIncluded,
    /// They are still fetched, but indexed where they were not, or the reverse.
    IndexChanged,
    /// They keep their verdict, with another account or setting.
    SettingsChanged,
    /// One of the two verdicts is unknown.
    Uncertain,
    /// Another rule gives them the same outcome.
    SameOutcome,
}

/// The URLs that go from one decision to another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each `old_` and `new_` field is that part of the decision before or after"
)]
pub struct Move {
    pub kind: MoveKind,
    pub old_rule: Option<RuleId>,
    pub new_rule: Option<RuleId>,
    pub old_pattern: Option<String>,
    pub new_pattern: Option<String>,
    pub old_verdict: Verdict,
    pub new_verdict: Verdict,
    pub old_cause: Cause,
    pub new_cause: Cause,
    pub old_settings: Settings,
    pub new_settings: Settings,
    /// How many logged URLs move.
    pub urls: u64,
    /// Their logged sizes.
    pub bytes: Option<u64>,
    /// On how many hosts.
    pub host_count: u64,
    /// The hosts with most of them.
    pub hosts: Vec<HostCount>,
    /// The same URLs by status and content type, the most first, if their verdict changes and the logs say.
    pub responses: Vec<Response>,
    /// Some of them.
    pub samples: Vec<String>,
    /// A generated URL that makes this move, or else a logged one.
    pub example: Option<String>,
}

/// The URLs with one status and one content type.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Response {
    /// The status.
    pub status: Option<i32>,
    /// The content type.
    pub mime: Option<String>,
    /// How many.
    pub urls: u64,
}

impl Response {
    /// Those of some groups, the most first. URLs of which the logs say neither get a row too, unless all are such.
    pub(super) fn of<'g>(groups: impl IntoIterator<Item = &'g Group>) -> Vec<Response> {
        let mut counts = Responses::default();
        let mut unsaid = 0u64;
        for group in groups {
            unsaid += group.all.urls.saturating_sub(group.responses.values().sum());
            for (response, urls) in &group.responses {
                *counts.entry(response.clone()).or_default() += urls;
            }
        }
        if unsaid > 0 && !counts.is_empty() {
            *counts.entry((None, String::new())).or_default() += unsaid;
        }
        counts.sort_by(|one, urls, other, other_urls| (other_urls, one).cmp(&(urls, other)));
        let response = |((status, mime), urls): ((_, String), _)| Response {
            status,
            mime: (!mime.is_empty()).then_some(mime),
            urls,
        };
        counts.into_iter().map(response).collect()
    }

    /// Whether these are pages or documents that were fetched with success.
    pub fn is_successful_page(&self) -> bool {
        matches!(self.status, Some(200..300))
            && matches!(
                self.mime.as_deref(),
                Some("text/html" | "application/xhtml+xml" | "application/pdf")
            )
    }
}

impl Move {
    pub(super) fn new(
        books: [&RuleBook; 2],
        [old, new]: [Decision; 2],
        group: &Group,
        example: Option<String>,
    ) -> Move {
        let old_settings = books[0].settings[old.settings as usize].clone();
        let new_settings = books[1].settings[new.settings as usize].clone();
        let kind = match (old.verdict, new.verdict) {
            (was, is) if was == is && old_settings == new_settings => MoveKind::SameOutcome,
            (was, is) if was == is => MoveKind::SettingsChanged,
            (Verdict::Unknown, _) | (_, Verdict::Unknown) => MoveKind::Uncertain,
            (_, Verdict::Exclude) => MoveKind::NewlyExcluded,
            (Verdict::Exclude, _) => MoveKind::NewlyIncluded,
            _ => MoveKind::IndexChanged,
        };
        Move {
            kind,
            old_rule: old.rule,
            new_rule: new.rule,
            old_pattern: old.rule.map(|id| books[0].rule(id).pattern.clone()),
            new_pattern: new.rule.map(|id| books[1].rule(id).pattern.clone()),
            old_verdict: old.verdict,
            new_verdict: new.verdict,
            old_cause: old.cause,
            new_cause: new.cause,
            old_settings,
            new_settings,
            urls: group.all.urls,
            bytes: group.all.known_bytes(),
            host_count: group.hosts.len() as u64,
            hosts: top_hosts(&group.hosts, TOP_HOSTS),
            responses: Response::of((old.verdict != new.verdict).then_some(group)),
            samples: group.all.sample_urls(),
            example: example.or_else(|| group.all.samples.first().map(|sample| sample.url.clone())),
        }
    }
}
