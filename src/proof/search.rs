//! Finds a text that some patterns match and others do not, or shows that there is none.
//!
//! A node of the search holds one NFA state for each wanted pattern and one DFA state for each
//! unwanted one. The node nearest to a match goes first, so a text is usually found with no detour.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use regex_automata::Anchored;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;

use crate::pattern::{Expr, lazy_dfa, search_nfa};

/// The bytes to try first.
const READABLE: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789-_/.=&?:~LEPRXISM";
/// The thread of a pattern that has matched.
const DONE: StateID = StateID::MAX;
const FAR: u32 = 1 << 24;
/// Building this much of a DFA state takes about as long as one step of the search.
const BYTES_A_STEP: usize = 8;

pub(super) enum Found {
    Text(String),
    Nothing,
    OutOfBudget,
}

pub(super) struct Wanted {
    nfa: NFA,
    /// From each state, the fewest bytes to a match.
    distances: Vec<u32>,
}

impl Wanted {
    pub fn new(expr: &Expr) -> Wanted {
        let nfa = search_nfa(expr);
        let mut edges = Vec::new();
        let mut queue = VecDeque::new();
        for (from, state) in nfa.states().iter().enumerate() {
            match state {
                State::ByteRange { trans } => edges.push((trans.next, from, 1)),
                State::Sparse(sparse) => {
                    edges.extend(sparse.transitions.first().map(|t| (t.next, from, 1)))
                }
                State::Union { alternates } => {
                    edges.extend(alternates.iter().map(|&to| (to, from, 0)))
                }
                State::BinaryUnion { alt1, alt2 } => {
                    edges.extend([(*alt1, from, 0), (*alt2, from, 0)])
                }
                State::Look { next, .. } => edges.push((*next, from, 0)),
                State::Match { .. } => queue.push_back((from, 0)),
                _ => {}
            }
        }
        edges.sort_unstable();
        let mut distances = vec![FAR; nfa.states().len()];
        while let Some((state, distance)) = queue.pop_front() {
            if distances[state] == FAR {
                distances[state] = distance;
                let into = edges[edges.partition_point(|edge| edge.0.as_usize() < state)..].iter();
                for &(_, from, bytes) in into.take_while(|edge| edge.0.as_usize() == state) {
                    if bytes == 0 {
                        queue.push_front((from, distance))
                    } else {
                        queue.push_back((from, distance + 1))
                    }
                }
            }
        }
        Wanted { nfa, distances }
    }

    fn distance(&self, state: StateID) -> u32 {
        self.distances.get(state.as_usize()).copied().unwrap_or(0)
    }

    /// Fills `moves` with each range of bytes and the state that it leads to. Says if the text may end here.
    fn moves(
        &self,
        from: StateID,
        at_start: bool,
        moves: &mut Vec<(u8, u8, StateID)>,
        seen: &mut HashSet<(StateID, bool)>,
    ) -> bool {
        moves.clear();
        seen.clear();
        let mut stack = vec![(from, false)];
        let mut may_end = false;
        while let Some((id, ended)) = stack.pop() {
            match self.nfa.states().get(id.as_usize()) {
                None | Some(State::Match { .. }) if !ended => {
                    *moves = vec![(0, 255, DONE)];
                    return true;
                }
                Some(State::Match { .. }) => may_end = true,
                Some(State::ByteRange { trans }) if !ended => {
                    moves.push((trans.start, trans.end, trans.next))
                }
                Some(State::Sparse(sparse)) if !ended => {
                    moves.extend(sparse.transitions.iter().map(|t| (t.start, t.end, t.next)))
                }
                Some(State::Union { alternates }) if seen.insert((id, ended)) => {
                    stack.extend(alternates.iter().rev().map(|&to| (to, ended)))
                }
                Some(State::BinaryUnion { alt1, alt2 }) if seen.insert((id, ended)) => {
                    stack.extend([(*alt2, ended), (*alt1, ended)])
                }
                Some(State::Look { look: Look::Start, next }) if at_start => {
                    stack.push((*next, ended))
                }
                Some(State::Look { look: Look::End, next }) => stack.push((*next, true)),
                _ => {}
            }
        }
        moves.retain(|&(_, _, to)| self.distance(to) < FAR);
        may_end
    }
}

pub(super) struct Unwanted {
    dfa: DFA,
    cache: Cache,
}

