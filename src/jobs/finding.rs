//! A conclusion as reports give it.

use serde::{Deserialize, Serialize};

use crate::policy::RuleId;
use crate::proof::{Conclusion, Proof};

/// A rule's proof and the evidence for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// `None` if proofs were switched off.
    pub proof: Option<Proof>,
    /// The rules that take a shadowed rule's URLs, none of them needless, or that stand in for a redundant one.
    pub covered_by: Vec<RuleId>,
    /// Whether one of the rules that cover a shadowed rule gives another outcome.
    pub action_differs: bool,
    /// A URL that a live or redundant rule decides.
    pub example: Option<String>,
    /// A URL that a shadowed rule matches and loses.
    pub lost_example: Option<String>,
    /// The hop path that goes with the example, if rules read one.
    pub example_hop_path: Option<String>,
    /// Why the rule is dead, redundant or undecided, or why a live one may yet be redundant.
    pub reason: Option<String>,
    /// What to do about it.
    pub fix: Option<String>,
    /// What the proof assumes, where the rule file does not say all that decides.
    #[serde(default)]
    pub condition: Option<String>,
    /// Why the rule's line must stay although the rule seems to do nothing.
    #[serde(default)]
    pub kept_because: Option<String>,
}

impl Finding {
    pub(super) fn new(conclusion: &Conclusion) -> Finding {
        Finding {
            proof: conclusion.proof,
            covered_by: conclusion.covered_by.clone(),
            action_differs: conclusion.action_differs,
            example: conclusion.example.clone(),
            lost_example: conclusion.lost_example.clone(),
            example_hop_path: conclusion.example_hop_path.clone(),
            reason: conclusion.reason.as_ref().map(ToString::to_string),
            fix: conclusion.fix.as_ref().map(ToString::to_string),
            condition: conclusion.condition.as_ref().map(ToString::to_string),
            kept_because: conclusion.kept_because.as_ref().map(ToString::to_string),
        }
    }

    /// Whether the rule's line can be deleted, together with all others that can.
    pub fn can_go(&self) -> bool {
        self.proof.is_some_and(Proof::can_go) && self.kept_because.is_none()
    }
}
