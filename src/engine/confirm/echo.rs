//! A quick test before a loop detector such as `(/[^/]+)/[^/]+\1/` is left to backtrack.
//!
//! If a group and its copies all start at a slash and end at one, the first segment of the group
//! stands in the URL as often as the group does. Few URLs repeat a segment.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::pattern::Expr;

#[derive(Clone, Copy)]
pub(in crate::engine) struct Echo {
    /// Two or three.
    times: usize,
}

impl Echo {
    pub fn of(expr: &Expr) -> Option<Echo> {
        let items = expr.items();
        items.iter().find_map(|item| {
            let &Expr::Group(group, ref body) = item else { return None };
            let reference = Expr::Backref { group, fold: false };
            let copies = |other: &Expr| match other {
                Expr::Repeat { body, min, .. } if **body == reference => *min as usize,
                _ => usize::from(*other == reference || other == item),
            };
            let text = |other: &'_ Expr, last: bool| {
                let items = if copies(other) > 0 { body.items() } else { other.items() };
                match if last { items.last() } else { items.first() } {
                    Some(Expr::Text { text, .. }) => {
                        if last {
                            text.ends_with('/')
                        } else {
                            text.starts_with('/')
                        }
                    }
                    _ => false,
                }
            };
            let places = || (0..items.len()).filter(|&at| copies(&items[at]) > 0);
            let slash_after =
                places().all(|at| items.get(at + 1).is_some_and(|next| text(next, false)));
            let slash_before = places().all(|at| at > 0 && text(&items[at - 1], true));
            let singly = places().all(|at| !matches!(items[at], Expr::Repeat { .. }));
            let is_delimited = (text(item, false) && slash_after)
                || (slash_before && (text(item, true) || (slash_after && singly)));
            let times = items.iter().map(copies).sum::<usize>().min(3);
            (is_delimited && times > 1).then_some(Echo { times })
        })
    }

    /// False only if no segment between slashes occurs that often.
    pub fn is_in(self, url: &[u8]) -> bool {
        // By a hash of the segment: seen once, twice, three times.
        let (mut seen, mut start) = ([0u64; 3], None);
        each_slash(url, |end| {
            if let Some(start) = start.replace(end) {
                let ends = u32::from_le_bytes([
                    url[start + 1],
                    url[(start + end) / 2],
                    url[end - 1],
                    (end - start) as u8,
                ]);
                let bit = 1 << (ends.wrapping_mul(0x9e37_79b1) >> 26);
                seen = [seen[0] | bit, seen[1] | (seen[0] & bit), seen[2] | (seen[1] & bit)];
            }
        });
        seen[self.times - 1] != 0
    }
}

/// Calls `visit` with the place of each slash. They lie too close for a search that restarts at each.
#[inline(always)]
fn each_slash(text: &[u8], mut visit: impl FnMut(usize)) {
    for (offset, chunk) in (0..).step_by(64).zip(text.chunks(64)) {
        let mut padded = [0; 64];
        padded[..chunk.len()].copy_from_slice(chunk);
        let mut slashes = dispatch!(Level::baseline(), simd => u8x64::from_slice(simd, &padded).simd_eq(b'/').to_bitmask());
        while slashes != 0 {
            visit(offset + slashes.trailing_zeros() as usize);
            slashes &= slashes - 1;
        }
    }
}
