//! A rule file's text, and errors that point into it.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::dialects::book::Source;
use crate::error::{Error, Result};
use crate::pattern::regex::{Flags, Flavor, SyntaxError};
use crate::pattern::{Expr, regex};
use crate::text::xml;
#[cfg(feature = "xlsx")]
use crate::text::{table, workbook};

const MAX_BYTES: u64 = 1 << 30;

/// The text of a rule file, decoded.
#[derive(Clone)]
pub struct RuleFile {
    pub(crate) path: PathBuf,
    pub(crate) name: Arc<str>,
    pub(crate) text: String,
    /// What the byte-order mark said, if there was one.
    pub(crate) marked: Option<&'static Encoding>,
    /// The file is not Unicode. Its text then has one character for each byte, so that nothing is lost.
    pub(crate) is_legacy: bool,
    /// The text is a sheet of a workbook, as CSV.
    pub(crate) is_workbook: bool,
    line_starts: Vec<u32>,
}

/// A line of a rule file.
#[derive(Clone)]
pub struct Line<'f> {
    /// Its text, without its line break.
    pub text: &'f str,
    /// Its bytes in the file's text, with the line break.
    pub extent: Range<usize>,
}

impl RuleFile {
    pub(crate) fn open(path: &Path) -> Result<RuleFile> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Error::io(path))?;
        RuleFile::within_limit(path, bytes)
    }

    pub(crate) fn within_limit(path: &Path, bytes: Vec<u8>) -> Result<RuleFile> {
        if bytes.len() as u64 > MAX_BYTES {
            let cause = format!("a rule file can hold at most {} MiB", MAX_BYTES >> 20);
            return Err(Error::invalid(&path.display().to_string(), None, cause));
        }
        #[cfg(feature = "xlsx")]
        if bytes.starts_with(crate::text::ZIP_SIGNATURE) {
            let names_rules =
                |name: &String| ["path", "includeorexclude"].contains(&&*table::squeezed(name));
            let has_rules = |text: &[u8]| {
                table::find_header(text, |names| names.iter().any(names_rules)).is_some()
            };
            let fault = |error: workbook::WorkbookError| {
                Error::invalid(&path.display().to_string(), None, error.to_string())
            };
            if let Some(sheet) = workbook::to_csv(&bytes, has_rules).map_err(fault)? {
                return Ok(RuleFile { is_workbook: true, ..RuleFile::of_text(path, sheet) });
            }
        }
        Ok(RuleFile::new(path, bytes))
    }

    /// A folder opens as a file without text.
    pub(crate) fn open_any(path: &Path) -> Result<RuleFile> {
        if path.is_dir() { Ok(RuleFile::new(path, Vec::new())) } else { RuleFile::open(path) }
    }

    pub(crate) fn new(path: &Path, bytes: Vec<u8>) -> RuleFile {
        let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        let as_unicode = match marked {
            Some(_) => Ok(UTF_8.decode(&bytes).0.into_owned()),
            None => String::from_utf8(bytes),
        };
        let is_legacy = as_unicode.is_err();
        let text =
            as_unicode.unwrap_or_else(|bytes| WINDOWS_1252.decode(bytes.as_bytes()).0.into_owned());
        RuleFile { marked, is_legacy, ..RuleFile::of_text(path, text) }
    }

    fn of_text(path: &Path, text: String) -> RuleFile {
        let breaks = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes())
            .filter(|&at| !text[at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect();
        RuleFile {
            path: path.to_owned(),
            name: path.display().to_string().into(),
            text,
            marked: None,
            is_legacy: false,
            is_workbook: false,
            line_starts,
        }
    }

    /// Another file, which is saved in the same way as this one, unless it is a workbook's sheet and is named as CSV.
    pub(crate) fn with_text(&self, path: &Path, text: String) -> RuleFile {
        let RuleFile { marked, is_legacy, .. } = *self;
        let is_workbook = self.is_workbook && path.extension().is_none_or(|ending| ending != "csv");
        RuleFile { marked, is_legacy, is_workbook, ..RuleFile::of_text(path, text) }
    }

    /// The file as it is saved.
    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        #[cfg(feature = "xlsx")]
        if self.is_workbook {
            return workbook::from_csv(&self.text)
                .map_err(|error| self.whole_error(error.to_string()));
        }
        Ok(self.encode(&self.text))
    }

    /// Other text in this file's encoding.
    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self.marked.map(Encoding::name) {
            Some("UTF-16LE") => units().flat_map(u16::to_le_bytes).collect(),
            Some("UTF-16BE") => units().flat_map(u16::to_be_bytes).collect(),
            Some(_) => ["\u{feff}", text].concat().into_bytes(),
            None => if self.is_legacy { WINDOWS_1252 } else { UTF_8 }.encode(text).0.into_owned(),
        }
    }

    /// The file's own name in lower case, without its folder.
    pub fn base_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Lines end at LF, CRLF or CR, as in Java.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        (0..self.line_starts.len())
            .map(|index| self.line(index))
            .filter(|line| !line.extent.is_empty())
    }

    /// The lines that are neither blank nor comments, trimmed.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &str> {
        let lines = self.lines().map(|line| line.text.trim());
        lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
    }

    fn line(&self, index: usize) -> Line<'_> {
        let end = self.line_starts.get(index + 1).map_or(self.text.len(), |&next| next as usize);
        let extent = self.line_starts[index] as usize..end;
        Line { text: self.text[extent.clone()].trim_end_matches(['\n', '\r']), extent }
    }

    pub(crate) fn line_at(&self, offset: usize) -> Line<'_> {
        self.line(self.line_index(offset))
    }

    /// Where the line at `offset` starts, and each line after it.
    pub(crate) fn line_starts_from(&self, offset: usize) -> &[u32] {
        &self.line_starts[self.line_index(offset)..]
    }

    fn line_index(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset) - 1
    }

    pub(crate) fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The number of the line at `offset`. That takes no search if it is the `likely` one.
    pub(super) fn line_number_near(&self, offset: usize, likely: usize) -> usize {
        match self.line_starts.get(likely - 1..=likely) {
            Some(&[start, end]) if (start as usize..end as usize).contains(&offset) => likely,
            _ => self.line_index(offset) + 1,
        }
    }

    /// Where a slice of the text starts.
    pub(crate) fn offset_of(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// The bytes that a slice of the text covers.
    pub(crate) fn span_of(&self, slice: &str) -> Range<usize> {
        self.offset_of(slice)..self.offset_of(slice) + slice.len()
    }

    pub(crate) fn source(&self, offset: usize) -> Source {
        Source { file: self.name.clone(), line: self.line_index(offset) as u64 + 1 }
    }

    /// The whole lines around `span` if nothing else is on them, or else `span` itself.
    pub(crate) fn widened(&self, span: Range<usize>) -> Range<usize> {
        let start = self.line(self.line_index(span.start)).extent.start;
        let end =
            self.line(self.line_index(span.end.max(span.start + 1) - 1)).extent.end.max(span.end);
        let alone = self.text[start..span.start].trim().is_empty()
            && self.text[span.end..end].trim().is_empty();
        if alone { start..end } else { span }
    }

    pub(crate) fn whole_error(&self, cause: impl Into<String>) -> Error {
        Error::invalid(&self.name, None, cause)
    }

    /// An error that names the line, but shows none of it: an export's line can hold secrets.
    pub fn error_at(&self, offset: usize, cause: impl Into<String>) -> Error {
        Error::invalid(&self.name, Some(self.source(offset).line), cause)
    }

    /// An error that shows the text in `span`, and nothing else of its line.
    pub(crate) fn error(&self, span: Range<usize>, cause: impl Into<String>) -> Error {
        let text = self.text[span.clone()].lines().next().unwrap_or_default();
        self.error_at(span.start, cause).showing(text, 0..text.len())
    }

    /// A fault in a pattern that stands at `offset`.
    pub(crate) fn pattern_error(&self, offset: usize, pattern: &str, error: SyntaxError) -> Error {
        self.error_at(offset, error.reason).showing(pattern, error.span)
    }

    /// Parses a regex that stands at `offset`.
    pub(crate) fn regex(
        &self,
        offset: usize,
        pattern: &str,
        flavor: Flavor,
        flags: Flags,
    ) -> Result<Expr> {
        regex::parse(pattern, flavor, flags)
            .map_err(|error| self.pattern_error(offset, pattern, error))
    }

    pub(crate) fn xml(&self) -> Result<roxmltree::Document<'_>> {
        xml::parse(&self.text)
            .map_err(|error| Error::invalid(&self.name, Some(error.line), error.to_string()))
    }

    pub(crate) fn json_error(&self, error: &serde_json::Error) -> Error {
        Error::invalid(
            &self.name,
            Some(error.line() as u64),
            format!("this is not valid JSON: {error}"),
        )
    }
}
