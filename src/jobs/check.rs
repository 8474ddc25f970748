//! Proofs and lints, with no log.

use serde::Serialize;

use super::SCHEMA;
use super::diff::GateFailure;
use super::finding::{Finding, ProofSummary};
use super::fix::Fix;
use super::gates::CheckGate;
use crate::dialects::{Dialect, Lint, Rule, Rules};
use crate::proof::{Conclusions, Proof};
use crate::store::PerRule;

/// What holds of a rule set for all URLs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The version of this structure as JSON.
    pub schema: u32,
    /// The rule file.
    pub file: String,
    /// How it was read.
    pub dialect: Dialect,
    /// What every report on these rules must say.
    pub notes: Vec<String>,
    /// Each rule with its proof.
    pub rules: PerRule<CheckedRule>,
    /// Likely mistakes.
    pub lints: Vec<Lint>,
    /// The gates that have failed, of those given to [`Check::fail_on`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<GateFailure>,
    /// What [`Sieve::fix`](crate::Sieve::fix) has repaired, if the report is to say that too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// The places of the notes that only repeat a lint.
    #[serde(skip)]
    pub(crate) notes_of_lints: Vec<usize>,
    #[serde(skip)]
    pub(crate) proofs: ProofSummary,
}

/// A rule and what holds of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CheckedRule {
    /// The rule.
    #[serde(flatten)]
    pub rule: Rule,
    /// Its proof.
    #[serde(flatten)]
    pub finding: Finding,
}

impl Check {
    pub(super) fn new(rules: &Rules, conclusions: Conclusions, lints: Vec<Lint>) -> Check {
        let book = &rules.book;
        let proofs = ProofSummary::new(&conclusions);
        let rows = book.rules.clone();
        let checked = move |index| {
            let rule: Rule = rows.row(index);
            CheckedRule { finding: Finding::new(&conclusions.get(rule.id)), rule }
        };
        Check {
            schema: SCHEMA,
            file: book.file.clone(),
            dialect: book.dialect,
            notes: book.notes.clone(),
            rules: PerRule::new(book.rules.len(), checked),
            notes_of_lints: rules.notes_of_lints.clone(),
            failures: Vec::new(),
            fix: None,
            proofs,
            lints,
        }
    }

    /// Holds the result to further gates.
    pub fn fail_on(mut self, gates: &[CheckGate]) -> Check {
        self.failures = gates.iter().filter_map(|gate| gate.failure(&self)).collect();
        self
    }

    /// Whether some rule is dead or shadowed, the crawler would refuse the file, or a further gate has failed.
    pub fn failed(&self) -> bool {
        !self.failures.is_empty()
            || self.lints.iter().any(Lint::is_fatal)
            || Proof::ALL
                .into_iter()
                .any(|proof| proof.never_decides() && self.proofs.count(proof) > 0)
    }
}
