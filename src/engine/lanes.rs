//! The inner loop: walks the DFA over many stretches of a block at once.
//!
//! One walk waits for each load before it can start the next; ten walks keep the CPU busy.
//! The loop has no branch. Vector code turns bytes into columns before it, and finds the events
//! in the trace of states after it.
#![allow(unsafe_code)]

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64, u32x16};

use super::dfa::{Dfa, State};
use crate::engine::simd::{SLOTS, prefetch, room, unpack};

/// As many as fit x86-64's registers.
const LANES: usize = 10;
/// The steps between two looks at the trace.
const ROUND: usize = 64;
/// The most text for one lane. An odd number of cache lines spreads the lanes over the cache's sets.
const STRETCH: usize = 129 * ROUND;
/// The least and the most text that a walk takes.
pub(super) const LEAST_BYTES: usize = 2 * LANES * ROUND;
pub(crate) const BATCH_BYTES: usize = LANES * STRETCH;

/// The DFA entered `state` on the byte at `position`.
#[derive(Clone, Copy, Default)]
pub(super) struct Event {
    pub position: u32,
    pub state: State,
}

pub(super) struct Lanes {
    level: Level,
    events: [Vec<Event>; LANES],
    counts: [usize; LANES],
}

/// Everything that a round reads and writes besides the table, behind one register.
#[repr(C, align(64))]
struct Frame {
    columns: [[u8; ROUND]; LANES],
    trace: [[State; ROUND]; LANES],
}

impl Lanes {
    pub fn new(level: Level) -> Lanes {
        Lanes { level, events: Default::default(), counts: [0; LANES] }
    }

    /// The events of the last walk, in the order of the text.
    pub fn events(&self) -> impl Iterator<Item = &[Event]> {
        self.events.iter().zip(self.counts).map(|(events, count)| &events[..count])
    }

    /// Walks as many of the first lines of `text` as fit the lanes.
    pub fn walk(&mut self, dfa: &Dfa, text: &[u8]) {
        let stretch = (text.len() / LANES / ROUND * ROUND).min(STRETCH);
        // Each lane starts with the line that the one before cannot finish.
        let mut starts = [0; LANES + 1];
        for lane in 0..LANES {
            let start = starts[lane];
            starts[lane + 1] = memchr::memrchr(b'\n', &text[start..start + stretch])
                .map_or(start, |at| start + at + 1);
        }
        dispatch!(self.level, simd => self.walk_with(simd, dfa, text, &starts, stretch));
        for lane in 0..LANES {
            let events = &self.events[lane][..self.counts[lane]];
            self.counts[lane] -= events
                .iter()
                .rev()
                .take_while(|event| event.position as usize >= starts[lane + 1])
                .count();
        }
    }

    #[inline(always)]
    fn walk_with<S: Simd>(
        &mut self,
        simd: S,
        dfa: &Dfa,
        text: &[u8],
        starts: &[usize; LANES + 1],
        stretch: usize,
    ) {
        let lookup = dfa.automaton.columns.as_chunks().0;
        let mut frame =
            Frame { columns: [[0; ROUND]; LANES], trace: [[dfa.start(); ROUND]; LANES] };
        self.counts = [0; LANES];
        for offset in (0..stretch).step_by(ROUND) {
            for (columns, start) in frame.columns.iter_mut().zip(starts) {
                let bytes = &text[start + offset..][..ROUND];
                prefetch(bytes.as_ptr().wrapping_add(BATCH_BYTES));
                translate(simd, u8x64::from_slice(simd, bytes), lookup).store_slice(columns);
            }
            // SAFETY: the columns come from the DFA's own lookup, and the trace holds only its states.
            unsafe { round(dfa.table(), &mut frame) };
            for (lane, trace) in frame.trace.iter().enumerate() {
                self.record(lane, starts[lane] + offset, trace, odd_states(simd, trace));
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, lane: usize, position: usize, trace: &[State; ROUND], marks: u64) {
        let count = self.counts[lane];
        let slots = &mut room(&mut self.events[lane], count + SLOTS)[count..];
        self.counts[lane] += unpack::<3, _>(marks, slots, |step| Event {
            position: position as u32 + step,
            state: trace[step as usize % ROUND],
        });
    }
}

#[inline(always)]
fn translate<S: Simd>(simd: S, bytes: u8x64<S>, lookup: &[[u8; 16]]) -> u8x64<S> {
    let (low, high, mut columns) = (bytes & 15, bytes >> 4, u8x64::splat(simd, 0));
    for (first, rows) in [(0, &lookup[..8]), (8, &lookup[8..16])] {
        for (row, table) in (first..).zip(rows) {
            let table = u8x64::block_splat(u8x16::from_slice(simd, table));
            columns = high.simd_eq(row).select(table.swizzle_dyn_within_blocks(low), columns);
        }
        if bytes.simd_lt(0x80).all_true() {
            break;
        }
    }
    columns
}

/// Takes each lane `ROUND` steps on from the last state in its trace.
///
/// # Safety
/// `table` must be a DFA's, and the frame must hold only that DFA's columns and states.
#[inline(never)]
unsafe fn round(table: &[State], frame: &mut Frame) {
    let mut states: [usize; LANES] =
        std::array::from_fn(|lane| frame.trace[lane][ROUND - 1] as usize);
    for four in (0..ROUND).step_by(4) {
        for step in four..four + 4 {
            for (lane, state) in states.iter_mut().enumerate() {
                // SAFETY: each state's row lies in the table, and each column's cell holds a state.
                // The accesses are volatile, or the compiler turns them into slower vector code.
                unsafe {
                    let column = (&raw const frame.columns[lane][step]).read_volatile();
                    *state = *table.get_unchecked(*state + column as usize) as usize;
                    (&raw mut frame.trace[lane][step]).write_volatile(*state as State);
                }
            }
        }
    }
}

#[inline(always)]
fn odd_states<S: Simd>(simd: S, trace: &[State; ROUND]) -> u64 {
    let mut marks = 0;
    for (part, states) in trace.chunks_exact(16).enumerate() {
        marks |= (u32x16::from_slice(simd, states) & 1).simd_eq(1).to_bitmask() << (16 * part);
    }
    marks
}
