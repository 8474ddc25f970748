//! Heritrix's decide rules, each as the conditions under which it has an opinion.

use std::ops::Range;
use std::rc::Rc;

use super::beans::{Bean, Beans, MAX_DEPTH, Place, Value};
use super::failure::{Evaluated, Failure, Unevaluable};
use super::identity;
use super::placeholders::filled;
use super::settings::{prefixes, setting, text_of};
use super::surt::{self, Reach};
use crate::dialects::load::{Builder, RuleFile, Syntax};
use crate::error::Result;
use crate::pattern::Expr;
use crate::pattern::regex::{Flags, Flavor, fragment};
use crate::policy::{Condition, Verdict};

/// The endings of `MatchesFilePatternDecideRule`'s presets; `ALL` is their union.
const PRESETS: [(&str, &str); 4] = [
    ("images", "bmp|gif|jpe?g|png|svg|tiff?"),
    ("audio", "aac|aiff?|m3u|m4a|midi?|mp2|mp3|mp4|mpa|ogg|ra|ram|wav|wma"),
    ("video", "asf|asx|avi|flv|mov|mp4|mpeg|mpg|qt|ram|rm|smil|wmv"),
    ("misc", "doc|pdf|ppt|swf"),
];
/// A hop path keeps this many letters, behind a count of the earlier hops.
const HOP_LETTERS: u32 = 50;
const MAX_BEANS: usize = 100_000;

/// One rule as a report names it: a bean, or one regex or prefix of a bean.
pub(super) struct Opinion {
    /// The bean's place in the sequence.
    pub bean: usize,
    pub file: Rc<RuleFile>,
    pub offset: usize,
    pub text: String,
    pub action: Verdict,
    pub syntax: Syntax,
    pub extent: Option<Range<usize>>,
    pub cases: Vec<(Vec<Condition>, Verdict)>,
    /// It is one regex of a negated list, which has an opinion on every URL once it is empty.
    pub is_negated_item: bool,
}

impl Opinion {
    pub fn identity(&self) -> (usize, &str, usize, &str, Verdict) {
        (self.bean, &self.file.name, self.offset, &self.text, self.action)
    }
}

impl PartialEq for Opinion {
    fn eq(&self, other: &Opinion) -> bool {
        self.identity() == other.identity() && self.cases == other.cases
    }
}

pub(super) struct Reader<'a, 'o> {
    beans: &'a Beans,
    builder: &'a mut Builder<'o>,
    opinions: Vec<Opinion>,
    visited: usize,
    /// How often each rule that cannot be evaluated has come up, by its identity.
    unknowns: foldhash::HashMap<String, usize>,
}

impl Reader<'_, '_> {
    pub fn opinions(beans: &Beans, builder: &mut Builder) -> Result<Vec<Opinion>> {
        let mut reader = Reader {
            beans,
            builder,
            opinions: Vec::new(),
            visited: 0,
            unknowns: Default::default(),
        };
        reader.rule(&beans.named["scope"], 0)?;
        Ok(reader.opinions)
    }

    fn setting<T: std::str::FromStr>(
        &mut self,
        bean: &Bean,
        name: &str,
        default: T,
    ) -> Evaluated<T> {
        setting(bean, name, default, self.beans, self.builder)
    }

    fn add(
        &mut self,
        place: &Place,
        offset: usize,
        text: String,
        action: Verdict,
        conditions: Vec<Condition>,
    ) -> &mut Opinion {
        let bean = self.visited;
        let file = place.file.clone();
        let cases = vec![(conditions, action)];
        let at = self.opinions.len();
        self.opinions.push(Opinion {
            bean,
            file,
            offset,
            text,
            action,
            syntax: Syntax::Other,
            extent: None,
            cases,
            is_negated_item: false,
        });
        &mut self.opinions[at]
    }

