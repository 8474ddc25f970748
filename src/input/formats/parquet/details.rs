//! The details of Parquet's rows. A row has no text to read them from later, so one is made of the wanted columns.

use std::ops::Range;

use strum::VariantArray;

use super::column::Column;
use super::damaged;
use super::table::Table;
use crate::input::error::ReadError;
use crate::input::{Detail, DetailReader, Details};

/// ASCII's unit separator.
const SEPARATOR: u8 = 0x1f;

pub(super) struct DetailColumns {
    details: Vec<Detail>,
    columns: Vec<Column>,
    records: Records,
}

/// A text for each row of a batch.
#[derive(Default)]
pub(super) struct Records {
    pub text: Vec<u8>,
    ends: Vec<usize>,
}

impl Records {
    pub fn span(&self, row: usize) -> Range<usize> {
        row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]
    }
}

impl DetailColumns {
    pub fn open(
        table: &Table,
        group: usize,
        first: usize,
        wanted: Details,
    ) -> Result<DetailColumns, ReadError> {
        let mut details = Vec::new();
        let mut columns = Vec::new();
        for (&detail, place) in Detail::VARIANTS.iter().zip(table.columns.details) {
            if let Some(place) = place.filter(|_| wanted.has(detail)) {
                details.push(detail);
                columns.push(Column::open(table, group, first, place).map_err(damaged)?);
            }
        }
        Ok(DetailColumns { details, columns, records: Records::default() })
    }

    pub fn reader(&self) -> DetailReader {
        DetailReader::Cells(
            SEPARATOR,
            Detail::each(|wanted| self.details.iter().position(|&detail| detail == wanted)),
        )
    }

    /// Reads on as the other columns have, which were asked for `most` rows and gave `rows`. `None` if no detail is wanted.
    pub fn advance(&mut self, most: usize, rows: usize) -> Result<Option<&Records>, ReadError> {
        if self.columns.is_empty() {
            return Ok(None);
        }
        for column in &mut self.columns {
            if column.advance(most).map_err(damaged)? != rows {
                return Err(damaged("a column ends early"));
            }
        }
        let Records { text, ends } = &mut self.records;
        text.clear();
        ends.clear();
        for row in 0..rows {
            for column in &self.columns {
                text.extend_from_slice(column.cell(row));
                text.push(SEPARATOR);
            }
            ends.push(text.len());
        }
        Ok(Some(&self.records))
    }
}
