//! Ignore lists: ArchiveBot's JSON, or one regex a line as grab-site and Heritrix's trap lists have it.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::load::{Builder, Evidence, Notation, RuleFile, RuleSystem, Syntax};
use crate::dialects::load::Draft;
use crate::error::Result;
use crate::pattern::Bound;
use crate::pattern::regex::{Flags, Flavor};
use crate::policy::{Order, Verdict};
use crate::url::authority;

const PLACEHOLDERS: [&str; 3] = ["{primary_url}", "{primary_netloc}", "{any_start_netloc}"];

pub(super) struct IgnoreList;

impl RuleSystem for IgnoreList {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load(file, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        match by {
            Evidence::Lines => is_json(file) && file.text.contains("\"patterns\""),
            Evidence::Context => is_placed_as_one(file),
            _ => false,
        }
    }
}

/// grab-site keeps a crawl's list in `ignores`, and its stock lists without an ending in `ignore_sets`.
fn is_placed_as_one(file: &RuleFile) -> bool {
    let tells = |name: &str| {
        let name = name.to_lowercase().replace(['-', '_'], "");
        ["grabsite", "archivebot", "ignoreset", "igset"].iter().any(|word| name.contains(word))
    };
    let name = file.base_name();
    let path = std::path::absolute(&file.path).unwrap_or_default();
    let folder = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default();
    name.split(['.', '-', '_']).any(|word| word == "ignores")
        || tells(&name)
        || (!name.contains('.') && tells(&folder.to_string_lossy()))
        || has_placeholder(&file.text)
}

pub(super) fn has_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|name| text.contains(name))
}

fn is_json(file: &RuleFile) -> bool {
    file.text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

fn patterns(file: &RuleFile) -> Result<Vec<(String, Range<usize>)>> {
    #[derive(Deserialize)]
    struct Set<'j> {
        #[serde(borrow)]
        patterns: Vec<&'j RawValue>,
    }
    if !is_json(file) {
        let lines =
            file.lines().filter(|line| !line.text.is_empty() && !line.text.starts_with('#'));
        return Ok(lines.map(|line| (line.text.to_owned(), line.extent)).collect());
    }
    let set: Set = serde_json::from_str(&file.text).map_err(|error| file.json_error(&error))?;
    let patterns = set.patterns.into_iter().map(|json| {
        let span = file.offset_of(json.get())..file.offset_of(json.get()) + json.get().len();
        Ok((
            serde_json::from_str(json.get())
                .map_err(|_| file.error_at(span.start, "a pattern must be a string"))?,
            file.widened(span),
        ))
    });
    patterns.collect()
}

fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    let options = builder.options;
    let is_java = options.java_whole_url;
    let (flavor, notation) = if is_java {
        (Flavor::Java, Notation::WholeRegex)
    } else {
        (Flavor::Python, Notation::Regex)
    };
    builder.conventions.notation = notation;
    builder.order = Order::Irrelevant;
    if let Some(encoding) = file.marked {
        builder.note(format!("{} is in {} with a byte-order mark, which the crawler would refuse or take for part of a pattern", file.name, encoding.name()));
    }
    let escaped = |text: &str| {
        text.chars()
            .flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]))
            .collect::<String>()
    };
    let netloc = |url: &String| escaped(authority(url.as_bytes()).map_or(url, |range| &url[range]));
    options.start.iter().for_each(|start| builder.secrets.learn(start));
    for (text, extent) in patterns(file)? {
        let offset = extent.start;
        let is_open = !is_java && has_placeholder(&text);
        let filled = |values: [&str; 3]| {
            PLACEHOLDERS
                .iter()
                .zip(values)
                .fold(text.clone(), |text, (name, value)| text.replace(name, value))
        };
        let spellings = match &options.start[..] {
            _ if !is_open => vec![text.clone()],
            [] => vec![filled(["(?:.+)", "(?:[^/]+)", "(?:[^/]+)"])],
            [primary, ..] => options
                .start
                .iter()
                .map(|start| filled([&escaped(primary), &netloc(primary), &netloc(start)]))
                .collect(),
        };
        let parsed = spellings.iter().map(|spelling| {
            file.regex(offset, spelling, flavor, Flags::default())
                .map(|expr| if is_java { expr.whole() } else { expr })
        });
        let searches = parsed.collect::<Result<Vec<_>>>()?;
        let syntax = Syntax::Regex(flavor, searches[0].clone().into());
        let decision = builder.rule(
            file,
            Draft { offset, text: &text, action: Verdict::Exclude, syntax, extent: Some(extent) },
        )?;
        if is_open && options.start.is_empty() {
            builder.note(format!("{}: this rule needs the crawl's start URL, so URLs that it could match are unknown; give it with --start", file.source(offset)));
            let conditions = [
                builder.matches(&searches[0].approximated(Bound::Over)),
                builder.unknowable(&text),
            ];
            builder.clause(conditions, decision);
            continue;
        }
        for search in searches.iter().collect::<indexmap::IndexSet<_>>() {
            let matches = builder.matches(search);
            builder.clause([matches], decision);
        }
    }
    builder.end_stage(Verdict::Include);
    Ok(())
}
