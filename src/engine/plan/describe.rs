//! The planner's decisions as data that can be printed.

use foldhash::HashMap;
use serde::Serialize;

use super::{Plan, Verification};
use crate::engine::atom::AtomId;
use crate::engine::prefilter::{Meaning, Sought};
use crate::engine::verify::Verifier;
use crate::pattern::Pattern;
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
}

impl Plan {
    /// Describes each pattern. `signals` are the prefilter's, if there is one.
    pub(in crate::engine) fn describe(
        &self,
        patterns: &[Pattern],
        signals: &[(Sought, Meaning)],
    ) -> Vec<PatternPlan> {
        // A pattern that has no atoms is in the table of hosts.
        let mut plans =
            vec![PatternPlan { by_host: true, ..PatternPlan::default() }; patterns.len()];
        let mut proofs = HashMap::default();
        for (sought, meaning) in signals {
            match meaning {
                Meaning::Atom(atom) => _ = proofs.insert(*atom, sought),
                Meaning::Verify(pattern) | Meaning::AskDfa(pattern) => {
                    plans[pattern.index()].signals.push(Signal::of(sought));
                }
            }
        }
        for (first, requirement) in self.each_requirement() {
            let index = requirement.pattern.index();
            let plan = &mut plans[index];
            plan.by_host = false;
            let is_suspected = !plan.signals.is_empty();
            for atom in [first, requirement.also].into_iter().filter(|&atom| atom != AtomId::URL) {
                match self.dfa_atom(atom) {
                    Some(expr) => plan.atoms.push(expr.to_string()),
                    None => plan.by_prefix = true,
                }
                if let Some(sought) = proofs.get(&atom).filter(|_| !is_suspected) {
                    plan.signals.push(Signal::of(sought));
                }
            }
            if is_suspected || !requirement.is_exact {
                plan.verification = Some(Verifier::planned(&patterns[index].expr).method());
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
            Sought::Count(count) => Signal::Count { text: count.text, least: count.least },
        }
    }
}
