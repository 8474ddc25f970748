//! The literal prefilter: answers for most lines, so that the DFA need not see them.
//!
//! A *plain* line is printable ASCII and starts as `http://host/` does. It has no atoms but those
//! whose signs it shows. Where the sign is a proof, the gate reports the atom. Where it is only a
//! suspicion, or the line is not plain, the gate reports [`ASK`], and the DFA decides.

mod dictionary;
mod filter;
mod signs;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x64, u8x32, u8x64};

use super::literals::Literal;
use super::plan::{ASK, AtomId, Found, Watch};
use crate::pattern::{Expr, View};
use crate::vector::{SLOTS, prefetch, room, unpack};
use dictionary::{Dictionary, Place, Suspect, Word};
use filter::Filter;
use signs::Sign;

/// The most text in a batch. What it leaves to the DFA should be enough for the lanes.
const BATCH: usize = 1 << 17;
/// The blocks of 64 bytes whose alarms are screened together, while they are in the first-level cache.
const SLAB: usize = 64;
/// The bytes after a block that its loads may reach.
const MARGIN: usize = 64;
/// A literal this far into a plain line has a character between it and the scheme.
const PAST_SCHEME: usize = "https://".len() + 1;
/// Each count is a pass over the text.
const MAX_COUNTS: usize = 4;

pub(super) struct Gate {
    filter: Filter,
    dictionary: Dictionary,
    counts: Vec<Count>,
    /// Whether a line without a slash after its host is not plain.
    wants_path: bool,
}

struct Count {
    text: &'static [u8],
    least: u32,
    atom: AtomId,
}

/// Buffers that are kept from one batch to the next.
#[derive(Default)]
pub(super) struct Scratch {
    newlines: Vec<Marks>,
    counted: Vec<Marks>,
    alarms: Vec<u32>,
    suspects: Vec<Suspect>,
    /// Where each line's path starts.
    paths: Vec<u32>,
    picked: Vec<u32>,
}

/// Some of the bytes of a block.
#[derive(Clone, Copy, Default)]
struct Marks {
    mask: u64,
    /// How many the blocks before it have.
    before: u32,
}

/// How many marked bytes stand before `position`.
#[inline(always)]
fn rank(marks: &[Marks], position: usize) -> u32 {
    let Marks { mask, before } = marks[position / 64];
    before + (mask & ((1 << (position % 64)) - 1)).count_ones()
}

impl Gate {
    /// `None` if some atom can be in a line that shows no sign of it.
    pub fn new<'a>(
        watched: impl Iterator<Item = (AtomId, &'a Expr, Watch)>,
        views: &[&View],
    ) -> Option<Gate> {
        let (mut words, mut counts) = (Vec::new(), Vec::<Count>::new());
        let mut add = |literals: Vec<Literal>, place, atom| {
            words.extend(literals.into_iter().filter(can_be_in_plain_line).map(|literal| Word {
                place: if literal.at_start { Place::Start } else { place },
                literal,
                atom,
            }))
        };
        let marks = views.iter().flat_map(|view| view.marks);
        add(marks.filter_map(|mark| Literal::new(&mark.to_ascii_lowercase(), true)).collect(), Place::Anywhere, ASK);
        for (id, atom, watch) in watched {
            let proof = if watch == Watch::Ask { None } else { Sign::proof(atom) };
            match proof.or_else(|| Sign::suspicion(atom))? {
                Sign::Proof { literals, past_scheme: true } => add(literals, Place::PastScheme, id),
                Sign::Proof { literals, .. } => add(literals, Place::Anywhere, id),
                Sign::Hint(literals) => add(literals, Place::Anywhere, ASK),
                Sign::Count { text, least } => {
                    let (text, atom) = (text.as_bytes(), if watch == Watch::Loosely { id } else { ASK });
                    match counts.iter_mut().find(|count| (count.text, count.atom) == (text, atom)) {
                        Some(count) => count.least = count.least.min(least),
                        None => counts.push(Count { text, least, atom }),
                    }
                }
            }
        }
        if counts.len() > MAX_COUNTS {
            return None;
        }
        let (filter, offsets) = Filter::new(&words.iter().map(|word| &word.literal).collect::<Vec<_>>());
        if std::env::var("WORDS").is_ok() { for (w, o) in words.iter().zip(&offsets) { eprintln!("{:?} {o} {}", String::from_utf8_lossy(&w.literal.bytes), w.atom as i32); } for c in &counts { eprintln!("count {:?} {}", c.text, c.least) } }
        let wants_path = !views.is_empty() || !counts.is_empty();
        Some(Gate { filter, dictionary: Dictionary::new(&words, &offsets), counts, wants_path })
    }

