//! A JSON array, or a run of indented objects: of objects, of URLs, or of rows under a row of names.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::columns::Columns;
use super::json::{Keys, cell};
use super::{Format, Opened};
use crate::input::error::ReadError;
use crate::input::{DetailReader, LogFormat, LogOptions, Packer};

struct Array {
    keys: Keys,
    /// Whether the values stand in brackets, which must then close.
    is_bracketed: bool,
}

/// The whole values at the start of `text`, passing over the commas between them.
fn values(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end
            + text[end..].iter().position(|byte| !byte.is_ascii_whitespace() && *byte != b',')?;
        let mut stream =
            serde_json::Deserializer::from_slice(&text[start..]).into_iter::<IgnoredAny>();
        stream.next()?.ok()?;
        end = start + stream.byte_offset();
        Some(start..end)
    })
}

pub(super) fn open(head: &[u8], options: &LogOptions) -> Result<Opened, ReadError> {
    let is_bracketed = head.trim_ascii_start().starts_with(b"[");
    let mut start = head.len() - head.trim_ascii_start().len() + usize::from(is_bracketed);
    let body = &head[start..];
    let names = values(body).next().and_then(|first| {
        Some((serde_json::from_slice::<Vec<String>>(&body[first.clone()]).ok()?, first.end))
    });
    let keys = match names {
        Some((names, end)) => {
            start += end;
            Keys::by_place(Columns::named(&names, options)?)
        }
        None => Keys::of(values(body).take(40).map(|value| &body[value]), options)?,
    };
    let layout = keys.columns.layout(LogFormat::Json);
    Ok(Opened { header: start..start, ..Opened::new(Array { keys, is_bracketed }, layout) })
}

impl Format for Array {
    fn details(&self) -> DetailReader {
        self.keys.details(0)
    }

    /// Never after the last value, so that the last block shows whether the array is whole.
    fn cut(&self, text: &[u8]) -> Option<usize> {
        let has_more = |value: &Range<usize>| {
            matches!(text[value.end..].trim_ascii_start(), [b',' | b'{', ..])
        };
        values(text).filter(has_more).last().map(|value| value.end)
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        let mut counted = 0;
        let mut end = 0;
        let mut count_lines = |to: usize, packer: &mut Packer| {
            packer.lines +=
                memchr::memchr_iter(b'\n', &block[std::mem::replace(&mut counted, to)..to]).count()
                    as u32;
        };
        for span in values(block) {
            count_lines(span.start, packer);
            end = span.end;
            let json = &block[span.clone()];
            if let Ok(row) = serde_json::from_slice::<Vec<&RawValue>>(json) {
                let cells = self.keys.columns.places.map(|place| {
                    place.and_then(|at| row.get(at)).map(|value| cell(value)).unwrap_or_default()
                });
                self.keys.push(
                    block,
                    span,
                    std::array::from_fn(|role| &*cells[role]),
                    None,
                    true,
                    packer,
                )?;
            } else if let Ok(url) = serde_json::from_slice::<String>(json) {
                packer.push_decoded(block, url.as_bytes(), packer.row(span));
            } else {
                self.keys.record(block, span, json, None, packer)?;
            }
        }
        let rest = &block[end..];
        count_lines(
            end + rest
                .iter()
                .take_while(|byte| byte.is_ascii_whitespace() || **byte == b',')
                .count(),
            packer,
        );
        match rest.trim_ascii() {
            // Only the last block ends in anything but a value.
            b"" if rest.is_empty() || !self.is_bracketed => Ok(()),
            b"]" if self.is_bracketed => Ok(()),
            _ => Err(ReadError::BrokenJson),
        }
    }
}
