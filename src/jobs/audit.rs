//! What each rule did in the logs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::diff::GateFailure;
use super::doubts::{self, Disagreements, UnknownCause};
use super::finding::{Finding, ProofSummary};
use super::gates::AuditGate;
use super::groups::Grouping;
use super::index::IndexState;
use super::totals::{HostCount, Input, SCHEMA, TOP_HOSTS, Verdicts, top_hosts};
use crate::dialects::{Dialect, Rule, RuleBook, Rules, is_among};
use crate::error::{Error, Result};
use crate::input::{GroupBy, Time};
use crate::policy::{Auth, Cause, Decision, RuleId, Verdict};
use crate::proof::Conclusions;
use crate::scan::{Accounts, Group, Groups, Sample, Scope, Tally};
use crate::store::{Grouped, PerRule};

/// What an audit should find out.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(default)]
pub struct AuditOptions {
    /// Whether to settle each rule for all URLs too.
    pub proofs: bool,
    /// How many URLs to show for each rule.
    pub samples: usize,
    /// Whether to find each rule's top hosts.
    pub hosts: bool,
    /// What to group the records by.
    pub by: Option<GroupBy>,
    /// How many of the largest groups to list; all if `None`.
    pub top: Option<usize>,
    /// What makes the audit fail.
    pub fail_on: Vec<AuditGate>,
    /// Whether the report gives a hash of each log.
    pub hashes: bool,
}

/// What an audit knows without a log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct AuditFacts {
    pub by: Option<GroupBy>,
    top: Option<usize>,
    fail_on: Vec<AuditGate>,
    pub hashes: bool,
    /// The rules for which no count can say what their deletion would do.
    entangled: Vec<Range<RuleId>>,
}

impl AuditFacts {
    pub fn new(rules: &Rules, options: &AuditOptions) -> Result<AuditFacts> {
        let AuditOptions { by, top, hashes, .. } = *options;
        if top.is_some() && by.is_none() {
            return Err(Error::Usage(
                "--top limits the groups of --by, so it needs that too".to_owned(),
            ));
        }
        Ok(AuditFacts {
            by,
            top,
            fail_on: options.fail_on.clone(),
            hashes,
            entangled: rules.caveats.entangled(),
        })
    }

    pub fn has_options_of(&self, other: &AuditFacts) -> bool {
        (self.by, self.top, &self.fail_on, self.hashes)
            == (other.by, other.top, &other.fail_on, other.hashes)
    }
}

impl Default for AuditOptions {
    fn default() -> AuditOptions {
        AuditOptions {
            proofs: true,
            samples: 3,
            hosts: false,
            by: None,
            top: None,
            fail_on: Vec::new(),
            hashes: false,
        }
    }
}

/// The result of an audit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The version of this structure as JSON.
    pub schema: u32,
    /// The rule file.
    pub file: String,
    /// How it was read.
    pub dialect: Dialect,
    /// A hash of the rules.
    pub fingerprint: String,
    /// What every report on these rules must say.
    pub notes: Vec<String>,
    /// What was read.
    pub input: Input,
    /// URLs by verdict.
    pub verdicts: Verdicts,
    /// Why some are unknown.
    pub unknown_causes: Vec<UnknownCause>,
    /// How they compare with the crawler's own; `None` if the logs have none of those.
    pub disagreements: Option<Disagreements>,
    /// What SharePoint's own log says of its index; `None` for any other log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<IndexState>,
    /// URLs that no rule decided.
    pub unmatched: u64,
    /// URLs by verdict and cause.
    pub causes: Vec<CauseCount>,
    /// The URLs that are fetched, by how the crawler signs in.
    pub auth: Vec<AuthCount>,
    /// For per-site rules, the URLs kept out of the index, by host.
    pub noindex_filtered: Vec<HostCount>,
    /// The fetches that the rules forbid, the most first.
    pub forbidden: Vec<Forbidden>,
    /// The groups, if any were asked for.
    #[serde(flatten)]
    pub grouping: Option<Grouping>,
    /// The gates that were set.
    pub gates: Vec<AuditGate>,
    /// Those that failed.
    pub failures: Vec<GateFailure>,
    /// Each rule.
    pub rules: PerRule<AuditedRule>,
    /// The place and the wins of each rule that matched some URL.
    #[serde(skip)]
    pub(crate) matched: Vec<(usize, u64)>,
    #[serde(skip)]
    pub(crate) proofs: ProofSummary,
}

/// The URLs with one verdict for one cause.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CauseCount {
    /// The verdict.
    pub verdict: Verdict,
    /// Its cause.
    pub cause: Cause,
    /// How many.
    pub urls: u64,
    /// Some of them.
    pub samples: Vec<String>,
}

/// The URLs that are fetched with one login.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AuthCount {
    /// The kind of login.
    pub auth: Auth,
    /// The account.
    pub account: Option<String>,
    /// How many.
    pub urls: u64,
}

