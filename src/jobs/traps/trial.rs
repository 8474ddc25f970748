//! The second pass: each suspect's rule is run on its host's URLs, by the engine and in the user's own syntax.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::address;
use super::finding::{Trap, TrapKind};
use super::kinds::Suspect;
use super::measures::Measures;
use super::sample::{self, fetch_of, searched_host};
use crate::classify::{CaseId, CompiledRules, Evaluator, PerCase};
use crate::dialects::{Notation, Pacing, Rules};
use crate::engine::Tuning;
use crate::error::Result;
use crate::input::Fields;
use crate::policy::{Facts, RuleId};
use crate::scan::{Aggregate, Batch, Fetch};
use crate::store::HashSample;
use crate::url;

/// The URLs that are counted exactly, for all suspects together and at least for each.
const EXACT_URLS: usize = 4_000_000;
const LEAST_EXACT_URLS: usize = 4096;
/// A trap with this share of its URLs in an earlier one is the same trap.
const SAME_TRAP: f64 = 0.9;

pub(super) struct Trial {
    pub suspects: Vec<Suspect>,
    notation: Notation,
    /// The places of each host's suspects, in order.
    by_host: HashMap<Box<[u8]>, Vec<usize>>,
    /// Two rule sets: the suspects' own regexes, and the rules that are offered for them.
    compiled: CompiledRules,
    /// For each set, the place of each rule's suspect.
    owners: [Vec<usize>; 2],
}

/// Some rules, each with the place of its suspect, as a rule set; and that place for each rule of the set.
fn rule_set(
    notation: Notation,
    rules: impl Iterator<Item = (usize, String)>,
) -> Result<(Rules, Vec<usize>)> {
    let (places, texts): (Vec<_>, Vec<_>) = rules.unzip();
    let (text, options) = notation.file_of(&texts);
    let rules = Rules::parse("the rules for the traps", &text, &options)?;
    let place_by_line = Vec::from_iter(
        places.iter().zip(&texts).flat_map(|(&place, text)| text.lines().map(move |_| place)),
    );
    let owners =
        rules.book.rules.rows().map(|rule| place_by_line[rule.source.line as usize - 2]).collect();
    Ok((rules, owners))
}

impl Trial {
    pub fn new(suspects: Vec<Suspect>, notation: Notation) -> Result<Trial> {
        let regions = suspects.iter().map(|suspect| {
            suspect.exclusion.origin_regex()
                + suspect.region.as_ref().unwrap_or(&suspect.exclusion.regex)
        });
        let (regions, region_owners) = rule_set(Notation::Regex, regions.enumerate())?;
        // Where the user's rules have no way to say it, the plain regex is tried.
        let tried = if notation == Notation::None { Notation::Regex } else { notation };
        let offered = suspects
            .iter()
            .enumerate()
            .filter_map(|(place, suspect)| Some((place, tried.rule(&suspect.exclusion)?)));
        let (offered, offer_owners) = rule_set(tried, offered)?;
        let mut by_host = HashMap::<_, Vec<_>>::default();
        for (place, suspect) in suspects.iter().enumerate() {
            by_host.entry(suspect.exclusion.host.as_bytes().into()).or_default().push(place);
        }
        let compiled = CompiledRules::new(&[&regions, &offered], Tuning::default());
        Ok(Trial { suspects, notation, by_host, compiled, owners: [region_owners, offer_owners] })
    }

    /// What one thread learns of the suspects.
    pub fn hearing(&self) -> Hearing<'_> {
        let limit =
            (EXACT_URLS / self.suspects.len().max(1)).clamp(LEAST_EXACT_URLS, EXACT_URLS / 4);
        Hearing {
            trial: self,
            evaluator: Evaluator::new(&self.compiled),
            matching: PerCase::new(),
            measures: self.suspects.iter().map(|_| Measures::new(limit)).collect(),
            urls: Vec::new(),
            fetches: Vec::new(),
        }
    }

    /// For each of the two sets, the places of the suspects whose rule matches, in order.
    fn matching(&self, evaluator: &Evaluator, case: CaseId) -> [Vec<usize>; 2] {
        let hits = evaluator.hits(case);
        [0, 1].map(|set| {
            let policy = &self.compiled.policies[set];
            let owner = |id: RuleId| self.owners[set][id as usize - 1];
            let mut places =
                Vec::from_iter(policy.matching(&policy.holding(&hits)).into_iter().map(owner));
            places.sort_unstable();
            places
        })
    }
}

