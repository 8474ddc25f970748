//! Places for values that are made on demand, most of which never are.

use std::sync::OnceLock;

const PAGE: usize = 16;

type Page<T> = [OnceLock<Box<T>>; PAGE];

/// An empty place costs one byte.
pub(crate) struct Cells<T>(Box<[OnceLock<Box<Page<T>>>]>);

impl<T> Cells<T> {
    pub fn new(len: usize) -> Cells<T> {
        Cells((0..len.div_ceil(PAGE)).map(|_| OnceLock::new()).collect())
    }

    #[inline]
    pub fn get_or_init(&self, index: usize, make: impl FnOnce() -> T) -> &T {
        self.0[index / PAGE].get_or_init(Box::default)[index % PAGE]
            .get_or_init(|| Box::new(make()))
    }
}
