//! What it means that some patterns match: clauses in stages, and the decisions that they give.

mod clause;
mod decision;
mod facts;
mod stages;

pub(crate) use clause::{Clauses, Condition};
pub use decision::{Auth, Cause, Decision, RuleId, Settings, Verdict};
pub use facts::Facts;
pub(crate) use facts::{FactTest, Question, UrlTest};
pub(crate) use stages::{Order, Policy, Stage};