    /// Adds a rule that may or may not apply to any URL; with `Unknown`, in either direction.
    ///
    /// `identity` stands for all else that the rule depends on.
    fn add_unknown(
        &mut self,
        place: &Place,
        offset: usize,
        name: &str,
        action: Verdict,
        Unevaluable(why): Unevaluable,
        identity: &str,
    ) {
        self.builder.note(format!(
            "{}: {name} cannot be evaluated, as {why}; URLs that it could turn are unknown",
            place.file.source(offset)
        ));
        let verdicts = [Verdict::Include, Verdict::Exclude]
            .into_iter()
            .filter(|&verdict| action == verdict || action == Verdict::Unknown);
        // Even two equal rules may differ, as each can keep state.
        let identity = format!("{name} {why} {identity}");
        let count =
            *self.unknowns.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        let cases = verdicts
            .map(|verdict| {
                (vec![self.builder.unknowable(&format!("{identity} {count} {verdict}"))], verdict)
            })
            .collect();
        self.add(place, offset, format!("{name} ({why})"), action, Vec::new()).cases = cases;
    }

    /// The same for a whole bean.
    fn add_unknown_bean(&mut self, bean: &Bean, action: Verdict, why: Unevaluable) {
        let identity = identity::of(bean, self.beans, self.builder).to_string();
        self.add_unknown(
            &bean.place,
            bean.place.span.start,
            bean.short_class(),
            action,
            why,
            &identity,
        );
    }

    fn rule(&mut self, value: &Value, depth: usize) -> Result<()> {
        self.visited += 1;
        let bean = match self.beans.resolved(value) {
            Value::Bean(bean) => bean,
            Value::Ref(name, place) => {
                self.add_unknown(
                    place,
                    place.span.start,
                    name,
                    Verdict::Unknown,
                    Unevaluable("the bean is missing".to_owned()),
                    "",
                );
                return Ok(());
            }
            Value::Text(text, place, at) => {
                self.add_unknown(
                    place,
                    *at,
                    text,
                    Verdict::Unknown,
                    Unevaluable("it is no bean".to_owned()),
                    "",
                );
                return Ok(());
            }
            Value::List(_) | Value::Map(_) => return Ok(()),
        };
        if depth > MAX_DEPTH || self.visited > MAX_BEANS {
            return Err(bean
                .place
                .file
                .error_at(bean.place.span.start, "this sequence holds itself, or nests too deep"));
        }
        let name = bean.short_class();
        let is_stock = bean.class.starts_with("org.archive.");
        let decision = match self.setting(bean, "decision", String::new()) {
            Err(Failure::Fault(error)) => return Err(error),
            decision => decision,
        };
        let action = match (decision.as_deref(), name) {
            (_, "AcceptDecideRule" | "PrerequisiteAcceptDecideRule" | "SeedAcceptDecideRule")
                if is_stock =>
            {
                Verdict::Include
            }
            (_, "RejectDecideRule" | "PathologicalPathDecideRule") if is_stock => Verdict::Exclude,
            (Ok("none"), _) => return Ok(()),
            (Ok("accept"), _) => Verdict::Include,
            (Ok("reject"), _) => Verdict::Exclude,
            (
                Ok(""),
                "TooManyHopsDecideRule"
                | "TooManyPathSegmentsDecideRule"
                | "SchemeNotInSetDecideRule",
            ) if is_stock => Verdict::Exclude,
            (Ok(""), _)
                if is_stock
                    && ["Regex", "Pattern", "Surt", "Hosts", "Domains", "Transclusion"]
                        .iter()
                        .any(|kind| name.contains(kind)) =>
            {
                Verdict::Include
            }
            _ => Verdict::Unknown,
        };
        let read = match self.setting(bean, "enabled", true) {
            Ok(false) => Ok(()),
            Err(trouble) => Err(trouble),
            Ok(true) if name.ends_with("DecideRuleSequence") => {
                if !is_stock {
                    self.builder.caveats.unread.push(bean.class.clone());
                    self.builder.note(format!(
                        "the custom class {name} is read as a plain DecideRuleSequence"
                    ));
                }
                return self
                    .beans
                    .items(bean, "rules")
                    .iter()
                    .try_for_each(|rule| self.rule(rule, depth + 1));
            }
            Ok(true) if !is_stock => {
                Err(Unevaluable(format!("its class {} is not one of Heritrix's own", bean.class))
                    .into())
            }
            Ok(true) => self.stock_rule(bean, action),
        };
        match read {
            Err(Failure::Fault(error)) => Err(error),
            Err(Failure::Unevaluable(why)) => {
                self.add_unknown_bean(bean, action, why);
                Ok(())
            }
            Ok(()) => Ok(()),
        }
    }

