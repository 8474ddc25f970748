//! Literals at the start of a URL, by look-up. Thousands of them make a DFA that no cache holds.
//!
//! They form a tree whose edges are whole segments. A batch of lines goes down it a level at a time,
//! so that the lines that drop out cost no mispredicted branch, and cache misses overlap.

use std::hash::BuildHasher;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::bloom::Bloom;
use super::literals::{END, Literal, Stencil, Stencils};
use super::plan::{AtomId, Found};
use crate::vector::{padded, room};

/// The most bytes on an edge.
const LABEL: usize = 32;
/// The slashes of `https://` end no edge.
const SCHEME: u32 = 0xff;
/// In [`Node::lengths`], for the edges that end where a segment or a label does.
const WHOLE: u32 = 1 << (LABEL - 1);
const NO_ENTRY: u32 = u32::MAX;

pub(super) struct PrefixTable {
    root: Node,
    edges: HashTable<(Edge, Node)>,
    known: Bloom,
    entries: Vec<Entry>,
    stencils: Stencils,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Edge {
    /// In lower case, and padded with zeros.
    label: [u8; LABEL],
    from: u32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    id: u32,
    /// Bit `n` is set if a literal ends `n + 1` bytes into the next segment.
    lengths: u32,
    /// The first of the literals that end here.
    entry: u32,
}

struct Entry {
    atom: AtomId,
    /// What the edges leave to check: the letters' case.
    stencil: Stencil,
    next: u32,
}

/// A line on its way down.
#[derive(Clone, Copy, Default)]
struct Climber {
    line: u32,
    position: u32,
    node: u32,
    lengths: u32,
}

#[derive(Clone, Copy, Default)]
struct Probe {
    hash: u64,
    edge: Edge,
    line: u32,
    end: u32,
}

/// Buffers that are kept from one batch to the next.
#[derive(Default)]
pub(super) struct Scratch {
    climbers: Vec<Climber>,
    probes: Vec<Probe>,
}

impl Edge {
    #[inline(always)]
    fn hash(&self) -> u64 {
        let [front, back]: [u128; 2] = bytemuck::cast(self.label);
        FixedState::with_seed(self.from.into()).hash_one((front, back))
    }
}

/// The bytes from `position` as labels spell them, and how many of them the segment there has.
#[inline(always)]
fn segment<S: Simd>(simd: S, text: &[u8], position: usize, skip: u32) -> (u8x32<S>, u32) {
    let bytes = u8x32::from_slice(simd, &padded::<LABEL>(text, position)).max(b'\r');
    let slashes = bytes.simd_eq(b'/').to_bitmask() as u32 & !skip;
    let ends = slashes | bytes.simd_eq(b'\r').to_bitmask() as u32 | WHOLE;
    ((bytes - b'A').simd_lt(26).select(bytes | 0x20, bytes), ends.trailing_zeros() + 1)
}

#[inline(always)]
fn edge<S: Simd>(simd: S, from: u32, bytes: u8x32<S>, len: u32) -> Edge {
    const KEPT: [[u8; LABEL]; 2] = [[0xff; LABEL], [0; LABEL]];
    let kept = &KEPT.as_flattened()[LABEL - (len as usize).min(LABEL)..][..LABEL];
    Edge { label: (bytes & u8x32::from_slice(simd, kept)).into(), from }
}

impl PrefixTable {
    /// `None` if there are no literals. None of them may be empty.
    pub fn new(literals: impl Iterator<Item = (AtomId, Literal)>) -> Option<PrefixTable> {
        let mut table = PrefixTable {
            root: Node { id: 0, lengths: 0, entry: NO_ENTRY },
            edges: HashTable::new(),
            known: Bloom::new([].into_iter()),
            entries: Vec::new(),
            stencils: Stencils::default(),
        };
        for (atom, literal) in literals {
            dispatch!(Level::baseline(), simd => table.insert(simd, atom, &literal));
        }
        table.known = Bloom::new(table.edges.iter().map(|(edge, _)| edge.hash()));
        (!table.entries.is_empty()).then_some(table)
    }

