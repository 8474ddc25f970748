//! PowerShell's exports, in CSV, JSON, CLIXML or plain XML, as lists of properties.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use roxmltree::Node;
use serde_json::Value;
use serde_json::value::RawValue;

use super::property::Property;
use crate::dialects::load::{RuleFile, foreign};
use crate::error::Result;
use crate::text::{table, xml};
use crate::url::names_secret;

/// One exported rule. It keeps only known properties, so secrets go no further than this file.
pub(super) struct Record {
    pub offset: usize,
    pub extent: Range<usize>,
    pub properties: BTreeMap<Property, String>,
    /// The known properties that the export names, with a value or without.
    pub named: BTreeSet<Property>,
    /// Whether the export has a place for passwords or other sign-in data.
    pub has_secrets: bool,
}

impl Record {
    fn new<'n>(
        file: &RuleFile,
        span: Range<usize>,
        pairs: impl IntoIterator<Item = (&'n str, String)>,
    ) -> Record {
        let mut record = Record {
            offset: span.start,
            extent: file.widened(span),
            properties: BTreeMap::new(),
            named: BTreeSet::new(),
            has_secrets: false,
        };
        for (name, value) in pairs {
            let Some(property) = Property::named(name) else {
                record.has_secrets |= names_secret(name) || name == "AuthenticationData";
                continue;
            };
            record.named.insert(property);
            if !value.trim().is_empty() {
                record.properties.insert(property, value.trim().to_owned());
            }
        }
        record
    }
}

pub(in crate::dialects) fn looks_like_export(file: &RuleFile) -> bool {
    let head: String = file.text.chars().take(1 << 16).collect::<String>().to_lowercase();
    let has = |word| head.contains(word);
    match head.trim_start().chars().next() {
        Some('<') => ["crawlrule", "clusionrule"].into_iter().any(has),
        Some('[' | '{') => has("\"path\"") && has("\"type\""),
        _ => header(file).is_some() || has("search.administration.crawlrule"),
    }
}

pub(super) fn records(file: &RuleFile) -> Result<Vec<Record>> {
    match file.text.trim_start().chars().next() {
        Some('[' | '{') => from_json(file),
        Some('<') => from_xml(file),
        None => Ok(Vec::new()),
        _ => from_csv(file),
    }
}

fn header(file: &RuleFile) -> Option<table::Header> {
    let has =
        |names: &[String], wanted| names.iter().any(|name| Property::named(name) == Some(wanted));
    table::find_header(file.text.as_bytes(), |names| {
        has(names, Property::Path) && has(names, Property::Type)
    })
}

fn from_csv(file: &RuleFile) -> Result<Vec<Record>> {
    let Some(header) = header(file) else {
        let cause = "no header names the columns Path and Type: export the rules with Export-Csv, ConvertTo-Json or Export-Clixml";
        return Err(foreign::error(file).unwrap_or_else(|| file.error_at(0, cause)));
    };
    let body = &file.text[header.end..];
    let mut row = csv::StringRecord::new();
    let mut records = Vec::new();
    let mut reader = table::reader(body.as_bytes(), header.delimiter);
    let offset = |reader: &csv::Reader<&[u8]>| {
        let rest = body[reader.position().byte() as usize..].trim_start_matches(['\r', '\n']);
        file.offset_of(rest)
    };
    loop {
        let start = offset(&reader);
        if !reader.read_record(&mut row).map_err(|error| file.error_at(start, error.to_string()))? {
            return Ok(records);
        }
        let is_header = row.iter().map(str::trim).eq(header.names.iter().map(String::as_str));
        if is_header || row.iter().all(|cell| cell.trim().is_empty()) || row[0].starts_with("#TYPE")
        {
            continue;
        }
        let overflows = row.iter().skip(header.names.len()).any(|cell| !cell.trim().is_empty());
        if overflows || file.text[start..offset(&reader)].matches('"').count() % 2 == 1 {
            return Err(file.error_at(
                start,
                "this row does not fit the header: a quote is missing or left open",
            ));
        }
        let cells = row.iter().chain(std::iter::repeat("")).map(str::to_owned);
        let pairs = header.names.iter().map(String::as_str).zip(cells);
        records.push(Record::new(file, start..offset(&reader), pairs));
    }
}

