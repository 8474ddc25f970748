//! A row of output for each URL. The threads write them, since that is most of `classify`'s work.

mod columns;
#[cfg(feature = "parquet")]
mod parquet;

pub use self::columns::Column;
pub(super) use self::columns::ColumnWriter;
#[cfg(feature = "parquet")]
pub(super) use self::parquet::ParquetRows;
use crate::classify::{CaseId, Evaluator, PerCase};
use crate::engine::simd::append;
use crate::input::Fields;
use crate::policy::Verdict;
use crate::scan::{Batch, Consumer};
use crate::text::escape::{PrintableJson, csv_cell};
use crate::url;

/// How `classify` writes a URL.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::EnumMessage,
    strum::VariantArray,
    serde::Deserialize,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RowFormat {
    /// Verdict, rule id or -, and URL, with tabs between and no header
    #[default]
    #[strum(to_string = "tsv", serialize = "text")]
    Tsv,
    /// The same under a header, with an empty cell for no rule
    Csv,
    /// An object a line, with the cause too
    #[strum(to_string = "jsonl", serialize = "json")]
    Jsonl,
    /// The log's own line
    Lines,
    /// A Parquet file, with typed columns
    #[cfg(feature = "parquet")]
    Parquet,
}

#[derive(Clone, Copy)]
pub(crate) struct RowStyle<'a> {
    pub format: RowFormat,
    /// The verdicts to write; all if it is empty.
    pub only: &'a [Verdict],
}

/// The start of a case's rows, padded so that copying it takes no branch.
#[derive(Clone, Copy)]
struct Prefix {
    bytes: [u8; 94],
    len: u8,
    /// `None` until the case is met.
    written: Option<bool>,
}

const UNSEEN: Prefix = Prefix { bytes: [0; 94], len: 0, written: None };

pub(crate) struct RowWriter<'a> {
    style: RowStyle<'a>,
    prefixes: PerCase<Prefix>,
}

impl<'a> RowWriter<'a> {
    pub fn new(style: RowStyle<'a>) -> RowWriter<'a> {
        RowWriter { style, prefixes: PerCase::new() }
    }
}

impl RowStyle<'_> {
    #[cold]
    fn prefix(self, case: CaseId, evaluator: &Evaluator) -> Prefix {
        if case == CaseId::MALFORMED {
            return Prefix { written: Some(false), ..UNSEEN };
        }
        let decision = evaluator.decisions(case)[0];
        let verdict = decision.verdict;
        let rule = |none: &str| decision.rule.map_or(none.to_owned(), |id| id.to_string());
        let text = match self.format {
            RowFormat::Tsv => format!("{verdict}\t{}\t", rule("-")),
            RowFormat::Csv => format!("{verdict},{},", rule("")),
            RowFormat::Jsonl => format!(
                r#"{{"verdict":"{verdict}","rule":{},"cause":{},"url":"#,
                rule("null"),
                serde_json::json!(decision.cause)
            ),
            _ => String::new(),
        };
        let written = Some(self.only.is_empty() || self.only.contains(&verdict));
        let mut prefix = Prefix { len: text.len() as u8, written, ..UNSEEN };
        prefix.bytes[..text.len()].copy_from_slice(text.as_bytes());
        prefix
    }
}

impl Consumer for RowWriter<'_> {
    fn wanted(&self) -> Fields {
        Fields::NONE
    }

    fn header(&mut self, line: &[u8], out: &mut Vec<u8>) {
        if self.style.format == RowFormat::Lines {
            out.extend(line.iter().chain(b"\n"));
        }
    }

    fn take(&mut self, batch: &Batch, out: &mut Vec<u8>) {
        let prefixes = self.prefixes.fit(batch.evaluator, UNSEEN);
        for (line, (span, &case)) in batch.lines.spans().zip(batch.cases).enumerate() {
            let prefix = &mut prefixes[case.index()];
            if prefix.written.is_none() {
                *prefix = self.style.prefix(case, batch.evaluator);
            }
            if prefix.written == Some(false) {
                continue;
            }
            let url = batch.urls[span].trim_ascii();
            append::<32>(out, &prefix.bytes, prefix.len.into());
            match self.style.format {
                RowFormat::Tsv => append::<128>(
                    out,
                    &batch.urls[url.as_ptr().addr() - batch.urls.as_ptr().addr()..],
                    url.len(),
                ),
                RowFormat::Csv => csv_cell(url, out),
                RowFormat::Jsonl => {
                    let _ = serde_json::to_writer(PrintableJson(&mut *out), &url::decoded(url));
                    out.push(b'}');
                }
                _ => out.extend_from_slice(batch.raw(line)),
            }
            out.push(b'\n');
        }
    }
}
