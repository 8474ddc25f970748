//! Proofs and lints as SARIF 2.1.0, which code review tools show on the lines at fault.

use serde_json::{Value, json};

use super::diagnostics::{Severity, diagnostics};
use crate::jobs::Check;
use crate::lint::LINTS;
use crate::policy::Source;

const PROOFS: [(&str, &str); 5] = [
    ("kept", "A rule seems to change nothing, but cannot be deleted"),
    ("shadowed", "A rule matches URLs, but never decides one"),
    ("dead", "A rule matches no URL"),
    ("redundant", "Every outcome is the same without a rule"),
    ("undecided", "A rule could not be settled"),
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
