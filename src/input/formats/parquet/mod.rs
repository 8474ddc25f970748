//! Parquet: only the columns that are needed, a row group or a part of one at a time.

mod column;
mod details;
mod table;

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parquet::file::metadata::ParquetMetaDataReader;
use xxhash_rust::xxh3::Xxh3;

use self::column::{Column, Meaning};
use self::details::DetailColumns;
use self::table::Table;
use super::Layout;
use super::columns::{Columns, Number};
use crate::input::error::ReadError;
use crate::input::{LogFormat, Packer, Reading};

/// Threads share out a larger row group in parts of so many rows. Each part unpacks a page or two in vain.
const PART_ROWS: usize = 1 << 18;

/// The rows of a file that are still to be handed out.
pub(crate) struct RowGroups {
    table: Arc<Table>,
    group: usize,
    row: usize,
    most_rows: usize,
}

/// Some rows of one group.
pub(crate) struct RowGroup {
    table: Arc<Table>,
    group: usize,
    rows: Range<usize>,
}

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
        let mut columns = Columns::named(&names, reading.options)?;
        let is_plain = |&place: &usize| {
            Meaning::of(&metadata.file_metadata().schema_descr().column(place))
                == Some(Meaning::Plain)
        };
        columns.details = columns.details.map(|place| place.filter(is_plain));
        let [.., deletion] = columns.places;
        for place in columns.places.into_iter().flatten() {
            let leaf = metadata.file_metadata().schema_descr().column(place);
            if Meaning::of(&leaf)
                .is_none_or(|meaning| meaning == Meaning::Flag && Some(place) != deletion)
            {
                return Err(ReadError::UnreadableColumn { name: names[place].clone() });
            }
        }
        let most_rows =
            if reading.is_parallel { PART_ROWS.min(reading.chunk_bytes) } else { usize::MAX };
        let table =
            Table { path: path.to_owned(), metadata, columns, consumed: reading.consumed.clone() };
        let layout = table.columns.layout(LogFormat::Parquet);
        Ok((layout, RowGroups { table: Arc::new(table), group: 0, row: 0, most_rows }))
    }
}

impl Iterator for RowGroups {
    type Item = RowGroup;

    fn next(&mut self) -> Option<RowGroup> {
        let RowGroups { group, row, .. } = *self;
        let total = usize::try_from(self.table.metadata.row_groups().get(group)?.num_rows());
        let left = total.unwrap_or(0) - row;
        let len = left.div_ceil(left.div_ceil(self.most_rows).max(1));
        (self.group, self.row) = if len < left { (group, row + len) } else { (group + 1, 0) };
        Some(RowGroup { table: self.table.clone(), group, rows: row..row + len })
    }
}

impl RowGroup {
    pub fn len(&self) -> u64 {
        self.rows.len() as u64
    }

    /// A row counts as a line.
    pub fn read(&self, packer: &mut Packer) -> Result<(), ReadError> {
        // The library panics on some damaged pages.
        let read =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.read_rows(packer)));
        read.unwrap_or_else(|_| Err(damaged("a page cannot be decoded")))
    }

    fn read_rows(&self, packer: &mut Packer) -> Result<(), ReadError> {
        let RowGroup { table, group, rows } = self;
        let wanted = packer.wanted;
        let basic = wanted.basic;
        let needed = [
            true,
            basic,
            basic,
            basic,
            wanted.duration,
            basic,
            wanted.other_facts,
            basic,
            basic,
            basic,
        ];
        let mut columns = Vec::new();
        for (place, needed) in table.columns.places.into_iter().zip(needed) {
            columns.push(
                place
                    .filter(|_| needed)
                    .map(|place| Column::open(table, *group, rows.start, place))
                    .transpose()
                    .map_err(damaged)?,
            );
        }
        let mut details = DetailColumns::open(table, *group, rows.start, wanted.details)?;
        packer.details = details.reader();
        while let left @ 1.. = rows.len() - packer.lines as usize {
            let counts = columns.iter_mut().flatten().map(|column| column.advance(left));
            let counts = counts.collect::<Result<Vec<_>, _>>().map_err(damaged)?;
            if counts[0] == 0 || counts.iter().any(|&count| count != counts[0]) {
                return Err(damaged("a column ends early"));
            }
            let urls = columns[0].as_ref().map_or(&b""[..], Column::text);
            let records = details.advance(left, counts[0])?;
            let log = records.map_or(urls, |records| &records.text);
            let has_line_break = memchr::memchr(b'\n', urls).is_some();
            for index in 0..counts[0] {
                let cells = std::array::from_fn(|role| {
                    columns[role].as_ref().map_or(&b""[..], |column| column.cell(index))
                });
                let numbers = [1, 2].map(|role| {
                    columns[role].as_ref().map_or(Number::Text(b""), |column| column.number(index))
                });
                let mut row = packer.row(records.map_or(0..0, |records| records.span(index)));
                table.columns.fill_with(&mut row, numbers, cells, packer)?;
                if has_line_break {
                    packer.push_decoded(log, cells[0], row);
                } else {
                    packer.push(log, cells[0].trim_ascii(), row);
                }
                packer.lines += 1;
            }
            if records.is_some() {
                packer.flush(log);
            }
        }
        packer.flush(b"");
        let about = table.metadata.row_group(*group);
        let share = rows.len() as f64 / about.num_rows().max(1) as f64;
        table.consumed.fetch_add((about.compressed_size() as f64 * share) as u64, Relaxed);
        Ok(())
    }
}
