//! What a diff knows without a log.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::breach::Breach;
use super::gates;
use super::options::DiffOptions;
use crate::classify::CompiledRules;
use crate::dialects::{Audience, Lint, RuleBook, Rules};
use crate::engine::Tuning;
use crate::error::Result;
use crate::jobs::gates::DiffGate;
use crate::policy::{Decision, RuleId};
use crate::proof::{self, Comparison, Deletions};
use crate::scan::Threads;
use crate::store::longest_rising_run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::jobs) struct DiffFacts {
    /// For each old rule, the new rule that says the same.
    pub(super) twins: Vec<Option<RuleId>>,
    pub(super) proofs: Option<Proofs>,
    pub(super) max_loss: Option<f64>,
    pub(super) failures: Vec<Breach>,
    #[serde(default)]
    pub(super) fail_on: Vec<DiffGate>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Proofs {
    pub comparison: Comparison,
    pub shadowed: Vec<RuleId>,
    pub revived: Vec<RuleId>,
    #[serde(default)]
    pub lints: Vec<Lint>,
    /// Of the old rules without a twin.
    #[serde(default)]
    pub deletions: Deletions,
}

impl Proofs {
    /// Each of the parts has a budget of its own, so running them side by side changes no result.
    fn new(
        compiled: &CompiledRules,
        sets: [&Rules; 2],
        twins: &[Option<RuleId>],
        threads: &Threads,
    ) -> Proofs {
        let unreachable = |side: usize| proof::unreachable_rules(compiled, side, sets[side]);
        let removed =
            Vec::from_iter((1..).zip(twins).filter(|(_, twin)| twin.is_none()).map(|(id, _)| id));
        let ((old, comparison), (new, (lints, deletions))) = threads.join(
            || threads.join(|| unreachable(0), || proof::compare(compiled, sets)),
            || {
                threads.join(
                    || unreachable(1),
                    || {
                        (
                            lints_of_added(sets[1], twins),
                            proof::deletions(compiled, sets[0], &removed),
                        )
                    },
                )
            },
        );
        // For each new rule, whether its twin was unreachable. One without a twin counts as reachable.
        let mut before = vec![Some(false); new.len()];
        for (twin, was) in twins.iter().zip(old) {
            if let Some(twin) = twin {
                before[*twin as usize - 1] = was;
            }
        }
        let mut proofs = Proofs { comparison, lints, deletions, ..Proofs::default() };
        for (id, change) in (1..).zip(before.into_iter().zip(new)) {
            match change {
                (Some(false), Some(true)) => proofs.shadowed.push(id),
                (Some(true), Some(false)) => proofs.revived.push(id),
                _ => {}
            }
        }
        proofs
    }
}

impl DiffFacts {
    /// `audience` is who reads the rules so, if that is not who the options name.
    pub fn new(
        compiled: &CompiledRules,
        sets: [&Rules; 2],
        audience: Option<&Audience>,
        options: &DiffOptions,
        threads: &Threads,
    ) -> Result<DiffFacts> {
        let twins = twins(compiled, sets);
        let failures = gates::of_lists(compiled, audience, options)?;
        let proofs = options.proofs.then(|| Proofs::new(compiled, sets, &twins, threads));
        Ok(DiffFacts {
            twins,
            proofs,
            max_loss: options.max_loss,
            failures,
            fail_on: options.fail_on.clone(),
        })
    }

    pub fn has_gates_of(&self, other: &DiffFacts) -> bool {
        // In words, since that is all that a saved run of version 1 has.
        let failures =
            |facts: &DiffFacts| Vec::from_iter(facts.failures.iter().map(Breach::failure));
        self.max_loss == other.max_loss
            && self.fail_on == other.fail_on
            && failures(self) == failures(other)
    }

    pub fn has_proofs(&self) -> bool {
        self.proofs.is_some()
    }

    pub fn take_proofs(&mut self, other: DiffFacts) {
        self.proofs = self.proofs.take().or(other.proofs);
    }

    /// Masks what an older release saved as it was.
    pub fn mask(&mut self) {
        let urls = self.failures.iter_mut().filter_map(|breach| match breach {
            Breach::Worded(failure) => failure.url.as_mut(),
            _ => None,
        });
        let examples = self.proofs.iter_mut().flat_map(|proofs| {
            let of_lints = proofs.lints.iter_mut().filter_map(|lint| lint.example.as_mut());
            proofs.comparison.examples.iter_mut().map(|(_, url)| url).chain(of_lints)
        });
        for url in urls.chain(examples) {
            *url = crate::url::masked_url(url).into_owned();
        }
    }

    pub fn is_sound(&self, [old, new]: [&RuleBook; 2], fit: impl Fn(&[Decision]) -> bool) -> bool {
        let named =
            self.proofs.iter().flat_map(|proofs| proofs.shadowed.iter().chain(&proofs.revived));
        self.twins.len() == old.rules.len()
            && named
                .chain(self.twins.iter().flatten())
                .all(|&id| (1..=new.rules.len()).contains(&(id as usize)))
            && self
                .proofs
                .iter()
                .flat_map(|proofs| &proofs.comparison.examples)
                .all(|(decisions, _)| fit(decisions))
    }
}

/// Pairs rules by what they match and do, wherever they stand and however they are spelt.
fn twins(compiled: &CompiledRules, sets: [&Rules; 2]) -> Vec<Option<RuleId>> {
    let contents = |side: usize| {
        let policy = &compiled.policies[side];
        let by_rule = policy.by_rule();
        sets[side].book.rules.rows().map(move |rule| {
            let last = by_rule.get(rule.id as usize).next_back();
            (rule.id, (rule.action, last.map(|at| policy.clauses.conditions(at))))
        })
    };
    let mut unpaired = HashMap::<_, Vec<RuleId>>::default();
    contents(1).rev().for_each(|(id, content)| unpaired.entry(content).or_default().push(id));
    contents(0).map(|(_, content)| unpaired.get_mut(&content)?.pop()).collect()
}

/// Lints need the new rules compiled by themselves, which is spared if none was added.
fn lints_of_added(new: &Rules, twins: &[Option<RuleId>]) -> Vec<Lint> {
    let paired = foldhash::HashSet::from_iter(twins.iter().flatten());
    if paired.len() == new.book.rules.len() {
        return Vec::new();
    }
    let mut lints = crate::lint::lints(&CompiledRules::new(&[new], Tuning::default()), new);
    lints.retain(|lint| lint.rule.is_some_and(|id| !paired.contains(&id)));
    lints
}

/// All the twins but the longest run of them that keeps its order.
pub(super) fn moved(twins: &[Option<RuleId>]) -> u64 {
    let ids = Vec::from_iter(twins.iter().flatten());
    (ids.len() - longest_rising_run(&ids).len()) as u64
}
