//! The mistakes that people make in rules. `docs/lints.md` describes each.

mod backtracking;
mod open_host;
mod reachability;
mod sharepoint;
mod site_search;
mod spelling;

use crate::classify::{CompiledRules, Evaluator};
use crate::dialects::{Rules, Syntax};
use crate::policy::{Decision, Lint, Rule, RuleId, Source};

/// Every lint's name, with what it finds.
pub(crate) const LINTS: &[(&str, &str)] = &[
    ("folder-without-star", "A SharePoint rule names a folder, but not what is in it"),
    ("backslash-is-separator", "A SharePoint regex uses a backslash as an escape"),
    ("operator-in-scheme", "A SharePoint regex has an operator in its scheme"),
    ("missing-scheme", "A SharePoint rule has no scheme, so it covers http:// alone"),
    ("literal-anchor", "A SharePoint regex starts with ^ or ends with $"),
    ("cut-off-include", "An include lies below an address that is excluded"),
    ("start-excluded", "A start address is excluded"),
    ("query-in-site-rule", "A per-site rule looks for a query, which it never sees"),
    ("capital-in-site-rule", "A per-site rule looks for a capital letter, which it never sees"),
    ("logins-disagree", "Start URLs of one host have different logins"),
    ("indented-rule", "An indented rule is a comment to the crawler"),
    ("trailing-space", "Spaces or a comment after a pattern are part of it"),
    ("unescaped-question-mark", "A ? that is meant as the start of a query is a quantifier"),
    ("open-ended-host", "A host pattern also admits longer hosts"),
    ("exponential-backtracking", "A pattern can hang the crawler"),
    ("disabled-rule", "A rule is switched off"),
    ("ignored-line", "The crawler passes over a line"),
];

/// What a lint has to say about a rule.
struct Remark {
    code: &'static str,
    message: String,
    fix: String,
    example: Option<String>,
}

fn remark(code: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Remark {
    Remark { code, message: message.into(), fix: fix.into(), example: None }
}

impl Remark {
    fn with_example(self, url: String) -> Remark {
        Remark { example: Some(url), ..self }
    }
}

/// The rules, and the matcher to try URLs on.
struct Trial<'p> {
    rules: &'p Rules,
    evaluator: Evaluator<'p>,
}

impl Trial<'_> {
    /// The decision on a URL, and the rules that match it.
    fn run(&mut self, url: &str) -> Option<(Decision, Vec<RuleId>)> {
        let holding = self.rules.policy.holding(&self.evaluator.hits_of(url.as_bytes(), None)?);
        Some((self.rules.policy.decide(&holding), self.rules.policy.matching(&holding)))
    }

    fn matches(&mut self, rule: &Rule, url: &str) -> bool {
        self.run(url).is_some_and(|(_, matching)| matching.contains(&rule.id))
    }
}

type Check = fn(&Rule, &Syntax, &mut Trial) -> Option<Remark>;

const CHECKS: [Check; 11] = [
    sharepoint::folder_without_star,
    sharepoint::backslash,
    sharepoint::scheme,
    sharepoint::anchor,
    reachability::cut_off_include,
    site_search::query,
    site_search::capital,
    spelling::trailing_space,
    spelling::question_mark,
    open_host::check,
    backtracking::check,
];

/// The lints of a rule set, in the order of its lines.
pub(crate) fn lints(compiled: &CompiledRules, rules: &Rules) -> Vec<Lint> {
    let mut trial = Trial { rules, evaluator: Evaluator::new(compiled) };
    let mut remarks = reachability::excluded_starts(&mut trial);
    for (rule, written) in rules.book.rules.iter().zip(&rules.written) {
        remarks.extend(
            CHECKS
                .iter()
                .filter_map(|check| Some((Some(rule), check(rule, &written.syntax, &mut trial)?))),
        );
    }
    let top = Source { file: rules.book.file.as_str().into(), line: 1 };
    let found = remarks.into_iter().map(|(rule, remark)| Lint {
        code: remark.code.to_owned(),
        rule: rule.map(|rule| rule.id),
        source: rule.map_or(&top, |rule| &rule.source).clone(),
        message: remark.message,
        fix: remark.fix,
        example: remark.example.map(|url| rules.secrets.mask_example(&url)),
    });
    let mut lints: Vec<_> = rules.lints.iter().cloned().chain(found).collect();
    lints.sort_by(|a, b| a.source.cmp(&b.source));
    lints
}
