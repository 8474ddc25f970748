//! What a lint is given of a rule, and what it gives back. A rule system writes its own lints with these.

use std::sync::Arc;

use crate::dialects::book::{Lint, Rule, Source};
use crate::pattern::Expr;
use crate::pattern::regex::Flavor;
use crate::policy::{Decision, RuleId};

#[derive(Clone, Default)]
pub(crate) enum Syntax {
    /// A wildcard over the whole URL.
    Wildcard,
    /// A regex between delimiters, as in `#/cart#i`.
    Delimited(Arc<Expr>),
    /// The search that the crawler runs, before any tidying.
    Regex(Flavor, Arc<Expr>),
    #[default]
    Other,
}

impl Syntax {
    /// If the crawler matches this regex against the whole URL: what it would be as a search. `pattern` is its text.
    pub fn as_if_searched(&self, pattern: &str) -> Option<Expr> {
        let Syntax::Regex(flavor, search) = self else { return None };
        let [Expr::Start, inner @ .., Expr::End] = search.items() else { return None };
        let has_own_anchors = pattern.contains('^') && pattern.contains('$');
        (!has_own_anchors && *flavor != Flavor::SharePoint).then(|| Expr::concat(inner.to_vec()))
    }
}

pub(crate) type RuleLint = fn(&Rule, &Syntax, &mut dyn Probe) -> Option<Remark>;

/// Lets a lint try URLs on the whole rule set, so that it reports only what it has seen happen.
pub(crate) trait Probe {
    /// The decision on a URL and the rules that match it; `None` if the text is no URL.
    fn run(&mut self, url: &str) -> Option<(Decision, Vec<RuleId>)>;

    /// The start addresses of the crawl, if the user or a file gave any.
    fn starts(&self) -> &[String];

    fn matches(&mut self, rule: &Rule, url: &str) -> bool {
        self.run(url).is_some_and(|(_, matching)| matching.contains(&rule.id))
    }
}

/// What a lint has to say about a rule.
pub(crate) struct Remark {
    pub code: &'static str,
    pub message: String,
    pub fix: String,
    pub example: Option<String>,
}

impl Remark {
    pub fn new(code: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Remark {
        Remark { code, message: message.into(), fix: fix.into(), example: None }
    }

    pub fn into_lint(self, rule: Option<RuleId>, source: Source) -> Lint {
        let Remark { code, message, fix, example } = self;
        Lint { code: code.to_owned(), rule, source, message, fix, example }
    }

    pub fn with_example(self, url: String) -> Remark {
        Remark { example: Some(url), ..self }
    }
}
