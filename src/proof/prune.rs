//! A rule file without the rules that can go.

use super::{Finding, Proof, compare};
use crate::engine::Tuning;
use crate::error::Result;
use crate::panel::Panel;
use crate::rules::{Dialect, RuleFile, RuleId, RuleOptions, Rules};

/// The file in its own format and encoding, proved equivalent, and the rules left out of it.
pub(crate) fn pruned(rules: &Rules, findings: &[Finding]) -> Result<(Vec<u8>, Vec<RuleId>)> {
    let file = RuleFile::open(rules.book.file.as_ref())?;
    let options = RuleOptions { dialect: Some(rules.book.dialect), ..rules.options.clone() };
    if Rules::read(&file, &options)?.book.fingerprint != rules.book.fingerprint {
        return Err(file.whole_error("the file has changed since it was read"));
    }
    let mut cuts = Vec::new();
    for ((rule, written), finding) in rules.book.rules.iter().zip(&rules.written).zip(findings) {
        if finding.proof.is_some_and(Proof::can_go) && rule.source.file == file.name {
            cuts.extend(written.extent.clone().map(|extent| (extent, rule.id)));
        }
    }
    cuts.sort_by_key(|(extent, _)| extent.start);
    let text = without(&file, rules.book.dialect, cuts.iter().map(|(extent, _)| extent.clone()));

    let bytes = file.encode(&text);
    let shorter = Rules::read(&RuleFile::new(&file.path, &bytes), &options)?;
    let is_equivalent = cuts.is_empty() || compare(&Panel::new(&[rules, &shorter], Tuning::default()), [rules, &shorter]).equivalent == Some(true);
    if !is_equivalent {
        return Err(file.whole_error("cannot prove the pruned rules equivalent, so nothing was written"));
    }
    let mut removed: Vec<_> = cuts.into_iter().map(|(_, id)| id).collect();
    removed.sort_unstable();
    Ok((bytes, removed))
}

fn without(file: &RuleFile, dialect: Dialect, cuts: impl Iterator<Item = std::ops::Range<usize>>) -> String {
    let has_commas = dialect == Dialect::Toml || file.text.trim_start().starts_with(['[', '{']);
    let (mut kept, mut from) = (String::new(), 0);
    for mut cut in cuts {
        let rest = file.text[cut.end..].trim_start();
        if has_commas && let Some(after) = rest.strip_prefix(',') {
            cut = file.widened(cut.start..file.offset_of(after));
        }
        kept.push_str(&file.text[from.min(cut.start)..cut.start]);
        // JSON allows no comma after its last value.
        if has_commas && dialect != Dialect::Toml && rest.starts_with(']') && kept.trim_end().ends_with(',') {
            kept.remove(kept.trim_end().len() - 1);
        }
        if dialect == Dialect::Toml {
            kept.extend(file.text[cut.clone()].split_inclusive('\n').filter(|line| line.trim_start().starts_with('#')));
        }
        from = cut.end;
    }
    kept + &file.text[from..]
}
