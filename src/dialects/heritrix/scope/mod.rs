//! Walks the scope, and reads each decide rule as the conditions under which it has an opinion.

mod opinion;
mod prefixes;
mod regexes;
mod sheets;
mod simple;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::opinion::{Details, Opinion, Role};
use self::sheets::{Guard, RuledAssociation, Sheets};
use super::classes::{Class, Gives, Kind};
use super::failure::{Evaluated, Failure};
use super::identity;
use super::seeds::Seeds;
use super::spring::{Bean, Beans, MAX_DEPTH, Place, Value};
use super::view::{View, missing_bean};
use crate::dialects::gap::Gap;
use crate::dialects::load::Builder;
use crate::error::Result;
use crate::policy::{Cause, Clauses, Condition, Decision, Verdict};

/// The values of a rule's `decision`.
const DECISIONS: [&str; 3] = ["ACCEPT", "REJECT", "NONE"];
const MAX_TURNS: u32 = 100_000;
/// Sheets that each put in a whole scope of their own could otherwise fill the memory.
const MAX_OPINIONS: usize = 10_000_000;

/// What a scope is made of, as the lints and the rest of the job need to know.
pub(super) struct Scope<'b> {
    /// Some rule makes prefixes of the seeds, so that a new seed widens it.
    pub uses_seeds: bool,
    /// The sheets that set something of a decide rule.
    pub sheets: foldhash::HashSet<&'b str>,
}

struct Reader<'a, 'b, 'o> {
    beans: &'b Beans,
    seeds: &'b Seeds,
    sheets: &'a Sheets<'b>,
    builder: &'a mut Builder<'o>,
    opinions: Vec<Opinion>,
    /// The cases of all opinions.
    cases: Clauses,
    turn: u32,
    /// Which URLs see the present bean as it is being read.
    guard: Guard,
    is_of_sheet: bool,
    uses_seeds: bool,
    /// The beans that a `MethodInvokingFactoryBean` can change.
    invoked: Vec<*const Bean>,
    /// How often each rule that cannot be evaluated has come up, by its identity.
    unknowns: foldhash::HashMap<String, usize>,
}

/// Adds the rules of the decide rule at `path`.
pub(super) fn load<'b>(
    root: &'b Value,
    path: &str,
    beans: &'b Beans,
    seeds: &'b Seeds,
    builder: &mut Builder,
) -> Result<Scope<'b>> {
    let mut sheets = Sheets::new(beans, builder);
    let of_rules = sheets.of_rules();
    // The rules of an association are asked before any sheet is laid on.
    let no_sheets = Sheets::default();
    let mut plain = Reader::new(beans, seeds, &no_sheets, builder);
    let mut by_prefix = BTreeMap::<String, Vec<String>>::new();
    let mut ruled = Vec::new();
    for (name, bean) in beans.of_class("SheetAssociation") {
        let view = View::new(beans, bean, name);
        let names = sheets::named_by(&view, &of_rules, plain.builder)?;
        if names.is_empty() {
            continue;
        }
        let prefixes = match bean.short_class() {
            "SurtPrefixesSheetAssociation" => view.texts("surtPrefixes", plain.builder).map(Some),
            "DecideRuledSheetAssociation" => Ok(None),
            _ => Err(Gap::Other(format!("the class {} is not known", bean.class)).into()),
        };
        let (applies, gap) = match prefixes {
            Ok(Some(prefixes)) => {
                prefixes.into_iter().for_each(|prefix| {
                    by_prefix.entry(prefix.text).or_default().extend(names.clone())
                });
                continue;
            }
            Ok(None) => plain.accepts(&view)?,
            Err(Failure::Gap(gap)) => {
                plain.builder.note(format!(
                    "{}: which URLs get these sheets is unknown, as {gap}",
                    bean.place.source()
                ));
                let identity = identity::of(&view, plain.builder);
                (plain.builder.unknowable(&format!("sheets {identity}")), Some(gap))
            }
            Err(Failure::Fault(error)) => return Err(error),
        };
        // Spring names a bean without an id after its class.
        let name = if name.starts_with('#') { &*bean.class } else { name };
        let order = view.number("order", 0, plain.builder).unwrap_or(0);
        ruled.push(((order, name), RuledAssociation { applies, gap, sheets: names }));
    }
    let uses_seeds = plain.uses_seeds;
    ruled.sort_by_key(|(rank, _)| *rank);
    sheets.ruled.extend(ruled.into_iter().map(|(_, association)| association));
    sheets.associate(by_prefix);

    let mut reader = Reader::new(beans, seeds, &sheets, builder);
    reader.rule(root, path, 0)?;
    opinion::add_rules(&reader.opinions, &reader.cases, reader.builder)?;
    Ok(Scope { uses_seeds: uses_seeds || reader.uses_seeds, sheets: of_rules })
}

