//! What a loader has to say about a file: notes for every report, and lints for `check`.

use super::builder::Builder;
use super::lint::Remark;
use crate::dialects::book::{Lint, Source};
use crate::dialects::gap::{Field, Gap};
use crate::policy::Decision;
use crate::url::masked;

/// Beyond so many lints, a note on each would drown a report.
const MOST_NOTES: usize = 20;

impl Builder<'_> {
    pub(in crate::dialects) fn note(&mut self, note: impl AsRef<str>) {
        self.notes.insert(masked(note.as_ref()));
    }

    /// Reports a likely mistake that is no one rule's. False if it has been reported before.
    pub(in crate::dialects) fn lint(
        &mut self,
        code: &str,
        source: Source,
        message: &str,
        fix: &str,
    ) -> bool {
        let message = masked(message);
        let is_new = self.reported.insert((source.clone(), message.clone()));
        if is_new {
            let (code, fix) = (code.to_owned(), fix.to_owned());
            self.lints.push(Lint { code, rule: None, source, message, fix, example: None });
        }
        is_new
    }

    /// Reports a likely mistake in the rule that makes a decision.
    pub(in crate::dialects) fn remark(
        &mut self,
        decision: Decision,
        source: Source,
        remark: Remark,
    ) {
        self.lints.push(remark.into_lint(decision.rule, source));
    }

    /// Reports a line that the crawler passes over, as a lint and in every report.
    pub(in crate::dialects) fn skipped(
        &mut self,
        code: &str,
        source: Source,
        message: &str,
        fix: &str,
    ) {
        let note = masked(&format!("{source}: {message}"));
        if !self.lint(code, source, message, fix) {
            return;
        }
        if self.notes_of_lints.len() < MOST_NOTES {
            self.notes_of_lints.push(self.notes.insert_full(note).0);
        } else {
            self.note("more lines are passed over: `check` lists them all");
        }
    }

    /// Reports a fault for which Heritrix refuses the job. It is read on, as far as its meaning is plain.
    pub(in crate::dialects) fn unloadable(&mut self, source: Source, why: &str, fix: &str) {
        self.skipped(
            Lint::UNLOADABLE,
            source,
            &format!("Heritrix cannot load this job: {why}"),
            fix,
        );
    }

    /// Says why a rule can give `unknown`.
    pub(in crate::dialects) fn may_be_unknown(&mut self, decision: Decision, gap: &Gap) {
        if !matches!(gap, Gap::Field(Field::HopPath | Field::Depth))
            || self.options.hop_path.is_none()
        {
            self.gaps.entry(gap.clone()).or_default().extend(decision.rule);
        }
    }
}
