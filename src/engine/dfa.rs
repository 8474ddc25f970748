//! The shared DFA, built from the atoms' NFA one transition at a time.
//!
//! It reads whole logs: a newline ends one URL and starts the next. A state holds only what is still
//! undecided, and reports the atoms that end in it as an *event*, so found atoms multiply nothing.
//! The NFA states where a search starts are active everywhere, and are left out of every state's key.

use mmap_rs::{MmapFlags, MmapMut, MmapOptions};
use regex_automata::nfa::thompson::{NFA, State as NfaState};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;

use super::plan::AtomId;
use super::sets::{Interner, Sets};
use crate::pattern::{Expr, shared_nfa};

/// The offset of a row in the table. It is odd if entering the state is an event.
pub(super) type State = u32;

/// Where each transition that is not built yet leads. It lasts to the end of the line.
pub(super) const UNBUILT: State = 0;

/// First in the key of a state that follows a newline; the ended line's last atoms come second.
const LINE_START: u32 = u32::MAX;

/// What all threads share.
pub(super) struct Automaton {
    nfa: NFA,
    /// The atom of each of the NFA's patterns.
    ids: Vec<AtomId>,
    /// Each byte's place in a row. Place 0 holds the state's event; control bytes share a place.
    pub columns: [u8; 256],
    stride: usize,
    /// By column, the NFA states that a search starting at this byte reaches.
    started: Vec<Vec<u32>>,
    /// The atoms that need nothing but the end of the line.
    at_any_end: Vec<u32>,
}

impl Automaton {
    pub fn new(atoms: &[(AtomId, Expr)]) -> Automaton {
        let (nfa, mut byte_sets) = shared_nfa(atoms.iter().map(|(_, atom)| atom));
        let ids = atoms.iter().map(|(id, _)| *id).collect();
        byte_sets.insert(vec![(b'\n', b'\n')]);
        let mut kinds = Interner::default();
        let columns: [u8; 256] = std::array::from_fn(|byte| {
            let holds =
                |set: &Vec<(u8, u8)>| set.iter().any(|r| (r.0..=r.1).contains(&(byte as u8)));
            let sets = (0..).zip(&byte_sets).filter(|(_, set)| holds(set));
            1 + kinds.intern(&sets.map(|(n, _)| n).collect::<Vec<_>>()) as u8
        });
        let (mut walk, root) = (Walk::new(&nfa), [nfa.start_anchored().as_u32()]);
        let mut started = vec![Vec::new(); kinds.len() + 1];
        for (byte, &column) in (0..=255).zip(&columns) {
            if !columns[..byte as usize].contains(&column) {
                walk.run(&nfa, &root, Place::Inside, Some(byte));
                started[column as usize] = walk.reached.clone();
            }
        }
        walk.run(&nfa, &root, Place::End, None);
        // One more cell than a row needs, so that it can start at an odd offset.
        let stride = (kinds.len() + 2).next_multiple_of(2);
        Automaton { nfa, ids, columns, stride, started, at_any_end: walk.atoms }
    }
}

/// One thread's states.
pub(super) struct Dfa<'a> {
    pub automaton: &'a Automaton,
    /// Every cell after a row's first is `UNBUILT` or the offset of a row.
    table: MmapMut,
    keys: Interner,
    states: Vec<State>,
    /// The states that follow a newline. They differ in their event alone.
    line_starts: Vec<State>,
    walk: Walk,
    /// The sets of atoms that events and lines refer to.
    pub atoms: Sets,
}

