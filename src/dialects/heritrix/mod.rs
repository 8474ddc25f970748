//! The scope in Heritrix's `crawler-beans.cxml`, where the last rule with an opinion decides.

mod beans;
mod decide;
mod failure;
mod identity;
mod placeholders;
mod settings;
mod spring;
mod surt;

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use self::beans::{Beans, Value};
use self::decide::{Opinion, Reader};
use super::load::{
    Builder, Evidence, FirstLines, Notation, Politeness, RuleFile, RuleSystem, Syntax,
};
use crate::dialects::load::Draft;
use crate::error::Result;
use crate::policy::{Cause, Condition, Decision, Order, Verdict};

/// A job's `crawler-beans.cxml`.
pub(super) struct Job;

impl RuleSystem for Job {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load(file, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        match by {
            Evidence::Name => file.base_name().contains(".cxml"),
            Evidence::Keywords => {
                FirstLines::of(file).first().starts_with('<') && file.text.contains("<beans")
            }
            _ => false,
        }
    }

    fn politeness(&self) -> Option<Politeness> {
        Some(Politeness::Heritrix)
    }
}

/// A lone file of SURT prefixes, which get this verdict. Nothing in it tells which that is.
pub(super) struct SurtList(pub Verdict);

impl RuleSystem for SurtList {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load_surts(file, self.0, builder)
    }
}

fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    builder.conventions.notation = Notation::WholeRegex;
    builder.order = Order::LastWins;
    let beans = Beans::load(file, builder)?;
    if !beans.named.contains_key("scope") {
        return Err(file.whole_error(
            "there is no bean named `scope`: pass the crawler-beans.cxml that imports this file",
        ));
    }
    let base = Reader::opinions(&beans, builder)?;
    let mut scopes = Vec::new();
    for (guard, sheets) in sheet_scopes(&beans, builder)? {
        let mut overlaid = beans.clone();
        for sheet in sheets.iter().filter_map(|name| beans.bean(beans.named.get(name)?)) {
            if let Some(Value::Map(entries)) = beans.property(sheet, "map") {
                entries.iter().for_each(|(path, value)| overlaid.set(path, value.clone()));
            }
        }
        scopes.push((guard, Reader::opinions(&overlaid, builder)?));
    }
    if scopes.iter().all(|(_, opinions)| *opinions == base) {
        scopes.clear();
    }
    scopes.push((Vec::new(), base));

    // A rule that several sheets share is still one rule. Those of the plain scope are numbered first.
    let mut decisions = HashMap::<_, Decision>::default();
    for opinion in scopes.iter().rev().flat_map(|(_, opinions)| opinions) {
        if let Entry::Vacant(slot) = decisions.entry(opinion.identity()) {
            let Opinion { file, offset, text, action, syntax, extent, .. } = opinion;
            let draft = Draft {
                offset: *offset,
                text,
                action: *action,
                syntax: syntax.clone(),
                extent: extent.clone(),
            };
            slot.insert(builder.rule(file, draft)?);
        }
    }
    for (guard, opinions) in &scopes {
        for bean in opinions.chunk_by(|a, b| a.bean == b.bean) {
            let items = bean.iter().filter(|opinion| opinion.is_negated_item);
            let ids = items.filter_map(|opinion| decisions[&opinion.identity()].rule).collect();
            builder.keep_one_of(ids, "with an empty list, its bean would decide every URL");
        }
        for opinion in in_turn(opinions) {
            for (conditions, verdict) in &opinion.cases {
                builder.clause(
                    conditions.iter().chain(guard).copied(),
                    Decision { verdict: *verdict, ..decisions[&opinion.identity()] },
                );
            }
        }
        if !guard.is_empty() {
            builder.clause(
                guard.iter().copied(),
                Decision::built_in(Verdict::Exclude, Cause::Default),
            );
        }
    }
    builder.end_stage(Verdict::Exclude);
    Ok(())
}

