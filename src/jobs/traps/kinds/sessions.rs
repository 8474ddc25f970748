//! Session ids: a token that gives each visit its own URL for the same page.
//!
//! A token can name a page too, as in `watch?v=...`. Its name, the number of pages that share it, and their digests tell the two apart.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use super::{Clue, LEAST_SAMPLED, Site, Suspect, is_plain, parameter_removal};
use crate::jobs::traps::address::{
    self, holds_one_of, is_one_of, is_token, offset_in, parameters, segments,
};
use crate::jobs::traps::finding::{Evidence, TrapKind};
use crate::jobs::traps::measures::{Measures, Reading};

/// A rule asks for no more of a token than this.
const MOST_CHARACTERS: usize = 16;

/// ColdFusion's session has two parts, which go together.
const COLDFUSION: &str = "cfid cftoken";

/// Where a URL has the token.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Carrier<T = String> {
    Parameter(T),
    /// The segment that follows this folder.
    Segment(T),
}

/// How much its name says.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// Only a web framework's session has it.
    Sure,
    Likely,
    Open,
    /// It tends to name a page.
    Against,
}

struct Session {
    carrier: Carrier,
    naming: Naming,
}

/// ASP.NET without cookies starts each path with `(S(token))`.
fn is_of_asp(segment: &str) -> bool {
    segment.len() > 20 && segment.starts_with('(') && segment.ends_with("))")
}

fn naming(name: &str) -> Naming {
    if holds_one_of(name, "jsessionid phpsessid aspsessionid cftoken oscsid")
        || is_one_of(name, "zenid")
    {
        Naming::Sure
    } else if holds_one_of(name, "sess csrf nonce") || is_one_of(name, "sid s cfid token") {
        Naming::Likely
    } else if address::names_page(name) || address::is_paging(name) {
        Naming::Against
    } else {
        Naming::Open
    }
}

pub(super) fn suspects(site: &Site) -> Vec<Suspect> {
    // For each carrier: its URLs in the sample, its shortest token, and whether that is ASP.NET's.
    let mut found = BTreeMap::<Carrier<&str>, (usize, usize, bool)>::new();
    let mut note = |carrier, token: &str| {
        let (sampled, shortest, is_asp) =
            found.entry(carrier).or_insert((0, MOST_CHARACTERS, false));
        *sampled += 1;
        *shortest = token.len().min(*shortest);
        *is_asp |= is_of_asp(token);
    };
    for rest in site.pages.iter().map(|page| page.rest) {
        for parameter in parameters(rest)
            .filter(|parameter| is_token(parameter.value) && is_plain(parameter.name))
        {
            note(Carrier::Parameter(parameter.name), parameter.value);
        }
        let is_folder =
            |segment: &&str| rest[offset_in(rest, segment) + segment.len()..].starts_with('/');
        if let Some(segment) = segments(rest)
            .take(3)
            .filter(is_folder)
            .find(|segment| is_of_asp(segment) || (segment.len() >= 16 && is_token(segment)))
        {
            note(Carrier::Segment(&rest[..offset_in(rest, segment)]), segment);
        }
    }
    let has_digests = site.pages.iter().any(|page| page.content.is_some());
    let suspect =
        |(carrier, (sampled, shortest, is_asp)): (Carrier<&str>, (usize, usize, bool))| {
            let (carrier, naming, regex, wildcard) = match carrier {
                Carrier::Parameter(name) => {
                    let regex =
                        format!("/.*[?&;]{}=[A-Za-z0-9_.!-]{{{shortest}}}", address::regex(name));
                    (
                        Carrier::Parameter(name.to_owned()),
                        naming(name),
                        regex,
                        Some(format!("/*{name}=*")),
                    )
                }
                Carrier::Segment(folder) if is_asp => {
                    let regex = format!(r"{}\([A-Z]\([^/]*\)\)/", address::regex(folder));
                    (
                        Carrier::Segment(folder.to_owned()),
                        Naming::Sure,
                        regex,
                        Some(format!("{}(*))/*", address::wildcard(folder))),
                    )
                }
                Carrier::Segment(folder) => {
                    let naming = match segments(folder).last().map(naming) {
                        None => Naming::Open,
                        Some(Naming::Open) => Naming::Against,
                        Some(naming) => naming,
                    };
                    let regex = format!(
                        "{}(?=[^/]*[0-9])[A-Za-z0-9]{{{shortest},}}/",
                        address::regex(folder)
                    );
                    (Carrier::Segment(folder.to_owned()), naming, regex, None)
                }
            };
            let is_worth_trying =
                sampled >= LEAST_SAMPLED && (naming != Naming::Against || has_digests);
            is_worth_trying
                .then(|| site.suspect(Session { carrier, naming }, regex, wildcard, sampled))
        };
    found.into_iter().filter_map(suspect).collect()
}

