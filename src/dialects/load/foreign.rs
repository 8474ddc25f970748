//! Files that people pass as rules and that crawlsieve does not read, each by its true name.

use super::file::RuleFile;
use super::first_lines::FirstLines;
use crate::error::Error;
use crate::url::authority;

const EXPORT: &str = "export the rules with the script that `crawlsieve export-script` prints";

/// What even a dialect's own file name cannot outweigh.
pub(in crate::dialects) fn by_name_or_start(file: &RuleFile) -> Option<Error> {
    let start = if file.is_legacy {
        file.encode(file.text.get(..8).unwrap_or(&file.text))
    } else {
        file.text.bytes().take(8).collect()
    };
    let cause = if file.base_name().contains("automaton-urlfilter") {
        "Nutch's automaton filter matches whole URLs in another syntax, which crawlsieve does not read: restate the rules in a regex-urlfilter.txt"
    } else if start.starts_with(crate::text::ZIP_SIGNATURE) {
        "this is a zip archive, or a workbook of a kind that is not read: unpack the archive, or save the sheet as CSV"
    } else if file.text.starts_with("\u{1f}\u{2039}") {
        "this file is compressed with gzip: unpack it (if it is a log, the rules come first)"
    } else if file.text.contains('\0') && !file.base_name().contains("robots") {
        "this file is binary, or UTF-16 without a byte-order mark: save the rules as UTF-8"
    } else {
        return None;
    };
    Some(file.whole_error(cause))
}

pub(in crate::dialects) fn error(file: &RuleFile) -> Option<Error> {
    let lines = FirstLines::of(file);
    let cause = match lines.first().chars().next()? {
        '<' => markup(&file.text),
        '{' | '[' if lines.first().len() < 3 || lines.first().contains('"') => None,
        _ => powershell(&file.text, &lines).or_else(|| list(file, &lines)),
    };
    Some(file.whole_error(cause?))
}

fn markup(text: &str) -> Option<String> {
    let kinds = [
        (
            "<regex-normalize",
            "this holds the rules of Nutch's or StormCrawler's regex normaliser, which rewrite URLs and decide none: pass Nutch's conf folder, or urlfilters.json",
        ),
        ("<crawl-order", "this is the order.xml of Heritrix 1, which crawlsieve does not read"),
        ("<configuration", "this is a file of Nutch's settings: pass the conf folder"),
        ("<urlset", "this is a sitemap, which is read as a log: the rules come first"),
        ("<html", "this is a web page, not a rule file"),
        ("<HTML", "this is a web page, not a rule file"),
    ];
    kinds.iter().find(|(tag, _)| text.contains(tag)).map(|(_, cause)| (*cause).to_owned())
}

/// What SharePoint's administrators copy from their screens.
fn powershell(text: &str, lines: &FirstLines) -> Option<String> {
    let is_ruled = |line: &str| line.starts_with("---") && line.chars().all(|c| "- ".contains(c));
    let what = if text.contains("ClassId2e4f51ef") {
        "the output of Format-Table, which holds no rules"
    } else if lines.any(|line| line.to_lowercase().contains("include or exclude")) {
        "the table of crawl rules from Central Administration, without the tabs between its columns"
    } else if lines.any(is_ruled) && text.contains("clusionRule") {
        "a table printed by PowerShell, which cuts long paths short"
    } else {
        return None;
    };
    Some(format!("this is {what}: {EXPORT}"))
}

fn list(file: &RuleFile, lines: &FirstLines) -> Option<String> {
    // Lua escapes with `%`, where a URL would have two hex digits.
    let is_lua = |line: &str| {
        ["%.", "%-", "%?"].iter().any(|escape| line.contains(escape)) && !line.contains('\\')
    };
    let is_wildcard = |line: &str| {
        let line = line.strip_prefix("*:").map_or(line.to_owned(), |rest| format!("http:{rest}"));
        authority(line.as_bytes()).is_some()
            && line.match_indices('*').any(|(at, _)| !line[..at].ends_with(['.', ')', ']']))
    };
    let is_signed = lines.most(|line| line.starts_with(['+', '-']));
    Some(if file.text.contains("WildCardFilters=") {
        "this is an HTTrack project, whose filters crawlsieve does not read".to_owned()
    } else if matches!(file.text.trim(), "black" | "white") {
        "this is the `usage` file of a UT1 blocklist, which holds no rules: pass its folder"
            .to_owned()
    } else if is_signed {
        return None;
    } else if lines.any(is_lua) && !lines.any(|line| line.contains("\\.")) {
        "these look like Lua patterns, which crawlsieve does not read: restate them as regexes"
            .to_owned()
    } else if lines.most(is_wildcard) {
        format!(
            "these look like SharePoint's wildcard paths, without the column that says what each does: {EXPORT}. If they are addresses to keep out, add --dialect blocklist"
        )
    } else {
        return None;
    })
}
