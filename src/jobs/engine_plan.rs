//! How the engine matches the rules' patterns, for those who want to know why a scan is quick or slow.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde::Serialize;

use crate::classify::CompiledRules;
use crate::dialects::Rules;
use crate::engine::{Counters, PatternPlan, Signal};
use crate::policy::RuleId;
use crate::url::{MASK, masked_url};

/// The planner's decisions, and the work that each stage has done. Its details can change in any release.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnginePlan {
    /// The rule file.
    pub file: String,
    /// The work of the scans that have ended.
    pub counters: Counters,
    /// Each distinct pattern.
    pub patterns: Vec<PlannedPattern>,
}

/// A pattern, and how it is matched.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlannedPattern {
    /// The rules that use it; none if it is one of the dialect's own.
    pub rules: Vec<RuleId>,
    /// How it is matched. Its texts are masked if one of the rules holds a secret.
    #[serde(flatten)]
    pub plan: PatternPlan,
}

impl EnginePlan {
    pub(super) fn new(compiled: &CompiledRules, rules: &Rules) -> EnginePlan {
        let plans = compiled.matcher.describe();
        let mut users = vec![BTreeSet::new(); plans.len()];
        for (at, clause) in rules.policy.clauses.iter().enumerate() {
            for condition in rules.policy.clauses.conditions(at) {
                users[condition.pattern.index()].extend(clause.decision.rule);
            }
        }
        let facts: HashSet<_> = rules.facts.iter().map(|(pattern, _)| pattern.index()).collect();
        // A start address can be filled into any rule.
        let has_secret_start = rules.options.start.iter().any(|start| masked_url(start) != *start);
        let mut patterns = Vec::new();
        for (index, (mut plan, users)) in plans.into_iter().zip(users).enumerate() {
            // A piece of a secret no longer looks like one, so nothing of such a rule is shown.
            let is_secret =
                |id: &RuleId| rules.book.rules.row(*id as usize - 1).pattern.contains(MASK);
            if has_secret_start || users.iter().any(is_secret) {
                plan.atoms.fill(MASK.to_owned());
                plan.signals.fill(Signal::Literals(vec![MASK.to_owned()]));
            }
            if !facts.contains(&index) {
                patterns.push(PlannedPattern { rules: users.into_iter().collect(), plan });
            }
        }
        EnginePlan {
            file: rules.book.file.clone(),
            counters: compiled.matcher.counters(),
            patterns,
        }
    }
}
