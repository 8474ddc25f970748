//! The planner's decisions as data that can be printed.

use foldhash::HashMap;
use serde::Serialize;

use super::{Plan, Signals, Verification};
use crate::engine::atom::AtomId;
use crate::engine::prefilter::{Count, Counted, Meaning, Sought};
use crate::engine::verify::Verifier;
use crate::pattern::Patterns;
use crate::pattern::required::Literal;

/// How one pattern is matched.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PatternPlan {
    /// Whether the URL's host is looked up, which settles the pattern.
    pub by_host: bool,
    /// Whether the URL's start is looked up in the table of prefixes.
    pub by_prefix: bool,
    /// The pieces that the DFA looks for, as regexes. A match has them all.
    pub atoms: Vec<String>,
    /// What the prefilter looks for in their place. It is empty until a prefilter is built.
    pub signals: Vec<Signal>,
    /// How a line that has all this is verified; `None` if it surely matches.
    pub verification: Option<Verification>,
}

/// Something that the prefilter looks for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Signal {
    /// One of these texts, where `^` and `$` stand for the ends of the URL.
    Literals(Vec<String>),
    /// A path that holds a text at least so often.
    Count {
        /// The text.
        text: &'static str,
        /// How often.
        least: u32,
    },
    /// A URL of at least so many bytes.
    Length(u32),
    /// A segment that stands at least so often.
    Repeats(usize),
    /// No sign at all: a small DFA reads every line for the pattern.
    Residual,
}

impl Plan {
    /// Describes each pattern.
    pub(in crate::engine) fn describe(
        &self,
        patterns: &Patterns,
        signals: &Signals,
    ) -> Vec<PatternPlan> {
        // A pattern that has no requirement is a key in one of the tables.
        let in_table = |id| {
            let by_host = patterns.key(id).is_some_and(|key| key.is_host());
            PatternPlan { by_host, by_prefix: !by_host, ..PatternPlan::default() }
        };
        let mut plans: Vec<_> = patterns.ids().map(in_table).collect();
        let mut proofs = HashMap::default();
        for (sought, meaning) in &signals.sought {
            match meaning {
                Meaning::Atom(atom) => _ = proofs.insert(*atom, Signal::of(sought)),
                Meaning::Verify(pattern) | Meaning::AskDfa(pattern) => {
                    plans[pattern.index()].signals.push(Signal::of(sought));
                }
            }
        }
        proofs.extend(signals.residual.iter().map(|(atom, _)| (*atom, Signal::Residual)));
        for (first, requirement) in self.each_requirement() {
            let index = requirement.pattern.index();
            let plan = &mut plans[index];
            plan.by_host = false;
            plan.by_prefix = false;
            let is_suspected = !plan.signals.is_empty();
            for atom in [first, requirement.also].into_iter().filter(|&atom| atom != AtomId::URL) {
                match self.dfa_atom(atom) {
                    Some(expr) => plan.atoms.push(expr.to_string()),
                    None => plan.by_prefix = true,
                }
                plan.signals.extend(proofs.get(&atom).filter(|_| !is_suspected).cloned());
            }
            if is_suspected || !requirement.is_exact {
                plan.verification =
                    Some(Verifier::planned(&patterns.expr(requirement.pattern)).method());
            }
        }
        plans
    }
}

impl Signal {
    fn of(sought: &Sought) -> Signal {
        let text = |literal: &Literal| {
            let start = if literal.at_start { "^" } else { "" };
            format!(
                "{start}{}",
                String::from_utf8_lossy(&literal.bytes).replace(char::from(Literal::END), "$")
            )
        };
        match sought {
            Sought::Literals(literals, _) => Signal::Literals(literals.iter().map(text).collect()),
            &Sought::Count(Count { repeats: Some(times), .. }) => Signal::Repeats(times),
            &Sought::Count(Count { counted, least, .. }) => match counted {
                Counted::Text(text) => Signal::Count { text, least },
                Counted::AnyOf(bytes) => {
                    let distinct = std::collections::BTreeSet::from_iter(bytes);
                    Signal::Literals(
                        distinct.into_iter().map(|byte| char::from(byte).into()).collect(),
                    )
                }
                Counted::Length => Signal::Length(least),
            },
        }
    }
}
