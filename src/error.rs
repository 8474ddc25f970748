//! What can go wrong, said so that a user can mend it.

use std::ops::Range;
use std::path::Path;
use std::{fmt, io};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::url::{masked, masked_rule, masked_url};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened, read or written.
    #[error("{file}: {cause}")]
    Io {
        /// The file as the user named it.
        file: String,
        /// What the system or the decompressor said.
        cause: io::Error,
    },
    /// A rule file, log or saved run holds something that cannot be used.
    #[error("{0}")]
    Invalid(Box<Fault>),
    /// The options do not fit each other or the input.
    #[error("{}", masked(.0))]
    Usage(String),
    /// The scan was stopped by [`Progress::cancel`](crate::Progress::cancel).
    #[error("the scan was cancelled")]
    Cancelled,
    /// The results could not be written.
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

/// A place in a file, and what is wrong there.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fault {
    /// The file as the user named it.
    pub file: String,
    /// Counted from 1; `None` if the fault is with the whole file.
    pub line: Option<u64>,
    /// What is wrong, and what to do about it.
    pub cause: String,
    /// The text at fault, and the bytes of it to point at.
    excerpt: Option<(String, Range<usize>)>,
}

impl Error {
    pub(crate) fn io(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Error {
        move |cause| {
            // A URL that was given in place of a file may hold a secret.
            let file = masked_url(&path.as_ref().to_string_lossy()).into_owned();
            Error::Io { file, cause }
        }
    }

    pub(crate) fn invalid(file: &str, line: Option<u64>, cause: impl Into<String>) -> Error {
        Error::Invalid(Box::new(Fault {
            file: file.to_owned(),
            line,
            cause: masked(&cause.into()),
            excerpt: None,
        }))
    }

    /// Adds the rule at fault, with a caret under `span`.
    pub(crate) fn showing(mut self, text: &str, span: Range<usize>) -> Error {
        if let Error::Invalid(fault) = &mut self {
            let shown = masked_rule(text, true);
            let span = if shown == text && text.get(span.clone()).is_some() {
                span
            } else {
                0..shown.len()
            };
            fault.excerpt = Some((shown.into_owned(), span));
        }
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map_or(String::new(), |line| format!(":{line}"));
        let title = format!("{}{line}: {}", self.file, self.cause);
        let Some((text, span)) = &self.excerpt else { return f.write_str(&title) };
        let snippet = Snippet::source(text)
            .line_start(self.line.unwrap_or(1) as usize)
            .annotation(AnnotationKind::Primary.span(span.clone()));
        let report = [Level::ERROR.no_name().primary_title(&title).element(snippet)];
        f.write_str(&Renderer::plain().term_width(100).render(&report))
    }
}
