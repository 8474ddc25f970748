//! What it means that some patterns match: clauses in stages, and the decisions that they give.

mod book;
mod decision;
mod facts;
mod stages;

pub use book::{Lint, Rule, RuleBook, Source};
pub use decision::{Auth, Cause, Decision, RuleId, Settings, Verdict};
pub(crate) use facts::Fact;
pub(crate) use stages::{Clause, Condition, Policy};
