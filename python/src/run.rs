//! A run, as Python holds it.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::{from_json, raised, written};

#[pyclass(frozen)]
pub struct Run(pub crawlsieve::Run);

#[pymethods]
impl Run {
    #[new]
    fn new(name: &str, bytes: &[u8]) -> PyResult<Run> {
        crawlsieve::Run::read(name, bytes).map(Run).map_err(raised)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.write(&mut bytes).map(|()| bytes).map_err(raised)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(raised)
    }

    /// This run with all the others, which are taken one at a time.
    fn merged(&self, others: &Bound<PyAny>) -> PyResult<Run> {
        let mut merged = self.0.clone();
        for other in others.try_iter()? {
            merged.merge(other?.cast::<Run>()?.get().0.clone()).map_err(raised)?;
        }
        Ok(Run(merged))
    }

    fn replanned(&self, plan: &str) -> PyResult<Run> {
        let mut run = self.0.clone();
        run.replan(&from_json(plan)?).map_err(raised)?;
        Ok(Run(run))
    }

    fn check_hosts(&self) -> PyResult<()> {
        self.0.check_hosts().map_err(raised)
    }

    fn report(&self, py: Python, format: &str, all: bool) -> PyResult<String> {
        py.detach(|| {
            let outcome = self.0.outcome();
            if all {
                written(&crawlsieve::InFull(&outcome), format)
            } else {
                written(&outcome, format)
            }
        })
    }
}
