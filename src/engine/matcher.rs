//! The compiled patterns that all threads share: the plan, and the stages that are built from it.
//!
//! The DFA's automaton is built at once. The prefilter waits for a sample of a long log, and each
//! verifier for its pattern's first candidate, which most patterns never get.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use fearless_simd::Level;

use super::counters::Counters;
use super::dfa::Automaton;
use super::plan::{PatternPlan, Plan, choose_signals};
use super::prefilter::{Meaning, Prefilter, Sought};
use super::rarity::{LogSample, Rarity};
use super::tuning::Tuning;
use super::verify::Verifier;
use crate::pattern::{Pattern, PatternId};
use crate::url::SharedNormalizer;

pub(crate) struct Matcher {
    patterns: Arc<[Pattern]>,
    /// The distinct normalisers of the patterns, with `None` if some read the URL as it is.
    normalizers: Vec<Option<SharedNormalizer>>,
    pub(super) tuning: Tuning,
    pub(super) level: Level,
    pub(super) plan: Plan,
    pub(super) automaton: Arc<Automaton>,
    /// The prefilter and the model that it was fitted to; `None` if the patterns allow none.
    prefilter: OnceLock<Option<(Prefilter, Rarity)>>,
    verifiers: Vec<OnceLock<Box<Verifier>>>,
    counters: Mutex<Counters>,
}

impl Matcher {
    pub fn new(patterns: Arc<[Pattern]>, tuning: Tuning) -> Matcher {
        let level = if tuning.simd { Level::new() } else { Level::baseline() };
        let tuning = Tuning { gate: tuning.gate && shuffles_bytes(level), ..tuning };
        Matcher::with_level(patterns, tuning, level)
    }

    pub(super) fn with_level(patterns: Arc<[Pattern]>, tuning: Tuning, level: Level) -> Matcher {
        let mut normalizers = Vec::new();
        for pattern in patterns.iter() {
            if !normalizers.contains(&pattern.normalizer) {
                normalizers.push(pattern.normalizer.clone());
            }
        }
        let plan = Plan::new(&patterns, &Vec::from_iter(normalizers.iter().flatten()), tuning);
        Matcher {
            automaton: Arc::new(Automaton::new(&plan.dfa_atoms)),
            prefilter: OnceLock::new(),
            verifiers: patterns.iter().map(|_| OnceLock::new()).collect(),
            counters: Mutex::default(),
            patterns,
            normalizers,
            tuning,
            level,
            plan,
        }
    }

    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    pub fn normalizers(&self) -> &[Option<SharedNormalizer>] {
        &self.normalizers
    }

    /// The prefilter, once the texts that were offered make a sample to fit it to.
    pub(super) fn prefilter(&self, text: &[u8], sample: &mut LogSample) -> Option<&Prefilter> {
        if self.prefilter.get().is_none() && !(self.tuning.gate && sample.extend(text)) {
            return None;
        }
        let fitted = self.prefilter.get_or_init(|| {
            let rarity = Rarity::refined(sample);
            let is_normalized = self.normalizers.iter().any(Option::is_some);
            let prefilter = Prefilter::new(
                self.signals(&rarity)?,
                &rarity,
                self.patterns.len(),
                is_normalized,
            )?;
            Some((prefilter, rarity))
        });
        fitted.as_ref().map(|(prefilter, _)| prefilter)
    }

    fn signals(&self, rarity: &Rarity) -> Option<Vec<(Sought, Meaning)>> {
        let normalizers = Vec::from_iter(self.normalizers.iter().flatten());
        choose_signals(&self.plan, &self.patterns, &normalizers, rarity)
    }

    #[inline]
    pub(super) fn verifier(&self, pattern: PatternId) -> &Verifier {
        let compile = || Box::new(Verifier::planned(&self.patterns[pattern.index()].expr));
        self.verifiers[pattern.index()].get_or_init(compile)
    }

    /// How each pattern is matched.
    pub fn describe(&self) -> Vec<PatternPlan> {
        // The same model gives the same signals, so they are chosen again and not kept.
        let fitted = self.prefilter.get().and_then(Option::as_ref);
        let signals = fitted.and_then(|(_, rarity)| self.signals(rarity)).unwrap_or_default();
        self.plan.describe(&self.patterns, &signals)
    }

    /// The work of the searchers that have ended.
    pub fn counters(&self) -> Counters {
        *self.counters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn count(&self, more: Counters) {
        *self.counters.lock().unwrap_or_else(PoisonError::into_inner) += more;
    }
}

/// Whether one instruction looks up many bytes in a table. Without it the prefilter is over ten times
/// slower, as the `literals` benchmark has shown, so the DFA reads every line.
fn shuffles_bytes(_level: Level) -> bool {
    cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => _level.as_sse4_2().is_some(),
        target_arch = "aarch64" => true,
        _ => false,
    }
}
