//! The file of a saved run: a line with the version, then JSON in one zstd frame with a checksum.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::Arc;

use super::diff::DiffFacts;
use super::output_file::OutputFile;
use super::run::{Job, Run};
use crate::dialects::RuleBook;
use crate::error::{Error, Result};
use crate::policy::{Decision, RuleId};
use crate::scan::Tally;

const MAGIC: &str = "crawlsieve saved run ";
const VERSION: &str = "2";
/// The most JSON that a saved run may expand to.
const MAX_BYTES: u64 = 4 << 30;

impl Run {
    /// Writes the run to a file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = OutputFile::create(path)?;
        self.write(&mut file)?;
        file.commit()
    }

    /// Writes the run in the format of [`Run::save`].
    pub fn write(&self, mut out: impl Write) -> Result<()> {
        let mut write = || -> io::Result<()> {
            writeln!(out, "{MAGIC}{VERSION}")?;
            let mut encoder = zstd::Encoder::new(&mut out, 3)?;
            encoder.include_checksum(true)?;
            let mut json = BufWriter::new(encoder);
            serde_json::to_writer(&mut json, self)?;
            json.into_inner()?.finish().map(drop)
        };
        write().map_err(Error::Output)
    }

    /// Opens a saved run.
    pub fn load(path: impl AsRef<Path>) -> Result<Run> {
        let path = path.as_ref();
        Run::read(&path.display().to_string(), File::open(path).map_err(Error::io(path))?)
    }

    /// Reads a saved run, which errors call `name`.
    pub fn read(name: &str, source: impl Read) -> Result<Run> {
        let mut source = BufReader::new(source);
        let mut first_line = Vec::new();
        source.by_ref().take(64).read_until(b'\n', &mut first_line).map_err(Error::io(name))?;
        let refuse = |cause: String| Error::invalid(name, None, cause);
        let version = first_line
            .strip_prefix(MAGIC.as_bytes())
            .map(|version| String::from_utf8_lossy(version.trim_ascii()));
        let is_first_version = match version.as_deref() {
            None => return Err(refuse("this is no saved run: make one with --save".to_owned())),
            Some("1") => true,
            Some(VERSION) => false,
            Some(version) => {
                return Err(refuse(format!(
                    "this saved run has version {version}: upgrade crawlsieve to read it"
                )));
            }
        };
        let json = BufReader::new(
            zstd::Decoder::with_buffer(source).map_err(Error::io(name))?.take(MAX_BYTES),
        );
        match serde_json::from_reader::<_, Run>(json) {
            Ok(mut run) if run.is_sound() => {
                if is_first_version {
                    run.migrate_from_first_version();
                }
                Ok(run)
            }
            Ok(_) => Err(refuse(
                "this saved run is damaged: it refers to rules that it lacks".to_owned(),
            )),
            Err(error) => Err(refuse(format!("this saved run is damaged: {error}"))),
        }
    }

    /// Whether every reference holds, so that no report can go out of bounds.
    fn is_sound(&self) -> bool {
        let has = |book: &RuleBook, id: RuleId| (1..=book.rules.len()).contains(&(id as usize));
        let fit_books = |decisions: &[Decision], books: &[Arc<RuleBook>]| {
            let fits = |(d, book): (&Decision, &Arc<RuleBook>)| {
                d.rule.is_none_or(|id| has(book, id)) && (d.settings as usize) < book.settings.len()
            };
            decisions.len() == books.len() && decisions.iter().zip(books).all(fits)
        };
        let fit = |decisions: &[Decision]| fit_books(decisions, &self.books);
        let is_sound_diff = |books: &[Arc<RuleBook>], facts: &DiffFacts, tally: &Tally| {
            tally.groups.keys().all(|decisions| fit_books(decisions, books))
                && facts.is_sound([&books[0], &books[1]], |decisions| fit_books(decisions, books))
        };
        let is_numbered = self
            .books
            .iter()
            .all(|book| (1..).zip(book.rules.rows()).all(|(id, rule)| rule.id == id));
        is_numbered
            && match (&self.job, &self.books[..]) {
                (Job::Audit { findings, tally, .. }, [book]) => {
                    let proved = findings.iter().flat_map(|all| all.proved.values());
                    let covers = proved.flat_map(|finding| &finding.covered_by).copied();
                    let has_each = findings.iter().all(|all| all.len() == book.rules.len());
                    let losses = tally
                        .losses
                        .keys()
                        .flat_map(|&(rule, winner)| [Some(rule), winner])
                        .flatten();
                    tally.groups.keys().all(|decisions| fit(decisions))
                        && has_each
                        && covers.chain(losses).all(|id| has(book, id))
                }
                (Job::Diff { facts, tally, others, .. }, [_, _]) => {
                    is_sound_diff(&self.books, facts, tally)
                        && others
                            .iter()
                            .all(|run| is_sound_diff(&run.books, &run.facts, &run.tally))
                }
                (Job::Plan { census, .. }, [_]) => {
                    census.is_sound() && census.decisions.iter().all(|&decision| fit(&[decision]))
                }
                _ => false,
            }
    }
}
