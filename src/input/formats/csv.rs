//! Tables with any separator. A quoted cell can hold separators and line breaks.
//!
//! A quote opens a cell only at its start, and closes it only before a separator or the end of the
//! line. Any other quote is text, which also reads the inner quotes that Nutch leaves unescaped.

use std::borrow::Cow;
use std::ops::Range;

use super::columns::{Cells, Columns, ROLES, numbered_place, url_place};
use super::{Format, Opened, sample, spaced};
use crate::input::error::ReadError;
use crate::input::marks::each_line;
use crate::input::{DateOrder, DetailReader, Flaw, LogFormat, LogOptions, Packer};
use crate::text::table::{self, DELIMITERS, Header};
use crate::url::{authority, starts_like_url};

struct Table {
    /// A newline if there is only one column, so that a URL may hold any separator.
    delimiter: u8,
    width: usize,
    columns: Columns,
    /// The URL column's name, by which the header of an appended file is known.
    url_name: Vec<u8>,
}

/// Whether lines that are not plain URLs make a table. It is an error if they could be either.
pub(super) fn fits(head: &[u8], options: &LogOptions) -> Result<bool, ReadError> {
    if named_header(head, options).is_some() || options.url_column.is_some() {
        return Ok(true);
    }
    let Some((delimiter, rows)) = split_rows(head) else { return Ok(false) };
    let starts_with_url =
        sample(head).filter(|line| starts_like_url(line)).count() > rows.len() / 2;
    if !starts_with_url || delimiter == b'\t' {
        return Ok(!url_columns(&rows).is_empty());
    }
    let is_status = |cell: &String| {
        cell.len() == 3 && cell.parse().is_ok_and(|status: u16| (100..600).contains(&status))
    };
    let is_field = |at: usize| {
        rows.iter().all(|row| is_status(&row[at])) || rows.iter().all(|row| row[at].is_empty())
    };
    // A list of numbers in a query is no column.
    let ends_in_field = |row: &Vec<String>| {
        let last = &row[row.len() - 1];
        row.len() > 1
            && spaced::is_field(last.as_bytes())
            && (!row[0].contains('?') || is_address(last))
    };
    if (rows.len() > 1 && (1..rows[0].len()).any(is_field)) || rows.iter().all(ends_in_field) {
        return Err(ReadError::TableOrList);
    }
    Ok(sample(head).next().is_some_and(|first| {
        !starts_like_url(first) && table::cells(first, delimiter).len() == rows[0].len()
    }) && rows[0].len() > 1)
}

pub(in crate::input) fn has_url_column(head: &[u8]) -> bool {
    named_header(head, &LogOptions::default()).is_some()
}

fn named_header(head: &[u8], options: &LogOptions) -> Option<Header> {
    let is_header = |names: &[String]| {
        url_place(names, options).is_some() && !names.iter().any(|name| is_address(name))
    };
    let header = table::find_header(head, is_header)?;
    // A title can be a lone "URLs"; the true header is then below it.
    let below = table::find_header(&head[header.end..], |names| {
        names.len() > header.names.len() && is_header(names)
    });
    let shifted = |below: Header| Header {
        start: header.end + below.start,
        end: header.end + below.end,
        ..below
    };
    let chosen = below.map(shifted).unwrap_or(header.clone());
    // A header that comes after URLs would hide them.
    (!sample(&head[..chosen.start]).any(|line| is_address(&String::from_utf8_lossy(line))))
        .then_some(chosen)
}

fn is_address(cell: &str) -> bool {
    authority(cell.as_bytes()).is_some()
}

/// The separator that gives most of the first lines the same number of cells, and those lines.
fn split_rows(head: &[u8]) -> Option<(u8, Vec<Vec<String>>)> {
    let lines: Vec<_> = sample(head).collect();
    let splits = DELIMITERS.into_iter().rev().filter_map(|delimiter| {
        let mut rows: Vec<_> = lines.iter().map(|line| table::cells(line, delimiter)).collect();
        let width = rows.get(rows.len() / 2)?.len();
        rows.retain(|row| row.len() == width);
        (rows.len() * 10 > lines.len() * 7).then_some((delimiter, rows))
    });
    splits.max_by_key(|(delimiter, rows)| (*delimiter == b'\t' && rows[0].len() > 1, rows[0].len()))
}

