//! Duplicate content: a parameter or a folder that gives other URLs to pages which the crawl has anyway.
//!
//! Digests show it. Without them, only the parameters that are known to change nothing are tried.

use std::collections::BTreeMap;

use super::{Clue, LEAST_SAMPLED, Site, Suspect, is_plain, parameter_removal};
use crate::jobs::traps::address::{self, parameters, segments};
use crate::jobs::traps::finding::{Evidence, TrapKind};
use crate::jobs::traps::measures::{Measures, Reading};

/// The share of its contents that must be found elsewhere for a part to be needless.
const NEARLY_ALL: f64 = 0.95;
/// So many sampled URLs with one content make their folder a suspect.
const MANY_COPIES: usize = 10;
/// The analytics parameters all start so, and are one suspect.
const TRACKING: &str = "utm_";

const INDEX_NAMES: [&str; 3] = ["/index.html", "/index.htm", "/index.php"];

/// What the copies have, and their originals lack.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Parameter(String),
    /// With whether it is the first of the path.
    Segment(String, bool),
    /// A folder that answers every request with the same few pages.
    Folder(String),
    /// The name of a folder's default page.
    Index,
    /// The links that sort a folder's listing in Apache.
    ListingOrder,
}

fn parameter(name: &str) -> Part {
    Part::Parameter(if name.starts_with(TRACKING) { TRACKING } else { name }.to_owned())
}

fn differences(original: &str, copy: &str) -> Vec<Part> {
    if address::path(original) == address::path(copy) {
        let is_new = |own: &address::Parameter| {
            !parameters(original).any(|other| (other.name, other.value) == (own.name, own.value))
        };
        return parameters(copy)
            .filter(|own| is_new(own) && is_plain(own.name))
            .map(|own| parameter(own.name))
            .collect();
    }
    let mut added = segments(copy)
        .enumerate()
        .filter(|(_, own)| !segments(original).any(|other| other == *own));
    let word = added.next().filter(|(_, word)| is_plain(word) && !address::is_number(word));
    word.map(|(at, word)| Part::Segment(word.to_owned(), at == 0)).into_iter().collect()
}

pub(super) fn suspects(site: &Site) -> Vec<Suspect> {
    let mut votes = BTreeMap::<Part, usize>::new();
    let has_folders = site.pages.iter().any(|page| page.rest.ends_with('/'));
    for page in &site.pages {
        if has_folders && INDEX_NAMES.iter().any(|name| page.rest.ends_with(name)) {
            *votes.entry(Part::Index).or_default() += 1;
        } else if page.rest.contains("/?C=") {
            *votes.entry(Part::ListingOrder).or_default() += 1;
        }
        if let Some(idle) = parameters(page.rest).find(|parameter| address::is_idle(parameter.name))
        {
            *votes.entry(parameter(idle.name)).or_default() += 1;
        }
    }
    let mut digested =
        Vec::from_iter(site.pages.iter().chain(&site.copies).filter(|page| page.content.is_some()));
    digested.sort_unstable_by(|one, other| {
        (one.content, one.rest.len(), one.rest).cmp(&(other.content, other.rest.len(), other.rest))
    });
    digested.dedup_by(|one, other| (one.content, one.rest) == (other.content, other.rest));
    for same in digested.chunk_by(|one, other| one.content == other.content) {
        for part in same[1..].iter().flat_map(|copy| differences(same[0].rest, copy.rest)) {
            *votes.entry(part).or_default() += 1;
        }
        let folder = address::common_folder(same.iter().map(|page| address::path(page.rest)));
        if same.len() >= MANY_COPIES && folder.len() > 1 && folder.ends_with('/') {
            *votes.entry(Part::Folder(folder.to_owned())).or_default() += same.len();
        }
    }
    let suspect = |(part, sampled): (Part, usize)| {
        let (regex, wildcard) = match &part {
            Part::Parameter(name) if name == TRACKING => {
                (format!("/.*[?&;]{name}"), format!("/*{name}*"))
            }
            Part::Parameter(name) => {
                (format!("/.*[?&;]{}(?:[=&]|$)", address::regex(name)), format!("/*{name}=*"))
            }
            Part::Segment(word, true) => {
                (format!("/{}(?:[/?]|$)", address::regex(word)), format!("/{word}/*"))
            }
            Part::Segment(word, false) => {
                (format!("/[^?]*/{}(?:[/?]|$)", address::regex(word)), format!("/*/{word}*"))
            }
            Part::Index => {
                (r"/(?:[^?]*/)?index\.(?:html?|php)$".to_owned(), "/*/index.html".to_owned())
            }
            Part::ListingOrder => {
                (r"/(?:[^?]*/)?\?C=[NMSD][;&]O=[AD]$".to_owned(), "/*?C=*O=*".to_owned())
            }
            Part::Folder(folder) => (address::regex(folder) + ".", address::wildcard(folder) + "*"),
        };
        site.suspect(part, regex, Some(wildcard), sampled)
    };
    votes.into_iter().filter(|&(_, sampled)| sampled >= LEAST_SAMPLED).map(suspect).collect()
}

impl Clue for Part {
    fn kind(&self) -> TrapKind {
        TrapKind::Duplicates
    }

    fn read(&self, rest: &str) -> Reading {
        let page = match self {
            Part::Parameter(name) => address::without_parameters(rest, |own| {
                own.name == name || address::is_idle(own.name)
            }),
            Part::Index | Part::ListingOrder => rest[..=rest.rfind('/').unwrap_or(0)].to_owned(),
            Part::Segment(..) | Part::Folder(_) => return Reading::default(),
        };
        Reading { page: Some(page), ..Reading::default() }
    }

    fn judge(&self, measures: &Measures) -> Option<Evidence> {
        let urls = measures.urls.count();
        let pages = measures.pages.count();
        let contents = measures.contents.count();
        let part = match self {
            Part::Parameter(name) if name == TRACKING => format!("{name}*"),
            Part::Parameter(name) => name.clone(),
            Part::Segment(word, _) => format!("/{word}"),
            Part::Folder(folder) => address::shown(folder),
            Part::Index => "/index.*".to_owned(),
            Part::ListingOrder => "?C=".to_owned(),
        };
        let share = measures.contents.share_in(&measures.outside_contents);
        let has_originals = 20 * measures.pages_only_here() <= pages;
        match (self, measures.digested()) {
            (_, Some(_)) if share >= NEARLY_ALL => Some(Evidence::Copies { part, urls, share }),
            (Part::Parameter(_), Some(digested))
                if measures.pages_keep_their_content() == Some(true) && digested >= 2 * pages =>
            {
                Some(Evidence::FewContents { part, urls, contents })
            }
            (Part::Folder(_), Some(digested)) if digested >= 50 * contents => {
                Some(Evidence::FewContents { part, urls, contents })
            }
            (Part::Parameter(name), _)
                if address::is_idle(name)
                    && (has_originals || (pages >= 5 && urls >= 3 * pages)) =>
            {
                Some(Evidence::Needless { part, urls, pages })
            }
            (Part::Index, None) | (Part::ListingOrder, _) if has_originals => {
                Some(Evidence::Needless { part, urls, pages })
            }
            _ => None,
        }
    }

    fn removal(&self, origin: &str) -> Option<String> {
        match self {
            Part::Parameter(name) if name == TRACKING => {
                Some(parameter_removal(origin, "utm_[a-z]+"))
            }
            Part::Parameter(name) => Some(parameter_removal(origin, &address::regex(name))),
            _ => None,
        }
    }
}
