//! How rare a text is in URLs. It is a guess that steers speed, and never changes an answer.
//!
//! There is one model. It starts from each byte's share of ordinary URLs, which is all that the
//! planner has for the DFA. For the prefilter, a sample of the log at hand refines it.
//!
//! `/` is 7.5% of all bytes and `z` 0.2%, so `/z` is 3.7 + 9.0 bits rare: one place in 7,000. If a
//! sample shows `/z` at one place in 70, then that is added to the guess, and outweighs it.

mod sample;
mod windows;

use self::sample::Observed;
pub(super) use self::sample::{LogSample, PIECES};
pub(super) use self::windows::{WINDOW_BYTES, Window, WindowShares};
use super::prefilter::Counted;
use crate::pattern::required::Literal;
use crate::pattern::{Class, Expr};

/// The bytes in an average line.
pub(super) const LINE_BYTES: f32 = 64.0;

/// Words that are far more common than their letters say, with their rarity in bits.
/// A scheme counts for nothing, since every URL has one.
const COMMON_WORDS: [(&str, f32); 9] = [
    ("https", 0.0),
    ("http", 0.0),
    ("://", 0.0),
    ("www.", 6.0),
    (".com", 6.5),
    (".org", 8.0),
    (".html", 8.5),
    (".php", 9.0),
    ("index", 9.5),
];

/// How many of a thousand bytes of ordinary URLs are this one. The figures are rounded estimates.
fn per_thousand(byte: u8) -> f32 {
    /// From `a` to `z`: as in English, with more of the letters of `https://www.`.
    const LETTERS: [u8; 26] = [
        46, 11, 30, 22, 68, 10, 20, 30, 43, 2, 6, 25, 25, 42, 55, 36, 1, 42, 58, 72, 17, 10, 26, 3,
        8, 2,
    ];
    match byte {
        b'a'..=b'z' => f32::from(LETTERS[usize::from(byte - b'a')]),
        b'/' => 75.0,
        b'.' | b'-' => 36.0,
        b':' | Literal::END => 15.0,
        b'0'..=b'2' => 12.0,
        b'3'..=b'9' | b'_' => 6.0,
        b'A'..=b'Z' | b'%' | b'=' | b'?' | b'&' => 1.5,
        _ => 0.2,
    }
}

pub(super) struct Rarity {
    /// Each byte's share of all bytes, and the same as bits of rarity.
    shares: [f32; 256],
    bits: [f32; 256],
    observed: Option<Observed>,
}

impl Rarity {
    /// The model for a log of which nothing is known.
    pub fn prior() -> Rarity {
        Rarity::new(std::array::from_fn(|byte| per_thousand(byte as u8) / 1000.0), None)
    }

    /// The model for the log that the sample is of. A sample is small, so its bytes count for half.
    pub fn refined(sample: &LogSample) -> Rarity {
        let observed = Observed::new(sample);
        let prior = Rarity::prior().shares;
        let shares = std::array::from_fn(|byte| prior[byte].midpoint(observed.byte_shares[byte]));
        Rarity::new(shares, Some(observed))
    }

    fn new(shares: [f32; 256], observed: Option<Observed>) -> Rarity {
        Rarity { shares, bits: shares.map(|share| -share.log2()), observed }
    }

    /// The share of a URL's bytes that belong to the class.
    pub fn class_share(&self, class: &Class) -> f32 {
        let ascii = class.ranges().map(|(low, high)| {
            let range = low as usize..(high as usize + 1).min(128);
            self.shares.get(range).unwrap_or_default().iter().sum::<f32>()
        });
        ascii.sum::<f32>().clamp(1e-4, 1.0)
    }

    /// How unlikely a sequence is at some place in a URL, in bits.
    pub fn bits(&self, items: &[Expr]) -> f32 {
        // The bound keeps a sum of shares from rounding to nothing.
        items.iter().map(|item| self.item_bits(item).clamp(0.0, 100.0)).sum()
    }

    fn item_bits(&self, item: &Expr) -> f32 {
        match item {
            Expr::Text { text, .. } => self.text_bits(text.as_bytes()),
            Expr::Class(class) | Expr::Byte(class) => -self.class_share(class).log2(),
            Expr::End => self.bits[usize::from(Literal::END)],
            Expr::Alt(branches) => {
                let shares = branches.iter().map(|branch| (-self.bits(branch.items())).exp2());
                -shares.sum::<f32>().log2()
            }
            Expr::Repeat { body, min: min @ 1.., .. } => self.bits(body.items()) * *min as f32,
            _ => 0.0,
        }
    }

    fn text_bits(&self, mut text: &[u8]) -> f32 {
        let mut total = 0.0;
        while let Some(&byte) = text.first() {
            match COMMON_WORDS.iter().find(|(word, _)| text.starts_with(word.as_bytes())) {
                Some((word, bits)) => {
                    total += bits;
                    text = &text[word.len()..];
                }
                None => {
                    total += self.bits[usize::from(byte)];
                    text = &text[1..];
                }
            }
        }
        total
    }

    /// The share of a log's places where the text stands, in either letter case.
    pub fn text_share(&self, text: &[u8]) -> f32 {
        // Words are more common than their letters say, so no text counts as rarer than this.
        let most_bits = 10.0 + 1.5 * text.len().min(12) as f32;
        let guess = (-self.text_bits(text).min(most_bits)).exp2();
        guess + self.observed.as_ref().map_or(0.0, |observed| observed.text_share(text))
    }

    /// How often any of the literals stands in an average line, up to once.
    pub fn hits_a_line(&self, literals: &[&Literal]) -> f32 {
        let guess =
            || literals.iter().map(|literal| self.text_share(&literal.bytes) * LINE_BYTES).sum();
        self.observed
            .as_ref()
            .map_or_else(guess, |observed| observed.hits_a_line(literals))
            .min(1.0)
    }

    /// The share of lines that have at least so many of something. Without a sample, all may.
    pub fn share_with_count(&self, counted: Counted, least: usize) -> f32 {
        self.observed.as_ref().map_or(1.0, |observed| observed.share_with_count(counted, least))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_refines_the_guess() {
        let mut sample = LogSample::default();
        sample.extend("http://h/z/z/z/z\n".repeat(60).as_bytes());
        let prior = Rarity::prior();
        let refined = Rarity::refined(&sample);
        assert!((1.0 / prior.text_share(b"/z") - 6667.0).abs() < 1.0);
        assert!(refined.text_share(b"/z") > 0.2);
        assert!(refined.share_with_count(Counted::Text("/"), 4) > 0.9);
        assert!(refined.share_with_count(Counted::Text("/"), 5) < 0.1);
    }
}
