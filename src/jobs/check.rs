//! Proofs and lints, with no log.

use serde::Serialize;

use super::SCHEMA;
use crate::dialects::Dialect;
use crate::policy::{Lint, Rule, RuleBook};
use crate::proof::{Finding, Proof};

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
    pub(crate) fn new(book: &RuleBook, findings: Vec<Finding>, lints: Vec<Lint>) -> Check {
        let rules = book
            .rules
            .iter()
            .zip(findings)
            .map(|(rule, finding)| CheckedRule { rule: rule.clone(), finding })
            .collect();
        Check {
            schema: SCHEMA,
            file: book.file.clone(),
            dialect: book.dialect,
            notes: book.notes.clone(),
            rules,
            lints,
        }
    }

    /// Whether some rule is dead or shadowed.
    pub fn failed(&self) -> bool {
        self.rules.iter().any(|rule| rule.finding.proof.is_some_and(Proof::never_decides))
    }
}
