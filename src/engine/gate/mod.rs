//! The literal prefilter: answers for most lines, so that the DFA need not see them.
//!
//! A *plain* line is printable ASCII and starts as `http://host/` does. It has no atoms but those
//! whose signs it shows. Where the sign is a proof, the gate reports the atom. Where it is only a
//! suspicion, the gate reports the pattern to confirm; or, if many lines are suspect, [`ASK`], as it
//! does for a line that is not plain. Then the DFA decides.

mod counts;
mod dictionary;
mod filter;
mod sample;
mod shares;
mod signs;
mod slab;

use std::hint::select_unpredictable;

use counts::{Count, MAX_COUNTS};
use dictionary::{Dictionary, Place};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use filter::Filter;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
pub(super) use sample::Sample;
use signs::Sign;
use slab::{BLOCKS, MARGIN, Marks, Slab};

use super::lines::line_start;
use super::literals::Literal;
use super::pile::Pile;
use super::plan::{ASK, AtomId, Found, Plan, REWRITTEN};
use crate::engine::simd::{SLOTS, room};
use crate::pattern::{Pattern, View};

/// The most text in a batch: it stays in the second-level cache from one step to the next.
const BATCH: usize = 1 << 17;
/// With more, the tables matter more to the cache than the text, and longer steps keep them there.
const MANY_PATTERNS: usize = 4000;
/// A literal that proves several atoms reports them under one number, from this on.
const FIRST_BUNDLE: AtomId = 1 << 31;

pub(super) struct Gate {
    filter: Filter,
    dictionary: Dictionary,
    bundles: Vec<Vec<AtomId>>,
    counts: Vec<(Count, AtomId)>,
    /// Whether a line without a slash after its host is not plain.
    wants_path: bool,
    batch: usize,
}

/// Buffers that are kept from one batch to the next.
#[derive(Default)]
pub(super) struct Scratch {
    slab: Box<Slab>,
    looking: dictionary::Scratch,
    newlines: Vec<Marks>,
    ends: Vec<u32>,
    counted: Vec<Marks>,
    /// Where each line's path starts.
    paths: Vec<u32>,
}

impl Gate {
    /// `None` if some atom can be in a line that shows no sign of it.
    pub fn new(
        plan: &Plan,
        patterns: &[Pattern],
        views: &[&View],
        sample: &Sample,
    ) -> Option<Gate> {
        let frequencies = sample.frequencies();
        // Rewriting a URL that needs none changes nothing, so a mark is as good as a proof.
        let marks = views.iter().flat_map(|view| view.marks);
        let marks = marks.filter_map(|mark| Literal::new(&mark.to_ascii_lowercase(), true));
        let mut signs = signs::choose(plan.watches(), patterns, sample, &frequencies)?;
        signs.push((Sign::Literals(marks.collect(), Place::Anywhere), REWRITTEN));

        let (words, counts) = merged(signs);
        if counts.len() > MAX_COUNTS {
            return None;
        }
        let mut bundles = Vec::new();
        let mut number = |atoms: &[AtomId]| match atoms {
            _ if atoms.contains(&ASK) => ASK,
            [atom] => *atom,
            _ => {
                bundles.push(atoms.to_vec());
                FIRST_BUNDLE + bundles.len() as AtomId - 1
            }
        };
        let literals = Vec::from_iter(words.keys().map(|(literal, _)| literal));
        let (filter, offsets) = Filter::new(&literals, sample, &frequencies);
        let keyed = words.iter().zip(offsets);
        let dictionary =
            Dictionary::new(keyed.map(|(((literal, place), atoms), offset)| {
                (literal, offset, *place, number(atoms))
            }));
        let batch = if patterns.len() > MANY_PATTERNS { 4 * BATCH } else { BATCH };
        let wants_path = !views.is_empty() || counts.iter().any(|(count, _)| count.needs_paths());
        Some(Gate { filter, dictionary, bundles, counts, wants_path, batch })
    }

    /// The atoms that a report stands for.
    pub fn atoms<'a>(&'a self, reported: &'a AtomId) -> &'a [AtomId] {
        let bundle =
            reported.checked_sub(FIRST_BUNDLE).and_then(|at| self.bundles.get(at as usize));
        bundle.map_or(std::slice::from_ref(reported), Vec::as_slice)
    }

