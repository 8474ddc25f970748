//! Sheets, which give some URLs other settings for some beans.
//!
//! Only a bean that a sheet touches is read more than once: once for each distinct set of settings,
//! under the condition that a URL gets them. So the cost does not grow with the prefixes times the rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use crate::dialects::gap::Gap;
use crate::dialects::heritrix::failure::{Evaluated, Failure};
use crate::dialects::heritrix::questions::SheetsByPrefix;
use crate::dialects::heritrix::spring::{Bean, Beans, Value};
use crate::dialects::heritrix::view::{Overlay, View};
use crate::dialects::load::Builder;
use crate::error::Result;
use crate::policy::Condition;

/// The most ways in which associations by rule can set one bean.
const MAX_RULED_VARIANTS: usize = 1024;

/// The properties of decide rules that a sheet can change. Heritrix reads the others only once.
const KEYED: [&str; 14] = [
    "alsoCheckVia",
    "decision",
    "enabled",
    "listLogicalOr",
    "maxHops",
    "maxPathDepth",
    "maxRepetitions",
    "maxSpeculativeHops",
    "maxTransHops",
    "regex",
    "regexList",
    "rules",
    "timeoutPerRegexSeconds",
    "usePreset",
];

/// The names of some sheets. Of two that set one property, the later wins.
type SheetList = Vec<String>;

/// The conditions under which something applies, and why they could be unknown.
#[derive(Clone, Default)]
pub(super) struct Guard {
    pub conditions: Vec<Condition>,
    pub gap: Option<Gap>,
}

/// Sheets that rules lay on, or whose prefixes cannot be had.
pub(super) struct RuledAssociation {
    pub applies: Condition,
    pub gap: Option<Gap>,
    pub sheets: SheetList,
}

#[derive(Default)]
pub(super) struct Sheets<'b> {
    /// For each decide rule that is touched, what each sheet sets.
    overlays: HashMap<*const Bean, HashMap<&'b str, Overlay<'b>>>,
    /// The question, its identity, and the list that each of its answers stands for.
    by_prefix: Option<(Arc<SheetsByPrefix>, u64, IndexSet<SheetList>)>,
    /// In the order that they are laid on, which is after those by prefix.
    pub ruled: Vec<RuledAssociation>,
}

impl<'b> Sheets<'b> {
    /// Reads what the sheets set, before any is associated with URLs.
    pub fn new(beans: &'b Beans, builder: &mut Builder) -> Sheets<'b> {
        let mut sheets = Sheets::default();
        for (name, sheet) in beans.of_class(".Sheet") {
            let Some(Value::Map(entries)) = beans.property(sheet, "map") else { continue };
            for (key, value) in entries {
                let (path, property) = key.rsplit_once('.').unwrap_or_default();
                match beans.at(path) {
                    Some(bean)
                        if KEYED.contains(&property)
                            && !bean.is_prototype
                            && bean.class.contains("Rule") =>
                    {
                        let of_bean = sheets.overlays.entry(bean).or_default();
                        of_bean.entry(name).or_default().insert(property, value);
                    }
                    None if !beans.is_incomplete
                        && (path.contains("rules[") || !path.contains('.')) =>
                    {
                        let why = format!("the sheet {name} sets {key}, which leads to no bean");
                        builder.unloadable(
                            sheet.place.source(),
                            &why,
                            "mend its name, or delete it",
                        );
                    }
                    _ => {}
                }
            }
        }
        sheets
    }

    /// The sheets that set something of a decide rule. Most concern politeness or budgets.
    pub fn of_rules(&self) -> foldhash::HashSet<&'b str> {
        self.overlays.values().flat_map(HashMap::keys).copied().collect()
    }

    /// Lays each prefix's sheets on its URLs, over those of any shorter prefix.
    pub fn associate(&mut self, by_prefix: BTreeMap<String, SheetList>) {
        let mut lists = IndexSet::from([SheetList::new()]);
        let mut question = SheetsByPrefix { prefixes: Vec::new() };
        for (prefix, own) in by_prefix {
            let shorter = question.longest(&prefix);
            let below = shorter.map_or(0, |at| question.prefixes[at].1 as usize);
            let mut list = lists[below].clone();
            list.retain(|sheet| !own.contains(sheet));
            list.extend(own);
            question.prefixes.push((prefix, lists.insert_full(list).0 as u32, shorter));
        }
        if !question.prefixes.is_empty() {
            let identity = crate::dialects::heritrix::identity::hash(&question);
            self.by_prefix = Some((Arc::new(question), identity, lists));
        }
    }

