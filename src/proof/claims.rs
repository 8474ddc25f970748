//! Holds findings to all that is known of the rule file, beyond the one reading that was proved.
//!
//! "Redundant" tells the user that a line can go. That is withdrawn where another crawler or content
//! source needs the line, where the file means something else without it, and where an export
//! lacks the columns that would show the need.

use foldhash::HashMap;

use super::settle::settle;
use super::{Finding, Proof};
use crate::engine::Tuning;
use crate::error::Result;
use crate::panel::Panel;
use crate::rules::{Audience, Rules};

/// A finding for each rule, in the order of their ids.
pub(crate) fn findings(panel: &Panel, rules: &Rules) -> Vec<Finding> {
    let mut findings = settle(panel, rules);
    for audience in rules.other_audiences() {
        if findings.iter().any(Finding::can_go) {
            keep_for(&audience, rules, &mut findings);
        }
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

/// Keeps the lines that `audience` needs.
fn keep_for(audience: &Audience, rules: &Rules, findings: &mut [Finding]) {
    let settled = |other: Rules| (settle(&Panel::new(&[&other], Tuning::default()), &other), other);
    let read: Result<_> = rules.read_by(audience).map(settled);
    // A rule is known by its place, since each crawler numbers only its own lines.
    let place = |rules: &Rules, index: usize| {
        let start = rules.written[index].extent.as_ref().map(|extent| extent.start);
        (rules.book.rules[index].source.clone(), start)
    };
    let theirs: Option<HashMap<_, _>> = read.as_ref().ok().map(|(findings, other)| {
        findings.iter().enumerate().map(|(index, finding)| (place(other, index), finding)).collect()
    });
    for (index, finding) in findings.iter_mut().enumerate().filter(|(_, finding)| finding.can_go())
    {
        let is_needed = theirs.as_ref().is_none_or(|theirs| {
            theirs.get(&place(rules, index)).is_some_and(|theirs| !theirs.can_go())
        });
        if is_needed {
            finding.keep(format!("{audience} may need it"));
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
