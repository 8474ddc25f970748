//! Watches for records that break what the rules take for granted.

use super::batch::Batch;
use super::piece::Piece;
use crate::dialects::{MissedHosts, Premises, Sites};
use crate::input::Layout;
use crate::url;

pub(super) struct PremiseChecker<'p> {
    premises: &'p Premises,
    /// Whether some URL has been on one of the rules' sites, or none needs to be.
    has_seen_site: bool,
}

impl<'p> PremiseChecker<'p> {
    pub fn new(premises: &'p Premises) -> PremiseChecker<'p> {
        PremiseChecker { premises, has_seen_site: premises.sites.hosts.is_empty() }
    }

    pub fn check(&mut self, batch: &Batch, layout: Layout, piece: &mut Piece) {
        if let Some(open) = self.premises.open_option
            && layout.crawler == Some(open.crawler)
            && piece.question.is_none()
        {
            let concerned = batch.records().find(|record| (open.concerns)(record.url()));
            piece.question = concerned.map(|record| (record.line_number(), open.question));
        }
        if !self.has_seen_site {
            self.has_seen_site =
                look_for_site(batch, &self.premises.sites, &mut piece.accounts.missed_hosts);
        }
        if self.premises.sites.has_unnamed {
            note_hosts(batch, &mut piece.hosts);
        }
    }
}

/// Whether some URL is on one of the sites. If none is, `missed` gets the first host by the alphabet.
fn look_for_site(batch: &Batch, sites: &Sites, missed: &mut Option<MissedHosts>) -> bool {
    let mut last_server = None;
    for record in batch.records() {
        let server = url::server(record.url());
        if last_server.replace(server) == Some(server) {
            continue;
        } else if sites.has_host_of(record.url()) {
            *missed = None;
            return true;
        }
        let found = url::host_name(server);
        if missed.as_ref().is_none_or(|missed| found < missed.found) {
            *missed = Some(sites.missed(found));
        }
    }
    false
}

fn note_hosts(batch: &Batch, hosts: &mut Vec<(u32, String)>) {
    for record in batch.records() {
        let url = record.url();
        let is_on_server = url.starts_with(b"http") || url::is_on_server(url);
        let Some(range) = url::authority(url).filter(|_| is_on_server) else { continue };
        let authority = &url[range];
        let is_known = hosts
            .iter()
            .any(|(_, host)| host.as_bytes().eq_ignore_ascii_case(url::host(authority)));
        if hosts.len() < 2 && !is_known {
            hosts.push((record.line_number(), url::host_name(authority)));
        }
    }
}
