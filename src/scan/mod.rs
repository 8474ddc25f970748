//! Logs and compiled rules to aggregates that merge. The only place with threads.
//!
//! The [`queue`] hands chunks of the logs to threads. Each thread's [`worker`] has them matched and
//! passes the batches to its own [`Aggregate`]. The [`ledger`] takes the chunks back in their order.

mod accounts;
mod aggregate;
mod aggregates;
mod batch;
mod ledger;
mod log_set;
mod memory;
mod options;
mod piece;
mod premises;
mod progress;
mod queue;
mod run;
mod threads;
mod worker;

pub use self::accounts::{Accounts, Malformed, PartialLog, Requests, Unread};
pub use self::aggregate::Aggregate;
pub(crate) use self::aggregate::Consumer;
pub use self::aggregates::Sample;
pub(crate) use self::aggregates::{
    Census, DecisionCounter, DistinctUrl, EXACT_URLS, Fetch, Group, GroupCounter, Groups,
    HostCounter, HostCounts, ResponseCounter, Responses, SampledUrl, Scope, SharedCensus, Standing,
    Tally, Traffic, UrlSample, content_hash, shape_of,
};
pub use self::batch::{Batch, Record};
pub(crate) use self::log_set::LogSet;
pub use self::memory::Classifier;
pub use self::options::{Logs, ScanOptions};
pub use self::progress::Progress;
pub(crate) use self::run::{Rereadable, Restart, aggregate, run};
pub(crate) use self::threads::Threads;
