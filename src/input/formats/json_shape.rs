//! Reads a JSON object by the shape of an earlier one, since a log repeats its keys on every line.
//!
//! In `{"url": "a", "status": "200"}` the *joints* are `{"url": "`, `", "status": "` and `"}`. A line
//! with the same joints at its quotes, and with no other quote or backslash, differs only in its values.

use super::columns::{Cells, ROLES};
use crate::engine::simd::padded;
use crate::input::marks::Marked;

/// The quotes of a key and its value.
const QUOTES: usize = 4;

/// The shape of a flat object whose values are all strings.
pub(super) struct Shape {
    /// Each joint but the last, with the role of the value after it.
    joints: Vec<(Joint, Option<usize>)>,
}

/// A text of up to 32 bytes, laid out to be compared without a loop.
struct Joint {
    len: usize,
    bytes: [u128; 2],
    mask: [u128; 2],
}

impl Joint {
    fn new(text: &[u8]) -> Option<Joint> {
        let mut bytes = [0_u8; 32];
        let mut mask = [0_u8; 32];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        mask[..text.len()].fill(0xff);
        Some(Joint { len: text.len(), bytes: bytemuck::cast(bytes), mask: bytemuck::cast(mask) })
    }

    #[inline(always)]
    fn is_at(&self, text: &[u8], start: usize) -> bool {
        let mut spare = None;
        let [low, high]: [u128; 2] = bytemuck::cast(*padded::<32>(text, start, &mut spare));
        ((low & self.mask[0]) ^ self.bytes[0]) | ((high & self.mask[1]) ^ self.bytes[1]) == 0
    }
}

impl Shape {
    /// The shape of a valid flat object without escapes, which starts at `start`.
    pub fn of(line: Marked, start: usize, role: impl Fn(&[u8]) -> Option<usize>) -> Option<Shape> {
        let (pairs, [_newline]) = line.marks.as_chunks::<QUOTES>() else { return None };
        let has_string = |&[_, close, value, _]: &[u32; QUOTES]| {
            matches!(&line.text[close as usize + 1..value as usize], b":" | b": ")
        };
        if !pairs.iter().all(has_string) {
            return None;
        }
        let mut joints = Vec::new();
        let mut from = start;
        for pair in pairs {
            let [open, close, value, end] = pair.map(|at| at as usize);
            joints.push((Joint::new(&line.text[from..=value])?, role(&line.text[open + 1..close])));
            from = end;
        }
        Some(Shape { joints })
    }

    /// The cells of an object of this shape; `None` for any other line.
    #[inline(always)]
    pub fn cells<'t>(&self, line: Marked<'t, '_>, start: usize) -> Option<Cells<'t>> {
        if line.marks.len() != QUOTES * self.joints.len() + 1 {
            return None;
        }
        let mut cells: Cells = [b""; ROLES];
        let mut from = start;
        let mut fits = true;
        for ((joint, role), pair) in self.joints.iter().zip(line.marks.as_chunks::<QUOTES>().0) {
            let [_, _, value, end] = pair.map(|at| at as usize);
            fits &= (from + joint.len == value + 1) & joint.is_at(line.text, from);
            if let Some(role) = *role {
                cells[role] = &line.text[value + 1..end];
            }
            from = end;
        }
        (fits && line.text.get(from..line.end()) == Some(b"\"}")).then_some(cells)
    }
}
