//! JSON Lines and CDXJ: an object a line, in CDXJ behind a key and a time.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;

use super::columns::{Cells, Columns, ROLES};
use super::json_shape::Shape;
use super::{Format, Layout, Opened, heritrix, sample, words};
use crate::input::details::PerDetail;
use crate::input::error::ReadError;
use crate::input::marks::{Marked, each_line};
use crate::input::{
    DateOrder, Detail, DetailReader, Details, Flaw, LogFormat, LogOptions, Packer, Row, Time,
};
use crate::policy::Facts;

/// Optional keys give a log a few shapes of line. Trying more would cost more than it saves.
const MOST_SHAPES: usize = 8;

type Object<'j> = IndexMap<String, &'j RawValue>;

/// The keys that hold the fields of a record.
pub(super) struct Keys {
    pub columns: Columns,
    keys: [Option<Box<[u8]>>; ROLES],
    /// The keys that lead to the URL, joined by dots, if it lies in an inner object.
    url_path: Option<String>,
    /// The records are the pages that Browsertrix has loaded.
    lists_pages: bool,
    /// `None` for rows that are arrays.
    detail_keys: Option<Arc<PerDetail<String>>>,
}

struct Lines {
    keys: Keys,
    is_cdxj: bool,
}

pub(super) fn fits_line(line: &[u8]) -> bool {
    line.starts_with(b"{\"") || (line.starts_with(b"{") && object(line).is_some())
}

pub(super) fn fits_cdxj(line: &[u8]) -> bool {
    matches!(words(line)[..], [_, time, json, ..] if json.starts_with(b"{") && Time::parse(time, None).is_some())
}

pub(super) fn open(head: &[u8], options: &LogOptions, is_cdxj: bool) -> Result<Opened, ReadError> {
    let objects = sample(head)
        .filter_map(|line| line.splitn(if is_cdxj { 3 } else { 1 }, |&byte| byte == b' ').last());
    let keys = Keys::of(objects, options)?;
    let layout = match is_cdxj {
        true => Layout {
            stored_sizes: true,
            details: Details::among(&keys.columns.details),
            ..Layout::fetches(LogFormat::Cdxj)
        },
        false if keys.lists_pages => Layout {
            lists_pages: true,
            shows_fetches: true,
            ..keys.columns.layout(LogFormat::Jsonl)
        },
        false => keys.columns.layout(LogFormat::Jsonl),
    };
    Ok(Opened::new(Lines { keys, is_cdxj }, layout))
}

fn object(json: &[u8]) -> Option<Object<'_>> {
    serde_json::from_slice(json).ok()
}

/// The string that keys such as `request.url` lead to.
fn nested<'j>(outer: &Object<'j>, path: &str) -> Option<&'j RawValue> {
    let mut keys = path.split('.');
    let first = *outer.get(keys.next()?)?;
    let last = keys.try_fold(first, |value, key| object(value.get().as_bytes())?.get(key).copied());
    last.filter(|value| value.get().starts_with('"'))
}

/// A string's text, or any other value as it is written.
pub(super) fn cell(value: &RawValue) -> Cow<'_, [u8]> {
    serde_json::from_str::<String>(value.get())
        .map_or(value.get().as_bytes().into(), |text| text.into_bytes().into())
}

