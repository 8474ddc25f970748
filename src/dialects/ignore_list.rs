//! Ignore lists: ArchiveBot's JSON, or one regex a line as grab-site and Heritrix's trap lists have it.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::builder::Draft;
use super::{Builder, Notation, Order, RuleFile, Syntax};
use crate::error::Result;
use crate::pattern::Bound;
use crate::pattern::regex::{Flags, Flavor};
use crate::policy::Verdict;
use crate::url::authority;

const PLACEHOLDERS: [&str; 3] = ["{primary_url}", "{primary_netloc}", "{any_start_netloc}"];

pub(super) fn has_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|name| text.contains(name))
}

pub(super) fn is_json(file: &RuleFile) -> bool {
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

pub(super) fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    let (options, is_java) = (builder.options, builder.options.java_whole_url);
    let (flavor, notation) = if is_java {
        (Flavor::Java, Notation::WholeRegex)
    } else {
        (Flavor::Python, Notation::Regex)
    };
    (builder.traits.notation, builder.order) = (notation, Order::Irrelevant);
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
        let (offset, is_open) = (extent.start, !is_java && has_placeholder(&text));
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
