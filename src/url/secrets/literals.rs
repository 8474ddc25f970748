//! The literal parts of a value in a rule. `sid=3f9a` holds a secret; `sid=[0-9a-f]+` looks for one.

use std::ops::Range;

/// What a stretch of a pattern stands for.
enum Piece {
    Literal,
    /// A class or a wildcard.
    Varying,
    /// A bracket, a count or another operator.
    Operator,
    /// The end of the value.
    End,
}

/// The runs of literal text in the value that starts `pattern`; none if it starts with a wildcard.
///
/// With `ends_at_separator`, the value ends where the next parameter or alternative begins.
pub(super) fn runs(pattern: &str, is_regex: bool, ends_at_separator: bool) -> Vec<Range<usize>> {
    let bytes = pattern.as_bytes();
    let mut runs = Vec::<Range<usize>>::new();
    let mut open_groups = 0;
    let mut at = 0;
    while at < bytes.len() {
        let rest = &bytes[at..];
        let (piece, len) =
            if is_regex { regex_piece(rest, &mut open_groups) } else { wildcard_piece(rest) };
        match (piece, runs.last_mut()) {
            (Piece::End, _) if ends_at_separator => break,
            (Piece::Varying, None) => break,
            (Piece::Varying | Piece::Operator, _) => {}
            (_, Some(run)) if run.end == at => run.end += len,
            _ => runs.push(at..at + len),
        }
        at += len;
    }
    runs.retain(|run| pattern[run.clone()].contains(char::is_alphanumeric));
    runs
}

fn wildcard_piece(rest: &[u8]) -> (Piece, usize) {
    match rest {
        [b'*', ..] => (Piece::Varying, 1),
        [b'$'] => (Piece::Operator, 1),
        [b'&', ..] => (Piece::End, 1),
        _ => (Piece::Literal, 1),
    }
}

fn regex_piece(rest: &[u8], open_groups: &mut usize) -> (Piece, usize) {
    let through = |last: u8| memchr::memchr(last, rest).map_or(rest.len(), |at| at + 1);
    match rest {
        [b'\\', b'Q' | b'E' | b'b' | b'z' | b'Z', ..] => (Piece::Operator, 2),
        [b'\\', b'&', ..] => (Piece::End, 2),
        [b'\\', next, ..] if next.is_ascii_alphanumeric() => (Piece::Varying, 2),
        [b'\\', _, ..] => (Piece::Literal, 2),
        [b'[', ..] => (Piece::Varying, through(b']')),
        [b'.', b'*' | b'+' | b'{' | b'?' | b'.', ..] => (Piece::Varying, 1),
        [b'{', ..] => (Piece::Operator, through(b'}')),
        [b'(', after @ ..] => {
            *open_groups += 1;
            let is_in_head = |byte: &&u8| b"?:=!<>-imsxu".contains(byte);
            let head = after.iter().take_while(is_in_head).position(|byte| b":=!>".contains(byte));
            let flags = after.starts_with(b"?i)").then_some(1);
            let len = head.or(flags).filter(|_| after.starts_with(b"?")).map_or(1, |at| at + 2);
            (Piece::Operator, len)
        }
        [b')' | b'|', ..] if *open_groups == 0 => (Piece::End, 1),
        [b')', ..] => {
            *open_groups -= 1;
            (Piece::Operator, 1)
        }
        [b'&' | b'#' | b' ' | b'\t', ..] => (Piece::End, 1),
        [b'|' | b'?' | b'*' | b'+' | b'^' | b'$', ..] => (Piece::Operator, 1),
        _ => (Piece::Literal, 1),
    }
}
