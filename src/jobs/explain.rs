//! Why one URL gets its verdict.

use serde::Serialize;

use super::hints::{Hint, hints};
use super::trail::Step;
use crate::classify::Evaluator;
use crate::dialects::{CutOff, Rule, Rules};
use crate::error::{Error, Result};
use crate::lint::RulesProbe;
use crate::policy::{Cause, Facts, RuleId, Settings, Verdict};
use crate::url::masked_url;

/// What one normaliser, or one of its rules, made of a URL.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rewritten {
    /// The normaliser's name, or the rule's file and line.
    pub by: String,
    /// The URL after it.
    pub url: String,
}

/// The rules' reasoning on one URL.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The URL, with any secret masked.
    pub url: String,
    /// The URL as the rules saw it.
    pub seen_as: String,
    /// How the crawler's normalisers got there, where they take several steps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rewritings: Vec<Rewritten>,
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
    /// For a crawler that lists folders, an excluded one on the way to a URL that the rules let in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_off: Option<CutOff>,
    /// For a crawler that puts links in lower case, and a URL with capitals: the link as it is crawled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crawled_as: Option<String>,
    /// Rules that nearly match.
    pub hints: Vec<Hint>,
    /// If logs were searched: the URL's own record, and those of its referrers back to the seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail: Option<Vec<Step>>,
    /// What every report on these rules must say.
    pub notes: Vec<String>,
}

pub(super) fn explain(
    evaluator: &mut Evaluator,
    rules: &Rules,
    url: &str,
    facts: Facts,
) -> Result<Explanation> {
    let url = url.trim_ascii();
    let Some(hits) = evaluator.hits_of(url.as_bytes(), facts) else {
        return Err(Error::Usage(format!(
            "{} is not a URL: it needs a scheme such as https://, and no control characters",
            masked_url(url)
        )));
    };
    let policy = &evaluator.compiled.policies[0];
    let holding = policy.holding(&hits);
    let (stage, decision) = policy.deciding_stage(&holding);
    let matching = policy.matching(&holding);

    let normalized =
        policy.stages[stage].normalizer.as_ref().map(|normalizer| normalizer.normalized(url));
    let hints = hints(evaluator, rules, normalized.as_deref().unwrap_or(url), facts, &matching);
    let mut notes = rules.book.notes.clone();
    if let Some(open) = rules.premises.open_option.filter(|open| open.cause == decision.cause) {
        notes.push(open.advice.to_owned());
    }
    let gap = rules.book.gap_of(decision.rule).filter(|_| decision.verdict == Verdict::Unknown);
    notes.extend(gap.filter(|gap| gap.is_of_record()).map(ToString::to_string));
    // Masked first, since respelling can cut off what shows a text to be a secret.
    let shown = masked_url(url);
    let stages = || rules.conventions.iter().filter(|_| decision.verdict.is_fetched());
    let cut_off =
        stages().find_map(|stage| stage.cut_off?(&shown, &mut RulesProbe { rules, evaluator }));
    let crawled_as = stages().find_map(|stage| {
        let keeping = stage.keeps_case.as_ref()?;
        let lower_case = in_lower_case(&shown)?;
        Some(if matching.first().is_some_and(|id| keeping.contains(id)) {
            shown.to_string()
        } else {
            lower_case
        })
    });
    Ok(Explanation {
        cut_off,
        crawled_as,
        url: shown.to_string(),
        seen_as: rules.seen_as(stage, &shown),
        rewritings: (policy.stages[stage].normalizer.iter())
            .flat_map(|normalizer| normalizer.steps(&shown))
            .map(|(by, url)| Rewritten { by, url })
            .collect(),
        verdict: decision.verdict,
        cause: decision.cause,
        rule: decision.rule,
        settings: rules.book.settings[decision.settings as usize].clone(),
        matches: matching.iter().map(|&id| rules.book.rule(id).clone()).collect(),
        verdict_without_rule: decision
            .rule
            .map(|winner| policy.decide_without(&holding, |id| id == winner).verdict),
        hints,
        trail: None,
        notes,
    })
}

/// `None` if the URL has no capital but in its escapes, whose case means nothing.
fn in_lower_case(url: &str) -> Option<String> {
    let mut pieces = url.split('%');
    let mut texts =
        pieces.next().into_iter().chain(pieces.map(|piece| piece.get(2..).unwrap_or(piece)));
    texts.any(|text| text.contains(char::is_uppercase)).then(|| url.to_lowercase())
}
