//! Keeps each thread's DFA states from one call to the next, so that callers need no scratch of their own.

use std::cell::Cell;

use thread_local::ThreadLocal;

use super::compiled::CompiledRules;
use super::evaluator::{Cache, Evaluator};

/// A cache for each thread, which goes to a later thread when its own has ended.
///
/// regex-automata's `Pool` is free for its first thread, but takes a lock twice a call for all others.
#[derive(Default)]
pub(crate) struct CachePool(ThreadLocal<Slot>);

/// Threads write their slots at every call, so each has cache lines to itself.
#[derive(Default)]
#[repr(align(128))]
struct Slot(Cell<Option<Box<Cache>>>);

impl CachePool {
    /// An evaluator with this thread's cache, or with a new one if that is in use.
    ///
    /// One pool must always be given the same rules.
    pub fn take<'c>(&self, compiled: &'c CompiledRules) -> Evaluator<'c> {
        self.0.get_or_default().take(compiled)
    }

    /// Takes an evaluator and puts it back, with one look-up of the thread's slot.
    #[inline]
    pub fn with<T>(&self, compiled: &CompiledRules, work: impl FnOnce(&mut Evaluator) -> T) -> T {
        let slot = self.0.get_or_default();
        let mut evaluator = slot.take(compiled);
        let result = work(&mut evaluator);
        slot.0.set(Some(evaluator.into_cache()));
        result
    }

    pub fn put_back(&self, evaluator: Evaluator) {
        self.0.get_or_default().0.set(Some(evaluator.into_cache()));
    }
}

impl Slot {
    #[inline]
    fn take<'c>(&self, compiled: &'c CompiledRules) -> Evaluator<'c> {
        match self.0.take() {
            Some(cache) => Evaluator::with_cache(compiled, cache),
            None => Evaluator::new(compiled),
        }
    }
}
