//! Asks the CPU for memory that will soon be read.
#![allow(unsafe_code)]

/// How many look-ups ahead to warm the cache: enough to cover one trip to memory.
pub(crate) const PREFETCH_DISTANCE: usize = 16;

/// The hardware follows only a few streams, and none across a page.
#[inline(always)]
pub(crate) fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}
