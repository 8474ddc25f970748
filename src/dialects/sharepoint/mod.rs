//! SharePoint's crawl rules: what they mean, whichever file they came from.

mod address;
mod export;
mod lints;
mod path;
mod properties;
mod property;

pub(super) use address::Address;
pub(super) use path::{wildcard, wildcard_2003};
pub(super) use properties::{CrawlRule, auth_kind};

use super::load::{
    Audience, Builder, ComplexExclusion, ContentSource, Evidence, Notation, OpenOption, RuleFile,
    RuleSystem, Syntax,
};
use crate::dialects::load::Draft;
use crate::error::Result;
use crate::pattern::regex::Flavor;
use crate::policy::{Cause, Condition, Decision, Settings, Verdict};

/// The readings that a file or the options choose.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub content_source: Option<ContentSource>,
    pub complex_exclusion: Option<ComplexExclusion>,
}

/// An export of the crawl rules.
pub(super) struct Export;

impl RuleSystem for Export {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        let rules = properties::crawl_rules(file, export::records(file)?, builder)?;
        add(file, rules, Reading::default(), builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        by == Evidence::Columns && export::looks_like_export(file)
    }
}

/// The kind of content source, which is taken to be a web source unless somebody says.
static CONTENT_SOURCE: OpenOption = OpenOption {
    concerns: |url| url.contains(&b'?'),
    crawler: "SharePoint",
    question: "this SharePoint crawl log holds a URL with `?`, whose verdict depends on the kind of content source: \
        pass --content-source sharepoint for SharePoint sites, or --content-source web for web sites",
    cause: Cause::ComplexUrl,
    advice: "a web source is assumed, which takes a URL with `?` only through an include with FollowComplexUrls; \
        for SharePoint sites pass --content-source sharepoint",
    others: Audience::ContentSource(ContentSource::Sharepoint),
};

/// Adds a stage of rules, which are in their order of priority.
pub(super) fn add(
    file: &RuleFile,
    rules: Vec<CrawlRule>,
    reading: Reading,
    builder: &mut Builder,
) -> Result<()> {
    builder.normalize_with(Address { decodes_spaces: true })?;
    builder.conventions.lints = &lints::ALL;
    let policy = ComplexUrls::new(reading, builder);
    for rule in rules {
        let text = rule.path.trim();
        if text.is_empty() {
            return Err(file.error_at(rule.offset, "this rule has no path"));
        }
        let names_query = text.contains(if rule.is_regex == Some(true) { "[?]" } else { "?" });
        if names_query && rule.action == Verdict::Exclude && builder.premises.open_option.is_some()
        {
            builder.note(
                "these rules are read for a web source, where a `?` keeps a URL out by itself; \
                 for SharePoint sites pass --content-source sharepoint",
            );
        }
        let (search, syntax) = if rule.is_regex == Some(true) {
            let search = path::regex(text, rule.match_case)
                .map_err(|error| file.pattern_error(rule.offset, text, error))?;
            (search.clone(), Syntax::Regex(Flavor::SharePoint, search.into()))
        } else {
            (path::crawl_rule_wildcard(text, rule.match_case), Syntax::Wildcard)
        };
        let matches = builder.matches(&search);
        let draft = Draft {
            offset: rule.offset,
            text,
            action: rule.action,
            syntax,
            extent: Some(rule.extent),
        };
        let decision = builder.rule(file, draft)?;
        let mut conditions = vec![matches];
        if rule.is_regex.is_none()
            && let Ok(regex) = path::regex(text, rule.match_case)
        {
            builder.note(format!(
                "{}: the export does not say whether this rule is a regex, so URLs that it could match are unknown",
                file.source(rule.offset)
            ));
            let is_regex = builder.unknowable(&format!("{text} is a regex"));
            let as_regex = [builder.matches(&regex), is_regex];
            policy.add(&as_regex, decision, rule.complex_urls, rule.settings.clone(), builder);
            conditions.push(!is_regex);
        }
        policy.add(&conditions, decision, rule.complex_urls, rule.settings, builder);
    }
    policy.end_stage(builder);
    Ok(())
}

/// What happens to URLs with a `?`, in every version of SharePoint.
pub(super) struct ComplexUrls {
    has_query: Condition,
    is_web: bool,
    exclusion: ComplexExclusion,
}

impl ComplexUrls {
    pub fn new(reading: Reading, builder: &mut Builder) -> ComplexUrls {
        let source = builder.options.content_source.or(reading.content_source);
        let exclusion = builder.options.complex_exclusion.or(reading.complex_exclusion);
        builder.conventions.notation = Notation::Wildcard;
        if source.is_none() {
            builder.premises.open_option = Some(&CONTENT_SOURCE);
        }
        ComplexUrls {
            has_query: builder.finds(r"\?"),
            is_web: source != Some(ContentSource::Sharepoint),
            exclusion: exclusion.unwrap_or(ComplexExclusion::All),
        }
    }

    /// Adds the clauses of one rule.
    pub fn add(
        &self,
        matches: &[Condition],
        decision: Decision,
        ticked: bool,
        settings: Settings,
        builder: &mut Builder,
    ) {
        if decision.verdict == Verdict::Exclude {
            let narrowed = ticked && self.exclusion == ComplexExclusion::QueryOnly;
            return builder.clause(
                matches.iter().copied().chain(narrowed.then_some(self.has_query)),
                decision,
            );
        }
        if !ticked && (self.is_web || settings.crawl_as_http) {
            let refusal =
                Decision { verdict: Verdict::Exclude, cause: Cause::ComplexUrl, ..decision };
            builder.clause(matches.iter().copied().chain([self.has_query]), refusal);
        }
        let settings = builder.settings(settings);
        builder.clause(matches.iter().copied(), Decision { settings, ..decision });
    }

    pub fn end_stage(self, builder: &mut Builder) {
        if self.is_web {
            builder
                .clause([self.has_query], Decision::built_in(Verdict::Exclude, Cause::ComplexUrl));
        }
        builder.end_stage(Verdict::Include);
    }
}
