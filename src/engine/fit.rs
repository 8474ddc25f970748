//! A prefilter fitted to a sample of the log, and when to fit it again.
//!
//! A sorted log, or a folder of several, changes as it goes: a text that was rare in the sample comes
//! to stand in every line. So each thread adds up the cycles that it spends beyond its best batches, and
//! takes pieces of the batches that cause them. Once that waste is several times what fitting costs, it
//! fits again to a sample that is half old and half new. Each time it waits longer, so a log that no fit
//! suits costs little more.

use std::sync::Arc;

use super::dfa::Automaton;
use super::matcher::Matcher;
use super::plan::Signals;
use super::prefilter::Prefilter;
use super::rarity::{LogSample, PIECES, Rarity};

/// About the cycles that fitting takes, and what each atom adds. Tests reach a second fit with less.
const FIT_CYCLES: usize = if cfg!(any(test, fuzzing)) { 2_000 } else { 15_000_000 };
const FIT_CYCLES_AN_ATOM: usize = FIT_CYCLES / 150;
/// How many times as much must be wasted before the first new fit, and before each further one.
const PATIENCE: usize = 3;
/// A batch that takes this many times as long as the best has met something new.
const DRIFT: f32 = 1.3;

pub(super) struct Fit {
    pub signals: Signals,
    pub prefilter: Prefilter,
    pub residual: Option<Arc<Automaton>>,
    sample: LogSample,
}

impl Fit {
    pub fn new(matcher: &Matcher, sample: &LogSample, replaces: Option<&Fit>) -> Fit {
        let rarity = Rarity::refined(sample);
        let patterns = matcher.patterns();
        let signals = Signals::choose(&matcher.plan, patterns, &rarity);
        Fit {
            prefilter: Prefilter::new(
                &signals,
                &rarity,
                patterns,
                replaces.map(|fit| &fit.prefilter),
            ),
            residual: (!signals.residual.is_empty())
                .then(|| Arc::new(Automaton::new(&signals.residual))),
            signals,
            sample: sample.clone(),
        }
    }
}

/// Watches how well a fit does on one thread.
pub(super) struct Drift {
    sample: LogSample,
    /// The fewest cycles for each byte in any batch.
    best: f32,
    wasted: usize,
    /// The waste at which to fit again.
    limit: usize,
}

impl Drift {
    pub fn new(matcher: &Matcher, fit: &Fit) -> Drift {
        let cost = FIT_CYCLES + FIT_CYCLES_AN_ATOM * matcher.plan.dfa_atoms.len();
        Drift { sample: fit.sample.clone(), best: f32::MAX, wasted: 0, limit: PATIENCE * cost }
    }

    /// Notes the cycles that a batch took, which stands for so many `batches`. Returns a new fit if one is due.
    pub fn note(
        &mut self,
        matcher: &Matcher,
        fit: &Fit,
        text: &[u8],
        cycles: usize,
        batches: usize,
    ) -> Option<Fit> {
        self.best = self.best.min(cycles as f32 / text.len() as f32);
        let pieces_due = |wasted: usize| wasted.min(self.limit) / self.limit.div_ceil(PIECES / 2);
        let before = pieces_due(self.wasted);
        let wasted = cycles.saturating_sub((DRIFT * self.best * text.len() as f32) as usize);
        let due = pieces_due(self.wasted + wasted * batches) - before;
        self.wasted += wasted * batches;
        for piece in text.chunks(text.len().div_ceil(due.max(1))).take(due) {
            self.sample.replace_a_piece(piece);
        }
        if self.wasted < self.limit {
            return None;
        }
        self.best = f32::MAX;
        self.wasted = 0;
        self.limit = self.limit.saturating_mul(PATIENCE);
        Some(Fit::new(matcher, &self.sample, Some(fit)))
    }
}
