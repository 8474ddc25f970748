//! Holds findings to all that is known of the rule file, beyond the one reading that was proved.
//!
//! "Redundant" tells the user that a line can go. That is withdrawn where another crawler or content
//! source needs the line, where the file means something else without it, and where an export
//! lacks the columns that would show the need.

use foldhash::HashMap;

use super::settle::{needed_among, settle};
use super::{Finding, Proof};
use crate::classify::CompiledRules;
use crate::dialects::Rules;
use crate::engine::Tuning;
use crate::policy::RuleId;

/// A finding for each rule, in the order of their ids.
pub(crate) fn findings(compiled: &CompiledRules, rules: &Rules) -> Vec<Finding> {
    let mut findings = settle(compiled, rules);
    if findings.iter().any(Finding::can_go) {
        keep_for_others(rules, &mut findings);
    }
    state_conditions(rules, &mut findings);
    for block in &rules.traits.blocks {
        let indexes = || block.rules.iter().map(|&id| id as usize - 1);
        if indexes().all(|index| findings[index].can_go()) {
            let most_useful = indexes().rev().max_by_key(|&index| findings[index].proof);
            let finding = &mut findings[most_useful.expect("a block has a rule")];
            finding.keep(format!("it cannot simply be deleted: {}", block.reason));
        }
    }
    findings
}

/// Keeps the lines that another crawler or content source needs.
fn keep_for_others(rules: &Rules, findings: &mut [Finding]) {
    // A rule is known by its place, since each crawler numbers only its own lines.
    let place = |rules: &Rules, index: usize| {
        let start = rules.written[index].extent.as_ref().map(|extent| extent.start);
        (rules.book.rules[index].source.clone(), start)
    };
    let can_go = (0..findings.len()).filter(|&index| findings[index].can_go());
    let mut can_go: HashMap<_, _> = can_go.map(|index| (place(rules, index), index)).collect();
    let read = rules.each_other_reading(|audience, other| {
        let place_of = |id: RuleId| place(other, id as usize - 1);
        let ids = 1..=other.book.rules.len() as RuleId;
        let shared: Vec<_> = ids.filter(|&id| can_go.contains_key(&place_of(id))).collect();
        let is_read_alike =
            other.policy.clauses == rules.policy.clauses && other.book.rules == rules.book.rules;
        if shared.is_empty() || is_read_alike {
            return;
        }
        for id in needed_among(&CompiledRules::new(&[other], Tuning::default()), other, shared) {
            if let Some(own) = can_go.remove(&place_of(id)) {
                findings[own].keep(format!("{audience} may need it"));
            }
        }
    });
    if let Err(error) = read {
        for index in can_go.into_values() {
            findings[index].keep(format!("others may need it, which is not known since {error}"));
        }
    }
}

fn state_conditions(rules: &Rules, findings: &mut [Finding]) {
    let unstated = &rules.traits.unstated;
    for (rule, finding) in rules.book.rules.iter().zip(findings) {
        if finding.proof == Some(Proof::Redundant)
            && rule.action.is_fetched()
            && !unstated.outcome.is_empty()
        {
            finding.keep(format!(
                "it may differ from the other rules in {}, which the export lacks",
                unstated.outcome.join(", ")
            ));
        } else if finding.proof.is_some_and(Proof::can_go) && !unstated.matching.is_empty() {
            finding.condition = Some(format!(
                "if {} would be False for every rule, which the export does not show",
                unstated.matching.join(" and ")
            ));
        }
    }
}
