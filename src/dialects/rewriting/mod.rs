//! The normalisers that a crawler runs on a URL, one after another, before a filter sees it.

pub(super) mod java_url;
mod substitution;

use std::sync::Arc;

pub(super) use self::substitution::{Substitution, substitutions_in};
use super::load::{Builder, Politeness, RuleFile};
use crate::error::Result;
use crate::policy::{Cause, Decision, Verdict};
use crate::url::{self, Normalizer};

/// One normaliser, or one rule of a normaliser.
pub(super) trait Step: Send + Sync {
    /// What `explain` calls it.
    fn label(&self) -> String;

    /// All that its results rest on.
    fn settings(&self) -> String;

    /// As in [`Normalizer::changed_urls`]. It finds the URLs that are stopped too.
    fn changed_urls(&self) -> String;

    fn apply(&self, url: &str) -> std::result::Result<String, Stop>;
}

/// Why a URL goes no further.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// The crawler drops it.
    Dropped,
    /// A regex ran out of its budget.
    Undecided,
}

impl Stop {
    /// A normaliser can only give a URL, so a stopped one gets this in front, which each stage looks for first.
    fn mark(self) -> &'static str {
        match self {
            Stop::Dropped => "dropped:",
            Stop::Undecided => "undecided:",
        }
    }
}

#[derive(Clone)]
pub(super) struct Rewriting {
    pub steps: Vec<Arc<dyn Step>>,
    /// The steps are repeated up to so many times, until nothing changes.
    pub rounds: u32,
}

impl Rewriting {
    /// Starts the stage of a filter that sees URLs after these steps.
    pub fn start_filter(
        &self,
        file: &RuleFile,
        politeness: Option<Politeness>,
        builder: &mut Builder,
    ) -> Result<()> {
        builder.start_file(file, politeness);
        if !self.steps.is_empty() {
            builder.normalize_with(self.clone())?;
        }
        self.mark_stopped(builder);
        Ok(())
    }

    /// Adds the clauses that each stage starts with.
    pub fn mark_stopped(&self, builder: &mut Builder) {
        if self.steps.is_empty() {
            return;
        }
        for (stop, verdict, cause) in [
            (Stop::Dropped, Verdict::Exclude, Cause::Unparsable),
            (Stop::Undecided, Verdict::Unknown, Cause::NormalizerBudget),
        ] {
            let is_stopped = builder.finds(&format!("^{}", stop.mark()));
            builder.clause([is_stopped], Decision::built_in(verdict, cause));
        }
    }

    /// The new spelling. `changed` is told of each step that makes a difference.
    fn run(&self, original: &str, mut changed: impl FnMut(&dyn Step, &str)) -> String {
        let mut text = original.to_owned();
        for _ in 0..self.rounds {
            let before = text.clone();
            for step in &self.steps {
                match step.apply(&text) {
                    Ok(same) if same == text => continue,
                    Ok(next) => text = next,
                    Err(stop) => {
                        let stopped = [stop.mark(), original].concat();
                        changed(&**step, &stopped);
                        return stopped;
                    }
                }
                changed(&**step, &text);
            }
            if text == before {
                break;
            }
        }
        if url::is_url(&text) && !text.ends_with(' ') {
            text
        } else {
            [Stop::Dropped.mark(), original].concat()
        }
    }
}

impl Normalizer for Rewriting {
    fn name(&self) -> String {
        let settings = Vec::from_iter(self.steps.iter().map(|step| step.settings()));
        format!("{settings:?} up to {} times", self.rounds)
    }

    /// A URL that no step changes by itself passes through all of them.
    fn changed_urls(&self) -> String {
        Vec::from_iter(self.steps.iter().map(|step| format!("(?:{})", step.changed_urls())))
            .join("|")
    }

    fn triggers(&self) -> Vec<String> {
        vec![String::new()]
    }

    fn normalize(&self, url: &str, out: &mut String) {
        out.push_str(&self.run(url, |_, _| {}));
    }

    fn steps(&self, url: &str) -> Vec<(String, String)> {
        let mut steps = Vec::new();
        self.run(url, |step, text| steps.push((step.label(), text.to_owned())));
        steps
    }
}
