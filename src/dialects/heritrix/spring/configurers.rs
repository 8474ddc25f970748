//! Applies the beans that change other beans: those that define placeholders, and the overrides.

use std::rc::Rc;

use super::beans::{Bean, Beans, MAX_DEPTH, Place, Value, steps};
use super::placeholders::filled_name;
use super::properties;
use crate::dialects::book::Source;
use crate::dialects::load::{Builder, RuleFile};
use crate::error::Result;

/// The properties by which a configurer takes on another syntax.
const OF_SYNTAX: [&str; 4] =
    ["beanNameSeparator", "placeholderPrefix", "placeholderSuffix", "valueSeparator"];

pub(super) struct Override {
    pub path: String,
    value: Value,
    source: Source,
    /// Whether Spring passes over it if it leads nowhere.
    is_optional: bool,
}

impl Beans {
    /// The first configurer that knows a placeholder fills it.
    pub(super) fn define_placeholders(&mut self, builder: &mut Builder) -> Result<()> {
        for configurer in self.configurers("PlaceholderConfigurer")? {
            for (name, value) in self.properties_of(&configurer, builder)?.into_iter().rev() {
                if let Value::Text(text, ..) = value {
                    self.placeholders.entry(name).or_insert(text);
                }
            }
        }
        Ok(())
    }

    /// Fills the placeholders in references and in the names of classes. Those in text wait until that is needed.
    pub(super) fn fill_names(&mut self, builder: &mut Builder) -> Result<()> {
        let mut named = std::mem::take(&mut self.named);
        let mut pending: Vec<_> = named.values_mut().collect();
        while let Some(value) = pending.pop() {
            let (name, place) = match value {
                Value::Ref(name, place) => (name, &*place),
                Value::Bean(Bean { class, place, properties, arguments, .. }) => {
                    pending.extend(properties.values_mut().chain(arguments.values_mut()));
                    (class, &*place)
                }
                Value::List(items) => {
                    pending.extend(items);
                    continue;
                }
                Value::Map(entries) => {
                    pending.extend(entries.iter_mut().map(|(_, value)| value));
                    continue;
                }
                _ => continue,
            };
            *name = filled_name(name, place, self, builder)?;
        }
        self.named = named;
        Ok(())
    }

    /// In the order that they are applied, so that the last wins.
    pub(super) fn overrides(&self, builder: &mut Builder) -> Result<Vec<Override>> {
        let mut overrides = Vec::new();
        for configurer in self.configurers("PropertyOverrideConfigurer")? {
            let is_optional = ["ignoreInvalidKeys", "ignore-unresolvable"]
                .iter()
                .any(|name| text(&configurer, name) == Some("true"));
            for (path, value) in self.properties_of(&configurer, builder)? {
                let source = match &value {
                    Value::Text(_, place, start) => place.file.source(*start),
                    _ => configurer.place.source(),
                };
                overrides.push(Override { path, value, source, is_optional });
            }
        }
        Ok(overrides)
    }

    pub(super) fn apply(&mut self, each: Override, builder: &mut Builder) {
        let Override { path, value, source, is_optional } = each;
        let has_bean = steps(&path).next().is_some_and(|name| self.named.contains_key(name));
        let is_excused = is_optional || self.is_incomplete || path.contains("%{");
        // Other beans have properties of their own making, which the file does not show.
        let is_of_rule = path.contains("rules[") || path.contains("regexList[");
        if !self.set(&path, value) && !is_excused && (!has_bean || is_of_rule) {
            let why = format!("the override {path} leads to no bean");
            builder.unloadable(source, &why, "mend its name, or delete it");
        }
    }

    /// In the order that Spring runs them.
    fn configurers(&self, ending: &str) -> Result<Vec<Bean>> {
        let mut configurers: Vec<_> = self.of_class(ending).map(|(_, bean)| bean.clone()).collect();
        for Bean { properties, place, .. } in &configurers {
            if let Some(name) = OF_SYNTAX.iter().find(|name| properties.contains_key(**name)) {
                let cause = format!("a configurer with a {name} of its own is not read");
                return Err(place.error(cause));
            }
        }
        configurers.sort_by_key(|bean| {
            text(bean, "order").and_then(|order| order.parse().ok()).unwrap_or(i32::MAX)
        });
        Ok(configurers)
    }

