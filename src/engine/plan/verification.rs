//! Chooses how a pattern is verified: by the cheapest method that is exact for it.
//!
//! `/print/.*\?id=` is a glob, `(/[^/]+)/[^/]+\1/` is a loop of segments, `/\d+/.*x` needs a DFA of
//! its own, and `(a|b).*\1` needs backtracking.

use serde::Serialize;

use crate::engine::verify::{MAX_LOOP_SEGMENTS, Verifier};
use crate::pattern::Expr;
use crate::pattern::required::Required;

/// How a pattern is settled on a line whose atoms do not prove it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verification {
    /// A search for its texts, one after the other.
    Glob,
    /// A comparison of the path's segments.
    Segments,
    /// A lazy DFA for this pattern alone.
    Dfa,
    /// Backtracking, after cheaper tests have passed.
    Backtracking,
}

impl Verifier {
    /// Compiles the verifier that the planner chooses for a pattern.
    pub(in crate::engine) fn planned(pattern: &Expr) -> Verifier {
        let required = Required::of(pattern);
        if let Some(glob) = required.as_glob() {
            return Verifier::glob(&glob);
        }
        match required.as_segment_loop() {
            Some(segments) if segments.count <= MAX_LOOP_SEGMENTS => Verifier::Segments(segments),
            _ => Verifier::search(pattern),
        }
    }

    pub(super) fn method(&self) -> Verification {
        match self {
            Verifier::Glob(_) => Verification::Glob,
            Verifier::Segments(_) => Verification::Segments,
            Verifier::Search(search) if search.backtracks() => Verification::Backtracking,
            Verifier::Search(_) => Verification::Dfa,
        }
    }
}
