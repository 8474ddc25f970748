//! Ends the program cleanly when it is interrupted, or when a mapped log is cut short under it.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::path::Path;
use std::sync::OnceLock;

/// The unfinished output files: at most a report and a saved run or pruned file.
static DRAFTS: [OnceLock<CString>; 2] = [OnceLock::new(), OnceLock::new()];

/// Has a draft removed if a signal ends the program.
pub fn remove_on_signal(draft: &Path) {
    if let (Ok(path), Some(slot)) = (
        CString::new(draft.as_os_str().as_encoded_bytes()),
        DRAFTS.iter().find(|slot| slot.get().is_none()),
    ) {
        let _ = slot.set(path);
    }
    #[cfg(unix)]
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        unix::handle(signal);
    }
}

/// Windows refuses to shorten a mapped file, so only Unix needs this.
pub fn report_truncation() {
    #[cfg(unix)]
    unix::handle(libc::SIGBUS);
}

#[cfg(unix)]
mod unix {
    use std::sync::OnceLock;

    use libc::c_int;

    const TRUNCATED: &str =
        "error: a log became shorter or unreadable while it was read: was it rotated?\n";

    /// Leaves a signal alone that is being ignored, as under `nohup`.
    pub fn handle(signal: c_int) {
        // SAFETY: the handler calls only functions that are safe in one.
        unsafe {
            if libc::signal(signal, end as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }

    extern "C" fn end(signal: c_int) {
        // SAFETY: each call is async-signal-safe, and each pointer is to memory that lives for ever.
        unsafe {
            super::DRAFTS
                .iter()
                .filter_map(OnceLock::get)
                .for_each(|draft| _ = libc::unlink(draft.as_ptr()));
            if signal == libc::SIGBUS {
                libc::write(libc::STDERR_FILENO, TRUNCATED.as_ptr().cast(), TRUNCATED.len());
                libc::_exit(2);
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}
