//! One thread's way from lines to sets of atoms: by the gate, the prefix table and the DFA.

use super::dfa::Dfa;
use super::gate::{self, Gate};
use super::lanes::{LEAST_BYTES, Lanes};
use super::lines::Lines;
use super::pile::Pile;
use super::plan::{ASK, Found, URL};
use super::sets::Sets;
use super::{Matcher, prefixes};

/// Less text than this is not worth the gate, and less than that says nothing about whether it pays.
const LEAST_GATED: usize = 512;
const LEAST_JUDGED: usize = 1 << 14;
/// The batches without the gate after one in which it did not pay.
const GATE_PAUSE: u32 = 100;

pub(super) struct Finder<'m> {
    matcher: &'m Matcher,
    pub dfa: Dfa<'m>,
    lanes: Lanes,
    /// Events in mid-line: the line, and the atoms found.
    inner: Vec<(u32, u32)>,
    prefixes: Pile<Found>,
    climbing: prefixes::Scratch,
    /// Taken while it is in use.
    gating: Option<Box<Gating>>,
}

#[derive(Default)]
struct Gating {
    sample: gate::Sample,
    scratch: gate::Scratch,
    found: Pile<Found>,
    /// The lines that the DFA is asked about, and the same side by side with their answers.
    asked: Vec<u32>,
    text: Vec<u8>,
    lines: Lines,
    /// How many batches go by before the gate is tried again.
    pause: u32,
}

impl<'m> Finder<'m> {
    pub fn new(matcher: &'m Matcher) -> Finder<'m> {
        Finder {
            matcher,
            dfa: Dfa::new(&matcher.automaton, matcher.tuning.cache_bytes),
            lanes: Lanes::new(matcher.level),
            inner: Vec::new(),
            prefixes: Pile::default(),
            climbing: prefixes::Scratch::default(),
            gating: None,
        }
    }

    /// Fills `lines` with a batch of the first lines of `text`, and their sets of atoms.
    pub fn find(&mut self, text: &[u8], lines: &mut Lines) {
        if text.len() >= LEAST_GATED {
            let mut gating = self.gating.take().unwrap_or_default();
            let sifted = self.sift(&mut gating, text, lines);
            self.gating = Some(gating);
            if sifted.is_some() {
                return;
            }
        }
        self.walk(text, lines);
        self.add_prefixes(text, lines);
    }

    /// Lets the gate answer for the lines that it can. `None` if it cannot serve.
    fn sift(&mut self, gating: &mut Gating, text: &[u8], lines: &mut Lines) -> Option<()> {
        gating.pause = gating.pause.saturating_sub(1);
        let gate = (gating.pause == 0).then(|| self.matcher.gate(text, &mut gating.sample))??;
        let work = gate.sift(
            self.matcher.level,
            text,
            &mut lines.ends,
            &mut gating.scratch,
            &mut gating.found,
        );
        gating.pause = if work.is_none() { GATE_PAUSE } else { 0 };
        let work = work.filter(|_| !lines.ends.is_empty())?;
        lines.sets.clear();
        lines.sets.resize(lines.len(), self.dfa.atoms.with(Sets::EMPTY, URL));
        self.add_prefixes(text, lines);
        self.add_reports(gate, gating, text, lines);

        let (mut rest, mut asked) = (&gating.text[..], gating.asked.iter());
        while !rest.is_empty() {
            self.walk(rest, &mut gating.lines);
            self.add_prefixes(rest, &mut gating.lines);
            for (&set, &line) in gating.lines.sets.iter().zip(&mut asked) {
                lines.sets[line as usize] = set;
            }
            rest = &rest[gating.lines.text_len()..];
        }
        // The more atoms, the more states, and the more cycles each step of the DFA takes.
        let step = 3 + self.matcher.plan.walked.len().min(10_000) / 200;
        if lines.text_len() >= LEAST_JUDGED && work > step * (lines.text_len() - gating.text.len())
        {
            gating.pause = GATE_PAUSE;
        }
        Some(())
    }

    /// Adds the atoms that the gate found, and sets aside the lines that it asks about.
    fn add_reports(&mut self, gate: &Gate, gating: &mut Gating, text: &[u8], lines: &mut Lines) {
        let (plan, atoms) = (&self.matcher.plan, &mut self.dfa.atoms);
        gating.asked.clear();
        gating.text.clear();
        for (index, &Found { line, atom }) in gating.found.iter().enumerate() {
            expect(atoms, gating.found.get(index + AHEAD), &lines.sets);
            let before = lines.sets[line as usize];
            lines.sets[line as usize] = atoms.with_some(before, atom, |known| {
                gate.atoms(&atom)
                    .iter()
                    .copied()
                    .filter(|&atom| plan.matters(atom, known))
                    .collect()
            });
            if atom == ASK && before != Sets::VOID {
                let span = lines.span(line as usize);
                gating.asked.push(line);
                gating.text.extend_from_slice(&text[span.start..=span.end]);
            }
        }
    }

    fn add_prefixes(&mut self, text: &[u8], lines: &mut Lines) {
        let Some(table) = &self.matcher.plan.prefixes else { return };
        table.look_up(
            self.matcher.level,
            text,
            &lines.ends,
            &mut self.climbing,
            self.prefixes.clear(),
        );
        for (index, &Found { line, atom }) in self.prefixes.iter().enumerate() {
            expect(&self.dfa.atoms, self.prefixes.get(index + AHEAD), &lines.sets);
            let set = &mut lines.sets[line as usize];
            *set = self.dfa.atoms.with(*set, atom);
        }
    }

    /// Fills `lines` by the DFA.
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
}

/// How many atoms ahead the cache is warmed.
const AHEAD: usize = 16;

#[inline(always)]
fn expect(atoms: &Sets, found: Option<&Found>, sets: &[u32]) {
    if let Some(found) = found.filter(|_| atoms.is_large()) {
        atoms.expect(sets[found.line as usize], found.atom);
    }
}
