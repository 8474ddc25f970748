//! How common texts are in the log at hand. It steers speed, never an answer.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

use crate::engine::literals::Literal;
use crate::engine::rarity::text_bits;

/// The text in a sample. Tests reach the gate with less.
const BYTES: usize = if cfg!(any(test, fuzzing)) { 1 << 10 } else { 1 << 16 };
/// A long text gives this many pieces, evenly spread.
const PIECES: usize = 64;

/// Fitting a gate takes longer than the DFA needs for fewer samples' worth of text.
const WORTH_A_GATE: usize = 16;

#[derive(Default)]
pub(in crate::engine) struct Sample {
    text: Vec<u8>,
    offered: usize,
}

impl Sample {
    /// Takes some of the text, and says whether it is time for a gate.
    pub fn extend(&mut self, text: &[u8]) -> bool {
        let stretches = text.chunks(text.len().div_ceil(PIECES).max(BYTES / PIECES));
        let pieces = stretches.flat_map(|stretch| stretch.iter().take(BYTES / PIECES));
        self.text.extend(pieces.filter(|&&byte| byte != b'\r').take(BYTES - self.text.len()));
        // A text is offered again and again, less the batch that was taken of it.
        self.offered += text.len().min(BYTES);
        self.offered.max(text.len()) >= WORTH_A_GATE * BYTES && !self.text.is_empty()
    }

    /// The `count` most common texts of `N` bytes, each with its share of the places.
    pub(super) fn common<const N: usize>(&self, count: usize) -> Vec<([u8; N], f32)> {
        let (text, mut shares) =
            (&self.text[..self.text.len() / 2], HashMap::<[u8; N], f32>::default());
        for window in text.windows(N).filter_map(<[u8]>::first_chunk) {
            *shares.entry(*window).or_default() += 1.0 / text.len() as f32;
        }
        let mut shares = Vec::from_iter(shares.into_iter().filter(|(_, share)| *share > 1e-4));
        shares.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        shares.truncate(count);
        shares
    }

    /// How often the literals stand in an average line, in any case, and at most once.
    pub(super) fn hits_a_line<'l>(&self, literals: impl Iterator<Item = &'l Literal>) -> f32 {
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        let Ok(searcher) = builder.build(literals.map(|literal| &literal.bytes)) else {
            return f32::MAX;
        };
        let lines = 1 + memchr::memchr_iter(b'\n', &self.text).count();
        searcher.find_overlapping_iter(&self.text).take(lines).count() as f32 / lines as f32
    }

    pub(super) fn frequencies(&self) -> Frequencies {
        let (text, mut counts) = (self.text.to_ascii_lowercase(), vec![0_u16; 1 << 17]);
        for gram in (1..=GRAM).flat_map(|len| text.windows(len)) {
            counts[slot(gram)] = counts[slot(gram)].saturating_add(1);
        }
        Frequencies { counts, places: text.len() as f32 }
    }
}

const GRAM: usize = 4;

/// The sample's texts of up to four bytes, counted by their hash.
pub(super) struct Frequencies {
    counts: Vec<u16>,
    places: f32,
}

fn slot(gram: &[u8]) -> usize {
    let folded = gram.iter().fold(0, |all, byte| all << 8 | u32::from(byte.to_ascii_lowercase()));
    (folded.wrapping_mul(0x9e37_79b1) >> 15) as usize
}

impl Frequencies {
    /// The share of a log's places where the text stands. What the sample lacks is guessed.
    pub fn of(&self, text: &[u8]) -> f32 {
        let grams = text.windows(text.len().clamp(1, GRAM));
        let seen = grams.map(|gram| self.counts[slot(gram)]).min().unwrap_or(u16::MAX);
        // A long text is rarer than any of its parts, and words are more common than their letters.
        let rarer = 0.8_f32.powi(text.len().saturating_sub(GRAM) as i32);
        let guess = (-text_bits(text).min(10.0 + 1.5 * text.len().min(12) as f32)).exp2();
        f32::from(seen) / self.places * rarer + guess
    }

    pub fn of_any(&self, literals: &[Literal]) -> f32 {
        literals.iter().map(|literal| self.of(&literal.bytes)).sum()
    }
}
