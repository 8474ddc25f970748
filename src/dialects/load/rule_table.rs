//! The rules of a set while it is read, a column for each field.

use std::ops::Range;
use std::sync::Arc;

use super::file::RuleFile;
use super::lint::Syntax;
use crate::dialects::book::{Rule, Source};
use crate::policy::{RuleId, Verdict};
use crate::store::{PerRule, Texts};

/// What reports show of each rule.
#[derive(Default)]
pub(super) struct RuleTable {
    texts: Texts,
    actions: Vec<Verdict>,
    lines: Vec<u32>,
    /// Each file's name after the place of its first rule. A file comes again if another was between.
    files: Vec<(usize, Arc<str>)>,
}

impl RuleTable {
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn text_bytes(&self) -> usize {
        self.texts.bytes()
    }

    /// Adds the rule that stands at `offset` in a file.
    pub fn push(&mut self, file: &RuleFile, offset: usize, text: &str, action: Verdict) -> RuleId {
        if self.files.last().is_none_or(|(_, name)| !Arc::ptr_eq(name, &file.name)) {
            self.files.push((self.len(), file.name.clone()));
        }
        let last_line = self.lines.last().map_or(0, |&line| line as usize);
        self.lines.push(file.line_number_near(offset, last_line + 1) as u32);
        self.actions.push(action);
        self.texts.push(text) as RuleId + 1
    }

    pub fn into_rows(self) -> PerRule<Rule> {
        PerRule::new(self.len(), move |index| {
            let file = self.files.partition_point(|(first, _)| *first <= index) - 1;
            Rule {
                id: index as RuleId + 1,
                source: Source { file: self.files[file].1.clone(), line: self.lines[index].into() },
                pattern: self.texts.get(index).to_owned(),
                action: self.actions[index],
            }
        })
    }
}

/// How each rule is written, for lints and for pruning.
#[derive(Default)]
pub(crate) struct Written {
    /// The rules whose syntax is not [`Syntax::Other`], by their place.
    syntaxes: Vec<(usize, Syntax)>,
    /// An empty one stands for none.
    extents: Vec<Range<u32>>,
}

impl Written {
    pub(super) fn push(&mut self, syntax: Syntax, extent: Option<Range<usize>>) {
        if !matches!(syntax, Syntax::Other) {
            self.syntaxes.push((self.extents.len(), syntax));
        }
        self.extents.push(extent.map_or(0..0, |extent| extent.start as u32..extent.end as u32));
    }

    pub fn syntax(&self, index: usize) -> &Syntax {
        let found = self.syntaxes.binary_search_by_key(&index, |(place, _)| *place);
        found.map_or(&Syntax::Other, |at| &self.syntaxes[at].1)
    }

    /// The bytes of the file's text to delete with a rule; `None` if it cannot go by itself.
    pub fn extent(&self, index: usize) -> Option<Range<usize>> {
        let Range { start, end } = self.extents[index];
        (start < end).then_some(start as usize..end as usize)
    }
}
