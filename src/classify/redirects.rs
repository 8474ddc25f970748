//! The seeds that redirects add during a crawl, and the rules as those widen them.
//!
//! Heritrix makes a seed of each URL that a seed redirects to, if that passes the scope. A verdict
//! must not hang on the order of a log's lines, so every such seed counts for the whole log.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::compiled::CompiledRules;
use super::evaluator::Evaluator;
use crate::error::Result;
use crate::policy::{Facts, Verdict};
use crate::url::{self, masked_url};

/// Heritrix follows a seed through so many redirects.
const MOST_HOPS: usize = 4;

/// A record that nothing but redirects lead to from a seed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeedRedirect {
    hops: usize,
    url: String,
    referrer: String,
}

/// What a run must keep of the added seeds, to tell whether it can be merged with another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct AddedSeeds {
    /// Those that widen some rule set, with any secret masked.
    pub widening: BTreeSet<String>,
    /// The hashes of all of them.
    targets: BTreeSet<u64>,
    /// The hashes of the referrers that are no seeds here, but could have become some in other logs.
    loose_ends: BTreeSet<u64>,
}

/// What the redirects of some logs do to the rules.
#[derive(Default)]
pub(crate) struct Promotion {
    /// Each added seed as a line for a list of seeds.
    pub lines: BTreeSet<String>,
    pub added: AddedSeeds,
    /// `None` if the scope is as it was.
    pub widened: Option<CompiledRules>,
}

impl SeedRedirect {
    #[inline]
    pub fn of(url: &[u8], facts: &Facts) -> Option<SeedRedirect> {
        let path = facts.hop_path?;
        if !(1..=MOST_HOPS).contains(&path.len()) || path.iter().any(|&hop| hop != b'R') {
            return None;
        }
        let [url, referrer] = [url, facts.referrer?].map(|text| url::decoded(text).into_owned());
        Some(SeedRedirect { hops: path.len(), url, referrer })
    }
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
    pub fn promote(&self, redirects: &BTreeSet<SeedRedirect>) -> Result<Promotion> {
        let mut promotion = Promotion::default();
        let mut evaluator = Evaluator::new(self);
        let by_set: Vec<_> = (0..self.recipes.len())
            .map(|set| added_seeds(&mut evaluator, set, redirects, &mut promotion.added))
            .collect();
        promotion.lines = by_set.iter().flatten().cloned().collect();
        if promotion.lines.is_empty() {
            return Ok(promotion);
        }
        let sets = self.recipes.iter().zip(&by_set).map(|(recipe, added)| recipe.with_seeds(added));
        let sets = sets.collect::<Result<Vec<_>>>()?;
        let widening = sets.iter().flat_map(|rules| &rules.widening_seeds);
        promotion.added.widening = widening.map(|line| masked_url(line).into_owned()).collect();
        if !promotion.added.widening.is_empty() {
            promotion.widened = Some(CompiledRules::new(&Vec::from_iter(&sets), self.tuning));
        }
        Ok(promotion)
    }
}

/// The seeds that are added under one of the compiled rule sets, as lines.
fn added_seeds(
    evaluator: &mut Evaluator,
    set: usize,
    redirects: &BTreeSet<SeedRedirect>,
    added: &mut AddedSeeds,
) -> Vec<String> {
    let compiled = evaluator.compiled;
    let listed =
        |url: &str| compiled.recipes[set].seeds.iter().find_map(|seeds| seeds.is_open(url));
    // Each with whether its first seed is written without a slash, which the target inherits.
    let mut targets = BTreeMap::<&str, bool>::new();
    // The shortest chains come first, so a referrer has been settled before its target.
    for SeedRedirect { hops, url, referrer } in redirects {
        let path = "R".repeat(*hops);
        let hits = evaluator
            .hits_of(url.as_bytes(), Facts::default().with_hop_path(&path).with_referrer(referrer));
        let passes =
            hits.is_some_and(|hits| compiled.decide(&hits)[set].verdict != Verdict::Exclude);
        if !passes || listed(url).is_some() {
            continue;
        }
        match listed(referrer).or(targets.get(&**referrer).copied()) {
            Some(is_open) => *targets.entry(url).or_default() |= is_open,
            None => _ = added.loose_ends.insert(xxh3_64(referrer.as_bytes())),
        }
    }
    added.targets.extend(targets.keys().map(|url| xxh3_64(url.as_bytes())));
    let line = |(url, is_open): (&str, bool)| {
        let host_ends = url::authority(url.as_bytes()).map(|range| range.end);
        if is_open && host_ends == Some(url.len() - 1) { &url[..url.len() - 1] } else { url }
            .to_owned()
    };
    targets.into_iter().map(line).collect()
}