pub(super) struct Hearing<'t> {
    trial: &'t Trial,
    evaluator: Evaluator<'t>,
    matching: PerCase<Option<Arc<[Vec<usize>; 2]>>>,
    measures: Vec<Measures>,
    /// The URLs that wait to be matched, a line each, and for each its fetch and its host's suspects.
    urls: Vec<u8>,
    fetches: Vec<(Fetch, &'t [usize])>,
}

impl Hearing<'_> {
    /// Puts a URL in line, if its host has suspects.
    #[inline]
    pub fn call(&mut self, host: &[u8], url: &[u8], fetch: impl FnOnce() -> Fetch) {
        if let Some(suspects) = self.trial.by_host.get(host) {
            self.urls.extend_from_slice(url);
            self.urls.push(b'\n');
            self.fetches.push((fetch(), suspects));
        }
    }

    /// Measures the URLs that are in line.
    pub fn hear(&mut self) {
        let Hearing { trial, evaluator, matching, measures, urls, fetches } = self;
        let mut fetches = fetches.drain(..);
        let mut text = &urls[..];
        while !text.is_empty() {
            evaluator.match_batch(text, |_| Facts::default());
            let matching = matching.fit(evaluator, None);
            for ((span, &case), (fetch, suspects)) in
                evaluator.lines().spans().zip(evaluator.cases()).zip(&mut fetches)
            {
                if case != CaseId::MALFORMED {
                    let matching = matching[case.index()]
                        .get_or_insert_with(|| trial.matching(evaluator, case).into());
                    measure(trial, measures, text[span].trim_ascii(), fetch, suspects, matching);
                }
            }
            text = &text[evaluator.lines().text_len()..];
        }
        urls.clear();
    }

    /// The suspects that are traps, each with its place and the largest first; and the distinct URLs in all of them.
    pub fn traps(self, pacing: Pacing) -> (Vec<(usize, Trap)>, u64) {
        let Hearing { trial, measures, .. } = self;
        let mut traps = Vec::new();
        let mut all_urls = 0;
        for places in trial.by_host.values() {
            let mut urls = HashSample::new(EXACT_URLS);
            for &place in places {
                let own = &measures[place];
                if own.urls.share_in(&urls) < SAME_TRAP
                    && let Some(trap) =
                        Trap::new(&trial.suspects[place], own, trial.notation, pacing)
                {
                    all_urls +=
                        (trap.urls as f64 * (1.0 - own.urls.share_in(&urls))).round() as u64;
                    urls.merge(&own.urls);
                    traps.push((place, trap));
                }
            }
        }
        traps.sort_by_key(|(place, trap)| (Reverse(trap.urls), *place));
        (traps, all_urls)
    }
}

fn measure(
    trial: &Trial,
    all: &mut [Measures],
    address: &[u8],
    fetch: Fetch,
    suspects: &[usize],
    [regions, rules]: &[Vec<usize>; 2],
) {
    let hashed = (address, xxh3_64(address));
    // A content counts as kept elsewhere only at a URL that no earlier suspect would take for a duplicate.
    let mut kept_content = fetch.content;
    for &place in suspects {
        let clue = &trial.suspects[place].clue;
        let measures = &mut all[place];
        let is_taken = rules.binary_search(&place).is_ok();
        if regions.binary_search(&place).is_ok() {
            let rest = address::split(address).map_or(&[][..], |(_, rest)| rest);
            measures.add_member(
                hashed,
                &address[..address.len() - rest.len()],
                fetch,
                clue.read(&url::text(rest)),
                is_taken,
            );
            kept_content = kept_content.filter(|_| clue.kind() != TrapKind::Duplicates);
            continue;
        } else if is_taken {
            measures.add_other_taken(hashed);
        }
        if matches!(clue.kind(), TrapKind::Session | TrapKind::Duplicates) {
            measures.outside_urls.insert(hashed.1, ());
            kept_content
                .into_iter()
                .for_each(|content| measures.outside_contents.insert(content, ()));
        }
    }
}

impl Aggregate for Hearing<'_> {
    fn fields(&self) -> Fields {
        sample::fields()
    }

    fn add(&mut self, batch: &Batch) {
        for record in batch.records() {
            if let Some(host) = searched_host(record) {
                self.call(host, record.url(), || fetch_of(record));
            }
        }
        self.hear();
    }

    fn merge(&mut self, other: Self) {
        self.measures.iter_mut().zip(other.measures).for_each(|(own, theirs)| own.merge(&theirs));
    }
}
