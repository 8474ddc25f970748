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
//! saved, merged with others, and turned into a [`Report`].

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
mod text;
mod url;

pub use dialects::{Audience, ComplexExclusion, ContentSource, Dialect, RuleOptions, Rules};
pub use engine::Tuning;
pub use error::{Error, Fault, Result};
pub use input::{
    DateOrder, Flaw, LogFormat, LogOptions, NoLog, Omission, PassedOver, StatusRange, Time,
    files_of,
};
pub use jobs::{
    AudienceDiff, Audit, AuditOptions, AuditedRule, AuthCount, Bounds, CauseCount, Change, Check,
    CheckedRule, Deadline, Diff, DiffOptions, Explanation, Forbidden, GateFailure, Hint, HostCount,
    HostLoad, HostLoss, Input, Limit, Move, MoveKind, Outcome, OutputFile, Plan, PlanOptions,
    Politeness, RowFormat, Run, Saving, Shape, Sieve, Taker, TrafficKind, Verdicts,
};
pub use policy::{Auth, Cause, Decision, Lint, Rule, RuleBook, RuleId, Settings, Source, Verdict};
pub use proof::{Finding, Proof, Unproved};
pub use report::{Format, Report};
pub use scan::{
    Accounts, Classifier, Logs, Malformed, Progress, Requests, Sample, ScanOptions, Unread,
};
pub use text::escape::printable;
pub use url::masked;
