//! The gates of a diff. Each passes only on evidence.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::DiffOptions;
use crate::classify::{CompiledRules, Evaluator};
use crate::dialects::{Audience, RuleFile};
use crate::error::Result;
use crate::policy::{Decision, Verdict};
use crate::scan::Accounts;
use crate::url::{authority, masked_url, starts_like_url};

/// One reason why a change fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateFailure {
    /// `max-loss`, `must-keep` or `must-drop`.
    pub gate: String,
    /// What happened.
    pub message: String,
    /// The URL that it happened to.
    pub url: Option<String>,
}

/// What the logs show of the URLs that a change takes out of the index.
#[derive(Default)]
pub(super) struct Loss {
    /// The URLs that were `include`, and those of them that no longer are.
    pub included: u64,
    pub lost: u64,
    /// The URLs that were `unknown`, and may have been included and be so no longer.
    pub at_risk: u64,
    /// All URLs that were `unknown`, those that cannot have been lost among them.
    pub unknown: u64,
}

fn max_loss_failure(message: String) -> GateFailure {
    GateFailure { gate: "max-loss".to_owned(), message, url: None }
}

impl Loss {
    /// The failure if more than the share `most` is lost, or may be.
    pub fn failure(&self, most: f64, audience: Option<&Audience>) -> Option<GateFailure> {
        let Loss { included, lost, at_risk, .. } = *self;
        let is_too_many = |lost: u64, of: u64| lost as f64 > most * of as f64 * (1.0 + 1e-12);
        let share = |lost: u64, of: u64| {
            format!(
                "{:.2}%, where {}% is allowed",
                100.0 * lost as f64 / of as f64,
                (most * 1e8).round() / 1e6
            )
        };
        let message = if is_too_many(lost, included) {
            format!("{lost} of {included} included URLs are lost: {}", share(lost, included))
        } else if is_too_many(lost + at_risk, included + at_risk) {
            let share = share(lost + at_risk, included + at_risk);
            format!(
                "cannot tell: {at_risk} URLs whose old verdict is unknown may be lost, which would make {share}"
            )
        } else {
            return None;
        };
        Some(max_loss_failure(for_audience(audience, message)))
    }

    /// Whether any logged URL could have been lost.
    pub fn is_measured(&self) -> bool {
        self.included + self.unknown > 0
    }
}

/// The failure of `--max-loss` if the logs cannot show a loss, whatever the change.
pub(super) fn without_evidence(accounts: &Accounts, is_measured: bool) -> Option<GateFailure> {
    let why = if !accounts.unread.is_empty() {
        "some logs could not be read"
    } else if accounts.records() == 0 {
        "the logs hold no record"
    } else if accounts.urls == 0 && accounts.filtered > 0 {
        "every record was filtered out"
    } else if accounts.urls == 0 || accounts.malformed > accounts.urls + accounts.filtered {
        "most records are malformed"
    } else if !is_measured {
        "the old rules include none of the logged URLs"
    } else {
        return None;
    };
    Some(max_loss_failure(format!("cannot tell how much is lost, since {why}")))
}

fn for_audience(audience: Option<&Audience>, message: String) -> String {
    audience.map_or(message.clone(), |audience| format!("for {audience}, {message}"))
}

/// The failures of `--must-keep` and `--must-drop`.
///
/// Another crawler may have been kept from a URL all along, so for it only a change counts.
pub(super) fn of_lists(
    compiled: &CompiledRules,
    audience: Option<&Audience>,
    options: &DiffOptions,
) -> Result<Vec<GateFailure>> {
    let mut evaluator = Evaluator::new(compiled);
    let mut failures = Vec::new();
    for (gate, paths, wanted) in [
        ("must-keep", &options.must_keep, Verdict::Include),
        ("must-drop", &options.must_drop, Verdict::Exclude),
    ] {
        for path in paths {
            for (url, [old, new]) in decide_list(path, &mut evaluator)? {
                if new.verdict != wanted && (audience.is_none() || old.verdict != new.verdict) {
                    let why = new
                        .rule
                        .map_or(new.cause.words().to_owned(), |id| format!("new rule {id}"));
                    failures.push(GateFailure {
                        gate: gate.to_owned(),
                        message: for_audience(audience, format!("gets {} ({why})", new.verdict)),
                        url: Some(masked_url(&url).into_owned()),
                    });
                }
            }
        }
    }
    Ok(failures)
}

/// Each URL of a list with its old and its new decision.
fn decide_list(path: &Path, evaluator: &mut Evaluator) -> Result<Vec<(String, [Decision; 2])>> {
    let (file, compiled) = (RuleFile::open(path)?, evaluator.compiled);
    let mut decided = Vec::new();
    for line in file.lines() {
        let Some(url) = seed(line.text) else { continue };
        let Some(hits) = evaluator.hits_of(url.as_bytes(), None) else {
            return Err(file.error_at(
                line.extent.start,
                "this is not a URL: the file must have one on each line",
            ));
        };
        let decisions = compiled.decide(&hits);
        decided.push((url, [decisions[0], decisions[1]]));
    }
    if decided.is_empty() {
        return Err(file.whole_error("this list holds no URL, so its gate would check nothing"));
    }
    match compiled.robots_hosts.first() {
        Some(host) if !decided.iter().any(|(url, _)| compiled.is_on_robots_host(url.as_bytes())) => {
            Err(file.whole_error(format!("no URL of this list is on a host of the robots files, such as {host}, so its gate would check nothing")))
        }
        _ => Ok(decided),
    }
}

/// The URL of a line of a seed file, as a crawler would start from it; `None` if the line is no seed.
///
/// Nutch and StormCrawler put metadata after a tab. Heritrix takes bare hosts, comments after a
/// seed, and `+` and `-` lines that only shape its scope.
fn seed(line: &str) -> Option<String> {
    let text = line.trim().split('\t').next()?.split(" #").next()?.trim();
    if text.is_empty() || text.starts_with(['#', '+', '-']) {
        return None;
    }
    let host = text.split(['/', '?', ':']).next()?;
    let is_bare = !starts_like_url(text.as_bytes()) && host.contains('.') && !host.contains(' ');
    let mut url = if is_bare { format!("http://{text}") } else { text.to_owned() };
    if let Some(host) = authority(url.as_bytes()).filter(|_| url.starts_with("http"))
        && !url[host.end..].starts_with('/')
    {
        url.insert(host.end, '/');
    }
    Some(url)
}
