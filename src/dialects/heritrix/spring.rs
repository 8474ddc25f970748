//! Reads the beans of a Spring file, with its imports and property overrides applied.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use roxmltree::Node;

use super::beans::{Bean, Beans, MAX_DEPTH, Place, Value};
use super::failure::Failure;
use super::placeholders::filled;
use crate::dialects::load::{Builder, RuleFile};
use crate::error::Result;
use crate::text::xml;

impl Beans {
    pub fn load(file: &RuleFile, builder: &mut Builder) -> Result<Beans> {
        let mut beans = Beans::default();
        beans.read(Rc::new(file.clone()), 0, builder)?;
        let defined: Vec<_> =
            beans.of_class("PlaceholderConfigurer").flat_map(properties).collect();
        for (name, value) in defined {
            if let Value::Text(text, ..) = value {
                beans.placeholders.entry(name).or_insert(text);
            }
        }
        let overrides =
            beans.of_class("PropertyOverrideConfigurer").flat_map(properties).collect::<Vec<_>>();
        overrides.into_iter().for_each(|(path, value)| beans.set(&path, value));
        Ok(beans)
    }

    fn read(&mut self, file: Rc<RuleFile>, depth: usize, builder: &mut Builder) -> Result<()> {
        let document = file.xml()?;
        for node in xml::elements(document.root_element()) {
            let Some(resource) =
                node.attribute("resource").filter(|_| node.tag_name().name() == "import")
            else {
                self.value(node, &file);
                continue;
            };
            // Spring fills an import's placeholders from the environment alone, so only defaults count.
            let place = Place { file: file.clone(), span: node.range() };
            let resource = match filled(resource, &place, &Beans::default(), builder) {
                Ok(filled) => filled,
                Err(Failure::Unevaluable(_)) => resource.to_owned(),
                Err(Failure::Fault(error)) => return Err(error),
            };
            let path = file
                .path
                .parent()
                .unwrap_or(Path::new(""))
                .join(resource.trim_start_matches("file:"));
            if depth == MAX_DEPTH || builder.files_read() > 1000 {
                return Err(file.error(
                    node.range(),
                    format!("imports can nest {MAX_DEPTH} deep: does this file import itself?"),
                ));
            } else if path.is_file() {
                let imported = RuleFile::open(&path)?;
                builder.reads(&imported);
                self.read(Rc::new(imported), depth + 1, builder)?;
            } else {
                builder.caveats.unread.push(path.display().to_string());
                builder.note(format!(
                    "{}: the import {resource} is missing, so any beans and sheets in it are too",
                    file.source(node.range().start)
                ));
            }
        }
        Ok(())
    }

