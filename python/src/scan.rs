//! Runs a scan with the GIL released, and stops it on Ctrl-C.

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crawlsieve::{LogOptions, Logs, ScanOptions};
use pyo3::prelude::*;
use pyo3_arrow::PyChunkedArray;
use serde::Deserialize;

use crate::{arrow, raised};

/// How often Python is asked whether a signal has come.
const TICK: Duration = Duration::from_millis(50);

/// What every job that reads logs is told.
#[derive(Deserialize)]
pub struct Scan {
    pub paths: Vec<PathBuf>,
    logs: LogOptions,
    threads: usize,
    keep_going: bool,
    is_part: bool,
}

impl Scan {
    /// Gives `job` the URLs if there are any, or else the paths.
    ///
    /// Python runs its signal handlers only on its main thread, so the job gets a thread of its own.
    pub fn run<T: Send>(
        &self,
        py: Python,
        urls: Option<PyChunkedArray>,
        job: impl FnOnce(Logs, ScanOptions) -> crawlsieve::Result<T> + Send,
    ) -> PyResult<T> {
        let options = ScanOptions {
            logs: self.logs.clone(),
            threads: self.threads,
            keep_going: self.keep_going,
            is_part: self.is_part,
            identify: true,
            ..ScanOptions::default()
        };
        let progress = options.progress.clone();
        let work = || job(self.logs(urls.as_ref())?, options).map_err(raised);
        py.detach(|| {
            let (running, ended) = channel::<()>();
            std::thread::scope(|scope| {
                let worker = scope.spawn(move || {
                    let _running = running;
                    work()
                });
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
                        progress.cancel();
                        return Err(interrupt);
                    }
                }
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    fn logs<'a>(&'a self, urls: Option<&'a PyChunkedArray>) -> PyResult<Logs<'a>> {
        let Some(urls) = urls else { return Ok(Logs::Files(&self.paths)) };
        let chunks = urls.chunks().iter().map(|chunk| arrow::urls(chunk));
        let chunks = chunks.collect::<PyResult<Vec<_>>>()?;
        Ok(Logs::Urls(Box::new(chunks.into_iter().flatten())))
    }
}
