//! Why one URL gets its verdict.

use serde::Serialize;

use crate::classify::{CompiledRules, Evaluator};
use crate::dialects::{Rules, Syntax};
use crate::error::{Error, Result};
use crate::pattern::Hit;
use crate::policy::{Cause, Rule, RuleId, Settings, Verdict};
use crate::url::{authority, masked_url};

const MAX_HINTS: usize = 5;

/// The rules' reasoning on one URL.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The URL, with any secret masked.
    pub url: String,
    /// The URL as the rules saw it.
    pub seen_as: String,
    /// What the crawler does.
    pub verdict: Verdict,
    /// Why.
    pub cause: Cause,
    /// The deciding rule; for `unknown`, the rule that could not be evaluated.
    pub rule: Option<RuleId>,
    /// The login and the other settings that apply.
    #[serde(flatten)]
    pub settings: Settings,
    /// Every rule that matches, in the order that they are tried.
    pub matches: Vec<Rule>,
    /// The verdict if the deciding rule were deleted.
    pub verdict_without_rule: Option<Verdict>,
    /// Rules that nearly match.
    pub hints: Vec<Hint>,
    /// What every report on these rules must say.
    pub notes: Vec<String>,
}

/// A rule that just misses a URL.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hint {
    /// The rule.
    pub rule: Rule,
    /// How it misses.
    pub message: String,
}

pub(crate) fn explain(compiled: &CompiledRules, rules: &Rules, url: &str) -> Result<Explanation> {
    let (mut evaluator, policy, url) = (Evaluator::new(compiled), &rules.policy, url.trim_ascii());
    let Some(hits) = evaluator.hits_of(url.as_bytes(), None) else {
        return Err(Error::Usage(format!(
            "{} is not a URL: it needs a scheme such as https://, and no control characters",
            masked_url(url)
        )));
    };
    let holding = policy.holding(&hits);
    let (decision, matching) = (policy.decide(&holding), policy.matching(&holding));
    let without_winner: Vec<_> = holding
        .iter()
        .copied()
        .filter(|&(at, _)| policy.clauses[at].decision.rule != decision.rule)
        .collect();
    let respelt = |url: &str| match rules.view() {
        Some(view) => (view.rewrite)(url),
        None if rules.traits.counts_noindex => {
            url.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase()
        }
        None => url.to_owned(),
    };
    // Masked first, since respelling can cut off what shows a text to be a secret.
    let (seen_as, shown) = (respelt(url), masked_url(url));

    let mut hints = Vec::<Hint>::new();
    for (variant, message, wildcards_only) in near_misses(rules, url, &seen_as) {
        let hits: Vec<Hit> = evaluator.hits_of(variant.as_bytes(), None).unwrap_or_default();
        for id in policy.matching(&policy.holding(&hits)) {
            let (rule, syntax) = (rules.book.rule(id), &rules.written[id as usize - 1].syntax);
            let is_open = matches!(syntax, Syntax::Wildcard | Syntax::CrawlPath)
                && !rule.pattern.ends_with('*');
            let is_news = !matching.contains(&id)
                && hints.iter().all(|hint| hint.rule.id != id)
                && hints.len() < MAX_HINTS;
            hints.extend(
                (is_news && (is_open || !wildcards_only))
                    .then(|| Hint { rule: rule.clone(), message: message.clone() }),
            );
        }
    }
    let advice = (decision.cause == Cause::ComplexUrl && rules.traits.assumes_web_source).then(|| {
        "a web source is assumed, which takes a URL with `?` only through an include with FollowComplexUrls; \
         for SharePoint sites pass --content-source sharepoint"
            .to_owned()
    });
    Ok(Explanation {
        url: shown.to_string(),
        seen_as: respelt(&shown),
        verdict: decision.verdict,
        cause: decision.cause,
        rule: decision.rule,
        settings: rules.book.settings[decision.settings as usize].clone(),
        matches: matching.iter().map(|&id| rules.book.rule(id).clone()).collect(),
        verdict_without_rule: decision.rule.map(|_| policy.decide(&without_winner).verdict),
        hints,
        notes: rules.book.notes.iter().cloned().chain(advice).collect(),
    })
}

/// URLs that differ a little, each with what to say of a rule that matches it, and whether only of a wildcard.
fn near_misses(rules: &Rules, url: &str, seen_as: &str) -> Vec<(String, String, bool)> {
    let url = if rules.view().is_some() { seen_as } else { url };
    let mut variants = Vec::new();
    let mut add =
        |variant: String, message: &str| variants.push((variant, message.to_owned(), false));
    let page = url.split('?').next().unwrap_or(url);
    add(page.to_owned(), "would match without the query: its pattern ends where the `?` begins");
    add(url.to_lowercase(), "would match if the URL were in lower case");
    // The case that a rule spells may be the one that the URL lacks.
    let lower = url.to_ascii_lowercase();
    let words = rules
        .book
        .rules
        .iter()
        .filter(|rule| rule.pattern.contains(|c: char| c.is_ascii_uppercase()))
        .take(2000)
        .map(|rule| {
            let mut respelt = url.to_owned();
            for word in rule
                .pattern
                .split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| word.len() > 1)
            {
                lower
                    .match_indices(&word.to_ascii_lowercase())
                    .for_each(|(at, _)| respelt.replace_range(at..at + word.len(), word));
            }
            respelt
        });
    words
        .filter(|respelt| respelt != url)
        .take(50)
        .for_each(|respelt| add(respelt, "would match but for letter case"));
    if page == url {
        add(format!("{url}/"), "would match with a `/` at the end");
    }
    for (one, other) in [("http:", "https:"), ("https:", "http:")] {
        url.strip_prefix(one).into_iter().for_each(|rest| {
            add(format!("{other}{rest}"), &format!("would match the same address with {other}//"))
        });
    }
    let root = authority(page.as_bytes()).map_or(page.len(), |host| host.end);
    for (at, _) in page.match_indices('/').filter(|&(at, _)| at >= root).take(30) {
        for folder in [&page[..at], &page[..=at]] {
            variants.push((
                folder.to_owned(),
                format!(
                    "matches {} itself, but nothing below it: it lacks `/*`",
                    masked_url(folder)
                ),
                true,
            ));
        }
    }
    variants.retain(|(variant, ..)| variant != url);
    variants
}
