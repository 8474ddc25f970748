//! Completes each bean from its parent and from its constructor's arguments.

use super::beans::{Bean, Beans, MAX_DEPTH, Value};
use crate::dialects::load::Builder;
use crate::error::Result;

/// The most values that beans may inherit in all. A few nested parents could otherwise fill the memory.
const MAX_INHERITED: usize = 2_000_000;

struct Heir<'a, 'o> {
    /// As they are written. A parent can stand after its child, or in another file.
    written: &'a Beans,
    builder: &'a mut Builder<'o>,
    inherited: usize,
}

impl Beans {
    pub(super) fn inherit(&mut self, builder: &mut Builder) -> Result<()> {
        let written = self.clone();
        let mut heir = Heir { written: &written, builder, inherited: 0 };
        self.named.values_mut().try_for_each(|value| heir.complete(value, 0))
    }
}

impl Heir<'_, '_> {
    /// `depth` counts the parents that have led here.
    fn complete(&mut self, value: &mut Value, depth: usize) -> Result<()> {
        self.inherited += usize::from(depth > 0);
        match value {
            Value::List(items) => items.iter_mut().try_for_each(|item| self.complete(item, depth)),
            Value::Map(entries) => {
                entries.iter_mut().try_for_each(|(_, item)| self.complete(item, depth))
            }
            Value::Bean(bean) => {
                for held in bean.properties.values_mut().chain(bean.arguments.values_mut()) {
                    self.complete(held, depth)?;
                }
                if let Some(parent) = self.parent_of(bean, depth)? {
                    inherit(bean, parent);
                }
                construct(bean);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn parent_of(&mut self, bean: &Bean, depth: usize) -> Result<Option<Bean>> {
        let Some(name) = &bean.parent else { return Ok(None) };
        if depth == MAX_DEPTH || self.inherited > MAX_INHERITED {
            let cause = format!(
                "parents can nest {MAX_DEPTH} deep and hand down {MAX_INHERITED} values: is this bean its own parent?"
            );
            return Err(bean.place.error(cause));
        }
        let named = |name| self.written.named.get(name);
        let mut parent = match named(name) {
            Some(Value::Ref(alias, _)) => named(alias),
            other => other,
        }
        .cloned()
        .unwrap_or(Value::Null);
        self.complete(&mut parent, depth + 1)?;
        let Value::Bean(parent) = parent else {
            if !self.written.is_incomplete {
                let why = format!("the parent {name} is not defined");
                self.builder.unloadable(bean.place.source(), &why, "define it, or mend its name");
            }
            return Ok(None);
        };
        Ok(Some(parent))
    }
}

fn inherit(bean: &mut Bean, parent: Bean) {
    if bean.class.is_empty() {
        bean.class = parent.class;
    }
    for (name, theirs) in parent.properties {
        match (bean.properties.get_mut(&name), theirs) {
            (None, theirs) => _ = bean.properties.insert(name, theirs),
            (Some(_), _) if !bean.merged.contains(&name) => {}
            (Some(Value::List(own)), Value::List(theirs)) => _ = own.splice(..0, theirs),
            (Some(Value::Map(own)), Value::Map(theirs)) => _ = own.splice(..0, theirs),
            _ => {}
        }
    }
    for (name, theirs) in parent.arguments {
        bean.arguments.entry(name).or_insert(theirs);
    }
}

/// Of the classes that a scope uses, only these have a constructor that sets something.
fn construct(bean: &mut Bean) {
    let (property, place) = match bean.short_class() {
        "ConfigFile" | "ConfigPath" => ("path", "1"),
        "ConfigString" => ("value", "0"),
        _ => return,
    };
    if let Some(argument) = bean.arguments.get(property).or(bean.arguments.get(place)) {
        bean.properties.entry(property.to_owned()).or_insert_with(|| argument.clone());
    }
}