impl Unwanted {
    pub fn new(expr: &Expr) -> Unwanted {
        let dfa = lazy_dfa(expr);
        Unwanted { cache: dfa.create_cache(), dfa }
    }

    /// `None` once the cache has been cleared, which voids the states in the search.
    /// A new state is paid for by its size, since one of a long pattern can take very long to build.
    fn step(
        &mut self,
        from: LazyStateID,
        byte: Option<u8>,
        budget: &mut u64,
    ) -> Option<LazyStateID> {
        let before = self.cache.memory_usage();
        let to = match byte {
            Some(byte) => self.dfa.next_state(&mut self.cache, from, byte),
            None => self.dfa.next_eoi_state(&mut self.cache, from),
        };
        let grown = self.cache.memory_usage().saturating_sub(before);
        *budget = budget.checked_sub((grown / BYTES_A_STEP) as u64)?;
        to.ok().filter(|_| self.cache.clear_count() == 0)
    }
}

/// A combination of threads, and the number of a combination of DFA states.
type Node = (Box<[StateID]>, usize);

/// Finds a node without making one. It hashes as a [`Node`] does.
#[derive(Hash)]
struct Probe<'t>(&'t [StateID], usize);

impl indexmap::Equivalent<Node> for Probe<'_> {
    fn equivalent(&self, (threads, guard): &Node) -> bool {
        self.0 == &**threads && self.1 == *guard
    }
}

/// Where one byte can lead each wanted pattern.
#[derive(Default, PartialEq)]
struct Targets {
    states: Vec<StateID>,
    /// How many of them are each pattern's.
    counts: Vec<usize>,
}

impl Targets {
    fn gather(&mut self, moves: &[Vec<(u8, u8, StateID)>], byte: u8) {
        self.states.clear();
        self.counts.clear();
        for moves in moves {
            let before = self.states.len();
            let taken = moves.iter().filter(|(low, high, _)| (*low..=*high).contains(&byte));
            self.states.extend(taken.map(|(.., to)| to));
            self.counts.push(self.states.len() - before);
        }
    }

    /// The ways to choose one state for each pattern.
    fn combinations(&self) -> usize {
        self.counts.iter().copied().fold(1, usize::saturating_mul)
    }

    /// Fills `threads` with the combination of this number.
    fn choose(&self, mut choice: usize, threads: &mut Vec<StateID>) {
        threads.clear();
        let mut first = 0;
        for &count in &self.counts {
            // Dividing is slow, and most patterns have one way to go.
            let mut own = 0;
            if count > 1 {
                own = choice % count;
                choice /= count;
            }
            threads.push(self.states[first + own]);
            first += count;
        }
    }
}

/// Each step of the search takes one from `budget`.
pub(super) fn find(wanted: &[&Wanted], unwanted: &mut [Unwanted], budget: &mut u64) -> Found {
    search(wanted, unwanted, budget).unwrap_or(Found::OutOfBudget)
}

