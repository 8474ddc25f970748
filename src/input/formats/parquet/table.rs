//! What all row groups of a Parquet file share.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parquet::file::metadata::ParquetMetaData;

use crate::input::formats::columns::Columns;

pub(super) struct Table {
    pub path: PathBuf,
    pub metadata: ParquetMetaData,
    pub columns: Columns,
    pub consumed: Arc<AtomicU64>,
}