/// A lone file of SURT prefixes, as the source of one `SurtPrefixedDecideRule` with this `action`.
fn load_surts(file: &RuleFile, action: Verdict, builder: &mut Builder) -> Result<()> {
    builder.order = Order::Irrelevant;
    let shared = std::rc::Rc::new(file.clone());
    for word in settings::first_words(&file.text, &shared, 0, builder) {
        let Some(entry) = settings::entry(word, None, builder) else { continue };
        let searches = surt::searches(&entry.prefix, true);
        let conditions: Vec<_> = searches.iter().map(|search| builder.matches(search)).collect();
        let draft = Draft {
            offset: entry.offset,
            text: &entry.text,
            action,
            syntax: Syntax::Other,
            extent: Some(file.line_at(entry.offset).extent),
        };
        let decision = builder.rule(file, draft)?;
        builder.clause(conditions, decision);
    }
    builder.end_stage(if action == Verdict::Include { Verdict::Exclude } else { Verdict::Include });
    Ok(())
}

/// The last bean first, but within one bean's list the first entry first, as Heritrix tries them.
fn in_turn(opinions: &[Opinion]) -> impl Iterator<Item = &Opinion> {
    opinions.chunk_by(|a, b| a.bean == b.bean).rev().flatten()
}

/// The most associations whose URLs cannot be told. Any of them can hold together, so each doubles the scopes.
const MAX_OPEN_ASSOCIATIONS: usize = 8;

/// The conditions under which some sheets apply, and the sheets.
type Overlay = (Vec<Condition>, Vec<String>);

/// The URLs that sheets apply to, the narrowest first, each with its sheets in the order that they are laid on.
fn sheet_scopes(beans: &Beans, builder: &mut Builder) -> Result<Vec<Overlay>> {
    let texts = |bean, name| {
        beans.items(bean, name).iter().filter_map(|item| {
            if let Value::Text(text, ..) = item { Some(text.trim().to_owned()) } else { None }
        })
    };
    // Most sheets concern politeness or budgets.
    let touches_scope = |name: &String| {
        let map = beans.named.get(name).and_then(|sheet| beans.property(beans.bean(sheet)?, "map"));
        let is_rule = |path: &str| {
            beans
                .named
                .get(path.split(['.', '[']).next().unwrap_or_default())
                .and_then(|value| beans.bean(value))
                .is_some_and(|bean| bean.class.contains("Rule"))
        };
        matches!(map, Some(Value::Map(entries)) if entries.iter().any(|(path, _)| is_rule(path)))
    };
    let mut open = Vec::new();
    let mut by_prefix = BTreeMap::<String, Vec<String>>::new();
    for association in beans.of_class("SheetAssociation") {
        let sheets: Vec<_> = texts(association, "targetSheetNames").filter(touches_scope).collect();
        if sheets.is_empty() {
            continue;
        } else if association.short_class() == "SurtPrefixesSheetAssociation" {
            texts(association, "surtPrefixes")
                .for_each(|prefix| by_prefix.entry(prefix).or_default().extend(sheets.clone()));
        } else {
            let source = association.place.file.source(association.place.span.start);
            builder.note(format!(
                "{source}: which URLs get the sheets {} cannot be evaluated",
                sheets.join(", ")
            ));
            if open.len() == MAX_OPEN_ASSOCIATIONS {
                let cause = format!(
                    "a job can have at most {MAX_OPEN_ASSOCIATIONS} associations by rule whose sheets change the scope"
                );
                return Err(association.place.file.error_at(association.place.span.start, cause));
            }
            let identity = identity::of(association, beans, builder);
            open.push((builder.unknowable(&format!("sheets {identity}")), sheets));
        }
    }
    let mut scopes = Vec::<Overlay>::new();
    for prefix in by_prefix.keys().rev() {
        let shorter =
            prefix.char_indices().filter_map(|(at, c)| by_prefix.get(&prefix[..at + c.len_utf8()]));
        scopes.push((
            surt::searches(prefix, true).iter().map(|search| builder.matches(search)).collect(),
            shorter.flatten().cloned().collect(),
        ));
    }
    // Heritrix lays the sheets that rules choose over those that prefixes do.
    scopes.push(Overlay::default());
    for (applies, sheets) in open {
        let with = |(guard, under): &Overlay| {
            ([&guard[..], &[applies]].concat(), [&under[..], &sheets].concat())
        };
        scopes = scopes.iter().flat_map(|scope| [with(scope), scope.clone()]).collect();
    }
    scopes.pop();
    Ok(scopes)
}
