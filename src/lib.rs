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

mod analysis;
mod engine;
mod error;
mod escape;
mod input;
mod output;
mod panel;
mod pattern;
mod proof;
mod report;
mod rules;
mod scan;
mod sieve;
mod table;
mod url;
mod vector;
mod xml;

pub use analysis::{
    AudienceDiff, Audit, AuditOptions, AuditedRule, AuthCount, Bounds, CauseCount, Check,
    CheckedRule, Deadline, Diff, DiffOptions, Explanation, Forbidden, GateFailure, Hint, HostCount,
    HostLoad, HostLoss, Input, Limit, Move, MoveKind, Outcome, Plan, PlanOptions, Politeness, Run,
    Saving, Shape, Taker, TrafficKind, Verdicts,
};
pub use engine::Tuning;
pub use error::{Error, Fault, Result};
pub use escape::printable;
pub use input::{
    DateOrder, Flaw, LogFormat, LogOptions, NoLog, Omission, PassedOver, StatusRange, Time,
    files_of,
};
pub use output::OutputFile;
pub use proof::{Finding, Proof, Unproved};
pub use report::{Format, Report};
pub use rules::{
    Audience, Auth, Cause, ComplexExclusion, ContentSource, Decision, Dialect, Lint, Rule,
    RuleBook, RuleId, RuleOptions, Rules, Settings, Source, Verdict,
};
pub use scan::{
    Accounts, Classifier, Logs, Malformed, Progress, Requests, RowFormat, Sample, ScanOptions,
    Unread,
};
pub use sieve::{Change, Sieve};
pub use url::masked;
