//! The shared DFA, built from the atoms' NFA one transition at a time.
//!
//! It reads whole logs: a newline ends one URL and starts the next. A state holds only what is still
//! undecided. It reports the atoms that end in it as an *event* and then forgets them, so atoms that
//! have been found do not multiply the states.
//!
//! With the atom `ab`, the line `x:aab\n` goes like this:
//!
//! | Byte | What is undecided after it | Event |
//! |---|---|---|
//! | `x`, `:` | whether the line is a URL | |
//! | `a`, `a` | that, and whether `b` follows | |
//! | `b` | whether the line is a URL | the atom `ab` |
//! | `\n` | nothing | the atom [`AtomId::URL`], and the line's end |
//!
//! regex-automata's lazy DFA reports overlapping matches one call at a time, and keeps its table to
//! itself, so [`lanes`] could not walk it. The `compare` benchmark measures the difference.

mod closure;
mod lanes;
mod reader;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use regex_automata::nfa::thompson::NFA;

use self::closure::{Closure, Place};
pub(crate) use self::lanes::BATCH_BYTES;
pub(super) use self::reader::DfaReader;
use super::atom::AtomId;
use super::sets::{Interner, SetId, Sets};
use crate::pattern::{Expr, shared_nfa};
use crate::store::Zeroed;

/// The atoms of a line. It is void while they are not known.
pub(super) type AtomSet = SetId<AtomId>;

/// The offset of a state's row in the table. It is odd if entering the state is an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct StateId(u32);

impl StateId {
    /// Where each transition that is not built yet leads. It lasts to the end of the line.
    const UNBUILT: StateId = StateId(0);

    fn has_event(self) -> bool {
        self.0 & 1 == 1
    }

    fn offset(self) -> usize {
        self.0 as usize
    }
}

/// What the first cell of a row holds: a set of atoms, over a bit that says whether a line has ended.
#[derive(Clone, Copy)]
struct Event(u32);

impl Event {
    fn new(atoms: AtomSet, ends_line: bool) -> Event {
        Event(atoms.0 << 1 | u32::from(ends_line))
    }

    #[inline(always)]
    fn of(state: StateId, table: &[u32]) -> Event {
        debug_assert!(state.has_event());
        Event(table[state.offset()])
    }

    fn atoms(self) -> AtomSet {
        AtomSet::new(self.0 >> 1)
    }