/// Logged fetches that one rule or default excludes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Forbidden {
    /// The rule.
    pub rule: Option<RuleId>,
    /// Why they are excluded.
    pub cause: Cause,
    /// How many.
    pub fetches: u64,
    /// Their logged sizes.
    pub bytes: Option<u64>,
    /// The earliest.
    pub first: Option<Time>,
    /// The latest.
    pub last: Option<Time>,
    /// Their hosts, the most first.
    pub hosts: Vec<HostCount>,
    /// The WARC files that hold them, the most first, where the logs say.
    pub warcs: Vec<WarcCount>,
    /// Some of them.
    pub samples: Vec<Sample>,
}

/// A WARC file and a number of the fetches in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WarcCount {
    /// Its name.
    pub warc: String,
    /// How many.
    pub urls: u64,
}

impl Forbidden {
    fn new(decision: Decision, Group { forbidden, whereabouts, .. }: &Group) -> Forbidden {
        // A run that was merged with one of an earlier release knows them only in part.
        let whole = whereabouts
            .as_deref()
            .filter(|known| known.hosts.values().sum::<u64>() == forbidden.urls);
        let ranked = |counts: Option<&HashMap<String, u64>>| {
            let mut counts = Vec::from_iter(
                counts.into_iter().flatten().map(|(name, &urls)| (Reverse(urls), name.clone())),
            );
            counts.sort_unstable();
            counts.into_iter()
        };
        Forbidden {
            rule: decision.rule,
            cause: decision.cause,
            fetches: forbidden.urls,
            bytes: forbidden.known_bytes(),
            first: whole.and_then(|known| known.first),
            last: forbidden.last,
            hosts: ranked(whole.map(|known| &known.hosts))
                .map(|(Reverse(urls), host)| HostCount { host, urls })
                .collect(),
            warcs: ranked(whole.map(|known| &known.warcs))
                .map(|(Reverse(urls), warc)| WarcCount { warc, urls })
                .collect(),
            samples: forbidden.samples.clone(),
        }
    }
}

/// What a rule did in the logs. It says nothing of other URLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrafficKind {
    /// It decided a URL.
    Hit,
    /// It matched, but others always decided.
    Outvoted,
    /// It matched nothing.
    Unseen,
}

impl TrafficKind {
    /// The kind's word.
    pub fn name(self) -> &'static str {
        ["hit", "outvoted", "unseen"][self as usize]
    }
}

/// A rule that decided URLs which another also matched.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Taker {
    /// The rule; `None` for one of the crawler's own defaults.
    pub rule: Option<RuleId>,
    /// How many it took.
    pub urls: u64,
}

/// A rule, its traffic and its proof.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AuditedRule {
    /// The rule.
    #[serde(flatten)]
    pub rule: Rule,
    /// The URLs that it decided.
    pub wins: u64,
    /// The URLs that it matched.
    pub matches: u64,
    /// The URLs whose outcome would change if it alone were deleted; `None` if its line does more than a count can show.
    pub sole: Option<u64>,
    /// Its wins and matches in a word.
    pub traffic: TrafficKind,
    /// Who took the others, the most first.
    pub taken_by: Vec<Taker>,
    /// The logged sizes of its wins.
    pub bytes: Option<u64>,
    /// Its latest win.
    pub last_hit: Option<Time>,
    /// Some of its wins.
    pub samples: Vec<String>,
    /// The hosts with most of its wins, if hosts were counted.
    pub hosts: Vec<HostCount>,
    /// What holds for all URLs.
    #[serde(flatten)]
    pub finding: Finding,
}

impl Audit {
    pub(crate) fn forbidden_fetches(&self) -> u64 {
        self.forbidden.iter().map(|group| group.fetches).sum()
    }

