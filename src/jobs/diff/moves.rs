//! The URLs that go from one decision to another.

use serde::Serialize;

use crate::dialects::RuleBook;
use crate::jobs::totals::{HostCount, TOP_HOSTS, top_hosts};
use crate::policy::{Cause, Decision, RuleId, Settings, Verdict};
use crate::scan::Group;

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
    /// Some of them.
    pub samples: Vec<String>,
    /// A generated URL that makes this move, or else a logged one.
    pub example: Option<String>,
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
            samples: group.all.sample_urls(),
            example: example.or_else(|| group.all.samples.first().map(|sample| sample.url.clone())),
        }
    }
}
