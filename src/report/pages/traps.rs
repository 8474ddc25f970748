//! The report on traps.

use super::{MOST_BARS, faults, finish, totals};
use crate::dialects::Dialect;
use crate::jobs::{Trap, Traps};
use crate::report::page::{Bar, Cell, Page, Row, Section};
use crate::report::units::{count, counted, duration};

/// It shows the `most` largest.
pub(in crate::report) fn page(found: &Traps, most: usize) -> Page {
    let traps = &found.traps;
    let searched = format!("{} that the rules let in", counted(found.searched, "record"));
    let answer = match traps.len() as u64 {
        0 if found.searched == 0 => {
            "The rules let in no URL of these logs, so there was nothing to search.".to_owned()
        }
        0 => format!("No trap was found among the {searched}."),
        all => format!(
            "Found {} with {}, among the {searched}. The largest costs its host {}.",
            counted(all, "trap"),
            counted(found.urls, "distinct URL"),
            duration(traps[0].seconds)
        ),
    };
    let summary = [
        Some(answer),
        (found.searched > 0 && !found.has_digests).then(|| "The logs have no digests, so duplicate content shows only where a parameter is known for it.".to_owned()),
        traps.iter().any(|trap| trap.estimated).then(|| "The counts of the largest traps are estimates from a sample.".to_owned()),
        Some(totals(&found.input)),
    ];
    let bars = traps.iter().take(MOST_BARS).map(|trap| Bar {
        label: format!("{} ({})", trap.host, <&str>::from(trap.kind)),
        value: trap.urls as f64,
        text: count(trap.urls),
        tones: ["exclude"; 2],
    });
    let place = match found.dialect {
        Dialect::Heritrix => {
            "Put it among the scope's rules, just before PrerequisiteAcceptDecideRule, and a normaliser among the rules of canonicalizationPolicy."
        }
        Dialect::Nutch | Dialect::NutchConf | Dialect::NutchFast => {
            "Put it above the rules that include, and a normaliser into regex-normalize.xml."
        }
        _ => "Where the first match wins, put it above the rules that include.",
    };
    let table = Section::table(
        "Traps",
        &["kind", "host", "URLs", "bytes", "time"],
        traps.iter().take(most).map(row),
    )
    .remark(format!("Each rule has been run on these logs. {place}"))
    .cut_from(traps.len(), most, "trap");
    let [first, last] = faults(&found.notes, &found.input);
    let mut page = Page {
        title: format!("Traps that get past {} ({})", found.file, found.dialect),
        summary: summary.into_iter().flatten().collect(),
        sections: first
            .into_iter()
            .chain([table.urgent(), Section::chart("URLs by trap", bars)])
            .chain(last)
            .collect(),
    };
    finish(&mut page, &found.input, &[]);
    page
}

fn row(trap: &Trap) -> Row {
    Row::new([
        Cell::words(<&str>::from(trap.kind)),
        Cell::code(&trap.host),
        Cell::count(trap.urls),
        Cell::bytes(trap.bytes),
        Cell::duration(trap.seconds),
    ])
    .with("evidence", [&trap.evidence])
    .with("sample", trap.samples.first())
    .with("normalise", &trap.normalizer)
    .with("rule", trap.rule.iter().flat_map(|rule| rule.lines()))
    .with("regex", trap.rule.is_none().then_some(&trap.regex))
    .with("also hits", [&trap.also_takes])
    .with("such as", trap.other_samples.iter().filter(|_| trap.rule.is_some()))
}
