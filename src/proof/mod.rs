//! Rules to conclusions, each with its evidence.
//!
//! Proofs search the matcher's automata for URLs, and judge each URL found with the matcher and the
//! dialect's policy. So they know no dialect, and cannot disagree with a scan.

mod apart;
mod budget;
mod choices;
mod claims;
mod compare;
mod conclusion;
mod conclusions;
mod deletion;
mod prover;
mod prune;
mod reorder;
mod search;
mod settle;
mod solver;

pub(crate) use claims::conclusions;
pub use compare::Unproved;
pub(crate) use compare::{Comparison, compare};
pub use conclusion::Proof;
pub(crate) use conclusion::{
    Advice, Conclusion, Death, Doubt, KeptBecause, Proviso, Reason, StandIn,
};
pub(crate) use conclusions::Conclusions;
pub(crate) use deletion::{Deletions, Harm, deletions};
pub(crate) use prune::pruned;
pub(crate) use reorder::{Obstacle, Reordering};
pub(crate) use settle::unreachable_rules;