    fn stock_rule(&mut self, bean: &Bean, action: Verdict) -> Evaluated<()> {
        let name = bean.short_class();
        let (negated, kind) = name.strip_prefix("Not").map_or((false, name), |kind| (true, kind));
        let mut detail = String::new();
        let mut count = |reader: &mut Self, name: &str, default: u32| {
            let value = reader.setting(bean, name, i64::from(default))?.clamp(0, 10_000_000_000);
            detail += &format!(" {name}={value}");
            Evaluated::Ok(value.min(u32::MAX as i64 - 1) as u32)
        };
        let conditions = match kind.trim_end_matches("DecideRule") {
            _ if action == Verdict::Unknown => {
                return Err(
                    Unevaluable("it needs more than the URL and the hop path".to_owned()).into()
                );
            }
            "Accept" | "Reject" => Vec::new(),
            "MatchesRegex" | "MatchesListRegex" | "HopsPathMatchesRegex" => {
                return self.regexes(bean, action, negated);
            }
            "SurtPrefixed" => return self.surts(bean, action, negated, Reach::Prefix),
            "OnHosts" => return self.surts(bean, action, negated, Reach::Host),
            "OnDomains" => return self.surts(bean, action, negated, Reach::Domain),
            "MatchesFilePattern" => {
                match self.setting(bean, "usePreset", "all".to_owned())?.as_str() {
                    "custom" => return self.regexes(bean, action, negated),
                    preset => {
                        let endings: Vec<_> = PRESETS
                            .iter()
                            .filter(|(name, _)| preset == "all" || preset == *name)
                            .map(|(_, endings)| *endings)
                            .collect();
                        detail = format!(" {}", preset.to_uppercase());
                        vec![Condition {
                            wanted: !negated,
                            ..self.builder.finds(&format!(r"(?i)\.(?:{})$", endings.join("|")))
                        }]
                    }
                }
            }
            "PathologicalPath" => vec![{
                let times = count(self, "maxRepetitions", 2)?.min(1000);
                self.builder.finds(&format!(r"/(.*?/)\1{{{times}}}"))
            }],
            "TooManyPathSegments" => vec![{
                let slashes = count(self, "maxPathDepth", 20)?.min(10_000) + 1;
                self.builder.finds(&format!("^[^:]*://[^/?#]*(?:/[^/?#]*){{{slashes}}}"))
            }],
            "SchemeNotInSet" => {
                let listed = self
                    .beans
                    .items(bean, "schemes")
                    .iter()
                    .map(|scheme| text_of(scheme, self.beans, self.builder))
                    .collect::<Evaluated<Vec<_>>>()?;
                let schemes = if bean.properties.contains_key("schemes") {
                    listed
                } else {
                    ["http", "https", "ftp", "dns", "whois", "sftp"].map(String::from).into()
                };
                let any = Expr::alt(schemes.iter().map(|scheme| Expr::any_case(scheme.trim())));
                vec![!self.builder.matches(&Expr::concat([Expr::Start, any, Expr::text(":")]))]
            }
            "TooManyHops" => vec![{
                let most = count(self, "maxHops", 20)?;
                self.hops(&if most < HOP_LETTERS {
                    format!("[A-Z]{{{}}}", most + 1)
                } else {
                    format!(r"^(?:{})\+", above(most - HOP_LETTERS))
                })
            }],
            // Only the hops after the last navigation, submit or manifest link count, and redirects are free.
            "Transclusion" => {
                let most = count(self, "maxTransHops", 2)?.min(HOP_LETTERS) + 1;
                let guesses = count(self, "maxSpeculativeHops", 1)?.min(HOP_LETTERS) + 1;
                vec![
                    self.hops("[^LSM]$"),
                    !self.hops(&format!("(?:[^LSMR]R*){{{most}}}$")),
                    !self.hops(&format!("(?:X[^LSMX]*){{{guesses}}}$")),
                ]
            }
            "PrerequisiteAccept" => vec![self.hops("P$")],
            _ => {
                return Err(
                    Unevaluable("it needs more than the URL and the hop path".to_owned()).into()
                );
            }
        };
        self.add(&bean.place, bean.place.span.start, format!("{name}{detail}"), action, conditions);
        Ok(())
    }

