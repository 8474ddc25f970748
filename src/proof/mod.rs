//! Rules to findings, each with its evidence.
//!
//! Proofs search the matcher's automata for URLs, and judge each URL found with the matcher and the
//! dialect's policy. So they know no dialect, and cannot disagree with a scan.

mod budget;
mod choices;
mod claims;
mod compare;
mod prover;
mod prune;
mod search;
mod settle;
mod solver;

pub(crate) use claims::findings;
pub use compare::Unproved;
pub(crate) use compare::{Comparison, compare};
pub(crate) use prune::pruned;
use serde::{Deserialize, Serialize};
pub(crate) use settle::unreachable_rules;

use crate::policy::RuleId;

/// What holds of a rule for all URLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proof {
    /// It matches URLs, but never decides one.
    Shadowed,
    /// It matches no URL.
    Dead,
    /// It can decide, but every outcome is the same without it.
    Redundant,
    /// It could not be settled.
    Undecided,
    /// It decides some URL.
    Live,
}

impl Proof {
    /// Every proof, the most urgent first.
    pub const ALL: [Proof; 5] =
        [Proof::Shadowed, Proof::Dead, Proof::Redundant, Proof::Undecided, Proof::Live];

    /// The proof's word.
    pub fn name(self) -> &'static str {
        ["shadowed", "dead", "redundant", "undecided", "live"][self as usize]
    }

    /// Whether the rule never decides a URL.
    pub fn never_decides(self) -> bool {
        self <= Proof::Dead
    }

    /// Whether the rule can be deleted, together with all others that can.
    pub fn can_go(self) -> bool {
        self <= Proof::Redundant
    }
}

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
    /// Whether the rule's line can be deleted, together with all others that can.
    pub fn can_go(&self) -> bool {
        self.proof.is_some_and(Proof::can_go) && self.kept_because.is_none()
    }

    /// Withdraws the advice to delete the rule. A dead or shadowed one still never decides.
    fn keep(&mut self, why: String) {
        if self.proof == Some(Proof::Redundant) {
            self.proof = Some(Proof::Live);
            self.covered_by.clear();
            self.reason = None;
        } else {
            self.fix = Some(format!("mend it, and mind that {why}"));
        }
        self.kept_because = Some(why);
    }
}