impl Keys {
    /// The keys among those of the first objects.
    pub fn of<'j>(
        objects: impl Iterator<Item = &'j [u8]>,
        options: &LogOptions,
    ) -> Result<Keys, ReadError> {
        let (preambles, objects): (Vec<_>, Vec<_>) =
            objects.filter_map(object).partition(is_preamble);
        let lists_pages =
            !preambles.is_empty() || objects.iter().any(|object| object.contains_key("loadState"));
        let names: IndexSet<_> = objects.iter().flat_map(Object::keys).cloned().collect();
        let mut names = Vec::from_iter(names);
        let is_nested = |path: &String| {
            !names.contains(path) && objects.iter().any(|object| nested(object, path).is_some())
        };
        let url_path = options.url_column.clone().filter(is_nested);
        names.extend(url_path.clone());
        if names.is_empty() {
            names.push(options.url_column.clone().unwrap_or("url".to_owned()));
        }
        let mut columns = Columns::named(&names, options)?;
        if let [_, _, _, Some(time), ..] = columns.places {
            let times: Vec<_> = objects
                .iter()
                .filter_map(|object| object.get(&names[time]))
                .map(|time| cell(time))
                .collect();
            columns.date_order =
                columns.date_order.or_else(|| DateOrder::of(times.iter().map(|time| &**time)));
        }
        let mut keys = columns.places.map(|place| place.map(|at| names[at].as_bytes().into()));
        // The first records can all lack a field, as the revisits in an index lack a status.
        for (key, usual) in keys[1..].iter_mut().zip(["size", "status", "timestamp"]) {
            key.get_or_insert_with(|| usual.as_bytes().into());
        }
        if lists_pages {
            // There `seed` only says whether the page is one.
            columns.details[Detail::Seed as usize] = None;
        }
        let detail_keys = Some(Arc::new(columns.details.map(|place| Some(names[place?].clone()))));
        Ok(Keys { columns, keys, url_path, lists_pages, detail_keys })
    }

    /// For rows that are arrays.
    pub fn by_place(columns: Columns) -> Keys {
        Keys {
            columns,
            keys: Default::default(),
            url_path: None,
            lists_pages: false,
            detail_keys: None,
        }
    }

    /// For records with so many `words` before their JSON.
    pub fn details(&self, words: usize) -> DetailReader {
        match &self.detail_keys {
            Some(keys) => DetailReader::JsonKeys(words, keys.clone()),
            None => DetailReader::JsonItems(self.columns.details),
        }
    }

    #[inline(always)]
    fn role(&self, key: &[u8]) -> Option<usize> {
        self.keys.iter().position(|known| {
            known.as_deref().is_some_and(|known| {
                known.len() == key.len() && known.first() == key.first() && known == key
            })
        })
    }

    /// Passes on any object, through a full parser. `index` is the time that CDXJ puts in front.
    pub fn record(
        &self,
        block: &[u8],
        span: Range<usize>,
        json: &[u8],
        index: Option<&[u8]>,
        packer: &mut Packer,
    ) -> Result<(), ReadError> {
        let text = String::from_utf8_lossy(json);
        let Some(object) = object(text.as_bytes()) else {
            packer.malformed(block, packer.row(span), Flaw::Layout);
            return Ok(());
        };
        let mut values: [Cow<[u8]>; ROLES] = Default::default();
        for (role, value) in
            object.iter().filter_map(|(key, value)| Some((self.role(key.as_bytes())?, value)))
        {
            if role > 0 || value.get().starts_with('"') {
                values[role] = cell(value);
            }
        }
        if let Some(url) = self.url_path.as_ref().and_then(|path| nested(&object, path)) {
            values[0] = cell(url);
        }
        if values[0].is_empty() && is_preamble(&object) {
            packer.header(block, &block[span]);
            return Ok(());
        }
        self.push(block, span, std::array::from_fn(|role| &*values[role]), index, true, packer)
    }

    #[inline(always)]
    pub fn push<'c>(
        &self,
        block: &[u8],
        span: Range<usize>,
        mut cells: Cells<'c>,
        index: Option<&'c [u8]>,
        decoded: bool,
        packer: &mut Packer,
    ) -> Result<(), ReadError> {
        let mut row = packer.row(span.clone());
        if cells[0].is_empty() {
            packer.malformed(block, row, Flaw::NoUrl);
            return Ok(());
        }
        cells[3] = index.unwrap_or(cells[3]);
        self.columns.fill(&mut row, cells, packer)?;
        if index.is_some() {
            row.fetched = Some(true);
        } else if self.lists_pages {
            row.fetched = row.fetched.or(Some(true));
            if packer.wanted.hop_path {
                add_depth(&block[span], cells[0], &mut row, packer);
            }
        } else if !self.columns.from_sharepoint
            && (packer.wanted.has_facts() || packer.wanted.own_verdict)
        {
            add_facts(&block[span], cells[0], &mut row, packer);
        }
        if decoded {
            packer.push_decoded(block, cells[0], row)
        } else {
            packer.push(block, cells[0], row)
        }
        Ok(())
    }

    /// The cells of a flat object, by one of the `shapes` so far if that fits. Otherwise its shape is added.
    #[inline(always)]
    fn cells<'t>(
        &self,
        line: Marked<'t, '_>,
        start: usize,
        shapes: &mut Vec<Shape>,
    ) -> Option<Cells<'t>> {
        if let Some(cells) = shapes.iter().find_map(|shape| shape.cells(line, start)) {
            return Some(cells);
        }
        let cells = self.flat(line, start)?;
        if shapes.len() < MOST_SHAPES {
            shapes.extend(Shape::of(line, start, |key| self.role(key)));
        }
        Some(cells)
    }

    /// The cells of a flat object without escapes, read from the places of its quotes alone.
    #[inline(always)]
    fn flat<'t>(&self, line: Marked<'t, '_>, start: usize) -> Option<Cells<'t>> {
        let text = line.text;
        let end = line.end();
        let between = |from: u32, to: u32| &text[from as usize + 1..to as usize];
        let (mut cells, mut marks): (Cells, _) = ([b""; ROLES], line.marks);
        if text.get(start..*marks.first()? as usize)? != b"{"
            || marks.iter().fold(false, |any, &at| any | (text[at as usize] == b'\\'))
        {
            return None;
        }
        loop {
            let [open, close, next, ref rest @ ..] = *marks else { return None };
            let (value, after, left) = match (between(close, next), rest) {
                (b":" | b": ", [value_end, after, ..]) => {
                    (between(next, *value_end), between(*value_end, *after), &rest[1..])
                }
                ([b':', tail @ ..], _) => {
                    let (value, after) =
                        tail.split_at(tail.iter().position(|byte| b",}".contains(byte))?);
                    let value = value.trim_ascii_start();
                    let is_scalar = super::columns::signed(value).is_some()
                        || serde_json::from_slice::<serde::de::IgnoredAny>(value).is_ok();
                    (is_scalar.then_some(value)?, after, &marks[2..])
                }
                _ => return None,
            };
            match self.role(between(open, close)) {
                // Only a string is a URL.
                Some(0) if left.len() + 2 == marks.len() => return None,
                Some(role) => cells[role] = value,
                None => {}
            }
            match (after, left) {
                (b"," | b", ", [_, _, ..]) => marks = left,
                (b"}" | b"}\r", [_]) if text[end - 1] == b'}' => return Some(cells),
                _ => return None,
            }
        }
    }
}

