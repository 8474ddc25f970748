//! Literals at the start of a URL, by look-up. Thousands of them make a DFA that no cache holds.
//!
//! They form a tree with a segment on each edge, whose nodes are known by the hash of the text that
//! leads to them. A batch of lines goes down it a level at a time, so that the lines that drop out
//! cost no mispredicted branch, and cache misses overlap. Each literal met is then compared in full.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use foldhash::HashMap;

use super::bloom::Bloom;
use super::lines::line_start;
use super::literals::Literal;
use super::pile::Pile;
use super::plan::{AtomId, Found};
use super::stencil::Stencil;
use crate::engine::simd::{padded, prefetch, room, set_bits};

/// The most bytes on an edge.
const LABEL: usize = 32;
/// The slashes of `https://` end no edge.
const SCHEME: u32 = 0xff;
/// In [`Node::lengths`], for the edges that end where a segment or a label does.
const WHOLE: u32 = 1 << (LABEL - 1);
const NO_ENTRY: u32 = u32::MAX;
/// So few lines at a time that their steps stay in the first-level cache.
const LINES: usize = 256;

pub(super) struct PrefixTable {
    /// Those of the root.
    lengths: u32,
    /// By the top bits of their hash. Those that meet there are merged, which only costs comparisons.
    nodes: Vec<Node>,
    shift: u32,
    known: Bloom,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Bit `n` is set if a literal ends `n + 1` bytes into the next segment.
    lengths: u32,
    /// The first of the literals that end here.
    entry: u32,
}

#[repr(align(64))]
struct Entry {
    atom: AtomId,
    stencil: Stencil<64>,
    next: u32,
}

/// A line that has come as far as `position`, and may be at the node with this hash.
#[derive(Clone, Copy, Default)]
struct Step {
    hash: u64,
    line: u32,
    position: u32,
}

/// Buffers that are kept from one batch to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// Steps that were taken, with their node's lengths.
    taken: Pile<(Step, u32)>,
    /// The labels that they go on with, and their lengths.
    labels: Vec<([u8; LABEL], u32)>,
    likely: Pile<Step>,
    /// Lines, each with an entry to compare, now and in the next round.
    trials: [Pile<(u32, u32)>; 2],
}

/// The segment at `position`, with both cases and both line ends alike, and its length.
#[inline(always)]
fn label<S: Simd>(simd: S, text: &[u8], position: usize, skip: u32) -> ([u8; LABEL], u32) {
    let mut spare = None;
    let bytes = u8x32::from_slice(simd, padded::<LABEL>(text, position, &mut spare)).max(b'\r');
    let slashes = bytes.simd_eq(b'/').to_bitmask() as u32 & !skip;
    let len = (slashes | bytes.simd_eq(b'\r').to_bitmask() as u32 | WHOLE).trailing_zeros() + 1;
    (cut(simd, &(bytes | 0x20).into(), len), len)
}

#[inline(always)]
fn cut<S: Simd>(simd: S, label: &[u8; LABEL], len: u32) -> [u8; LABEL] {
    const KEPT: [[u8; LABEL]; 2] = [[0xff; LABEL], [0; LABEL]];
    let kept = &KEPT.as_flattened()[(LABEL - len as usize) % LABEL..][..LABEL];
    (u8x32::from_slice(simd, label) & u8x32::from_slice(simd, kept)).into()
}

#[inline(always)]
fn hash(from: u64, label: &[u8; LABEL]) -> u64 {
    let [a, b, c, d]: [u64; 4] = bytemuck::cast(*label);
    let fold = |x: u64, y: u64| {
        let product = u128::from(x) * u128::from(y ^ 0x9e37_79b9_7f4a_7c95);
        product as u64 ^ (product >> 64) as u64
    };
    fold(a ^ from, b) ^ fold(!c, d)
}

impl PrefixTable {
    /// `None` if there are no literals. None of them may be empty.
    pub fn new(literals: impl Iterator<Item = (AtomId, Literal)>) -> Option<PrefixTable> {
        let (mut root, mut lengths) = (0, HashMap::<u64, u32>::default());
        let (mut entries, mut hashes) = (Vec::new(), Vec::new());
        for (atom, literal) in literals {
            let (mut node, mut position) = (0, 0);
            while position < literal.bytes.len() {
                let (skip, known) = if position == 0 {
                    (SCHEME, &mut root)
                } else {
                    (0, lengths.entry(node).or_default())
                };
                position += dispatch!(Level::baseline(), simd => {
                    let (label, whole) = label(simd, &literal.bytes, position, skip);
                    let len = whole.min((literal.bytes.len() - position) as u32);
                    *known |= if len == whole { WHOLE } else { 1 << (len - 1) };
                    node = hash(node, &cut(simd, &label, len));
                    len as usize
                });
            }
            lengths.entry(node).or_default();
            hashes.push(node);
            entries.push(Entry { atom, stencil: Stencil::new(&literal), next: NO_ENTRY });
        }
        entries.first()?;
        let slots = (4 * lengths.len()).next_power_of_two();
        let (mut nodes, shift) =
            (vec![Node { lengths: 0, entry: NO_ENTRY }; slots], 64 - slots.ilog2());
        lengths
            .iter()
            .for_each(|(hash, lengths)| nodes[(hash >> shift) as usize].lengths |= lengths);
        for ((index, entry), hash) in (0..).zip(&mut entries).zip(hashes) {
            entry.next = std::mem::replace(&mut nodes[(hash >> shift) as usize].entry, index);
        }
        Some(PrefixTable {
            lengths: root,
            nodes,
            shift,
            known: Bloom::new(lengths.into_keys()),
            entries,
        })
    }

