//! Where results go: standard output, or a file that is no input.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crawlsieve::{Error, Format, OutputFile, Report, Result};
use same_file::Handle;

use crate::signals;
use crate::values::Named;

/// Made before the work starts, so that a bad path or format is refused at once.
pub struct Destination(Option<OutputFile>);

impl Destination {
    /// `taken` are the files and folders that the command reads, or also writes.
    pub fn open(path: Option<&Path>, taken: &[PathBuf]) -> Result<Destination> {
        Destination::start(path, taken, |path| OutputFile::create(path))
    }

    /// The same for a copy of `source`, which must be no more readable than that.
    pub fn for_copy(path: &Path, source: &Path, taken: &[PathBuf]) -> Result<Destination> {
        Destination::start(Some(path), taken, |path| OutputFile::create_copy(path, source))
    }

    fn start(
        path: Option<&Path>,
        taken: &[PathBuf],
        create: impl Fn(&Path) -> Result<OutputFile>,
    ) -> Result<Destination> {
        let Some(path) = path.filter(|path| !is_stdout(path)) else {
            OutputFile::check_stdout_apart(taken)?;
            return Ok(Destination(None));
        };
        OutputFile::check_apart(path, taken)?;
        let file = create(path)?;
        file.draft().into_iter().for_each(signals::remove_on_signal);
        Ok(Destination(Some(file)))
    }

    pub fn for_report<R: Report + ?Sized>(
        format: Format,
        path: Option<&Path>,
        taken: &[PathBuf],
    ) -> Result<Destination> {
        if !R::FORMATS.contains(&format) {
            let names: Vec<_> = R::FORMATS.iter().map(|format| format.name()).collect();
            return Err(Error::Usage(format!(
                "--format for this command is one of {}",
                names.join(", ")
            )));
        }
        let ending = path.and_then(Path::extension).and_then(|ending| ending.to_str());
        let named =
            ending.and_then(|ending| Some((ending, Format::from_name(&ending.to_lowercase())?)));
        if let Some((name, _)) =
            named.filter(|&(_, named)| format == Format::Text && named != format)
        {
            crate::say("note", format!("the report is plain text; did you mean --format {name}?"));
        }
        Destination::open(path, taken)
    }

    pub fn is_terminal(&self) -> bool {
        self.0.is_none() && io::IsTerminal::is_terminal(&io::stdout())
    }

    pub fn write<T>(self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
        match self.0 {
            Some(mut file) => write(&mut file).and_then(|value| file.commit().map(|()| value)),
            None => write(&mut io::stdout())
                .and_then(|value| io::stdout().flush().map(|()| value).map_err(Error::Output)),
        }
    }

    /// A reader that stops early is no error, and must not hide a failed check.
    pub fn report<R: Report + ?Sized>(self, report: &R, format: Format) -> Result<()> {
        let colour = self.0.is_none()
            && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let written = match colour {
            true => report.write(format, true, &mut anstream::stdout()),
            false => self.write(|out| report.write(format, false, out)),
        };
        match written {
            Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }
}

/// `-`, or a name such as `/dev/stdout` for the file that standard output already goes to.
fn is_stdout(path: &Path) -> bool {
    let is_same = || Some(Handle::from_path(path).ok()? == Handle::stdout().ok()?);
    path == Path::new("-") || (path.is_file() && is_same() == Some(true))
}

/// Refuses an output beside the report if both would go to standard output.
pub fn check_apart(option: &str, path: Option<&Path>, report: Option<&Path>) -> Result<()> {
    if path.is_some_and(is_stdout) && report.is_none_or(is_stdout) {
        return Err(Error::Usage(format!(
            "{option} and the report would share standard output: add -o FILE"
        )));
    }
    Ok(())
}

/// Passes whole lines on to a terminal, with anything that would steer it spelt out.
pub struct Printable<W>(pub W);

impl<W: Write> Write for Printable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let cells = text.split_inclusive(['\n', '\t']).flat_map(|cell| {
            let (text, end) = cell.split_at(cell.trim_end_matches(['\n', '\t']).len());
            [crawlsieve::printable(text), end.into()]
        });
        self.0.write_all(cells.collect::<String>().as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
