//! The beans of a job as Spring would make them: with imports, parents and overrides applied.

mod beans;
mod configurers;
mod elements;
mod parents;
mod placeholders;
mod properties;

use std::path::Path;
use std::rc::Rc;

pub(super) use self::beans::{Bean, Beans, MAX_DEPTH, Place, Value};
pub(super) use self::placeholders::{filled, filled_items};
use crate::dialects::load::{Builder, RuleFile};
use crate::error::Result;

impl Beans {
    pub fn load(file: &RuleFile, builder: &mut Builder) -> Result<Beans> {
        let folder = file.path.parent().unwrap_or(Path::new("")).to_owned();
        let mut beans = Beans { folder, ..Beans::default() };
        let file = Rc::new(file.clone());
        let mut unused: Vec<_> = builder.options.set.keys().collect();
        beans.read(&file, 0, &mut unused, builder)?;
        beans.inherit(builder)?;
        beans.configure(builder)?;

        // The user's own settings come last. One that is no placeholder's must be a bean's.
        let place = Place { file, span: 0..0 };
        for (key, text) in &builder.options.set {
            let is_override = beans.set(key, Value::Text(text.clone(), place.clone(), 0));
            if !is_override && unused.contains(&key) {
                builder.note(format!(
                    "--set {key} changes nothing in {}, which has no such placeholder or bean",
                    place.file.name
                ));
            }
        }
        Ok(beans)
    }
}