fn from_json(file: &RuleFile) -> Result<Vec<Record>> {
    let mut objects = Vec::<&RawValue>::new();
    for value in serde_json::Deserializer::from_str(&file.text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| file.json_error(&error))?;
        // Windows PowerShell can wrap an array as {"value": [...], "Count": n}.
        let wrapped = serde_json::from_str::<BTreeMap<String, &RawValue>>(value.get()).ok();
        let list = wrapped.and_then(|object| object.get("value").copied()).unwrap_or(value);
        objects.extend(serde_json::from_str(list.get()).unwrap_or(vec![value]));
    }
    let records = objects.into_iter().map(|object| {
        let start = file.offset_of(object.get());
        let fields: BTreeMap<String, Value> = serde_json::from_str(object.get())
            .map_err(|_| file.error_at(start, "a rule must be a JSON object"))?;
        let pairs = fields.iter().map(|(name, value)| (name.as_str(), json_text(value)));
        Ok(Record::new(file, start..start + object.get().len(), pairs))
    });
    records.collect()
}

fn json_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        // An enum that came through remoting is {"value": 1, "Value": "ExclusionRule"}.
        Value::Object(fields) => fields.get("value").map_or_else(|| "{...}".to_owned(), json_text),
        other => other.to_string(),
    }
}

fn from_xml(file: &RuleFile) -> Result<Vec<Record>> {
    let document = file.xml()?;
    let root = document.root_element();
    if root.has_tag_name("Objs") {
        // A collection exported whole is one object, with the rules in its list.
        let objects = xml::elements(root).flat_map(|object| {
            let list =
                xml::elements(object).find(|part| ["LST", "IE"].contains(&part.tag_name().name()));
            list.map_or(vec![object], |list| xml::elements(list).collect())
        });
        // A rule first met inside another, through `Parent`, is only referred to at the top.
        let resolved = |object: Node<'_, '_>| match object.attribute("RefId") {
            Some(id) if object.has_tag_name("Ref") => root
                .descendants()
                .find(|other| other.has_tag_name("Obj") && other.attribute("RefId") == Some(id))
                .map(|n| n.id()),
            _ => Some(object.id()),
        };
        let records = objects.map(|object| {
            let body = resolved(object).and_then(|id| document.get_node(id)).unwrap_or(object);
            let sets = xml::elements(body)
                .filter(|part| ["Props", "MS"].contains(&part.tag_name().name()));
            let pairs = sets
                .flat_map(xml::elements)
                .filter_map(|p| Some((p.attribute("N")?, clixml_text(p))));
            Record::new(file, object.range(), pairs)
        });
        return Ok(records.collect());
    }
    let is_rule = |node: &Node| {
        ["rule", "crawlrule", "object"].contains(&&*node.tag_name().name().to_lowercase())
    };
    let records: Vec<_> = root
        .descendants()
        .filter(is_rule)
        .map(|rule| {
            let attributes =
                rule.attributes().map(|attribute| (attribute.name(), attribute.value().to_owned()));
            let children = xml::elements(rule).map(|child| {
                let name = child
                    .attribute("name")
                    .or(child.attribute("Name"))
                    .unwrap_or(child.tag_name().name());
                (name, xml::text(child))
            });
            Record::new(
                file,
                rule.range(),
                [("Path", xml::text(rule))].into_iter().chain(attributes).chain(children),
            )
        })
        .collect();
    if records.is_empty()
        && !root.descendants().any(|node| node.tag_name().name().contains("Rules"))
    {
        return Err(file.error_at(root.range().start, "this XML has no Rule or CrawlRule elements"));
    }
    Ok(records)
}

/// A scalar's text or an enum's name, with CLIXML's `_xHHHH_` escapes undone.
fn clixml_text(property: Node) -> String {
    let is_value = |part: &Node| ["ToString", "I32"].contains(&part.tag_name().name());
    let escaped = xml::text(xml::elements(property).find(is_value).unwrap_or(property));
    let mut units = Vec::new();
    let mut rest = escaped.as_str();
    while let Some(c) = rest.chars().next() {
        let digits = rest
            .strip_prefix("_x")
            .filter(|rest| rest.get(4..5) == Some("_"))
            .and_then(|rest| rest.get(..4));
        match digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
            Some(unit) => (units.push(unit), rest = &rest[7..]),
            None => (units.extend(&*c.encode_utf16(&mut [0; 2])), rest = &rest[c.len_utf8()..]),
        };
    }
    String::from_utf16_lossy(&units)
}
