//! Filter combinations: a few filters with a few values each, which multiply into thousands of views of one list.
//!
//! A parameter that names the page, or that steps through a list, is no filter. The rule leaves the views with a single filter.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Clue, LEAST_SAMPLED, Site, Suspect, is_plain};
use crate::jobs::traps::address::{self, Parameter, holds_one_of, offset_in, parameters, segments};
use crate::jobs::traps::finding::{Evidence, TrapKind};
use crate::jobs::traps::measures::{Measures, Reading};

/// A name with one of these in it is a filter's, whatever else it looks like.
const FILTER_WORDS: &str = "color colour size brand price sort order filter facet material rating style stock gender manufacturer";
/// A parameter with more values than this names pages.
const MOST_VALUES: usize = 200;
const MOST_NAMES: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Query,
    /// As in `/color-red/`, `/color=red/` or `/color/red/`.
    Path,
    /// As in Shopify's `/collections/all/red+silk`.
    Tags,
    /// As in PrestaShop's `?q=Color-red/Size-m`.
    Packed,
}

struct Facets {
    place: Place,
    names: Vec<String>,
}

/// A name without any index in brackets, and its value.
type Pair<'u> = (&'u str, &'u str);

fn without_index(name: &str) -> &str {
    name.split('[').next().and_then(|name| name.split("%5B").next()).unwrap_or(name)
}

impl Place {
    /// What may be the filters of a URL.
    fn pairs(self, rest: &str) -> Vec<Pair<'_>> {
        match self {
            Place::Query => {
                // WooCommerce gives each filter a second parameter, which says how its values combine.
                let own =
                    parameters(rest).filter(|parameter| !parameter.name.starts_with("query_type"));
                own.map(|parameter| (without_index(parameter.name), parameter.value)).collect()
            }
            Place::Path => path_pairs(rest),
            Place::Tags => {
                let tags = segments(rest)
                    .last()
                    .filter(|_| rest.contains("/collections/") || rest.contains("/tagged/"));
                tags.into_iter().flat_map(|tags| tags.split('+')).map(|tag| ("tag", tag)).collect()
            }
            Place::Packed => {
                let packed = parameters(rest).filter(|parameter| parameter.name == "q");
                let pieces = packed
                    .flat_map(|parameter| parameter.value.split('/'))
                    .flat_map(|piece| piece.split("%2F"));
                pieces
                    .filter(|piece| piece.starts_with(char::is_uppercase))
                    .filter_map(|piece| piece.split_once('-'))
                    .collect()
            }
        }
    }

    /// What stands before the filters of a URL, whose `pairs` these are.
    fn before<'u>(self, rest: &'u str, pairs: &[Pair<'u>]) -> &'u str {
        match (self, pairs.first()) {
            (Place::Path, Some(&(first, _))) | (Place::Tags, Some(&(_, first))) => {
                &rest[..offset_in(rest, first)]
            }
            _ => address::path(rest),
        }
    }
}

fn path_pairs(rest: &str) -> Vec<Pair<'_>> {
    let mut pairs = Vec::new();
    let mut segments = segments(rest);
    // Once a name has had a segment to itself, names and values take turns.
    let mut alternates = false;
    while let Some(segment) = segments.next() {
        let (name, value) = segment.split_once(['=', ':', '-', '_']).unwrap_or((segment, ""));
        let is_known = name.len() > 3 && address::is_one_of(name, FILTER_WORDS);
        alternates |= is_known && name == segment;
        if alternates {
            pairs.extend(segments.next().map(|value| (segment, value)));
        } else if is_known || segment[name.len()..].starts_with(['=', ':']) {
            pairs.push((name, value));
        }
    }
    pairs
}

/// One parameter can hold several values.
fn values(value: &str) -> impl Iterator<Item = &str> {
    value.split(',').flat_map(|value| value.split("%2C"))
}

/// The part of a site that a URL is in: its first folder, or else its script.
fn section(rest: &str) -> &str {
    let path = address::path(rest);
    match path[1..].find('/') {
        Some(end) => &path[..end + 2],
        None if path.contains('.') => path,
        None => "/",
    }
}

pub(super) fn suspects(site: &Site) -> Vec<Suspect> {
    let mut groups = BTreeMap::<(Place, &str), Vec<&str>>::new();
    for rest in site.pages.iter().map(|page| page.rest) {
        if rest.contains('?') && (rest.contains('&') || rest.contains(',') || rest.contains("%2C"))
        {
            groups.entry((Place::Query, section(rest))).or_default().push(rest);
        }
        let other_places = [
            (Place::Path, segments(rest).nth(2).is_some()),
            (Place::Tags, rest.contains('+')),
            (Place::Packed, rest.contains("q=")),
        ];
        for (place, _) in other_places
            .into_iter()
            .filter(|&(place, may_be)| may_be && place.pairs(rest).len() > 1)
        {
            groups.entry((place, section(rest))).or_default().push(rest);
        }
    }
    let groups = groups.into_iter().filter(|(_, urls)| urls.len() >= LEAST_SAMPLED);
    groups.filter_map(|((place, _), urls)| suspect(site, place, &urls)).collect()
}

/// How one name is used.
#[derive(Default)]
struct Usage<'u> {
    uses: usize,
    values: HashSet<&'u str>,
    /// A hash of each set of names that it stands in.
    companies: HashSet<u64>,
}

