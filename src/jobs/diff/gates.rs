//! The gates of a diff. Each passes only on evidence.

use std::path::Path;

use super::breach::{Breach, List, NoEvidence};
use super::options::DiffOptions;
use super::{Diff, MoveKind};
use crate::classify::{CompiledRules, Evaluator};
use crate::dialects::{Audience, RuleFile};
use crate::error::Result;
use crate::jobs::gates::{DiffGate, Lack, Objection};
use crate::policy::{Decision, Facts, Verdict};
use crate::proof::Comparison;
use crate::scan::Accounts;
use crate::url::{authority, masked_url, starts_like_url};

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

impl Loss {
    /// The failure if more than the share `most` is lost, or may be.
    pub fn breach(&self, most: f64, audience: Option<&Audience>) -> Option<Breach> {
        let Loss { included, lost, at_risk, .. } = *self;
        let audience = audience.cloned();
        // The margin keeps rounding from failing a loss that is exactly at the limit.
        let is_too_many = |lost: u64, of: u64| lost as f64 > most * of as f64 * (1.0 + 1e-12);
        if is_too_many(lost, included) {
            Some(Breach::Lost { audience, lost, included, most })
        } else if is_too_many(lost + at_risk, included + at_risk) {
            Some(Breach::MayBeLost { audience, lost, included, at_risk, most })
        } else {
            None
        }
    }

    /// Whether any logged URL could have been lost.
    pub fn is_measured(&self) -> bool {
        self.included + self.unknown > 0
    }
}

/// The failure of `--max-loss` if the logs cannot show a loss, whatever the change.
pub(super) fn without_evidence(accounts: &Accounts, is_measured: bool) -> Option<Breach> {
    let why = if !accounts.unread.is_empty() {
        NoEvidence::UnreadLogs
    } else if accounts.records() == 0 {
        NoEvidence::NoRecords
    } else if accounts.urls == 0 && accounts.filtered > 0 {
        NoEvidence::AllFiltered
    } else if accounts.urls == 0 || accounts.malformed > accounts.urls + accounts.filtered {
        NoEvidence::MostlyMalformed
    } else if !is_measured {
        NoEvidence::NoneIncluded
    } else {
        return None;
    };
    Some(Breach::NoEvidence(why))
}

/// The failure of one gate of `--fail-on`. `comparison` is `None` if no proof was tried.
pub(super) fn of_change(
    gate: DiffGate,
    diff: &Diff,
    comparison: Option<&Comparison>,
) -> Option<Objection> {
    let widenings = diff.changes.iter().filter(|found| found.new_verdict < found.old_verdict);
    let widening = widenings.min_by_key(|found| found.kind == MoveKind::Uncertain);
    Some(match (gate, widening, comparison) {
        (DiffGate::Widening, Some(found), _) if found.kind != MoveKind::Uncertain => {
            Objection::Widening(found.example.clone())
        }
        (_, _, None) => Objection::CannotTell(Lack::Proofs),
        (DiffGate::Widening, None, Some(comparison)) if comparison.shows_any_widening => {
            return None;
        }
        (DiffGate::Widening, ..) => Objection::CannotTell(Lack::ProofOfNoWidening),
        (DiffGate::Lint, ..) if diff.lints.is_empty() => return None,
        (DiffGate::Lint, ..) => Objection::Lints(diff.lints.len()),
    })
}

/// The failures of `--must-keep` and `--must-drop`.
///
/// Another crawler may have been kept from a URL all along, so for it only a change counts.
pub(super) fn of_lists(
    compiled: &CompiledRules,
    audience: Option<&Audience>,
    options: &DiffOptions,
) -> Result<Vec<Breach>> {
    let mut evaluator = Evaluator::new(compiled);
    let mut breaches = Vec::new();
    for (list, paths, wanted) in [
        (List::MustKeep, &options.must_keep, Verdict::Include),
        (List::MustDrop, &options.must_drop, Verdict::Exclude),
    ] {
        for path in paths {
            for (url, [old, new]) in decide_list(path, &mut evaluator)? {
                if new.verdict != wanted && (audience.is_none() || old.verdict != new.verdict) {
                    let url = masked_url(&url).into_owned();
                    breaches.push(Breach::Listed {
                        audience: audience.cloned(),
                        list,
                        url,
                        decision: new,
                    });
                }
            }
        }
    }
    Ok(breaches)
}

/// Each URL of a list with its old and its new decision.
fn decide_list(path: &Path, evaluator: &mut Evaluator) -> Result<Vec<(String, [Decision; 2])>> {
    let file = RuleFile::open(path)?;
    let compiled = evaluator.compiled;
    let mut decided = Vec::new();
    for line in file.lines() {
        let Some(url) = seed(line.text) else { continue };
        // The crawl starts from a seed of the new rules, so its hop path is known.
        let is_seed = compiled.recipes[1].seeds.iter().any(|seeds| seeds.has(&url));
        let facts = if is_seed { Facts::default().with_hop_path("") } else { Facts::default() };
        let Some(hits) = evaluator.hits_of(url.as_bytes(), facts) else {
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
    match compiled.premises.sites.fault_of_list(decided.iter().map(|(url, _)| url.as_str())) {
        Some(fault) => Err(file.whole_error(fault)),
        None => Ok(decided),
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
