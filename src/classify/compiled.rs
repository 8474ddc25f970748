//! One rule set, or pairs of an old and a new one, compiled into one matcher.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::dialects::{Premises, RuleOptions, Rules};
use crate::engine::{Matcher, Tuning};
use crate::pattern::{Answer, Hit, Pattern, PatternId};
use crate::policy::{Decision, FactTest, Facts, Policy};

pub(crate) struct CompiledRules {
    pub matcher: Arc<Matcher>,
    /// One for each rule set, over the matcher's patterns.
    pub policies: Vec<Arc<Policy>>,
    pub facts: Vec<(PatternId, Arc<FactTest>)>,
    pub premises: Premises,
    /// The options that the first rule set was read with.
    pub options: RuleOptions,
    /// Every file that the rules were read from.
    pub files: Vec<PathBuf>,
}

impl CompiledRules {
    pub fn new(sets: &[&Rules], tuning: Tuning) -> CompiledRules {
        let mut policies = Vec::new();
        let mut facts = Vec::new();
        let patterns = if let [only] = sets {
            policies.push(only.policy.clone());
            facts.clone_from(&only.facts);
            only.patterns.clone()
        } else {
            // A pattern that several sets have is matched once.
            let mut patterns = IndexSet::<&Pattern, FixedState>::default();
            for rules in sets {
                let ids = rules
                    .patterns
                    .iter()
                    .map(|pattern| PatternId::new(patterns.insert_full(pattern).0));
                let ids: Vec<_> = ids.collect();
                policies.push(Arc::new(rules.policy.renumbered(&ids)));
                facts.extend(rules.facts.iter().map(|(id, fact)| (ids[id.index()], fact.clone())));
            }
            facts.sort_by_key(|(id, _)| *id);
            facts.dedup_by_key(|(id, _)| *id);
            patterns.into_iter().cloned().collect()
        };
        let mut premises = Premises::default();
        for rules in sets {
            premises.merge(&rules.premises);
        }
        CompiledRules {
            matcher: Arc::new(Matcher::new(patterns, tuning)),
            policies,
            facts,
            premises,
            options: sets.first().map(|rules| rules.options.clone()).unwrap_or_default(),
            files: sets.iter().flat_map(|rules| rules.files()).cloned().collect(),
        }
    }

    pub fn reads_hop_paths(&self) -> bool {
        self.facts.iter().any(|(_, fact)| matches!(**fact, FactTest::HopPath(..)))
    }

    /// The tests of facts that hold, or may hold, for a record.
    pub(super) fn fact_hits(&self, facts: Facts) -> Vec<Hit> {
        let hop_path = facts.hop_path.or(self.options.hop_path.as_ref().map(String::as_bytes));
        let mut hits = Vec::new();
        for (pattern, test) in &self.facts {
            let answer = match (&**test, hop_path) {
                (FactTest::HopPath(_, matcher), Some(b"-")) => matcher.run(b""),
                (FactTest::HopPath(_, matcher), Some(path)) => matcher.run(path),
                _ => Answer::Unknown,
            };
            if answer != Answer::No {
                hits.push(Hit::new(*pattern, answer == Answer::Yes));
            }
        }
        hits
    }

    /// Each policy's decision.
    pub fn decide(&self, hits: &[Hit]) -> Vec<Decision> {
        self.policies.iter().map(|policy| policy.decide(&policy.holding(hits))).collect()
    }
}
