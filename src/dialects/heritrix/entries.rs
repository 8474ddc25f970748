//! The lines of a list of seeds or SURT prefixes, read as webarchive-commons' `RegexLineIterator` reads them.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::failure::Evaluated;
use super::view::{Text, View};
use crate::dialects::book::Source;
use crate::dialects::gap::Gap;
use crate::dialects::load::{Builder, RuleFile};

/// What a line holds besides blanks and a comment.
#[derive(Clone)]
pub(super) struct Entry {
    pub text: Arc<str>,
    pub file: Rc<RuleFile>,
    pub offset: usize,
}

impl Entry {
    pub fn source(&self) -> Source {
        self.file.source(self.offset)
    }

    /// Reports that Heritrix makes nothing of it.
    pub fn ignore(&self, builder: &mut Builder) {
        let fix = "write a URL, or a SURT prefix behind `+`";
        builder.skipped("ignored-line", self.source(), "this is no address", fix);
    }
}

/// The entries of the `ConfigString` or `ConfigFile` that a property holds.
pub(super) fn of_property(view: &View, name: &str, builder: &mut Builder) -> Evaluated<Vec<Entry>> {
    let (owner, name) = match view.inner(name) {
        Some(inner) if inner.get("value").is_some() => (inner, "value"),
        Some(inner) => (inner, "path"),
        None => (view.clone(), name),
    };
    let Some(Text { text, place, offset }) = owner.text(name, builder)? else {
        return Ok(Vec::new());
    };
    let is_users_own = builder.options.set.values().any(|value| *value == text);
    if ["surtsSource", "textSource"].contains(&name) && !is_users_own {
        let why = format!("{name} takes a bean, not plain text");
        builder.unloadable(
            place.source(),
            &why,
            "give it an org.archive.spring.ConfigFile with this path",
        );
    }
    if name == "value" || text.is_empty() {
        return Ok(of_text(&text, &place.file, offset, builder));
    }
    let setting = format!("{}.{name}", owner.path);
    let mut path = view.beans.folder.join(text.trim());
    if is_users_own && !path.exists() {
        path = text.into();
    } else if let Some(job) = view.beans.job_of_launch().filter(|_| !is_users_own) {
        // Heritrix copies each file into the launch's folder under its bare name.
        let copy = view.beans.folder.join(path.file_name().unwrap_or_default());
        path = if copy.is_file() { copy } else { job.join(text.trim()) };
    }
    if !path.exists() || path.is_dir() {
        return Err(Gap::File { path: path.display().to_string(), setting }.into());
    }
    Ok(of_file(&path, builder)?)
}

pub(super) fn of_file(path: &Path, builder: &mut Builder) -> crate::error::Result<Vec<Entry>> {
    let file = Rc::new(RuleFile::open(path)?);
    builder.reads(&file);
    Ok(of_text(&file.text, &file, 0, builder))
}

/// The entries of a text that starts at `start` in a file.
pub(super) fn of_text(
    text: &str,
    file: &Rc<RuleFile>,
    start: usize,
    builder: &mut Builder,
) -> Vec<Entry> {
    let offsets = file.line_starts_from(start);
    let mut entries = Vec::new();
    for (number, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
        let line = line.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == '\u{feff}');
        let (word, rest) = line.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((line, ""));
        if word.is_empty() || word.starts_with('#') {
            continue;
        }
        // The parser has changed line ends and entities, so lines are counted, not bytes.
        // An override can have many lines in one.
        let has_word = |offset: &usize| {
            file.text[*offset..].starts_with(word)
                || file.line_at(*offset).text.contains(word.split('&').next().unwrap_or(word))
        };
        let offset = offsets.get(number).map(|&at| at as usize).filter(has_word).unwrap_or(start);
        let is_alone = matches!(rest.trim_ascii_start().chars().next(), None | Some('#'));
        match if is_alone { Some(word) } else { word.rsplit_once('#').map(|(entry, _)| entry) } {
            Some(text) => entries.push(Entry { text: text.into(), file: file.clone(), offset }),
            None => {
                let message = "Heritrix drops a line with a second word";
                builder.skipped(
                    "ignored-line",
                    file.source(offset),
                    message,
                    "put `#` before a comment",
                );
            }
        }
    }
    entries
}
