//! Files that are not read as logs: those that plainly are none, and logs of other kinds.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::formats::{is_fetch_log, is_scope_log, sample, words};
use super::{LogFormat, LogOptions};

/// What a file in a folder of logs is instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NoLog {
    /// A document, checksum, program or setting, by its name or its first bytes.
    Document,
    /// One of the rule files of this run.
    RuleFile,
    /// A log of errors, statistics or decisions, whose fetches are in the main log.
    SideLog,
    /// A report, rows or a saved run of crawlsieve's own.
    OwnOutput,
    /// A sitemap index, which lists no pages.
    SitemapIndex,
    /// Text without addresses.
    NoUrls,
    /// A file or folder of a Heritrix job that is not the log that was asked for.
    RestOfJob,
    /// A log of fetches, where the scope log was asked for.
    FetchLog,
}

pub(super) const ZIP_ARCHIVE: &str = "this is a zip archive, or a workbook of a kind that is not read: unpack it, or save the sheet as CSV (a WACZ is read only from a file)";

const DOCUMENT_STEMS: [&str; 6] = ["changelog", "copying", "licence", "license", "notes", "readme"];
const DOCUMENT_ENDINGS: &[&str] = &[
    "conf",
    "crc",
    "cxml",
    "docx",
    "htm",
    "html",
    "ini",
    "jdb",
    "lck",
    "md",
    "md5",
    "properties",
    "ps1",
    "py",
    "sh",
    "sha1",
    "sha256",
    "sha512",
    "toml",
    "yaml",
    "yml",
];
const DOCUMENT_STARTS: [&[u8]; 5] = [b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x7fELF"];

/// What Heritrix and web servers write beside their logs of fetches. A rotated part adds to the name.
const SIDE_LOGS: &[&str] = &[
    "alerts.log",
    "error.log",
    "error_log",
    "frontier.recover",
    "heritrix_out.log",
    "job.log",
    "local-errors.log",
    "nonfatal-errors.log",
    "progress-statistics.log",
    "runtime-errors.log",
    "uri-errors.log",
];

/// What a file is, if its name or its start shows that it is no log of fetches.
pub(super) fn plainly_no_log(path: &Path, head: &[u8], options: &LogOptions) -> Option<NoLog> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_document = (DOCUMENT_STEMS.contains(&stem) && ["", "txt", "rst"].contains(&ending))
        || DOCUMENT_ENDINGS.contains(&ending)
        || stem.ends_with("sums")
        || name.ends_with("robots.txt")
        || is_of_farm(head)
        || DOCUMENT_STARTS.iter().any(|start| head.starts_with(start));
    let wants_scope_log = options.input == Some(LogFormat::ScopeLog);
    if is_report(head) || are_rows(head) {
        Some(NoLog::OwnOutput)
    } else if is_document {
        Some(NoLog::Document)
    } else if SIDE_LOGS.iter().any(|side| name.starts_with(side))
        || (is_scope_log(head) && !wants_scope_log)
    {
        Some(NoLog::SideLog)
    } else if wants_scope_log && is_fetch_log(head) {
        Some(NoLog::FetchLog)
    } else if head.trim_ascii_start().starts_with(b"<") && has(head, "<sitemapindex") {
        Some(NoLog::SitemapIndex)
    } else {
        None
    }
}

/// Whether a file in no known format has too few addresses to be a log that is damaged or needs an option.
pub(super) fn holds_no_urls(path: &Path, head: &[u8]) -> bool {
    let has_address = |line: &&[u8]| {
        let is_bare = |word: &[u8]| {
            word.contains(&b'.') && word.first().is_some_and(u8::is_ascii_alphanumeric)
        };
        let mut cells = line.split(|byte| b" \t,;|\"".contains(byte));
        has(line, "://")
            || (!line.contains(&b' ') && is_bare(line))
            || cells.any(|cell| {
                cell.starts_with(b"/") || cell.starts_with(br"\\") || cell.starts_with(b"www.")
            })
    };
    let lines = || {
        head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
    };
    let addresses = lines().filter(has_address).count();
    let is_prose = path.extension().is_none_or(|ending| ending == "txt");
    let is_damaged = head.contains(&0)
        || String::from_utf8_lossy(head).matches('\u{fffd}').count() > head.len() / 10;
    !is_damaged
        && name_of_other_log(head).is_none()
        && (addresses == 0 || (is_prose && 4 * addresses < lines().count()))
}