impl<'a> Dfa<'a> {
    pub fn new(automaton: &'a Automaton, cache_bytes: usize) -> Dfa<'a> {
        let size = cache_bytes
            .clamp(32 * automaton.stride, 1 << 31)
            .next_multiple_of(MmapOptions::page_size());
        let map = |flags| MmapOptions::new(size)?.with_flags(flags).map_mut();
        // Huge pages keep the table within the TLB's reach, where the kernel has them.
        let table = map(MmapFlags::TRANSPARENT_HUGE_PAGES).or_else(|_| map(MmapFlags::empty()));
        let table = table.unwrap_or_else(|_| {
            std::alloc::handle_alloc_error(std::alloc::Layout::new::<[u8; 1 << 20]>())
        });
        let (walk, atoms) = (Walk::new(&automaton.nfa), Sets::new());
        let mut dfa = Dfa {
            automaton,
            table,
            keys: Interner::default(),
            states: Vec::new(),
            line_starts: Vec::new(),
            walk,
            atoms,
        };
        dfa.flush();
        dfa
    }

    pub fn table(&self) -> &[State] {
        bytemuck::cast_slice(&self.table[..])
    }

    fn table_mut(&mut self) -> &mut [State] {
        bytemuck::cast_slice_mut(&mut self.table[..])
    }

    /// The state at the start of a line, which is also where a newline leads until that is built.
    pub fn start(&self) -> State {
        self.automaton.stride as State + 1
    }

    /// Forgets every state.
    pub fn flush(&mut self) {
        let used = self.states.len() * self.automaton.stride;
        self.table_mut()[..used].fill(UNBUILT);
        (self.keys, self.states, self.line_starts) = Default::default();
        self.state(&[LINE_START]);
        self.state(&[LINE_START, Sets::VOID]);
    }

    /// The atoms in one line, without its newline. Builds the states that it lacks.
    pub fn atoms_in(&mut self, line: &[u8]) -> u32 {
        let (mut state, mut found) = (self.start(), Sets::EMPTY);
        let columns = &self.automaton.columns;
        let mut table = self.table();
        for &byte in line.iter().chain(b"\n") {
            let next = table[state as usize + columns[byte as usize] as usize];
            if next != UNBUILT && next & 1 == 0 {
                state = next;
                continue;
            }
            state = if next == UNBUILT || next == self.start() {
                self.build(state, byte)
            } else {
                next
            };
            if state & 1 == 1 {
                found = self.atoms.union(found, self.table()[state as usize] >> 1);
            }
            table = self.table();
        }
        found
    }

    #[cold]
    fn build(&mut self, mut from: State, byte: u8) -> State {
        let Automaton { nfa, columns, stride, started, at_any_end, .. } = self.automaton;
        let column = columns[byte as usize] as usize;
        if 4 * stride * (self.states.len() + 1) + self.keys.bytes() > self.table.len() {
            let key = self.keys.get(from / *stride as u32).to_vec();
            self.flush();
            from = self.state(&key);
        }
        let (key, root) = (self.keys.get(from / *stride as u32), [nfa.start_anchored().as_u32()]);
        let at_start = key.first() == Some(&LINE_START);
        let to = if byte == b'\n' {
            self.walk.run(nfa, if at_start { &[] } else { key }, Place::End, None);
            self.walk.atoms.extend(at_any_end);
            let atoms = self.walked_atoms();
            self.state(&[LINE_START, atoms])
        } else {
            let (threads, place) =
                if at_start { (&root[..], Place::Start) } else { (key, Place::Inside) };
            self.walk.run(nfa, threads, place, Some(byte));
            let mut key = std::mem::take(&mut self.walk.reached);
            key.extend(&started[column]);
            key.sort_unstable();
            key.dedup();
            let to = self.state(&key);
            self.walk.reached = key;
            to
        };
        let table: &mut [State] = bytemuck::cast_slice_mut(&mut self.table[..]);
        for &row in if at_start { &self.line_starts[..] } else { std::slice::from_ref(&from) } {
            table[row as usize + column] = to;
        }
        to
    }

    /// The set of the atoms that the last walk met.
    fn walked_atoms(&mut self) -> u32 {
        self.walk.atoms.iter_mut().for_each(|atom| *atom = self.automaton.ids[*atom as usize]);
        self.atoms.intern(&mut self.walk.atoms)
    }

    /// The state with this key. Its event is a set of atoms, shifted, over a bit for "line ended".
    fn state(&mut self, key: &[u32]) -> State {
        let index = self.keys.intern(key) as usize;
        if let Some(&known) = self.states.get(index) {
            return known;
        }
        let event = match key {
            [LINE_START] => None,
            [LINE_START, atoms] => Some(atoms << 1 | 1),
            threads => {
                self.walk.run(&self.automaton.nfa, threads, Place::Inside, None);
                (!self.walk.atoms.is_empty()).then(|| self.walked_atoms() << 1)
            }
        };
        let state = index * self.automaton.stride + usize::from(event.is_some());
        self.table_mut()[state] = event.unwrap_or(0);
        self.states.push(state as State);
        let (newline, start) = (self.automaton.columns[b'\n' as usize] as usize, self.start());
        self.table_mut()[state + newline] = start;
        if let [LINE_START, _] = key {
            self.line_starts.push(state as State);
            let (start, cells) = (self.start() as usize, self.automaton.stride - 2);
            self.table_mut().copy_within(start + 1..=start + cells, state + 1);
        }
        state as State
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Start,
    Inside,
    End,
}

/// Follows an NFA's empty transitions.
struct Walk {
    /// For each NFA state, the last run that visited it.
    visited: Vec<u32>,
    runs: u32,
    stack: Vec<StateID>,
    /// The NFA states that the byte leads to.
    reached: Vec<u32>,
    /// The atoms that match before the byte.
    atoms: Vec<u32>,
}

impl Walk {
    fn new(nfa: &NFA) -> Walk {
        let visited = vec![0; nfa.states().len()];
        Walk { visited, runs: 0, stack: Vec::new(), reached: Vec::new(), atoms: Vec::new() }
    }

    fn run(&mut self, nfa: &NFA, threads: &[u32], place: Place, byte: Option<u8>) {
        if self.runs == u32::MAX {
            *self = Walk::new(nfa);
        }
        self.runs += 1;
        self.reached.clear();
        self.atoms.clear();
        self.stack.extend(threads.iter().map(|&id| StateID::new_unchecked(id as usize)));
        while let Some(id) = self.stack.pop() {
            if std::mem::replace(&mut self.visited[id.as_usize()], self.runs) == self.runs {
                continue;
            }
            let mut reach = |next: Option<StateID>| self.reached.extend(next.map(|id| id.as_u32()));
            match nfa.state(id) {
                NfaState::ByteRange { trans } => {
                    reach(byte.filter(|&b| trans.matches_byte(b)).map(|_| trans.next))
                }
                NfaState::Sparse(sparse) => reach(byte.and_then(|b| sparse.matches_byte(b))),
                NfaState::Union { alternates } => self.stack.extend(alternates),
                NfaState::BinaryUnion { alt1, alt2 } => self.stack.extend([alt1, alt2]),
                NfaState::Look { look: Look::Start, next } if place == Place::Start => {
                    self.stack.push(*next)
                }
                NfaState::Look { look: Look::End, next } if place == Place::End => {
                    self.stack.push(*next)
                }
                NfaState::Match { pattern_id } => self.atoms.push(pattern_id.as_u32()),
                _ => {}
            }
        }
    }
}
