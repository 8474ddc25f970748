//! Parquet: only the columns that are needed, a row group at a time.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;
use xxhash_rust::xxh3::Xxh3;

use super::columns::Columns;
use super::{Layout, Unreadable};
use crate::input::{LogFormat, Packer, Reading, Time};

const BATCH_ROWS: usize = 4096;

struct Table {
    path: PathBuf,
    metadata: ParquetMetaData,
    columns: Columns,
    consumed: Arc<AtomicU64>,
}

pub(crate) struct RowGroups(Arc<Table>, Range<usize>);

pub(crate) struct RowGroup(Arc<Table>, usize);

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the Parquet file is truncated or corrupt ({error})")
}

impl RowGroups {
    pub fn open(
        path: &Path,
        reading: &Reading,
        digest: Option<&mut Xxh3>,
    ) -> Result<(Layout, RowGroups), Unreadable> {
        let file =
            File::open(path).ok().filter(|file| file.metadata().is_ok_and(|about| about.is_file()));
        let mut file = file.ok_or("Parquet cannot be read from a pipe: pass the file itself")?;
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged)?;
        if let Some(digest) = digest {
            std::io::Seek::rewind(&mut file)
                .and_then(|()| std::io::copy(&mut file, digest))
                .map_err(damaged)?;
        }
        let leaves = metadata.file_metadata().schema_descr().columns().iter();
        let names: Vec<_> = leaves
            .map(
                |leaf| if leaf.max_rep_level() == 0 { leaf.path().string() } else { String::new() },
            )
            .collect();
        let (columns, groups) =
            (Columns::named(&names, reading.options)?, 0..metadata.num_row_groups());
        let table =
            Table { path: path.to_owned(), metadata, columns, consumed: reading.consumed.clone() };
        Ok((table.columns.layout(LogFormat::Parquet), RowGroups(Arc::new(table), groups)))
    }
}

impl Iterator for RowGroups {
    type Item = RowGroup;

    fn next(&mut self) -> Option<RowGroup> {
        self.1.next().map(|index| RowGroup(self.0.clone(), index))
    }
}

/// One column, a batch at a time. Numbers and times become text, which every table's cells are.
struct Column {
    reader: ColumnReader,
    present: i16,
    /// For a timestamp, its ticks in a second.
    ticks: Option<i64>,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Column {
    fn open(table: &Table, group: usize, place: usize) -> Result<Column, ParquetError> {
        let group = table.metadata.row_group(group);
        let (chunk, file) = (group.column(place), Arc::new(File::open(&table.path)?));
        let leaf = chunk.column_descr_ptr();
        let pages = SerializedPageReader::new(file, chunk, group.num_rows() as usize, None)?;
        let ticks = match (leaf.logical_type_ref(), leaf.converted_type()) {
            (Some(LogicalType::Timestamp(timestamp)), _) if timestamp.unit == TimeUnit::NANOS => {
                Some(1_000_000_000)
            }
            (Some(LogicalType::Timestamp(timestamp)), _) if timestamp.unit == TimeUnit::MICROS => {
                Some(1_000_000)
            }
            (_, ConvertedType::TIMESTAMP_MICROS) => Some(1_000_000),
            (Some(LogicalType::Timestamp(_)), _) | (_, ConvertedType::TIMESTAMP_MILLIS) => {
                Some(1000)
            }
            _ => None,
        };
        let present = leaf.max_def_level();
        let reader = parquet::column::reader::get_column_reader(leaf, Box::new(pages));
        Ok(Column { reader, present, ticks, text: Vec::new(), ends: Vec::new() })
    }

    fn advance(&mut self) -> Result<usize, ParquetError> {
        self.text.clear();
        self.ends.clear();
        let Column { reader, present, ticks, text, ends } = self;
        let number = |value: i64, text: &mut Vec<u8>| {
            text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes())
        };
        let time = |seconds: i64, text: &mut Vec<u8>| {
            number(Time::from_epoch(seconds).map_or(0, Time::digits), text)
        };
        match reader {
            ColumnReader::ByteArrayColumnReader(reader) => {
                cells(reader, *present, text, ends, |value: &ByteArray, text| {
                    text.extend_from_slice(value.data())
                })
            }
            ColumnReader::Int32ColumnReader(reader) => {
                cells(reader, *present, text, ends, |&value, text| number(value.into(), text))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                cells(reader, *present, text, ends, |&value, text| match *ticks {
                    Some(ticks) => time(value.div_euclid(ticks), text),
                    None => number(value, text),
                })
            }
            ColumnReader::Int96ColumnReader(reader) => {
                cells(reader, *present, text, ends, |value, text| time(value.to_seconds(), text))
            }
            ColumnReader::DoubleColumnReader(reader) => {
                cells(reader, *present, text, ends, |value, text| {
                    text.extend(value.to_string().bytes())
                })
            }
            ColumnReader::FloatColumnReader(reader) => {
                cells(reader, *present, text, ends, |value, text| {
                    text.extend(value.to_string().bytes())
                })
            }
            _ => Err(ParquetError::General(
                "a column that is needed holds neither text nor numbers".to_owned(),
            )),
        }
    }

