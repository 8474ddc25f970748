//! Holds conclusions to all that is known of the rule file, beyond the one reading that was proved.
//!
//! "Redundant" tells the user that a line can go. That is withdrawn where another crawler or content
//! source needs the line, where the file means something else without it, and where an export
//! lacks the columns that would show the need.

use foldhash::HashMap;

use super::conclusion::{Conclusion, KeptBecause, Proof, Proviso};
use super::settle::{needed_among, settle};
use crate::classify::CompiledRules;
use crate::dialects::Rules;
use crate::engine::Tuning;
use crate::policy::RuleId;

/// A conclusion for each rule, in the order of their ids.
pub(crate) fn conclusions(compiled: &CompiledRules, rules: &Rules) -> Vec<Conclusion> {
    let mut conclusions = settle(compiled, rules);
    if conclusions.iter().any(Conclusion::can_go) {
        keep_for_others(rules, &mut conclusions);
    }
    state_conditions(rules, &mut conclusions);
    for block in &rules.caveats.blocks {
        let indexes = || block.rules.iter().map(|&id| id as usize - 1);
        if indexes().all(|index| conclusions[index].can_go()) {
            let most_useful = indexes().rev().max_by_key(|&index| conclusions[index].proof);
            let conclusion = &mut conclusions[most_useful.expect("a block has a rule")];
            conclusion.keep(KeptBecause::LastOfBlock(block.reason.to_owned()));
        }
    }
    conclusions
}

/// Keeps the lines that another crawler or content source needs.
fn keep_for_others(rules: &Rules, conclusions: &mut [Conclusion]) {
    // A rule is known by its place, since each crawler numbers only its own lines.
    let place = |rules: &Rules, index: usize| {
        let start = rules.written[index].extent.as_ref().map(|extent| extent.start);
        (rules.book.rules[index].source.clone(), start)
    };
    let can_go = (0..conclusions.len()).filter(|&index| conclusions[index].can_go());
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
                conclusions[own].keep(KeptBecause::NeededBy(audience.clone()));
            }
        }
    });
    if let Err(error) = read {
        for index in can_go.into_values() {
            conclusions[index].keep(KeptBecause::OthersUnknown(error.to_string()));
        }
    }
}

fn state_conditions(rules: &Rules, conclusions: &mut [Conclusion]) {
    let unstated = &rules.caveats.unstated;
    let names = |columns: &[&str]| columns.iter().map(|&name| name.to_owned()).collect();
    for (rule, conclusion) in rules.book.rules.iter().zip(conclusions) {
        if conclusion.proof == Some(Proof::Redundant)
            && rule.action.is_fetched()
            && !unstated.outcome.is_empty()
        {
            conclusion.keep(KeptBecause::MissingColumns(names(&unstated.outcome)));
        } else if conclusion.proof.is_some_and(Proof::can_go) && !unstated.matching.is_empty() {
            conclusion.condition = Some(Proviso::ColumnsAreFalse(names(&unstated.matching)));
        }
    }
}
