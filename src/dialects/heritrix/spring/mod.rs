//! The beans of a job as Spring would make them: with imports, parents and overrides applied.

mod beans;
mod configurers;
mod elements;
mod parents;
mod placeholders;
mod properties;

use std::path::Path;
use std::rc::Rc;

use self::beans::steps;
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
        // A configurer can have a parent too, but the other beans must wait for its overrides.
        let mut inherited = beans.clone();
        inherited.inherit(builder)?;
        inherited.define_placeholders(builder)?;
        beans.placeholders = inherited.placeholders.clone();
        beans.fill_names(builder)?;

        // Spring overrides a bean's own property before its children inherit it, and one further in afterwards.
        let (own, further_in): (Vec<_>, Vec<_>) = inherited
            .overrides(builder)?
            .into_iter()
            .partition(|each| steps(&each.path).count() <= 2);
        let place = Place::at(file, 0);
        let given = |text: &String| Value::Text(text.clone(), place.clone(), 0);
        own.into_iter().for_each(|each| beans.apply(each, builder));
        for (key, text) in builder.options.set.iter().filter(|(key, _)| steps(key).count() == 2) {
            beans.set(key, given(text));
        }
        beans.inherit(builder)?;
        further_in.into_iter().for_each(|each| beans.apply(each, builder));

        // The user's own settings have the last word. One that is no placeholder's must be a bean's.
        for (key, text) in &builder.options.set {
            if !beans.set(key, given(text)) && unused.contains(&key) {
                builder.note(format!(
                    "--set {key} changes nothing in {}, which has no such placeholder or bean",
                    place.file.name
                ));
            }
        }
        Ok(beans)
    }
}
