//! What the vector code of the engine and of the log readers has in common.
//!
//! A vector comparison gives a mask with a bit for each byte. Comparing `a/b/` with `/` gives
//! `0b1010`, which [`set_bits`] and [`unpack`] turn into the places 1 and 3.
#![allow(unsafe_code)]

/// 2^64 over the golden ratio. Multiplying by it spreads any bits of a key over the top ones.
pub(crate) const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// The prime next to 2^32 over the golden ratio, for keys of 32 bits.
pub(crate) const GOLDEN_RATIO_32: u32 = 0x9e37_79b1;

/// Mixes two words of text into a hash. The folded product spreads all their bits, as in wyhash.
///
/// Each byte of `b` must have the bit 0x20 or be zero, so that this factor is never zero.
#[inline(always)]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b ^ GOLDEN_RATIO);
    product as u64 ^ (product >> 64) as u64
}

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

/// Appends the first `len` bytes. Copying `N` and taking some back spares a call and a mispredicted branch.
#[inline(always)]
pub(crate) fn append<const N: usize>(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    // Out of line, or the compiler joins both cases into one call.
    #[inline(never)]
    fn append_exactly(out: &mut Vec<u8>, bytes: &[u8]) {
        out.extend_from_slice(bytes);
    }
    match bytes.first_chunk::<N>() {
        Some(chunk) if len <= N => {
            let end = out.len() + len;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        _ => append_exactly(out, &bytes[..len]),
    }
}
