//! Takes rules out of a file's text, and leaves it well formed.

use std::ops::Range;

use super::{Dialect, RuleFile};

/// The text less the `cuts`, which are in order. Comments within them stay, and commas are mended.
pub(crate) fn without(
    file: &RuleFile,
    dialect: Dialect,
    cuts: impl Iterator<Item = Range<usize>>,
) -> String {
    let has_commas = dialect == Dialect::Toml || file.text.trim_start().starts_with(['[', '{']);
    let (mut kept, mut from) = (String::new(), 0);
    for mut cut in cuts {
        let rest = file.text[cut.end..].trim_start();
        if has_commas && let Some(after) = rest.strip_prefix(',') {
            cut = file.widened(cut.start..file.offset_of(after));
        }
        kept.push_str(&file.text[from.min(cut.start)..cut.start]);
        // JSON allows no comma after its last value.
        if has_commas
            && dialect != Dialect::Toml
            && rest.starts_with(']')
            && kept.trim_end().ends_with(',')
        {
            kept.remove(kept.trim_end().len() - 1);
        }
        if dialect == Dialect::Toml {
            kept.extend(
                file.text[cut.clone()]
                    .split_inclusive('\n')
                    .filter(|line| line.trim_start().starts_with('#')),
            );
        }
        from = cut.end;
    }
    kept + &file.text[from..]
}
