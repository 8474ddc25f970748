//! Literals at the start of a URL, by look-up. Thousands of them make a DFA that no cache holds.
//!
//! They form a tree with a segment on each edge, whose nodes are known by the hash of the text that
//! leads to them. A batch of lines goes down it a level at a time, so that the lines that drop out
//! cost no mispredicted branch, and cache misses overlap. Each literal met is then compared in full.
//!
//! `http://a.org/news/` and `http://a.org/new` share the edge `http://a.org/`. From there one goes on
//! by the whole segment `news/`, and the other by its first 3 bytes. The line `http://a.org/news/1`
//! takes the first edge, tries both of the next, and so meets both literals.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use foldhash::HashMap;

use crate::engine::atom::{AtomId, Found};
use crate::engine::bloom::Bloom;
use crate::engine::lines::line_start;
use crate::engine::packed_literal::PackedLiteral;
use crate::engine::selection::Selection;
use crate::engine::simd::{GOLDEN_RATIO, padded, prefetch, room, set_bits};
use crate::pattern::required::Literal;

/// The most bytes on an edge.
const LABEL: usize = 32;
/// The slashes of `https://` end no edge.
const SCHEME: u32 = 0xff;
/// In [`Node::lengths`], for the edges that end where a segment or a label does.
const WHOLE: u32 = 1 << (LABEL - 1);
/// So few lines at a time that their steps stay in the first-level cache.
const LINES: usize = 256;
/// How many comparisons ahead the cache is warmed: enough to cover one trip to memory.
const PREFETCH_DISTANCE: usize = 12;

/// A place in [`PrefixTable::prefixes`].
#[derive(Clone, Copy, Default, PartialEq)]
struct PrefixId(u32);

impl PrefixId {
    const NONE: PrefixId = PrefixId(u32::MAX);
}

pub(in crate::engine) struct PrefixTable {
    /// The [`Node::lengths`] of the root.
    lengths: u32,
    /// By the top bits of their hash. Those that meet there are merged, which only costs comparisons.
    nodes: Vec<Node>,
    shift: u32,
    known: Bloom,
    prefixes: Vec<Prefix>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Bit `n` is set if a literal ends `n + 1` bytes into the next segment.
    lengths: u32,
    /// The first of the literals that end here.
    prefix: PrefixId,
}

#[repr(align(64))]
struct Prefix {
    atom: AtomId,
    literal: PackedLiteral<64>,
    /// The next of the literals that end at the same node.
    next: PrefixId,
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
pub(in crate::engine) struct PrefixScratch {
    /// Steps that were taken, with their node's lengths.
    taken: Selection<(Step, u32)>,
    /// The labels that they go on with, and their lengths.
    labels: Vec<([u8; LABEL], u32)>,
    likely: Selection<Step>,
    /// Lines, each with a prefix to compare, now and in the next round.
    comparisons: [Selection<(u32, PrefixId)>; 2],
}

/// The segment at `position`, with both cases and both line ends alike, and its length.
#[inline(always)]
fn label<S: Simd>(simd: S, text: &[u8], position: usize, skip: u32) -> ([u8; LABEL], u32) {
    let mut spare = None;
    let bytes = u8x32::from_slice(simd, padded::<LABEL>(text, position, &mut spare)).max(b'\r');
    let slashes = bytes.simd_eq(b'/').to_bitmask() as u32 & !skip;
    let line_ends = bytes.simd_eq(b'\r').to_bitmask() as u32;
    let len = (slashes | line_ends | WHOLE).trailing_zeros() + 1;
    (cut(simd, &(bytes | 0x20).into(), len), len)
}

/// The label with zeros after its first `len` bytes.
#[inline(always)]
fn cut<S: Simd>(simd: S, label: &[u8; LABEL], len: u32) -> [u8; LABEL] {
    const KEPT: [[u8; LABEL]; 2] = [[0xff; LABEL], [0; LABEL]];
    let kept = &KEPT.as_flattened()[(LABEL - len as usize) % LABEL..][..LABEL];
    (u8x32::from_slice(simd, label) & u8x32::from_slice(simd, kept)).into()
}

/// The node that a label leads to. The folded product of two words mixes all their bits, as in wyhash.
#[inline(always)]
fn hash(from: u64, label: &[u8; LABEL]) -> u64 {
    // No word of a label equals this, so no factor is zero.
    const NOT_TEXT: u64 = GOLDEN_RATIO | 0x80;
    let [a, b, c, d]: [u64; 4] = bytemuck::cast(*label);
    let fold = |x: u64, y: u64| {
        let product = u128::from(x) * u128::from(y ^ NOT_TEXT);
        product as u64 ^ (product >> 64) as u64
    };
    fold(a ^ from, b) ^ fold(!c, d)
}

impl PrefixTable {
    /// `None` if there are no literals. None of them may be empty.
    pub fn new(literals: impl Iterator<Item = (AtomId, Literal)>) -> Option<PrefixTable> {
        let mut root = 0;
        let mut lengths = HashMap::<u64, u32>::default();
        let mut prefixes = Vec::new();
        // The node at which each prefix ends.
        let mut hashes = Vec::new();
        for (atom, literal) in literals {
            debug_assert!(!literal.bytes.is_empty());
            let mut node = 0;
            let mut position = 0;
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
            prefixes.push(Prefix {
                atom,
                literal: PackedLiteral::new(&literal),
                next: PrefixId::NONE,
            });
        }
        if prefixes.is_empty() {
            return None;
        }
        // With four slots for each node, about one node in five shares its slot.
        let slots = (4 * lengths.len()).next_power_of_two();
        let shift = 64 - slots.ilog2();
        let mut nodes = vec![Node { lengths: 0, prefix: PrefixId::NONE }; slots];
        for (hash, lengths) in &lengths {
            nodes[(hash >> shift) as usize].lengths |= lengths;
        }
        for ((index, prefix), hash) in (0..).zip(&mut prefixes).zip(hashes) {
            let node = &mut nodes[(hash >> shift) as usize];
            prefix.next = node.prefix;
            node.prefix = PrefixId(index);
        }
        Some(PrefixTable {
            lengths: root,
            nodes,
            shift,
            known: Bloom::new(lengths.into_keys()),
            prefixes,
        })
    }

