//! One rule set, or pairs of an old and a new one, compiled into one matcher.

use std::path::PathBuf;
use std::sync::Arc;

use super::facts::FactTests;
use crate::dialects::{Premises, Recipe, RuleOptions, Rules};
use crate::engine::{Matcher, Tuning};
use crate::pattern::{Hit, PatternSet};
use crate::policy::{Decision, Policy};

pub(crate) struct CompiledRules {
    pub matcher: Arc<Matcher>,
    /// One for each rule set, over the matcher's patterns.
    pub policies: Vec<Arc<Policy>>,
    pub facts: FactTests,
    pub premises: Premises,
    /// The options that the first rule set was read with.
    pub options: RuleOptions,
    /// Every file that the rules were read from.
    pub files: Vec<PathBuf>,
    /// How each rule set was read, and how they were compiled.
    pub recipes: Vec<Recipe>,
    pub(super) tuning: Tuning,
}

impl CompiledRules {
    pub fn new(sets: &[&Rules], tuning: Tuning) -> CompiledRules {
        let mut policies = Vec::new();
        let mut numbered = Vec::new();
        let patterns = if let [only] = sets {
            policies.push(only.policy.clone());
            numbered.push((*only, None));
            only.patterns.clone()
        } else {
            // A pattern that several sets have is matched once.
            let mut patterns = PatternSet::default();
            for rules in sets {
                let ids = patterns.insert_all(&rules.patterns);
                policies.push(Arc::new(rules.policy.renumbered(&ids)));
                numbered.push((*rules, Some(ids)));
            }
            Arc::new(patterns.into_patterns())
        };
        let mut premises = Premises::default();
        for rules in sets {
            premises.merge(&rules.premises);
        }
        CompiledRules {
            matcher: Arc::new(Matcher::new(patterns, tuning)),
            policies,
            facts: FactTests::new(&numbered, tuning),
            recipes: sets.iter().map(|rules| Recipe::of(rules)).collect(),
            tuning,
            premises,
            options: sets.first().map(|rules| rules.options.clone()).unwrap_or_default(),
            files: sets.iter().flat_map(|rules| rules.files()).cloned().collect(),
        }
    }

    /// Each policy's decision.
    pub fn decide(&self, hits: &[Hit]) -> Vec<Decision> {
        self.policies.iter().map(|policy| policy.decide(&policy.holding(hits))).collect()
    }
}
