//! The seeds that redirects add during a crawl, and the rules as those widen them.
//!
//! Heritrix makes a seed of each URL that a seed redirects to, if that passes the scope. A verdict
//! must not hang on the order of a log's lines, so every such seed counts for the whole log.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::compiled::CompiledRules;
use super::evaluator::Evaluator;
use crate::dialects::{SeedRedirect, Targets};
use crate::error::Result;
use crate::policy::{Facts, Verdict};
use crate::url::masked_url;

/// What a run must keep of the added seeds, to tell whether it can be merged with another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct AddedSeeds {
    /// Those that widen some rule set, with any secret masked.
    pub widening: BTreeSet<String>,
    /// The hashes of all of them, which differ from one rule set to the next.
    targets: BTreeSet<u64>,
    /// The hashes of the referrers that are no seeds here, but could have become some in other logs.
    loose_ends: BTreeSet<u64>,
}

/// What the redirects of some logs do to the rules.
pub(crate) struct Promotion {
    pub added: AddedSeeds,
    /// `None` if the scope is as it was.
    pub widened: Option<CompiledRules>,
}

impl AddedSeeds {
    /// Whether each of two runs has judged its logs as one run over all the logs would.
    pub fn agrees_with(&self, other: &AddedSeeds) -> bool {
        self.widening == other.widening
            && self.targets.is_disjoint(&other.loose_ends)
            && self.loose_ends.is_disjoint(&other.targets)
    }

    pub fn merge(&mut self, other: AddedSeeds) {
        self.targets.extend(other.targets);
        self.loose_ends.extend(other.loose_ends);
    }
}

impl CompiledRules {
    /// `logged` are the redirects in the logs. Those that came with the seeds count too.
    pub fn promote(&self, logged: &BTreeSet<SeedRedirect>) -> Result<Promotion> {
        let mut added = AddedSeeds::default();
        let mut evaluator = Evaluator::new(self);
        let mut by_set = Vec::new();
        for (set, recipe) in self.recipes.iter().enumerate() {
            let known = recipe.seeds.iter().flat_map(|seeds| &seeds.redirects);
            let redirects: BTreeSet<_> =
                logged.iter().chain(known).filter(|_| recipe.follows_seed_redirects).collect();
            let passing =
                redirects.into_iter().filter(|redirect| passes(&mut evaluator, set, redirect));
            let targets = Targets::of(passing, |url| {
                recipe.seeds.iter().find_map(|seeds| seeds.is_open(url))
            });
            let hash = |url: &&str| xxh3_64_with_seed(url.as_bytes(), set as u64);
            added.targets.extend(targets.urls.keys().map(hash));
            added.loose_ends.extend(targets.loose_ends.iter().map(hash));
            by_set.push(targets.spellings());
        }
        let recipes = || self.recipes.iter();
        if added.targets.is_empty() && recipes().all(|recipe| recipe.widening_seeds.is_empty()) {
            return Ok(Promotion { added, widened: None });
        }
        let sets = recipes().zip(&by_set).map(|(recipe, seeds)| recipe.with_seeds(seeds));
        let sets = sets.collect::<Result<Vec<_>>>()?;
        let widening = sets.iter().flat_map(|rules| &rules.widening_seeds);
        added.widening = widening.map(|seed| masked_url(seed).into_owned()).collect();
        let is_changed = recipes()
            .zip(&sets)
            .any(|(recipe, rules)| recipe.widening_seeds != rules.widening_seeds);
        let widened = is_changed.then(|| CompiledRules::new(&Vec::from_iter(&sets), self.tuning));
        Ok(Promotion { added, widened })
    }
}

/// Whether one of the compiled rule sets lets a redirect's target in. The crawler did, so a doubt counts as yes.
fn passes(evaluator: &mut Evaluator, set: usize, redirect: &SeedRedirect) -> bool {
    let hop_path = "R".repeat(redirect.hops);
    let facts = Facts::default().with_hop_path(&hop_path).with_referrer(&redirect.referrer);
    let hits = evaluator.hits_of(redirect.url.as_bytes(), facts);
    hits.is_some_and(|hits| evaluator.compiled.decide(&hits)[set].verdict != Verdict::Exclude)
}
