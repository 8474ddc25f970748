//! crawlsieve's own TOML file, whose `system` picks the semantics.

mod chain;
mod lists;
mod portal;
mod rule_table;
pub(super) mod site_search;

use std::ops::Range;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use self::rule_table::{Action, RuleTable};
use super::load::{
    Builder, ComplexExclusion, ContentSource, Cutting, Evidence, FirstLines, Notation, RuleFile,
    RuleSystem, Syntax,
};
use super::sharepoint::{self, CrawlRule, Reading};
use crate::dialects::load::Draft;
use crate::error::Result;
use crate::pattern::regex::{Flags, Flavor};
use crate::policy::Verdict;

pub(super) struct TomlFile;

impl RuleSystem for TomlFile {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load(file, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        match by {
            Evidence::Signature => looks_like(FirstLines::of(file).first()),
            Evidence::Name => file.base_name().contains(".toml"),
            _ => false,
        }
    }

    fn without(&self, file: &RuleFile, cuts: &[Range<usize>]) -> String {
        Cutting::Toml.apply(file, cuts)
    }
}

/// Whether a file's first line that is no comment could only start one of ours.
fn looks_like(line: &str) -> bool {
    let key = line.split_once('=').map_or(line, |(key, _)| key).trim();
    let is_assignment = line
        .split_once('=')
        .is_some_and(|(_, value)| value.trim_start().starts_with(['"', '\'', '[']));
    ["[[rule]]", "[[site]]"].contains(&key)
        || (is_assignment && ["system", "default", "chain"].contains(&key))
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum System {
    Sharepoint,
    #[serde(rename = "sharepoint-2003")]
    Portal,
    SiteSearch,
    Lists,
}

#[derive(Deserialize)]
struct Kind {
    system: Option<System>,
    chain: Option<serde::de::IgnoredAny>,
}

fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    match parse::<Kind>(file)? {
        Kind { system: Some(System::Sharepoint), .. } => {
            let (rules, reading) = of_sharepoint(file)?;
            sharepoint::add(file, rules, reading, builder)
        }
        Kind { system: Some(System::Portal), .. } => portal::load(file, builder),
        Kind { system: Some(System::SiteSearch), .. } => site_search::load(file, builder),
        Kind { system: Some(System::Lists), .. } => lists::load(file, builder),
        Kind { chain: Some(_), .. } => chain::load(file, builder),
        Kind { .. } => load_plain(file, builder),
    }
}

/// An error shows no value, since any line that cannot be read may be meant for a password.
fn parse<T: DeserializeOwned>(file: &RuleFile) -> Result<T> {
    toml::from_str(&file.text).map_err(|error| {
        let message = error.message().trim_end();
        let cause = match message.rsplit_once(", expected ") {
            Some((found, expected)) if found.starts_with("invalid ") => {
                format!("this value is of the wrong kind: expected {expected}")
            }
            _ => message.to_owned(),
        };
        file.error_at(error.span().map_or(0, |span| span.start), cause)
    })
}

fn load_plain(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Plain {
        default: Option<Action>,
        #[serde(default)]
        rule: Vec<Spanned<RuleTable>>,
    }
    let plain: Plain = parse(file)?;
    builder.conventions.notation = Notation::TomlRegex;
    for table in &plain.rule {
        let entry = table.get_ref();
        let (pattern, is_regex) = rule_table::pattern(file, table)?;
        entry.refuse_sharepoint_keys(file)?;
        let offset = pattern.span().start;
        let text = pattern.get_ref();
        let match_case = entry.match_case(true);
        let (search, syntax) = if is_regex {
            let search = file.regex(
                offset,
                text,
                Flavor::Pcre,
                Flags { ignore_case: !match_case, unicode_case: true, ..Flags::default() },
            )?;
            (search.clone(), Syntax::Regex(Flavor::Pcre, search.into()))
        } else {
            (sharepoint::wildcard(text, match_case), Syntax::Wildcard)
        };
        let matches = builder.matches(&search);
        let draft = Draft {
            offset,
            text,
            action: entry.action(),
            syntax,
            extent: Some(rule_table::extent(file, table)),
        };
        let decision = builder.rule(file, draft)?;
        builder.clause([matches], decision);
    }
    builder.end_stage(plain.default.map_or(Verdict::Include, Verdict::from));
    Ok(())
}

/// `None` if the file is of another system than SharePoint 2007 and later.
pub(super) fn crawl_rules(file: &RuleFile) -> Result<Option<Vec<CrawlRule>>> {
    match parse::<Kind>(file)?.system {
        Some(System::Sharepoint) => Ok(Some(of_sharepoint(file)?.0)),
        _ => Ok(None),
    }
}

fn of_sharepoint(file: &RuleFile) -> Result<(Vec<CrawlRule>, Reading)> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Farm {
        #[serde(rename = "system")]
        _system: String,
        content_source: Option<ContentSource>,
        complex_exclusion: Option<ComplexExclusion>,
        #[serde(default)]
        rule: Vec<Spanned<RuleTable>>,
    }
    let Farm { content_source, complex_exclusion, rule, .. } = parse(file)?;
    let rules = rule.iter().map(|table| {
        let entry = table.get_ref();
        let (pattern, is_regex) = rule_table::pattern(file, table)?;
        Ok(CrawlRule {
            offset: pattern.span().start,
            extent: rule_table::extent(file, table),
            editable: Some(rule_table::editable(file, table, pattern)),
            path: pattern.get_ref().trim().to_owned(),
            is_regex: Some(is_regex),
            match_case: entry.match_case(false),
            includes: entry.action().is_fetched(),
            suppresses_indexing: entry.action() == Verdict::FollowOnly,
            unstated: Default::default(),
            complex_urls: entry.complex_urls(),
            settings: entry.settings(file)?,
        })
    });
    Ok((rules.collect::<Result<_>>()?, Reading { content_source, complex_exclusion }))
}
