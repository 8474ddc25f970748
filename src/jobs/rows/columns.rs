//! Rows with the columns that the user picks: the decision, the rule, and the log's own fields.

use std::borrow::Cow;

use super::{RowFormat, RowStyle};
use crate::dialects::RuleBook;
use crate::input::{Detail, Details, Fields, Time};
use crate::policy::RuleId;
use crate::scan::{Batch, Consumer, Record};
use crate::text::escape::{PrintableJson, csv_cell, printable};
use crate::url;

/// A column of `classify`'s rows.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Deserialize,
    strum::EnumMessage,
    strum::VariantArray,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Column {
    /// The URL, as it was logged
    Url,
    /// What the rules say
    Verdict,
    /// The id of the rule that decides
    Rule,
    /// That rule's file and line
    Source,
    /// That rule's text
    Pattern,
    /// The URL's host
    Host,
    /// The logged status
    Status,
    /// The logged size
    Bytes,
    /// The content type
    Mime,
    /// When it was logged, in UTC
    Time,
    /// The digest of the content
    Digest,
    /// The URL on which it was found
    Via,
    /// Heritrix's hop path
    HopPath,
    /// The seed that it was reached from
    Seed,
    /// The WARC file that holds it
    Warc,
    /// The log
    File,
    /// The line in the log; in a WARC or Parquet file, the record's number
    Line,
}

impl Column {
    /// Every column, in the usual order.
    pub const ALL: &[Column] = <Column as strum::VariantArray>::VARIANTS;

    /// Its name in a header.
    pub fn name(self) -> &'static str {
        self.into()
    }

    fn detail(self) -> Option<Detail> {
        Some(match self {
            Column::Mime => Detail::ContentType,
            Column::Digest => Detail::Digest,
            Column::Via => Detail::Referrer,
            Column::HopPath => Detail::HopPath,
            Column::Seed => Detail::Seed,
            Column::Warc => Detail::Warc,
            _ => return None,
        })
    }
}

pub(super) enum Value<'a> {
    Text(Cow<'a, [u8]>),
    Number(i64),
    Time(Time),
}

pub(in crate::jobs) struct ColumnWriter<'a> {
    style: RowStyle<'a>,
    columns: &'a [Column],
    book: &'a RuleBook,
    /// The place and the text of each rule that has decided so far.
    rules: foldhash::HashMap<RuleId, [String; 2]>,
}

impl<'a> ColumnWriter<'a> {
    pub fn new(style: RowStyle<'a>, columns: &'a [Column], book: &'a RuleBook) -> ColumnWriter<'a> {
        ColumnWriter { style, columns, book, rules: Default::default() }
    }
}

/// `rule` has the place and the text of the rule that decides.
fn value<'r>(
    column: Column,
    record: Record<'r>,
    rule: Option<&'r [String; 2]>,
) -> Option<Value<'r>> {
    let text = |text: &'r str| Value::Text(text.as_bytes().into());
    Some(match column {
        Column::Url => Value::Text(record.url().into()),
        Column::Verdict => text(record.decision().verdict.name()),
        Column::Rule => Value::Number(record.decision().rule?.into()),
        Column::Source => text(&rule?[0]),
        Column::Pattern => text(&rule?[1]),
        Column::Host => match url::host(url::server(record.url())) {
            [] => return None,
            host if host.iter().any(u8::is_ascii_uppercase) => {
                Value::Text(host.to_ascii_lowercase().into())
            }
            host => Value::Text(host.into()),
        },
        Column::Status => Value::Number(record.status()?.into()),
        Column::Bytes => Value::Number(record.size()?.try_into().ok()?),
        Column::Time => Value::Time(record.time()?),
        Column::File => text(record.place().0),
        Column::Line => Value::Number(record.place().1 as i64),
        _ => Value::Text(record.detail(column.detail()?)?),
    })
}

/// Appends a cell of one of the text formats.
fn write_cell(format: RowFormat, value: Option<Value>, out: &mut Vec<u8>) {
    let text = match value {
        Some(Value::Text(text)) => text,
        Some(Value::Time(time)) => time.to_string().into_bytes().into(),
        Some(Value::Number(number)) => {
            return out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
        None if format == RowFormat::Jsonl => return out.extend_from_slice(b"null"),
        None => return out.extend((format == RowFormat::Tsv).then_some(b'-')),
    };
    match format {
        RowFormat::Jsonl => _ = serde_json::to_writer(PrintableJson(out), &url::text(&text)),
        RowFormat::Csv => csv_cell(&text, out),
        _ if text.iter().fold(false, |any, byte| any | (*byte < b' ')) => {
            out.extend_from_slice(printable(&url::text(&text)).as_bytes())
        }
        _ => out.extend_from_slice(&text),
    }
}

impl Consumer for ColumnWriter<'_> {
    fn wanted(&self) -> Fields {
        Fields {
            basic: self
                .columns
                .iter()
                .any(|column| matches!(column, Column::Status | Column::Bytes | Column::Time)),
            details: Details::of(self.columns.iter().filter_map(|column| column.detail())),
            place: self.columns.contains(&Column::Line),
            ..Fields::NONE
        }
    }

    fn take(&mut self, batch: &Batch, out: &mut Vec<u8>) {
        let RowStyle { format, only } = self.style;
        for record in batch.records() {
            let decision = record.decision();
            if !only.is_empty() && !only.contains(&decision.verdict) {
                continue;
            }
            let rule = decision.rule.map(|id| {
                &*self.rules.entry(id).or_insert_with(|| {
                    let rule = self.book.rules.row(id as usize - 1);
                    [rule.source.to_string(), rule.pattern]
                })
            });
            let values = self.columns.iter().map(|&column| (column, value(column, record, rule)));
            match format {
                #[cfg(feature = "parquet")]
                RowFormat::Parquet => {
                    values.for_each(|(_, value)| super::parquet::pack(value, out))
                }
                RowFormat::Jsonl => {
                    for (at, (column, value)) in values.enumerate() {
                        out.extend_from_slice(if at == 0 { b"{\"" } else { b",\"" });
                        out.extend_from_slice(column.name().as_bytes());
                        out.extend_from_slice(b"\":");
                        write_cell(format, value, out);
                    }
                    out.extend_from_slice(b"}\n");
                }
                _ => {
                    for (_, value) in values {
                        write_cell(format, value, out);
                        out.push(if format == RowFormat::Csv { b',' } else { b'\t' });
                    }
                    out.pop();
                    out.push(b'\n');
                }
            }
        }
    }
}
