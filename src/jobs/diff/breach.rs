//! The ways in which a change fails a gate.

use serde::{Deserialize, Serialize};

use crate::dialects::Audience;
use crate::policy::Decision;

/// One reason why a gate fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateFailure {
    /// `max-loss`, `must-keep`, `must-drop`, or a word of `--fail-on`.
    pub gate: String,
    /// What happened.
    pub message: String,
    /// The URL that it happened to.
    pub url: Option<String>,
}

/// The same as data, which `report` puts into words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Breach {
    /// Of the `included` URLs, more than the share `most` is lost.
    Lost { audience: Option<Audience>, lost: u64, included: u64, most: f64 },
    /// That would be so if the URLs `at_risk`, whose old verdict is unknown, were included and are lost.
    MayBeLost { audience: Option<Audience>, lost: u64, included: u64, at_risk: u64, most: f64 },
    /// The logs cannot show a loss, whatever the change.
    NoEvidence(NoEvidence),
    /// A URL of a list gets another verdict than the list wants.
    Listed { audience: Option<Audience>, list: List, url: String, decision: Decision },
    /// As a saved run of version 1 holds it.
    #[serde(untagged)]
    Worded(GateFailure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum NoEvidence {
    UnreadLogs,
    NoRecords,
    AllFiltered,
    MostlyMalformed,
    NoneIncluded,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum List {
    MustKeep,
    MustDrop,
}

impl Breach {
    pub(super) fn failure(&self) -> GateFailure {
        let (gate, url) = match self {
            Breach::Worded(failure) => return failure.clone(),
            Breach::Listed { list: List::MustKeep, url, .. } => ("must-keep", Some(url.clone())),
            Breach::Listed { list: List::MustDrop, url, .. } => ("must-drop", Some(url.clone())),
            Breach::Lost { .. } | Breach::MayBeLost { .. } | Breach::NoEvidence(_) => {
                ("max-loss", None)
            }
        };
        GateFailure { gate: gate.to_owned(), message: self.to_string(), url }
    }
}
