//! A YAML value that knows where in its file it stands.

use std::ops::Range;

use saphyr::{LoadableYamlNode, MarkedYaml, Scalar, YamlData};

use crate::dialects::load::RuleFile;
use crate::error::{Error, Result};

/// The library takes some hundred bytes for each value. This is room for 100,000 seeds.
const MAX_BYTES: usize = 16 << 20;

pub(super) struct Document<'f> {
    file: &'f RuleFile,
    root: MarkedYaml<'f>,
    /// The byte at which each character starts, since the library counts characters. Empty if the two are the same.
    offsets: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'d> {
    document: &'d Document<'d>,
    value: &'d MarkedYaml<'d>,
}

impl<'f> Document<'f> {
    pub fn parse(file: &'f RuleFile) -> Result<Document<'f>> {
        if file.text.len() > MAX_BYTES {
            let most = MAX_BYTES >> 20;
            return Err(file.whole_error(format!(
                "a YAML file can hold at most {most} MiB: move the seeds to a seedFile"
            )));
        }
        let documents = MarkedYaml::load_from_str(&file.text).map_err(|error| {
            let cause = format!("this is not valid YAML: {}", error.info());
            Error::invalid(&file.name, Some(error.marker().line() as u64), cause)
        })?;
        let Ok([root]) = <[_; 1]>::try_from(documents) else {
            return Err(file.whole_error("this file must hold exactly one YAML document"));
        };
        let starts = file.text.char_indices().map(|(at, _)| at as u32);
        let offsets = if file.text.is_ascii() { Vec::new() } else { starts.collect() };
        Ok(Document { file, root, offsets })
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: self, value: &self.root }
    }
}

impl<'d> Node<'d> {
    pub fn span(self) -> Range<usize> {
        let Document { file, offsets, .. } = self.document;
        let byte = |character: usize| match offsets.get(character) {
            Some(&offset) => offset as usize,
            None if offsets.is_empty() => character.min(file.text.len()),
            None => file.text.len(),
        };
        byte(self.value.span.start.index())..byte(self.value.span.end.index())
    }

    pub fn offset(self) -> usize {
        self.span().start
    }

    pub fn error(self, cause: impl Into<String>) -> Error {
        self.document.file.error_at(self.offset(), cause)
    }

    /// The line, if the value is an item of a list and has that line to itself.
    pub fn own_line(self) -> Option<Range<usize>> {
        let file = self.document.file;
        let line = file.line_at(self.offset()).extent;
        let is_alone =
            file.text[line.start..self.offset()].trim() == "-" && self.span().end <= line.end;
        is_alone.then_some(line)
    }

    pub fn is_mapping(self) -> bool {
        matches!(self.value.data, YamlData::Mapping(_))
    }

    /// The keys and values of a mapping, and then those that `<<` merges into it.
    pub fn fields(self) -> Vec<(&'d str, Node<'d>)> {
        let YamlData::Mapping(mapping) = &self.value.data else { return Vec::new() };
        let all = mapping
            .iter()
            .filter_map(|(key, value)| Some((key.data.as_str()?, Node { value, ..self })));
        let (merged, own): (Vec<_>, Vec<_>) = all.partition(|(key, _)| *key == "<<");
        let merged =
            merged.into_iter().flat_map(|(_, sources)| sources.items()).flat_map(Node::fields);
        own.into_iter().chain(merged).collect()
    }

    /// The value of the first of these keys that a mapping has.
    pub fn get(self, keys: &[&str]) -> Option<Node<'d>> {
        self.fields().into_iter().find(|(key, _)| keys.contains(key)).map(|(_, value)| value)
    }

    /// The items of a list. Any other value is a list of one, unless it is empty.
    pub fn items(self) -> Vec<Node<'d>> {
        match &self.value.data {
            YamlData::Sequence(items) => items.iter().map(|value| Node { value, ..self }).collect(),
            _ if self.is_empty() => Vec::new(),
            _ => vec![self],
        }
    }

    pub fn is_empty(self) -> bool {
        matches!(self.value.data, YamlData::Value(Scalar::Null))
            || self.value.data.as_str() == Some("")
    }

    /// Whether it has no [items](Node::items).
    pub fn is_empty_list(self) -> bool {
        self.is_empty() || matches!(&self.value.data, YamlData::Sequence(items) if items.is_empty())
    }

    /// A scalar as JavaScript turns it into a string.
    pub fn text(self) -> Result<String> {
        match &self.value.data {
            YamlData::Value(Scalar::String(text)) => Ok(text.to_string()),
            YamlData::Value(Scalar::Integer(number)) => Ok(number.to_string()),
            YamlData::Value(Scalar::FloatingPoint(number)) => Ok(number.to_string()),
            YamlData::Value(Scalar::Boolean(flag)) => Ok(flag.to_string()),
            _ => Err(self.error("expected a text here: put it in quotes")),
        }
    }

    /// A number or a flag. `kind` says in words what is expected.
    pub fn parsed<T: std::str::FromStr>(self, kind: &str) -> Result<T> {
        let value = self.text().ok().and_then(|text| text.trim().parse().ok());
        value.ok_or_else(|| self.error(format!("expected {kind} here")))
    }
}