    fn cell(&self, row: usize) -> &[u8] {
        let start =
            row.checked_sub(1).and_then(|before| self.ends.get(before)).copied().unwrap_or(0);
        self.ends.get(row).map_or(b"", |&end| &self.text[start..end])
    }
}

fn cells<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    present: i16,
    text: &mut Vec<u8>,
    ends: &mut Vec<usize>,
    write: impl Fn(&T::T, &mut Vec<u8>),
) -> Result<usize, ParquetError> {
    let (mut levels, mut values) = (Vec::with_capacity(BATCH_ROWS), Vec::with_capacity(BATCH_ROWS));
    let (rows, _, _) = reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)?;
    let mut values = values.iter();
    for row in 0..rows {
        if let Some(value) =
            levels.get(row).is_none_or(|&level| level == present).then(|| values.next()).flatten()
        {
            write(value, text);
        }
        ends.push(text.len());
    }
    Ok(rows)
}

impl RowGroup {
    /// A row counts as a line.
    pub fn read(&self, packer: &mut Packer) -> Result<(), String> {
        // The library panics on some damaged pages.
        let read =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.read_rows(packer)));
        read.unwrap_or_else(|_| Err(damaged("a page cannot be decoded")))
    }

    fn read_rows(&self, packer: &mut Packer) -> Result<(), String> {
        let (RowGroup(table, group), wanted) = (self, packer.wanted);
        let needed = [true, wanted.fields, wanted.fields, wanted.fields, wanted.duration];
        let mut columns = Vec::new();
        for (place, needed) in table.columns.places.into_iter().zip(needed) {
            columns.push(
                place
                    .filter(|_| needed)
                    .map(|place| Column::open(table, *group, place))
                    .transpose()
                    .map_err(damaged)?,
            );
        }
        let about = table.metadata.row_group(*group);
        while i64::from(packer.lines) < about.num_rows() {
            let counts = columns
                .iter_mut()
                .flatten()
                .map(Column::advance)
                .collect::<Result<Vec<_>, _>>()
                .map_err(damaged)?;
            if counts[0] == 0 || counts.iter().any(|&count| count != counts[0]) {
                return Err(damaged("a column ends early"));
            }
            for index in 0..counts[0] {
                let cells = std::array::from_fn(|role| {
                    columns[role].as_ref().map_or(&b""[..], |column| column.cell(index))
                });
                let mut row = packer.row(0..0);
                table.columns.fill(&mut row, cells, packer)?;
                packer.push_decoded(b"", cells[0], row);
                packer.lines += 1;
            }
        }
        packer.flush(b"");
        table.consumed.fetch_add(about.compressed_size() as u64, Relaxed);
        Ok(())
    }
}
