//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// A file that takes the place of its path only when it is committed.
pub struct OutputFile {
    path: PathBuf,
    file: File,
    /// `None` for a device or a pipe, which cannot be replaced.
    draft: Option<TempPath>,
}

impl OutputFile {
    /// Starts a draft beside `path`, with the permissions of the file that it will replace.
    pub fn create(path: impl AsRef<Path>) -> Result<OutputFile> {
        let named = path.as_ref();
        let create = || {
            let old = named.metadata().ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Ok(OutputFile {
                    path: named.to_owned(),
                    file: File::options().write(true).open(named)?,
                    draft: None,
                });
            }
            // Through a link, so that the link stays one.
            let path = fs::canonicalize(named).unwrap_or_else(|_| named.to_owned());
            let folder = path
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty())
                .unwrap_or(Path::new("."));
            folder.metadata()?;
            let (file, draft) = tempfile::Builder::new()
                .prefix(".crawlsieve-")
                .make_in(folder, |draft| File::create_new(draft))?
                .into_parts();
            old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
            Ok(OutputFile { path, file, draft: Some(draft) })
        };
        create().map_err(Error::io(named))
    }

    /// Where the draft is, for a program that wants to remove it when it is interrupted.
    pub fn draft(&self) -> Option<&Path> {
        self.draft.as_deref()
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        drop(self.file);
        self.draft.map_or(Ok(()), |draft| {
            draft.persist(&self.path).map_err(|failure| Error::io(&self.path)(failure.error))
        })
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", self.path.display()))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
