//! Files that are written whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

use crate::error::{Error, Result};
use crate::input::files_of;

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
        OutputFile::start(path.as_ref(), None)
    }

    /// The same for a copy of `source`, which at no time can be read by anyone who cannot read that.
    pub fn create_copy(path: impl AsRef<Path>, source: impl AsRef<Path>) -> Result<OutputFile> {
        let source = source.as_ref().metadata().map_err(Error::io(&source))?;
        OutputFile::start(path.as_ref(), Some(&source))
    }

    /// It is an error if writing to `path` would harm one of the files and folders that are `taken`.
    pub fn check_apart(path: &Path, taken: &[PathBuf]) -> Result<()> {
        let real = |path: &Path| {
            path.canonicalize()
                .ok()
                .or_else(|| Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?)))
        };
        let target = real(path).filter(|_| path.is_file() || !path.exists());
        let holds_target = |other: &&PathBuf| {
            target
                .as_ref()
                .zip(real(other))
                .is_some_and(|(target, other)| target.starts_with(other))
        };
        let by_link =
            || same_file_among(&path.is_file().then(|| Handle::from_path(path))?.ok()?, taken);
        if let Some(other) = taken.iter().find(holds_target).cloned().or_else(by_link) {
            let place = if other.is_dir() {
                format!("lies in {}, which is", other.display())
            } else {
                "is also".to_owned()
            };
            return Err(Error::Usage(format!(
                "the output {} {place} an input or another output: choose another path",
                path.display()
            )));
        }
        Ok(())
    }

    /// The same for standard output.
    pub fn check_stdout_apart(taken: &[PathBuf]) -> Result<()> {
        let other = Handle::stdout().ok().and_then(|stdout| same_file_among(&stdout, taken));
        let Some(other) = other else { return Ok(()) };
        let cause = "standard output goes to an input or another output";
        Err(Error::Usage(format!("{cause}, {}: choose another path", other.display())))
    }

    fn start(named: &Path, source: Option<&Metadata>) -> Result<OutputFile> {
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
            let folder = folder_of(&path);
            folder.metadata()?;
            let (file, draft) = tempfile::Builder::new()
                .prefix(".crawlsieve-")
                .make_in(folder, |draft| create_draft(draft, old.as_ref(), source))?
                .into_parts();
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

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The input that is the same file as `output` under any name, also in a folder or as standard input.
fn same_file_among(output: &Handle, taken: &[PathBuf]) -> Option<PathBuf> {
    let size = output.as_file().metadata().ok().filter(|about| about.is_file())?.len();
    let is_same = |path: &PathBuf| {
        if path.as_os_str() == "-" {
            return Handle::stdin().is_ok_and(|stdin| stdin == *output);
        }
        // Opening a named pipe would wait for its writer.
        path.metadata().is_ok_and(|about| about.is_file() && about.len() == size)
            && Handle::from_path(path).is_ok_and(|file| file == *output)
    };
    taken.iter().flat_map(|path| files_of(path)).find(is_same)
}

/// A new file that grants no more than the `old` one that it replaces, nor than its `source`.
#[cfg(unix)]
fn create_draft(
    path: &Path,
    old: Option<&Metadata>,
    source: Option<&Metadata>,
) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    let Some(model) = source.or(old) else { return File::create_new(path) };
    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    let mut mode = old.map_or(0o666, Metadata::mode) & (model.mode() | 0o200) & 0o777;
    // What the model grants to its group must not go to another.
    if fchown(&file, None, Some(model.gid())).is_err() {
        mode &= !0o070;
    }
    // A file system without permissions refuses this, and then there are none to keep.
    let _ = file.set_permissions(fs::Permissions::from_mode(mode));
    Ok(file)
}

/// Elsewhere a new file takes its access rights from its folder.
#[cfg(not(unix))]
fn create_draft(path: &Path, _: Option<&Metadata>, _: Option<&Metadata>) -> io::Result<File> {
    File::create_new(path)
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
