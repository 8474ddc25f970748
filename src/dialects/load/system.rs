//! The seam for a rule system: all that the program needs from a dialect.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::builder::Builder;
use super::cut::Cutting;
use super::file::RuleFile;
use super::politeness::Politeness;
use crate::error::Result;

/// The reader of one [`Dialect`](crate::Dialect). Only [`load`](Self::load) must be written.
///
/// What can differ between the files of a chain belongs to each stage, and is told to the
/// [`Builder`]: the meaning of the rules' order, the normaliser, the lints, and how a rule is written.
pub trait RuleSystem: Sync {
    /// Adds the rules of a file, and closes each stage with [`Builder::end_stage`].
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()>;

    /// Whether the file shows this kind of evidence of being the system's own.
    ///
    /// A wrong guess can reverse every verdict, so a file that another system could have written shows none.
    fn recognises(&self, _file: &RuleFile, _by: Evidence) -> bool {
        false
    }

    /// Whether a folder can stand in place of a file.
    fn reads_folders(&self) -> bool {
        false
    }

    /// The file that a folder stands for, if the folder is one of the system's own.
    fn file_in(&self, _folder: &Path) -> Option<PathBuf> {
        None
    }

    /// Whose defaults a plan assumes for the wait between fetches.
    fn politeness(&self) -> Option<Politeness> {
        None
    }

    /// The file's text less some rules, which are given by their bytes and in order.
    fn without(&self, file: &RuleFile, cuts: &[Range<usize>]) -> String {
        let is_json = file.text.trim_start().starts_with(['[', '{']);
        if is_json { Cutting::Json } else { Cutting::Lines }.apply(file, cuts)
    }
}

/// What a file can show of its dialect, the strongest first. The first system with the strongest reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// Its start could be of nothing else, whatever it is called.
    Signature,
    /// It has the name that the crawler gives it.
    Name,
    /// It has the system's own keywords.
    Keywords,
    /// It names the system's columns or properties, which can be common words.
    Columns,
    /// Its lines have the system's form, and it is none of the files that are known and not read.
    Lines,
    /// Something around it tells, such as its folder, and its lines could not mean another system.
    Context,
}