fn url_columns(rows: &[Vec<String>]) -> Vec<usize> {
    let holds_urls =
        |&at: &usize| 2 * rows.iter().filter(|row| is_address(&row[at])).count() >= rows.len();
    (0..rows[0].len()).filter(holds_urls).collect()
}

/// For a table with no known column name: the URL column is the one given, or the only one with URLs.
fn unnamed_header(head: &[u8], options: &LogOptions) -> Result<(Header, Columns), ReadError> {
    let (delimiter, rows) = split_rows(head).ok_or(ReadError::UnevenRows)?;
    let url = match (numbered_place(options), &url_columns(&rows)[..]) {
        (Some(place), _) if place < rows[0].len() => place,
        (None, &[only]) if options.url_column.is_none() => only,
        _ if rows[0].iter().any(|cell| is_address(cell)) => {
            let numbers: Vec<_> =
                url_columns(&rows).iter().map(|at| format!("--url-column {}", at + 1)).collect();
            let choice = if numbers.is_empty() {
                "--url-column and its number".to_owned()
            } else {
                numbers.join(" or ")
            };
            return Err(ReadError::UnnamedUrlColumn { choice });
        }
        _ => {
            return Err(Columns::named(&rows[0], options).err().unwrap_or(ReadError::NoUrlColumn));
        }
    };
    let is_name = |cell: &String| !starts_like_url(cell.as_bytes()) && !cell.starts_with('/');
    let header = table::find_header(head, |names| names == rows[0] && is_name(&names[url]));
    let header = header.unwrap_or(Header {
        names: vec![String::new(); rows[0].len()],
        delimiter,
        start: 0,
        end: 0,
    });
    let columns = Columns::with_url(&header.names, url, options);
    Ok((header, columns))
}

pub(super) fn open(head: &[u8], options: &LogOptions) -> Result<Opened, ReadError> {
    let (header, mut columns) = match named_header(head, options) {
        Some(header) => (header.clone(), Columns::named(&header.names, options)?),
        None => unnamed_header(head, options)?,
    };
    if let [_, _, _, Some(time), ..] = columns.places {
        let rows = table::reader(&head[header.end..], header.delimiter)
            .into_byte_records()
            .map_while(Result::ok);
        let rows: Vec<_> = rows.take(200).collect();
        columns.date_order = columns
            .date_order
            .or_else(|| DateOrder::of(rows.iter().filter_map(|row| row.get(time))));
    }
    let width = header.names.len();
    let layout = columns.layout(LogFormat::Csv);
    let url_name = header.names[columns.places[0].unwrap_or(0)].clone().into_bytes();
    let table = Table {
        delimiter: if width == 1 { b'\n' } else { header.delimiter },
        width,
        columns,
        url_name,
    };
    Ok(Opened { header: header.start..header.end, ..Opened::new(table, layout) })
}

/// Follows the quotes of a text.
struct Quotes {
    delimiter: u8,
    inside: bool,
    /// The second quote of a pair, which is text.
    paired: usize,
}

impl Quotes {
    fn new(delimiter: u8) -> Quotes {
        Quotes { delimiter, inside: false, paired: usize::MAX }
    }

    /// Whether the bytes, but for spaces, start with the end of a cell.
    #[inline(always)]
    fn bounds<'t>(&self, mut bytes: impl Iterator<Item = &'t u8>) -> bool {
        bytes
            .find(|&&byte| byte != b' ')
            .is_none_or(|&byte| byte == self.delimiter || byte == b'\n' || byte == b'\r')
    }

    #[inline(always)]
    fn take(&mut self, text: &[u8], at: usize) {
        if !self.inside {
            self.inside = self.bounds(text[..at].iter().rev());
        } else if at != self.paired && text.get(at + 1) == Some(&b'"') {
            self.paired = at + 1;
        } else if at != self.paired {
            self.inside = !self.bounds(text[at + 1..].iter());
        }
    }
}

