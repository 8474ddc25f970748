//! A report's main table for a spreadsheet, with the names and plain numbers of the JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::jobs::{Outcome, Traps};
use crate::policy::Verdict;
use crate::text::escape::csv_cell;

pub(super) fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    match outcome {
        Outcome::Audit(audit) if let Some(grouping) = &audit.grouping => {
            let rows = grouping.groups.iter().map(|group| {
                let mut row = serde_json::json!(group);
                Verdict::ALL
                    .into_iter()
                    .for_each(|verdict| row[verdict.name()] = group.verdicts.get(verdict).into());
                row
            });
            table("key urls bytes include follow-only exclude unknown", rows, out)
        }
        Outcome::Audit(audit) => table(
            "id source pattern action wins matches bytes last_hit traffic proof covered_by example samples sole",
            audit.rules.rows(),
            out,
        ),
        Outcome::Diff(diff) => {
            let others =
                diff.other_audiences.iter().map(|other| (other.audience.to_string(), &other.diff));
            let rows = [(String::new(), &**diff)].into_iter().chain(others).flat_map(
                |(audience, diff)| {
                    diff.changes.iter().chain(&diff.reassigned).map(move |found| {
                        let mut row = serde_json::json!(found);
                        row["audience"] = audience.clone().into();
                        row
                    })
                },
            );
            table(
                "kind old_rule new_rule old_verdict new_verdict old_pattern new_pattern urls bytes host_count example samples audience",
                rows,
                out,
            )
        }
        Outcome::Plan(plan) => {
            let total = serde_json::json!({ "kind": "total", "name": plan.limit, "urls": plan.urls, "bytes": plan.bytes, "seconds": plan.seconds });
            let hosts = plan.slowest_hosts.iter().map(|host| labelled("host", &host.host, host));
            let shapes = plan
                .shapes
                .iter()
                .map(|shape| labelled("shape", &format!("{}{}", shape.host, shape.shape), shape));
            let savings = plan.savings.iter().map(|saving| {
                labelled(
                    "saving",
                    saving.pattern.as_deref().unwrap_or(saving.cause.words()),
                    saving,
                )
            });
            table(
                "kind name rule urls bytes seconds candidate",
                [total].into_iter().chain(hosts).chain(shapes).chain(savings),
                out,
            )
        }
    }
}

pub(super) fn write_traps(found: &Traps, out: &mut dyn Write) -> io::Result<()> {
    table(
        "kind host urls bytes seconds evidence rule regex normalizer taken others_taken pages_lost also_takes samples",
        &found.traps,
        out,
    )
}

fn labelled(kind: &str, name: &str, row: &impl Serialize) -> Value {
    let mut row = serde_json::json!(row);
    row["kind"] = kind.into();
    row["name"] = name.into();
    row
}

fn table(
    columns: &str,
    rows: impl IntoIterator<Item = impl Serialize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "{}", columns.replace(' ', ","))?;
    for row in rows {
        let row = serde_json::to_value(row)?;
        let mut line = Vec::new();
        for column in columns.split(' ') {
            csv_cell(crate::text::escape::printable(&text(&row[column])).as_bytes(), &mut line);
            line.push(b',');
        }
        line.pop();
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}
