//! Results to text, JSON, CSV, Markdown, HTML and SARIF. Nothing is computed here,
//! and all the wording of results is.

mod csv;
mod diagnostics;
mod engine_plan;
mod explanation;
#[cfg(feature = "html")]
mod html;
mod markdown;
mod page;
mod pages;
mod sarif;
mod text;
mod units;
mod wording;

use std::io::{self, Write};

use self::page::Length;
use crate::error::{Error, Result};
use crate::jobs::{Check, EnginePlan, Explanation, Outcome, Script, Traps};
use crate::text::escape::PrintableJson;

const MOST_TRAPS_IN_TEXT: usize = 20;

/// How a report is written.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Deserialize,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// For a terminal of 100 columns
    #[default]
    Text,
    /// Everything, for scripts
    Json,
    /// The main table
    Csv,
    /// For a pull request or a wiki
    #[strum(to_string = "markdown", serialize = "md")]
    Markdown,
    /// One file that needs no network
    Html,
    /// For code review; check only
    Sarif,
    /// The script that makes the change on a SharePoint farm; diff only
    Powershell,
}

/// A result that can be written for people or for scripts.
pub trait Report: serde::Serialize {
    /// The formats that it comes in.
    const FORMATS: &'static [Format];

    /// Writes it. With `colour`, text holds ANSI styles.
    fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> Result<()>;
}

fn json(value: &(impl serde::Serialize + ?Sized), out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(PrintableJson(&mut *out), value)?;
    writeln!(out)
}

/// Writes through a buffer, once the format is known to be one of `R`'s.
fn buffered<R: Report + ?Sized>(
    format: Format,
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    if !R::FORMATS.contains(&format) {
        return Err(Error::Usage(format!("this report does not come as {format:?}")));
    }
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    write(&mut out).and_then(|()| out.flush()).map_err(Error::Output)
}

impl Report for Outcome {
    const FORMATS: &'static [Format] = &[
        Format::Text,
        Format::Json,
        Format::Csv,
        Format::Markdown,
        #[cfg(feature = "html")]
        Format::Html,
    ];

    fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> Result<()> {
        let length = match format {
            Format::Text => Length::Brief,
            Format::Html => Length::Searchable,
            _ => Length::Long,
        };
        write_outcome(self, length, format, colour, out)
    }
}

/// An outcome whose report leaves out no rule, row or detail, as with `--all`.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct InFull<'o>(pub &'o Outcome);

impl Report for InFull<'_> {
    const FORMATS: &'static [Format] = Outcome::FORMATS;

    fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> Result<()> {
        write_outcome(self.0, Length::Whole, format, colour, out)
    }
}

fn write_outcome(
    outcome: &Outcome,
    length: Length,
    format: Format,
    colour: bool,
    out: &mut dyn Write,
) -> Result<()> {
    buffered::<Outcome>(format, out, |out| match format {
        Format::Text => text::write(&pages::page(outcome, length), colour, out),
        Format::Csv => csv::write(outcome, out),
        Format::Markdown => markdown::write(&pages::page(outcome, length), out),
        #[cfg(feature = "html")]
        Format::Html => html::write(&pages::page(outcome, length), out),
        _ => json(outcome, out),
    })
}

impl Report for Traps {
    const FORMATS: &'static [Format] = Outcome::FORMATS;

    fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> Result<()> {
        buffered::<Self>(format, out, |out| match format {
            Format::Text => text::write(&pages::traps::page(self, MOST_TRAPS_IN_TEXT), colour, out),
            Format::Csv => csv::write_traps(self, out),
            Format::Markdown => markdown::write(&pages::traps::page(self, MOST_TRAPS_IN_TEXT), out),
            #[cfg(feature = "html")]
            Format::Html => {
                html::write(&pages::traps::page(self, Length::Searchable.most_rows()), out)
            }
            _ => json(self, out),
        })
    }
}

impl Report for Check {
    const FORMATS: &'static [Format] = &[Format::Text, Format::Json, Format::Sarif];

    fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> Result<()> {
        buffered::<Self>(format, out, |out| match format {
            Format::Text => {
                diagnostics::write(self, colour, out)?;
                let Some(fix) = &self.fix else { return Ok(()) };
                let change = Outcome::Diff(fix.diff.clone().into());
                let change = (!fix.repairs.is_empty()).then(|| pages::page(&change, Length::Long));
                [pages::fix::page(fix)].into_iter().chain(change).try_for_each(|page| {
                    writeln!(out)?;
                    text::write(&page, colour, out)
                })
            }
            Format::Sarif => json(&sarif::log(self), out),
            _ => json(self, out),
        })
    }
}

impl Report for [Explanation] {
    const FORMATS: &'static [Format] = &[Format::Text, Format::Json];

    fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> Result<()> {
        buffered::<Self>(format, out, |out| match format {
            Format::Text => explanation::write(self, colour, out),
            _ => json(&serde_json::json!({ "schema": crate::jobs::SCHEMA, "urls": self }), out),
        })
    }
}

impl Report for Script {
    const FORMATS: &'static [Format] = &[Format::Powershell];

    fn write(&self, format: Format, _: bool, out: &mut dyn Write) -> Result<()> {
        buffered::<Self>(format, out, |out| out.write_all(self.text.as_bytes()))
    }
}

impl Report for EnginePlan {
    const FORMATS: &'static [Format] = &[Format::Text, Format::Json];

    fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> Result<()> {
        buffered::<Self>(format, out, |out| match format {
            Format::Text => text::write(&engine_plan::page(self), colour, out),
            _ => json(self, out),
        })
    }
}
