//! The decide rules that match regexes.

use std::sync::Arc;

use super::Reader;
use super::opinion::{Opinion, Role};
use crate::dialects::gap::Field;
use crate::dialects::heritrix::classes::Subject;
use crate::dialects::heritrix::failure::{Evaluated, Failure};
use crate::dialects::heritrix::questions::FieldMatches;
use crate::dialects::heritrix::spring::{Place, Value};
use crate::dialects::heritrix::view::{Text, View};
use crate::dialects::load::Syntax;
use crate::pattern::regex::{Flags, Flavor};
use crate::pattern::{Backtracker, Expr};
use crate::policy::{Condition, Verdict};

/// The endings of `MatchesFilePatternDecideRule`'s presets; `ALL` is their union.
const PRESETS: [(&str, &str); 4] = [
    ("IMAGES", "bmp|gif|jpe?g|png|svg|tiff?"),
    ("AUDIO", "aac|aiff?|m3u|m4a|midi?|mp2|mp3|mp4|mpa|ogg|ra|ram|wav|wma"),
    ("VIDEO", "asf|asx|avi|flv|mov|mp4|mpeg|mpg|qt|ram|rm|smil|wmv"),
    ("MISC", "doc|pdf|ppt|swf"),
];

impl<'b> Reader<'_, 'b, '_> {
    pub(super) fn file_pattern(
        &mut self,
        view: &View<'b>,
        is_negated: bool,
        action: Verdict,
    ) -> Evaluated<()> {
        let choices = ["ALL", "IMAGES", "AUDIO", "VIDEO", "MISC", "CUSTOM"];
        let preset = view.choice("usePreset", &choices, self.builder)?.unwrap_or("ALL");
        if preset == "CUSTOM" {
            return self.regex(view, Subject::Url, is_negated, action);
        }
        let chosen = PRESETS.iter().filter(|(name, _)| preset == "ALL" || preset == *name);
        let endings: Vec<_> = chosen.map(|(_, endings)| *endings).collect();
        let found = self.builder.finds(&format!(r"(?i)\.(?:{})$", endings.join("|")));
        self.add_bean(
            view,
            &format!(" {preset}"),
            action,
            [vec![Condition { wanted: !is_negated, ..found }]],
        );
        Ok(())
    }

    pub(super) fn regex(
        &mut self,
        view: &View<'b>,
        subject: Subject,
        is_negated: bool,
        action: Verdict,
    ) -> Evaluated<()> {
        let place = &view.bean.place;
        let default = || Text { text: ".".to_owned(), place, offset: place.span.start };
        let regex = view.text("regex", self.builder)?.unwrap_or_else(default);
        let (found, search) = self.compiled(view, &regex, subject, true)?;
        self.add_regex(
            view,
            regex,
            search,
            subject,
            action,
            Condition { wanted: !is_negated, ..found },
        );
        Ok(())
    }

    pub(super) fn regex_list(
        &mut self,
        view: &View<'b>,
        subject: Subject,
        is_negated: bool,
        action: Verdict,
    ) -> Evaluated<()> {
        let is_or = view.switch("listLogicalOr", true, self.builder)?;
        let items = view.items("regexList");
        // "Any of them" and "not all of them" each make a rule of every regex.
        let singly = is_or != is_negated || matches!(items, [Value::Text(..)]);
        let mut conditions = Vec::new();
        let mut is_empty = true;
        for item in items {
            let regexes = match (view.texts_of(item, self.builder), item) {
                (
                    Err(Failure::Gap(gap)),
                    Value::Text(written, place, _) | Value::Items(written, place),
                ) if singly => {
                    self.add_unknown(
                        view.bean,
                        place,
                        view.bean.short_class(),
                        action,
                        gap,
                        written,
                    );
                    is_empty = false;
                    continue;
                }
                (regexes, _) => regexes?,
            };
            for regex in regexes {
                is_empty = false;
                let (found, search) = self.compiled(view, &regex, subject, is_or)?;
                let condition = Condition { wanted: !is_negated, ..found };
                if !singly {
                    conditions.push(condition);
                    continue;
                }
                let Place { file, span } = regex.place;
                let extent = file.text[span.clone()]
                    .starts_with("<value")
                    .then(|| file.widened(span.clone()));
                let opinion = self.add_regex(view, regex, search, subject, action, condition);
                opinion.role = if is_negated { Role::NegatedItem } else { Role::Plain };
                opinion.details().extent = extent;
            }
        }
        // An empty list matches nothing.
        if !conditions.is_empty() || (is_negated && is_empty) {
            self.add_bean(view, "", action, [conditions]).needs(field_of(subject));
        }
        Ok(())
    }

    /// The condition that a regex matches the whole subject, and its search. Java compiles it with any blanks.
    ///
    /// Of the annotations it must match any one if `is_or`, and else every one.
    fn compiled(
        &mut self,
        view: &View,
        regex: &Text,
        subject: Subject,
        is_or: bool,
    ) -> Evaluated<(Condition, Expr)> {
        let search = regex
            .place
            .file
            .regex(regex.offset, &regex.text, Flavor::Java, Flags::default())?
            .whole();
        let question = match subject {
            Subject::Url => return Ok((self.builder.matches(&search), search)),
            Subject::HopPath => return Ok((self.builder.hop_path(search.clone()), search)),
            Subject::ContentType => FieldMatches::ContentType,
            Subject::Annotations if is_or => FieldMatches::AnyAnnotation,
            Subject::Annotations => FieldMatches::EveryAnnotation,
        };
        let message = "Heritrix asks the scope before the fetch, when this rule's field is not yet known; it is judged here by the logged one";
        let fix = "move the rule to a processor that runs after the fetch, such as the WARC writer's shouldProcessRule";
        self.builder.skipped("asked-before-fetch", view.bean.place.source(), message, fix);
        let name = format!("{subject:?} {is_or} {search:?}");
        Ok((
            self.builder.is_true(&name, Arc::new(question(Backtracker::new(&search.tidied())))),
            search,
        ))
    }

    fn add_regex(
        &mut self,
        view: &View,
        regex: Text,
        search: Expr,
        subject: Subject,
        action: Verdict,
        condition: Condition,
    ) -> &mut Opinion {
        // A regex on a line of its own is shown there.
        let Text { text, place, offset } = regex;
        let offset = match &place.file.text[offset..] {
            rest if text.starts_with('\n') => offset + rest.len() - rest.trim_start().len(),
            _ => offset,
        };
        let place = Place::at(place.file.clone(), offset);
        let opinion = self.add(view.bean, place, text, action, [vec![condition]]);
        opinion.needs(field_of(subject));
        if subject == Subject::Url {
            opinion.details().syntax = Syntax::Regex(Flavor::Java, search.into());
        }
        opinion
    }
}

fn field_of(subject: Subject) -> Option<Field> {
    match subject {
        Subject::Url => None,
        Subject::HopPath => Some(Field::HopPath),
        Subject::ContentType => Some(Field::ContentType),
        Subject::Annotations => Some(Field::Annotations),
    }
}
