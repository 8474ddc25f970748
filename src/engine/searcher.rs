//! One thread's way from lines to match sets: atoms from the DFA, then candidates confirmed.

use std::ops::Range;

use super::Matcher;
use super::confirm::{Caches, Check};
use super::dfa::Dfa;
use super::lanes::{LEAST_BYTES, Lanes};
use super::plan::{Found, REWRITTEN, URL};
use super::{gate, prefixes};
use super::sets::{SetId, Sets};
use crate::pattern::{Answer, Hit, PatternId, View};
use crate::url;

/// In place of a match set: the atoms alone do not settle it.
const UNSETTLED: u32 = u32::MAX;

/// Less text than this is not worth a gate.
const LEAST_GATED: usize = 1 << 12;
/// The batches without the gate after one in which it did not pay.
const GATE_PAUSE: u32 = 100;

/// The lines of a stretch of text, and a set for each.
#[derive(Default)]
pub(crate) struct Lines {
    /// Where each line's newline is.
    pub ends: Vec<u32>,
    /// Each line's [`SetId`].
    pub sets: Vec<u32>,
    /// The most blanks around any line's URL.
    pub padding: usize,
}

impl Lines {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length of the lines with their newlines.
    pub fn text_len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize + 1)
    }

    pub fn span(&self, line: usize) -> Range<usize> {
        line.checked_sub(1).map_or(0, |before| self.ends[before] as usize + 1)
            ..self.ends[line] as usize
    }

    /// Each line's place in the text, without its newline, and its match set.
    pub fn iter(&self) -> impl Iterator<Item = (Range<usize>, SetId)> {
        let mut start = 0;
        self.ends.iter().zip(&self.sets).map(move |(&end, &set)| {
            (std::mem::replace(&mut start, end as usize + 1)..end as usize, SetId(set))
        })
    }
}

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
    dfa: Dfa<'m>,
    lanes: Lanes,
    /// Events in mid-line: the line, and the atoms found.
    inner: Vec<(u32, u32)>,
    /// By set of atoms: the match set, or `UNSETTLED`.
    settled: Vec<u32>,
    readings: Vec<Reading>,
    matches: Sets,
    caches: Caches,
    found: Vec<Found>,
    climbing: prefixes::Scratch,
    gating: Gating,
}

#[derive(Default)]
struct Gating {
    scratch: gate::Scratch,
    /// The lines that the DFA is asked about, and the same side by side with their answers.
    asked: Vec<u32>,
    text: Vec<u8>,
    lines: Lines,
    /// How many batches go by before the gate is tried again.
    pause: u32,
}

