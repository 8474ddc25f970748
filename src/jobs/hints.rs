//! The rules that just miss a URL, and how.

use serde::Serialize;

use crate::classify::Evaluator;
use crate::dialects::{Rule, Rules, Syntax};
use crate::pattern::{Answer, Backtracker, Expr};
use crate::policy::{Facts, RuleId};
use crate::url::{authority, masked_url};

const MAX_HINTS: usize = 5;
// These bound the time that looking for hints takes.
const MOST_RULES_TRIED: usize = 2000;
const MOST_SPELLINGS: usize = 50;
const MOST_FOLDERS: usize = 30;
const MOST_CUTS: usize = 60;
/// A shorter regex would match nearly any URL without its anchors, which is no news.
const LEAST_WIDTH: usize = 4;

/// A rule that just misses a URL.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hint {
    /// The rule.
    pub rule: Rule,
    /// How it misses.
    pub message: String,
}

/// How a rule misses a URL.
#[derive(Clone)]
pub(crate) enum NearMiss {
    WithoutQuery,
    InLowerCase,
    InOtherCase,
    WithFinalSlash,
    WithScheme(&'static str),
    WithWww,
    WithoutWww,
    /// A regex that ends in `$` matches the start of the URL.
    WithoutAnchor,
    /// A regex that must match the whole URL matches a part of it.
    AsSearch,
    /// A wildcard matches this folder of the URL, and nothing in it.
    FolderAlone(String),
}

/// The rules that match a URL much like this one, but are not `matching` it.
pub(super) fn hints(
    evaluator: &mut Evaluator,
    rules: &Rules,
    url: &str,
    facts: Facts,
    matching: &[RuleId],
) -> Vec<Hint> {
    let policy = &evaluator.compiled.policies[0];
    let mut misses = Vec::new();
    for (variant, miss) in near_misses(rules, url) {
        let hits = evaluator.hits_of(variant.as_bytes(), facts).unwrap_or_default();
        let ids = policy.matching(&policy.holding(&hits));
        misses.extend(ids.into_iter().map(|id| (id, miss.clone())));
    }
    let tried = 1..=rules.book.rules.len().min(MOST_RULES_TRIED) as RuleId;
    let mut hints = Vec::<Hint>::new();
    for (id, miss) in misses.into_iter().chain(tried.map(|id| (id, NearMiss::AsSearch))) {
        let is_news = !matching.contains(&id) && hints.iter().all(|hint| hint.rule.id != id);
        let rule = rules.book.rule(id);
        if is_news
            && hints.len() < MAX_HINTS
            && miss.applies_to(rule, rules.written.syntax(id as usize - 1), url)
        {
            hints.push(Hint { rule: rule.clone(), message: miss.to_string() });
        }
    }
    hints
}

impl NearMiss {
    /// Whether this can be why the rule misses the URL.
    fn applies_to(&self, rule: &Rule, syntax: &Syntax, url: &str) -> bool {
        let is_telling = |search: &Expr| search.width().0 >= LEAST_WIDTH;
        match self {
            NearMiss::FolderAlone(_) => {
                matches!(syntax, Syntax::Wildcard) && !rule.pattern.ends_with('*')
            }
            NearMiss::WithoutAnchor => {
                rule.pattern.ends_with('$')
                    && syntax.as_if_searched(&rule.pattern).is_none()
                    && matches!(syntax, Syntax::Regex(_, search) if is_telling(search) && search.items().last() == Some(&Expr::End))
            }
            NearMiss::AsSearch => {
                let finds = |search: &Expr| Backtracker::new(search).run(url.as_bytes());
                syntax.as_if_searched(&rule.pattern).is_some_and(|search| {
                    is_telling(&search)
                        && finds(&search) == Answer::Yes
                        && finds(&search.whole()) == Answer::No
                })
            }
            _ => true,
        }
    }
}

/// URLs that differ a little, each with how.
fn near_misses(rules: &Rules, url: &str) -> Vec<(String, NearMiss)> {
    let page = url.split('?').next().unwrap_or(url);
    let mut variants = vec![
        (page.to_owned(), NearMiss::WithoutQuery),
        (url.to_lowercase(), NearMiss::InLowerCase),
    ];
    // The case that a rule spells may be the one that the URL lacks.
    let with_capitals = rules
        .book
        .rules
        .iter()
        .filter(|rule| rule.pattern.contains(|c: char| c.is_ascii_uppercase()));
    let respelt = with_capitals.take(MOST_RULES_TRIED).map(|rule| in_case_of(&rule.pattern, url));
    for variant in respelt.filter(|variant| variant != url).take(MOST_SPELLINGS) {
        variants.push((variant, NearMiss::InOtherCase));
    }
    if page == url {
        variants.push((format!("{url}/"), NearMiss::WithFinalSlash));
    }
    for (one, other) in [("http:", "https:"), ("https:", "http:")] {
        if let Some(rest) = url.strip_prefix(one) {
            variants.push((format!("{other}{rest}"), NearMiss::WithScheme(other)));
        }
    }
    let server = authority(page.as_bytes());
    if let Some((start, rest)) = server.as_ref().map(|server| url.split_at(server.start)) {
        variants.push(match rest.strip_prefix("www.") {
            Some(rest) => (format!("{start}{rest}"), NearMiss::WithoutWww),
            None => (format!("{start}www.{rest}"), NearMiss::WithWww),
        });
    }
    let root = server.map_or(page.len(), |server| server.end);
    let signs = url.match_indices(|c: char| c.is_ascii_punctuation());
    for (at, _) in signs.filter(|&(at, _)| at >= root).take(MOST_CUTS) {
        variants.extend([at, at + 1].map(|end| (url[..end].to_owned(), NearMiss::WithoutAnchor)));
    }
    for (at, _) in page.match_indices('/').filter(|&(at, _)| at >= root).take(MOST_FOLDERS) {
        for folder in [&page[..at], &page[..=at]] {
            variants
                .push((folder.to_owned(), NearMiss::FolderAlone(masked_url(folder).into_owned())));
        }
    }
    variants.retain(|(variant, _)| variant != url);
    variants
}

/// The URL with each word that it shares with a pattern spelt as that has it.
fn in_case_of(pattern: &str, url: &str) -> String {
    let lower_case = url.to_ascii_lowercase();
    let mut respelt = url.to_owned();
    for word in pattern.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() > 1) {
        for (at, _) in lower_case.match_indices(&word.to_ascii_lowercase()) {
            respelt.replace_range(at..at + word.len(), word);
        }
    }
    respelt
}
