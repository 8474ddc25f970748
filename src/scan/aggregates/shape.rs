//! A path with its details left out, so that the pages of one calendar or filter fall together.

const MAX_SEGMENTS: usize = 6;
const MAX_WORD: usize = 24;

/// Appends the shape of what follows a URL's host.
///
/// `{n}` is a number or date, `*` any segment, `**` any deeper path, and `?` any query.
pub(super) fn write_shape(rest: &str, out: &mut String) {
    let rest = rest.split('#').next().unwrap_or_default();
    let (path, has_query) = rest.split_once('?').map_or((rest, false), |(path, _)| (path, true));
    let mut segments =
        path.trim_end_matches(['/', '\\']).split(['/', '\\']).skip(1).enumerate().peekable();
    if segments.peek().is_none() {
        out.push('/');
    }
    while let Some((depth, segment)) = segments.next() {
        let is_number = segment.starts_with(|c: char| c.is_ascii_digit())
            && segment.bytes().all(|b| b.is_ascii_digit() || b == b'-');
        let is_word = segment.len() <= MAX_WORD
            && segment.bytes().all(|b| b.is_ascii_alphabetic() || b"-_.".contains(&b));
        // The last segment names a page, unless a query does.
        let is_leaf = segments.peek().is_none() && !has_query;
        out.push('/');
        if depth == MAX_SEGMENTS {
            return out.push_str("**");
        }
        out.push_str(if is_number {
            "{n}"
        } else if is_word && !is_leaf {
            segment
        } else {
            "*"
        });
    }
    if has_query {
        out.push('?');
    }
}
