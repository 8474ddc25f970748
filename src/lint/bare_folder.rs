//! A wildcard rule that names a folder, but not what is in it.

use crate::dialects::{Probe, Remark, Rule, Syntax};
use crate::policy::Verdict;

pub(super) fn check(rule: &Rule, syntax: &Syntax, probe: &mut dyn Probe) -> Option<Remark> {
    let separator = if rule.pattern.starts_with(r"\\") { '\\' } else { '/' };
    let (parent, name) = rule.pattern.rsplit_once(separator)?;
    let is_host = parent.ends_with(separator);
    // Following the links of one folder's own page is a sound use.
    let names_folder = !name.contains(['*', '?'])
        && (is_host || !name.contains('.'))
        && rule.action != Verdict::FollowOnly;
    if !matches!(syntax, Syntax::Wildcard) || !names_folder {
        return None;
    }
    let folder = rule.pattern.trim_end_matches(separator);
    let inside = format!("{}{separator}page", folder.replacen("*:", "http:", 1).replace('*', "a"));
    let (decision, _) = probe.run(&inside)?;
    let is_covered = decision.rule.is_some() && decision.verdict == rule.action;
    let fix = format!("write {folder}{separator}* to cover what is in it");
    (!is_covered).then(|| {
        Remark::new(
            "folder-without-star",
            "this rule matches one address, and nothing below it",
            fix,
        )
        .with_example(inside)
    })
}
