//! The gates that `--fail-on` sets. Each passes only on evidence.

use serde::{Deserialize, Serialize};

use super::audit::Audit;
use super::check::Check;
use super::diff::GateFailure;
use crate::dialects::Audience;
use crate::policy::Verdict;
use crate::proof::Proof;

/// What fails an audit.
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
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum AuditGate {
    /// A fetch that the rules forbid
    Forbidden,
    /// A verdict that is unknown
    Unknown,
    /// A verdict that differs from the crawler's own
    Disagreement,
}

/// What fails a check, besides a dead or shadowed rule.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Deserialize,
    strum::EnumMessage,
    strum::VariantArray,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum CheckGate {
    /// A likely mistake
    Lint,
    /// A rule that no proof has settled
    Undecided,
}

/// What fails a diff.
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
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum DiffGate {
    /// A likely mistake in an added rule
    Lint,
    /// A URL, logged or not, that the new rules treat more leniently
    Widening,
}

/// Why a gate fails, as data. `report` puts it into words.
pub(crate) enum Objection {
    ForbiddenFetches(u64),
    UnknownVerdicts(u64),
    Disagreements(u64),
    Lints(usize),
    UndecidedRules(u64),
    /// With a URL that shows it.
    Widening(Option<String>),
    CannotTell(Lack),
}

/// The evidence that a gate lacks.
pub(crate) enum Lack {
    UnreadLogs,
    Urls,
    Fetches,
    Requester,
    Pages,
    Verdicts(u64),
    OwnVerdicts,
    Proofs,
    ProofOfNoWidening,
}

impl Objection {
    /// `audience` is for whom it fails, if that is not who the options name.
    pub(super) fn failure(self, gate: &str, audience: Option<&Audience>) -> GateFailure {
        let url = if let Objection::Widening(url) = &self { url.clone() } else { None };
        GateFailure { gate: gate.to_owned(), message: self.words_for(audience), url }
    }
}

impl AuditGate {
    pub(crate) fn failure(self, audit: &Audit) -> Option<GateFailure> {
        let accounts = &audit.input.accounts;
        let unknown = audit.verdicts.get(Verdict::Unknown);
        let (checked, differ) =
            audit.disagreements.as_ref().map_or((0, 0), |all| (all.checked, all.differ));
        let objection = match self {
            AuditGate::Forbidden if !audit.forbidden.is_empty() => {
                Objection::ForbiddenFetches(audit.forbidden_fetches())
            }
            AuditGate::Unknown if unknown > 0 => Objection::UnknownVerdicts(unknown),
            AuditGate::Disagreement if differ > 0 => Objection::Disagreements(differ),
            _ => Objection::CannotTell(match self {
                _ if !accounts.unread.is_empty() => Lack::UnreadLogs,
                _ if accounts.urls == 0 => Lack::Urls,
                AuditGate::Forbidden if !accounts.shows_fetches => Lack::Fetches,
                AuditGate::Forbidden if accounts.has_resources => Lack::Pages,
                AuditGate::Forbidden if accounts.requests.unattributed > 0 => Lack::Requester,
                AuditGate::Forbidden if accounts.requests.others == accounts.urls => {
                    Lack::Requester
                }
                AuditGate::Forbidden if unknown > 0 => Lack::Verdicts(unknown),
                AuditGate::Disagreement if checked == 0 => Lack::OwnVerdicts,
                _ => return None,
            }),
        };
        Some(objection.failure(self.into(), None))
    }
}

impl CheckGate {
    pub(super) fn failure(self, check: &Check) -> Option<GateFailure> {
        let undecided = check.proofs.count(Proof::Undecided);
        let objection = match self {
            CheckGate::Lint if !check.lints.is_empty() => Objection::Lints(check.lints.len()),
            CheckGate::Undecided if undecided > 0 => Objection::UndecidedRules(undecided),
            _ => return None,
        };
        Some(objection.failure(self.into(), None))
    }
}