    /// A configurer's own properties and then those of its files, which win.
    fn properties_of(
        &self,
        configurer: &Bean,
        builder: &mut Builder,
    ) -> Result<Vec<(String, Value)>> {
        let mut found = match self.property(configurer, "properties") {
            Some(Value::Map(entries)) => entries.clone(),
            Some(Value::Text(text, place, start)) => {
                let mut text = text.clone();
                for (key, value) in &builder.options.set {
                    text = text.replace(&format!("%{{{key}}}"), value);
                }
                parsed(&text, &place.file, *start)
            }
            _ => Vec::new(),
        };
        let locations = ["location", "locations"].map(|name| self.property(configurer, name));
        for location in locations.into_iter().flatten().flat_map(Value::items) {
            let Value::Text(location, place, _) = location else { continue };
            let location = filled_name(location, place, &Beans::default(), builder)?;
            for name in location.split(',') {
                let path = self.folder.join(name.trim().trim_start_matches("file:"));
                if path.is_file() {
                    let file = Rc::new(RuleFile::open(&path)?);
                    builder.reads(&file);
                    found.extend(parsed(&file.text, &file, 0));
                } else {
                    builder.caveats.unread.push(path.display().to_string());
                    builder.note(format!(
                        "{}: the file {name} is missing, so its settings are too",
                        place.source()
                    ));
                }
            }
        }
        Ok(found)
    }

    /// Sets a property by a path such as `scope.rules[2].maxHops`. False if the path leads nowhere.
    pub(super) fn set(&mut self, path: &str, new: Value) -> bool {
        // A bean that makes a list stands for that list.
        let steps: Vec<_> = steps(path).filter(|step| *step != "sourceList").collect();
        let [first, between @ .., last] = &steps[..] else { return false };
        let Some(owner) = self.reach(first, between) else { return false };
        match (owner, last.parse::<usize>()) {
            (Value::List(items), Ok(index)) if index < items.len() => items[index] = new,
            // Spring lets a list grow at its end.
            (Value::List(items), Ok(index)) if index == items.len() => items.push(new),
            (Value::Bean(bean), Err(_)) => _ = bean.properties.insert((*last).to_owned(), new),
            (Value::Map(entries), _) => {
                entries.retain(|(key, _)| key != last);
                entries.push(((*last).to_owned(), new));
            }
            // Text stands for the `ConfigFile` or `ConfigString` that Spring makes of it.
            (text @ Value::Text(..), _) if ["path", "value"].contains(last) => *text = new,
            _ => return false,
        }
        true
    }

    /// The value that some steps lead to from a named one.
    fn reach(&mut self, name: &str, steps: &[&str]) -> Option<&mut Value> {
        // A first walk finds the last reference on the way, where the walk that changes something can start.
        let (mut name, mut from) = (name.to_owned(), 0);
        let mut value = self.named.get(&name);
        for taken in 0..=steps.len() {
            for _ in 0..MAX_DEPTH {
                let Some(Value::Ref(next, _)) = value else { break };
                (name, from) = (next.clone(), taken);
                value = self.named.get(next);
            }
            value = match (value.map(|value| self.resolved(value)), steps.get(taken)) {
                (Some(Value::Bean(bean)), Some(step)) => bean.properties.get(*step),
                (Some(Value::List(items)), Some(step)) => items.get(step.parse::<usize>().ok()?),
                _ => None,
            };
        }
        let mut value = unwrapped(self.named.get_mut(&name)?);
        for step in &steps[from..] {
            value = unwrapped(match value {
                Value::Bean(bean) => {
                    // The one list that a rule starts with by itself.
                    if *step == "regexList" {
                        bean.properties
                            .entry((*step).to_owned())
                            .or_insert(Value::List(Vec::new()));
                    }
                    bean.properties.get_mut(*step)?
                }
                Value::List(items) => items.get_mut(step.parse::<usize>().ok()?)?,
                _ => return None,
            });
        }
        Some(value)
    }
}

fn text<'b>(bean: &'b Bean, property: &str) -> Option<&'b str> {
    match bean.properties.get(property)? {
        Value::Text(text, ..) => Some(text.trim()),
        _ => None,
    }
}

/// The list that a bean makes, or else the value itself.
fn unwrapped(value: &mut Value) -> &mut Value {
    if !matches!(value, Value::Bean(bean) if bean.properties.contains_key("sourceList")) {
        return value;
    }
    let Value::Bean(bean) = value else { unreachable!("it has just been seen to be a bean") };
    bean.properties.get_mut("sourceList").expect("it has just been seen to make a list")
}

/// The properties in a text that starts at `start` in a file.
fn parsed(text: &str, file: &Rc<RuleFile>, start: usize) -> Vec<(String, Value)> {
    let offsets = file.line_starts_from(start);
    let placed = properties::parse(text).into_iter().map(|property| {
        let offset = offsets.get(property.line).map_or(start, |&offset| start.max(offset as usize));
        let place = Place::at(file.clone(), offset);
        (property.key, Value::Text(property.value, place, offset))
    });
    placed.collect()
}
