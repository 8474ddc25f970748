//! The aggregates of the built-in jobs, and the totals that they make.

mod census;
mod census_taker;
mod decisions;
mod hosts;
mod shape;
mod tally;

pub(crate) use self::census::{Census, DistinctUrl, EXACT_URLS};
pub(crate) use self::census_taker::SharedCensus;
pub(crate) use self::decisions::DecisionCounter;
pub(crate) use self::hosts::HostCounter;
pub use self::tally::Sample;
pub(crate) use self::tally::{Group, HostCounts, Scope, Tally, Traffic};
