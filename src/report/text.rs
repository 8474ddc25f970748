//! A page for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use super::page::{Page, Section};
use crate::text::escape::printable;

pub(super) const WIDTH: usize = 100;
const INDENT: &str = "  ";
/// The labels of what users paste into their files, which a line break would spoil.
const TO_BE_COPIED: [&str; 4] = ["rule", "regex", "normalise", "candidate"];

pub(super) fn style(colour: bool, tint: Option<AnsiColor>) -> Style {
    if colour { Style::new().bold().fg_color(tint.map(Into::into)) } else { Style::new() }
}

/// Writes text over as many lines as it needs, the first of them after `lead`.
pub(super) fn wrapped(lead: &str, text: &str, out: &mut dyn Write) -> io::Result<()> {
    let text = printable(text);
    let hanging = " ".repeat(display_width(lead));
    if lead.len() + text.len() <= WIDTH {
        return writeln!(out, "{lead}{text}");
    }
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&hanging)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&text, options))
}

pub(super) fn write(page: &Page, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let heading = |text: &str, tint, out: &mut dyn Write| {
        let style = style(colour, tint);
        write!(out, "{style}")?;
        wrapped("", text, out)?;
        write!(out, "{style:#}")
    };
    heading(&page.title, None, out)?;
    page.summary.iter().try_for_each(|line| wrapped("", line, out))?;
    for section in page.sections.iter().filter(|section| section.bars.is_empty()) {
        writeln!(out)?;
        heading(&section.heading, section.needs_action.then_some(AnsiColor::Red), out)?;
        section.text.iter().try_for_each(|line| wrapped(INDENT, line, out))?;
        table(section, out)?;
    }
    Ok(())
}

fn table(section: &Section, out: &mut dyn Write) -> io::Result<()> {
    if section.rows.is_empty() {
        return Ok(());
    }
    let numeric: Vec<_> = (0..section.columns.len()).map(|at| section.is_numeric(at)).collect();
    let widest = |(at, name): (usize, &&str)| {
        section
            .rows
            .iter()
            .map(|row| display_width(&printable(&row.cells[at].text)))
            .fold(name.len(), usize::max)
            .min(WIDTH)
    };
    let mut widths: Vec<_> = section.columns.iter().enumerate().map(widest).collect();
    while widths.iter().map(|width| width + INDENT.len()).sum::<usize>() > WIDTH {
        widths.iter_mut().max().into_iter().for_each(|widest| *widest -= 1);
    }
    // A cell that is too wide goes on in the lines below, so nothing is cut.
    let line = |cells: &mut dyn Iterator<Item = &str>, out: &mut dyn Write| {
        let cells: Vec<_> =
            cells.zip(&widths).map(|(text, &width)| pieces(&printable(text), width)).collect();
        for depth in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = String::new();
            for ((pieces, width), &is_number) in cells.iter().zip(&widths).zip(&numeric) {
                let text = pieces.get(depth).map_or("", String::as_str);
                let padding = " ".repeat(width.saturating_sub(display_width(text)));
                line.extend(if is_number {
                    [INDENT, &padding, text]
                } else {
                    [INDENT, text, &padding]
                });
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        io::Result::Ok(())
    };
    line(&mut section.columns.iter().copied(), out)?;
    for row in &section.rows {
        line(&mut row.cells.iter().map(|cell| cell.text.as_str()), out)?;
        for (label, value) in &row.details {
            let lead = format!("{:8}{label:10}", "");
            if TO_BE_COPIED.contains(label) {
                writeln!(out, "{lead}{}", printable(value))?;
            } else {
                wrapped(&lead, value, out)?;
            }
        }
    }
    Ok(())
}

fn pieces(text: &str, width: usize) -> Vec<String> {
    if text.len() <= width {
        return vec![text.to_owned()];
    }
    textwrap::wrap(
        text,
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
    .into_iter()
    .map(Into::into)
    .collect()
}