fn search(wanted: &[&Wanted], unwanted: &mut [Unwanted], budget: &mut u64) -> Option<Found> {
    *budget = budget.checked_sub(30 * (wanted.len() + unwanted.len()) as u64)?;
    let bytes = distinct_bytes(wanted, unwanted);
    let anchored = start::Config::new().anchored(Anchored::Yes);
    let mut states = Vec::new();
    for Unwanted { dfa, cache } in unwanted.iter_mut() {
        // Fresh states, so that what fits the budget does not depend on earlier searches.
        cache.reset(dfa);
        states.push(dfa.start_state(cache, &anchored).ok()?);
    }
    let mut guards = IndexSet::<Vec<LazyStateID>, FixedState>::from_iter([states.clone()]);
    let mut nodes = IndexSet::<Node, FixedState>::from_iter([(
        wanted.iter().map(|w| w.nfa.start_anchored()).collect(),
        0,
    )]);
    let mut parents = vec![(0, 0)];
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    let mut moves = vec![Vec::new(); wanted.len()];
    let mut seen = HashSet::default();
    let mut threads = Vec::new();
    let mut targets = Targets::default();
    let mut last_targets = Targets::default();

    while let Some(Reverse((_, index))) = queue.pop() {
        let mut may_end = true;
        let guard = nodes[index].1;
        for ((pattern, &thread), moves) in wanted.iter().zip(&nodes[index].0).zip(&mut moves) {
            may_end &= pattern.moves(thread, index == 0, moves, &mut seen);
            *budget = budget.checked_sub(1 + (moves.len() + seen.len()) as u64 / 4)?;
        }
        if may_end && advance(unwanted, &guards[guard], None, &mut states, budget)? {
            let path = std::iter::successors(Some(index), |&at| Some(parents[at].0))
                .take_while(|&at| at > 0);
            let mut text: Vec<u8> = path.map(|at| parents[at].1).collect();
            text.reverse();
            return Some(Found::Text(String::from_utf8_lossy(&text).into_owned()));
        }
        let mut last_guard = None;
        let open = moves
            .iter()
            .map(|moves| covered(moves))
            .fold([u128::MAX; 2], |a, b| [a[0] & b[0], a[1] & b[1]]);
        for &byte in
            bytes.iter().filter(|&&byte| open[usize::from(byte >> 7)] >> (byte & 127) & 1 == 1)
        {
            *budget = budget.checked_sub(1 + unwanted.len() as u64 / 2)?;
            if !advance(unwanted, &guards[guard], Some(byte), &mut states, budget)? {
                continue;
            }
            let guard = match last_guard.unwrap_or(guard) {
                likely if states == guards[likely] => likely,
                _ => guards
                    .get_index_of(&states)
                    .unwrap_or_else(|| guards.insert_full(states.clone()).0),
            };
            std::mem::swap(&mut targets, &mut last_targets);
            targets.gather(&moves, byte);
            let combinations = targets.combinations();
            // Most bytes lead where the one before led.
            if last_guard.replace(guard) == Some(guard) && targets == last_targets {
                *budget = budget.checked_sub(combinations as u64)?;
                continue;
            }
            for choice in 0..combinations {
                *budget = budget.checked_sub(1)?;
                targets.choose(choice, &mut threads);
                if nodes.contains(&Probe(&threads, guard)) {
                    continue;
                }
                *budget = budget.checked_sub(4)?;
                let distances =
                    wanted.iter().zip(&threads).map(|(pattern, &thread)| pattern.distance(thread));
                queue.push(Reverse((distances.map(u64::from).sum(), nodes.len())));
                nodes.insert((threads[..].into(), guard));
                parents.push((index, byte));
            }
        }
    }
    Some(Found::Nothing)
}

/// A bit for each byte that some move takes.
fn covered(moves: &[(u8, u8, StateID)]) -> [u128; 2] {
    let below = |end: u32| 1u128.checked_shl(end).map_or(u128::MAX, |bit| bit - 1);
    [0, 128].map(|base| {
        let bits = |&(low, high, _): &(u8, u8, StateID)| {
            below((u32::from(high) + 1).saturating_sub(base))
                & !below(u32::from(low).saturating_sub(base))
        };
        moves.iter().map(bits).fold(0, |a, b| a | b)
    })
}

/// Steps the unwanted patterns into `to`. False if one of them matches.
fn advance(
    unwanted: &mut [Unwanted],
    from: &[LazyStateID],
    byte: Option<u8>,
    to: &mut Vec<LazyStateID>,
    budget: &mut u64,
) -> Option<bool> {
    to.clear();
    for (pattern, &state) in unwanted.iter_mut().zip(from) {
        let next = pattern.step(state, byte, budget)?;
        // A DFA reports a match one byte late.
        if next.is_match() {
            return Some(false);
        }
        to.push(next);
    }
    Some(true)
}

/// The most readable byte of each kind that the patterns tell apart.
fn distinct_bytes(wanted: &[&Wanted], unwanted: &[Unwanted]) -> Vec<u8> {
    let classes = wanted
        .iter()
        .map(|w| w.nfa.byte_classes())
        .chain(unwanted.iter().map(|u| u.dfa.byte_classes()));
    let mut kinds = [0u8; 256];
    // Each automaton's classes are runs of bytes, so a new kind starts wherever one of them does.
    for classes in classes {
        (1..=255).for_each(|byte| {
            kinds[byte as usize] |= u8::from(classes.get(byte) != classes.get(byte - 1))
        });
    }
    (1..256).for_each(|byte| kinds[byte] += kinds[byte - 1]);
    let mut taken = [false; 256];
    let by_readability =
        READABLE.iter().copied().chain(b'!'..=b'~').chain(*b" ").chain(0x80..=0xff);
    by_readability
        .filter(|&byte| !std::mem::replace(&mut taken[kinds[byte as usize] as usize], true))
        .collect()
}
