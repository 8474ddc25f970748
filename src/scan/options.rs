//! What to scan, and how.

use std::path::PathBuf;

use super::progress::Progress;
use crate::input::LogOptions;

/// What to scan.
pub enum Logs<'a> {
    /// Files and folders of any format, or `-` for standard input.
    Files(&'a [PathBuf]),
    /// URLs in memory, which one thread reads.
    Urls(Box<dyn Iterator<Item = &'a [u8]> + 'a>),
}

impl<'a, P: AsRef<[PathBuf]> + ?Sized> From<&'a P> for Logs<'a> {
    fn from(paths: &'a P) -> Logs<'a> {
        Logs::Files(paths.as_ref())
    }
}

/// How to run a scan.
#[derive(Clone, Debug)]
pub struct ScanOptions {
    /// How to read the logs, and which records to keep.
    pub logs: LogOptions,
    /// How many threads to use; 0 for one a core.
    pub threads: usize,
    /// The bytes of a log that a thread takes at a time.
    pub chunk_bytes: usize,
    /// Whether to hash each log, which a run needs if it is to be saved.
    pub identify: bool,
    /// Whether to leave damaged logs out and list them in [`Accounts::unread`]. Each log is then read twice.
    pub keep_going: bool,
    /// Whether to map large logs into memory, which is quicker than reading them.
    ///
    /// On Unix the process gets the signal SIGBUS if such a log is cut short during the scan.
    /// Set this only in a program that handles the signal, or where logs cannot shrink.
    pub map_files: bool,
    /// Whether these logs are one part of a job, so that [`Run::check_hosts`](crate::Run::check_hosts) waits for the sum.
    pub is_part: bool,
    /// Counters that another thread can watch.
    pub progress: Progress,
}

impl ScanOptions {
    /// The same for a job whose report gives a hash of each log.
    pub(crate) fn identifying(&self) -> ScanOptions {
        ScanOptions { identify: true, ..self.clone() }
    }
}

impl Default for ScanOptions {
    fn default() -> ScanOptions {
        ScanOptions {
            logs: LogOptions::default(),
            threads: 0,
            chunk_bytes: 4 << 20,
            identify: false,
            keep_going: false,
            map_files: false,
            is_part: false,
            progress: Progress::default(),
        }
    }
}
