//! Finds an item of a list of millions by its hash.
//!
//! Each look-up is a trip to memory. A general hash table makes two, and cannot be told which key comes
//! next. This is a plain one with linear probing, whose slots take four bytes and can be fetched ahead.

use super::{PREFETCH_DISTANCE, Zeroed, prefetch};

/// The places of the items by the low half of their hash.
pub(crate) struct HashIndex {
    /// One more than a place, or 0. The bits that no place needs hold more of its hash.
    slots: Zeroed<u32>,
    /// The bits of a place, and of a slot's number.
    mask: u32,
}

impl HashIndex {
    /// An index for the places below `capacity`.
    pub fn new(capacity: usize) -> HashIndex {
        // At most two slots in three are used, or the runs of used ones grow long.
        let len = (capacity * 3 / 2 + 2).next_power_of_two();
        HashIndex { slots: Zeroed::new(len), mask: (len - 1) as u32 }
    }

    /// Whether it has room for a list of this length.
    pub fn has_room_for(&self, len: usize) -> bool {
        len * 3 / 2 < self.mask as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.slots.as_ptr().wrapping_add((hash as u32 & self.mask) as usize).cast());
    }

    /// The places of all items with this hash, and now and then of one with another.
    #[inline(always)]
    pub fn find(&self, hash: u64) -> impl Iterator<Item = usize> {
        let (slots, mask) = (&*self.slots, self.mask);
        let probed =
            (0..).map(move |step| slots[((hash as u32).wrapping_add(step) & mask) as usize]);
        let alike =
            probed.take_while(|&slot| slot != 0).filter(move |slot| (slot ^ hash as u32) <= mask);
        alike.map(move |slot| (slot & mask) as usize - 1)
    }

    #[inline(always)]
    pub fn insert(&mut self, hash: u64, place: usize) {
        debug_assert!(self.has_room_for(place + 1));
        let slots = &mut *self.slots;
        let mut at = hash as u32 & self.mask;
        while slots[at as usize] != 0 {
            at = at.wrapping_add(1) & self.mask;
        }
        slots[at as usize] = (hash as u32 & !self.mask) | (place as u32 + 1);
    }

    /// Inserts many hashes, each with its place.
    pub fn extend(&mut self, mut items: impl Iterator<Item = (u64, usize)>) {
        let mut group = Vec::new();
        loop {
            group.extend(
                items
                    .by_ref()
                    .take(2 * PREFETCH_DISTANCE)
                    .inspect(|&(hash, _)| self.prefetch(hash)),
            );
            if group.is_empty() {
                return;
            }
            group.drain(..).for_each(|(hash, place)| self.insert(hash, place));
        }
    }
}

impl Default for HashIndex {
    fn default() -> HashIndex {
        HashIndex::new(0)
    }
}
