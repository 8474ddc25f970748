//! The literal prefilter: answers for most lines, so that the DFA need not see them.
//!
//! A *plain* line is valid UTF-8 without a control character, and starts with `http://` or `https://`. Where a normaliser or a
//! count needs to know where the path starts, it must also have a slash after its host. The planner lists
//! literals and counts such that a plain line with none of them has only the atoms that all have ([`sought`]).
//! A line that is not plain is always left to the DFA.
//!
//! # Example
//!
//! The planner asks for the literal `/calendar/`, which proves an atom. The text is
//! `http://h/calendar/1\nhttp://h/lend\nftp://h/\n`.
//!
//! 1. [`slab`] finds the newlines, at 19, 33 and 42, and any bytes that are not printable.
//! 2. [`starts`] sees that line 2 does not start as a plain line does, and reports it for the DFA.
//! 3. [`teddy`] tests 64 places at once for one *window* of each literal: four of its bytes, say `lend`.
//!    It raises *alarms* at 11 and at 29.
//! 4. [`dictionary`] hashes the bytes from each alarm on. `lendar/` at 11 is a known key, and `lend\nft`
//!    at 29 is not. It compares the whole literal at 11 - 3, and reports the atom in line 0.
//! 5. [`counts`] would report the lines with many slashes, if the planner had asked for that.
//!
//! Nothing is reported of line 1, so it matches only the patterns that every URL does, such as `.`.

mod counts;
mod dictionary;
mod slab;
mod sought;
mod starts;
mod teddy;

use fearless_simd::{Level, dispatch};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};

use self::counts::{Counter, CounterScratch};
use self::dictionary::{Dictionary, DictionaryScratch, Word};
use self::slab::{BLOCKS, MARGIN, Marks, Slab};
pub(super) use self::sought::{Count, Counted, LineReport, Meaning, Position, Sought};
use self::starts::AfterScheme;
pub(super) use self::starts::is_in_simple_host;
use self::teddy::Teddy;
use super::atom::{AtomId, Found};
use super::plan::Signals;
use super::rarity::Rarity;
use super::selection::Selection;
use super::simd::{SLOTS, room};
use crate::pattern::Patterns;
use crate::pattern::required::Literal;

/// The most text in a batch: it stays in the second-level cache from one step to the next.
const USUAL_BATCH_BYTES: usize = 1 << 17;
/// With more patterns, the tables matter more to the cache than the text. Longer steps keep them there.
const MANY_PATTERNS: usize = 4000;

// Rough costs in cycles, as profiles show them. They only decide when the DFA takes over.
const CYCLES_A_BLOCK: usize = 25;
const CYCLES_A_PASS: usize = 12;
const CYCLES_AN_ALARM: usize = 12;
const CYCLES_A_COMPARISON: usize = 30;

pub(super) struct Prefilter {
    teddy: Teddy,
    dictionary: Dictionary,
    counters: Vec<Counter>,
    /// The atoms that each report stands for, and the number of the first report.
    atom_lists: IndexSet<Vec<AtomId>, FixedState>,
    first_report: usize,
    after_scheme: AfterScheme,
    /// Whether a line with a letter beyond ASCII can be plain.
    takes_any_script: bool,
    batch_bytes: usize,
}

/// Buffers that are kept from one batch to the next.
#[derive(Default)]
pub(super) struct PrefilterScratch {
    slab: Box<Slab>,
    dictionary: DictionaryScratch,
    newlines: Vec<Marks>,
    ends: Vec<u32>,
    counter: CounterScratch,
    /// Where each line's path starts.
    paths: Vec<u32>,
}

impl Prefilter {
    /// Its reports are numbered after those of the prefilter that it `replaces`.
    pub fn new(
        signals: &Signals,
        rarity: &Rarity,
        patterns: &Patterns,
        replaces: Option<&Prefilter>,
    ) -> Prefilter {
        // Each distinct literal with all that it means.
        let mut words = IndexMap::<(&Literal, Position), Vec<Meaning>, FixedState>::default();
        let mut counts = Vec::new();
        for (sought, meaning) in &signals.sought {
            match sought {
                Sought::Literals(literals, position) => {
                    for literal in literals.iter().filter(|literal| can_be_in_plain_line(literal)) {
                        let position = if literal.at_start { Position::Start } else { *position };
                        words.entry((literal, position)).or_default().push(*meaning);
                    }
                }
                Sought::Count(count) => counts.push((*count, *meaning)),
            }
        }

        let first_report = replaces.map_or(0, |last| last.first_report + last.atom_lists.len());
        let mut atom_lists = IndexSet::default();
        let mut report_of = |meanings: &[Meaning]| {
            let atoms: Option<Vec<_>> = meanings.iter().map(|meaning| meaning.atom()).collect();
            atoms.map_or(LineReport::ASK_DFA, |atoms| {
                LineReport::of_list(first_report + atom_lists.insert_full(atoms).0)
            })
        };
        let counters = Counter::for_all(counts, &mut report_of);
        let literals: Vec<_> = words.keys().map(|&(literal, _)| literal).collect();
        let (teddy, window_starts) = Teddy::new(&literals, rarity);
        let words =
            words.iter().zip(window_starts).map(|(((literal, position), meanings), key_start)| {
                Word { literal, key_start, position: *position, report: report_of(meanings) }
            });
        let dictionary = Dictionary::new(words);
        let mut normalizers = patterns.normalizers().iter().flatten().peekable();
        let after_scheme = if signals.needs_simple_host {
            AfterScheme::SimpleHost
        } else if normalizers.peek().is_some() || counters.iter().any(Counter::needs_paths) {
            AfterScheme::Path
        } else {
            AfterScheme::Anything
        };
        Prefilter {
            teddy,
            dictionary,
            counters,
            atom_lists,
            first_report,
            after_scheme,
            takes_any_script: !normalizers.any(|normalizer| normalizer.changes_other_scripts()),
            batch_bytes: if patterns.len() > MANY_PATTERNS {
                4 * USUAL_BATCH_BYTES
            } else {
                USUAL_BATCH_BYTES
            },
        }
    }

