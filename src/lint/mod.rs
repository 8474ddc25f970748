//! The mistakes that people make in rules of any dialect, a file for each. `docs/lints.md` describes them.
//!
//! The lints of one rule system are with that system, and run from here too.

mod anchors;
mod backtracking;
mod bare_folder;
mod hidden_shadow;
mod intent;
mod open_host;
mod spelling;

use crate::classify::{CompiledRules, Evaluator};
use crate::dialects::{Lint, Probe, Remark, Rule, RuleLint, Rules, Source};
use crate::policy::{Decision, Facts, RuleId, Verdict};
use crate::url::masked_url;

/// A rule that matches too little is told of first, then what its own system finds, and then the rest.
const FIRST: [RuleLint; 1] = [bare_folder::check];
const LAST: [RuleLint; 9] = [
    spelling::trailing_space,
    spelling::question_mark,
    spelling::xml_entity,
    anchors::whole_url,
    anchors::last_alternative,
    hidden_shadow::check,
    open_host::check,
    backtracking::exponential,
    backtracking::polynomial,
];

pub(crate) struct RulesProbe<'r, 'c> {
    pub rules: &'r Rules,
    pub evaluator: &'r mut Evaluator<'c>,
}

impl Probe for RulesProbe<'_, '_> {
    fn run(&mut self, url: &str) -> Option<(Decision, Vec<RuleId>)> {
        let policy = &self.rules.policy;
        let holding = policy.holding(&self.evaluator.hits_of(url.as_bytes(), Facts::default())?);
        Some((policy.decide(&holding), policy.matching(&holding)))
    }

    fn starts(&self) -> &[String] {
        &self.rules.starts
    }
}

/// The lints of a rule set, in the order of its lines.
pub(crate) fn lints(compiled: &CompiledRules, rules: &Rules) -> Vec<Lint> {
    let mut probe = RulesProbe { rules, evaluator: &mut Evaluator::new(compiled) };
    let top = Source { file: rules.book.file.as_str().into(), line: 1 };
    let mut lints = rules.lints.clone();
    let mut add = |rule: Option<&Rule>, remark: Remark| {
        let example = remark.example.as_ref().map(|url| rules.secrets.mask_example(url));
        let source = rule.map_or(&top, |rule| &rule.source).clone();
        lints.push(Remark { example, ..remark }.into_lint(rule.map(|rule| rule.id), source));
    };
    for start in &rules.starts {
        if let Some((decision, _)) = probe.run(start)
            && decision.verdict == Verdict::Exclude
        {
            add(decision.rule.map(|id| rules.book.rule(id)), excluded_start(start, decision));
        }
    }
    for stage in &rules.conventions {
        for index in stage.rules.clone() {
            let rule = &rules.book.rules.row(index);
            for lint in FIRST.iter().chain(stage.lints).chain(&LAST) {
                if let Some(remark) = lint(rule, rules.written.syntax(index), &mut probe) {
                    add(Some(rule), remark);
                }
            }
        }
    }
    lints.sort_by(|a, b| a.source.cmp(&b.source));
    lints
}

fn excluded_start(start: &str, decision: Decision) -> Remark {
    let message =
        format!("the start address {} is excluded ({})", masked_url(start), decision.cause.words());
    Remark::new("start-excluded", message, "add a rule that lets the crawler read it")
}