    /// Adds the atoms that start the lines with these `ends`.
    pub fn look_up(
        &self,
        level: Level,
        text: &[u8],
        ends: &[u32],
        scratch: &mut Scratch,
        found: &mut Pile<Found>,
    ) {
        let Scratch { taken, labels, likely, trials: [trials, later] } = scratch;
        trials.clear();
        for first in (0..ends.len() as u32).step_by(LINES) {
            let lines = first..(first + LINES as u32).min(ends.len() as u32);
            let roots = lines.map(|line| {
                (Step { hash: 0, line, position: line_start(ends, line) }, self.lengths)
            });
            dispatch!(level, simd => self.try_edges(simd, text, roots, SCHEME, labels, likely));
            while !likely.is_empty() {
                dispatch!(level, _ => self.take_edges(text.len(), likely, taken, trials));
                dispatch!(level, simd => self.try_edges(simd, text, taken.iter().copied(), 0, labels, likely));
            }
        }
        while !trials.is_empty() {
            dispatch!(level, simd => self.compare(simd, text, ends, trials, later, found));
            std::mem::swap(trials, later);
        }
    }

    /// Notes the steps that may follow those taken.
    #[inline(always)]
    fn try_edges<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        taken: impl ExactSizeIterator<Item = (Step, u32)> + Clone,
        skip: u32,
        labels: &mut Vec<([u8; LABEL], u32)>,
        likely: &mut Pile<Step>,
    ) {
        // A loop of its own, since the CPU overlaps more of two short chains than of one long one.
        let (labels, mut any_lengths) = (room(labels, taken.len()), WHOLE);
        for (slot, (step, lengths)) in labels.iter_mut().zip(taken.clone()) {
            *slot = label(simd, text, step.position as usize, skip);
            any_lengths |= lengths;
        }
        let offers = labels.len() * any_lengths.count_ones() as usize;
        let (known, mut likely) = (self.known.tester(), likely.clear().open(offers));
        let mut follow = |step: Step, label: &[u8; LABEL], len: u32| {
            let hash = hash(step.hash, label);
            likely
                .offer(Step { hash, line: step.line, position: step.position + len }, known(hash));
        };
        for ((step, _), (label, len)) in taken.clone().zip(&*labels) {
            follow(step, label, *len);
        }
        if any_lengths != WHOLE {
            for ((step, lengths), (label, whole)) in taken.zip(&*labels) {
                for len in
                    set_bits((lengths & ((1 << (whole - 1)) - 1)).into()).map(|bit| bit as u32 + 1)
                {
                    follow(step, &cut(simd, label, len), len);
                }
            }
        }
    }

    /// Keeps the steps that lead to a node with edges, and the entries that they reach.
    #[inline(always)]
    fn take_edges(
        &self,
        text_len: usize,
        likely: &[Step],
        taken: &mut Pile<(Step, u32)>,
        trials: &mut Pile<(u32, u32)>,
    ) {
        let (mut taken, mut trials) = (taken.clear().open(likely.len()), trials.open(likely.len()));
        let (nodes, shift) = (&self.nodes[..], self.shift);
        for &step in likely {
            let Node { lengths, entry } = nodes[(step.hash >> shift) as usize];
            // A merged node can lead a line on past its end, where no entry will fit.
            taken.offer((step, lengths), (lengths != 0) & (step.position as usize <= text_len));
            trials.offer((step.line, entry), entry != NO_ENTRY);
        }
    }

    #[inline(always)]
    fn compare<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        ends: &[u32],
        trials: &[(u32, u32)],
        later: &mut Pile<(u32, u32)>,
        found: &mut Pile<Found>,
    ) {
        let (mut later, mut found) = (later.clear().open(trials.len()), found.open(trials.len()));
        let entries = &self.entries[..];
        for (index, &(line, entry)) in trials.iter().enumerate() {
            if let Some(&(_, ahead)) = trials.get(index + 12) {
                let ahead = entries.as_ptr().wrapping_add(ahead as usize).cast::<u8>();
                [0, 64].into_iter().for_each(|offset| prefetch(ahead.wrapping_add(offset)));
            }
            let Entry { atom, ref stencil, next } = entries[entry as usize];
            later.offer((line, next), next != NO_ENTRY);
            found.offer(
                Found { line, atom },
                stencil.fits(simd, text, line_start(ends, line) as usize),
            );
        }
    }
}
