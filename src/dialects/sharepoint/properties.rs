//! The properties of an exported rule, checked and turned into a crawl rule.

use std::ops::Range;

use super::export::Record;
use super::property::Property;
use crate::dialects::load::{Builder, RuleFile};
use crate::error::Result;
use crate::policy::{Auth, Settings, Verdict};
use crate::text::table::{squeezed, whole_number};

/// One crawl rule of SharePoint 2007 or later.
pub(in crate::dialects) struct CrawlRule {
    pub offset: usize,
    pub extent: Range<usize>,
    pub path: String,
    /// `None` if the export does not say, and the path could be either.
    pub is_regex: Option<bool>,
    pub match_case: bool,
    pub action: Verdict,
    /// "Crawl complex URLs" on an include, "Exclude complex URLs" on an exclusion.
    pub complex_urls: bool,
    pub settings: Settings,
}

/// An authentication kind by its word, by SharePoint's name for it, or by its number.
pub(in crate::dialects) fn auth_kind(text: &str) -> Option<Auth> {
    let text = squeezed(text);
    let word =
        ["accountruleaccess", "ruleaccess", "access"].iter().find_map(|end| text.strip_suffix(end));
    let named = Auth::ALL.into_iter().find(|kind| kind.name() == word.unwrap_or(&text));
    named.or_else(|| Auth::ALL.get(text.parse::<usize>().ok()?).copied())
}

/// The rules in ascending priority, or in file order if the export has none.
pub(super) fn crawl_rules(
    file: &RuleFile,
    records: Vec<Record>,
    builder: &mut Builder,
) -> Result<Vec<CrawlRule>> {
    let has_priorities =
        records.iter().any(|record| record.properties.contains_key(&Property::Priority));
    let is_named = |property| records.iter().any(|record| record.named.contains(&property));
    let states_regexes = is_named(Property::IsAdvancedRegularExpression);
    let mut rules = Vec::new();
    for record in &records {
        let reader = Reader { file, record, states_regexes };
        if !reader.flag(Property::Enabled, true)? {
            builder.skipped(
                "disabled-rule",
                file.source(record.offset),
                "this rule is disabled",
                "enable or delete it",
            );
            continue;
        }
        let priority = if has_priorities {
            reader.required(Property::Priority, "a whole number", whole_number)?
        } else {
            0
        };
        rules.push((priority, reader.crawl_rule()?));
    }
    if !rules.is_empty() {
        let has_includes = rules.iter().any(|(_, rule)| rule.action.is_fetched());
        note_unstated(file, is_named, has_includes, builder);
    }
    rules.sort_by_key(|(priority, _)| *priority);
    if let Some(tie) = rules.windows(2).find(|pair| has_priorities && pair[0].0 == pair[1].0) {
        let source = file.source(tie[1].1.offset);
        builder.note(format!("{source}: two rules have priority {}, which SharePoint never allows; file order is used", tie[0].0));
    }
    Ok(rules.into_iter().map(|(_, rule)| rule).collect())
}

/// Records which of the columns that decide are missing, so that nothing is proved from their defaults.
fn note_unstated(
    file: &RuleFile,
    is_named: impl Fn(Property) -> bool,
    has_includes: bool,
    builder: &mut Builder,
) {
    let lacking = |columns: &[(Property, &'static str)]| {
        let lacking = columns.iter().filter(|(property, _)| !is_named(*property));
        lacking.map(|(_, name)| *name).collect::<Vec<_>>()
    };
    let matching = lacking(&[
        (Property::IsAdvancedRegularExpression, "IsAdvancedRegularExpression"),
        (Property::CaseSensitiveUrl, "CaseSensitiveURL"),
    ]);
    let mut outcome = lacking(&[
        (Property::SuppressIndexing, "SuppressIndexing"),
        (Property::FollowComplexUrls, "FollowComplexUrls"),
        (Property::CrawlAsHttp, "CrawlAsHttp"),
    ]);
    if !is_named(Property::AuthenticationType) && !is_named(Property::AccountName) {
        outcome.push("AccountName");
    }
    if !has_includes {
        outcome.clear();
    }
    if !matching.is_empty() || !outcome.is_empty() {
        builder.note(format!(
            "{} has no column for {}, so every rule is taken to have the usual value there: export all columns to be sure",
            file.name,
            [&matching[..], &outcome[..]].concat().join(", ")
        ));
    }
    builder.caveats.unstated.matching.extend(matching);
    builder.caveats.unstated.outcome.extend(outcome);
}

/// Whether a path has operators that a wildcard would hardly have as text.
fn may_be_regex(path: &str) -> bool {
    let path = path.split_once("://[").map_or(path, |(_, after_address)| after_address);
    let has_count = path.match_indices('{').any(|(at, _)| {
        let count = path[at + 1..].split('}').next().unwrap_or_default();
        count.len() < 8 && count.starts_with(|c: char| c.is_ascii_digit())
    });
    // In `*.*` the dot is meant as one.
    let has_any_run = path.replace("*.*", "").contains(".*") && !path.starts_with("*:");
    has_count
        || has_any_run
        || ["[", "|", ".+", ")?", ")*", ")+"].iter().any(|op| path.contains(op))
}

struct Reader<'r> {
    states_regexes: bool,
    file: &'r RuleFile,
    record: &'r Record,
}

