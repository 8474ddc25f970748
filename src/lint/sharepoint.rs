//! Habits from other tools that mean something else to SharePoint.

use super::{Remark, Trial, remark};
use crate::dialects::Syntax;
use crate::pattern::regex::Flavor;
use crate::policy::{Rule, Verdict};

fn is_regex(syntax: &Syntax) -> bool {
    matches!(syntax, Syntax::Regex(Flavor::SharePoint, _))
}

pub(super) fn folder_without_star(
    rule: &Rule,
    syntax: &Syntax,
    trial: &mut Trial,
) -> Option<Remark> {
    let separator = if rule.pattern.starts_with(r"\\") { '\\' } else { '/' };
    let (parent, name) = rule.pattern.rsplit_once(separator)?;
    let is_host = parent.ends_with(separator);
    // Following the links of one folder's own page is a sound use.
    let names_folder = !name.contains(['*', '?'])
        && (is_host || !name.contains('.'))
        && rule.action != Verdict::FollowOnly;
    if !matches!(syntax, Syntax::Wildcard | Syntax::CrawlPath) || !names_folder {
        return None;
    }
    let folder = rule.pattern.trim_end_matches(separator);
    let inside = format!("{}{separator}page", folder.replacen("*:", "http:", 1).replace('*', "a"));
    let (decision, _) = trial.run(&inside)?;
    let is_covered = decision.rule.is_some() && decision.verdict == rule.action;
    let fix = format!("write {folder}{separator}* to cover what is in it");
    (!is_covered).then(|| {
        remark("folder-without-star", "this rule matches one address, and nothing below it", fix)
            .with_example(inside)
    })
}

pub(super) fn backslash(rule: &Rule, syntax: &Syntax, _: &mut Trial) -> Option<Remark> {
    const ESCAPES: [(char, &str); 6] =
        [('d', "[0-9]"), ('w', "[a-z0-9_]"), ('s', "[ ]"), ('.', "[.]"), ('?', "[?]"), ('/', "/")];
    let is_file_path =
        rule.pattern.starts_with(r"\\") || rule.pattern.to_lowercase().starts_with("file:");
    let (escape, instead) =
        rule.pattern.split('\\').skip(1).filter(|_| is_regex(syntax)).find_map(|rest| {
            let &(escape, instead) =
                ESCAPES.iter().find(|(escape, _)| rest.starts_with(*escape))?;
            // `\\share\docs\.*` uses backslashes as SharePoint means them.
            let is_repeated = rest[1..].starts_with(['{', '+', '*']);
            let is_meant = if escape == '.' {
                !is_repeated && rest.len() > 1
            } else {
                is_repeated || !is_file_path
            };
            is_meant.then_some((escape, instead))
        })?;
    let message =
        format!(r"to SharePoint a backslash is a path separator, so `\{escape}` means `/{escape}`");
    Some(remark("backslash-is-separator", message, format!("write `{instead}`")))
}

pub(super) fn scheme(rule: &Rule, syntax: &Syntax, _: &mut Trial) -> Option<Remark> {
    let is_crawl_rule = is_regex(syntax) || matches!(syntax, Syntax::CrawlPath);
    if !is_crawl_rule || rule.pattern.starts_with(r"\\") {
        return None;
    }
    match rule.pattern.split_once("//").map(|(scheme, _)| scheme.trim_end_matches(':')) {
        Some(scheme)
            if is_regex(syntax)
                && !scheme.contains('/')
                && !scheme.chars().all(|c| c.is_ascii_alphanumeric()) =>
        {
            Some(remark(
                "operator-in-scheme",
                "SharePoint allows no operator in the scheme, and puts http:// in front of this rule",
                "write one rule for each scheme",
            ))
        }
        Some(scheme) if !scheme.contains('/') => None,
        _ => {
            let fix = if is_regex(syntax) {
                "start it with its scheme"
            } else {
                "start it with its scheme, or with *:// for every scheme"
            };
            Some(remark(
                "missing-scheme",
                "this rule has no scheme, so it is read with http:// in front",
                fix,
            ))
        }
    }
}

pub(super) fn anchor(rule: &Rule, syntax: &Syntax, _: &mut Trial) -> Option<Remark> {
    (is_regex(syntax) && (rule.pattern.starts_with('^') || rule.pattern.ends_with('$'))).then(
        || {
            remark(
                "literal-anchor",
                "`^` and `$` are not among SharePoint's operators, so they are read as text",
                "leave them out: a rule always covers the whole address",
            )
        },
    )
}
