//! Content that the rules allow, but that the crawler cannot get to.

use super::{Remark, Trial, remark};
use crate::dialects::Syntax;
use crate::pattern::regex::Flavor;
use crate::policy::{Rule, Verdict};
use crate::url::{authority, is_url, masked_url};

/// SharePoint finds items by listing their containers from a start address down.
pub(super) fn cut_off_include(rule: &Rule, syntax: &Syntax, trial: &mut Trial) -> Option<Remark> {
    let operators: &[char] = match syntax {
        Syntax::CrawlPath if rule.action.is_fetched() => &['*', '?'],
        Syntax::Regex(Flavor::SharePoint, _) if rule.action.is_fetched() => {
            &['*', '?', '+', '(', '[', '{', '|']
        }
        _ => return None,
    };
    let respell =
        |url: &str| trial.rules.view().filter(|_| is_url(url)).map(|view| (view.rewrite)(url));
    let fixed = respell(rule.pattern.split(operators).next()?)?;
    let starts = trial.rules.options.start.iter().filter_map(|start| respell(start));
    let start = starts
        .filter(|start| fixed.to_lowercase().starts_with(&start.to_lowercase()))
        .map(|start| start.len())
        .max();
    if start.is_none() && !trial.rules.options.start.is_empty() {
        return None;
    }
    // Without a start address, the crawl is taken to begin at the highest folder that is allowed.
    let (mut is_under_way, top) =
        (start.is_some(), start.unwrap_or(0).max(authority(fixed.as_bytes())?.end + 1));
    let folders = fixed
        .match_indices('/')
        .map(|(at, _)| at + 1)
        .filter(|&end| end >= top && end < fixed.len() && Some(end) != start);
    for end in start.into_iter().chain(folders) {
        let parent = fixed.get(..end)?;
        // A start address is fetched as it is written; a folder below it is met with or without its slash.
        let bare = if Some(end) == start { parent } else { parent.trim_end_matches('/') };
        let decisions = [parent, bare].map(|url| trial.run(url).map(|(decision, _)| decision));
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
                return Some(remark(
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

pub(super) fn excluded_starts<'p>(trial: &mut Trial<'p>) -> Vec<(Option<&'p Rule>, Remark)> {
    let rules = trial.rules;
    let excluded = rules.options.start.iter().filter_map(|start| {
        let (decision, _) =
            trial.run(start).filter(|(decision, _)| decision.verdict == Verdict::Exclude)?;
        let start = masked_url(start);
        let message = format!("the start address {start} is excluded ({})", decision.cause.words());
        Some((
            decision.rule.map(|id| rules.book.rule(id)),
            remark("start-excluded", message, "add a rule that lets the crawler read it"),
        ))
    });
    excluded.collect()
}
