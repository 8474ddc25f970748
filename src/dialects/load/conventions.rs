//! What a rule system does with one stage, beyond giving verdicts. Each file of a chain keeps its own.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lint::RuleLint;
use super::notation::Notation;
use super::politeness::Politeness;

#[derive(Clone, Default)]
pub(crate) struct Conventions {
    /// The places of the stage's rules in the book. The builder fills this in.
    pub rules: Range<usize>,
    /// The system's own lints, which run on each of those rules beside the general ones.
    pub lints: &'static [RuleLint],
    pub notation: Notation,
    pub politeness: Option<Politeness>,
    /// The seconds that each host asks to be left between fetches; under the empty name if all do.
    pub crawl_delays: BTreeMap<String, f64>,
    /// The part of a URL that the rules are written for, if their patterns pass over the rest.
    pub visible_part: Option<fn(&str) -> String>,
    /// Whether audits total the `follow-only` URLs of each host.
    pub reports_noindex: bool,
}
