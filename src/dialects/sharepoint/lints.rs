//! Habits from other tools that mean something else to SharePoint.

use super::address::Address;
use crate::dialects::book::Rule;
use crate::dialects::load::{Probe, Remark, RuleLint, Syntax};
use crate::pattern::regex::Flavor;
use crate::policy::Verdict;
use crate::url::{SharedNormalizer, authority, is_url};

pub(super) const ALL: [RuleLint; 4] = [backslash, scheme, anchor, cut_off_include];

fn is_regex(syntax: &Syntax) -> bool {
    matches!(syntax, Syntax::Regex(Flavor::SharePoint, _))
}

fn backslash(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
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
    Some(Remark::new("backslash-is-separator", message, format!("write `{instead}`")))
}

fn scheme(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    if rule.pattern.starts_with(r"\\") {
        return None;
    }
    match rule.pattern.split_once("//").map(|(scheme, _)| scheme.trim_end_matches(':')) {
        Some(scheme)
            if is_regex(syntax)
                && !scheme.contains('/')
                && !scheme.chars().all(|c| c.is_ascii_alphanumeric()) =>
        {
            Some(Remark::new(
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
            Some(Remark::new(
                "missing-scheme",
                "this rule has no scheme, so it is read with http:// in front",
                fix,
            ))
        }
    }
}

fn anchor(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    (is_regex(syntax) && (rule.pattern.starts_with('^') || rule.pattern.ends_with('$'))).then(
        || {
            Remark::new(
                "literal-anchor",
                "`^` and `$` are not among SharePoint's operators, so they are read as text",
                "leave them out: a rule always covers the whole address",
            )
        },
    )
}

/// SharePoint finds items by listing their containers from a start address down.
fn cut_off_include(rule: &Rule, syntax: &Syntax, probe: &mut dyn Probe) -> Option<Remark> {
    let operators: &[char] = match syntax {
        Syntax::Wildcard if rule.action.is_fetched() => &['*', '?'],
        Syntax::Regex(Flavor::SharePoint, _) if rule.action.is_fetched() => {
            &['*', '?', '+', '(', '[', '{', '|']
        }
        _ => return None,
    };
    let normalizer = SharedNormalizer::new(Address { decodes_spaces: true });
    let respell = |url: &str| is_url(url).then(|| normalizer.normalized(url));
    let fixed = respell(rule.pattern.split(operators).next()?)?;
    let starts = probe.starts().iter().filter_map(|start| respell(start));
    let start = starts
        .filter(|start| fixed.to_lowercase().starts_with(&start.to_lowercase()))
        .map(|start| start.len())
        .max();
    if start.is_none() && !probe.starts().is_empty() {
        return None;
    }
    // Without a start address, the crawl is taken to begin at the highest folder that is allowed.
    let mut is_under_way = start.is_some();
    let top = start.unwrap_or(0).max(authority(fixed.as_bytes())?.end + 1);
    let folders = fixed
        .match_indices('/')
        .map(|(at, _)| at + 1)
        .filter(|&end| end >= top && end < fixed.len() && Some(end) != start);
    for end in start.into_iter().chain(folders) {
        let parent = fixed.get(..end)?;
        // A start address is fetched as it is written; a folder below it is met with or without its slash.
        let bare = if Some(end) == start { parent } else { parent.trim_end_matches('/') };
        let decisions = [parent, bare].map(|url| probe.run(url).map(|(decision, _)| decision));
        match decisions
            .into_iter()
            .flatten()
            .find(|decision| decision.verdict == Verdict::Exclude)
            .and_then(|decision| decision.rule)
        {
            Some(blocker) if is_under_way => {
                let message = format!(
                    "rule {blocker} excludes {parent}, so the crawler gets here only if some other page links here"
                );
                return Some(Remark::new(
                    "cut-off-include",
                    message,
                    "add a follow-only rule for that address above the exclusion, or a start address here",
                ));
            }
            Some(_) => {}
            None => is_under_way = true,
        }
    }
    None
}
