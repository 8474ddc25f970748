//! Keeps users' text from acting as anything but text.

use std::borrow::Cow;
use std::io::{self, Write};

/// Appends a CSV cell that no spreadsheet takes for a formula.
pub(crate) fn csv_cell(text: &[u8], out: &mut Vec<u8>) {
    let is_formula = matches!(text.trim_ascii_start(), [b'=' | b'+' | b'-' | b'@', ..])
        || matches!(text, [b'\t' | b'\r', ..]);
    // Excel splits at `;` in many locales, where an unquoted rest could start a formula.
    if !text.iter().fold(is_formula, |any, byte| {
        any | matches!(byte, b'"' | b',' | b';' | b'\t' | b'\n' | b'\r')
    }) {
        return out.extend_from_slice(text);
    }
    out.extend_from_slice(if is_formula { b"\"'" } else { b"\"" });
    for piece in text.split_inclusive(|&byte| byte == b'"') {
        out.extend_from_slice(piece);
        if piece.ends_with(b"\"") {
            out.push(b'"');
        }
    }
    out.push(b'"');
}

/// Whether a character would steer a terminal or reorder the line.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that would steer a terminal or reorder the line.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Passes JSON on with those characters as `\u` escapes, which mean the same to any parser.
///
/// serde_json escapes ASCII's controls itself, and writes each run of other characters whole.
pub(crate) struct PrintableJson<W>(pub W);

impl<W: Write> Write for PrintableJson<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().fold(true, |plain, &byte| plain & (byte < 0x7f)) {
            return self.0.write(bytes);
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            if is_active(c) {
                write!(self.0, "\\u{:04x}", c as u32)?;
            } else {
                self.0.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
