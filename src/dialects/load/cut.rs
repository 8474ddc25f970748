//! Takes rules out of a file's text, and leaves it well formed.

use std::ops::Range;

use super::file::RuleFile;

/// What must be mended where a rule is taken out.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::dialects) enum Cutting {
    /// Nothing.
    Lines,
    /// Its comma goes with it, and none may stay after the last value.
    Json,
    /// Its comma goes with it, and the comments within it stay.
    Toml,
}

impl Cutting {
    /// The text less the `cuts`, which are in order.
    pub fn apply(self, file: &RuleFile, cuts: &[Range<usize>]) -> String {
        let mut kept = String::new();
        let mut from = 0;
        for mut cut in cuts.iter().cloned() {
            let rest = file.text[cut.end..].trim_start();
            if self != Cutting::Lines
                && let Some(after) = rest.strip_prefix(',')
            {
                cut = file.widened(cut.start..file.offset_of(after));
            }
            kept.push_str(&file.text[from.min(cut.start)..cut.start]);
            if self == Cutting::Json && rest.starts_with(']') && kept.trim_end().ends_with(',') {
                kept.remove(kept.trim_end().len() - 1);
            }
            if self == Cutting::Toml {
                let lines = file.text[cut.clone()].split_inclusive('\n');
                kept.extend(lines.filter(|line| line.trim_start().starts_with('#')));
            }
            from = cut.end;
        }
        kept + &file.text[from..]
    }
}
