//! The literals of the prefix table, side by side in one run of bytes, so that each is one trip to memory.
//!
//! A record has three words of 32 bits: its atom, the next record of its node, and its length. Then come
//! its bytes, in parts of up to 64, each after a mask of those that have two cases.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use crate::engine::atom::AtomId;
use crate::engine::packed_literal::{fitting_bytes, mask_of, packed};
use crate::pattern::required::Literal;
use crate::store::prefetch;

const WORD: usize = size_of::<u32>();
const HEAD: usize = 3 * WORD;
const MASK: usize = size_of::<u64>();
const PART: usize = 64;

/// Where a record starts, in words.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct RecordId(u32);

impl RecordId {
    /// The first word is left unused, so that a table of zeros names no record.
    pub const NONE: RecordId = RecordId(0);

    fn offset(self) -> usize {
        WORD * self.0 as usize
    }
}

/// It ends in a margin, since a whole part is loaded however short a literal is.
pub(super) struct Records(Vec<u8>);

impl Records {
    pub fn new() -> Records {
        Records(vec![0; WORD + PART])
    }

    pub fn push(&mut self, atom: AtomId, literal: &Literal) -> RecordId {
        let all = &mut self.0;
        all.truncate(all.len() - PART);
        let id = RecordId((all.len() / WORD) as u32);
        let head = [bytemuck::cast(atom), RecordId::NONE.0, literal.bytes.len() as u32];
        all.extend_from_slice(bytemuck::bytes_of(&head));
        for (bytes, folds) in literal.bytes.chunks(PART).zip(literal.folds.chunks(PART)) {
            all.extend(mask_of(folds).to_ne_bytes());
            all.extend(bytes.iter().copied().map(packed));
        }
        all.resize(all.len().next_multiple_of(WORD) + PART, 0);
        id
    }

    pub fn set_next(&mut self, id: RecordId, next: RecordId) {
        self.0[id.offset() + WORD..][..WORD].copy_from_slice(&next.0.to_ne_bytes());
    }

    /// Warms the CPU's cache for [`Records::compare`].
    #[inline(always)]
    pub fn prefetch(&self, id: RecordId) {
        let start = self.0.as_ptr().wrapping_add(id.offset());
        prefetch(start);
        prefetch(start.wrapping_add(HEAD + MASK + PART - 1));
    }

    /// A record's atom, the next record, and whether its literal stands in the text at `start`.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        simd: S,
        id: RecordId,
        text: &[u8],
        start: usize,
    ) -> (AtomId, RecordId, bool) {
        let (head, mut rest) =
            self.0[id.offset()..].split_first_chunk::<HEAD>().expect("it has a head");
        let [atom, next, len]: [u32; 3] = bytemuck::cast(*head);
        let mut fits = true;
        let mut done = 0;
        loop {
            let (folds, bytes) = rest.split_first_chunk::<MASK>().expect("it has a part");
            let (wanted, later) = bytes.split_first_chunk::<PART>().expect("there is a margin");
            let fitting = fitting_bytes(
                simd,
                wanted,
                u64::from_ne_bytes(*folds),
                text,
                start + done as usize,
            );
            fits &= fitting | u64::MAX.unbounded_shl(len - done) == u64::MAX;
            done += PART as u32;
            if done >= len {
                return (bytemuck::cast(atom), RecordId(next), fits);
            }
            rest = later;
        }
    }
}
