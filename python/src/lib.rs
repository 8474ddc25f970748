//! The native half of the Python package. Options come in, and results go out, as JSON.

mod arrow;
mod run;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use crawlsieve::{
    AuditOptions, Change, Classifier, DiffOptions, Error, LogOptions, Logs, RuleOptions,
    ScanOptions, Sieve,
};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3_arrow::{PyChunkedArray, PyTable};
use serde::Deserialize;

use run::Run;

fn raised(error: Error) -> PyErr {
    match error {
        Error::Io { file, cause } => match cause.raw_os_error() {
            Some(number) => PyOSError::new_err((number, cause.to_string(), file)),
            None => PyOSError::new_err(format!("{file}: {cause}")),
        },
        Error::Output(cause) => cause.into(),
        other => PyValueError::new_err(other.to_string()),
    }
}

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> PyResult<T> {
    // Through a value, so that an error names no line of a text that the caller never saw.
    serde_json::from_str(text)
        .and_then(serde_json::from_value)
        .map_err(|error| PyValueError::new_err(error.to_string()))
}

fn to_json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// What an audit or a diff is asked to do.
#[derive(Deserialize)]
struct Job {
    paths: Vec<PathBuf>,
    logs: LogOptions,
    threads: usize,
    keep_going: bool,
    is_part: bool,
    proofs: bool,
    samples: usize,
    #[serde(default)]
    hosts: bool,
    max_loss: Option<f64>,
    #[serde(default)]
    must_keep: Vec<PathBuf>,
    #[serde(default)]
    must_drop: Vec<PathBuf>,
}

impl Job {
    /// Scans the URLs if there are any, or else the paths, with the GIL released.
    fn run(
        &self,
        py: Python,
        urls: Option<PyChunkedArray>,
        scan: impl FnOnce(Logs, &ScanOptions) -> crawlsieve::Result<crawlsieve::Run> + Send,
    ) -> PyResult<Run> {
        let options = ScanOptions {
            logs: self.logs.clone(),
            threads: self.threads,
            keep_going: self.keep_going,
            is_part: self.is_part,
            identify: true,
            ..ScanOptions::default()
        };
        py.detach(|| {
            let logs = match &urls {
                Some(urls) => Logs::Urls(Box::new(
                    urls.chunks()
                        .iter()
                        .map(|chunk| arrow::urls(chunk))
                        .collect::<PyResult<Vec<_>>>()?
                        .into_iter()
                        .flatten(),
                )),
                None => Logs::Files(&self.paths),
            };
            scan(logs, &options).map(Run).map_err(raised)
        })
    }
}

/// Classifiers that are not in use. They keep their states from one call to the next.
type Idle<'s> = Mutex<Vec<Classifier<'s>>>;

self_cell::self_cell!(
    struct Compiled {
        owner: Sieve,
        #[not_covariant]
        dependent: Idle,
    }
);

#[pyclass(frozen)]
struct Rules(Compiled);

#[pymethods]
impl Rules {
    #[new]
    fn new(py: Python, path: PathBuf, options: &str) -> PyResult<Rules> {
        let options: RuleOptions = from_json(options)?;
        let sieve = py
            .detach(|| crawlsieve::Rules::load(path, &options).map(Sieve::new))
            .map_err(raised)?;
        Ok(Rules(Compiled::new(sieve, |_| Idle::default())))
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.borrow_owner().rules().files().to_vec()
    }

    fn fingerprint(&self) -> &str {
        &self.0.borrow_owner().book().fingerprint
    }

    fn book(&self) -> PyResult<String> {
        to_json(self.0.borrow_owner().book())
    }

    fn explain(&self, py: Python, url: &str) -> PyResult<String> {
        py.detach(|| to_json(&self.0.borrow_owner().explain(url).map_err(raised)?))
    }

    fn check(&self, py: Python) -> PyResult<String> {
        py.detach(|| to_json(&self.0.borrow_owner().check()))
    }

    fn classify(&self, py: Python, urls: PyChunkedArray) -> PyResult<PyTable> {
        py.detach(|| {
            self.0.with_dependent(|sieve, idle| {
                let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
                let taken = idle().pop();
                let mut classifier = taken.unwrap_or_else(|| sieve.classifier());
                let table = arrow::classify(&mut classifier, urls.chunks());
                idle().push(classifier);
                table
            })
        })
    }

    fn audit(&self, py: Python, job: &str, urls: Option<PyChunkedArray>) -> PyResult<Run> {
        let job: Job = from_json(job)?;
        let audit = AuditOptions { proofs: job.proofs, samples: job.samples, hosts: job.hosts };
        job.run(py, urls, |logs, options| self.0.borrow_owner().audit(logs, &audit, options))
    }

    fn diff(
        &self,
        py: Python,
        new: &Rules,
        job: &str,
        urls: Option<PyChunkedArray>,
    ) -> PyResult<Run> {
        let job: Job = from_json(job)?;
        let diff = DiffOptions {
            proofs: job.proofs,
            samples: job.samples,
            max_loss: job.max_loss,
            must_keep: job.must_keep.clone(),
            must_drop: job.must_drop.clone(),
        };
        job.run(py, urls, |logs, options| {
            Change::new(self.0.borrow_owner().rules(), new.0.borrow_owner().rules())
                .diff(logs, &diff, options)
        })
    }
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Rules>()?;
    module.add_class::<Run>()
}
