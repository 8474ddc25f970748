//! Counts URLs, bytes and forbidden fetches by decision, and keeps samples of each.

use super::tally::{Scope, Tally};
use crate::classify::{CaseId, Evaluator, PerCase};
use crate::input::{Detail, Details, Fields, Requester};
use crate::policy::{RuleId, Verdict};
use crate::scan::aggregate::Aggregate;
use crate::scan::batch::Batch;

/// What the inner loop keeps for a case. It is small, since every line touches one.
#[derive(Clone, Copy)]
struct Slot {
    urls: u64,
    /// A longer line cannot become a sample, and needs no closer look. It errs upwards.
    limit: u32,
    group: GroupId,
}

/// A place in [`Tally::groups`].
#[derive(Clone, Copy, PartialEq)]
struct GroupId(u32);

impl GroupId {
    const UNKNOWN: GroupId = GroupId(u32::MAX);
}

/// The first line of a case always gets a closer look, which finds its group.
const UNSEEN: Slot = Slot { urls: 0, limit: u32::MAX, group: GroupId::UNKNOWN };

/// Where a case's URLs count besides its group.
enum Credit {
    /// This rule matched, and that one or a default decided.
    Loss(RuleId, Option<RuleId>),
    /// This pair of an old and a new policy does not know the verdict, but surely keeps it.
    UnknownAlike(usize),
    /// The outcome would be another without this rule.
    Sole(RuleId),
}

pub(crate) struct DecisionCounter {
    samples: usize,
    /// Whether to find the WARC files of forbidden fetches where that takes a column of its own.
    reads_warc_column: bool,
    tally: Tally,
    slots: PerCase<Slot>,
    credits: Vec<(CaseId, Credit)>,
}

impl DecisionCounter {
    pub fn new(scope: Scope) -> DecisionCounter {
        DecisionCounter {
            samples: scope.samples,
            reads_warc_column: scope.hosts,
            tally: Tally { sole: Some(Default::default()), ..Tally::default() },
            slots: PerCase::new(),
            credits: Vec::new(),
        }
    }

    pub fn into_tally(mut self) -> Tally {
        self.empty_slots();
        self.tally.sort();
        self.tally
    }

    /// Moves the counts of the cases into the tally.
    fn empty_slots(&mut self) {
        for (case, credit) in self.credits.drain(..) {
            let urls = self.slots.values[case.index()].urls;
            match credit {
                Credit::Loss(rule, winner) => {
                    *self.tally.losses.entry((rule, winner)).or_default() += urls
                }
                Credit::UnknownAlike(pair) => self.tally.add_unknown_alike(pair, urls),
                Credit::Sole(rule) => {
                    *self.tally.sole.get_or_insert_default().entry(rule).or_default() += urls
                }
            }
        }
        for slot in self.slots.values.drain(..).filter(|slot| slot.group != GroupId::UNKNOWN) {
            self.tally.groups[slot.group.0 as usize].all.urls += slot.urls;
        }
    }

    #[cold]
    fn look_closer(&mut self, batch: &Batch, line: usize) {
        let case = batch.cases[line];
        if case == CaseId::MALFORMED {
            self.slots.values[case.index()].limit = 0;
            return;
        }
        if self.slots.values[case.index()].group == GroupId::UNKNOWN {
            self.slots.values[case.index()].group = self.learn(batch.evaluator, case);
        }
        let slot = &mut self.slots.values[case.index()];
        let traffic = &mut self.tally.groups[slot.group.0 as usize].all;
        traffic.offer(batch.url(line), batch.rows.get(line), self.samples);
        slot.limit = traffic.limit(self.samples).min(u32::MAX as usize) as u32;
    }

    /// Finds the group and the credits of a new case.
    fn learn(&mut self, evaluator: &Evaluator, case: CaseId) -> GroupId {
        let hits = evaluator.hits(case);
        let policies = &evaluator.compiled.policies;
        let mut decisions = Vec::with_capacity(policies.len());
        for policy in policies {
            let holding = policy.holding(&hits);
            let decision = policy.decide(&holding);
            if policies.len() == 1 {
                let losers = policy
                    .matching(&holding)
                    .into_iter()
                    .filter(|&rule| Some(rule) != decision.rule);
                self.credits.extend(losers.map(|rule| (case, Credit::Loss(rule, decision.rule))));
                self.credits.extend(
                    policy.sole_rules(&holding, decision).map(|rule| (case, Credit::Sole(rule))),
                );
            }
            decisions.push(decision);
        }
        for (pair, [old, new]) in policies.as_chunks().0.iter().enumerate() {
            if decisions[2 * pair].verdict == Verdict::Unknown
                && old.open_questions(&hits) == new.open_questions(&hits)
            {
                self.credits.push((case, Credit::UnknownAlike(pair)));
            }
        }
        let entry = self.tally.groups.entry(decisions);
        let index = entry.index();
        entry.or_default();
        GroupId(index as u32)
    }
}

impl Aggregate for DecisionCounter {
    fn fields(&self) -> Fields {
        let details = Details::of(self.reads_warc_column.then_some(Detail::Warc));
        Fields { own_verdict: true, details, ..Fields::BASIC }
    }

    fn add(&mut self, batch: &Batch) {
        if self.slots.is_stale(batch.evaluator) {
            self.empty_slots();
        }
        self.slots.fit(batch.evaluator, UNSEEN);
        let compiled = batch.evaluator.compiled;
        let assumes_hop_path =
            compiled.options.hop_path.is_some() && compiled.facts.reads_hop_paths();
        let padding = batch.lines.padding;
        for (line, (span, case)) in batch.lines.spans().zip(batch.cases).enumerate() {
            let slot = &mut self.slots.values[case.index()];
            slot.urls += 1;
            if span.len() <= slot.limit as usize + padding {
                self.look_closer(batch, line);
            }
        }
        for (line, (row, &case)) in batch.rows.iter().zip(batch.cases).enumerate() {
            if case == CaseId::MALFORMED {
                continue;
            }
            let index = self.slots.values[case.index()].group.0 as usize;
            let (decisions, group) =
                self.tally.groups.get_index_mut(index).expect("each case has been looked at");
            let verdict = decisions[0].verdict;
            group.all.add_fields(row);
            // A verdict on a hop path that is only assumed says nothing of how the job is read.
            let is_assumed = || assumes_hop_path && batch.facts.get(row.facts).hop_path.is_none();
            if let Some(own) = row.own_verdict.filter(|_| !is_assumed()) {
                group.judged += 1;
                if own.is_fetched() != verdict.is_fetched() {
                    group.disputed.urls += 1;
                    group.disputed.offer(batch.url(line), Some(row), self.samples);
                }
            }
            if row.is_not_crawled {
                let not_crawled = group.not_crawled.get_or_insert_default();
                not_crawled.urls += 1;
                not_crawled.offer(batch.url(line), Some(row), self.samples);
            }
            if verdict == Verdict::Exclude
                && row.fetched == Some(true)
                && row.requester == Requester::Crawler
                && batch.is_governed
            {
                group.forbidden.urls += 1;
                group.forbidden.add_fields(row);
                group.whereabouts.get_or_insert_default().add(batch, line);
                group.forbidden.offer(batch.url(line), Some(row), self.samples);
            }
        }
    }

    fn merge(&mut self, other: DecisionCounter) {
        // Merging sorts the groups, so no slot may refer to them any longer.
        self.empty_slots();
        self.tally.merge(other.into_tally(), self.samples);
    }
}
