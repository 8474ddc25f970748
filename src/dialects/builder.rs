//! What every loader writes its rules into.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use xxhash_rust::xxh3::Xxh3;

use super::{Block, Dialect, Order, RuleFile, RuleOptions, Rules, Syntax, Traits, Written};
use crate::error::Result;
use crate::pattern::regex::{self, Flags, Flavor};
use crate::pattern::{Backtracker, Expr, Pattern, PatternId, View};
use crate::policy::{
    Cause, Clause, Condition, Decision, Fact, Lint, Policy, Rule, RuleBook, RuleId, Settings,
    Source, Verdict,
};
use crate::url::{RuleSecrets, masked};

const MAX_RULES: usize = 5_000_000;
/// The most automaton states for all of a rule set's patterns.
const MAX_TOTAL_SIZE: usize = 100_000_000;
/// How many of them may come from counts such as `{1000}`, by which a small file could fill the memory.
const MAX_REPEATED_SIZE: usize = 2_000_000;

pub(super) struct Builder<'o> {
    pub options: &'o RuleOptions,
    pub traits: Traits,
    /// The view that new patterns read.
    pub view: Option<&'static View>,
    /// What the order of the rules means in the present stage.
    pub order: Order,
    /// How many chains lead to the file being read.
    pub depth: usize,
    pub secrets: RuleSecrets,
    rules: Vec<Rule>,
    written: Vec<Written>,
    patterns: IndexSet<Pattern, FixedState>,
    size: usize,
    repeated_size: usize,
    facts: Vec<(PatternId, Arc<Fact>)>,
    clauses: Vec<Clause>,
    stages: Vec<Range<usize>>,
    settings: IndexSet<Settings>,
    notes: IndexSet<String>,
    lints: Vec<Lint>,
    /// Of the options and of every file read.
    digest: Xxh3,
    files: Vec<PathBuf>,
}

/// A rule before it has an id.
pub(super) struct Draft<'t> {
    /// Where in the file it stands.
    pub offset: usize,
    pub text: &'t str,
    pub action: Verdict,
    pub syntax: Syntax,
    pub extent: Option<Range<usize>>,
}

