//! A text with its escapes undone, which still knows where each byte was written.
//!
//! `next=%2Fin%3Fpw%3Dx%26a&b` reads as `next=/in?pw=x&a&b`. The first `&` has depth 1 and the second
//! depth 0, which tells the nested URL's parameters from the outer ones.

use std::borrow::Cow;

pub(super) struct Decoded<'t> {
    pub bytes: Cow<'t, [u8]>,
    /// For each byte: where it was written, and how many times it was percent-encoded.
    /// It is empty if the text has no escape.
    origins: Vec<(usize, u8)>,
    written_len: usize,
}

impl<'t> Decoded<'t> {
    /// In a regex, a backslash before punctuation is an escape too.
    pub fn new(text: &'t str, is_regex: bool) -> Decoded<'t> {
        let written_len = text.len();
        let has_escapes = text.contains('%') || (is_regex && text.contains('\\'));
        if !has_escapes {
            return Decoded { bytes: text.as_bytes().into(), origins: Vec::new(), written_len };
        }
        let mut bytes = Vec::with_capacity(written_len);
        let mut origins = Vec::with_capacity(written_len);
        let mut written = text.bytes().enumerate().peekable();
        while let Some((at, mut byte)) = written.next() {
            if is_regex
                && byte == b'\\'
                && let Some((_, quoted)) = written.next_if(|(_, next)| next.is_ascii_punctuation())
            {
                byte = quoted;
            }
            bytes.push(byte);
            origins.push((at, 0u8));
            while let Some(byte) = final_escape(&bytes) {
                let percent = bytes.len() - 3;
                bytes.truncate(percent);
                bytes.push(byte);
                origins.truncate(percent + 1);
                origins[percent].1 = origins[percent].1.saturating_add(1);
            }
        }
        Decoded { bytes: bytes.into(), origins, written_len }
    }

    /// Where the byte at `at`, or the end, was written.
    pub fn written_at(&self, at: usize) -> usize {
        match self.origins.get(at) {
            Some(&(written, _)) => written,
            None if self.origins.is_empty() => at,
            None => self.written_len,
        }
    }

    pub fn depth(&self, at: usize) -> u8 {
        self.origins.get(at).map_or(0, |&(_, depth)| depth)
    }

    /// The first of `stops` from `start` on that is encoded no deeper than `depth`, or else the end.
    pub fn end_of(&self, start: usize, stops: &[u8], depth: u8) -> usize {
        (start..self.bytes.len())
            .find(|&at| stops.contains(&self.bytes[at]) && self.depth(at) <= depth)
            .unwrap_or(self.bytes.len())
    }
}

/// The ASCII byte of an escape at the very end. Other escapes stay, so that no character is split.
fn final_escape(bytes: &[u8]) -> Option<u8> {
    let &[b'%', high, low] = bytes.last_chunk()? else { return None };
    let value = char::from(high).to_digit(8)? * 16 + char::from(low).to_digit(16)?;
    Some(value as u8)
}