    pub(super) fn new(
        book: &RuleBook,
        conclusions: Option<&Arc<Conclusions>>,
        accounts: &Accounts,
        tally: &Arc<Tally>,
        scope: Scope,
        facts: &AuditFacts,
        groups: &Groups,
    ) -> Audit {
        let mut verdicts = Verdicts::default();
        let mut noindex = Group::default();
        let mut by_cause = BTreeMap::<_, Group>::new();
        let mut by_login = BTreeMap::new();
        let mut unmatched = 0;
        let mut forbidden = Vec::new();
        for (decisions, group) in &tally.groups {
            let decision = decisions[0];
            let settings = &book.settings[decisions[0].settings as usize];
            verdicts.add(decision.verdict, group.all.urls);
            unmatched += if decision.rule.is_none() { group.all.urls } else { 0 };
            by_cause
                .entry((decision.verdict, decision.cause))
                .or_default()
                .all
                .merge(&group.all, scope.samples);
            if decision.verdict.is_fetched() {
                *by_login.entry((settings.auth, settings.account.clone())).or_default() +=
                    group.all.urls;
            }
            if decision.verdict == Verdict::FollowOnly && scope.noindex_hosts {
                noindex.merge(group, 0);
            }
            if group.forbidden.urls > 0 {
                forbidden.push(Forbidden::new(decision, group));
            }
        }
        forbidden.sort_by_key(|group| Reverse(group.fetches));
        let rows = RuleRows::new(book, conclusions, tally, scope, facts);
        let causes = by_cause.into_iter().map(|((verdict, cause), group)| CauseCount {
            verdict,
            cause,
            urls: group.all.urls,
            samples: group.all.sample_urls(),
        });
        let mut audit = Audit {
            grouping: facts.by.map(|by| Grouping::new(by, groups, facts.top)),
            gates: facts.fail_on.clone(),
            failures: Vec::new(),
            schema: SCHEMA,
            file: book.file.clone(),
            dialect: book.dialect,
            fingerprint: book.fingerprint.clone(),
            notes: book.notes_on(accounts),
            unknown_causes: doubts::unknown_causes(book, tally),
            disagreements: doubts::disagreements(tally),
            index: accounts.shows_index.then(|| IndexState::new(tally)),
            input: Input::new(accounts, tally.groups.values().map(|group| &group.all)),
            verdicts,
            matched: rows.matched(),
            proofs: conclusions.map(|all| ProofSummary::new(all)).unwrap_or_default(),
            rules: PerRule::new(book.rules.len(), move |index| rows.row(index)),
            unmatched,
            causes: causes.collect(),
            auth: by_login
                .into_iter()
                .map(|((auth, account), urls)| AuthCount { auth, account, urls })
                .collect(),
            noindex_filtered: top_hosts(&noindex.hosts, usize::MAX),
            forbidden,
        };
        audit.failures = facts.fail_on.iter().filter_map(|gate| gate.failure(&audit)).collect();
        audit
    }
}

/// All that the row of any rule is made from.
struct RuleRows {
    rules: PerRule<Rule>,
    conclusions: Option<Arc<Conclusions>>,
    tally: Arc<Tally>,
    scope: Scope,
    /// By a rule's id, the places in the tally of the groups that it decided and of its losses.
    groups: Grouped,
    losses: Grouped,
    entangled: Vec<Range<RuleId>>,
}

impl RuleRows {
    fn new(
        book: &RuleBook,
        conclusions: Option<&Arc<Conclusions>>,
        tally: &Arc<Tally>,
        scope: Scope,
        facts: &AuditFacts,
    ) -> RuleRows {
        let winners = tally.groups.keys().map(|decisions| decisions[0].rule).enumerate();
        let losers = tally.losses.keys().map(|&(loser, _)| loser as usize);
        RuleRows {
            rules: book.rules.clone(),
            conclusions: conclusions.cloned(),
            tally: tally.clone(),
            scope,
            groups: Grouped::new(winners.filter_map(|(at, rule)| Some((rule? as usize, at)))),
            losses: Grouped::new(losers.zip(0..)),
            entangled: facts.entangled.clone(),
        }
    }

    fn matched(&self) -> Vec<(usize, u64)> {
        let with_wins = |id: usize| {
            let wins = self.groups.get(id).map(|at| self.tally.groups[at].all.urls).sum();
            (wins > 0 || self.losses.get(id).len() > 0).then_some((id - 1, wins))
        };
        (1..=self.rules.len()).filter_map(with_wins).collect()
    }

    fn row(&self, index: usize) -> AuditedRule {
        let rule = self.rules.row(index);
        let mut group = Group::default();
        for at in self.groups.get(rule.id as usize) {
            group.merge(&self.tally.groups[at], self.scope.samples);
        }
        let Group { all: won, hosts, .. } = group;
        let losses =
            self.losses.get(rule.id as usize).filter_map(|at| self.tally.losses.get_index(at));
        let mut taken_by: Vec<_> = losses.map(|(&(_, rule), &urls)| Taker { rule, urls }).collect();
        taken_by.sort_by_key(|taker| (Reverse(taker.urls), taker.rule));
        let matches = won.urls + taken_by.iter().map(|taker| taker.urls).sum::<u64>();
        let conclusion = self.conclusions.as_ref().map(|all| all.get(rule.id));
        let sole = self.tally.sole.as_ref().filter(|_| !is_among(&self.entangled, rule.id));
        AuditedRule {
            sole: sole.map(|sole| sole.get(&rule.id).copied().unwrap_or(0)),
            rule,
            wins: won.urls,
            matches,
            traffic: if won.urls > 0 {
                TrafficKind::Hit
            } else if matches > 0 {
                TrafficKind::Outvoted
            } else {
                TrafficKind::Unseen
            },
            taken_by,
            bytes: won.known_bytes(),
            last_hit: won.last,
            samples: won.sample_urls(),
            hosts: if self.scope.hosts { top_hosts(&hosts, TOP_HOSTS) } else { Vec::new() },
            finding: conclusion.as_deref().map(Finding::new).unwrap_or_default(),
        }
    }
}