    /// Reads an element. A bean or list at the top, or with an id, is filed under its name and referred to.
    fn value(&mut self, node: Node, file: &Rc<RuleFile>) -> Value {
        let place = Place { file: file.clone(), span: node.range() };
        let value = match node.tag_name().name() {
            "bean" => {
                let parent = node
                    .attribute("parent")
                    .and_then(|parent| self.bean(self.named.get(parent)?))
                    .cloned();
                let mut bean = parent.unwrap_or(Bean {
                    class: String::new(),
                    place: place.clone(),
                    properties: BTreeMap::new(),
                });
                bean.class = node.attribute("class").map_or(bean.class, str::to_owned);
                bean.place = place.clone();
                for short in node.attributes().filter(|attribute| {
                    attribute.namespace().is_some_and(|space| space.ends_with("/schema/p"))
                }) {
                    let text =
                        Value::Text(short.value().to_owned(), place.clone(), short.range().start);
                    let (name, value) =
                        short.name().strip_suffix("-ref").map_or((short.name(), text), |name| {
                            (name, Value::Ref(short.value().to_owned(), place.clone()))
                        });
                    bean.properties.insert(name.to_owned(), value);
                }
                for property in xml::elements(node) {
                    match (property.tag_name().name(), property.attribute("name")) {
                        ("property", Some(name)) => {
                            _ = bean.properties.insert(name.to_owned(), self.held(property, file))
                        }
                        ("constructor-arg", _) if !bean.class.starts_with("java.util.") => {
                            let name = format!("constructor-arg {}", bean.properties.len());
                            bean.properties.insert(name, self.held(property, file));
                        }
                        ("constructor-arg", _) => {
                            _ = bean
                                .properties
                                .insert("sourceList".to_owned(), self.held(property, file))
                        }
                        _ => {}
                    }
                }
                bean.properties.remove("sourceList").unwrap_or(Value::Bean(bean))
            }
            "list" | "set" | "array" => {
                // Templates leave their placeholders between the values.
                let loose = |child: Node| {
                    child.text().filter(|text| child.is_text() && text.contains("%{")).map(|text| {
                        Value::Text(
                            text.trim().to_owned(),
                            Place { file: file.clone(), span: child.range() },
                            child.range().start + text.find("%{").unwrap_or(0),
                        )
                    })
                };
                Value::List(
                    node.children()
                        .filter_map(|child| {
                            if child.is_element() {
                                Some(self.value(child, file))
                            } else {
                                loose(child)
                            }
                        })
                        .collect(),
                )
            }
            "map" | "props" => Value::Map(
                xml::elements(node)
                    .filter_map(|entry| {
                        Some((entry.attribute("key")?.to_owned(), self.held(entry, file)))
                    })
                    .collect(),
            ),
            "ref" | "idref" => Value::Ref(
                node.attribute("bean").or(node.attribute("local")).unwrap_or_default().to_owned(),
                place.clone(),
            ),
            _ => Value::Text(
                xml::text(node),
                place.clone(),
                node.first_child().unwrap_or(node).range().start,
            ),
        };
        let is_top = node.parent_element().is_some_and(|parent| parent.parent_element().is_none());
        let name = node
            .attribute("id")
            .or(node.attribute("name"))
            .map(str::to_owned)
            .or(is_top.then(|| format!("#{}", self.named.len())));
        match name {
            Some(name) => {
                self.named.insert(name.clone(), value);
                Value::Ref(name, place)
            }
            None => value,
        }
    }

    /// What a property or an entry holds, in an attribute or inside.
    fn held(&mut self, node: Node, file: &Rc<RuleFile>) -> Value {
        let place = Place { file: file.clone(), span: node.range() };
        match (
            node.attribute("value"),
            node.attribute("ref").or(node.attribute("value-ref")),
            xml::elements(node).find(|inner| !inner.has_tag_name("description")),
        ) {
            (Some(text), ..) => Value::Text(text.to_owned(), place, node.range().start),
            (_, Some(name), _) => Value::Ref(name.to_owned(), place),
            (.., Some(inner)) => self.value(inner, file),
            _ => Value::Text(
                xml::text(node),
                place,
                node.first_child().unwrap_or(node).range().start,
            ),
        }
    }
}

/// The `properties` of a configurer: a map, or lines of `name=value`.
fn properties(bean: &Bean) -> Vec<(String, Value)> {
    match bean.properties.get("properties") {
        Some(Value::Map(entries)) => entries.clone(),
        Some(Value::Text(text, place, start)) => {
            let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', '!']));
            let entries = lines.filter_map(|line| {
                let (name, value) = line.split_once('=')?;
                // In a properties file a backslash quotes the next character.
                let value = value
                    .trim_start()
                    .split(r"\\")
                    .map(|piece| piece.replace('\\', ""))
                    .collect::<Vec<_>>()
                    .join(r"\");
                Some((
                    name.trim().to_owned(),
                    Value::Text(
                        value,
                        place.clone(),
                        start + (line.as_ptr().addr() - text.as_ptr().addr()),
                    ),
                ))
            });
            entries.collect()
        }
        _ => Vec::new(),
    }
}
