//! Rules to findings, each with its evidence.
//!
//! Proofs search the matcher's automata for URLs, and judge each URL found with the matcher and the
//! dialect's policy. So they know no dialect, and cannot disagree with a scan.

mod compare;
mod lints;
mod prune;
mod search;
mod settle;
mod solver;

use serde::{Deserialize, Serialize};

pub(crate) use compare::{Comparison, compare};
pub(crate) use lints::{LINTS, lints};
pub(crate) use prune::pruned;
pub(crate) use settle::{settle, unreachable_rules};

use crate::rules::RuleId;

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
    /// A URL that a live rule decides.
    pub example: Option<String>,
    /// A URL that a shadowed rule matches and loses.
    pub lost_example: Option<String>,
    /// The hop path that goes with the example, if rules read one.
    pub example_hop_path: Option<String>,
    /// Why the rule is dead, redundant or undecided, or why a live one may yet be redundant.
    pub reason: Option<String>,
    /// What to do about it.
    pub fix: Option<String>,
}
