//! Reads the elements of a Spring file and of its imports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use roxmltree::Node;

use super::beans::{Bean, Beans, MAX_DEPTH, Place, Value};
use super::placeholders::{filled, filled_name};
use crate::dialects::heritrix::failure::Failure;
use crate::dialects::load::{Builder, RuleFile};
use crate::error::Result;
use crate::text::xml;

const MAX_FILES: usize = 1000;

impl Beans {
    /// `unused` loses the keys of `--set` that the file has a placeholder for.
    pub(super) fn read(
        &mut self,
        file: &Rc<RuleFile>,
        depth: usize,
        unused: &mut Vec<&String>,
        builder: &mut Builder,
    ) -> Result<()> {
        let marks = [("{", "}"), ("{", ":"), ("'", "'"), ("\"", "\"")];
        unused.retain(|key| {
            !marks.iter().any(|(open, close)| file.text.contains(&format!("{open}{key}{close}")))
        });
        self.read_beans(file.xml()?.root_element(), file, depth, unused, builder)
    }

    /// Reads the children of a `beans` element.
    fn read_beans(
        &mut self,
        parent: Node,
        file: &Rc<RuleFile>,
        depth: usize,
        unused: &mut Vec<&String>,
        builder: &mut Builder,
    ) -> Result<()> {
        // Heritrix turns on no profile.
        let is_on = |profile: &str| {
            profile == "default" || (profile.starts_with('!') && profile != "!default")
        };
        if parent
            .attribute("profile")
            .is_some_and(|profiles| !profiles.split([',', ';', ' ']).any(is_on))
        {
            return Ok(());
        }
        let mut ids = BTreeSet::new();
        for node in parent.children() {
            if !node.is_element() {
                items(node, file).iter().try_for_each(|item| self.fill_in(item, depth, builder))?;
                continue;
            }
            let place = Place { file: file.clone(), span: node.range() };
            if let Some(id) =
                node.attribute("id").filter(|id| node.has_tag_name("bean") && !ids.insert(*id))
            {
                builder.unloadable(
                    place.source(),
                    &format!("the id {id} is used twice"),
                    "rename or delete one of the two",
                );
            }
            match (node.tag_name().name(), node.attribute("resource"), node.attribute("alias")) {
                ("beans", ..) => self.read_beans(node, file, depth, unused, builder)?,
                ("import", Some(resource), _) => {
                    self.import(resource, place, depth, unused, builder)?
                }
                ("alias", _, Some(alias)) => {
                    let name = node.attribute("name").unwrap_or_default().to_owned();
                    self.named.insert(alias.to_owned(), Value::Ref(name, place));
                }
                _ => self.define(node, place),
            }
        }
        Ok(())
    }

    /// Files an element under its first name. Its other names refer to that.
    fn define(&mut self, node: Node, place: Place) {
        let aliases = node.attribute("name").unwrap_or_default().split([',', ';', ' ']);
        let mut names =
            node.attribute("id").into_iter().chain(aliases).filter(|name| !name.is_empty());
        let name = names.next().map_or_else(|| format!("#{}", self.named.len()), str::to_owned);
        for alias in names.filter(|alias| *alias != name) {
            self.named.insert(alias.to_owned(), Value::Ref(name.clone(), place.clone()));
        }
        self.named.insert(name, value(node, &place.file));
    }

    /// Reads the beans that a template's placeholder stands for.
    fn fill_in(&mut self, placeholder: &Value, depth: usize, builder: &mut Builder) -> Result<()> {
        let Value::Items(name, place) = placeholder else { return Ok(()) };
        match filled(name, place, &Beans::default(), builder) {
            Ok(beans) if depth < MAX_DEPTH && !beans.trim().is_empty() => {
                let path = place.file.path.with_file_name(name);
                let file = RuleFile::new(&path, format!("<beans>{beans}</beans>").into_bytes());
                self.read(&Rc::new(file), depth + 1, &mut Vec::new(), builder)
            }
            Err(Failure::Fault(error)) => Err(error),
            // NetarchiveSuite puts its writers there, which other beans refer to.
            _ => {
                self.is_incomplete = true;
                Ok(())
            }
        }
    }