/// Whether it lists content sources or crawler impact rules, which are exported beside SharePoint's log.
fn is_of_farm(head: &[u8]) -> bool {
    sample(head).take(2).any(|line| has(line, "\"StartAddresses\"") || has(line, "\"HitRate\""))
}

fn has(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

fn is_report(head: &[u8]) -> bool {
    const STARTS: &[&str] = &[
        "crawlsieve saved run ",
        "Audit of ",
        "Change from ",
        "Re-crawl plan for ",
        "id,source,pattern,action,",
        "kind,old_rule,new_rule,",
        "kind,name,rule,urls,",
        "{\n  \"schema\": 1,",
        "error[shadowed]",
        "error[dead]",
        "warning[",
    ];
    let text = head.strip_prefix(b"## ").unwrap_or(head);
    let is_markup = text.starts_with(b"<!doctype html>") || text.starts_with(b"{\n  \"$schema\"");
    STARTS.iter().any(|start| text.starts_with(start.as_bytes()))
        || (is_markup && (has(text, "crawlsieve") || has(text, "--follow-only")))
}

/// The rows of `classify`. Named as a log, they are read as any table is.
fn are_rows(head: &[u8]) -> bool {
    let is_row = |line: &[u8]| {
        let cells: Vec<_> = line.splitn(3, |&byte| byte == b'\t').collect();
        matches!(
            cells[..],
            [b"include" | b"exclude" | b"follow-only" | b"unknown", [b'-' | b'0'..=b'9', ..], _]
        )
    };
    head.starts_with(b"verdict,rule,url\n")
        || head.starts_with(b"{\"verdict\":\"")
        || sample(head).next().is_some_and(is_row)
}

/// What a file is and what to do with it, if it is of a known kind that crawlsieve does not read.
pub(super) fn name_of_other_log(head: &[u8]) -> Option<&'static str> {
    let lines: Vec<_> = sample(head).collect();
    let first = lines.first().copied().unwrap_or_default();
    let any = |test: &dyn Fn(&[u8]) -> bool| lines.iter().any(|line| test(line));
    let is_ruler =
        |line: &[u8]| line.starts_with(b"---") && line.iter().all(|byte| b"- ".contains(byte));
    let is_listed = |line: &[u8]| {
        let names = [&b"FullUrl "[..], b"DisplayURL ", b"Url "];
        let rest = names.iter().find_map(|name| line.strip_prefix(*name));
        rest.is_some_and(|rest| rest.trim_ascii_start().starts_with(b": "))
    };
    Some(if head.starts_with(crate::text::ZIP_SIGNATURE) {
        ZIP_ARCHIVE
    } else if head.get(257..262) == Some(b"ustar") {
        "this is a tar archive: unpack it, and pass the folder"
    } else if is_report(head) {
        "this is a report or a saved run of crawlsieve's own, not a log"
    } else if any(&|line| line.ends_with(b"\tVersion: 7")) {
        "this is Nutch's multi-line dump: run readdb -dump with -format csv or -format json"
    } else if any(&|line| line.ends_with(b"\tInlinks:")) {
        "this is a dump of Nutch's link database, which lists links and not fetches: dump the crawl database with readdb -dump -format csv"
    } else if sample(head).nth(1).is_some_and(is_ruler)
        && !first.contains(&b',')
        && any(&|line| has(line, "://"))
        && sample(head)
            .nth(1)
            .is_some_and(|ruler| words(ruler).len() > 1 || ruler.len() == first.len())
        || any(&is_listed)
    {
        "this is a table or list printed by PowerShell, which cuts long URLs short: write it with Export-Csv -Encoding UTF8"
    } else {
        return None;
    })
}
