//! The options of a diff.

use std::path::PathBuf;

use serde::Deserialize;

use crate::jobs::gates::DiffGate;

/// What a diff should find out, and when it fails.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct DiffOptions {
    /// Whether to reason about all URLs too.
    pub proofs: bool,
    /// How many URLs to show for each move.
    pub samples: usize,
    /// The share, from 0 to 1, of the formerly included URLs that may cease to be.
    pub max_loss: Option<f64>,
    /// Files of URLs that the new rules must include.
    pub must_keep: Vec<PathBuf>,
    /// Files of URLs that the new rules must exclude.
    pub must_drop: Vec<PathBuf>,
    /// What else makes the change fail.
    pub fail_on: Vec<DiffGate>,
}

impl Default for DiffOptions {
    fn default() -> DiffOptions {
        DiffOptions {
            proofs: true,
            samples: 3,
            max_loss: None,
            must_keep: Vec::new(),
            must_drop: Vec::new(),
            fail_on: Vec::new(),
        }
    }
}