impl Session {
    fn token<'u>(&self, rest: &'u str) -> &'u str {
        let token = match &self.carrier {
            Carrier::Parameter(name) => parameters(rest)
                .find(|parameter| parameter.name == name)
                .map(|parameter| parameter.value),
            Carrier::Segment(folder) => {
                rest.strip_prefix(folder).and_then(|rest| rest.split('/').next())
            }
        };
        token.unwrap_or_default()
    }
}

impl Clue for Session {
    fn masked(&self, url: &str) -> String {
        let rest =
            address::split(url.as_bytes()).map_or("", |(_, rest)| &url[url.len() - rest.len()..]);
        match self.token(rest) {
            "" => url.to_owned(),
            token => url.replace(token, crate::url::MASK),
        }
    }

    fn kind(&self) -> TrapKind {
        TrapKind::Session
    }

    fn read(&self, rest: &str) -> Reading {
        let token = self.token(rest);
        let page = match &self.carrier {
            Carrier::Parameter(name) => address::without_parameters(rest, |parameter| {
                // The pages of one list do not show that the token is shared.
                let is_paging = self.naming == Naming::Open
                    && address::is_paging(parameter.name)
                    && address::is_number(parameter.value);
                parameter.name == name || is_one_of(parameter.name, COLDFUSION) || is_paging
            }),
            Carrier::Segment(folder) => {
                [folder, rest.get(folder.len() + token.len() + 1..).unwrap_or_default()].concat()
            }
        };
        Reading { page: Some(page), values: vec![xxh3_64(token.as_bytes())], ..Reading::default() }
    }

    fn judge(&self, measures: &Measures) -> Option<Evidence> {
        let urls = measures.urls.count();
        let pages = measures.pages.count();
        let values = measures.values.count();
        let is_proved = measures.pages_keep_their_content() == Some(true) && urls >= 2 * pages;
        let least_pages = if matches!(self.carrier, Carrier::Segment(_)) { 10 } else { 5 };
        let is_trap = match self.naming {
            Naming::Sure => true,
            Naming::Likely => {
                let is_shared = urls >= 3 * pages || (2 * urls >= 3 * pages && urls >= 2 * values);
                is_proved || (pages >= 2 && (is_shared || 2 * measures.pages_only_here() < pages))
            }
            Naming::Open => is_proved || (urls >= 3 * pages && measures.spreads_over(least_pages)),
            Naming::Against => is_proved && pages >= 2,
        };
        let name = match &self.carrier {
            Carrier::Parameter(name) => name.clone(),
            Carrier::Segment(folder) => format!("{}{{token}}/", address::shown(folder)),
        };
        (is_trap && values >= 3).then_some(Evidence::Session { name, values, urls, pages })
    }

    fn removal(&self, origin: &str) -> Option<String> {
        Some(match &self.carrier {
            Carrier::Parameter(name) if is_one_of(name, COLDFUSION) => {
                parameter_removal(origin, "(?i:cfid|cftoken)")
            }
            Carrier::Parameter(name) => parameter_removal(origin, &address::regex(name)),
            Carrier::Segment(folder) => {
                format!(
                    r"({origin}{})(?:\([A-Z]\([^/]*\)\)|(?=[^/]*[0-9])[A-Za-z0-9]{{16,}})/(.*)$",
                    address::regex(folder)
                )
            }
        })
    }
}
