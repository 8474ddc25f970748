//! Counts the URLs whose verdict a change of rules alters, by their status and content type.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::tally::Tally;
use crate::classify::PerCase;
use crate::input::{Detail, Details, Fields};
use crate::policy::Decision;
use crate::scan::aggregate::Aggregate;
use crate::scan::batch::Batch;
use crate::url;

/// By the content type as it was logged, and then by status.
type Counts = HashMap<Box<[u8]>, HashMap<Option<i32>, u64>>;

pub(crate) struct ResponseCounter {
    groups: IndexMap<Vec<Decision>, Counts>,
    /// For each case that has been seen, its place among the groups if its verdict changes.
    places: PerCase<Option<Option<usize>>>,
}

impl ResponseCounter {
    pub fn new() -> ResponseCounter {
        ResponseCounter { groups: IndexMap::new(), places: PerCase::new() }
    }

    /// Gives the groups of a tally of the same records their responses.
    pub fn add_to(self, tally: &mut Tally) {
        for (decisions, by_type) in self.groups {
            let responses = &mut tally.groups[&decisions].responses;
            for (content_type, by_status) in by_type {
                let content_type = url::masked(&url::text(&content_type));
                for (status, urls) in by_status {
                    *responses.entry((status, content_type.clone())).or_default() += urls;
                }
            }
        }
    }
}

impl Aggregate for ResponseCounter {
    fn fields(&self) -> Fields {
        Fields { details: Details::of([Detail::ContentType]), ..Fields::BASIC }
    }

    fn add(&mut self, batch: &Batch) {
        if !batch.layout.has_status && !batch.layout.details.has(Detail::ContentType) {
            return;
        }
        let places = self.places.fit(batch.evaluator, None);
        for record in batch.records() {
            let place = *places[record.case.index()].get_or_insert_with(|| {
                let decisions = batch.evaluator.decisions(record.case);
                let changes =
                    decisions.as_chunks().0.iter().any(|[old, new]| old.verdict != new.verdict);
                changes.then(|| {
                    let entry = self.groups.entry(decisions.to_vec());
                    let place = entry.index();
                    entry.or_default();
                    place
                })
            });
            let Some(place) = place else { continue };
            let content_type = record.detail(Detail::ContentType).unwrap_or_default();
            let by_type = &mut self.groups[place];
            let by_status = match by_type.get_mut(&*content_type) {
                Some(by_status) => by_status,
                None => by_type.entry(content_type.into()).or_default(),
            };
            *by_status.entry(record.status()).or_default() += 1;
        }
    }

    fn merge(&mut self, other: ResponseCounter) {
        for (decisions, by_type) in other.groups {
            let known = self.groups.entry(decisions).or_default();
            for (content_type, by_status) in by_type {
                let known = known.entry(content_type).or_default();
                by_status
                    .into_iter()
                    .for_each(|(status, urls)| *known.entry(status).or_default() += urls);
            }
        }
    }
}
