//! Joins the two halves: the engine says which patterns match, and each policy says what that means.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::dialects::Rules;
use crate::engine::{Lines, Matcher, Searcher, SetId, Tuning};
use crate::pattern::{Answer, Hit, Pattern, PatternId};
use crate::policy::{Decision, Fact, Policy};
use crate::url;

/// One rule set, or pairs of an old and a new one, compiled into one matcher.
pub(crate) struct CompiledRules {
    pub matcher: Matcher,
    pub policies: Vec<Arc<Policy>>,
    pub facts: Vec<(PatternId, Arc<Fact>)>,
    /// The hop path of records that have none.
    hop_path: Option<String>,
    /// See [`crate::dialects::Traits`].
    pub assumes_web_source: bool,
    /// A robots file is of one host, and nobody has said which.
    pub needs_one_host: bool,
    /// The hosts that the other robots files are of.
    pub robots_hosts: BTreeSet<String>,
    pub has_robots_folder: bool,
    /// The crawler that the rules were read for.
    pub agent: Option<String>,
    /// Every file that the rules were read from.
    pub files: Vec<PathBuf>,
}

impl CompiledRules {
    pub fn new(sets: &[&Rules], tuning: Tuning) -> CompiledRules {
        let (patterns, policies, facts) = match sets {
            [only] => (only.patterns.clone(), vec![only.policy.clone()], only.facts.clone()),
            _ => {
                let mut patterns = IndexSet::<&Pattern, FixedState>::default();
                let (mut policies, mut facts) = (Vec::new(), Vec::new());
                for rules in sets {
                    let ids: Vec<_> = rules
                        .patterns
                        .iter()
                        .map(|p| patterns.insert_full(p).0 as PatternId)
                        .collect();
                    policies.push(Arc::new(rules.policy.renumbered(&ids)));
                    facts.extend(
                        rules.facts.iter().map(|(id, fact)| (ids[*id as usize], fact.clone())),
                    );
                }
                facts.sort_by_key(|(id, _)| *id);
                facts.dedup_by_key(|(id, _)| *id);
                (patterns.into_iter().cloned().collect(), policies, facts)
            }
        };
        let robots = || sets.iter().flat_map(|rules| &rules.traits.robots);
        CompiledRules {
            matcher: Matcher::new(patterns, tuning),
            policies,
            facts,
            hop_path: sets.first().and_then(|rules| rules.options.hop_path.clone()),
            agent: sets.first().and_then(|rules| rules.options.agent.clone()),
            robots_hosts: robots().filter_map(|file| file.host.clone()).collect(),
            has_robots_folder: sets.iter().any(|rules| rules.traits.has_robots_folder),
            files: sets.iter().flat_map(|rules| rules.files()).cloned().collect(),
            needs_one_host: robots().any(|file| file.host.is_none()),
            assumes_web_source: sets.iter().any(|rules| rules.traits.assumes_web_source),
        }
    }

    pub fn reads_hop_paths(&self) -> bool {
        self.facts.iter().any(|(_, fact)| matches!(**fact, Fact::HopPath(..)))
    }

    /// The facts that hold, or may hold, for a record with this hop path.
    fn facts_for(&self, hop_path: Option<&[u8]>) -> Vec<Hit> {
        let hop_path = hop_path.or(self.hop_path.as_ref().map(String::as_bytes));
        let hits = self.facts.iter().filter_map(|(pattern, fact)| {
            let answer = match (&**fact, hop_path) {
                (Fact::HopPath(_, matcher), Some(path)) => {
                    matcher.run(if path == b"-" { b"" } else { path })
                }
                _ => Answer::Unknown,
            };
            (answer != Answer::No).then(|| Hit::new(*pattern, answer == Answer::Yes))
        });
        hits.collect()
    }

    /// Whether a URL is on the host of some robots file.
    pub fn is_on_robots_host(&self, url: &[u8]) -> bool {
        self.robots_hosts.contains(&*url::ascii_host(&url::host_name(url::server(url))))
    }

    /// Each policy's decision.
    pub fn decide(&self, hits: &[Hit]) -> Vec<Decision> {
        self.policies.iter().map(|policy| policy.decide(&policy.holding(hits))).collect()
    }
}

/// Names all that a policy can know of a record. Records of one case get the same decisions.
pub(crate) type CaseId = u32;

pub(crate) const MALFORMED: CaseId = SetId::MALFORMED.0;

/// One thread's way from records to cases.
pub(crate) struct Evaluator<'p> {
    pub compiled: &'p CompiledRules,
    searcher: Searcher<'p>,
    /// Unless a rule reads hop paths these stay empty, and a case is just a match set.
    by_hop_path: HashMap<Box<[u8]>, u32>,
    fact_sets: IndexSet<Vec<Hit>, FixedState>,
    cases: IndexSet<(SetId, u32), FixedState>,
}

impl<'p> Evaluator<'p> {
    pub fn new(compiled: &'p CompiledRules) -> Evaluator<'p> {
        Evaluator {
            compiled,
            searcher: compiled.matcher.searcher(),
            by_hop_path: HashMap::default(),
            fact_sets: IndexSet::from_iter([compiled.facts_for(None)]),
            cases: compiled
                .reads_hop_paths()
                .then_some((SetId::MALFORMED, 0))
                .into_iter()
                .collect(),
        }
    }

    /// Whether it is time for a new judge, whose case ids will mean other things.
    pub fn is_full(&self) -> bool {
        self.searcher.is_full() || self.cases.len() > 1 << 20
    }

    /// One more than the highest case id so far.
    pub fn case_count(&self) -> usize {
        if self.cases.is_empty() { self.searcher.set_count() } else { self.cases.len() }
    }

    /// Takes a batch of the first lines of `urls`, and leaves each one's case in `lines.sets`.
    pub fn match_batch<'h>(
        &mut self,
        urls: &[u8],
        hop_path: impl Fn(usize) -> Option<&'h [u8]>,
        lines: &mut Lines,
    ) {
        self.searcher.match_lines(urls, lines);
        if self.cases.is_empty() {
            return;
        }
        if self.by_hop_path.len() > 1 << 18 {
            self.by_hop_path.clear();
        }
        for (line, set) in lines.sets.iter_mut().enumerate().filter(|(_, set)| **set != MALFORMED) {
            let facts = hop_path(line).map_or(0, |path| match self.by_hop_path.get(path) {
                Some(&known) => known,
                None => {
                    let facts =
                        self.fact_sets.insert_full(self.compiled.facts_for(Some(path))).0 as u32;
                    *self.by_hop_path.entry(path.into()).or_insert(facts)
                }
            });
            *set = self.cases.insert_full((SetId(*set), facts)).0 as CaseId;
        }
    }

    /// The patterns and facts of a case, sorted.
    pub fn hits(&self, case: CaseId) -> Vec<Hit> {
        let (set, facts) = self.cases.get_index(case as usize).copied().unwrap_or((SetId(case), 0));
        merged(self.searcher.hits(set), &self.fact_sets[facts as usize])
    }

    /// The patterns and facts of one record, or `None` if it is malformed. It can end the cases so far.
    pub fn hits_of(&mut self, url: &[u8], hop_path: Option<&[u8]>) -> Option<Vec<Hit>> {
        if self.searcher.is_full() {
            *self = Evaluator::new(self.compiled);
        }
        Some(merged(self.searcher.match_url(url)?, &self.compiled.facts_for(hop_path)))
    }
}

fn merged(patterns: &[Hit], facts: &[Hit]) -> Vec<Hit> {
    let mut hits = [patterns, facts].concat();
    hits.sort_unstable();
    hits
}