    /// Each way in which URLs can see a bean, with its guard. The way without sheets comes first.
    pub fn variants(
        &self,
        view: &View<'b>,
        builder: &mut Builder,
    ) -> Result<Vec<(Guard, View<'b>)>> {
        let Some(overlays) = self.overlays.get(&std::ptr::from_ref(view.bean)) else {
            return Ok(vec![(Guard::default(), view.clone())]);
        };
        let overlay_of = |sheets: &SheetList| -> Overlay<'b> {
            sheets
                .iter()
                .filter_map(|name| overlays.get(&**name))
                .flat_map(Overlay::clone)
                .collect()
        };

        // From the last association down, each matters only if it sets what no later one has.
        let mut ruled = vec![(Guard::default(), Overlay::new())];
        for association in self.ruled.iter().rev() {
            let own = overlay_of(&association.sheets);
            let mut with_it = Vec::new();
            for (guard, later) in &mut ruled {
                if own.keys().any(|name| !later.contains_key(name)) {
                    guard.gap = guard.gap.take().or_else(|| association.gap.clone());
                    let mut applying = guard.clone();
                    applying.conditions.push(association.applies);
                    with_it
                        .push((applying, own.clone().into_iter().chain(later.clone()).collect()));
                    guard.conditions.push(!association.applies);
                }
            }
            ruled.append(&mut with_it);
            if ruled.len() > MAX_RULED_VARIANTS {
                let place = &view.bean.place;
                let cause = format!(
                    "associations by rule can set one bean in at most {MAX_RULED_VARIANTS} ways"
                );
                return Err(place.error(cause));
            }
        }

        let mut variants = Vec::new();
        for (guard, on_top) in ruled {
            let Some((question, identity, lists)) = &self.by_prefix else {
                variants.push((guard, View { overlay: on_top, ..view.clone() }));
                continue;
            };
            let mut groups = IndexMap::<_, (Overlay, Vec<u32>)>::new();
            for (answer, list) in (0..).zip(lists) {
                let mut overlay = overlay_of(list);
                overlay.extend(on_top.clone());
                overlay.retain(|name, value| {
                    view.get(name).map(Sameness::of) != Some(Sameness::of(value))
                });
                let key: Vec<_> =
                    overlay.iter().map(|(&name, value)| (name, Sameness::of(value))).collect();
                groups.entry(key).or_insert((overlay, Vec::new())).1.push(answer);
            }
            let mut others: Vec<_> =
                groups.values().skip(1).flat_map(|(_, answers)| answers).copied().collect();
            others.sort_unstable();
            for (overlay, answers) in groups.into_values() {
                let mut is_among = |answers| {
                    builder.answer_is(&format!("sheets {identity}"), question.clone(), answers)
                };
                let mut guard = guard.clone();
                if answers[0] != 0 {
                    guard.conditions.push(is_among(&answers));
                } else if !others.is_empty() {
                    guard.conditions.push(!is_among(&others));
                }
                variants.push((guard, View { overlay, ..view.clone() }));
            }
        }
        Ok(variants)
    }
}

/// Two values set the same if they are the same text, or one and the same element.
#[derive(PartialEq, Eq, Hash)]
enum Sameness<'b> {
    Text(&'b str),
    Element(*const Value),
}

impl Sameness<'_> {
    fn of(value: &Value) -> Sameness<'_> {
        match value {
            Value::Text(text, ..) => Sameness::Text(text),
            _ => Sameness::Element(value),
        }
    }
}

/// The sheets that an association names, as far as they are among `wanted`.
pub(super) fn named_by(
    association: &View,
    wanted: &foldhash::HashSet<&str>,
    builder: &mut Builder,
) -> Result<SheetList> {
    let names: Evaluated<_> = association.texts("targetSheetNames", builder);
    match names {
        Ok(names) => Ok(names
            .into_iter()
            .map(|name| name.text)
            .filter(|name| wanted.contains(&**name))
            .collect()),
        Err(Failure::Gap(_)) if wanted.is_empty() => Ok(Vec::new()),
        Err(Failure::Gap(gap)) => {
            let place = &association.bean.place;
            let cause = format!("the sheets of this association are not known, as {gap}");
            Err(place.error(cause))
        }
        Err(Failure::Fault(error)) => Err(error),
    }
}