    fn hops(&mut self, pattern: &str) -> Condition {
        self.builder.hop_path(fragment(pattern))
    }

    fn regexes(&mut self, bean: &Bean, action: Verdict, negated: bool) -> Evaluated<()> {
        let is_list = bean.properties.contains_key("regexList") || bean.class.contains("List");
        let is_or = self.setting(bean, "listLogicalOr", true)?;
        let values = self.beans.items(bean, if is_list { "regexList" } else { "regex" });
        let mut conditions = Vec::new();
        // "Any of them" and "not all of them" each make a rule of every regex.
        let singly = is_or != negated || values.len() == 1;
        for value in values {
            let Value::Text(text, place, offset) = self.beans.resolved(value) else {
                return Err(Unevaluable("a regex or its list is missing".to_owned()).into());
            };
            let text = match filled(text, place, self.beans, self.builder) {
                Err(Failure::Unevaluable(why)) if singly => {
                    self.add_unknown(place, *offset, bean.short_class(), action, why, text);
                    continue;
                }
                text => text?,
            };
            let search = place
                .file
                .regex(*offset, text.trim(), Flavor::Java, Flags::default())
                .map_err(Failure::Fault)?
                .whole();
            let found = if bean.class.contains("HopsPath") {
                self.builder.hop_path(search.clone())
            } else {
                self.builder.matches(&search)
            };
            conditions.push(Condition { wanted: !negated, ..found });
            if singly {
                let is_item = is_list && place.file.text[place.span.clone()].starts_with("<value");
                let opinion = self.add(
                    place,
                    *offset,
                    text.trim().to_owned(),
                    action,
                    std::mem::take(&mut conditions),
                );
                opinion.is_negated_item = is_list && negated;
                opinion.syntax = Syntax::Regex(Flavor::Java, search.into());
                opinion.extent = is_item.then(|| place.file.widened(place.span.clone()));
            }
        }
        // An empty list matches nothing.
        if (!singly && !values.is_empty()) || (negated && values.is_empty()) {
            self.add(
                &bean.place,
                bean.place.span.start,
                bean.short_class().to_owned(),
                action,
                conditions,
            );
        }
        Ok(())
    }

    fn surts(
        &mut self,
        bean: &Bean,
        action: Verdict,
        negated: bool,
        reach: Reach,
    ) -> Evaluated<()> {
        let (entries, mut lacks) = prefixes(bean, action, self.beans, self.builder)?;
        lacks.extend(
            self.setting(bean, "alsoCheckVia", false)?
                .then(|| Unevaluable("it also checks the referrer".to_owned())),
        );
        if negated && !lacks.is_empty() {
            return Err(lacks.swap_remove(0).into());
        }
        let mut none_of = Vec::new();
        for entry in entries {
            let reach = if entry.is_directive { Reach::Prefix } else { reach };
            let searches = surt::searches(&surt::widened(&entry.prefix, reach), !negated);
            let conditions =
                searches.iter().map(|search| self.builder.matches(search)).collect::<Vec<_>>();
            if negated {
                none_of.push(!conditions[0]);
            } else {
                self.add(
                    &Place { file: entry.file, span: 0..0 },
                    entry.offset,
                    entry.text,
                    action,
                    conditions,
                );
            }
        }
        if negated {
            self.add(
                &bean.place,
                bean.place.span.start,
                bean.short_class().to_owned(),
                action,
                none_of,
            );
        }
        for why in lacks {
            self.add_unknown_bean(bean, action, why);
        }
        Ok(())
    }
}

/// A regex for the decimal numbers above `number`.
fn above(number: u32) -> String {
    let digits = number.to_string();
    let greater = digits.char_indices().filter(|(_, digit)| *digit < '9').map(|(at, digit)| {
        format!(
            "|{}[{}-9][0-9]{{{}}}",
            &digits[..at],
            char::from(digit as u8 + 1),
            digits.len() - at - 1
        )
    });
    format!("[1-9][0-9]{{{},}}", digits.len()) + &greater.collect::<String>()
}
