//! A path with its details left out, so that the pages of one calendar or filter fall together.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use crate::engine::simd::{append, padded};

const MAX_SEGMENTS: usize = 6;
const MAX_WORD: usize = 24;

/// Appends the shape of what follows a URL's host, which is the first `len` bytes of `text`.
///
/// `{n}` is a number or date, `*` any segment, `**` any deeper path, and `?` any query.
#[inline(always)]
pub(super) fn write_shape<S: Simd>(simd: S, text: &[u8], len: usize, out: &mut Vec<u8>) {
    let stop = memchr::memchr2(b'?', b'#', &text[..len]);
    let has_query = stop.is_some_and(|stop| text[stop] == b'?');
    let path = &text[..stop.unwrap_or(len)];
    let end =
        path.iter().rposition(|byte| !matches!(byte, b'/' | b'\\')).map_or(0, |last| last + 1);
    if end == 0 {
        out.push(b'/');
    }
    let mut slash = 0;
    let mut depth = 0;
    while slash < end {
        out.push(b'/');
        if depth == MAX_SEGMENTS {
            return out.extend_from_slice(b"**");
        }
        let rest = &text[slash + 1..];
        let segment = Segment::first(simd, rest, end - slash - 1);
        slash += 1 + segment.len;
        depth += 1;
        // The last segment names a page, unless a query does.
        let is_leaf = slash == end && !has_query;
        let (written, len) = if segment.is_number {
            (&NUMBER[..], 3)
        } else if segment.is_word && !is_leaf {
            (rest, segment.len)
        } else {
            (&ANY[..], 1)
        };
        append::<32>(out, written, len);
    }
    if has_query {
        out.push(b'?');
    }
}

/// The same for one text, away from the hot path.
pub(crate) fn shape_of(rest: &str) -> String {
    let mut shape = Vec::new();
    let text = format!("{rest}\n");
    fearless_simd::dispatch!(fearless_simd::Level::new(), simd => write_shape(simd, text.as_bytes(), rest.len(), &mut shape));
    String::from_utf8_lossy(&shape).into_owned()
}

/// These are padded, so that they are copied as quickly as a word is.
const NUMBER: &[u8; 32] = b"{n}                             ";
const ANY: &[u8; 32] = b"*                               ";

struct Segment {
    len: usize,
    /// Digits and dashes, with a digit first.
    is_number: bool,
    /// A few letters, dashes, underscores and dots.
    is_word: bool,
}

impl Segment {
    /// The one that a text starts with, which ends at a slash or after `most` bytes.
    #[inline(always)]
    fn first<S: Simd>(simd: S, text: &[u8], most: usize) -> Segment {
        let mut segment = Segment { len: 0, is_number: text[0].is_ascii_digit(), is_word: true };
        loop {
            let mut spare = None;
            let bytes = u8x32::from_slice(simd, padded::<32>(text, segment.len, &mut spare));
            let slashes = (bytes.simd_eq(b'/') | bytes.simd_eq(b'\\')).to_bitmask();
            let len = (slashes | 1 << (most - segment.len).min(32)).trailing_zeros();
            let dashes = bytes.simd_eq(b'-');
            let of_number = (bytes - b'0').simd_le(9) | dashes;
            let letters = ((bytes | 0x20) - b'a').simd_le(b'z' - b'a');
            let of_word = letters | dashes | bytes.simd_eq(b'_') | bytes.simd_eq(b'.');
            segment.len += len as usize;
            segment.is_number &= of_number.to_bitmask().trailing_ones() >= len;
            segment.is_word &=
                (of_word.to_bitmask().trailing_ones() >= len) & (segment.len <= MAX_WORD);
            if len < 32 {
                return segment;
            }
        }
    }
}

#[test]
fn shapes_keep_words_and_leave_details_out() {
    let long = format!("/{0}/{0}x/{1}/{2}/a", "1".repeat(70), "a".repeat(24), "a".repeat(25));
    let cases = [
        ("", "/"),
        ("//", "/"),
        ("?a/b", "/?"),
        ("/news/2026-03/story.html", "/news/{n}/*"),
        ("/news/12/", "/news/{n}"),
        ("/a//B_c.php?x#y", "/a//B_c.php?"),
        ("/a#b?c", "/*"),
        ("/é/-1/a1/b", "/*/*/*/*"),
        (r"\share\docs\a", "/share/docs/*"),
        ("/a/b/c/d/e/f/g?h", "/a/b/c/d/e/f/**"),
        (&long, "/{n}/*/aaaaaaaaaaaaaaaaaaaaaaaa/*/*"),
    ];
    for (rest, expected) in cases {
        let mut shape = Vec::new();
        let text = format!("{rest}\n/next?");
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => write_shape(simd, text.as_bytes(), rest.len(), &mut shape));
        assert_eq!(String::from_utf8_lossy(&shape), expected, "{rest}");
    }
}