    fn insert<S: Simd>(&mut self, simd: S, atom: AtomId, literal: &Literal) {
        let (mut node, mut position, mut count) = (&mut self.root, 0, self.edges.len() as u32);
        while position < literal.bytes.len() {
            let skip = if position == 0 { SCHEME } else { 0 };
            let (bytes, whole) = segment(simd, &literal.bytes, position, skip);
            let len = whole.min((literal.bytes.len() - position) as u32);
            node.lengths |= if len == whole { WHOLE } else { 1 << (len - 1) };
            let wanted = edge(simd, node.id, bytes, len);
            let known =
                self.edges.entry(wanted.hash(), |known| known.0 == wanted, |known| known.0.hash());
            let new = || {
                count += 1;
                (wanted, Node { id: count, lengths: 0, entry: NO_ENTRY })
            };
            node = &mut known.or_insert_with(new).into_mut().1;
            position += len as usize;
        }
        let mut units = literal.bytes.iter().zip(&literal.folds);
        let has_case = units.any(|(byte, fold)| byte.is_ascii_alphabetic() && !fold);
        let stencil = if has_case { self.stencils.add(literal) } else { Stencil::default() };
        let next = std::mem::replace(&mut node.entry, self.entries.len() as u32);
        self.entries.push(Entry { atom, stencil, next });
        const { assert!(END < b'\r', "both line ends get one label") };
    }

    /// Adds the atoms that start the lines with these `ends`.
    pub fn look_up(
        &self,
        level: Level,
        text: &[u8],
        ends: &[u32],
        scratch: &mut Scratch,
        found: &mut Vec<Found>,
    ) {
        dispatch!(level, simd => self.look_up_with(simd, text, ends, scratch, found));
    }

    #[inline(always)]
    fn look_up_with<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        ends: &[u32],
        Scratch { climbers, probes }: &mut Scratch,
        found: &mut Vec<Found>,
    ) {
        /// So few lines at a time that their probes stay in the first-level cache.
        const LINES: usize = 256;
        let start = |line: u32| line.checked_sub(1).map_or(0, |before| ends[before as usize] + 1);
        let probes = room(probes, LINES * (1 + self.root.lengths.count_ones() as usize).max(LABEL));
        let climbers = room(climbers, probes.len());
        for first in (0..ends.len()).step_by(LINES) {
            let mut count = 0;
            for line in first as u32..ends.len().min(first + LINES) as u32 {
                let climber =
                    Climber { line, position: start(line), node: 0, lengths: self.root.lengths };
                self.probe(simd, text, climber, SCHEME, probes, &mut count);
            }
            while count > 0 {
                let mut climbing = 0;
                for &Probe { hash, ref edge, line, end } in &probes[..count] {
                    let Some((_, node)) = self.edges.find(hash, |known| known.0 == *edge) else {
                        continue;
                    };
                    climbers[climbing] =
                        Climber { line, position: end, node: node.id, lengths: node.lengths };
                    climbing += usize::from(node.lengths != 0);
                    let mut next = node.entry;
                    while let Some(entry) = self.entries.get(next as usize) {
                        if self.stencils.fits(simd, entry.stencil, text, start(line) as usize) {
                            found.push(Found { line, atom: entry.atom });
                        }
                        next = entry.next;
                    }
                }
                count = 0;
                for &climber in &climbers[..climbing] {
                    self.probe(simd, text, climber, 0, probes, &mut count);
                }
            }
        }
    }

    /// Adds the edges that the climber may be able to take.
    #[inline(always)]
    fn probe<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        Climber { line, position, node, lengths }: Climber,
        skip: u32,
        probes: &mut [Probe],
        count: &mut usize,
    ) {
        let (bytes, whole) = segment(simd, text, position as usize, skip);
        let (mut len, mut shorter) = (whole, lengths & ((1 << (whole - 1)) - 1));
        loop {
            let edge = edge(simd, node, bytes, len);
            let hash = edge.hash();
            probes[*count] = Probe { hash, edge, line, end: position + len };
            *count += self.known.count(hash);
            if shorter == 0 {
                return;
            }
            (len, shorter) = (shorter.trailing_zeros() + 1, shorter & (shorter - 1));
        }
    }
}
