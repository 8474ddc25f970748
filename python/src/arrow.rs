//! Arrow arrays of URLs in, read where they lie, and a table of verdicts out.

use std::sync::Arc;

use arrow_array::builder::{Int8Builder, Int32Builder};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, DictionaryArray, RecordBatch, StringArray};
use arrow_schema::DataType;
use crawlsieve::{Classifier, Verdict};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

/// Few enough that their decisions stay in the cache.
const BATCH_URLS: usize = 1 << 15;

type Urls<'a> = Box<dyn Iterator<Item = &'a [u8]> + 'a>;

/// A null is an empty URL, and so malformed.
pub fn urls(array: &dyn Array) -> PyResult<Urls<'_>> {
    fn bytes<'a, T: AsRef<[u8]> + ?Sized + 'a>(
        values: impl Iterator<Item = Option<&'a T>> + 'a,
    ) -> Urls<'a> {
        Box::new(values.map(|value| value.map_or(&b""[..], T::as_ref)))
    }
    Ok(match array.data_type() {
        DataType::Utf8 => bytes(array.as_string::<i32>().iter()),
        DataType::LargeUtf8 => bytes(array.as_string::<i64>().iter()),
        DataType::Utf8View => bytes(array.as_string_view().iter()),
        DataType::Binary => bytes(array.as_binary::<i32>().iter()),
        DataType::LargeBinary => bytes(array.as_binary::<i64>().iter()),
        DataType::BinaryView => bytes(array.as_binary_view().iter()),
        DataType::Null => Box::new(std::iter::repeat_n(&b""[..], array.len())),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let values = urls(array.as_any_dictionary().values())?.collect::<Vec<_>>();
            let keys =
                if values.is_empty() { vec![0; array.len()] } else { dictionary.normalized_keys() };
            Box::new(keys.into_iter().enumerate().map(move |(row, key)| {
                values.get(key).copied().filter(|_| array.is_valid(row)).unwrap_or_default()
            }))
        }
        other => {
            return Err(PyTypeError::new_err(format!(
                "URLs must be strings or bytes, not {other}"
            )));
        }
    })
}

/// Both columns are null where the URL is malformed, and `rule` where no rule decided.
pub fn classify(classifier: &mut Classifier, chunks: &[ArrayRef]) -> PyResult<PyTable> {
    let rows = chunks.iter().map(|chunk| chunk.len()).sum();
    let mut verdicts = Int8Builder::with_capacity(rows);
    let mut rules = Int32Builder::with_capacity(rows);
    for chunk in chunks {
        let mut urls = urls(chunk)?;
        for _ in (0..chunk.len()).step_by(BATCH_URLS) {
            for decision in classifier.classify(urls.by_ref().take(BATCH_URLS)) {
                verdicts.append_option(decision.map(|decision| decision.verdict as i8));
                rules
                    .append_option(decision.and_then(|decision| decision.rule).map(|id| id as i32));
            }
        }
    }
    let mut names = Verdict::ALL;
    names.sort();
    let verdicts = DictionaryArray::new(
        verdicts.finish(),
        Arc::new(StringArray::from_iter_values(names.map(Verdict::name))),
    );
    let columns: [(_, ArrayRef, _); 2] =
        [("verdict", Arc::new(verdicts), true), ("rule", Arc::new(rules.finish()), true)];
    let batch = RecordBatch::try_from_iter_with_nullable(columns)
        .map_err(|error| PyValueError::new_err(error.to_string()))?;
    PyTable::try_new(vec![batch.clone()], batch.schema())
}