    fn import(
        &mut self,
        resource: &str,
        place: Place,
        depth: usize,
        unused: &mut Vec<&String>,
        builder: &mut Builder,
    ) -> Result<()> {
        // Spring fills an import's placeholders from the environment, before it knows the job's properties.
        let resource = filled_name(resource, &place, &Beans::default(), builder)?;
        let folder = place.file.path.parent().unwrap_or(Path::new(""));
        // Only a URL is absolute to Spring.
        let name = resource.strip_prefix("file:").unwrap_or(resource.trim_start_matches('/'));
        let mut path = folder.join(name);
        // Heritrix copies no import into the folder of a launch.
        if let Some(job) = self.job_of_launch().filter(|_| depth == 0 && !path.exists()) {
            path = job.join(name);
        }
        if name.contains('*') {
            return Err(place.file.error(
                place.span,
                "an import with a `*` is not read: import each file by its name",
            ));
        } else if depth == MAX_DEPTH || builder.files_read() > MAX_FILES {
            let cause = format!("imports can nest {MAX_DEPTH} deep: does this file import itself?");
            return Err(place.file.error(place.span, cause));
        } else if path.is_file() {
            let imported = RuleFile::open(&path)?;
            builder.reads(&imported);
            return self.read(&Rc::new(imported), depth + 1, unused, builder);
        }
        self.is_incomplete = true;
        builder.caveats.unread.push(path.display().to_string());
        builder.note(format!(
            "{}: the import {resource} is missing, so any beans and sheets in it are too",
            place.source()
        ));
        Ok(())
    }
}

fn value(node: Node, file: &Rc<RuleFile>) -> Value {
    let place = Place { file: file.clone(), span: node.range() };
    let target =
        || node.attribute("bean").or(node.attribute("local")).unwrap_or_default().to_owned();
    match node.tag_name().name() {
        "bean" => Value::Bean(bean(node, place)),
        "property-placeholder" => {
            Value::Bean(configurer(node, "PropertyPlaceholderConfigurer", place))
        }
        "property-override" => Value::Bean(configurer(node, "PropertyOverrideConfigurer", place)),
        "list" | "set" | "array" => {
            Value::List(node.children().flat_map(|child| items(child, file)).collect())
        }
        "map" | "props" | "properties" => {
            Value::Map(xml::elements(node).filter_map(|child| entry(child, file)).collect())
        }
        "ref" => Value::Ref(target(), place),
        "idref" => Value::Text(target(), place, node.range().start),
        "constant" => {
            let field = node.attribute("static-field").unwrap_or_default().rsplit('.').next();
            Value::Text(field.unwrap_or_default().to_owned(), place, node.range().start)
        }
        "null" => Value::Null,
        _ => text(node, place),
    }
}

fn text(node: Node, place: Place) -> Value {
    Value::Text(xml::text(node), place, node.first_child().unwrap_or(node).range().start)
}

fn empty_bean(class: &str, place: Place) -> Bean {
    Bean {
        class: class.trim().to_owned(),
        place,
        properties: BTreeMap::new(),
        arguments: BTreeMap::new(),
        is_abstract: false,
        is_primary: false,
        is_prototype: false,
        parent: None,
        merged: BTreeSet::new(),
    }
}

/// The short form of a configurer, which has its properties as attributes.
fn configurer(node: Node, class: &str, place: Place) -> Bean {
    let mut bean = empty_bean(class, place.clone());
    for attribute in node.attributes() {
        let (name, value) = match attribute.name() {
            "properties-ref" => {
                ("properties", Value::Ref(attribute.value().to_owned(), place.clone()))
            }
            name => {
                (name, Value::Text(attribute.value().to_owned(), place.clone(), place.span.start))
            }
        };
        bean.properties.insert(name.to_owned(), value);
    }
    bean
}

