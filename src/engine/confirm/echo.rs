//! A quick test before a loop detector such as `(/[^/]+)/[^/]+\1/` is left to backtrack.
//!
//! If a group and its copies all start at a slash and end at one, the first segment of the group
//! stands in the URL as often as the group does. Few URLs repeat a segment.

use fearless_simd::prelude::*;

use super::Subject;
use crate::engine::simd::{padded, set_bits};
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
            let reference = Expr::Backref { group, fold: None };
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
    #[inline(always)]
    pub(super) fn is_in<S: Simd>(self, simd: S, subject: Subject) -> bool {
        // By two hashes of the segment: seen once, twice, three times.
        let (mut seen, mut start) = ([0u128; 3], None);
        for block in (0..subject.len).step_by(64) {
            for end in set_bits(subject.slashes(simd, block)).map(|place| block + place) {
                let Some(start) = start.replace(end) else { continue };
                let (mut spare, len) = (None, (end - start) as u64);
                let head = u64::from_le_bytes(*padded(subject.text, start + 1, &mut spare));
                let hash =
                    (head << (64 - 8 * len.min(8)) ^ len).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let hash = hash ^ hash << 20;
                let bits = u128::from(1_u64 << (hash >> 58)) << 64
                    | u128::from(1_u64 << (hash >> 52 & 63));
                seen = [seen[0] | bits, seen[1] | (seen[0] & bits), seen[2] | (seen[1] & bits)];
            }
        }
        let often = seen[self.times - 1];
        often as u64 != 0 && often >> 64 != 0
    }
}
