//! One rule of a scope, and how the rules of a whole scope become clauses.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use crate::dialects::gap::{Field, Gap};
use crate::dialects::heritrix::spring::Bean;
use crate::dialects::load::{Builder, Draft, RuleFile, Syntax};
use crate::error::Result;
use crate::policy::{Cause, Condition, Decision, Verdict};

/// One rule as a report names it: a bean, or one regex or prefix of a bean.
pub(super) struct Opinion {
    pub bean: *const Bean,
    /// Counts the beans in the order that Heritrix asks them. Each variant of one has its own number.
    pub turn: usize,
    pub file: Rc<RuleFile>,
    pub offset: usize,
    pub text: String,
    pub action: Verdict,
    pub syntax: Syntax,
    pub extent: Option<Range<usize>>,
    /// It gives a verdict if all of its conditions hold.
    pub cases: Vec<(Vec<Condition>, Verdict)>,
    pub role: Role,
    /// Only URLs with some sheet get it.
    pub is_of_sheet: bool,
    /// Why its verdict can be unknown.
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    /// One regex of a negated list, which has an opinion on every URL once it is empty.
    NegatedItem,
    /// A line that does more than its cases show, and so cannot go for this reason.
    Kept(&'static str),
    /// The prefixes of the seeds that redirects have added. It is written nowhere, and gets no number.
    AddedSeeds,
}

impl Opinion {
    /// Notes a field that it reads. An earlier reason why its verdict can be unknown stands.
    pub fn needs(&mut self, field: Option<Field>) {
        self.gap = self.gap.take().or(field.map(Gap::Field));
    }
}

/// The cases in the order that they decide: the last bean first, but within a bean its first entry first.
pub(super) fn in_turn(opinions: &[Opinion]) -> impl Iterator<Item = &[Opinion]> {
    opinions.chunk_by(|a, b| a.turn == b.turn).rev()
}

/// Numbers the rules, and adds their clauses.
pub(super) fn add_rules(opinions: &[Opinion], builder: &mut Builder) -> Result<()> {
    let decisions = numbered(opinions, builder)?;
    let mut end = opinions.len();
    for bean in in_turn(opinions) {
        let decisions = &decisions[end - bean.len()..end];
        end -= bean.len();
        let mut negated = Vec::new();
        for (opinion, decision) in bean.iter().zip(decisions) {
            match opinion.role {
                Role::NegatedItem => negated.extend(decision.rule),
                Role::Kept(reason) => builder.keep_one_of(Vec::from_iter(decision.rule), reason),
                Role::Plain | Role::AddedSeeds => {}
            }
            for (conditions, verdict) in &opinion.cases {
                builder.clause(
                    conditions.iter().copied(),
                    Decision { verdict: *verdict, ..*decision },
                );
            }
        }
        builder.keep_one_of(negated, "with an empty list, its bean would decide every URL");
    }
    Ok(())
}

/// Each opinion's decision. A line that comes up again is still one rule, and those of sheets are numbered last.
fn numbered(opinions: &[Opinion], builder: &mut Builder) -> Result<Vec<Decision>> {
    let mut decisions =
        vec![Decision::built_in(Verdict::Include, Cause::SeedRedirect); opinions.len()];
    let mut known = HashMap::default();
    for of_sheets in [false, true] {
        for (opinion, decision) in opinions.iter().zip(&mut decisions) {
            let Opinion { bean, file, offset, text, action, .. } = opinion;
            if opinion.is_of_sheet != of_sheets || opinion.role == Role::AddedSeeds {
                continue;
            }
            *decision = match known.entry((*bean, &*file.name, *offset, &**text, *action)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(slot) => {
                    let (syntax, extent) = (opinion.syntax.clone(), opinion.extent.clone());
                    let decision = builder.rule(
                        file,
                        Draft { offset: *offset, text, action: *action, syntax, extent },
                    )?;
                    if let Some(gap) = &opinion.gap {
                        builder.may_be_unknown(decision, gap);
                    }
                    *slot.insert(decision)
                }
            };
        }
    }
    Ok(decisions)
}
