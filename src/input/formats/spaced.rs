//! Columns with blanks between them. A URL can hold blanks too, so the user says which column it is.

use super::columns::numbered_place;
use super::{Format, Layout, Opened, sample, words};
use crate::input::error::ReadError;
use crate::input::marks::each_line;
use crate::input::{Flaw, LogFormat, LogOptions, Packer, Time};
use crate::url::authority;

/// The place of the URL among the words of a line.
struct Spaced(usize);

/// What to ask if the lines seem to hold a URL among other words.
pub(super) fn question(head: &[u8]) -> Option<ReadError> {
    let place_of_url = |line: &[u8]| words(line).iter().position(|word| authority(word).is_some());
    let lines: Vec<_> = sample(head).filter(|line| place_of_url(line).is_some()).collect();
    let place = place_of_url(lines.get(lines.len() / 2)?)?;
    let count = |test: &dyn Fn(&[u8]) -> bool| lines.iter().filter(|line| test(line)).count();
    if place > 0 {
        let is_table = 2 * count(&|line| place_of_url(line) == Some(place)) > sample(head).count();
        return is_table.then_some(ReadError::WordsBeforeUrl { column: place + 1 });
    }
    // The blanks in a document's name are followed by more of a path, or by a file's ending.
    let is_wordy = |line: &[u8]| {
        let rest = line.splitn(2, |&byte| byte == b' ').nth(1).unwrap_or(b"/");
        let ending =
            rest.rsplitn(2, |&byte| byte == b'.').next().filter(|ending| ending.len() < rest.len());
        !rest.contains(&b'/') && !ending.is_some_and(|ending| (2..=5).contains(&ending.len()))
    };
    let has_columns = 2 * count(&has_field_after_url) > lines.len()
        || (lines.len() >= 5 && 10 * count(&is_wordy) >= 9 * lines.len());
    has_columns.then_some(ReadError::ColumnsOrBlanks)
}

fn has_field_after_url(line: &[u8]) -> bool {
    let words = words(line);
    let is_mark = |word: &[u8]| matches!(word, b"->" | b"=>" | b"OK" | b"GET" | b"-" | b"#" | b"|");
    memchr::memmem::find(line, b"  ").is_some()
        || words[1..].iter().any(|word| authority(word).is_some())
        || (words.len() > 1 && is_field(words[words.len() - 1]))
        || words.get(1).is_some_and(|second| {
            is_status(second) || (is_mark(second) && !line[words[0].len()..].contains(&b'.'))
        })
}

fn is_status(word: &[u8]) -> bool {
    matches!(
        word.trim_ascii(),
        [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'] | [b'[', b'1'..=b'5', _, _, b']']
    )
}

/// Whether a word is a number, a time, a media type or a URL, as the columns of a log are.
pub(super) fn is_field(word: &[u8]) -> bool {
    let types: [&[u8]; 5] = [b"text/", b"image/", b"application/", b"video/", b"audio/"];
    (word.first().is_some_and(u8::is_ascii_digit)
        && word.iter().all(|byte| b"0123456789.:-".contains(byte)))
        || is_status(word)
        || types.iter().any(|kind| word.starts_with(kind))
        || authority(word).is_some()
        || Time::parse(word, None).is_some()
}

/// Whether a numbered `--url-column` is meant for such lines.
pub(super) fn is_meant(head: &[u8], options: &LogOptions) -> bool {
    let has_separator = |line: &[u8]| {
        line.contains(&b'\t') || words(line)[0].iter().any(|byte| b",;|".contains(byte))
    };
    numbered_place(options).is_some()
        && 2 * sample(head).filter(|line| has_separator(line)).count() <= sample(head).count()
        && question(head).is_some()
}

pub(super) fn open(options: &LogOptions) -> Opened {
    Opened::new(Spaced(numbered_place(options).unwrap_or(0)), Layout::urls_only(LogFormat::Csv))
}

impl Format for Spaced {
    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        each_line(block, [b' '; 2], |line| {
            let row = packer.row(line.start..line.end());
            let is_indented = line.line().starts_with(b" ");
            match line.field(self.0 + usize::from(is_indented)) {
                _ if line.line().trim_ascii().is_empty() => {}
                Some(url) => packer.push(block, url, row),
                None => packer.malformed(block, row, Flaw::Layout),
            }
            packer.lines += 1;
            Ok(())
        })
    }
}
