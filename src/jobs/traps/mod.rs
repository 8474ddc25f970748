//! What got through: the URLs that the rules let in, and that a crawler can follow for ever to no purpose.
//!
//! A first pass over the logs takes a [`sample`] of each host. Each file of [`kinds`] names its *suspects* there,
//! on little evidence. A second pass is their [`trial`]: it runs each suspect's rule on all of the host's URLs, and
//! gathers the [`measures`] by which the kind then judges it.

mod address;
mod finding;
mod glance;
mod kinds;
mod measures;
mod sample;
mod trial;

use serde::Serialize;

pub(crate) use self::finding::{Evidence, SideEffect};
pub use self::finding::{Trap, TrapKind};
pub(super) use self::glance::Glance;
use self::sample::Sampler;
use self::trial::Trial;
use super::plan::{PlanFacts, PlanOptions};
use super::totals::{Input, SCHEMA};
use crate::classify::CompiledRules;
use crate::dialects::{Dialect, Rules};
use crate::error::Result;
use crate::scan::{Logs, Rereadable, ScanOptions};

/// The traps in some logs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Traps {
    /// The version of this structure as JSON.
    pub schema: u32,
    /// The rule file.
    pub file: String,
    /// How it was read.
    pub dialect: Dialect,
    /// A hash of the rules.
    pub fingerprint: String,
    /// What every report on these rules must say.
    pub notes: Vec<String>,
    /// What was read.
    pub input: Input,
    /// The records that were searched: those on the web that the rules do not exclude.
    pub searched: u64,
    /// Whether some of them have digests.
    pub has_digests: bool,
    /// The distinct URLs in all traps.
    pub urls: u64,
    /// The largest first.
    pub traps: Vec<Trap>,
}

impl Traps {
    pub(super) fn find(
        compiled: &CompiledRules,
        rules: &Rules,
        logs: Logs,
        options: &ScanOptions,
    ) -> Result<Traps> {
        let logs = Rereadable::open(compiled, logs, options, sample::fields())?;
        let (accounts, mut sampler) = logs.aggregate(Sampler::new)?;
        let suspects = sampler.suspects();
        let Sampler { searched, has_digests, logged, .. } = sampler;
        let facts = PlanFacts::new(rules, &PlanOptions::default());
        let (traps, urls) = if suspects.is_empty() {
            (Vec::new(), 0)
        } else {
            let trial = Trial::new(suspects, facts.notation)?;
            let (_, hearing) = logs.aggregate(|| trial.hearing())?;
            let (found, urls) = hearing.traps(facts.pacing());
            (found.into_iter().map(|(_, trap)| trap).collect(), urls)
        };
        let book = &rules.book;
        Ok(Traps {
            schema: SCHEMA,
            file: book.file.clone(),
            dialect: book.dialect,
            fingerprint: book.fingerprint.clone(),
            notes: book.notes_on(&accounts),
            input: Input::with_bytes(&accounts, logged.known_bytes()),
            searched,
            has_digests,
            urls,
            traps,
        })
    }
}
