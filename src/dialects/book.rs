//! The rules as their owner knows them: numbered, each with its text and its line.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::gap::Gap;
use super::name::Dialect;
use crate::policy::{RuleId, Settings, Verdict};
use crate::store::PerRule;

/// What reports need to know of a rule set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleBook {
    /// The rule file as the user named it.
    pub file: String,
    /// How it was read.
    pub dialect: Dialect,
    /// A hash of the rule files' text and of the options that they were read with.
    pub fingerprint: String,
    /// The rules in the order of their ids.
    pub rules: PerRule<Rule>,
    /// The settings that decisions refer to by index. The first is the default.
    pub settings: Vec<Settings>,
    /// What every report on these rules must say.
    pub notes: Vec<String>,
    /// Each reason why a verdict can be unknown, with its rules in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) gaps: Vec<(Gap, Vec<RuleId>)>,
}

/// One rule, as its owner knows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rule {
    /// Its place in the list.
    pub id: RuleId,
    /// Where it is written.
    pub source: Source,
    /// Its text, with any secret masked.
    pub pattern: String,
    /// What it does to a URL that it decides.
    pub action: Verdict,
}

/// A line of a file. It is written as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Source {
    /// The file as the user named it.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u64,
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl From<Source> for String {
    fn from(source: Source) -> String {
        source.to_string()
    }
}

impl TryFrom<String> for Source {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Source, Self::Error> {
        let parts = text.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        parts.map(|(file, line)| Source { file: file.into(), line }).ok_or("expected file:line")
    }
}

/// An excluded folder or start address, which keeps the crawler from what lies below it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CutOff {
    /// The folder or start address.
    pub address: String,
    /// The rule that excludes it.
    pub rule: RuleId,
}

/// A likely mistake in a rule file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lint {
    /// Its name in `docs/lints.md`.
    pub code: String,
    /// The rule at fault; `None` for a line that is no rule.
    pub rule: Option<RuleId>,
    /// The line at fault.
    pub source: Source,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// A URL that shows the mistake.
    pub example: Option<String>,
}

impl Lint {
    /// The code of a fault for which the crawler refuses the whole file.
    pub(crate) const UNLOADABLE: &str = "unloadable";
    pub(crate) const NO_WEB_ADDRESS: &str = "no-web-address";
    pub(crate) const PATH_WITHOUT_SLASH: &str = "path-without-slash";
    pub(crate) const HIDDEN_SHADOW: &str = "hidden-shadow";
    pub(crate) const BLOCKS_WHOLE_HOST: &str = "blocks-whole-host";

    /// Whether it is the very reason why its rule changes nothing, if that is so.
    pub(crate) fn is_cause(&self) -> bool {
        [
            Lint::NO_WEB_ADDRESS,
            Lint::PATH_WITHOUT_SLASH,
            Lint::HIDDEN_SHADOW,
            Lint::BLOCKS_WHOLE_HOST,
        ]
        .contains(&&*self.code)
    }

    /// Whether the crawler refuses the whole file for it.
    pub fn is_fatal(&self) -> bool {
        self.code == Lint::UNLOADABLE
    }
}

impl RuleBook {
    /// Why a rule can give `unknown`, or with `None` one of the crawler's own defaults.
    pub(crate) fn gap_of(&self, rule: Option<RuleId>) -> Option<&Gap> {
        let applies = |(gap, rules): &&(Gap, Vec<RuleId>)| {
            rule.map_or(matches!(gap, Gap::ContentSource | Gap::ExtraHops), |id| {
                rules.binary_search(&id).is_ok()
            })
        };
        self.gaps.iter().find(applies).map(|(gap, _)| gap)
    }

    /// The rule with this id. Panics if there is none.
    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.rules[id as usize - 1]
    }
}
