//! Classifies crawl URLs against a crawler's own rules, and proves which rules are dead or shadowed.
//!
//! Load [`Rules`], compile them into a [`Sieve`], and ask it:
//!
//! ```
//! use crawlsieve::{Proof, RuleOptions, Rules, Sieve, Verdict};
//!
//! let text = "-\\.pdf$\n+/reports/.*\\.pdf$\n+.\n";
//! let sieve = Sieve::new(Rules::parse("regex-urlfilter.txt", text, &RuleOptions::default())?);
//!
//! let explanation = sieve.explain("https://example.org/reports/2026.pdf")?;
//! assert_eq!((explanation.verdict, explanation.rule), (Verdict::Exclude, Some(1)));
//! assert_eq!(sieve.check().rules[1].finding.proof, Some(Proof::Shadowed));
//! # Ok::<(), crawlsieve::Error>(())
//! ```
//!
//! [`Sieve::audit`], [`Sieve::plan`] and [`Change::diff`] scan logs and give a [`Run`], which can be
//! saved, merged with others, and turned into a [`Report`]. A crawler that embeds the library asks
//! [`Sieve::decide`] for one URL at a time, from any thread. [`extend`] has what it takes to add a rule
//! system, a normaliser or a grouping.
//!
//! # Features
//!
//! All are on by default. With none, the library needs no C compiler.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | The `crawlsieve` command, and with it all the others. |
//! | `html` | Reports as HTML. |
//! | `parquet` | Logs in Parquet. |
//! | `xlsx` | Rules and logs in Excel workbooks. |
//! | `xz` | Logs compressed with xz. |
//! | `zstd` | Logs compressed with zstd, and saving and opening runs. |

// What only the opening of saved runs needs is spread over the types that it checks.
#![cfg_attr(not(feature = "zstd"), allow(dead_code))]

mod classify;
mod dialects;
mod engine;
mod error;
mod input;
mod jobs;
mod lint;
mod pattern;
mod policy;
mod proof;
mod report;
mod scan;
mod store;
mod text;
mod url;

pub use dialects::{
    Audience, ComplexExclusion, ContentSource, CutOff, Dialect, EXPORT_SCRIPT, Lint, ListMatch,
    Politeness, Rule, RuleBook, RuleOptions, Rules, Source,
};
pub use engine::{Counters, PatternPlan, Signal, Tuning, Verification};
pub use error::{Error, Fault, Result};
pub use input::{
    DateOrder, Flaw, GroupBy, LogFormat, LogOptions, NoLog, Omission, PassedOver, StatusRange,
    Time, files_of,
};
pub use jobs::{
    AudienceDiff, Audit, AuditGate, AuditOptions, AuditedRule, AuthCount, Bounds, CauseCount,
    Change, Check, CheckGate, CheckedRule, Column, Deadline, Diff, DiffGate, DiffOptions,
    Disagreement, Disagreements, EnginePlan, Explanation, Finding, Fix, Forbidden, GateFailure,
    GroupTotals, Grouping, Hint, HostCount, HostLoad, HostLoss, IndexState, Input, Limit, LogHash,
    Move, MoveKind, NotCrawled, Outcome, OutputFile, Plan, PlanOptions, PlannedPattern,
    RemovedRule, Repair, Response, Rewritten, RowFormat, Run, Saving, Scenario, Script, Shape,
    Sieve, Step, Storage, Taker, TrafficKind, Trap, TrapKind, Traps, UnknownCause, Variation,
    Verdicts, WarcCount,
};
pub use policy::{Auth, Cause, Decision, Facts, RuleId, Settings, Verdict};
pub use proof::{Proof, Unproved};
pub use report::{Format, InFull, Report};
pub use scan::{
    Accounts, Classifier, Logs, Malformed, PartialLog, Progress, Requests, Sample, ScanOptions,
    Unread,
};
pub use store::PerRule;
pub use text::escape::printable;
pub use url::masked;

/// The three seams: a rule system, a normaliser and an aggregate. `examples/` has one of each.
///
/// They follow the needs of the built-in ones, and can change in any release before 1.0.
pub mod extend {
    pub use crate::dialects::{Builder, Evidence, Line, RuleFile, RuleSystem};
    pub use crate::input::Fields;
    pub use crate::scan::{Aggregate, Batch, Record};
    pub use crate::url::Normalizer;
}

/// Runs the example in the manual as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

// Only the benchmarks use it, which cargo would report.
#[cfg(feature = "bench")]
use criterion as _;
