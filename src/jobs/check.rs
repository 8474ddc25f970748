//! Proofs and lints, with no log.

use foldhash::HashMap;
use serde::Serialize;

use super::SCHEMA;
use super::diff::GateFailure;
use super::finding::{Finding, ProofSummary};
use super::fix::Fix;
use super::gates::CheckGate;
use crate::dialects::{Dialect, Lint, Rule, Rules, Source};
use crate::policy::RuleId;
use crate::proof::{Advice, Conclusions, Proof};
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

/// One lint for each rule that has any. Some lints name only the rule's line.
struct Slips(HashMap<(Option<RuleId>, Source), Lint>);

impl Slips {
    fn new(lints: &[Lint]) -> Slips {
        let mut lints = Vec::from_iter(lints.iter().rev());
        // Of two with one key, the later stays.
        lints.sort_by_key(|lint| lint.is_cause());
        let of_rules = lints.into_iter().filter(|lint| lint.rule.is_some() || lint.is_cause());
        Slips(of_rules.map(|lint| ((lint.rule, lint.source.clone()), lint.clone())).collect())
    }

    fn of(&self, rule: &Rule) -> Option<&Lint> {
        [None, Some(rule.id)].into_iter().find_map(|id| self.0.get(&(id, rule.source.clone())))
    }
}

impl Check {
    pub(super) fn new(rules: &Rules, conclusions: Conclusions, lints: Vec<Lint>) -> Check {
        let book = &rules.book;
        let proofs = ProofSummary::new(&conclusions);
        let rows = book.rules.clone();
        let slips = Slips::new(&lints);
        let checked = move |index| {
            let rule: Rule = rows.row(index);
            let conclusion = conclusions.get(rule.id);
            let mut finding = Finding::new(&conclusion);
            let has_no_repair = matches!(conclusion.fix, None | Some(Advice::Delete));
            if conclusion.proof.is_some_and(Proof::can_go)
                && let Some(lint) = slips.of(&rule)
                && (has_no_repair || lint.is_cause())
            {
                // To delete a broken rule would hide the mistake.
                finding.fix = Some(lint.fix.clone());
                finding.broken_by = Some(lint.code.clone());
            }
            CheckedRule { finding, rule }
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
