//! A chain of rule files of any dialect, where the strictest verdict wins.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use crate::dialects::load::{Builder, RuleFile};
use crate::dialects::name::Dialect;
use crate::error::{Error, Result};

/// How many chains may lead to a file. It also ends a chain that holds itself.
const MAX_DEPTH: usize = 8;
const MAX_STAGES: usize = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Chain {
    chain: Spanned<Vec<Spanned<Link>>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a file name, or { file = \"...\", dialect = \"...\" } with a known dialect"
)]
enum Link {
    Named(PathBuf),
    Described { file: PathBuf, dialect: Option<Dialect> },
}

pub(super) fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    let Chain { chain } = super::parse(file)?;
    if chain.get_ref().is_empty() {
        return Err(file.error(chain.span(), "a chain needs at least one file"));
    }
    builder.depth += 1;
    for link in chain.get_ref() {
        if builder.depth > MAX_DEPTH || builder.stage_count() >= MAX_STAGES {
            let cause = format!(
                "chains can nest {MAX_DEPTH} deep and hold {MAX_STAGES} files: does this one hold itself?"
            );
            return Err(file.error(link.span(), cause));
        }
        let (path, dialect) = match link.get_ref() {
            Link::Named(path) => (path, None),
            Link::Described { file, dialect } => (file, *dialect),
        };
        let path = file.path.parent().unwrap_or(Path::new("")).join(path);
        let linked = RuleFile::open_any(&path)
            .map_err(|error: Error| file.error(link.span(), error.to_string()))?;
        builder.include(&linked, dialect)?;
    }
    builder.depth -= 1;
    Ok(())
}
