//! Hyperscan as a peer. It needs the library, which Debian has as `libhyperscan-dev`.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_uint, c_ulonglong, c_void};
use std::ptr::{null, null_mut};

use crate::{Fallible, Peer};

type Handle = *mut c_void;
type OnMatch = extern "C" fn(c_uint, c_ulonglong, c_ulonglong, c_uint, Handle) -> c_int;

/// `HS_FLAG_DOTALL | HS_FLAG_SINGLEMATCH | HS_FLAG_ALLOWEMPTY`, and `HS_MODE_BLOCK`.
const FLAGS: c_uint = 2 | 8 | 16;
const MODE: c_uint = 1;

#[link(name = "hs")]
unsafe extern "C" {
    fn hs_compile_multi(
        patterns: *const *const c_char,
        flags: *const c_uint,
        ids: *const c_uint,
        count: c_uint,
        mode: c_uint,
        platform: *const c_void,
        database: *mut Handle,
        error: *mut Handle,
    ) -> c_int;
    fn hs_alloc_scratch(database: Handle, scratch: *mut Handle) -> c_int;
    fn hs_scan(
        database: Handle,
        data: *const u8,
        len: c_uint,
        flags: c_uint,
        scratch: Handle,
        on_match: OnMatch,
        context: Handle,
    ) -> c_int;
}

extern "C" fn keep_lowest(
    id: c_uint,
    _: c_ulonglong,
    _: c_ulonglong,
    _: c_uint,
    context: Handle,
) -> c_int {
    // SAFETY: the context is the `lowest` of the scan that is running.
    let lowest = unsafe { &mut *context.cast::<c_uint>() };
    *lowest = id.min(*lowest);
    c_int::from(*lowest == 0)
}

pub fn peer(patterns: &[&str]) -> Fallible<Peer> {
    let texts =
        patterns.iter().map(|&pattern| CString::new(pattern)).collect::<Result<Vec<_>, _>>()?;
    let (pointers, count): (Vec<_>, _) =
        (texts.iter().map(|text| text.as_ptr()).collect(), texts.len() as c_uint);
    let (flags, ids): (Vec<_>, Vec<_>) = (0..count).map(|id| (FLAGS, id)).unzip();
    let (mut database, mut scratch, mut error) = (null_mut(), null_mut(), null_mut());
    // SAFETY: each array has `count` items, and the database is used only if it was made.
    let failed = unsafe {
        hs_compile_multi(
            pointers.as_ptr(),
            flags.as_ptr(),
            ids.as_ptr(),
            count,
            MODE,
            null(),
            &mut database,
            &mut error,
        ) != 0
            || hs_alloc_scratch(database, &mut scratch) != 0
    };
    if failed {
        return Err("it cannot compile these patterns".into());
    }
    Ok(Box::new(move |url| {
        let mut lowest = count;
        // SAFETY: the database and the scratch are never freed, and one scan runs at a time.
        unsafe {
            hs_scan(
                database,
                url.as_ptr(),
                url.len() as c_uint,
                0,
                scratch,
                keep_lowest,
                (&raw mut lowest).cast(),
            )
        };
        (lowest < count).then_some(lowest as usize)
    }))
}
