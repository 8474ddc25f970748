//! A list that is filled without a branch.
//!
//! Which lines or places survive a step of the search cannot be predicted, and a wrong guess costs
//! more than the step. So each step writes an item for every input, and keeps only some.

use crate::engine::simd::room;

#[derive(Default)]
pub(super) struct Pile<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Clone + Default> Pile<T> {
    pub fn clear(&mut self) -> &mut Pile<T> {
        self.truncate(0)
    }

    pub fn truncate(&mut self, len: usize) -> &mut Pile<T> {
        self.len = self.len.min(len);
        self
    }

    pub fn push(&mut self, item: T) {
        self.open(1).offer(item, true);
    }

    /// Makes room for so many offers.
    #[inline(always)]
    pub fn open(&mut self, offers: usize) -> Open<'_, T> {
        Open { slots: room(&mut self.items, self.len + offers), len: self.len, home: &mut self.len }
    }
}

impl<T> std::ops::Deref for Pile<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> std::ops::DerefMut for Pile<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}

/// A pile with its length in a register.
pub(super) struct Open<'p, T> {
    slots: &'p mut [T],
    len: usize,
    home: &'p mut usize,
}

impl<T> Open<'_, T> {
    #[inline(always)]
    pub fn offer(&mut self, item: T, is_kept: bool) {
        self.slots[self.len] = item;
        self.len += usize::from(is_kept);
    }
}

impl<T> Drop for Open<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.home = self.len;
    }
}