fn invoked(beans: &Beans) -> Vec<*const Bean> {
    let callers =
        beans.of_class("").filter(|(_, bean)| bean.short_class().starts_with("MethodInvoking"));
    let targets =
        callers.filter_map(|(_, caller)| beans.bean(caller.properties.get("targetObject")?));
    targets.map(std::ptr::from_ref).collect()
}

impl<'a, 'b, 'o> Reader<'a, 'b, 'o> {
    fn new(
        beans: &'b Beans,
        seeds: &'b Seeds,
        sheets: &'a Sheets<'b>,
        builder: &'a mut Builder<'o>,
    ) -> Self {
        Reader {
            beans,
            seeds,
            sheets,
            builder,
            opinions: Vec::new(),
            cases: Clauses::default(),
            turn: 0,
            guard: Guard::default(),
            is_of_sheet: false,
            uses_seeds: false,
            invoked: invoked(beans),
            unknowns: Default::default(),
        }
    }

    /// The condition that an association's rules accept a URL, and why that can be unknown.
    fn accepts(&mut self, association: &View<'b>) -> Result<(Condition, Option<Gap>)> {
        if let Some(rules) = association.bean.properties.get("rules") {
            self.rule(rules, &format!("{}.rules", association.path), 0)?;
        }
        let opinions = std::mem::take(&mut self.opinions);
        let cases = opinion::in_turn(&opinions).flatten().flat_map(Opinion::cases);
        let cases = cases.map(|case| {
            (
                self.cases.conditions(case).to_vec(),
                self.cases[case].decision.verdict == Verdict::Include,
            )
        });
        Ok((
            self.builder.first_of(cases.collect()),
            opinions.iter().find_map(|opinion| opinion.details.as_ref()?.gap.clone()),
        ))
    }

    /// Reads an item of a sequence.
    fn rule(&mut self, value: &'b Value, path: &str, depth: usize) -> Result<()> {
        self.turn += 1;
        let (name, place, gap) = match self.beans.resolved(value) {
            Value::Bean(bean) => {
                let path = if let Value::Ref(name, _) = value { name } else { path };
                return self.variants(View::new(self.beans, bean, path), depth);
            }
            Value::Ref(name, place) => {
                (name, place, missing_bean(name, place, self.beans, self.builder))
            }
            Value::Items(text, place) | Value::Text(text, place, _) => {
                match super::spring::filled_items(text, place, self.beans, self.builder) {
                    Ok(items) if items.is_empty() => return Ok(()),
                    Ok(_) => (text, place, Gap::Other("it is no bean".to_owned())),
                    Err(Failure::Gap(gap)) => (text, place, gap),
                    Err(Failure::Fault(error)) => return Err(error),
                }
            }
            Value::List(_) | Value::Map(_) | Value::Null => return Ok(()),
        };
        self.add_unknown(std::ptr::null(), place, name, Verdict::Unknown, gap, "");
        Ok(())
    }

