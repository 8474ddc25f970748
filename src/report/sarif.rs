//! Proofs and lints as SARIF 2.1.0, which code review tools show on the lines at fault.

use serde_json::{Value, json};

use super::diagnostics::{Severity, diagnostics};
use crate::dialects::Source;
use crate::jobs::Check;

const PROOFS: [(&str, &str); 5] = [
    ("kept", "A rule seems to change nothing, but cannot be deleted"),
    ("shadowed", "A rule matches URLs, but never decides one"),
    ("dead", "A rule matches no URL"),
    ("redundant", "Every outcome is the same without a rule"),
    ("undecided", "A rule could not be settled"),
];

/// Every lint's name, with what it finds.
const LINTS: &[(&str, &str)] = &[
    ("folder-without-star", "A SharePoint rule names a folder, but not what is in it"),
    ("backslash-is-separator", "A SharePoint regex uses a backslash as an escape"),
    ("operator-in-scheme", "A SharePoint regex has an operator in its scheme"),
    ("missing-scheme", "A SharePoint rule has no scheme, so it covers http:// alone"),
    ("literal-anchor", "A SharePoint regex starts with ^ or ends with $"),
    ("regex-as-wildcard", "A SharePoint rule looks like a regex, and the regex box is off"),
    ("wildcard-as-regex", "A SharePoint rule looks like a wildcard, and the regex box is on"),
    ("lost-letter", "A SharePoint rule has a ? where an export in ASCII has lost a letter"),
    ("crawled-as-http", "Content that is crawled as HTTP is stored without its permissions"),
    ("raw-space", "A rule has a space, where addresses have %20"),
    ("joined-lines", "Two lines of a robots.txt have run together"),
    ("path-without-slash", "A pattern in a robots.txt does not start like a path"),
    ("no-web-address", "A regex must match the whole URL, and no web address starts like it"),
    ("hidden-shadow", "A rule loses the addresses that it was written for"),
    ("anchor-on-last-alternative", "A $ belongs to the last alternative alone"),
    ("xml-entity", "An XML entity is taken as it stands"),
    ("polynomial-backtracking", "A long row of loops can stall the crawler"),
    ("cut-off-include", "An include lies below an address that is excluded"),
    ("start-excluded", "A start address is excluded"),
    ("query-in-site-rule", "A per-site rule looks for a query, which it never sees"),
    ("capital-in-site-rule", "A per-site rule looks for a capital letter, which it never sees"),
    ("logins-disagree", "Start URLs of one host have different logins"),
    ("indented-rule", "An indented rule is a comment to the crawler"),
    ("trailing-space", "Spaces or a comment after a pattern are part of it"),
    ("unescaped-question-mark", "A ? that is meant as the start of a query is a quantifier"),
    ("open-ended-host", "A host pattern also matches longer hosts"),
    ("exponential-backtracking", "A pattern can hang the crawler"),
    ("disabled-rule", "A rule is switched off"),
    ("ignored-line", "The crawler passes over a line"),
    ("replaced-list", "A seed's list replaces the one at the top level"),
    ("include-only-widens", "An include beside a scope type cannot narrow it"),
    ("removed-parameter", "A rule looks for a parameter that the crawler removes first"),
    ("unloadable", "Heritrix cannot load the job"),
    ("unused-bean", "A bean or sheet is set up and never used"),
    ("missing-sheet", "An association names a sheet that does not exist"),
    ("regex-on-own-line", "The line breaks around a regex are part of it"),
    ("needs-fragment", "A rule needs a fragment, which the crawler drops"),
    ("blocks-whole-host", "An address without its final slash blocks its whole host"),
    ("asked-before-fetch", "A rule in the scope reads what only the fetch can tell"),
];

pub(super) fn log(check: &Check) -> Value {
    let kinds: Vec<_> = PROOFS
        .iter()
        .chain(LINTS)
        .map(|(id, text)| json!({ "id": id, "shortDescription": { "text": text } }))
        .collect();
    let results = diagnostics(check).into_iter().map(|diagnostic| {
        let extras = [diagnostic.example.map(|url| format!("Example: {url}")), diagnostic.fix.map(|fix| format!("Fix: {fix}"))];
        let lines: Vec<_> = [diagnostic.message].into_iter().chain(extras.into_iter().flatten()).collect();
        let related = diagnostic.related.iter().map(|rule| json!({ "id": rule.id, "physicalLocation": place(&rule.source), "message": message(&rule.pattern) }));
        json!({
            "ruleId": diagnostic.code,
            "level": match diagnostic.severity { Severity::Error => "error", Severity::Warning => "warning", Severity::Note => "note" },
            "message": message(&lines.join("\n")),
            "locations": [{ "physicalLocation": place(diagnostic.source) }],
            "relatedLocations": related.collect::<Vec<_>>(),
        })
    });
    let notes: Vec<_> = check
        .notes
        .iter()
        .map(|note| json!({ "level": "warning", "message": message(note) }))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "crawlsieve", "version": env!("CARGO_PKG_VERSION"), "rules": kinds } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notes }],
            "results": results.collect::<Vec<_>>(),
        }],
    })
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}") })
}

fn place(source: &Source) -> Value {
    let relative = || {
        let parts = source
            .file
            .split(['/', '\\'])
            .map(|part| url::form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>());
        parts.collect::<Vec<_>>().join("/").replace('+', "%20")
    };
    let uri = url::Url::from_file_path(&*source.file).map_or_else(|()| relative(), String::from);
    json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": source.line } })
}
