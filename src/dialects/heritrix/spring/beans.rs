//! The beans of a job, and the ways to look into them.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use crate::dialects::book::Source;
use crate::dialects::load::RuleFile;
use crate::error::Error;

/// How deep imports, parents and references may lead.
pub(in crate::dialects::heritrix) const MAX_DEPTH: usize = 16;

/// Where something is written.
#[derive(Clone)]
pub(in crate::dialects::heritrix) struct Place {
    pub file: Rc<RuleFile>,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub(in crate::dialects::heritrix) enum Value {
    /// Text, the place of its element, and where the text itself starts.
    Text(String, Place, usize),
    /// A placeholder that a template has among the items of a list, where it stands for any number of them.
    Items(String, Place),
    Ref(String, Place),
    Bean(Bean),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
    Null,
}

#[derive(Clone)]
pub(in crate::dialects::heritrix) struct Bean {
    pub class: String,
    pub place: Place,
    /// With those that its constructor sets.
    pub properties: BTreeMap<String, Value>,
    /// The constructor's arguments, each under its name or else its place.
    pub arguments: BTreeMap<String, Value>,
    /// It serves only as a parent.
    pub is_abstract: bool,
    /// Spring prefers it to other beans of its kind.
    pub is_primary: bool,
    /// Each use makes a new one, so a sheet changes none that is used.
    pub is_prototype: bool,
    pub parent: Option<String>,
    /// The properties whose items are added to the parent's.
    pub merged: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub(in crate::dialects::heritrix) struct Beans {
    /// Those at the top. Spring gives no way to refer to an inner bean, even if it has an id.
    pub named: indexmap::IndexMap<String, Value>,
    /// The job's own folder, from which Heritrix reads every relative path.
    pub folder: PathBuf,
    /// An import or a template's beans are missing, so a bean that is not found may be among them.
    pub is_incomplete: bool,
    /// The values of `${name}`.
    pub(super) placeholders: BTreeMap<String, String>,
    /// How much text placeholders have added so far.
    pub(super) added_bytes: Cell<usize>,
}

impl Place {
    pub fn at(file: Rc<RuleFile>, offset: usize) -> Place {
        Place { file, span: offset..offset }
    }

    pub fn source(&self) -> Source {
        self.file.source(self.span.start)
    }

    /// An error that points to where it starts.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        self.file.error_at(self.span.start, cause)
    }
}

impl Bean {
    pub fn short_class(&self) -> &str {
        self.class.rsplit('.').next().unwrap_or_default()
    }

    /// What a bean holds that only makes a list or a set.
    fn collection(&self) -> Option<&Value> {
        let is_collection = self.class.starts_with("java.util.")
            && ["List", "Set"].iter().any(|kind| self.class.ends_with(kind));
        let source =
            ["sourceList", "sourceSet"].into_iter().find_map(|name| self.properties.get(name));
        source.or_else(|| self.arguments.values().next().filter(|_| is_collection))
    }
}

impl Value {
    /// The items of a list; any other value is a list of one.
    pub fn items(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    /// The values directly inside this one.
    pub fn children(&self) -> Vec<&Value> {
        match self {
            Value::Bean(bean) => bean.properties.values().chain(bean.arguments.values()).collect(),
            Value::List(items) => items.iter().collect(),
            Value::Map(entries) => entries.iter().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }
}

/// The steps of a path such as `scope.rules[2].maxHops`. A key in brackets can hold dots.
pub(super) fn steps(path: &str) -> impl Iterator<Item = &str> {
    let pieces = path.split(['[', ']']).enumerate();
    let steps =
        pieces.flat_map(|(number, piece)| piece.split(move |c| c == '.' && number % 2 == 0));
    steps.map(|step| step.trim_matches(['\'', '"'])).filter(|step| !step.is_empty())
}

impl Beans {
    /// Follows references as far as they lead, and takes a bean that makes a list for that list.
    pub fn resolved<'v>(&'v self, value: &'v Value) -> &'v Value {
        let next = |value: &&'v Value| match value {
            Value::Ref(name, _) => self.named.get(name),
            Value::Bean(bean) => bean.collection(),
            _ => None,
        };
        std::iter::successors(Some(value), next).take(MAX_DEPTH).last().unwrap_or(value)
    }

    pub fn bean<'v>(&'v self, value: &'v Value) -> Option<&'v Bean> {
        if let Value::Bean(bean) = self.resolved(value) { Some(bean) } else { None }
    }

    pub fn property<'v>(&'v self, bean: &'v Bean, name: &str) -> Option<&'v Value> {
        let value = self.resolved(bean.properties.get(name)?);
        (!matches!(value, Value::Null)).then_some(value)
    }

    /// The beans at the top whose class has this ending, each with its name.
    pub fn of_class(&self, ending: &str) -> impl Iterator<Item = (&str, &Bean)> {
        self.named.iter().filter_map(move |(name, value)| match value {
            Value::Bean(bean) if bean.class.ends_with(ending) && !bean.is_abstract => {
                Some((&**name, bean))
            }
            _ => None,
        })
    }

    /// The job's own folder, if these beans are the copy that Heritrix keeps in the folder of a launch.
    pub fn job_of_launch(&self) -> Option<PathBuf> {
        let launch = self.folder.join(".").canonicalize().ok()?;
        let name = launch.file_name()?.to_str()?;
        let is_time = name.len() == 14 && name.bytes().all(|byte| byte.is_ascii_digit());
        is_time.then(|| self.folder.join(".."))
    }

    /// Every value, at any depth.
    pub fn all_values(&self) -> Vec<&Value> {
        let mut values: Vec<_> = self.named.values().collect();
        let mut next = 0;
        while let Some(value) = values.get(next) {
            values.extend(value.children());
            next += 1;
        }
        values
    }

    /// The bean at a path such as `scope.rules[2]`.
    pub fn at(&self, path: &str) -> Option<&Bean> {
        let mut steps = steps(path);
        let mut value = self.named.get(steps.next()?)?;
        for step in steps {
            value = match self.resolved(value) {
                Value::Bean(bean) => bean.properties.get(step)?,
                Value::List(items) => items.get(step.parse::<usize>().ok()?)?,
                _ => return None,
            };
        }
        self.bean(value)
    }
}
