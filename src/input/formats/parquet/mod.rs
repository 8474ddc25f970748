//! Parquet: only the columns that are needed, a row group at a time.

mod column;
mod table;

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parquet::file::metadata::ParquetMetaDataReader;
use xxhash_rust::xxh3::Xxh3;

use self::column::{Column, Meaning};
use self::table::Table;
use super::Layout;
use super::columns::Columns;
use crate::input::error::ReadError;
use crate::input::{LogFormat, Packer, Reading};

pub(crate) struct RowGroups(Arc<Table>, Range<usize>);

pub(crate) struct RowGroup(Arc<Table>, usize);

fn damaged(error: impl std::fmt::Display) -> ReadError {
    ReadError::DamagedParquet(error.to_string())
}

impl RowGroups {
    pub fn open(
        path: &Path,
        reading: &Reading,
        digest: Option<&mut Xxh3>,
    ) -> Result<(Layout, RowGroups), ReadError> {
        let file =
            File::open(path).ok().filter(|file| file.metadata().is_ok_and(|about| about.is_file()));
        let mut file = file.ok_or(ReadError::ParquetFromPipe)?;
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
        let columns = Columns::named(&names, reading.options)?;
        for place in columns.places.into_iter().flatten() {
            let leaf = metadata.file_metadata().schema_descr().column(place);
            if Meaning::of(&leaf).is_none() {
                return Err(ReadError::UnreadableColumn { name: names[place].clone() });
            }
        }
        let groups = 0..metadata.num_row_groups();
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

impl RowGroup {
    /// A row counts as a line.
    pub fn read(&self, packer: &mut Packer) -> Result<(), ReadError> {
        // The library panics on some damaged pages.
        let read =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.read_rows(packer)));
        read.unwrap_or_else(|_| Err(damaged("a page cannot be decoded")))
    }

    fn read_rows(&self, packer: &mut Packer) -> Result<(), ReadError> {
        let RowGroup(table, group) = self;
        let wanted = packer.wanted;
        let needed =
            [true, wanted.basic, wanted.basic, wanted.basic, wanted.duration, wanted.basic];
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
