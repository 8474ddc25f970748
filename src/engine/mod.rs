//! Says which patterns match each URL. It knows no dialect and no file.
//!
//! A [`Matcher`] is immutable and shared. Each thread brings its own [`Searcher`], which holds the
//! DFA's states and the buffers. Lines go through in batches, one stage at a time:
//!
//! | Stage | Module | What it does |
//! |---|---|---|
//! | plan | [`plan`] | Once for all lines: breaks patterns into *atoms*, which are cheap to find together. |
//! | prefilter | [`prefilter`] | Finds the atoms of most lines by a vector search for literals. |
//! | DFA | [`dfa`] | Finds the atoms of the lines that the prefilter cannot answer for. |
//! | keys | [`keys`] | Looks up hosts and prefixes, where there are too many for a DFA. |
//! | verify | [`verify`] | Runs a whole pattern on a line that has its atoms, if those do not prove it. |
//!
//! [`finder`] runs the stages that find atoms, and [`searcher`] turns atoms into matches.
//!
//! # Example
//!
//! Take the patterns `\.pdf$` and `/print/.*\?id=`. The first is one atom. The second has a gap, so
//! its atoms are `/print/` and `\?id=`, and it must be verified.
//!
//! | Line | Atoms, and who finds them | Matches |
//! |---|---|---|
//! | `http://h/a.pdf` | `\.pdf$`, by the prefilter | the first, with no more work |
//! | `http://h/?id=1/print/` | `/print/` and `\?id=`, by the prefilter | none: verifying finds them out of order |
//! | `ftp://h/a.pdf` | `\.pdf$`, by the DFA, as the prefilter takes only web addresses | the first |
//!
//! Each distinct set of atoms and each distinct set of matches gets a small id ([`sets`]), so what a
//! set means is worked out once, and not for each line.

mod atom;
mod bloom;
mod counters;
mod dfa;
mod finder;
mod fit;
mod keys;
mod lines;
mod matcher;
mod packed_literal;
mod plan;
mod prefilter;
mod rarity;
mod searcher;
mod selection;
mod sets;
pub(crate) mod simd;
#[cfg(test)]
mod tests;
mod texts;
mod tuning;
mod verify;

pub use counters::Counters;
pub(crate) use dfa::BATCH_BYTES;
pub(crate) use lines::Lines;
pub(crate) use matcher::Matcher;
pub use plan::{PatternPlan, Signal, Verification};
pub(crate) use searcher::{MatchSet, Searcher};
pub(crate) use texts::{TextMatcher, TextSearcher};
pub use tuning::Tuning;
