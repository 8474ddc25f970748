//! Proofs and lints, with no log.

use serde::Serialize;

use super::SCHEMA;
use super::finding::Finding;
use crate::dialects::{Dialect, Lint, Rule, Rules};
use crate::policy::RuleId;
use crate::proof::{Conclusion, Doubt, Proof, Reason};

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
    pub rules: Vec<CheckedRule>,
    /// Likely mistakes.
    pub lints: Vec<Lint>,
    /// The places of the notes that only repeat a lint.
    #[serde(skip)]
    pub(crate) notes_of_lints: Vec<usize>,
    /// The rules that are undecided as they cannot be evaluated, or as another cannot.
    #[serde(skip)]
    pub(crate) unevaluated: Vec<RuleId>,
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
    pub(super) fn new(rules: &Rules, conclusions: &[Conclusion], lints: Vec<Lint>) -> Check {
        let book = &rules.book;
        let checked = |(rule, conclusion): (&Rule, _)| CheckedRule {
            rule: rule.clone(),
            finding: Finding::new(conclusion),
        };
        Check {
            schema: SCHEMA,
            file: book.file.clone(),
            dialect: book.dialect,
            notes: book.notes.clone(),
            rules: book.rules.iter().zip(conclusions).map(checked).collect(),
            notes_of_lints: rules.notes_of_lints.clone(),
            unevaluated: (1..)
                .zip(conclusions)
                .filter(|(_, conclusion)| {
                    conclusion.reason == Some(Reason::Undecided(Doubt::Unknowable))
                })
                .map(|(id, _)| id)
                .collect(),
            lints,
        }
    }

    /// Whether some rule is dead or shadowed, or the crawler would refuse the file.
    pub fn failed(&self) -> bool {
        self.lints.iter().any(Lint::is_fatal)
            || self.rules.iter().any(|rule| rule.finding.proof.is_some_and(Proof::never_decides))
    }
}
