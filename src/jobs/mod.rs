//! The jobs that users ask for, and their results: audit, check, diff, explain, fix, plan, rows and traps.

mod audit;
mod change;
mod check;
mod diff;
mod doubts;
mod engine_plan;
mod explain;
mod finding;
mod fix;
mod gates;
mod groups;
mod hints;
mod index;
#[cfg(feature = "zstd")]
mod migrate;
mod output_file;
mod plan;
mod rows;
mod run;
#[cfg(feature = "zstd")]
mod saved;
mod sieve;
mod totals;
mod trail;
mod traps;

pub use self::audit::{
    Audit, AuditOptions, AuditedRule, AuthCount, CauseCount, Forbidden, Taker, TrafficKind,
    WarcCount,
};
pub use self::change::{Change, Script};
pub use self::check::{Check, CheckedRule};
pub use self::diff::{
    AudienceDiff, Diff, DiffOptions, GateFailure, HostLoss, Move, MoveKind, RemovedRule, Response,
};
pub(crate) use self::diff::{Breach, NoEvidence};
pub use self::doubts::{Disagreement, Disagreements, UnknownCause};
pub use self::engine_plan::{EnginePlan, PlannedPattern};
pub use self::explain::{Explanation, Rewritten};
pub use self::finding::Finding;
pub(crate) use self::fix::Treatment;
pub use self::fix::{Fix, Repair};
pub use self::gates::{AuditGate, CheckGate, DiffGate};
pub(crate) use self::gates::{Lack, Objection};
pub use self::groups::{GroupTotals, Grouping};
pub use self::hints::Hint;
pub(crate) use self::hints::NearMiss;
pub use self::index::{IndexState, NotCrawled};
pub use self::output_file::OutputFile;
pub(crate) use self::plan::{Assumption, Origin};
pub use self::plan::{
    Bounds, Deadline, HostLoad, Limit, Plan, PlanOptions, Saving, Scenario, Shape, Storage,
    Variation,
};
pub use self::rows::{Column, RowFormat};
pub use self::run::{Outcome, Run};
pub use self::sieve::Sieve;
pub(crate) use self::totals::SCHEMA;
pub use self::totals::{HostCount, Input, LogHash, Verdicts};
pub use self::trail::Step;
pub(crate) use self::traps::{Evidence, SideEffect};
pub use self::traps::{Trap, TrapKind, Traps};
pub(crate) use finding::ProofSummary;
