//! Patterns to a matcher, and URL bytes to the set of patterns that match.
//!
//! Knows no dialect and no file. A [`Matcher`] is immutable and shared; each thread brings its own
//! [`Searcher`], which holds the states built so far.

mod confirm;
mod dfa;
mod echo;
mod glob;
mod hosts;
mod lanes;
mod nfa;
mod plan;
mod searcher;
mod sets;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::{Arc, OnceLock};

pub(crate) use confirm::lazy_dfa;
pub(crate) use lanes::{BATCH_BYTES, prefetch};
pub(crate) use nfa::search_nfa;
pub(crate) use searcher::{Lines, Searcher};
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
    /// The most host names that go into the DFA; with more, all are looked up in a table.
    pub few_hosts: usize,
    /// The most bytes of DFA states that one thread keeps.
    pub cache_bytes: usize,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning { lanes: true, simd: true, literals: true, few_hosts: 200, cache_bytes: 128 << 20 }
    }
}

pub(crate) struct Matcher {
    patterns: Arc<[Pattern]>,
    /// The distinct views of the patterns.
    views: Vec<Option<&'static View>>,
    hosts: Option<hosts::HostTable>,
    plan: plan::Plan,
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
        let hosts = hosts::HostTable::new(&patterns, tuning.few_hosts);
        let for_dfa = (0..).zip(patterns.iter()).filter(|(_, pattern)| hosts.is_none() || hosts::plain_host(pattern).is_none());
        let (plan, atoms) = plan::Plan::new(for_dfa, &views, tuning.literals);
        let automaton = dfa::Automaton::new(&atoms);
        let checks = patterns.iter().map(|_| OnceLock::new()).collect();
        Matcher { patterns, views, hosts, plan, automaton, checks, tuning }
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