    /// Finds the ends of a batch of the first lines, which may be none, and what is in those lines.
    ///
    /// Returns about how many cycles that took, or `None` if it would take too many.
    pub fn sift(
        &self,
        level: Level,
        text: &[u8],
        line_ends: &mut Vec<u32>,
        scratch: &mut Scratch,
        found: &mut Pile<Found>,
    ) -> Option<usize> {
        let Scratch { slab, looking, newlines, ends, counted, paths } = scratch;
        let blocks = text.len().saturating_sub(MARGIN).min(self.batch) / 64;
        let (newlines, mut lines) = (room(newlines, blocks), 0);
        let mut work = blocks * (25 + 12 * self.filter.groups() + 12 * self.counts.len());
        found.clear();
        for (start, marks) in (0..).step_by(64 * BLOCKS).zip(newlines.chunks_mut(BLOCKS)) {
            let bytes = &text[start as usize..][..64 * marks.len() + MARGIN];
            let ends = room(ends, lines + 64 * BLOCKS + SLOTS);
            let is_clean = dispatch!(level, simd => slab.read(simd, bytes, marks));
            let first = lines;
            lines = dispatch!(level, _ => slab::number_lines(marks, start, ends, first));
            dispatch!(level, simd => self.check_starts(simd, text, &ends[..lines], first, room(paths, lines), found));
            if !is_clean {
                dispatch!(level, simd => slab::ask_about_odd_lines(simd, bytes, marks, found));
            }
            let alarms = dispatch!(level, simd => slab.alarms(simd, &self.filter, bytes, start));
            dispatch!(level, _ => self.dictionary.screen(text, alarms, looking));
            work += 12 * alarms.len();
        }
        let ends = &ends[..lines];
        ends.clone_into(line_ends);
        // The last line has no end yet.
        found.truncate(
            found
                .iter()
                .rposition(|found| (found.line as usize) < lines)
                .map_or(0, |last| last + 1),
        );
        work += 55
            * dispatch!(level, simd => self.dictionary.compare(simd, text, 64 * blocks, looking))?;
        dispatch!(level, _ => self.dictionary.report(newlines, ends, looking, found));
        for &(count, atom) in &self.counts {
            dispatch!(level, simd => count.mark(simd, &text[..64 * blocks + MARGIN], counted));
            dispatch!(level, _ => count.report(atom, counted, ends, paths, found));
        }
        Some(work)
    }

    /// Asks about the lines from `first` on that do not start as `http://host/` does.
    #[inline(always)]
    fn check_starts<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        ends: &[u32],
        first: usize,
        paths: &mut [u32],
        found: &mut Pile<Found>,
    ) {
        let mut next = line_start(ends, first as u32) as usize;
        let wants_path = self.wants_path;
        for ((line, &end), path) in
            (first as u32..ends.len() as u32).zip(&ends[first..]).zip(&mut paths[first..])
        {
            let start = std::mem::replace(&mut next, end as usize + 1);
            let head = &text[start..start + MARGIN];
            let word = |bytes: &[u8]| u64::from_le_bytes(std::array::from_fn(|at| bytes[at]));
            let scheme = word(head);
            let is_secure = head[4] == b's';
            // One test for both, or the compiler makes a branch of it that is often mispredicted.
            let scheme = select_unpredictable(
                is_secure,
                scheme ^ word(b"https://"),
                scheme << 8 ^ word(b"\0http://"),
            );
            let mut is_plain = scheme == 0;
            if wants_path {
                let bytes = u8x32::from_slice(simd, &head[7..39]);
                let slashes = bytes.simd_eq(b'/').to_bitmask() & !u64::from(is_secure);
                // The first test is for `;` and `?`.
                let stops = ((bytes | 4).simd_eq(b'?') | bytes.simd_eq(b'\n')).to_bitmask();
                *path = end.min(start as u32 + 7 + slashes.trailing_zeros());
                if slashes.trailing_zeros() >= stops.trailing_zeros() {
                    // A long host, or no path.
                    let rest = text[..end as usize].get(start + 8..).unwrap_or_default();
                    let stop = rest.iter().position(|byte| b"/;?".contains(byte));
                    is_plain &= stops == 0 && stop.is_some_and(|stop| rest[stop] == b'/');
                    *path = stop.map_or(end, |stop| (start + 8 + stop) as u32);
                }
            }
            if !is_plain {
                found.push(Found { line, atom: ASK });
            }
        }
    }
}

type Words = IndexMap<(Literal, Place), Vec<AtomId>, FixedState>;

/// Each distinct literal with all that it stands for, and each distinct count.
fn merged(signs: Vec<(Sign, AtomId)>) -> (Words, Vec<(Count, AtomId)>) {
    let (mut words, mut counts) = (Words::default(), Vec::<(Count, AtomId)>::new());
    for (sign, atom) in signs {
        match sign {
            Sign::Literals(literals, place) => {
                for literal in literals.into_iter().filter(can_be_in_plain_line) {
                    let place = if literal.at_start { Place::Start } else { place };
                    words.entry((literal, place)).or_default().push(atom);
                }
            }
            Sign::Count(new) => {
                let is_same =
                    |known: &&mut (Count, AtomId)| (known.0.text, known.1) == (new.text, atom);
                match counts.iter_mut().find(is_same) {
                    Some((count, _)) => count.least = count.least.min(new.least),
                    None => counts.push((new, atom)),
                }
            }
        }
    }
    (words, counts)
}

fn can_be_in_plain_line(literal: &Literal) -> bool {
    let starts_as = |scheme: &[u8]| literal.bytes.iter().zip(scheme).all(|(a, b)| a == b);
    literal.bytes.is_ascii()
        && (!literal.at_start || starts_as(b"http://") || starts_as(b"https://"))
}
