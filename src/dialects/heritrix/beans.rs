//! The beans of a job, and the ways to look into them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use crate::dialects::load::RuleFile;

/// How deep imports and references may lead.
pub(super) const MAX_DEPTH: usize = 16;

/// Where something is written.
#[derive(Clone)]
pub(super) struct Place {
    pub file: Rc<RuleFile>,
    pub span: Range<usize>,
}

impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        Rc::ptr_eq(&self.file, &other.file) && self.span == other.span
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    /// Text, the place of its element, and where the text itself starts.
    Text(String, Place, usize),
    Ref(String, Place),
    Bean(Bean),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Bean {
    pub class: String,
    pub place: Place,
    pub properties: BTreeMap<String, Value>,
}

#[derive(Clone, Default)]
pub(super) struct Beans {
    pub named: indexmap::IndexMap<String, Value>,
    /// The values of `${name}`.
    pub placeholders: BTreeMap<String, String>,
    /// How much text placeholders have added so far.
    pub added_bytes: Cell<usize>,
}

impl Bean {
    pub fn short_class(&self) -> &str {
        self.class.rsplit('.').next().unwrap_or_default()
    }
}

impl Beans {
    /// Follows references, as far as they lead.
    pub fn resolved<'v>(&'v self, value: &'v Value) -> &'v Value {
        (0..MAX_DEPTH).fold(value, |value, _| {
            if let Value::Ref(name, _) = value {
                self.named.get(name).unwrap_or(value)
            } else {
                value
            }
        })
    }

    pub fn bean<'v>(&'v self, value: &'v Value) -> Option<&'v Bean> {
        if let Value::Bean(bean) = self.resolved(value) { Some(bean) } else { None }
    }

    pub fn property<'v>(&'v self, bean: &'v Bean, name: &str) -> Option<&'v Value> {
        bean.properties.get(name).map(|value| self.resolved(value))
    }

    /// The items of a list; any other value is a list of one.
    pub fn items<'v>(&'v self, bean: &'v Bean, name: &str) -> &'v [Value] {
        match self.property(bean, name) {
            Some(Value::List(items)) => items,
            other => other.map_or(&[], std::slice::from_ref),
        }
    }

    pub fn of_class(&self, ending: &str) -> impl Iterator<Item = &Bean> {
        self.named.values().filter_map(move |value| match value {
            Value::Bean(bean) if bean.class.ends_with(ending) => Some(bean),
            _ => None,
        })
    }

    /// Sets a property by a path such as `scope.rules[2].maxHops`. A path to nowhere concerns no rule.
    pub fn set(&mut self, path: &str, new: Value) {
        let mut steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty()).peekable();
        let mut name = steps.next().unwrap_or_default().to_owned();
        for _ in 0..MAX_DEPTH {
            let Some(mut value) = self.named.get_mut(&name) else { return };
            name = loop {
                if let Value::Ref(next, _) = value {
                    break next.clone();
                }
                let Some(step) = steps.next() else { return };
                let slot = match value {
                    Value::Bean(bean) if steps.peek().is_none() => {
                        return drop(bean.properties.insert(step.to_owned(), new));
                    }
                    Value::Bean(bean) => bean.properties.get_mut(step),
                    Value::List(items) => step.parse().ok().and_then(|at: usize| items.get_mut(at)),
                    _ => None,
                };
                match slot {
                    Some(slot) if steps.peek().is_none() => return *slot = new,
                    Some(slot) => value = slot,
                    None => return,
                }
            };
        }
    }
}
