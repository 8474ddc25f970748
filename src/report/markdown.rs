//! A page in GitHub's Markdown, short enough for a pull request comment.

use std::io::{self, Write};

use super::page::{Kind, Page, Row, Section};
use super::units::counted;
use crate::text::escape::printable;

/// GitHub refuses a comment above 65,536 characters.
const MAX_BYTES: usize = 60_000;
const MAX_CHARS: usize = 300;

pub(super) fn write(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let mut text = format!("## {}\n", prose(&page.title));
    text.extend(page.summary.iter().map(|line| format!("\n{}\n", prose(line))));
    let sections: Vec<_> = page.sections.iter().filter(|section| section.bars.is_empty()).collect();
    for (index, section) in sections.iter().enumerate() {
        // Each section may take half of the room that is left, and the last all of it.
        let room = MAX_BYTES.saturating_sub(text.len());
        let limit = text.len() + if index + 1 == sections.len() { room } else { room / 2 };
        text += &format!(
            "\n### {}{}\n\n",
            if section.needs_action { "⚠️ " } else { "" },
            prose(&section.heading)
        );
        let mut lines =
            section.text.iter().map(|line| format!("{}\n\n", prose(line))).chain(table(section));
        while let Some(line) = lines.next() {
            if text.len() + line.len() > limit {
                text += &format!(
                    "\n{} left out: the JSON and HTML reports have them all.\n",
                    counted(1 + lines.count() as u64, "line")
                );
                break;
            }
            text += &line;
        }
    }
    out.write_all(text.as_bytes())
}

fn table(section: &Section) -> impl Iterator<Item = String> {
    let has_details = section.rows.iter().any(|row| !row.details.is_empty());
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let names = section.columns.iter().copied().chain(has_details.then_some("details"));
    let rules = (0..names.clone().count()).map(|at| {
        if at < section.columns.len() && section.is_numeric(at) { "--:" } else { "---" }.to_owned()
    });
    let header = (!section.rows.is_empty())
        .then(|| line(names.map(str::to_owned).collect()) + &line(rules.collect()));
    let row = move |row: &Row| {
        let cells = row
            .cells
            .iter()
            .map(|cell| if cell.kind == Kind::Code { code(&cell.text) } else { prose(&cell.text) });
        let details = row
            .details
            .iter()
            .map(|(label, value)| format!("{label}: {}", code(value)))
            .collect::<Vec<_>>();
        line(cells.chain(has_details.then(|| details.join("<br>"))).collect())
    };
    header.into_iter().chain(section.rows.iter().map(row))
}

fn shortened(text: &str) -> String {
    let text = printable(text);
    text.char_indices()
        .nth(MAX_CHARS)
        .map_or(text.to_string(), |(cut, _)| format!("{}…", &text[..cut]))
}

/// Words that could be markup, a link or a mention become code.
fn prose(text: &str) -> String {
    let is_plain = |word: &str| {
        !word.contains(|c| "\\`*_[]<>&|~#@!$".contains(c))
            && !word.contains("://")
            && !word.contains("www.")
    };
    shortened(text)
        .split(' ')
        .map(|word| if is_plain(word) { word.to_owned() } else { code(word) })
        .collect::<Vec<_>>()
        .join(" ")
}

/// A code span for a table: fenced by more backticks than it holds, with `|` escaped.
fn code(text: &str) -> String {
    // Some renderers take `\\|` for a backslash and the end of the cell, so an invisible joiner parts the two.
    let text = shortened(text).replace(r"\|", "\\\u{2060}|").replace('|', r"\|");
    let fence = "`".repeat(1 + text.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    let space = if fence.len() > 1 { " " } else { "" };
    if text.trim().is_empty() {
        String::new()
    } else {
        format!("{fence}{space}{text}{space}{fence}")
    }
}
