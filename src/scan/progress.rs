//! Lets another thread watch a scan, and stop it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// How far a scan has come. Clones share their counters.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub(super) done: Arc<AtomicU64>,
    pub(super) total: Arc<AtomicU64>,
    pub(super) urls: Arc<AtomicU64>,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    /// The bytes read from the files, before any decompression.
    pub fn bytes(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// The size of all the files, unless one of them is a pipe.
    pub fn total_bytes(&self) -> Option<u64> {
        Some(self.total.load(Relaxed)).filter(|&total| total > 0)
    }

    /// The URLs classified.
    pub fn urls(&self) -> u64 {
        self.urls.load(Relaxed)
    }

    /// Has the scan end with [`Error::Cancelled`](crate::Error::Cancelled) once each thread has finished its chunk.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}
