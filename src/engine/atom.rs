//! The ids of atoms: the pieces of patterns that the prefilter, the DFA and the prefix table look for.
//!
//! For the one pattern `/print/.*\?id=`, the atoms 2 and 3 are `/print/` and `\?id=`. The line
//! `http://h/print/` then has the atoms [`AtomId::URL`] and 2.

use bytemuck::{Pod, Zeroable};

use crate::pattern::PatternId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct AtomId(u32);

/// Ids from here on stand for patterns. The limits on rules keep true atoms far below it.
const FIRST_CANDIDATE: u32 = 1 << 30;

impl AtomId {
    /// The atom that every URL holds, and no other line.
    pub const URL: AtomId = AtomId(0);
    /// The atom of a URL that some normaliser may change.
    pub const UNNORMALIZED: AtomId = AtomId(1);

    pub fn new(index: usize) -> AtomId {
        debug_assert!(index < FIRST_CANDIDATE as usize);
        AtomId(index as u32)
    }

    /// Stands among a line's atoms to say that the pattern is to be verified, whatever else the line has.
    pub fn candidate(pattern: PatternId) -> AtomId {
        debug_assert!(pattern.0 < FIRST_CANDIDATE);
        AtomId(FIRST_CANDIDATE + pattern.0)
    }

    /// What the prefix table gives for a pattern that is no more than its prefix. No set of atoms holds it.
    pub fn whole(pattern: PatternId) -> AtomId {
        AtomId::candidate(pattern)
    }

    /// The pattern of a [`candidate`](Self::candidate) or of a [`whole`](Self::whole).
    #[inline]
    pub fn as_pattern(self) -> Option<PatternId> {
        self.0.checked_sub(FIRST_CANDIDATE).map(PatternId)
    }

    /// Whether it is a piece of some pattern.
    pub fn is_of_pattern(self) -> bool {
        self > AtomId::UNNORMALIZED
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Something that a stage found in one line of a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Found<T> {
    pub line: u32,
    pub what: T,
}
