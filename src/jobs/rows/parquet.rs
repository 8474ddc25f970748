//! Rows as a Parquet file.
//!
//! The threads pack their rows into bytes, as for any format, and so they arrive in the logs' order.
//! Each cell is a length of four bytes and then its value. Here they are sorted into columns.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::columns::{Column, Value};
use crate::url;

/// The length that stands for no value.
const NULL: u32 = u32::MAX;
/// The packed bytes that make a row group.
const GROUP_BYTES: usize = 32 << 20;

pub(super) fn pack(value: Option<Value>, out: &mut Vec<u8>) {
    let mut append = |bytes: &[u8]| {
        out.extend((bytes.len() as u32).to_le_bytes());
        out.extend_from_slice(bytes);
    };
    match value {
        Some(Value::Text(text)) => append(url::text(&text).as_bytes()),
        Some(Value::Number(number)) => append(&number.to_le_bytes()),
        Some(Value::Time(time)) => append(&(time.epoch_seconds() * 1000).to_le_bytes()),
        None => out.extend(NULL.to_le_bytes()),
    }
}

/// Takes packed rows. Each write must end where a row does.
pub(in crate::jobs) struct ParquetRows<W: Write + Send> {
    file: SerializedFileWriter<W>,
    width: usize,
    packed: Vec<u8>,
}

impl<W: Write + Send> ParquetRows<W> {
    pub fn new(columns: &[Column], out: W) -> io::Result<ParquetRows<W>> {
        let field = |column: &Column| match column {
            Column::Rule | Column::Status | Column::Bytes | Column::Line => {
                format!("optional int64 {};", column.name())
            }
            Column::Time => "optional int64 time (TIMESTAMP(MILLIS,true));".to_owned(),
            _ => format!("optional binary {} (STRING);", column.name()),
        };
        let schema = parse_message_type(&format!(
            "message row {{ {} }}",
            String::from_iter(columns.iter().map(field))
        ))?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .build();
        let file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;
        Ok(ParquetRows { file, width: columns.len(), packed: Vec::new() })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write_group()?;
        self.file.close()?;
        Ok(())
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        if self.packed.is_empty() {
            return Ok(());
        }
        let packed = ByteArray::from(std::mem::take(&mut self.packed));
        let mut group = self.file.next_row_group()?;
        for cells in by_column(packed.data(), self.width) {
            let mut column = group.next_column()?.expect("the schema has each column");
            let levels = Vec::from_iter(cells.iter().map(|cell| i16::from(cell.is_some())));
            let values = cells.into_iter().flatten();
            match column.untyped() {
                ColumnWriter::ByteArrayColumnWriter(writer) => {
                    let texts =
                        Vec::from_iter(values.map(|cell| packed.slice(cell.start, cell.len())));
                    writer.write_batch(&texts, Some(&levels), None)?
                }
                ColumnWriter::Int64ColumnWriter(writer) => {
                    let numbers = values.map(|cell| {
                        i64::from_le(bytemuck::pod_read_unaligned(&packed.data()[cell]))
                    });
                    writer.write_batch(&Vec::from_iter(numbers), Some(&levels), None)?
                }
                _ => unreachable!("the schema has no other type"),
            };
            column.close()?;
        }
        group.close().map(drop)
    }
}

/// For each column, where each row's value lies.
fn by_column(packed: &[u8], width: usize) -> Vec<Vec<Option<Range<usize>>>> {
    let mut columns = vec![Vec::new(); width];
    let mut at = 0;
    for column in (0..width).cycle() {
        let Some(&len) = packed[at..].first_chunk() else { break };
        let len = u32::from_le_bytes(len);
        let cell = (len != NULL).then(|| at + 4..at + 4 + len as usize);
        at = cell.as_ref().map_or(at + 4, |cell| cell.end);
        columns[column].push(cell);
    }
    columns
}

impl<W: Write + Send> Write for ParquetRows<W> {
    fn write(&mut self, rows: &[u8]) -> io::Result<usize> {
        self.packed.extend_from_slice(rows);
        if self.packed.len() >= GROUP_BYTES {
            self.write_group()?;
        }
        Ok(rows.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