    /// Finds the ends of a batch of the first lines, which may be none, and what is in those lines.
    ///
    /// Returns about how many cycles that took.
    pub fn sift(
        &self,
        level: Level,
        text: &[u8],
        ends: &mut Vec<u32>,
        scratch: &mut Scratch,
        found: &mut Vec<Found>,
    ) -> usize {
        let blocks = text.len().saturating_sub(MARGIN).min(BATCH) / 64;
        let (mut lines, mut work, mut is_odd) = (0, 0, false);
        room(&mut scratch.newlines, blocks + 1);
        let (mut na, mut ns) = (0, 0);
        for first in (0..blocks).step_by(SLAB) {
            let (slab, ends) = (first..blocks.min(first + SLAB), room(ends, lines + 64 * SLAB + SLOTS));
            let alarms = dispatch!(level, simd => self.scan(simd, text, slab, ends, &mut lines, &mut is_odd, scratch, found));
            let suspects = room(&mut scratch.suspects, 2 * alarms);
            let count = dispatch!(level, _ => self.dictionary.screen(text, &scratch.alarms[..alarms], suspects));
            dispatch!(level, simd => self.report(simd, text, &suspects[..count], ends, &scratch.newlines, found));
            work += 24 * 64 + 5 * alarms + 40 * count;
            na += alarms; ns += count;
        }
        ends.truncate(lines);
        // The last line has no end yet.
        found.retain(|found| (found.line as usize) < lines);
        let nf = found.len();
        dispatch!(level, simd => self.check_starts(simd, text, ends, scratch, found));
        for count in &self.counts {
            dispatch!(level, simd => count.check(simd, &text[..64 * blocks + MARGIN], ends, scratch, found));
        }
        static ONCE: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        if ONCE.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == 20 && std::env::var("STATS").is_ok() { let l = lines as f32; eprintln!("alarms {:.2} suspects {:.2} found {:.2} all {:.2} ask {:.3}", na as f32 / l, ns as f32 / l, nf as f32 / l, found.len() as f32 / l, found.iter().filter(|f| f.atom == ASK).count() as f32 / l); }
        work
    }

