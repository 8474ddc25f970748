//! Patterns to a matcher, and URL bytes to the set of patterns that match.
//!
//! Knows no dialect and no file. A [`Matcher`] is immutable and shared; each thread brings its own
//! [`Searcher`], which holds the states built so far.

mod bloom;
mod confirm;
mod dfa;
mod finder;
mod gate;
mod hosts;
mod lanes;
mod lines;
mod literals;
mod pile;
mod plan;
mod prefixes;
mod rarity;
mod searcher;
mod sets;
pub(crate) mod simd;
mod stencil;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub(crate) use confirm::lazy_dfa;
use fearless_simd::Level;
pub(crate) use lanes::BATCH_BYTES;
pub(crate) use lines::Lines;
pub(crate) use searcher::Searcher;
pub(crate) use sets::SetId;

use crate::pattern::{Pattern, View};

/// Switches for each optimisation. None of them changes an answer.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Walk many stretches of a log at once.
    pub lanes: bool,
    /// Use the vector instructions that the CPU offers.
    pub simd: bool,
    /// Stand in for patterns that would blow the DFA up by their rare literals.
    pub literals: bool,
    /// Let a search for literals answer for the lines that it can, while that is quicker than the DFA.
    pub gate: bool,
    /// The most hosts, and the most literals at the start of a URL, that go into the DFA; more are looked up.
    pub few_keys: usize,
    /// The most bytes of DFA states that one thread keeps.
    pub cache_bytes: usize,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            lanes: true,
            simd: true,
            literals: true,
            gate: true,
            few_keys: 400,
            cache_bytes: 128 << 20,
        }
    }
}

pub(crate) struct Matcher {
    patterns: Arc<[Pattern]>,
    /// The distinct views of the patterns.
    views: Vec<Option<&'static View>>,
    hosts: Option<hosts::HostTable>,
    plan: plan::Plan,
    /// Built when a text is long enough to be worth it.
    gate: OnceLock<Option<gate::Gate>>,
    level: Level,
    automaton: dfa::Automaton,
    /// Compiled on a pattern's first candidate, which most patterns never get.
    checks: Vec<OnceLock<Box<confirm::Check>>>,
    tuning: Tuning,
}

impl Matcher {
    pub fn new(patterns: Arc<[Pattern]>, tuning: Tuning) -> Matcher {
        let mut views = Vec::new();
        for pattern in patterns.iter() {
            if !views.contains(&pattern.view) {
                views.push(pattern.view);
            }
        }
        let hosts = hosts::HostTable::new(&patterns, tuning.few_keys);
        let planned = (0..)
            .zip(patterns.iter())
            .filter(|(_, pattern)| hosts.is_none() || hosts::plain_host(pattern).is_none());
        let plan =
            plan::Plan::new(planned, &Vec::from_iter(views.iter().flatten().copied()), tuning);
        Matcher {
            automaton: dfa::Automaton::new(&plan.walked),
            checks: patterns.iter().map(|_| OnceLock::new()).collect(),
            level: if tuning.simd { Level::new() } else { Level::baseline() },
            gate: OnceLock::new(),
            patterns,
            views,
            hosts,
            plan,
            tuning,
        }
    }

    /// The gate, once the texts that were offered make a sample to fit it to.
    fn gate(&self, text: &[u8], sample: &mut gate::Sample) -> Option<&gate::Gate> {
        if self.gate.get().is_none() && !(self.tuning.gate && sample.extend(text)) {
            return None;
        }
        let views = || Vec::from_iter(self.views.iter().flatten().copied());
        self.gate
            .get_or_init(|| gate::Gate::new(&self.plan, &self.patterns, &views(), sample))
            .as_ref()
    }

    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    pub fn views(&self) -> &[Option<&'static View>] {
        &self.views
    }

    pub fn searcher(&self) -> Searcher<'_> {
        Searcher::new(self)
    }
}
