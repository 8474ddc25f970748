//! One thread's way from lines to match sets: their atoms first, then candidates confirmed.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x4, u32x4};

use super::Matcher;
use super::confirm::{Caches, Check, Subject};
use super::finder::Finder;
use super::lines::Lines;
use super::plan::{REWRITTEN, URL};
use super::sets::{SetId, Sets};
use crate::engine::simd::set_bits;
use crate::pattern::{Answer, Hit, PatternId, View};
use crate::url;

/// Added to a set of atoms in place of a match set, if the atoms alone do not settle that.
const UNSETTLED: u32 = 1 << 31;

/// What a set of atoms says about a line.
struct Reading {
    /// The patterns that match for sure, or `VOID` if the line is no URL as it stands.
    sure: u32,
    /// The patterns to confirm.
    candidates: Box<[PatternId]>,
    rewritten: bool,
}

pub(crate) struct Searcher<'m> {
    matcher: &'m Matcher,
    finder: Finder<'m>,
    /// By set of atoms: the match set, or `UNSETTLED`.
    settled: Vec<u32>,
    readings: Vec<Reading>,
    matches: Sets,
    caches: Caches,
    /// A URL's host in lower case.
    host: Vec<u8>,
}

impl<'m> Searcher<'m> {
    pub(super) fn new(matcher: &'m Matcher) -> Searcher<'m> {
        Searcher {
            matcher,
            finder: Finder::new(matcher),
            settled: Vec::new(),
            readings: Vec::new(),
            matches: Sets::new(),
            caches: Caches::default(),
            host: Vec::new(),
        }
    }

    /// The members of a match set, in pattern order.
    pub fn hits(&self, set: SetId) -> &[Hit] {
        bytemuck::cast_slice(self.matches.get(set.0))
    }

    /// One more than the highest set id so far.
    pub fn set_count(&self) -> usize {
        self.matches.len()
    }

    /// Whether the sets have outgrown their budget, so that the owner should take a new searcher.
    pub fn is_full(&self) -> bool {
        let bytes = self.matches.bytes() + self.finder.dfa.atoms.bytes() + 64 * self.readings.len();
        bytes > self.matcher.tuning.cache_bytes / 2
    }

    /// The patterns that match one URL, or `None` if it is malformed.
    pub fn match_url(&mut self, url: &[u8]) -> Option<&[Hit]> {
        let url = url.trim_ascii();
        let mut lines = Lines::default();
        if !url.contains(&b'\n') {
            self.match_lines(&[url, b"\n"].concat(), &mut lines);
        }
        lines.iter().next().filter(|line| line.1 != SetId::MALFORMED).map(|line| self.hits(line.1))
    }

    /// Matches a cache-sized batch of the first lines of `text`, which ends in a newline.
    pub fn match_lines(&mut self, text: &[u8], lines: &mut Lines) {
        self.finder.find(text, lines);
        self.read_new_atoms();
        let settled = &self.settled[..];
        lines.sets.iter_mut().for_each(|set| *set = settled[*set as usize]);
        let mut odd = Vec::new();
        for first in (0..lines.len()).step_by(64) {
            for line in set_bits(unsettled(&lines.sets[first..])).map(|place| first + place) {
                let (atoms, span) = (lines.sets[line] ^ UNSETTLED, lines.span(line));
                lines.sets[line] = self.settle(atoms, text, span, false).unwrap_or_else(|| {
                    odd.push(line);
                    Sets::EMPTY
                });
            }
        }
        let padding =
            |&line: &usize| lines.span(line).len() - text[lines.span(line)].trim_ascii().len();
        lines.padding = odd.iter().map(padding).fold(1, usize::max);
        if !odd.is_empty() {
            self.match_odd_lines(text, lines, &odd);
        }
    }

    /// Matches again the lines that need trimming, decoding or rewriting: once for each view.
    fn match_odd_lines(&mut self, text: &[u8], lines: &mut Lines, odd: &[usize]) {
        let views = if self.matcher.views.is_empty() { &[None] } else { &self.matcher.views[..] };
        for &view in views {
            let mut rewritten = Vec::new();
            for &line in odd {
                let url = url::decoded(&text[lines.span(line)]);
                match view {
                    Some(view) if url::is_url(&url) => {
                        rewritten.extend_from_slice((view.rewrite)(&url).as_bytes())
                    }
                    _ => rewritten.extend_from_slice(url.as_bytes()),
                }
                rewritten.push(b'\n');
            }
            let (mut rest, mut odd, mut batch) = (&rewritten[..], odd.iter(), Lines::default());
            while !rest.is_empty() {
                self.finder.find(rest, &mut batch);
                self.read_new_atoms();
                for ((span, atoms), &line) in batch.iter().zip(&mut odd) {
                    let mut set = self.settle(atoms.0, rest, span, true).unwrap_or(Sets::VOID);
                    if views.len() > 1 && set != Sets::VOID {
                        set = self.only_of_view(set, view);
                    }
                    lines.sets[line] = self.matches.union(lines.sets[line], set);
                }
                rest = &rest[batch.text_len()..];
            }
        }
    }

    fn only_of_view(&mut self, set: u32, view: Option<&View>) -> u32 {
        let in_view = |hit: &&Hit| self.matcher.patterns[hit.pattern() as usize].view == view;
        let mut hits = self.hits(SetId(set)).iter().filter(in_view).map(|hit| hit.0).collect();
        self.matches.intern(&mut hits)
    }

    /// The match set of a line with these atoms; `None` if the line is not as patterns expect it.
    fn settle(
        &mut self,
        atoms: u32,
        text: &[u8],
        line: Range<usize>,
        is_rewritten: bool,
    ) -> Option<u32> {
        let Reading { sure, ref candidates, rewritten } = self.readings[atoms as usize];
        if sure == Sets::VOID || (rewritten && !is_rewritten) {
            return None;
        }
        let len = line.len() - usize::from(text[line.clone()].ends_with(b"\r"));
        let (subject, mut set) = (Subject { text: &text[line.start..], len }, sure);
        for &pattern in candidates {
            let compile = || Box::new(Check::new(&self.matcher.patterns[pattern as usize].expr));
            let check = self.matcher.checks[pattern as usize].get_or_init(compile);
            match dispatch!(self.matcher.level, simd => check.run(simd, pattern, subject, &mut self.caches))
            {
                Answer::No => {}
                answer => set = self.matches.with(set, Hit::new(pattern, answer == Answer::Yes).0),
            }
        }
        if let Some(hosts) = &self.matcher.hosts {
            hosts.look_up(&self.matcher.patterns, subject.url(), &mut self.host, |pattern| {
                set = self.matches.with(set, Hit::new(pattern, true).0);
            });
        }
        Some(set)
    }

    fn read_new_atoms(&mut self) {
        while self.readings.len() < self.finder.dfa.atoms.len() {
            self.read_next_atoms();
        }
    }

    fn read_next_atoms(&mut self) {
        let atoms = self.finder.dfa.atoms.get(self.readings.len() as u32);
        let mut reading = Reading {
            sure: Sets::VOID,
            candidates: Box::new([]),
            rewritten: atoms.contains(&REWRITTEN),
        };
        if atoms.first() == Some(&URL) {
            let (mut sure, mut candidates) = (Vec::new(), Vec::new());
            for need in self.matcher.plan.candidates(atoms) {
                if need.exact {
                    sure.push(Hit::new(need.pattern, true).0);
                } else {
                    candidates.push(need.pattern);
                }
            }
            candidates.sort_unstable();
            candidates.dedup();
            (reading.sure, reading.candidates) =
                (self.matches.intern(&mut sure), candidates.into());
        }
        let is_settled = reading.sure != Sets::VOID
            && reading.candidates.is_empty()
            && !reading.rewritten
            && self.matcher.hosts.is_none();
        self.settled.push(if is_settled {
            reading.sure
        } else {
            UNSETTLED | self.readings.len() as u32
        });
        self.readings.push(reading);
    }
}

/// A bit for each of the first 64 sets that is unsettled.
fn unsettled(sets: &[u32]) -> u64 {
    let (fours, rest) = sets[..sets.len().min(64)].as_chunks::<4>();
    let last = rest.iter().rev().fold(0, |mask, &set| mask << 1 | u64::from(set >= UNSETTLED));
    dispatch!(Level::baseline(), simd => fours.iter().rev().fold(last, |mask, four| {
        mask << 4 | u32x4::from_slice(simd, four).bitcast::<i32x4<_>>().simd_lt(0).to_bitmask()
    }))
}