impl Usage<'_> {
    /// A filter has few values, and is no constant or coordinate.
    fn is_of_filter(&self, name: &str) -> bool {
        let Usage { uses, values, companies } = self;
        let is_optional = companies.len() > 1;
        if holds_one_of(name, FILTER_WORDS) {
            return values.len() > 1 || is_optional;
        }
        let has_other_job =
            address::is_paging(name) || address::is_idle(name) || address::names_page(name);
        let is_wordy = values.len() > 1 && values.iter().any(|value| value.parse::<f64>().is_err());
        values.len() <= MOST_VALUES.min(uses.div_ceil(2))
            && !has_other_job
            && (is_optional || is_wordy)
    }
}

fn filter_names<'u>(urls: &[Vec<Pair<'u>>]) -> BTreeSet<&'u str> {
    let mut by_name = foldhash::HashMap::<&str, Usage>::default();
    for pairs in urls {
        let names = pairs.iter().filter(|(name, _)| !address::is_paging(name));
        let company = names.map(|(name, _)| xxh3_64(name.as_bytes())).fold(0, u64::wrapping_add);
        for &(name, value) in pairs {
            let usage = by_name.entry(name).or_default();
            usage.companies.insert(company);
            usage.uses += values(value).count();
            if usage.values.len() <= MOST_VALUES {
                usage.values.extend(values(value));
            }
        }
    }
    by_name
        .into_iter()
        .filter(|(name, usage)| is_plain(name) && usage.is_of_filter(name))
        .map(|(name, _)| name)
        .collect()
}

fn suspect(site: &Site, place: Place, urls: &[&str]) -> Option<Suspect> {
    let pairs = Vec::from_iter(urls.iter().map(|rest| place.pairs(rest)));
    let filters = filter_names(&pairs);
    let mut names = BTreeSet::new();
    let mut paths = Vec::new();
    let mut has_lists = false;
    for (rest, pairs) in urls.iter().zip(&pairs) {
        let set = || pairs.iter().filter(|(name, _)| filters.contains(name));
        let count: usize = set().map(|(_, value)| values(value).count()).sum();
        if count > 2 || (count == 2 && set().all(|(name, _)| holds_one_of(name, FILTER_WORDS))) {
            names.extend(set().map(|(name, _)| *name));
            has_lists |= count > set().count();
            paths.push(place.before(rest, pairs));
        }
    }
    (paths.len() >= LEAST_SAMPLED && names.len() <= MOST_NAMES).then_some(())?;
    let names = Vec::from_iter(names.into_iter().map(str::to_owned));
    let folder = address::common_folder(paths.iter().copied());
    let start = address::regex(folder);
    let any = format!("(?:{})", address::any_of(&names));
    let is_one_path = paths.iter().all(|path| *path == folder) && !folder.ends_with('/');
    let [below, any_path] = if is_one_path { ["", ""] } else { ["[^?]*", "*"] };
    let (regex, wildcard) = match place {
        Place::Query => {
            let has_index = urls.iter().any(|rest| rest.contains('[') || rest.contains("%5B"));
            let filter = format!("{any}{}=", if has_index { r"(?:(?:\[|%5B)[^=&]*)?" } else { "" });
            let second = if has_lists {
                format!("(?:[^&]*(?:,|%2C)|.*&{filter})")
            } else {
                format!(".*&{filter}")
            };
            (format!(r"{below}\?(?:.*&)?{filter}{second}"), Some(format!("{any_path}?*&*")))
        }
        Place::Path => (format!("(?:[^?]*/)?{any}[=:_/-][^?]*/{any}[=:_/-]"), None),
        Place::Tags => (r"[^?]*\+[^/]*$".to_owned(), Some("*+*".to_owned())),
        Place::Packed => (
            format!(r"{below}\?(?:.*&)?q={any}-[^&]*(?:/|%2F)"),
            Some(format!("{any_path}?*q=*/*")),
        ),
    };
    let regex = start + &regex;
    let wildcard = wildcard.map(|end| address::wildcard(folder) + &end);
    Some(site.suspect(Facets { place, names }, regex, wildcard, paths.len()))
}

impl Clue for Facets {
    fn kind(&self) -> TrapKind {
        TrapKind::Facets
    }

    fn read(&self, rest: &str) -> Reading {
        let is_filter =
            |name: &str| self.names.binary_search_by(|known| known.as_str().cmp(name)).is_ok();
        let mut filters = self.place.pairs(rest);
        let page = match self.place {
            Place::Query => address::without_parameters(rest, |Parameter { name, .. }| {
                is_filter(without_index(name))
                    || address::is_paging(name)
                    || name.starts_with("query_type")
            }),
            place => place.before(rest, &filters).to_owned(),
        };
        filters.retain(|(name, _)| is_filter(name));
        let hashes = filters.iter().flat_map(|(name, value)| {
            values(value).map(|value| xxh3_64_with_seed(value.as_bytes(), xxh3_64(name.as_bytes())))
        });
        Reading { page: Some(page), values: hashes.collect(), ..Reading::default() }
    }

    fn judge(&self, measures: &Measures) -> Option<Evidence> {
        let urls = measures.urls.count();
        let pages = measures.pages.count();
        let values = measures.values.count();
        let combinations = measures.combinations.count();
        // In a hierarchy such as state, county and town, the last value settles the others.
        let multiply = combinations >= 2 * values && combinations >= 20;
        (multiply && urls >= 10 * pages).then(|| Evidence::Facets {
            names: self.names.clone(),
            values,
            combinations,
            urls,
            pages,
        })
    }
}
