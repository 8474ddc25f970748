//! Brings a saved run of version 1 up to date. That version masked only passwords, kept malformed records,
//! and left the politeness to the dialect.

use std::sync::Arc;

use super::Run;
use super::run::Job;
use crate::dialects::Rule;
use crate::input::Flaw;
use crate::scan::{Tally, Traffic};
use crate::url::{host_name, masked, masked_rule, masked_url};

impl Run {
    pub(super) fn migrate_from_first_version(&mut self) {
        for book in self.books.iter_mut().map(Arc::make_mut) {
            // It did not say which rules are regexes. That reading keeps `sid=[0-9]+` whole.
            let mask =
                |rule: Rule| Rule { pattern: masked_rule(&rule.pattern, true).into(), ..rule };
            book.rules = book.rules.rows().map(mask).collect();
            book.notes.iter_mut().for_each(|note| *note = masked(note));
        }
        self.filters.base.iter_mut().for_each(mask);
        for record in &mut self.accounts.malformed_records {
            record.cause = Flaw::NotUrl;
            record.text = record.cause.words().to_owned();
        }
        let has_masked_rule = self.books[0].rules.rows().any(|rule| rule.pattern.contains("***"));
        match &mut self.job {
            Job::Audit { findings, tally, .. } => {
                mask_tally(Arc::make_mut(tally));
                let findings = findings.iter_mut().filter(|_| has_masked_rule).map(Arc::make_mut);
                for finding in findings.flat_map(|all| all.proved.values_mut()) {
                    finding.example.iter_mut().chain(&mut finding.lost_example).for_each(mask);
                }
            }
            Job::Diff { facts, tally, .. } => {
                mask_tally(tally);
                facts.mask();
            }
            Job::Plan { facts, census } => {
                census.rename_hosts(|host| host_name(host.as_bytes()));
                facts.politeness = self.books[0].dialect.politeness();
            }
        }
    }
}

fn mask(url: &mut String) {
    *url = masked_url(url).into_owned();
}

fn mask_tally(tally: &mut Tally) {
    for group in tally.groups.values_mut() {
        mask_samples(&mut group.all);
        mask_samples(&mut group.forbidden);
        for (host, urls) in std::mem::take(&mut group.hosts) {
            *group.hosts.entry(host_name(host.as_bytes())).or_default() += urls;
        }
    }
}

/// Masking can change their order, and make two of them one.
fn mask_samples(traffic: &mut Traffic) {
    let mut samples = std::mem::take(&mut traffic.samples);
    samples.iter_mut().for_each(|sample| mask(&mut sample.url));
    traffic.merge(&Traffic { samples, ..Traffic::default() }, usize::MAX);
}