/// The facts in the JSON form of Heritrix's `crawl.log`, where a field without a value is null or left out.
#[derive(serde::Deserialize)]
struct OfHeritrix {
    hop_path: String,
    via: Option<String>,
    seed: Option<String>,
    mimetype: Option<String>,
    annotations: Option<String>,
}

fn add_facts(json: &[u8], url: &[u8], row: &mut Row, packer: &mut Packer) {
    if packer.wanted.own_verdict {
        row.own_verdict = heritrix::own_verdict(json, packer);
    }
    if packer.wanted.has_facts()
        && let Ok(record) = serde_json::from_slice::<OfHeritrix>(json)
    {
        let OfHeritrix { hop_path, via, seed, mimetype, annotations } = record;
        let fields =
            [Some(hop_path), via, seed, mimetype, annotations].map(Option::unwrap_or_default);
        let [hop_path, referrer, seed, content_type, annotations] =
            fields.each_ref().map(|text| Some(if text == "-" { b"" } else { text.as_bytes() }));
        packer.add_facts(
            row,
            url,
            Facts { hop_path, referrer, seed, content_type, annotations, ..Facts::default() },
        );
    }
}

/// Gives a page the hop path of as many links as its depth.
fn add_depth(json: &[u8], url: &[u8], row: &mut Row, packer: &mut Packer) {
    #[derive(serde::Deserialize)]
    struct Page {
        depth: u16,
    }
    if let Ok(Page { depth }) = serde_json::from_slice(json) {
        packer.add_facts(row, url, Facts::default().with_hop_path(&"L".repeat(depth.into())));
    }
}

/// Browsertrix starts its list of pages with a line about the list.
fn is_preamble(object: &Object) -> bool {
    object.get("format").is_some_and(|format| format.get().starts_with("\"json-pages"))
}

impl Format for Lines {
    fn details(&self) -> DetailReader {
        self.keys.details(if self.is_cdxj { 2 } else { 0 })
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        let mut shapes = Vec::new();
        each_line(block, *b"\"\\", |line| {
            let span = line.start..line.end();
            let text = line.line();
            let mut spaces = memchr::memchr_iter(b' ', text);
            let index = self.is_cdxj.then(|| spaces.next().zip(spaces.next())).flatten();
            let (time, start) = index
                .map_or((None, 0), |(first, second)| (Some(&text[first + 1..second]), second + 1));
            if self.is_cdxj && matches!(text, [b'!' | b'@', ..]) {
                packer.header(block, text);
            } else if let Some(cells) = self
                .keys
                .cells(line, line.start + start, &mut shapes)
                .filter(|cells| !cells[0].is_empty())
            {
                self.keys.push(block, span, cells, time, false, packer)?;
            } else if !text.trim_ascii().is_empty() {
                self.keys.record(block, span, &text[start..], time, packer)?;
            }
            packer.lines += 1;
            Ok(())
        })
    }
}