impl Reader<'_> {
    fn text(&self, property: Property) -> Option<String> {
        self.record.properties.get(&property).cloned()
    }

    fn optional<T>(
        &self,
        property: Property,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(text) = self.record.properties.get(&property) else { return Ok(None) };
        let fault = || {
            let cause = format!("{property:?} must be {expected}");
            let error = self.file.error_at(self.record.offset, cause);
            // In a row whose cells have slipped, any of them can be the password.
            if self.record.has_secrets { error } else { error.showing(text, 0..text.len()) }
        };
        parse(text).map(Some).ok_or_else(fault)
    }

    fn required<T>(
        &self,
        property: Property,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<T> {
        let missing =
            || self.file.error_at(self.record.offset, format!("this rule has no {property:?}"));
        self.optional(property, expected, parse)?.ok_or_else(missing)
    }

    fn flag(&self, property: Property, default: bool) -> Result<bool> {
        // Excel saves booleans in the language of its user.
        let parse = |text: &str| match squeezed(text).as_str() {
            "true" | "1" | "yes" | "y" | "wahr" | "vrai" | "verdadero" | "vero" | "waar" => {
                Some(true)
            }
            "false" | "0" | "no" | "n" | "falsch" | "faux" | "falso" | "onwaar" => Some(false),
            _ => None,
        };
        Ok(self.optional(property, "True or False", parse)?.unwrap_or(default))
    }

    fn crawl_rule(&self) -> Result<CrawlRule> {
        let includes = self.required(Property::Type, "InclusionRule or ExclusionRule", |text| {
            match (squeezed(text).as_str(), whole_number(text)) {
                ("inclusionrule" | "inclusion" | "include", _) | (_, Some(0)) => Some(true),
                ("exclusionrule" | "exclusion" | "exclude", _) | (_, Some(1)) => Some(false),
                _ => None,
            }
        })?;
        let action = match (includes, self.flag(Property::SuppressIndexing, false)?) {
            (false, _) => Verdict::Exclude,
            (true, true) => Verdict::FollowOnly,
            (true, false) => Verdict::Include,
        };
        let auth = self.optional(
            Property::AuthenticationType,
            "one of SharePoint's kinds, such as NTLMAccountRuleAccess",
            auth_kind,
        )?;
        let account = self.text(Property::AccountName).filter(|_| auth != Some(Auth::Default));
        let settings = Settings {
            auth: auth.unwrap_or(if account.is_some() { Auth::Ntlm } else { Auth::Default }),
            account,
            crawl_as_http: self.flag(Property::CrawlAsHttp, false)?,
            content_class: self.text(Property::ContentClass),
            security_trimmer: self
                .text(Property::PluggableSecurityTrimmerId)
                .filter(|id| whole_number(id).is_none_or(|id| id > 0)),
            ..Settings::default()
        };
        let path = self.required(Property::Path, "a path", |path| Some(path.to_owned()))?;
        let is_regex = self.flag(Property::IsAdvancedRegularExpression, false)?;
        Ok(CrawlRule {
            offset: self.record.offset,
            extent: self.record.extent.clone(),
            is_regex: (self.states_regexes || !may_be_regex(&path)).then_some(is_regex),
            path,
            match_case: self.flag(Property::CaseSensitiveUrl, false)?,
            action,
            complex_urls: self.flag(Property::FollowComplexUrls, true)?,
            settings,
        })
    }
}
