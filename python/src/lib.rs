//! The native half of the Python package. Options come in, and results go out, as JSON.

mod arrow;
mod rules;
mod run;
mod scan;

use crawlsieve::{Error, Format, Report};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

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

/// The value of one of the library's enums that has this name.
fn named<T: serde::de::DeserializeOwned>(name: &str) -> PyResult<T> {
    serde_json::from_value(name.into()).map_err(|error| PyValueError::new_err(error.to_string()))
}

fn written(report: &(impl Report + ?Sized), format: &str) -> PyResult<String> {
    let mut text = Vec::new();
    report.write(named::<Format>(format)?, false, &mut text).map_err(raised)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<rules::Rules>()?;
    module.add_class::<run::Run>()
}
