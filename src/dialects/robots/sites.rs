//! Which host a robots file is of, by its name.

use std::path::{Path, PathBuf};

use super::parse;
use crate::dialects::load::{Builder, RuleFile};
use crate::error::{Error, Result};
use crate::url::ascii_host;

/// Words that people add to a file's name to tell versions apart. Some are top-level domains too.
const VERSION_WORDS: [&str; 14] = [
    "bak", "current", "dev", "download", "final", "live", "new", "next", "now", "old", "orig",
    "prod", "save", "staging",
];

/// What is left of a name such as `example.org_robots.txt` or `robots-example.org.txt`.
fn bare_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".txt").unwrap_or(&name);
    let marks = ['.', '_', '-', ' '];
    let before = name.strip_suffix("robots").and_then(|rest| rest.strip_suffix(marks));
    let after = name.strip_prefix("robots").and_then(|rest| rest.strip_prefix(&marks[1..]));
    before.or(after).unwrap_or(name).to_owned()
}

/// Whether a name could be a host's, if only on an intranet.
fn is_host_name(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    name != "robots" && name.split('.').all(is_label)
}

/// Whether a name is plainly a host's.
fn is_public_host(name: &str) -> bool {
    let is_reserved =
        [".example", ".test", ".invalid", ".local"].iter().any(|ending| name.ends_with(ending));
    let is_public = psl::domain(name.as_bytes()).is_some_and(|domain| domain.suffix().is_known());
    is_host_name(name) && (is_reserved || is_public || name.parse::<std::net::Ipv4Addr>().is_ok())
}

/// The host of a lone file, if its name plainly has one.
pub(super) fn named_host(path: &Path) -> Option<String> {
    let name = bare_name(path);
    let name = match name.rsplit_once('.') {
        Some((rest, word)) if VERSION_WORDS.contains(&word) => rest,
        _ => &name,
    };
    (is_public_host(name) && !name.starts_with("robots")).then(|| ascii_host(name).into_owned())
}

/// The entries of a folder that are not hidden, in order, with `HOST/robots.txt` in place of `HOST`.
fn entries(folder: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut entries = Vec::new();
    for entry in folder.read_dir().map_err(Error::io(folder))? {
        let entry = entry.map_err(Error::io(folder))?;
        let path = entry.path();
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') {
            continue;
        } else if path.join("robots.txt").is_file() {
            entries.push((path.join("robots.txt"), name));
        } else {
            let name = bare_name(&path);
            entries.push((path, name));
        }
    }
    entries.sort();
    Ok(entries)
}

/// Whether some file of a folder is a robots.txt, by its name or by its lines.
pub(in crate::dialects) fn is_folder_of_them(folder: &Path) -> Result<bool> {
    let is_one = |path: &Path| {
        let is_named =
            path.file_name().is_some_and(|name| name.to_string_lossy().ends_with("robots.txt"));
        path.is_file()
            && (is_named || RuleFile::open(path).is_ok_and(|file| parse::looks_like(&file)))
    };
    Ok(entries(folder)?.iter().any(|(path, _)| is_one(path)))
}

/// Calls `add` with each robots file of a folder and its host.
pub(super) fn each_in_folder(
    folder: &Path,
    builder: &mut Builder,
    mut add: impl FnMut(&RuleFile, &str, &mut Builder) -> Result<()>,
) -> Result<()> {
    let mut hosts = foldhash::HashSet::default();
    for (path, name) in entries(folder)? {
        let file = path.is_file().then(|| RuleFile::open(&path)).transpose()?;
        // `README.md` would pass for a host in Moldova, so a name alone counts only before `.txt`.
        let is_named =
            is_public_host(&name) && path.extension().is_some_and(|ending| ending == "txt");
        let Some(file) = file.filter(|file| is_named || parse::looks_like(file)) else {
            builder.note(format!("{} is no robots file, and is not read", path.display()));
            continue;
        };
        let is_txt = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("txt"));
        let is_origin = name.starts_with("http_") || name.starts_with("https_");
        if !is_host_name(&name) || is_origin || !(is_txt || is_public_host(&name)) {
            let cause =
                "the name of this robots file does not tell its host: name it HOST.robots.txt";
            return Err(file.whole_error(cause));
        }
        let host = ascii_host(&name);
        if !hosts.insert(host.to_string()) {
            return Err(file.whole_error(format!("the folder has two files for {host}")));
        }
        add(&file, &host, builder)?;
    }
    if hosts.is_empty() {
        let cause = "a folder of rules must hold robots files named HOST.txt or HOST.robots.txt";
        return Err(Error::invalid(&folder.display().to_string(), None, cause));
    }
    Ok(())
}
