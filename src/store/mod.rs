//! Containers for millions of small things, with no allocation for each.
//!
//! A blocklist has millions of lines. A `String` or a `Vec` for each would cost more than its text,
//! in memory and in time.

mod cells;
mod grouped;
mod hash_index;
mod hash_sample;
mod hyperloglog;
mod per_rule;
mod prefetch;
mod prefix_tree;
mod rising_run;
mod texts;
mod zeroed;

pub(crate) use cells::Cells;
pub(crate) use grouped::Grouped;
pub(crate) use hash_index::HashIndex;
pub(crate) use hash_sample::HashSample;
pub(crate) use hyperloglog::HyperLogLog;
pub use per_rule::PerRule;
pub(crate) use prefetch::{PREFETCH_DISTANCE, prefetch};
pub(crate) use prefix_tree::PrefixTree;
pub(crate) use rising_run::longest_rising_run;
pub(crate) use texts::Texts;
pub(crate) use zeroed::Zeroed;
