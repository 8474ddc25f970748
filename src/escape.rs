//! Keeps users' text from acting as anything but text.

use std::borrow::Cow;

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
        out.extend(piece.ends_with(b"\"").then_some(b'"'));
    }
    out.push(b'"');
}

/// Spells out the characters that would steer a terminal or reorder the line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