impl<'o> Builder<'o> {
    pub fn new(options: &'o RuleOptions) -> Builder<'o> {
        let mut digest = Xxh3::new();
        digest.update(options.essence().as_bytes());
        Builder {
            digest,
            files: Vec::new(),
            options,
            traits: Traits::default(),
            view: None,
            order: Order::default(),
            depth: 0,
            secrets: RuleSecrets::default(),
            rules: Vec::new(),
            written: Vec::new(),
            patterns: IndexSet::default(),
            size: 0,
            repeated_size: 0,
            facts: Vec::new(),
            clauses: Vec::new(),
            stages: Vec::new(),
            settings: IndexSet::from([Settings::default()]),
            notes: IndexSet::new(),
            lints: Vec::new(),
        }
    }

    /// Makes a file part of the rule set's fingerprint, whatever its encoding and line ends.
    pub fn reads(&mut self, file: &RuleFile) {
        self.files.push(file.path.clone());
        for line in file.lines() {
            self.digest.update(line.text.as_bytes());
            self.digest.update(b"\n");
        }
    }

    /// Makes something else that the rules' meaning rests on part of the fingerprint.
    pub fn depends_on(&mut self, text: &str) {
        self.digest.update(text.as_bytes());
    }

    pub fn files_read(&self) -> usize {
        self.files.len()
    }

    /// Gives a rule the next id, and returns the decision that it makes.
    pub fn rule(&mut self, file: &RuleFile, draft: Draft) -> Result<Decision> {
        if self.rules.len() == MAX_RULES || self.size > MAX_TOTAL_SIZE {
            let cause = format!(
                "a rule set can hold at most {MAX_RULES} rules and {MAX_TOTAL_SIZE} characters of patterns"
            );
            return Err(file.error_at(draft.offset, cause));
        }
        if self.repeated_size > MAX_REPEATED_SIZE {
            let cause = format!(
                "written out, the counts and backreferences of these rules pass the limit of {MAX_REPEATED_SIZE} characters"
            );
            return Err(file.error_at(draft.offset, cause));
        }
        if file.is_legacy && !draft.text.is_ascii() {
            return Err(
                file.error_at(draft.offset, "this rule is not in UTF-8: save the file as UTF-8")
            );
        }
        let id = self.rules.len() as RuleId + 1;
        let is_regex = matches!(draft.syntax, Syntax::Regex(..) | Syntax::Delimited(_));
        let pattern = self.secrets.mask_rule(draft.text, is_regex);
        self.rules.push(Rule {
            id,
            source: file.source(draft.offset),
            pattern,
            action: draft.action,
        });
        self.written.push(Written { syntax: draft.syntax, extent: draft.extent });
        Ok(Decision::by_rule(id, draft.action))
    }

    /// The condition that a search succeeds. Equal searches share one pattern.
    pub fn matches(&mut self, search: &Expr) -> Condition {
        let expr = search.tidied();
        let (pattern, is_new) = self.patterns.insert_full(Pattern { expr, view: self.view });
        if is_new {
            let expr = &self.patterns[pattern].expr;
            let mut once = 0;
            expr.walk(&mut |node| once += if node.children().is_empty() { node.size() } else { 1 });
            let size = regex::written_out(expr, expr);
            self.size += size;
            self.repeated_size += size.saturating_sub(once);
        }
        Condition { pattern: pattern as PatternId, wanted: true }
    }

    /// The condition that a search built into a dialect succeeds.
    pub fn finds(&mut self, pattern: &str) -> Condition {
        self.matches(&regex::fragment(pattern))
    }

    /// The condition that a search succeeds in Heritrix's hop path.
    pub fn hop_path(&mut self, search: Expr) -> Condition {
        let search = search.tidied();
        if self.options.hop_path.is_none() {
            self.note("some rules read the hop path, which only crawl.log has: for other input, give one with --hop-path");
        }
        self.fact(&format!("{search:?}"), || {
            Fact::HopPath(search.clone(), Backtracker::new(&search))
        })
    }

    /// A condition that nothing at hand can settle. Equal names stand for the same one.
    pub fn unknowable(&mut self, name: &str) -> Condition {
        self.fact(name, || Fact::Unknowable)
    }

    /// A fact's pattern is its name behind a control character, which no URL can match.
    fn fact(&mut self, name: &str, fact: impl FnOnce() -> Fact) -> Condition {
        let (pattern, is_new) = self
            .patterns
            .insert_full(Pattern { expr: Expr::text(&format!("\0{name}")), view: self.view });
        self.facts.extend(is_new.then(|| (pattern as PatternId, Arc::new(fact()))));
        Condition { pattern: pattern as PatternId, wanted: true }
    }

    pub fn settings(&mut self, settings: Settings) -> u32 {
        self.settings.insert_full(settings).0 as u32
    }

    /// Appends a clause to the present stage.
    pub fn clause(&mut self, conditions: impl IntoIterator<Item = Condition>, decision: Decision) {
        self.clauses.push(Clause { conditions: conditions.into_iter().collect(), decision });
    }

    /// Closes the present stage with the verdict for URLs that no clause took.
    pub fn end_stage(&mut self, default: Verdict) {
        self.clause([], Decision::built_in(default, Cause::Default));
        self.traits.orders.push(std::mem::take(&mut self.order));
        self.stages.push(self.stages.last().map_or(0, |stage| stage.end)..self.clauses.len());
    }

    /// Says why a rule gets no clause.
    pub fn never_applies(&mut self, decision: Decision, reason: &str) {
        self.traits.never_applied.extend(decision.rule.map(|id| (id, reason.to_owned())));
    }

    /// Says that deleting all of these rules would change the meaning of the file, and why.
    pub fn keep_one_of(&mut self, rules: Vec<RuleId>, reason: &'static str) {
        if !rules.is_empty() {
            self.traits.blocks.push(Block { rules, reason });
        }
    }

    pub fn stage_count(&self) -> usize {
        self.stages.len()
    }

    pub fn note(&mut self, note: impl AsRef<str>) {
        self.notes.insert(masked(note.as_ref()));
    }

    /// Reports a line that the crawler passes over, as a lint and in every report.
    pub fn skipped(&mut self, code: &str, source: Source, message: &str, fix: &str) {
        const MOST_NOTES: usize = 20;
        match self.lints.len() {
            0..MOST_NOTES => self.note(format!("{source}: {message}")),
            _ => self.note("more lines are passed over: `check` lists them all"),
        }
        let (code, message, fix) = (code.to_owned(), masked(message), fix.to_owned());
        self.lints.push(Lint { code, rule: None, source, message, fix, example: None });
    }

    pub fn finish(self, file: Arc<RuleFile>, dialect: Dialect) -> Rules {
        let book = RuleBook {
            file: file.name.to_string(),
            dialect,
            fingerprint: format!("{:016x}", self.digest.digest()),
            rules: self.rules,
            settings: self.settings.into_iter().collect(),
            notes: self.notes.into_iter().collect(),
        };
        Rules {
            book: Arc::new(book),
            written: self.written,
            patterns: self.patterns.into_iter().collect(),
            facts: self.facts,
            policy: Arc::new(Policy::new(self.clauses, self.stages)),
            lints: self.lints,
            secrets: self.secrets,
            traits: self.traits,
            options: self.options.clone(),
            file,
            files: self.files,
        }
    }
}

impl RuleFile {
    /// Parses a regex that stands at `offset`.
    pub(super) fn regex(
        &self,
        offset: usize,
        pattern: &str,
        flavor: Flavor,
        flags: Flags,
    ) -> Result<Expr> {
        regex::parse(pattern, flavor, flags)
            .map_err(|error| self.pattern_error(offset, pattern, error))
    }
}
