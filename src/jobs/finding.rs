//! A conclusion as reports give it.

use serde::{Deserialize, Serialize};

use crate::policy::RuleId;
use crate::proof::{Conclusion, Conclusions, Doubt, Proof, Reason};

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
    /// In a check: the code of a lint which shows that the rule was meant to do something, and needs a repair.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken_by: Option<String>,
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
            broken_by: None,
        }
    }

    /// Whether the rule's line can be deleted, together with all others that can.
    pub fn can_go(&self) -> bool {
        self.proof.is_some_and(Proof::can_go) && self.kept_because.is_none()
    }
}

/// What a summary says of the proofs, so that it need not look at each of a million rules.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ProofSummary {
    /// The rules with each of [`Proof::ALL`].
    pub counts: [u64; 5],
    /// The live rules that may yet be redundant.
    pub open: u64,
    /// The live rules that can decide only on a condition, and the first such condition.
    pub conditional: Option<(u64, String)>,
    /// The places of the rules that are not live, or that seem to change nothing.
    pub remarkable: Vec<usize>,
    /// The rules that are undecided as they cannot be evaluated, or as another cannot.
    pub unevaluated: Vec<RuleId>,
}

impl ProofSummary {
    pub(super) fn new(conclusions: &Conclusions) -> ProofSummary {
        let mut summary = ProofSummary::default();
        summary.counts[Proof::Live as usize] =
            (conclusions.len() - conclusions.proved.len()) as u64;
        for (&id, conclusion) in &conclusions.proved {
            let Some(proof) = conclusion.proof else { continue };
            summary.counts[proof as usize] += 1;
            summary.open += u64::from(proof == Proof::Live && conclusion.reason.is_some());
            if proof != Proof::Live || conclusion.kept_because.is_some() {
                summary.remarkable.push(id as usize - 1);
            } else if let Some(condition) = &conclusion.condition {
                summary.conditional.get_or_insert_with(|| (0, condition.to_string())).0 += 1;
            }
            if conclusion.reason == Some(Reason::Undecided(Doubt::Unknowable)) {
                summary.unevaluated.push(id);
            }
        }
        summary
    }

    pub fn count(&self, proof: Proof) -> u64 {
        self.counts[proof as usize]
    }
}
