//! The fields of a record that few jobs want, such as its content type or its digest.
//!
//! They are read from the record's own text when somebody asks, so a scan that never asks pays nothing for them.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use strum::{EnumCount, VariantArray};

use crate::text::table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray)]
pub(crate) enum Detail {
    ContentType,
    Digest,
    /// The name of the WARC file that holds it.
    Warc,
    Seed,
    Referrer,
    HopPath,
    /// The user agent, in a server's log.
    Visitor,
}

/// Something for each detail, in their order.
pub(super) type PerDetail<T> = [Option<T>; Detail::COUNT];

impl Detail {
    pub(super) fn each<T>(value: impl Fn(Detail) -> Option<T>) -> PerDetail<T> {
        std::array::from_fn(|at| value(Detail::VARIANTS[at]))
    }
}

/// A set of details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Details(u8);

impl Details {
    pub const NONE: Details = Details(0);

    pub fn of(details: impl IntoIterator<Item = Detail>) -> Details {
        Details(details.into_iter().fold(0, |bits, detail| bits | 1 << detail as u8))
    }

    /// Those that have a place.
    pub(super) fn among<T>(places: &PerDetail<T>) -> Details {
        Details::of(
            Detail::VARIANTS.iter().copied().filter(|&detail| places[detail as usize].is_some()),
        )
    }

    #[inline]
    pub fn has(self, detail: Detail) -> bool {
        self.0 & 1 << detail as u8 != 0
    }

    pub fn union(self, other: Details) -> Details {
        Details(self.0 | other.0)
    }
}

/// Where the records of a log have their details.
#[derive(Clone, Default)]
pub(crate) enum DetailReader {
    #[default]
    None,
    /// In the cells between this separator.
    Cells(u8, PerDetail<usize>),
    /// Under these keys of the JSON object that starts after so many words.
    JsonKeys(usize, Arc<PerDetail<String>>),
    /// At these places of a JSON array.
    JsonItems(PerDetail<usize>),
    /// Where a format's own function finds them.
    Own(FindDetail),
}

type FindDetail = for<'r> fn(&'r [u8], Detail) -> Option<Cow<'r, [u8]>>;

impl DetailReader {
    /// `None` if the record has no value for it. A content type comes without its parameters.
    pub fn get<'r>(&self, record: &'r [u8], detail: Detail) -> Option<Cow<'r, [u8]>> {
        let mut value = match self {
            DetailReader::None => None,
            DetailReader::Cells(delimiter, places) => {
                cell(record, *delimiter, places[detail as usize]?)
            }
            DetailReader::JsonKeys(words, keys) => {
                let key = keys[detail as usize].as_ref()?;
                json_text(record.splitn(words + 1, |&byte| byte == b' ').last()?, key)
            }
            DetailReader::JsonItems(places) => {
                let place = places[detail as usize]?;
                string(serde_json::from_slice::<Vec<&RawValue>>(record).ok()?.get(place)?)
            }
            DetailReader::Own(read) => read(record, detail),
        }?;
        if detail == Detail::ContentType
            && value.iter().any(|byte| matches!(byte, b';' | b'A'..=b'Z'))
        {
            value =
                value.split(|&byte| byte == b';').next()?.trim_ascii().to_ascii_lowercase().into();
        }
        (!matches!(&*value, b"" | b"-")).then_some(value)
    }
}

fn cell(record: &[u8], delimiter: u8, place: usize) -> Option<Cow<'_, [u8]>> {
    // A W3C log has tabs or blanks between its fields, as each line shows.
    let delimiter = if delimiter == b' ' && record.contains(&b'\t') { b'\t' } else { delimiter };
    if record.contains(&b'"') {
        return Some(table::cells(record, delimiter).into_iter().nth(place)?.into_bytes().into());
    }
    let mut cells = record
        .split(|&byte| byte == delimiter)
        .filter(|cell| delimiter != b' ' || !cell.is_empty());
    Some(cells.nth(place)?.trim_ascii().into())
}

fn string(value: &RawValue) -> Option<Cow<'_, [u8]>> {
    match value.get().as_bytes() {
        [b'"', text @ .., b'"'] if !text.contains(&b'\\') => Some(text.into()),
        _ => Some(serde_json::from_str::<String>(value.get()).ok()?.into_bytes().into()),
    }
}

/// The string under one key of a JSON object. Nothing is allocated for the other keys.
pub(super) fn json_text<'j>(json: &'j [u8], key: &str) -> Option<Cow<'j, [u8]>> {
    struct Lookup<'k>(&'k str);

    impl<'j> Visitor<'j> for Lookup<'_> {
        type Value = Option<&'j RawValue>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'j>>(self, mut map: M) -> Result<Self::Value, M::Error> {
            let mut found = None;
            while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                if string(key).is_some_and(|key| *key == *self.0.as_bytes()) {
                    found = Some(value);
                }
            }
            Ok(found)
        }
    }

    match str::from_utf8(json) {
        Ok(json) => {
            string(serde_json::Deserializer::from_str(json).deserialize_map(Lookup(key)).ok()??)
        }
        Err(_) => {
            Some(json_text(String::from_utf8_lossy(json).as_bytes(), key)?.into_owned().into())
        }
    }
}
