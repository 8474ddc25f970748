//! The inner loop: walks the DFA over many stretches of a block at once.
//!
//! One walk waits for each load before it can start the next; ten walks keep the CPU busy.
//! The loop has no branch. Vector code turns bytes into columns before it, and finds the events
//! in the trace of states after it.
//!
//! With stretches of 8 bytes, `a:1\nb:22\nc:3\n…` gives lane 0 the bytes `a:1\nb:22` and lane 1 the bytes
//! from `b:22\n` on. Each lane starts where a line does, so it needs no state from the one before.
//! What lane 0 saw of `b:22` is dropped. A line that meets a transition which is not built yet gets
//! the void for its atoms, and is read again by itself.
#![allow(unsafe_code)]

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64, u32x16};

use super::{AtomSet, Dfa, Event, StateId};
use crate::engine::simd::{SLOTS, room, unpack};
use crate::store::prefetch;

/// As many as fit x86-64's registers.
const LANES: usize = 10;
/// The steps between two looks at the trace.
const ROUND: usize = 64;
/// The most text for one lane. An odd number of cache lines spreads the lanes over the cache's sets.
const STRETCH: usize = 129 * ROUND;
/// The least and the most text that a walk takes.
pub(super) const LEAST_LANE_BYTES: usize = 2 * LANES * ROUND;
pub(crate) const BATCH_BYTES: usize = LANES * STRETCH;

/// The DFA entered a `state` with an event on the byte at `position`.
#[derive(Clone, Copy, Default)]
struct Arrival {
    position: u32,
    state: StateId,
}

pub(super) struct Lanes {
    level: Level,
    /// Each lane's arrivals, of which so many are in use.
    arrivals: [Vec<Arrival>; LANES],
    counts: [usize; LANES],
    /// The events in mid-line, each with the number of its line.
    inner: Vec<(u32, AtomSet)>,
}

/// Everything that a round reads and writes besides the table, behind one register.
#[repr(C, align(64))]
struct Frame {
    columns: [[u8; ROUND]; LANES],
    trace: [[StateId; ROUND]; LANES],
}

impl Lanes {
    pub fn new(level: Level) -> Lanes {
        Lanes { level, arrivals: Default::default(), counts: [0; LANES], inner: Vec::new() }
    }

    /// Gives the end and the atoms of as many of the first lines of `text` as fit the lanes.
    pub fn walk(
        &mut self,
        dfa: &mut Dfa,
        text: &[u8],
        ends: &mut Vec<u32>,
        sets: &mut Vec<AtomSet>,
    ) {
        debug_assert!(text.len() >= LEAST_LANE_BYTES);
        let stretch = (text.len() / LANES / ROUND * ROUND).min(STRETCH);
        // Each lane starts with the line that the one before cannot finish.
        let mut starts = [0; LANES + 1];
        for lane in 0..LANES {
            let start = starts[lane];
            let last_newline = memchr::memrchr(b'\n', &text[start..start + stretch]);
            starts[lane + 1] = last_newline.map_or(start, |at| start + at + 1);
        }
        dispatch!(self.level, simd => self.walk_with(simd, dfa, text, &starts, stretch));
        for lane in 0..LANES {
            let arrivals = self.arrivals[lane][..self.counts[lane]].iter().rev();
            let unfinished =
                arrivals.take_while(|arrival| arrival.position as usize >= starts[lane + 1]);
            self.counts[lane] -= unfinished.count();
        }
        self.gather(dfa, ends, sets);
    }

    /// Sorts the events into lines.
    fn gather(&mut self, dfa: &mut Dfa, ends: &mut Vec<u32>, sets: &mut Vec<AtomSet>) {
        let room = self.counts.iter().sum::<usize>() + 1;
        ends.resize(room, 0);
        sets.resize(room, AtomSet::VOID);
        self.inner.resize(room, (0, AtomSet::VOID));
        // As slices of one length, so that the loop keeps them in registers.
        let end_slots = &mut ends[..room];
        let set_slots = &mut sets[..room];
        let inner = &mut self.inner[..room];
        let table = dfa.table();
        let mut lines = 0;
        let mut inner_count = 0;
        for (arrivals, count) in self.arrivals.iter().zip(self.counts) {
            // Each event is written as both kinds, and kept as one: a branch would be mispredicted.
            for arrival in &arrivals[..count] {
                let event = Event::of(arrival.state, table);
                end_slots[lines] = arrival.position;
                set_slots[lines] = event.atoms();
                inner[inner_count] = (lines as u32, event.atoms());
                lines += usize::from(event.ends_line());
                inner_count += usize::from(!event.ends_line());
            }
        }
        for &(line, atoms) in &inner[..inner_count] {
            let set = &mut set_slots[line as usize];
            *set = dfa.atom_sets.union(*set, atoms);
        }
        ends.truncate(lines);
        sets.truncate(lines);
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
                self.record(lane, starts[lane] + offset, trace, states_with_events(simd, trace));
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, lane: usize, position: usize, trace: &[StateId; ROUND], marks: u64) {
        let count = self.counts[lane];
        let slots = &mut room(&mut self.arrivals[lane], count + SLOTS)[count..];
        self.counts[lane] += unpack::<3, _>(marks, slots, |step| Arrival {
            position: position as u32 + step,
            state: trace[step as usize % ROUND],
        });
    }
}

/// Each byte's column. A shuffle looks up 16 values, so there is one for each high half of a byte.
#[inline(always)]
fn translate<S: Simd>(simd: S, bytes: u8x64<S>, lookup: &[[u8; 16]]) -> u8x64<S> {
    let low = bytes & 15;
    let high = bytes >> 4;
    let mut columns = u8x64::splat(simd, 0);
    for (first, rows) in [(0, &lookup[..8]), (8, &lookup[8..16])] {
        for (row, table) in (first..).zip(rows) {
            let table = u8x64::block_splat(u8x16::from_slice(simd, table));
            columns = high.simd_eq(row).select(table.swizzle_dyn_within_blocks(low), columns);
        }
        // Most blocks are all ASCII, and need only the first eight rows.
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
unsafe fn round(table: &[u32], frame: &mut Frame) {
    let mut states: [usize; LANES] =
        std::array::from_fn(|lane| frame.trace[lane][ROUND - 1].offset());
    for four in (0..ROUND).step_by(4) {
        for step in four..four + 4 {
            for (lane, state) in states.iter_mut().enumerate() {
                // SAFETY: each state's row lies in the table, and each column's cell holds a state.
                // The accesses are volatile, or the compiler turns them into slower vector code.
                unsafe {
                    let column = (&raw const frame.columns[lane][step]).read_volatile();
                    *state = *table.get_unchecked(*state + column as usize) as usize;
                    (&raw mut frame.trace[lane][step]).write_volatile(StateId(*state as u32));
                }
            }
        }
    }
}

#[inline(always)]
fn states_with_events<S: Simd>(simd: S, trace: &[StateId; ROUND]) -> u64 {
    let mut marks = 0;
    for (part, states) in
        bytemuck::cast_slice::<_, u32>(trace).as_chunks::<16>().0.iter().enumerate()
    {
        marks |= (u32x16::from_slice(simd, states) & 1).simd_eq(1).to_bitmask() << (16 * part);
    }
    marks
}