    /// Adds the atoms that start the lines with these `ends`.
    pub fn look_up(
        &self,
        level: Level,
        text: &[u8],
        ends: &[u32],
        scratch: &mut PrefixScratch,
        found: &mut Selection<Found<AtomId>>,
    ) {
        let PrefixScratch { taken, labels, likely, comparisons: [comparisons, later] } = scratch;
        comparisons.clear();
        for first in (0..ends.len() as u32).step_by(LINES) {
            let lines = first..(first + LINES as u32).min(ends.len() as u32);
            let roots = lines.map(|line| {
                (Step { hash: 0, line, position: line_start(ends, line) }, self.lengths)
            });
            dispatch!(level, simd => self.try_edges(simd, text, roots, SCHEME, labels, likely));
            while !likely.is_empty() {
                dispatch!(level, _ => self.take_edges(text.len(), likely, taken, comparisons));
                dispatch!(level, simd => self.try_edges(simd, text, taken.iter().copied(), 0, labels, likely));
            }
        }
        while !comparisons.is_empty() {
            dispatch!(level, simd => self.compare(simd, text, ends, comparisons, later, found));
            std::mem::swap(comparisons, later);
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
        likely: &mut Selection<Step>,
    ) {
        // A loop of its own, since the CPU overlaps more of two short chains than of one long one.
        let labels = room(labels, taken.len());
        let mut any_lengths = WHOLE;
        for (slot, (step, lengths)) in labels.iter_mut().zip(taken.clone()) {
            *slot = label(simd, text, step.position as usize, skip);
            any_lengths |= lengths;
        }
        let offers = labels.len() * any_lengths.count_ones() as usize;
        let known = self.known.tester();
        let mut likely = likely.clear().writer(offers);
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
                let shorter = lengths & ((1 << (whole - 1)) - 1);
                for bit in set_bits(shorter.into()) {
                    let len = bit as u32 + 1;
                    follow(step, &cut(simd, label, len), len);
                }
            }
        }
    }

    /// Keeps the steps that lead to a node with edges, and the prefixes that they reach.
    #[inline(always)]
    fn take_edges(
        &self,
        text_len: usize,
        likely: &[Step],
        taken: &mut Selection<(Step, u32)>,
        comparisons: &mut Selection<(u32, PrefixId)>,
    ) {
        let mut taken = taken.clear().writer(likely.len());
        let mut comparisons = comparisons.writer(likely.len());
        let nodes = &self.nodes[..];
        let shift = self.shift;
        for &step in likely {
            let Node { lengths, prefix } = nodes[(step.hash >> shift) as usize];
            // A merged node can lead a line on past its end, where no prefix will fit.
            taken.offer((step, lengths), (lengths != 0) & (step.position as usize <= text_len));
            comparisons.offer((step.line, prefix), prefix != PrefixId::NONE);
        }
    }

    /// Compares each line with a prefix in full, and notes the next prefix of that node for later.
    #[inline(always)]
    fn compare<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        ends: &[u32],
        comparisons: &[(u32, PrefixId)],
        later: &mut Selection<(u32, PrefixId)>,
        found: &mut Selection<Found<AtomId>>,
    ) {
        let mut later = later.clear().writer(comparisons.len());
        let mut found = found.writer(comparisons.len());
        let prefixes = &self.prefixes[..];
        for (index, &(line, prefix)) in comparisons.iter().enumerate() {
            if let Some(&(_, ahead)) = comparisons.get(index + PREFETCH_DISTANCE) {
                let ahead = prefixes.as_ptr().wrapping_add(ahead.0 as usize).cast::<u8>();
                // A prefix takes two cache lines.
                prefetch(ahead);
                prefetch(ahead.wrapping_add(64));
            }
            let Prefix { atom, ref literal, next } = prefixes[prefix.0 as usize];
            later.offer((line, next), next != PrefixId::NONE);
            found.offer(
                Found { line, what: atom },
                literal.is_at(simd, text, line_start(ends, line) as usize),
            );
        }
    }
}
