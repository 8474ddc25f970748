//! Follows an NFA's empty transitions, which is how a state of the DFA finds its successor.
//!
//! From the start of `a|ab`, a run with the byte `a` reaches two NFA states. A run from those with no
//! byte meets the match of `a`, while the other still waits for `b`.

use regex_automata::nfa::thompson::{NFA, State as NfaState};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;

/// Where in a line a run takes place, which decides whether `^` and `$` hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Start,
    Inside,
    End,
}

pub(super) struct Closure {
    /// For each NFA state, the last run that visited it.
    visited: Vec<u32>,
    runs: u32,
    stack: Vec<StateID>,
    /// The NFA states that the byte leads to.
    pub reached: Vec<u32>,
    /// The NFA's patterns that match before the byte.
    pub matched: Vec<u32>,
}

impl Closure {
    pub fn new(nfa: &NFA) -> Closure {
        let visited = vec![0; nfa.states().len()];
        Closure { visited, runs: 0, stack: Vec::new(), reached: Vec::new(), matched: Vec::new() }
    }

    pub fn run(&mut self, nfa: &NFA, threads: &[u32], place: Place, byte: Option<u8>) {
        if self.runs == u32::MAX {
            *self = Closure::new(nfa);
        }
        self.runs += 1;
        self.reached.clear();
        self.matched.clear();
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
                NfaState::Match { pattern_id } => self.matched.push(pattern_id.as_u32()),
                _ => {}
            }
        }
    }
}
