//! When and where some forbidden fetches were made.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::input::{Detail, Time};
use crate::scan::batch::Batch;
use crate::url;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Whereabouts {
    pub first: Option<Time>,
    /// The fetches by their host, and by the WARC file that holds them.
    pub hosts: HashMap<String, u64>,
    pub warcs: HashMap<String, u64>,
}

impl Whereabouts {
    pub(super) fn add(&mut self, batch: &Batch, line: usize) {
        self.note_time(batch.rows[line].time);
        count(&mut self.hosts, url::server(batch.url(line)), url::host_name);
        if batch.layout.details.has(Detail::Warc)
            && let Some(warc) = batch.detail(line, Detail::Warc)
        {
            count(&mut self.warcs, &warc, |name| url::masked(&url::text(name)));
        }
    }

    fn note_time(&mut self, time: Option<Time>) {
        self.first = self.first.into_iter().chain(time).min();
    }

    pub(super) fn merge(&mut self, other: &Whereabouts) {
        self.note_time(other.first);
        for (own, theirs) in [(&mut self.hosts, &other.hosts), (&mut self.warcs, &other.warcs)] {
            for (name, fetches) in theirs {
                *own.entry(name.clone()).or_default() += fetches;
            }
        }
    }
}

/// What was logged is nearly always its own name, and then needs no copy.
fn count(counts: &mut HashMap<String, u64>, logged: &[u8], name: fn(&[u8]) -> String) {
    match str::from_utf8(logged).ok().and_then(|text| counts.get_mut(text)) {
        Some(fetches) => *fetches += 1,
        None => *counts.entry(name(logged)).or_default() += 1,
    }
}