fn bean(node: Node, place: Place) -> Bean {
    let file = &place.file;
    let mut bean = empty_bean(node.attribute("class").unwrap_or_default(), place.clone());
    bean.parent = node.attribute("parent").map(str::to_owned);
    bean.is_abstract = node.attribute("abstract") == Some("true");
    bean.is_primary = node.attribute("primary") == Some("true");
    bean.is_prototype = node.attribute("scope") == Some("prototype");
    for short in node.attributes() {
        let text = short.value().to_owned();
        let (name, value) = match short.name().strip_suffix("-ref") {
            Some(name) => (name, Value::Ref(text, place.clone())),
            None => (short.name(), Value::Text(text, place.clone(), short.range().start)),
        };
        match short.namespace().and_then(|space| space.rsplit_once("/schema/")) {
            Some((_, "p")) => bean.properties.insert(camel_case(name), value),
            Some((_, "c")) => bean.arguments.insert(name.trim_start_matches('_').to_owned(), value),
            _ => None,
        };
    }
    for child in xml::elements(node) {
        match (child.tag_name().name(), child.attribute("name")) {
            ("property", Some(name)) => {
                let usual = || child.ancestors().find_map(|above| above.attribute("default-merge"));
                let merge = xml::elements(child).find_map(|inner| inner.attribute("merge"));
                if merge.filter(|merge| *merge != "default").or_else(usual) == Some("true") {
                    bean.merged.insert(name.to_owned());
                }
                bean.properties.insert(name.to_owned(), held(child, file));
            }
            ("constructor-arg", name) => {
                let name = name.or(child.attribute("index"));
                let name = name.map_or_else(|| bean.arguments.len().to_string(), str::to_owned);
                bean.arguments.insert(name, held(child, file));
            }
            _ => {}
        }
    }
    bean
}

/// `max-hops` as `maxHops`.
fn camel_case(name: &str) -> String {
    let mut words = name.split('-');
    let mut joined = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        joined.extend(
            letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters),
        );
    }
    joined
}

/// What a node in a list adds to it. Templates leave their placeholders between the values.
fn items(node: Node, file: &Rc<RuleFile>) -> Vec<Value> {
    if node.is_element() {
        return Vec::from_iter((!node.has_tag_name("description")).then(|| value(node, file)));
    }
    let loose = node.text().filter(|_| node.is_text()).unwrap_or_default();
    let placeholders = loose.split_whitespace().filter(|word| word.contains("%{"));
    let items = placeholders.map(|word| {
        let start = node.range().start + file.text[node.range()].find(word).unwrap_or(0);
        Value::Items(word.to_owned(), Place::at(file.clone(), start))
    });
    items.collect()
}

fn entry(node: Node, file: &Rc<RuleFile>) -> Option<(String, Value)> {
    let inner_key =
        || xml::elements(node).find(|inner| inner.has_tag_name("key"))?.first_element_child();
    let key = node.attribute("key").map(str::to_owned).or_else(|| inner_key().map(xml::text))?;
    let mut value = held(node, file);
    // Spring trims a `prop`, and no other text.
    if let (Value::Text(text, ..), "prop") = (&mut value, node.tag_name().name()) {
        *text = text.trim().to_owned();
    }
    Some((key, value))
}

/// What a property or an entry holds, in an attribute or inside.
fn held(node: Node, file: &Rc<RuleFile>) -> Value {
    let place = Place { file: file.clone(), span: node.range() };
    let is_value =
        |inner: &Node| !["description", "key", "meta"].contains(&inner.tag_name().name());
    if let Some(text) = node.attribute("value") {
        Value::Text(text.to_owned(), place, node.range().start)
    } else if let Some(name) = node.attribute("ref").or(node.attribute("value-ref")) {
        Value::Ref(name.to_owned(), place)
    } else if let Some(inner) = xml::elements(node).find(is_value) {
        value(inner, file)
    } else {
        text(node, place)
    }
}
