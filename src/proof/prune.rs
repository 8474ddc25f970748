//! A rule file without the rules that can go.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Finding, Proof, compare, settle};
use crate::engine::Tuning;
use crate::error::Result;
use crate::panel::Panel;
use crate::rules::{RuleFile, RuleId, RuleOptions, Rules, without};

/// The file in its own format and encoding, proved equivalent, and the rules left out of it.
pub(crate) fn pruned(rules: &Rules, findings: &[Finding]) -> Result<(Vec<u8>, Vec<RuleId>)> {
    let file = RuleFile::open_any(&rules.path)?;
    let read = |file: &RuleFile, options: &RuleOptions| {
        Rules::read(file, &RuleOptions { dialect: Some(rules.book.dialect), ..options.clone() })
    };
    if file.path.is_dir() {
        return Err(
            file.whole_error("a folder cannot be pruned into one file: prune its files one by one")
        );
    } else if read(&file, &rules.options)?.book.fingerprint != rules.book.fingerprint {
        return Err(file.whole_error(
            "the file has changed since it was read, or is a pipe: pruning reads it again",
        ));
    }
    let mut cuts: BTreeMap<_, _> = extents(rules, findings, &file)
        .filter(|(.., can_go)| *can_go)
        .map(|(extent, id, _)| (extent.start, (extent, id)))
        .collect();
    // One line can serve several rules, and a robots.txt several crawlers: it stays if any needs it.
    extents(rules, findings, &file)
        .filter(|(.., can_go)| !can_go)
        .for_each(|(extent, ..)| _ = cuts.remove(&extent.start));
    let is_alike = |other: &Rules| {
        other.book.rules == rules.book.rules
            && other.options.content_source == rules.options.content_source
    };
    let mut others = Vec::new();
    for options in &rules.traits.other_readings {
        let other = read(&file, options)?;
        if other
            .written
            .iter()
            .filter_map(|written| written.extent.as_ref())
            .any(|extent| cuts.contains_key(&extent.start))
        {
            let findings = if is_alike(&other) {
                findings
            } else {
                &settle(&Panel::new(&[&other], Tuning::default()), &other)
            };
            extents(&other, findings, &file)
                .filter(|(.., can_go)| !can_go)
                .for_each(|(extent, ..)| _ = cuts.remove(&extent.start));
        }
        others.push(other);
    }
    for block in &rules.traits.blocks {
        block
            .first()
            .filter(|_| block.iter().all(|offset| cuts.contains_key(offset)))
            .map(|first| cuts.remove(first));
    }

    let bytes = file.encode(&without(
        &file,
        rules.book.dialect,
        cuts.values().map(|(extent, _)| extent.clone()),
    ));
    let shorter = RuleFile::new(&file.path, &bytes);
    for before in others.iter().filter(|other| !is_alike(other)).chain([rules]) {
        let after = read(&shorter, &before.options)?;
        if compare(&Panel::new(&[before, &after], Tuning::default()), [before, &after]).equivalent
            != Some(true)
            && !cuts.is_empty()
        {
            return Err(file
                .whole_error("cannot prove the pruned rules equivalent, so nothing was written"));
        }
    }
    let mut removed: Vec<_> = cuts.into_values().map(|(_, id)| id).collect();
    removed.sort_unstable();
    Ok((bytes, removed))
}

/// The text of each rule that could be cut from the file, and whether it can go.
fn extents<'a>(
    rules: &'a Rules,
    findings: &'a [Finding],
    file: &'a RuleFile,
) -> impl Iterator<Item = (Range<usize>, RuleId, bool)> {
    let in_file = rules
        .book
        .rules
        .iter()
        .zip(&rules.written)
        .zip(findings)
        .filter(|((rule, _), _)| rule.source.file == file.name);
    in_file.filter_map(|((rule, written), finding)| {
        Some((written.extent.clone()?, rule.id, finding.proof.is_some_and(Proof::can_go)))
    })
}
