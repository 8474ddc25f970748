//! What the vector code of the engine and of the log readers has in common.
#![allow(unsafe_code)]

/// The room that [`unpack`] needs: a place for each bit, and for one group more.
pub(crate) const SLOTS: usize = 72;

/// Writes an item for each set bit of `mask`, lowest first, and returns how many there are.
///
/// It writes `GROUP` at a time, wanted or not: a loop of exact length would be mispredicted.
/// The unwanted ones get the place 64.
#[inline(always)]
pub(crate) fn unpack<const GROUP: usize, T>(
    mut mask: u64,
    slots: &mut [T],
    item: impl Fn(u32) -> T,
) -> usize {
    let count = mask.count_ones() as usize;
    for group in slots[..SLOTS].as_chunks_mut::<GROUP>().0 {
        for slot in group {
            *slot = item(mask.trailing_zeros());
            mask &= mask.wrapping_sub(1);
        }
        if mask == 0 {
            break;
        }
    }
    count
}

/// The first `len` items of a buffer that only grows, so that nothing is cleared for each batch.
#[inline(always)]
pub(crate) fn room<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        grow(buffer, len);
    }
    &mut buffer[..len]
}

#[cold]
fn grow<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    buffer.resize(len + len / 2, T::default());
}

/// The `N` bytes of `text` from `start`, with zeros past its end.
#[inline(always)]
pub(crate) fn padded<const N: usize>(text: &[u8], start: usize) -> [u8; N] {
    #[cold]
    fn tail<const N: usize>(text: &[u8], start: usize) -> [u8; N] {
        let (mut bytes, rest) = ([0; N], text.get(start..).unwrap_or_default());
        bytes[..rest.len()].copy_from_slice(rest);
        bytes
    }
    match text.get(start..start + N).and_then(<[u8]>::first_chunk) {
        Some(bytes) => *bytes,
        None => tail(text, start),
    }
}

/// The hardware follows only a few streams, and none across a page.
#[inline(always)]
pub(crate) fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}
