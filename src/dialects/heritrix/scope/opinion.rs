//! One rule of a scope, and how the rules of a whole scope become clauses.

use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::dialects::gap::{Field, Gap};
use crate::dialects::heritrix::spring::Bean;
use crate::dialects::load::{Builder, Draft, RuleFile, Syntax};
use crate::error::Result;
use crate::policy::{Cause, Clauses, Decision, RuleId, Verdict};

/// One rule as a report names it: a bean, or one regex or prefix of a bean. Each of a million seeds is one.
pub(super) struct Opinion {
    pub bean: *const Bean,
    /// Counts the beans in the order that Heritrix asks them. Each variant of one has its own number.
    pub turn: u32,
    pub file: Rc<RuleFile>,
    pub offset: u32,
    pub text: Arc<str>,
    pub action: Verdict,
    /// Its places among the cases of all opinions. A case gives its verdict if all of its conditions hold.
    pub cases: Range<u32>,
    pub role: Role,
    /// Only URLs with some sheet get it.
    pub is_of_sheet: bool,
    pub details: Option<Box<Details>>,
}

/// What few opinions have.
#[derive(Clone, Default)]
pub(super) struct Details {
    pub syntax: Syntax,
    pub extent: Option<Range<usize>>,
    /// Why its verdict can be unknown.
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    /// One regex of a negated list, which has an opinion on every URL once it is empty.
    NegatedItem,
    /// The prefixes of the seeds that redirects have added. It is written nowhere, and gets no number.
    AddedSeeds,
    Seed,
    FeedsReferrers,
    HidesOthers,
}

impl Role {
    /// Why a line cannot go, if it does more than its cases show.
    fn reason_to_keep(self) -> Option<&'static str> {
        match self {
            Role::Seed => Some("the crawl starts from this seed"),
            Role::FeedsReferrers => {
                Some("with alsoCheckVia it also decides the URLs that its pages link to")
            }
            Role::HidesOthers => {
                Some("Heritrix would then read the longer prefixes that it covers")
            }
            Role::Plain | Role::NegatedItem | Role::AddedSeeds => None,
        }
    }
}

impl Opinion {
    pub fn details(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    /// Notes a field that it reads. An earlier reason why its verdict can be unknown stands.
    pub fn needs(&mut self, field: Option<Field>) {
        if let Some(field) = field {
            self.details().gap.get_or_insert(Gap::Field(field));
        }
    }

    pub fn cases(&self) -> Range<usize> {
        self.cases.start as usize..self.cases.end as usize
    }

    /// What is the same whenever one line comes up again.
    fn line(&self) -> (*const Bean, &str, u32, &str, Verdict) {
        (self.bean, &self.file.name, self.offset, &self.text, self.action)
    }
}

/// The cases in the order that they decide: the last bean first, but within a bean its first entry first.
pub(super) fn in_turn(opinions: &[Opinion]) -> impl Iterator<Item = &[Opinion]> {
    opinions.chunk_by(|a, b| a.turn == b.turn).rev()
}

/// Numbers the rules, and adds their clauses.
pub(super) fn add_rules(
    opinions: &[Opinion],
    cases: &Clauses,
    builder: &mut Builder,
) -> Result<()> {
    let ids = numbered(opinions, builder)?;
    let mut end = opinions.len();
    for bean in in_turn(opinions) {
        let ids = &ids[end - bean.len()..end];
        end -= bean.len();
        let mut negated = Vec::new();
        for (opinion, &id) in bean.iter().zip(ids) {
            if opinion.role == Role::NegatedItem {
                negated.push(id);
            } else if let Some(reason) = opinion.role.reason_to_keep() {
                builder.keep(id, reason);
            }
            for case in opinion.cases() {
                let verdict = cases[case].decision.verdict;
                let decision = match opinion.role {
                    Role::AddedSeeds => Decision::built_in(verdict, Cause::SeedRedirect),
                    _ => Decision::by_rule(id, verdict),
                };
                builder.clause(cases.conditions(case).iter().copied(), decision);
            }
        }
        builder.keep_one_of(negated, "with an empty list, its bean would decide every URL");
    }
    Ok(())
}

/// Each opinion's id, or 0. A line that comes up again is still one rule, and those of sheets are numbered last.
fn numbered(opinions: &[Opinion], builder: &mut Builder) -> Result<Vec<RuleId>> {
    let mut ids = vec![0; opinions.len()];
    let hash = |&at: &u32| FixedState::default().hash_one(opinions[at as usize].line());
    let mut known = HashTable::with_capacity(opinions.len());
    for of_sheets in [false, true] {
        for (at, opinion) in (0..).zip(opinions) {
            if opinion.is_of_sheet != of_sheets || opinion.role == Role::AddedSeeds {
                continue;
            }
            let is_same = |&other: &u32| opinions[other as usize].line() == opinion.line();
            let first = *known.entry(hash(&at), is_same, hash).or_insert(at).get();
            ids[at as usize] =
                if first == at { add_rule(opinion, builder)? } else { ids[first as usize] };
        }
    }
    Ok(ids)
}

fn add_rule(opinion: &Opinion, builder: &mut Builder) -> Result<RuleId> {
    let Details { syntax, extent, gap } = opinion.details.as_deref().cloned().unwrap_or_default();
    let Opinion { file, offset, text, action, .. } = opinion;
    let decision = builder
        .rule(file, Draft { offset: *offset as usize, text, action: *action, syntax, extent })?;
    if let Some(gap) = gap {
        builder.may_be_unknown(decision, &gap);
    }
    Ok(decision.rule.expect("a rule's decision names it"))
}
