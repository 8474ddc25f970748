//! The configuration of Browsertrix Crawler, in YAML or JSON: seeds, each with a scope of its own.

mod normalize;
mod scope;
mod seeds;
mod yaml;

use self::yaml::{Document, Node};
use super::load::{Builder, Evidence, Notation, RuleFile, RuleSystem, StatedPace};
use crate::error::Result;

/// Keys that no other rule file has.
const OWN_KEYS: [&str; 7] =
    ["seeds", "seedFile", "urlFile", "scopeType", "scopeExcludeRx", "generateWACZ", "blockRules"];

pub(super) struct Config;

impl RuleSystem for Config {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        let document = Document::parse(file)?;
        let root = document.root();
        if !root.is_mapping() {
            return Err(root
                .error("a Browsertrix configuration must be a mapping, with keys such as seeds"));
        }
        builder.premises.governs_pages_only = true;
        builder.conventions.notation = Notation::Regex;
        builder.conventions.stated_pace = Some(pace(root)?);
        if root.get(&["blockRules", "block-rules"]).is_some_and(|rules| !rules.is_empty_list()) {
            builder.note(
                "blockRules are not applied here: they govern embedded resources, and never a page",
            );
        }
        let further = seeds::files(root, file, builder)?;
        let seeds = seeds::read(root, file, &further, builder)?;
        scope::add(file, &seeds, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        let is_own_key = |line: &str| {
            line.split_once(':').is_some_and(|(key, _)| OWN_KEYS.contains(&key.trim_end()))
        };
        // A line of the crawler's log can name these keys too.
        let is_json =
            || file.text.trim_start().starts_with('{') && !file.text.contains("\"logLevel\"");
        by == Evidence::Keywords
            && (file.lines().take(10_000).any(|line| is_own_key(line.text))
                || (is_json()
                    && OWN_KEYS.iter().any(|key| file.text.contains(&format!("\"{key}\"")))))
    }
}

/// Each worker loads one page at a time, from any host.
fn pace(root: Node) -> Result<StatedPace> {
    let value = |keys: &[&str]| root.get(keys).filter(|node| !node.is_empty());
    let workers =
        value(&["workers", "w"]).map_or(Ok(1), |node| node.parsed::<u32>("a whole number"))?.max(1);
    let mut delay = 0.0;
    for keys in [
        &["pageExtraDelay", "page-extra-delay", "delay"][..],
        &["postLoadDelay", "post-load-delay"],
    ] {
        delay += value(keys)
            .map_or(Ok(0.0), |node| node.parsed::<f64>("a number of seconds"))?
            .clamp(0.0, 1e6);
    }
    Ok(StatedPace {
        delay: Some(delay),
        connections: Some(workers),
        per_host: Some(workers),
        ..StatedPace::default()
    })
}
