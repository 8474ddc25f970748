//! Joins the two halves: the engine says which patterns match, and each policy says what that means.
//!
//! [`CompiledRules`] are immutable and shared. Each thread has an [`Evaluator`], which takes a URL and
//! its facts and gives a decision.

mod cases;
mod compiled;
mod evaluator;
mod facts;
mod pool;
mod redirects;

pub(crate) use self::compiled::CompiledRules;
pub(crate) use self::evaluator::{CaseId, Evaluator, PerCase};
pub(crate) use self::pool::CachePool;
pub(crate) use self::redirects::{AddedSeeds, Promotion};