    /// Reads a bean once for each way in which sheets set it.
    fn variants(&mut self, view: View<'b>, depth: usize) -> Result<()> {
        let outer = (self.guard.clone(), self.is_of_sheet);
        for (number, (guard, view)) in
            self.sheets.variants(&view, self.builder)?.into_iter().enumerate()
        {
            self.turn += 1;
            if depth > MAX_DEPTH || self.turn > MAX_TURNS || self.opinions.len() > MAX_OPINIONS {
                let place = &view.bean.place;
                let cause =
                    "this sequence holds itself, or passes the limit on the size of a scope";
                return Err(place.error(cause));
            }
            self.guard.conditions.extend(guard.conditions);
            self.guard.gap = self.guard.gap.take().or(guard.gap);
            self.is_of_sheet |= number > 0;
            let mut action = Verdict::Unknown;
            match self.bean(&view, &mut action, depth) {
                Ok(()) => {}
                Err(Failure::Gap(gap)) => self.add_unknown_bean(&view, action, gap),
                Err(Failure::Fault(error)) => return Err(error),
            }
            (self.guard, self.is_of_sheet) = outer.clone();
        }
        Ok(())
    }

    /// Reads one variant of a bean. `action` becomes the only verdict that it can give, as soon as that is known.
    fn bean(&mut self, view: &View<'b>, action: &mut Verdict, depth: usize) -> Evaluated<()> {
        let class = self.class_of(view);
        if class.is_some_and(|class| class.kind == Kind::Silent) {
            self.builder.premises.silent_classes.insert(view.bean.short_class().to_owned());
            return Ok(());
        }
        let is_enabled = view.switch("enabled", true, self.builder);
        if matches!(is_enabled, Ok(false)) {
            return Ok(());
        }
        let gives = class.map_or(Gives::Either, |class| class.gives);
        *action = match (gives, view.choice("decision", &DECISIONS, self.builder)?) {
            (Gives::Only(verdict), _) | (Gives::Usually(verdict), None) => verdict,
            (_, Some("ACCEPT")) => Verdict::Include,
            (_, Some("REJECT")) => Verdict::Exclude,
            (_, Some(_)) => return Ok(()),
            (Gives::Either, None) => Verdict::Unknown,
        };
        is_enabled?;
        if self.invoked.contains(&std::ptr::from_ref(view.bean)) {
            *action = Verdict::Unknown;
            return Err(Gap::Other("another bean calls one of its methods".to_owned()).into());
        }
        let class = class.ok_or_else(|| Gap::CustomClass(view.bean.class.clone()))?;
        match class.kind {
            Kind::Sequence => {
                for (index, rule) in view.items("rules").iter().enumerate() {
                    self.rule(rule, &format!("{}.rules[{index}]", view.path), depth + 1)?;
                }
                Ok(())
            }
            Kind::Regex(subject) => self.regex(view, subject, class.is_negated(), *action),
            Kind::RegexList(subject) => self.regex_list(view, subject, class.is_negated(), *action),
            Kind::FilePattern => self.file_pattern(view, class.is_negated(), *action),
            Kind::Prefixes(reach) => self.prefixes(view, reach, class.is_negated(), *action),
            kind => self.simple(view, kind, *action),
        }
    }

    /// The class that a bean is read as. What would keep Heritrix from loading it is reported.
    fn class_of(&mut self, view: &View<'b>) -> Option<Class> {
        let bean = view.bean;
        let source = bean.place.source();
        let name = bean.short_class();
        if let Some(class) = Class::in_place_of(&bean.class, self.builder.options) {
            return Some(class);
        } else if let Some(class) = Class::named(&bean.class) {
            let names =
                bean.properties.keys().map(String::as_str).chain(view.overlay.keys().copied());
            for property in names.filter(|property| class.lacks(property)) {
                let why = format!("{name} has no property {property}");
                self.builder.unloadable(source.clone(), &why, "mend its name, or delete it");
            }
            if name == "NotMatchesRegexDecideRule" && bean.arguments.is_empty() {
                let why = "NotMatchesRegexDecideRule cannot be made without a constructor argument";
                self.builder.unloadable(source, why, "add <constructor-arg value=\"\"/>");
            }
            return Some(class);
        } else if Class::is_in_stock_package(&bean.class) {
            let meant = Class::short_named(name);
            let fix = meant
                .map_or("mend its name".to_owned(), |class| format!("write {}", class.full_name()));
            self.builder.unloadable(source, &format!("it has no class {}", bean.class), &fix);
            return meant;
        } else if name.ends_with("DecideRuleSequence") {
            self.builder.caveats.unread.push(bean.class.clone());
            self.builder
                .note(format!("the custom class {name} is read as a plain DecideRuleSequence"));
            return Class::short_named("DecideRuleSequence");
        }
        None
    }

