//! A sample of the log at hand, and what it shows.
//!
//! In `http://h/a/a\n` the text `/a` stands at 2 of 13 places, and the one line has two slashes in its path.

use std::sync::{Mutex, PoisonError};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

use crate::engine::prefilter::Counted;
use crate::engine::simd::GOLDEN_RATIO_32;
use crate::pattern::required::Literal;

/// The text in a sample: about a thousand lines. Tests reach the prefilter with less.
const SAMPLE_BYTES: usize = if cfg!(any(test, fuzzing)) { 1 << 10 } else { 1 << 16 };
/// A long text gives this many pieces, evenly spread.
pub(in crate::engine) const PIECES: usize = 64;
/// Building a prefilter takes longer than the DFA needs for fewer samples' worth of text.
const WORTH_A_PREFILTER: usize = 16;
/// The longest text that is counted by itself. A longer one is judged by its parts.
const GRAM: usize = 4;
/// The texts are counted by this many bits of their hash, about one slot for each distinct text.
const SLOT_BITS: u32 = 17;

/// Gathers the sample from the texts that a thread is given.
#[derive(Clone, Default)]
pub(in crate::engine) struct LogSample {
    text: Vec<u8>,
    offered: usize,
    /// How many pieces have been replaced.
    replaced: usize,
}

impl LogSample {
    /// Has a full sample count as enough.
    pub fn expect_long_log(&mut self) {
        self.offered += (WORTH_A_PREFILTER - 1) * SAMPLE_BYTES;
    }

    /// Takes some of the text, and says whether the log is long enough for a prefilter.
    pub fn extend(&mut self, text: &[u8]) -> bool {
        let piece_bytes = SAMPLE_BYTES / PIECES;
        let stretches = text.chunks(text.len().div_ceil(PIECES).max(piece_bytes));
        let pieces = stretches.flat_map(|stretch| stretch.iter().take(piece_bytes));
        let room = SAMPLE_BYTES - self.text.len();
        self.text.extend(pieces.filter(|&&byte| byte != b'\r').take(room));
        // A text is offered again and again, less the batch that was taken of it.
        self.offered += text.len().min(SAMPLE_BYTES);
        self.offered.max(text.len()) >= WORTH_A_PREFILTER * SAMPLE_BYTES && !self.text.is_empty()
    }

    /// Puts a piece from the middle of the text in the place of the oldest.
    pub fn replace_a_piece(&mut self, text: &[u8]) {
        let piece_bytes = SAMPLE_BYTES / PIECES;
        // Bits in reverse spread the new pieces evenly over the old ones.
        let piece = self.replaced.reverse_bits() >> (usize::BITS - PIECES.ilog2());
        self.replaced += 1;
        let old = self.text.iter_mut().skip(piece * piece_bytes).take(piece_bytes);
        let new = text[text.len() / 2..].iter().filter(|&&byte| byte != b'\r');
        old.zip(new).for_each(|(old, new)| *old = *new);
    }
}

pub(super) struct Observed {
    pub text: Vec<u8>,
    pub byte_shares: [f32; 256],
    /// The texts of up to [`GRAM`] bytes in lower case, counted by their hash.
    grams: Vec<u16>,
    /// For each thing that was asked about, how many of it each line has, in rising order.
    counts: Mutex<HashMap<Counted, Vec<usize>>>,
}

impl Observed {
    pub fn new(sample: &LogSample) -> Observed {
        let text = sample.text.clone();
        let mut byte_shares = [0.0; 256];
        for &byte in &text {
            byte_shares[usize::from(byte)] += 1.0 / text.len() as f32;
        }
        let mut grams = vec![0_u16; 1 << SLOT_BITS];
        for gram in (1..=GRAM).flat_map(|len| text.windows(len)) {
            let count = &mut grams[slot(gram)];
            *count = count.saturating_add(1);
        }
        Observed { text, byte_shares, grams, counts: Mutex::default() }
    }

    pub fn text_share(&self, text: &[u8]) -> f32 {
        let grams = text.windows(text.len().clamp(1, GRAM));
        let seen = grams.map(|gram| self.grams[slot(gram)]).min().unwrap_or(u16::MAX);
        // A long text is rarer than the rarest of its parts, by a guessed fifth for each further byte.
        let rarer = 0.8_f32.powi(text.len().saturating_sub(GRAM) as i32);
        f32::from(seen) / self.text.len() as f32 * rarer
    }

    pub fn hits_a_line(&self, literals: &[&Literal]) -> f32 {
        let searcher = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(literals.iter().map(|literal| &literal.bytes));
        let Ok(searcher) = searcher else { return 1.0 };
        let lines = 1 + memchr::memchr_iter(b'\n', &self.text).count();
        searcher.find_overlapping_iter(&self.text).take(lines).count() as f32 / lines as f32
    }

    pub fn share_with_count(&self, counted: Counted, least: usize) -> f32 {
        let mut known = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let counts = known.entry(counted).or_insert_with(|| {
            let lines = self.text.split(|&byte| byte == b'\n');
            let count = |line: &[u8]| match counted {
                Counted::Text(text) => path(line)
                    .windows(text.len())
                    .filter(|&here| here.iter().eq(text.as_bytes()))
                    .count(),
                Counted::AnyOf(bytes) => line.iter().filter(|byte| bytes.contains(byte)).count(),
                Counted::Length => line.len(),
            };
            let mut counts: Vec<_> = lines.map(count).collect();
            counts.sort_unstable();
            counts
        });
        let with_fewer = counts.partition_point(|&count| count < least);
        1.0 - with_fewer as f32 / counts.len() as f32
    }
}

/// A line from its third slash on.
fn path(line: &[u8]) -> &[u8] {
    memchr::memchr_iter(b'/', line).nth(2).map_or(&[], |start| &line[start..])
}

fn slot(gram: &[u8]) -> usize {
    let folded = gram.iter().fold(0, |all, byte| all << 8 | u32::from(byte.to_ascii_lowercase()));
    (folded.wrapping_mul(GOLDEN_RATIO_32) >> (32 - SLOT_BITS)) as usize
}