impl Table {
    /// `is_plain` says that no cell holds a quote or a line break.
    #[inline(always)]
    fn record(
        &self,
        block: &[u8],
        span: Range<usize>,
        ends: &[u32],
        is_plain: bool,
        packer: &mut Packer,
    ) -> Result<(), ReadError> {
        let cell = |at: usize| {
            let Some(&end) = ends.get(at) else { return &b""[..] };
            let start = at.checked_sub(1).map_or(span.start, |before| ends[before] as usize + 1);
            match block[start..end as usize].trim_ascii() {
                [b'"', quoted @ .., b'"'] => quoted.trim_ascii(),
                bare => bare,
            }
        };
        let mut row = packer.row(span.clone());
        let cells: Cells = std::array::from_fn::<_, ROLES, _>(|role| {
            self.columns.places[role].map_or(&b""[..], cell)
        });
        let url = cells[0];
        let has_text_from = |first: usize| (first..ends.len()).any(|at| !cell(at).is_empty());
        let is_blank_or_header =
            if url.is_empty() { !has_text_from(0) } else { url == self.url_name };
        if is_blank_or_header || block[span.clone()].starts_with(b"#TYPE ") {
            return Ok(());
        } else if url.is_empty() || has_text_from(self.width) {
            packer.malformed(block, row, if url.is_empty() { Flaw::NoUrl } else { Flaw::Layout });
            return Ok(());
        }
        self.columns.fill(&mut row, cells, packer)?;
        if is_plain {
            packer.push(block, url, row);
        } else {
            let is_quoted = block[span.start..url.as_ptr().addr() - block.as_ptr().addr()]
                .trim_ascii_end()
                .ends_with(b"\"");
            packer.push_decoded(
                block,
                &if is_quoted { unpaired(url) } else { Cow::Borrowed(url) },
                row,
            );
        }
        Ok(())
    }
}

fn unpaired(cell: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'"', cell).is_none() {
        return cell.into();
    }
    let mut skip = false;
    let kept = cell.iter().filter(|&&byte| {
        let keep = !(skip && byte == b'"');
        skip = keep && byte == b'"';
        keep
    });
    kept.copied().collect()
}

impl Format for Table {
    fn details(&self) -> DetailReader {
        DetailReader::Cells(self.delimiter, self.columns.details)
    }

    fn cut(&self, text: &[u8]) -> Option<usize> {
        let mut text = &text[..memchr::memrchr(b'\n', text)? + 1];
        loop {
            let mut quotes = Quotes::new(self.delimiter);
            // After `x"` and a separator no cell is open, whatever came before.
            let closes = |&at: &usize| {
                at > 0
                    && !b"\" \r\n".contains(&text[at - 1])
                    && text[at - 1] != self.delimiter
                    && quotes.bounds(text[at + 1..].iter())
            };
            let from = memchr::memrchr_iter(b'"', text).find(closes).map_or(0, |at| at + 1);
            let mut outside = from;
            let mut last = None;
            for at in
                memchr::memchr_iter(b'"', &text[from..]).map(|at| from + at).chain([text.len()])
            {
                if !quotes.inside {
                    last = memchr::memrchr(b'\n', &text[outside..at])
                        .map(|newline| outside + newline + 1)
                        .or(last);
                }
                if at < text.len() {
                    quotes.take(text, at);
                    outside = at + 1;
                }
            }
            if last.is_some() || from == 0 {
                return last;
            }
            text = &text[..memchr::memrchr(b'\n', &text[..from])? + 1];
        }
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        let mut quotes = Quotes::new(self.delimiter);
        let mut ends = Vec::<u32>::new();
        let mut start = 0;
        let mut lines = 0;
        each_line(block, [self.delimiter, b'"'], |line| {
            let mut marks = line.marks;
            let mut is_plain = lines == 0;
            while let [at, rest @ ..] = marks {
                let at = *at;
                marks = rest;
                // Most quoted cells hold no mark: their quotes touch the separators on either side.
                if let (false, [close, end, rest @ ..]) = (quotes.inside, rest)
                    && at as usize == ends.last().map_or(start, |&before| before as usize + 1)
                    && [block[at as usize], block[*close as usize]] == *b"\"\""
                    && *end == close + 1
                    && block[*end as usize] != b'"'
                {
                    ends.push(*end);
                    marks = rest;
                } else if block[at as usize] == b'"' {
                    is_plain = false;
                    quotes.take(block, at as usize);
                } else if !quotes.inside {
                    ends.push(at);
                }
            }
            lines += 1;
            if !quotes.inside {
                self.record(block, start..line.end(), &ends, is_plain, packer)?;
                packer.lines += lines;
                start = line.marks[line.marks.len() - 1] as usize + 1;
                lines = 0;
                ends.clear();
            }
            Ok::<_, ReadError>(())
        })?;
        if quotes.inside { Err(ReadError::OpenQuote) } else { Ok(()) }
    }
}
