//! The decide rules that are one rule each, with no list of regexes or prefixes.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Reader;
use crate::dialects::gap::{Field, Gap};
use crate::dialects::heritrix::classes::Kind;
use crate::dialects::heritrix::failure::Evaluated;
use crate::dialects::heritrix::identity;
use crate::dialects::heritrix::questions::{CrossesDomain, HasReferrer, SeedIsAmong};
use crate::dialects::heritrix::spring::Value;
use crate::dialects::heritrix::surt::{self, PrefixSet};
use crate::dialects::heritrix::view::View;
use crate::dialects::load::SeedRedirect;
use crate::pattern::Expr;
use crate::pattern::regex::fragment;
use crate::policy::{Condition, Verdict};

/// A hop path keeps this many letters, behind a count of the earlier hops.
const HOP_LETTERS: i32 = 50;
/// No URL that Heritrix accepts has more characters, and so no more slashes or repeats.
const MOST_IN_URL: i32 = surt::MAX_LENGTH as i32;
/// Old logs spell out every hop. None is this long.
const MOST_HOPS_SPELT: i32 = 500;

impl<'b> Reader<'_, 'b, '_> {
    pub(super) fn simple(&mut self, view: &View<'b>, kind: Kind, action: Verdict) -> Evaluated<()> {
        let mut detail = String::new();
        let mut in_sheet = None;
        let mut number = |reader: &mut Self, name: &str, default: i32| {
            let value = view.number(name, default, reader.builder)?;
            detail += &format!(" {name}={value}");
            if let Some(Value::Text(_, place, _)) = view.overlay.get(name) {
                in_sheet = Some(place.clone());
            }
            Evaluated::Ok(value)
        };
        let (conditions, needs) = match kind {
            Kind::Always => (Vec::new(), None),
            Kind::RepeatedSegments => match number(self, "maxRepetitions", 2)? {
                ..=0 => return Err(Gap::Setting(format!("{}.maxRepetitions", view.path)).into()),
                times => {
                    (vec![self.builder.finds(&format!(r"/(.*?/)\1{{{}}}", times.min(1000)))], None)
                }
            },
            Kind::ManySegments => {
                let slashes = number(self, "maxPathDepth", 20)?.clamp(-1, MOST_IN_URL) + 1;
                // In a URL such as `dns:a/b`, the path is all after the colon.
                let start = "^[^:]*:(?://[^/?#]*|[^/?#]+)";
                let path = if slashes == 0 {
                    ":.".to_owned()
                } else {
                    format!("{start}(?:/[^/?#]*){{{slashes}}}")
                };
                (vec![self.builder.finds(&path)], None)
            }
            Kind::Schemes => (vec![self.other_scheme(view)?], None),
            Kind::ManyHops => match number(self, "maxHops", 20)? {
                ..0 => (Vec::new(), None),
                most => (vec![self.hops(&more_hops_than(most))], Some(Field::HopPath)),
            },
            // Only the hops after the last navigation, submit or manifest link count, and redirects are free.
            Kind::Transclusion => {
                let too_many = number(self, "maxTransHops", 2)?.clamp(-1, 2 * HOP_LETTERS) + 1;
                let too_speculative =
                    number(self, "maxSpeculativeHops", 1)?.clamp(-1, 2 * HOP_LETTERS) + 1;
                let conditions = vec![
                    self.hops("[^LSM]$"),
                    !self.hops(&format!("(?:[^LSMR]R*){{{too_many}}}$")),
                    !self.hops(&format!("(?:X[^LSMX]*){{{too_speculative}}}$")),
                ];
                (conditions, Some(Field::HopPath))
            }
            Kind::Prerequisite => (vec![self.hops("P$")], Some(Field::HopPath)),
            // The target of a seed's redirect is marked as a seed before the scope sees it.
            Kind::IsSeed if self.seeds.redirects_add_seeds => {
                let redirects = format!("^R{{0,{}}}$", SeedRedirect::MOST_HOPS);
                (vec![self.hops(&redirects)], Some(Field::HopPath))
            }
            Kind::IsSeed => (vec![self.hops("^$")], Some(Field::HopPath)),
            Kind::HasReferrer => (
                vec![self.builder.is_true("referrer", Arc::new(HasReferrer(None)))],
                Some(Field::Referrer),
            ),
            Kind::CrossesDomain => (
                vec![self.builder.is_true("crosses domain", Arc::new(CrossesDomain))],
                Some(Field::Referrer),
            ),
            Kind::ReferrerPrefixes => {
                let texts = view.texts("surtPrefixes", self.builder)?;
                let directives =
                    texts.iter().map(|found| found.text.trim()).filter(|text| !text.is_empty());
                (
                    vec![self.referrer_in(PrefixSet::new(directives.map(surt::of_directive)))],
                    Some(Field::Referrer),
                )
            }
            Kind::SourceSeed => {
                let seeds: BTreeSet<_> = view
                    .texts("sourceSeeds", self.builder)?
                    .into_iter()
                    .map(|found| found.text)
                    .collect();
                let name = format!("seed {}", identity::hash(&seeds));
                (vec![self.builder.is_true(&name, Arc::new(SeedIsAmong(seeds)))], Some(Field::Seed))
            }
            _ => return Err(Gap::OpaqueClass(view.bean.class.clone()).into()),
        };
        let place = in_sheet.unwrap_or_else(|| view.bean.place.clone());
        let text = format!("{}{detail}", view.bean.short_class());
        self.add(view.bean, place, text, action, [conditions]).needs(needs);
        Ok(())
    }

    pub(super) fn referrer_in(&mut self, prefixes: PrefixSet) -> Condition {
        let name = format!("referrer {}", identity::hash(&prefixes));
        self.builder.is_true(&name, Arc::new(HasReferrer(Some(prefixes))))
    }

    fn hops(&mut self, pattern: &str) -> Condition {
        self.builder.hop_path(fragment(pattern))
    }

    fn other_scheme(&mut self, view: &View<'b>) -> Evaluated<Condition> {
        let mut schemes: Vec<_> =
            view.texts("schemes", self.builder)?.into_iter().map(|found| found.text).collect();
        if view.get("schemes").is_none() {
            schemes = ["http", "https", "ftp", "dns", "whois", "sftp"].map(String::from).into();
        }
        // Heritrix has put the URL's scheme in lower case, and compares it with the list as that stands.
        schemes.retain(|scheme| !scheme.contains(char::is_uppercase));
        let listed = Expr::alt(schemes.iter().map(|scheme| Expr::any_case(scheme)));
        Ok(!self.builder.matches(&Expr::concat([Expr::Start, listed, Expr::text(":")])))
    }
}

/// A regex for the hop paths of more than so many hops.
fn more_hops_than(most: i32) -> String {
    let spelt = || format!("[A-Z]{{{}}}", most + 1);
    let counted = || format!(r"^(?:{})\+", above(most - HOP_LETTERS));
    match most {
        ..HOP_LETTERS => spelt(),
        HOP_LETTERS..MOST_HOPS_SPELT => format!("{}|{}", counted(), spelt()),
        _ => counted(),
    }
}

/// A regex for the decimal numbers above `number`.
fn above(number: i32) -> String {
    let digits = number.to_string();
    let mut regex = format!("[1-9][0-9]{{{},}}", digits.len());
    for (at, digit) in digits.bytes().enumerate().filter(|(_, digit)| *digit < b'9') {
        let (same, next, left) = (&digits[..at], char::from(digit + 1), digits.len() - at - 1);
        regex += &format!("|{same}[{next}-9][0-9]{{{left}}}");
    }
    regex
}
