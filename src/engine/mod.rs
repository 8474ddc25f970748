//! Patterns to a matcher, and URL bytes to the set of patterns that match.
//!
//! Knows no dialect and no file. A [`Matcher`] is immutable and shared; each thread brings its own
//! [`Searcher`], which holds the states built so far.

mod confirm;
mod dfa;
mod echo;
mod gate;
mod glob;
mod hosts;
mod lanes;
mod literals;
mod nfa;
mod plan;
mod prefixes;
mod rarity;
mod searcher;
mod sets;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

pub(crate) use confirm::lazy_dfa;
pub(crate) use lanes::{BATCH_BYTES, prefetch};
pub(crate) use nfa::search_nfa;
pub(crate) use searcher::{Lines, Searcher};
pub(crate) use sets::SetId;

use crate::pattern::{Expr, Pattern, View};

const MAX_GATED_ATOMS: usize = 2000;

/// Switches for each optimisation. None of them changes an answer.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Walk many stretches of a log at once.
    pub lanes: bool,
    /// Use the vector instructions that the CPU offers.
    pub simd: bool,
    /// Stand in for patterns that would blow the DFA up by their rare literals.
    pub literals: bool,
    /// Let only the lines with a rare literal reach the DFA, while those are few.
    pub gate: bool,
    /// The most hosts that go into the DFA, and a fifth of the most wildcards on a host; more are looked up.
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
    prefixes: Option<prefixes::PrefixTable>,
    plan: plan::Plan,
    /// The atoms, while they are few enough for a gate, and the gate once a long text asks for it.
    atoms: Option<Vec<Expr>>,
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
        let prefixes = prefixes::PrefixTable::new(&patterns, tuning.few_keys.saturating_mul(5));
        let for_dfa = (0..).zip(patterns.iter()).filter(|(_, pattern)| {
            (hosts.is_none() || hosts::plain_host(pattern).is_none())
                && (prefixes.is_none() || prefixes::host_bound(pattern).is_none())
        });
        let (plan, atoms) = plan::Plan::new(for_dfa, &views, tuning.literals);
        let automaton = dfa::Automaton::new(&atoms);
        let checks = patterns.iter().map(|_| OnceLock::new()).collect();
        let level = if tuning.simd { Level::new() } else { Level::baseline() };
        let atoms = Some(atoms).filter(|atoms| {
            tuning.gate
                && atoms.len() <= MAX_GATED_ATOMS
                && (cfg!(test) || has_wide_shuffles(level))
        });
        Matcher {
            patterns,
            views,
            hosts,
            prefixes,
            plan,
            atoms,
            gate: OnceLock::new(),
            level,
            automaton,
            checks,
            tuning,
        }
    }

    /// The first text that asks for the gate is its sample.
    fn gate(&self, sample: &[u8]) -> Option<&gate::Gate> {
        let build = || {
            let mut literals = self.plan.literals(self.atoms.as_ref()?)?;
            literals.extend(
                self.views.iter().flatten().flat_map(|view| view.marks).map(ToString::to_string),
            );
            gate::Gate::new(&literals, self.views.iter().any(Option::is_some), sample)
        };
        self.gate.get_or_init(build).as_ref()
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

/// Whether one instruction looks up 64 bytes in a table. Without that the gate is slower than the DFA.
fn has_wide_shuffles(_level: Level) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _level.as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}