    fn ends_line(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A state's key is its NFA states. That of a state after a newline is this mark, which is no NFA
/// state, and then the set of the atoms with which the last line ended.
const LINE_START: u32 = u32::MAX;
/// The fewest bytes for each cell of a row: room for the fixed states and a few more.
const LEAST_BYTES_A_CELL: usize = 32;
/// An offset must fit a [`StateId`].
const MOST_BYTES: usize = 1 << 31;

/// What all threads share.
pub(super) struct Automaton {
    nfa: NFA,
    /// The atom of each of the NFA's patterns.
    atoms: Vec<AtomId>,
    /// Each byte's place in a row. Place 0 holds the event, and bytes that no atom tells apart share one.
    columns: [u8; 256],
    /// The cells from one row to the next.
    stride: usize,
    /// By column, the NFA states that a search starting at this byte reaches.
    ///
    /// A search starts at every byte, so the start itself is left out of every state's key.
    started: Vec<Vec<u32>>,
    /// The NFA's patterns that need nothing but the end of the line.
    at_any_end: Vec<u32>,
}

impl Automaton {
    pub fn new(atoms: &[(AtomId, Expr)]) -> Automaton {
        let (nfa, mut byte_sets) = shared_nfa(atoms.iter().map(|(_, atom)| atom));
        byte_sets.insert(vec![(b'\n', b'\n')]);
        // Two bytes are of one kind if they are in the same sets.
        let mut kinds = Interner::default();
        let columns: [u8; 256] = std::array::from_fn(|byte| {
            let holds = |set: &Vec<(u8, u8)>| {
                set.iter().any(|&(low, high)| (low..=high).contains(&(byte as u8)))
            };
            let sets: Vec<_> = (0..)
                .zip(&byte_sets)
                .filter(|(_, set)| holds(set))
                .map(|(number, _)| number)
                .collect();
            1 + kinds.intern(&sets) as u8
        });
        debug_assert!(kinds.len() < 255, "control bytes share a column, so the rest fit a byte");

        let root = [nfa.start_anchored().as_u32()];
        let mut closure = Closure::new(&nfa);
        let mut started = vec![Vec::new(); kinds.len() + 1];
        for (byte, &column) in (0..=255).zip(&columns) {
            if !columns[..byte as usize].contains(&column) {
                closure.run(&nfa, &root, Place::Inside, Some(byte));
                started[column as usize] = closure.reached.clone();
            }
        }
        closure.run(&nfa, &root, Place::End, None);
        // One more cell than a row needs, so that it can start at an odd offset.
        let stride = (kinds.len() + 2).next_multiple_of(2);
        let atoms = atoms.iter().map(|(id, _)| *id).collect();
        Automaton { nfa, atoms, columns, stride, started, at_any_end: closure.matched }
    }
}

/// One thread's states.
struct Dfa {
    automaton: Arc<Automaton>,
    /// Every cell after a row's first holds the id of a state whose row lies within the table.
    table: Zeroed<u32>,
    keys: Interner,
    /// By the number of its key.
    states: Vec<StateId>,
    /// The states that follow a newline. They differ in their event alone.
    line_starts: Vec<StateId>,
    closure: Closure,
    /// The sets of atoms that events and lines refer to. They outlast the states.
    pub atom_sets: Sets<AtomId>,
}

impl Dfa {
    pub fn new(automaton: Arc<Automaton>, cache_bytes: usize) -> Dfa {
        let size = cache_bytes.clamp(LEAST_BYTES_A_CELL * automaton.stride, MOST_BYTES);
        let table = Zeroed::new(size / size_of::<u32>());
        let mut dfa = Dfa {
            closure: Closure::new(&automaton.nfa),
            automaton,
            table,
            keys: Interner::default(),
            states: Vec::new(),
            line_starts: Vec::new(),
            atom_sets: Sets::new(),
        };
        dfa.forget_states();
        dfa
    }

    fn table(&self) -> &[u32] {
        &self.table
    }

    /// The state at the start of a line, which is also where a newline leads until that is built.
    fn start(&self) -> StateId {
        StateId(self.automaton.stride as u32 + 1)
    }

    fn forget_states(&mut self) {
        let used = self.states.len() * self.automaton.stride;
        self.table[..used].fill(StateId::UNBUILT.0);
        self.keys = Interner::default();
        self.states.clear();
        self.line_starts.clear();
        let unbuilt = self.state(&[LINE_START]);
        let start = self.state(&[LINE_START, AtomSet::VOID.0]);
        debug_assert_eq!([unbuilt, start], [StateId::UNBUILT, self.start()]);
    }

    /// The atoms in one line, which ends in its newline. Builds the states that it lacks.
    pub fn atoms_in(&mut self, mut line: &[u8]) -> AtomSet {
        debug_assert_eq!(line.iter().position(|&byte| byte == b'\n'), Some(line.len() - 1));
        let mut state = self.start();
        let mut found = AtomSet::EMPTY;
        loop {
            let (read, from, to) = self.run_to_event(state, line);
            let is_built = to != StateId::UNBUILT && to != self.start();
            state = if is_built { to } else { self.build(from, line[read - 1]) };
            line = &line[read..];
            if state.has_event() {
                let event = Event::of(state, self.table());
                found = self.atom_sets.union(found, event.atoms());
                if event.ends_line() {
                    return found;
                }
            }
        }
    }

    /// Reads up to a transition that is an event or is not built. Returns the bytes read, and its two states.
    #[inline(always)]
    fn run_to_event(&self, mut state: StateId, line: &[u8]) -> (usize, StateId, StateId) {
        let columns = &self.automaton.columns;
        let table = self.table();
        for (at, &byte) in line.iter().enumerate() {
            // With the column added to the table's address first, only the load waits for the last state.
            let column = &table[usize::from(columns[usize::from(byte)])..];
            let next = StateId(column[state.offset()]);
            if next == StateId::UNBUILT || next.has_event() {
                return (at + 1, state, next);
            }
            state = next;
        }
        unreachable!("a newline is always an event")
    }

    #[cold]
    fn build(&mut self, mut from: StateId, byte: u8) -> StateId {
        let stride = self.automaton.stride;
        let number = |state: StateId| state.0 / stride as u32;
        if size_of::<u32>() * stride * (self.states.len() + 1) + self.keys.bytes()
            > size_of_val(self.table())
        {
            let key = self.keys.get(number(from)).to_vec();
            self.forget_states();
            from = self.state(&key);
        }
        let Automaton { nfa, columns, started, at_any_end, .. } = &*self.automaton;
        let column = usize::from(columns[usize::from(byte)]);
        let key = self.keys.get(number(from));
        let at_start = key.first() == Some(&LINE_START);
        let to = if byte == b'\n' {
            self.closure.run(nfa, if at_start { &[] } else { key }, Place::End, None);
            self.closure.matched.extend(at_any_end);
            let atoms = self.matched_atoms();
            self.state(&[LINE_START, atoms.0])
        } else {
            if at_start {
                self.closure.run(nfa, &[nfa.start_anchored().as_u32()], Place::Start, Some(byte));
            } else {
                self.closure.run(nfa, key, Place::Inside, Some(byte));
            }
            let mut key = std::mem::take(&mut self.closure.reached);
            key.extend(&started[column]);
            key.sort_unstable();
            key.dedup();
            let to = self.state(&key);
            self.closure.reached = key;
            to
        };
        let table = &mut *self.table;
        let rows = if at_start { &self.line_starts[..] } else { std::slice::from_ref(&from) };
        for row in rows {
            table[row.offset() + column] = to.0;
        }
        to
    }

    /// The set of the atoms that the last closure met.
    fn matched_atoms(&mut self) -> AtomSet {
        let atoms =
            self.closure.matched.iter().map(|&pattern| self.automaton.atoms[pattern as usize]);
        self.atom_sets.intern(&mut atoms.collect())
    }

    /// The state with this key, which gets a row if it is new.
    fn state(&mut self, key: &[u32]) -> StateId {
        let number = self.keys.intern(key) as usize;
        if let Some(&known) = self.states.get(number) {
            return known;
        }
        let event = match *key {
            [LINE_START] => None,
            [LINE_START, atoms] => Some(Event::new(AtomSet::new(atoms), true)),
            _ => {
                self.closure.run(&self.automaton.nfa, key, Place::Inside, None);
                let has_atoms = !self.closure.matched.is_empty();
                has_atoms.then(|| Event::new(self.matched_atoms(), false))
            }
        };
        let stride = self.automaton.stride;
        let state = StateId((number * stride + usize::from(event.is_some())) as u32);
        self.states.push(state);
        let newline = usize::from(self.automaton.columns[usize::from(b'\n')]);
        let start = self.start();
        let table = &mut *self.table;
        table[state.offset()] = event.map_or(0, |event| event.0);
        table[state.offset() + newline] = start.0;
        if let [LINE_START, _] = key {
            table.copy_within(start.offset() + 1..start.offset() + stride - 1, state.offset() + 1);
            self.line_starts.push(state);
        }
        state
    }
}
