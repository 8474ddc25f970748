//! A page as one HTML file. The template escapes every value, and makes no link of any.

use std::io::{self, Write};

use askama::Template;

use super::page::{Bar, Cell, Kind, Page, Section};
use crate::text::escape::printable;

/// The rows that a table shows before it is asked for more.
const FIRST_ROWS: usize = 200;

#[derive(Template)]
#[template(path = "page.html")]
struct Html<'p> {
    page: &'p Page,
}

impl Section {
    fn width_of(&self, bar: &Bar) -> String {
        format!(
            "{:.1}",
            (100.0 * bar.value / self.bars.iter().map(|bar| bar.value).fold(0.0, f64::max))
                .max(0.5)
        )
    }
}

impl Cell {
    fn number(&self) -> Option<f64> {
        if let Kind::Number(value) = self.kind { Some(value) } else { None }
    }
}

pub(super) fn write(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    Html { page }.write_into(out)
}