impl<'m> Searcher<'m> {
    pub(super) fn new(matcher: &'m Matcher) -> Searcher<'m> {
        Searcher {
            matcher,
            dfa: Dfa::new(&matcher.automaton, matcher.tuning.cache_bytes),
            lanes: Lanes::new(matcher.level),
            inner: Vec::new(),
            settled: Vec::new(),
            readings: Vec::new(),
            matches: Sets::new(),
            caches: Caches::default(),
            found: Vec::new(),
            climbing: prefixes::Scratch::default(),
            gating: Gating::default(),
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
        let bytes = self.matches.bytes() + self.dfa.atoms.bytes() + 64 * self.readings.len();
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
        self.find_atoms(text, lines);
        let mut odd = Vec::new();
        for line in 0..lines.len() {
            let atoms = lines.sets[line];
            lines.sets[line] = match self.settled.get(atoms as usize) {
                Some(&set) if set != UNSETTLED => set,
                _ => self.settle(atoms, &text[lines.span(line)], false).unwrap_or_else(|| {
                    odd.push(line);
                    Sets::EMPTY
                }),
            };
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
                        rewritten.extend((view.rewrite)(&url).bytes())
                    }
                    _ => rewritten.extend(url.bytes()),
                }
                rewritten.push(b'\n');
            }
            let (mut rest, mut odd, mut batch) = (&rewritten[..], odd.iter(), Lines::default());
            while !rest.is_empty() {
                self.find_atoms(rest, &mut batch);
                for ((span, atoms), &line) in batch.iter().zip(&mut odd) {
                    let mut set = self.settle(atoms.0, &rest[span], true).unwrap_or(Sets::VOID);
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

    /// Fills `lines` with a batch of lines and their sets of atoms.
    fn find_atoms(&mut self, text: &[u8], lines: &mut Lines) {
        self.gating.pause = self.gating.pause.saturating_sub(1);
        if text.len() < LEAST_GATED || self.gating.pause > 0 || self.sift(text, lines).is_none() {
            self.walk(text, lines);
        }
        if let Some(prefixes) = &self.matcher.plan.prefixes {
            prefixes.look_up(self.matcher.level, text, &lines.ends, &mut self.climbing, &mut self.found);
            self.add_found(lines);
        }
    }

    fn add_found(&mut self, lines: &mut Lines) {
        for Found { line, atom } in self.found.drain(..) {
            let set = &mut lines.sets[line as usize];
            *set = self.dfa.atoms.with(*set, atom);
        }
    }

    /// Lets the gate answer for the lines that it can. `None` if it cannot serve.
    fn sift(&mut self, text: &[u8], lines: &mut Lines) -> Option<()> {
        let (gate, level) = (self.matcher.gate()?, self.matcher.level);
        let work = gate.sift(level, text, &mut lines.ends, &mut self.gating.scratch, &mut self.found);
        lines.ends.first()?;
        lines.sets.clear();
        lines.sets.resize(lines.len(), self.dfa.atoms.with(Sets::EMPTY, URL));

        let mut gating = std::mem::take(&mut self.gating);
        gating.asked.clear();
        gating.text.clear();
        for Found { line, atom } in self.found.drain(..) {
            let set = &mut lines.sets[line as usize];
            let before = std::mem::replace(set, self.dfa.atoms.with(*set, atom));
            if *set == Sets::VOID && before != Sets::VOID {
                let span = lines.span(line as usize);
                gating.asked.push(line);
                gating.text.extend_from_slice(&text[span.start..=span.end]);
            }
        }
        let (mut rest, mut asked) = (&gating.text[..], gating.asked.iter());
        while !rest.is_empty() {
            self.walk(rest, &mut gating.lines);
            for (&set, &line) in gating.lines.sets.iter().zip(&mut asked) {
                lines.sets[line as usize] = set;
            }
            rest = &rest[gating.lines.text_len()..];
        }
        // The more atoms, the more states, and the slower each step of the DFA.
        let step = 2 + self.matcher.plan.walked.len().min(10_000) / 400;
        if work > step * (lines.text_len() - gating.text.len()) {
            gating.pause = GATE_PAUSE;
        }
        self.gating = gating;
        Some(())
    }

    /// The same by the DFA alone.
    fn walk(&mut self, text: &[u8], lines: &mut Lines) {
        let mut count = 0;
        if self.matcher.tuning.lanes && text.len() >= LEAST_BYTES {
            self.lanes.walk(&self.dfa, text);
            count = self.gather(lines);
        }
        lines.ends.truncate(count);
        if count == 0 {
            let most = if self.matcher.tuning.lanes && text.len() >= LEAST_BYTES { 4 } else { 256 };
            lines.ends.extend(memchr::memchr_iter(b'\n', text).take(most).map(|end| end as u32));
            lines.sets.clear();
        }
        lines.sets.resize(lines.ends.len(), Sets::VOID);
        // These lines met a state that is not built yet.
        for line in 0..lines.len() {
            if lines.sets[line] == Sets::VOID {
                lines.sets[line] = self.dfa.atoms_in(&text[lines.span(line)]);
            }
        }
    }

    /// Sorts the lanes' events into lines, and returns how many lines ended.
    fn gather(&mut self, lines: &mut Lines) -> usize {
        let room = self.lanes.events().map(<[_]>::len).sum::<usize>() + 1;
        lines.ends.resize(room, 0);
        lines.sets.resize(room, 0);
        self.inner.resize(room, (0, 0));
        let (ends, sets, inner) =
            (&mut lines.ends[..room], &mut lines.sets[..room], &mut self.inner[..room]);
        let (table, mut ended, mut found) = (self.dfa.table(), 0, 0);
        for events in self.lanes.events() {
            // Each event is written as both kinds, and kept as one: a branch would be mispredicted.
            for event in events {
                let code = table[event.state as usize];
                (ends[ended], sets[ended]) = (event.position, code >> 1);
                inner[found] = (ended as u32, code >> 1);
                ended += (code & 1) as usize;
                found += (!code & 1) as usize;
            }
        }
        for &(line, atoms) in &inner[..found] {
            sets[line as usize] = self.dfa.atoms.union(sets[line as usize], atoms);
        }
        ended
    }

    /// The match set of a line with these atoms; `None` if the line is not as patterns expect it.
    fn settle(&mut self, atoms: u32, line: &[u8], is_rewritten: bool) -> Option<u32> {
        self.read_atoms_up_to(atoms);
        let Reading { sure, ref candidates, rewritten } = self.readings[atoms as usize];
        if sure == Sets::VOID || (rewritten && !is_rewritten) {
            return None;
        }
        let (url, mut set) = (line.strip_suffix(b"\r").unwrap_or(line), sure);
        for &pattern in candidates {
            let compile = || Box::new(Check::new(&self.matcher.patterns[pattern as usize].expr));
            let check = self.matcher.checks[pattern as usize].get_or_init(compile);
            match check.run(pattern, url, &mut self.caches) {
                Answer::No => {}
                answer => set = self.matches.with(set, Hit::new(pattern, answer == Answer::Yes).0),
            }
        }
        if let Some(hosts) = &self.matcher.hosts {
            hosts.look_up(&self.matcher.patterns, url, &mut self.caches.lower_case, |pattern| {
                set = self.matches.with(set, Hit::new(pattern, true).0);
            });
        }
        Some(set)
    }

    #[inline]
    fn read_atoms_up_to(&mut self, atoms: u32) {
        while self.readings.len() <= atoms as usize {
            self.read_next_atoms();
        }
    }

    fn read_next_atoms(&mut self) {
        let atoms = self.dfa.atoms.get(self.readings.len() as u32);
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
            (reading.sure, reading.candidates) =
                (self.matches.intern(&mut sure), candidates.into());
        }
        let is_settled = reading.sure != Sets::VOID
            && reading.candidates.is_empty()
            && !reading.rewritten
            && self.matcher.hosts.is_none();
        self.settled.push(if is_settled { reading.sure } else { UNSETTLED });
        self.readings.push(reading);
    }
}