    /// The atoms that a report stands for; `None` if it leaves the line to the DFA.
    pub fn atoms(&self, report: LineReport) -> Option<Vec<AtomId>> {
        Some(self.atom_lists[report.list()? - self.first_report].clone())
    }

    /// About how many cycles so many bytes take if they raise no alarm.
    fn least_cycles(&self, bytes: usize) -> usize {
        bytes / 64 * (CYCLES_A_BLOCK + CYCLES_A_PASS * (self.teddy.groups() + self.counters.len()))
    }

    /// Finds the ends of a batch of the first lines, which may be none, and reports on those lines.
    ///
    /// Returns about how many cycles that took, or `None` if it would take too many.
    pub fn search(
        &self,
        level: Level,
        text: &[u8],
        line_ends: &mut Vec<u32>,
        scratch: &mut PrefilterScratch,
        reports: &mut Selection<Found<LineReport>>,
    ) -> Option<usize> {
        let PrefilterScratch { slab, dictionary, newlines, ends, counter, paths } = scratch;
        let blocks = text.len().saturating_sub(MARGIN).min(self.batch_bytes) / 64;
        let newlines = room(newlines, blocks);
        let mut cycles = self.least_cycles(64 * blocks);
        let mut is_ascii = true;
        let mut lines = 0;
        reports.clear();
        for (start, marks) in (0..).step_by(64 * BLOCKS).zip(newlines.chunks_mut(BLOCKS)) {
            let bytes = &text[start as usize..][..64 * marks.len() + MARGIN];
            let ends = room(ends, lines + 64 * BLOCKS + SLOTS);
            let is_printable = dispatch!(level, simd => slab.read(simd, bytes, marks));
            let first = lines;
            lines = dispatch!(level, _ => slab::number_lines(marks, start, ends, first));
            let paths = room(paths, lines);
            dispatch!(level, simd => starts::check(simd, text, &ends[..lines], first, self.after_scheme, paths, reports));
            if !is_printable {
                is_ascii &= !dispatch!(level, simd => slab::report_unprintable_lines(simd, bytes, marks, self.takes_any_script, reports));
            }
            if self.teddy.groups() == 0 {
                continue;
            }
            let alarms = dispatch!(level, simd => slab.alarms(simd, &self.teddy, bytes, start));
            dispatch!(level, _ => self.dictionary.screen(text, alarms, dictionary));
            cycles += CYCLES_AN_ALARM * alarms.len();
        }
        let ends = &ends[..lines];
        ends.clone_into(line_ends);
        // The last line has no end yet, so it belongs to the next batch.
        let last_kept = reports.iter().rposition(|report| (report.line as usize) < lines);
        reports.truncate(last_kept.map_or(0, |last| last + 1));
        if !is_ascii && self.takes_any_script {
            slab::report_invalid_lines(text, newlines, ends, reports);
        }

        let comparisons =
            dispatch!(level, simd => self.dictionary.compare(simd, text, 64 * blocks, dictionary))?;
        cycles += CYCLES_A_COMPARISON * comparisons;
        dispatch!(level, _ => self.dictionary.report(newlines, ends, dictionary, reports));
        let text = &text[..text.len().min(64 * blocks + MARGIN)];
        for each in &self.counters {
            dispatch!(level, simd => each.report(simd, text, ends, paths, counter, reports));
        }
        debug_assert!(reports.iter().all(|report| (report.line as usize) < lines));
        Some(cycles)
    }
}

fn can_be_in_plain_line(literal: &Literal) -> bool {
    let starts_as = |scheme: &[u8]| literal.bytes.iter().zip(scheme).all(|(a, b)| a == b);
    !literal.at_start || starts_as(b"http://") || starts_as(b"https://")
}
