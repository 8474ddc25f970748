//! The aggregates of the built-in jobs, and the totals that they make.

mod census;
mod census_taker;
mod contents;
mod decisions;
mod groups;
mod hosts;
mod responses;
mod shape;
mod tally;
mod url_sample;
mod whereabouts;

pub(crate) use self::census::{Census, DistinctUrl, EXACT_URLS};
pub(crate) use self::census_taker::SharedCensus;
pub(crate) use self::contents::content_hash;
pub(crate) use self::decisions::DecisionCounter;
pub(crate) use self::groups::{GroupCounter, Groups};
pub(crate) use self::hosts::HostCounter;
pub(crate) use self::responses::ResponseCounter;
pub(crate) use self::shape::shape_of;
pub use self::tally::Sample;
pub(crate) use self::tally::{Group, HostCounts, Responses, Scope, Tally, Traffic};
pub(crate) use self::url_sample::{Fetch, SampledUrl, Standing, UrlSample};
