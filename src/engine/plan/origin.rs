//! Finds the atoms that a URL's scheme and host settle, whatever the host is called.
//!
//! Crawlers test that a URL has a known scheme, or a port that is a number. No literal stands for such
//! a test, but every line that starts as `https://host/` does passes it. So a DFA for the atom is walked
//! over all such starts at once. If each walk ends with the same answer, no plain line need be asked.

use foldhash::HashSet;
use regex_automata::Anchored;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::start;

use crate::engine::prefilter::is_in_simple_host;
use crate::pattern::{Expr, lazy_dfa};

/// An atom with more states than this in a host is surely about the host's name.
const MOST_STATES: usize = 16;
/// The same for its size, which spares building the DFA.
const MOST_SIZE: usize = 1000;

/// What plain lines have in common.
#[derive(Clone, Copy)]
pub(super) struct Settled {
    pub has_atom: bool,
    /// Whether that holds only of those with a simple host, and a slash after it.
    pub needs_simple_host: bool,
}

pub(super) fn settled(atom: &Expr) -> Option<Settled> {
    if *atom == Expr::End {
        return Some(Settled { has_atom: true, needs_simple_host: false });
    } else if atom.size() > MOST_SIZE || !atom.has(|part| *part == Expr::Start) {
        return None;
    }
    let dfa = lazy_dfa(atom);
    let mut walk = Walk { cache: dfa.create_cache(), dfa };
    let start = start::Config::new().anchored(Anchored::Yes);
    let start = walk.dfa.start_state(&mut walk.cache, &start).ok()?;
    let mut after_scheme = HashSet::default();
    for scheme in ["http://", "https://"] {
        after_scheme.insert(scheme.bytes().try_fold(start, |state, byte| walk.step(state, byte))?);
    }
    if let Some(has_atom) = walk.answer(&after_scheme) {
        return Some(Settled { has_atom, needs_simple_host: false });
    }
    let mut in_host = HashSet::default();
    let mut new = Vec::from_iter(after_scheme);
    while let Some(state) = new.pop() {
        for byte in (0..=u8::MAX).filter(|&byte| is_in_simple_host(byte)) {
            let next = walk.step(state, byte)?;
            if in_host.insert(next) {
                new.push(next);
            }
        }
        if in_host.len() > MOST_STATES {
            return None;
        }
    }
    let after_host =
        in_host.into_iter().map(|state| walk.step(state, b'/')).collect::<Option<_>>()?;
    Some(Settled { has_atom: walk.answer(&after_host)?, needs_simple_host: true })
}

struct Walk {
    dfa: DFA,
    cache: Cache,
}

impl Walk {
    /// A match lasts. `None` once the cache has been cleared, which voids the states so far.
    fn step(&mut self, state: LazyStateID, byte: u8) -> Option<LazyStateID> {
        if state.is_match() {
            return Some(state);
        }
        let next = self.dfa.next_state(&mut self.cache, state, byte).ok();
        next.filter(|_| self.cache.clear_count() == 0)
    }

    /// Whether the atom is found, if that is the same from all of the states and whatever follows.
    fn answer(&mut self, states: &HashSet<LazyStateID>) -> Option<bool> {
        let mut answers = HashSet::default();
        for &state in states {
            // A DFA reports a match one byte late.
            for byte in b' '..=u8::MAX {
                let next =
                    self.step(state, byte).filter(|next| next.is_match() || next.is_dead())?;
                answers.insert(next.is_match());
            }
            answers.insert(
                state.is_match()
                    || self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match(),
            );
        }
        answers.iter().next().copied().filter(|_| answers.len() == 1)
    }
}