    /// Notes the newlines and the odd bytes of some blocks, and returns how many alarms they have.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        blocks: std::ops::Range<usize>,
        ends: &mut [u32],
        lines: &mut usize,
        is_odd: &mut bool,
        scratch: &mut Scratch,
        found: &mut Vec<Found>,
    ) -> usize {
        let (filter, alarms) = (self.filter.load(simd), room(&mut scratch.alarms, 64 * SLAB + SLOTS));
        let (mut line_count, mut alarm_count, mut careful) = (*lines, 0, *is_odd);
        for (index, marks) in blocks.clone().zip(&mut scratch.newlines[blocks]) {
            let (block, base) = (&text[64 * index..][..64 + MARGIN], 64 * index as u32);
            prefetch(block.as_ptr().wrapping_add(4096));
            let bytes = u8x64::from_slice(simd, &block[..64]);
            let newlines = bytes.simd_eq(b'\n').to_bitmask();
            *marks = Marks { mask: newlines, before: line_count as u32 };
            let invisible = (bytes + 1).bitcast::<i8x64<S>>().simd_lt(0x22).to_bitmask() ^ newlines;
            if careful || invisible != 0 {
                // One space or carriage return suggests many, and the branch is better taken always.
                careful = true;
                let next = u8x64::from_slice(simd, &block[1..65]);
                let harmless = (bytes.simd_eq(b'\r') & next.simd_eq(b'\n'))
                    | (bytes.simd_eq(b' ') & next.simd_ge(b' '));
                let mut odd = invisible & !harmless.to_bitmask();
                while odd != 0 {
                    let below = odd ^ (odd - 1);
                    let line = line_count as u32 + (newlines & below).count_ones();
                    found.push(Found { line, atom: ASK });
                    // One report is enough for a line.
                    let later_ends = newlines & !below;
                    odd &= later_ends | later_ends.wrapping_neg();
                }
            }
            line_count += unpack::<3, _>(newlines, &mut ends[line_count..], |at| base + at);
            alarm_count += unpack::<4, _>(filter.alarms(simd, block), &mut alarms[alarm_count..], |at| base + at);
        }
        (*lines, *is_odd) = (line_count, careful);
        alarm_count
    }

    #[inline(always)]
    fn report<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        suspects: &[Suspect],
        ends: &[u32],
        newlines: &[Marks],
        found: &mut Vec<Found>,
    ) {
        for &suspect in suspects {
            self.dictionary.look_up(simd, text, suspect, #[inline(always)] |start, entry| {
                let line = rank(newlines, start);
                let offset = start - line.checked_sub(1).map_or(0, |before| ends[before as usize] as usize + 1);
                let is_early = (entry.place == Place::PastScheme) & (offset < PAST_SCHEME);
                if (entry.place != Place::Start) | (offset == 0) {
                    found.push(Found { line, atom: if is_early { ASK } else { entry.atom } });
                }
            });
        }
    }

    /// Asks about the lines that do not start as `http://host/` does.
    #[inline(always)]
    fn check_starts<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        ends: &[u32],
        scratch: &mut Scratch,
        found: &mut Vec<Found>,
    ) {
        let mut start = 0;
        for ((line, &end), path) in (0..).zip(ends).zip(room(&mut scratch.paths, ends.len())) {
            let head: &[u8; MARGIN] = text[start..].first_chunk().expect("a block has a margin");
            let scheme = u64::from_le_bytes(std::array::from_fn(|at| head[at]));
            let is_secure = scheme == u64::from_le_bytes(*b"https://");
            let mut is_plain = is_secure | (scheme << 8 == u64::from_le_bytes(*b"\0http://"));
            if self.wants_path {
                let host = 7 + usize::from(is_secure);
                let bytes = u8x32::from_slice(simd, &head[host..host + 32]);
                // The second test is for `;` and `?`.
                let stops = bytes.simd_eq(b'/') | (bytes | 4).simd_eq(b'?') | bytes.simd_eq(b'\n');
                let stop = host + (stops.to_bitmask() as u32).trailing_zeros() as usize;
                is_plain &= head[stop] == b'/';
                *path = end.min((start + stop) as u32);
            }
            if !is_plain {
                found.push(Found { line, atom: ASK });
            }
            start = end as usize + 1;
        }
    }
}

impl Count {
    /// Reports the lines whose paths have the text often enough.
    #[inline(always)]
    fn check<S: Simd>(&self, simd: S, text: &[u8], ends: &[u32], scratch: &mut Scratch, found: &mut Vec<Found>) {
        let (marks, mut before) = (room(&mut scratch.counted, text.len() / 64 - 1), 0);
        let (last, span) = (self.text[self.text.len() - 1], (self.text.len() - 1) & 1);
        let first = self.text[0];
        for (index, marks) in marks.iter_mut().enumerate() {
            let block = &text[64 * index..][..65];
            let mask = (u8x64::from_slice(simd, &block[..64]).simd_eq(first)
                & u8x64::from_slice(simd, &block[span..span + 64]).simd_eq(last))
            .to_bitmask();
            *marks = Marks { mask, before };
            before += mask.count_ones();
        }
        let (picked, mut count) = (room(&mut scratch.picked, ends.len()), 0);
        for ((line, &end), &path) in (0..).zip(ends).zip(&scratch.paths) {
            picked[count] = line;
            count += usize::from(rank(marks, end as usize) - rank(marks, path as usize) >= self.least);
        }
        found.extend(picked[..count].iter().map(|&line| Found { line, atom: self.atom }));
    }
}

fn can_be_in_plain_line(literal: &Literal) -> bool {
    let starts_as = |scheme: &[u8]| literal.bytes.iter().zip(scheme).all(|(a, b)| a == b);
    literal.bytes.is_ascii() && (!literal.at_start || starts_as(b"http://") || starts_as(b"https://"))
}
