//! A hash of all that a rule which cannot be evaluated may depend on.
//!
//! Proofs take two such rules to agree on every URL only if their hashes are equal. So a diff never
//! calls a change to one of them, or to a bean or file that it uses, equivalent.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3;

use super::spring::{Bean, Beans, Value, filled};
use super::view::View;
use crate::dialects::load::Builder;

/// A hash that names something among the patterns of an old and a new rule set.
pub(super) fn hash(value: &impl Hash) -> u64 {
    let mut hash = Xxh3::new();
    value.hash(&mut hash);
    hash.finish()
}

pub(super) fn of(view: &View, builder: &mut Builder) -> u64 {
    let beans = view.beans;
    let mut walk = Walk { beans, builder, hash: Xxh3::new(), pending: Vec::new() };
    walk.bean(view.bean);
    for (name, value) in &view.overlay {
        name.hash(&mut walk.hash);
        walk.value(value, name);
    }
    // Spring hands the seeds to any rule that asks for them, with no word of it in the file.
    let mut followed = foldhash::HashSet::default();
    walk.pending.push("seeds");
    walk.pending.extend(beans.of_class("SeedModule").map(|(name, _)| name));
    while let Some(name) = walk.pending.pop() {
        if let Some(value) = beans.named.get(name).filter(|_| followed.insert(name)) {
            walk.value(value, "");
        }
    }
    walk.hash.finish()
}

struct Walk<'b, 'a, 'o> {
    beans: &'b Beans,
    builder: &'a mut Builder<'o>,
    hash: Xxh3,
    /// The beans that were referred to and are still to be hashed.
    pending: Vec<&'b str>,
}

impl<'b> Walk<'b, '_, '_> {
    fn bean(&mut self, bean: &'b Bean) {
        (&bean.class, bean.properties.len()).hash(&mut self.hash);
        for (name, value) in bean.properties.iter().chain(&bean.arguments) {
            name.hash(&mut self.hash);
            self.value(value, name);
        }
    }

    fn value(&mut self, value: &'b Value, property: &str) {
        std::mem::discriminant(value).hash(&mut self.hash);
        match value {
            Value::Text(text, place, _) => {
                let text =
                    filled(text, place, self.beans, self.builder).unwrap_or_else(|_| text.clone());
                text.hash(&mut self.hash);
                let property = property.to_lowercase();
                let path = self.beans.folder.join(text.trim());
                if ["path", "file", "source"].iter().any(|word| property.contains(word))
                    && path.is_file()
                    && let Ok(mut file) = std::fs::File::open(&path)
                {
                    let _ = std::io::copy(&mut file, &mut self.hash);
                }
            }
            Value::Items(text, place) => {
                filled(text, place, self.beans, self.builder)
                    .unwrap_or_else(|_| text.clone())
                    .hash(&mut self.hash);
            }
            Value::Null => {}
            Value::Ref(name, _) => {
                name.hash(&mut self.hash);
                self.pending.push(name);
            }
            Value::Bean(bean) => self.bean(bean),
            Value::List(items) => {
                items.len().hash(&mut self.hash);
                items.iter().for_each(|item| self.value(item, property));
            }
            Value::Map(entries) => {
                entries.len().hash(&mut self.hash);
                for (key, value) in entries {
                    key.hash(&mut self.hash);
                    self.value(value, key);
                }
            }
        }
    }
}
