//! A table that is read at random, in huge pages where the kernel has them.
//!
//! With ordinary pages, each look-up in a large table also misses the CPU's cache of addresses.

use std::marker::PhantomData;

use bytemuck::Pod;
use mmap_rs::{MmapFlags, MmapMut, MmapOptions};

/// Below the size of a huge page, a mapping gains nothing.
const HUGE_PAGE: usize = 2 << 20;

/// It starts as all zeros, and only the pages that are written take memory.
pub(crate) enum Zeroed<T> {
    Small(Box<[T]>),
    Mapped(MmapMut, usize, PhantomData<T>),
}

impl<T: Pod> Zeroed<T> {
    pub fn new(len: usize) -> Zeroed<T> {
        let bytes = len * size_of::<T>();
        let map = |flags| {
            MmapOptions::new(bytes.next_multiple_of(HUGE_PAGE))?.with_flags(flags).map_mut()
        };
        if bytes >= HUGE_PAGE
            && let Ok(map) =
                map(MmapFlags::TRANSPARENT_HUGE_PAGES).or_else(|_| map(MmapFlags::empty()))
        {
            return Zeroed::Mapped(map, bytes, PhantomData);
        }
        Zeroed::Small(vec![T::zeroed(); len].into())
    }
}

impl<T: Pod> std::ops::Deref for Zeroed<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Zeroed::Small(items) => items,
            Zeroed::Mapped(map, bytes, _) => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> std::ops::DerefMut for Zeroed<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Zeroed::Small(items) => items,
            Zeroed::Mapped(map, bytes, _) => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}
