//! A selection vector, as column stores call it: a list that is filled without a branch.
//!
//! Which lines or places survive a step of the search cannot be predicted, and a wrong guess costs
//! more than the step. So each step writes an item for every input, and keeps only some.
//!
//! To offer 5, 6 and 7 and keep the odd ones, it writes 5 to slot 0, 6 to slot 1, and 7 to slot 1
//! again, since the length moves on only past an item that is kept.

use crate::engine::simd::room;

#[derive(Default)]
pub(super) struct Selection<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Clone + Default> Selection<T> {
    pub fn clear(&mut self) -> &mut Selection<T> {
        self.len = 0;
        self
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn push(&mut self, item: T) {
        self.writer(1).offer(item, true);
    }

    /// Makes room for so many offers.
    #[inline(always)]
    pub fn writer(&mut self, offers: usize) -> Writer<'_, T> {
        Writer {
            slots: room(&mut self.items, self.len + offers),
            len: self.len,
            final_len: &mut self.len,
        }
    }
}

impl<T> std::ops::Deref for Selection<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> std::ops::DerefMut for Selection<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}

/// Appends to a selection, with the length in a register until it is dropped.
pub(super) struct Writer<'p, T> {
    slots: &'p mut [T],
    len: usize,
    final_len: &'p mut usize,
}

impl<T> Writer<'_, T> {
    #[inline(always)]
    pub fn offer(&mut self, item: T, is_kept: bool) {
        self.slots[self.len] = item;
        self.len += usize::from(is_kept);
    }
}

impl<T> Drop for Writer<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.final_len = self.len;
    }
}