    /// Adds a rule of the present bean, which gives its `action` if the conditions of some case hold.
    fn add(
        &mut self,
        bean: *const Bean,
        place: Place,
        text: impl Into<Arc<str>>,
        action: Verdict,
        cases: impl IntoIterator<Item = Vec<Condition>>,
    ) -> &mut Opinion {
        let cases = cases.into_iter().map(|conditions| (conditions, action));
        self.add_cases(bean, place, text.into(), action, cases)
    }

    /// The same with a verdict for each case.
    fn add_cases(
        &mut self,
        bean: *const Bean,
        place: Place,
        text: Arc<str>,
        action: Verdict,
        cases: impl Iterator<Item = (Vec<Condition>, Verdict)>,
    ) -> &mut Opinion {
        let first = self.cases.len() as u32;
        for (conditions, verdict) in cases {
            let guarded = conditions.iter().chain(&self.guard.conditions).copied();
            self.cases.push(guarded, Decision::built_in(verdict, Cause::Rule));
        }
        let with_gap = |gap| Box::new(Details { gap: Some(gap), ..Details::default() });
        self.opinions.push_mut(Opinion {
            bean,
            turn: self.turn,
            file: place.file,
            offset: place.span.start as u32,
            text,
            action,
            cases: first..self.cases.len() as u32,
            role: Role::Plain,
            is_of_sheet: self.is_of_sheet,
            details: self.guard.gap.clone().map(with_gap),
        })
    }

    /// Adds the whole bean as one rule, named by its class and a `detail`.
    fn add_bean(
        &mut self,
        view: &View,
        detail: &str,
        action: Verdict,
        cases: impl IntoIterator<Item = Vec<Condition>>,
    ) -> &mut Opinion {
        let text = format!("{}{detail}", view.bean.short_class());
        self.add(view.bean, view.bean.place.clone(), text, action, cases)
    }

    /// Adds a rule that may or may not apply to any URL; with `Unknown`, in either direction.
    ///
    /// `identity` stands for all else that the rule depends on.
    fn add_unknown(
        &mut self,
        bean: *const Bean,
        place: &Place,
        name: &str,
        action: Verdict,
        gap: Gap,
        identity: &str,
    ) {
        self.builder.note(format!("{}: {name} cannot be evaluated, as {gap}", place.source()));
        // Even two equal rules may differ, as each can keep state.
        let identity = format!("{name} {gap:?} {identity}");
        let count =
            *self.unknowns.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        let verdicts = if action == Verdict::Unknown {
            vec![Verdict::Include, Verdict::Exclude]
        } else {
            vec![action]
        };
        let unknowable = |verdict| {
            (vec![self.builder.unknowable(&format!("{identity} {count} {verdict}"))], verdict)
        };
        let cases: Vec<_> = verdicts.into_iter().map(unknowable).collect();
        let text = format!("{name} ({})", gap.cause()).into();
        self.add_cases(bean, place.clone(), text, action, cases.into_iter()).details().gap =
            Some(gap);
    }

    /// The same for a whole bean.
    fn add_unknown_bean(&mut self, view: &View<'b>, action: Verdict, gap: Gap) {
        let identity = identity::of(view, self.builder).to_string();
        self.add_unknown(
            view.bean,
            &view.bean.place,
            view.bean.short_class(),
            action,
            gap,
            &identity,
        );
    }
}
