//! What the vector code of the engine and of the log readers has in common.
//!
//! A vector comparison gives a mask with a bit for each byte. Comparing `a/b/` with `/` gives
//! `0b1010`, which [`set_bits`] and [`unpack`] turn into the places 1 and 3.
#![allow(unsafe_code)]

/// 2^64 over the golden ratio. Multiplying by it spreads any bits of a key over the top ones.
pub(crate) const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// The prime next to 2^32 over the golden ratio, for keys of 32 bits.
pub(crate) const GOLDEN_RATIO_32: u32 = 0x9e37_79b1;

/// The room that [`unpack`] needs: a place for each bit, and for one group more.
pub(crate) const SLOTS: usize = 72;

/// Writes an item for each set bit of `mask`, lowest first, and returns how many there are.
///
/// It writes `GROUP` at a time, wanted or not: a loop of exact length would be mispredicted.
/// The unwanted ones get the place 64.
#[inline(always)]
pub(crate) fn unpack<const GROUP: usize, T: Copy>(
    mut mask: u64,
    slots: &mut [T],
    item: impl Fn(u32) -> T,
) -> usize {
    let count = mask.count_ones() as usize;
    let mut fill = |group: &mut [T; GROUP]| {
        for slot in group {
            store(slot, item(mask.trailing_zeros()));
            mask &= mask.wrapping_sub(1);
        }
    };
    let (first, rest) =
        slots[..SLOTS].as_chunks_mut::<GROUP>().0.split_first_mut().expect("a group fits");
    fill(first);
    if count > GROUP {
        rest.iter_mut().take((count - 1) / GROUP).for_each(fill);
    }
    count
}

/// The places of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}

/// An assignment that keeps its loop scalar. The compiler would gather and scatter, which is slower.
#[inline(always)]
pub(crate) fn store<T: Copy>(slot: &mut T, value: T) {
    // SAFETY: a reference is valid for a write.
    unsafe { std::ptr::from_mut(slot).write_volatile(value) }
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

/// The `N` bytes of `text` from `start`. Those past its end are zeros, in a copy kept in `spare`.
#[inline(always)]
pub(crate) fn padded<'t, const N: usize>(
    text: &'t [u8],
    start: usize,
    spare: &'t mut Option<[u8; N]>,
) -> &'t [u8; N] {
    #[cold]
    fn tail<const N: usize>(text: &[u8], start: usize) -> [u8; N] {
        let rest = text.get(start..).unwrap_or_default();
        let mut bytes = [0; N];
        bytes[..rest.len()].copy_from_slice(rest);
        bytes
    }
    match text.get(start..start.wrapping_add(N)).and_then(<[u8]>::first_chunk) {
        Some(bytes) => bytes,
        None => spare.insert(tail(text, start)),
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

/// Appends the first `len` bytes. Copying a fixed amount and taking some back spares a mispredicted branch.
#[inline(always)]
pub(crate) fn append(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    let end = out.len() + len;
    match (bytes.first_chunk::<128>(), bytes.first_chunk::<32>()) {
        (Some(long), _) if len <= 128 => out.extend_from_slice(long),
        (_, Some(short)) if len <= 32 => out.extend_from_slice(short),
        _ => out.extend_from_slice(&bytes[..len]),
    }
    out.truncate(end);
}
