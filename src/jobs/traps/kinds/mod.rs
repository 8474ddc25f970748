//! The kinds of trap, a file for each. A file says how to suspect one, and then what it takes to be sure.
//!
//! A large site is no trap. So no kind goes by a number of URLs alone.

mod calendars;
mod duplicates;
mod facets;
mod loops;
mod sessions;

use super::address;
use super::finding::{Evidence, TrapKind};
use super::measures::{Measures, Reading};
use crate::dialects::Exclusion;
use crate::input::Time;

/// A sample can be thin, so this many URLs in it make a suspect.
const LEAST_SAMPLED: usize = 3;

/// The sample of one host.
pub(super) struct Site<'s> {
    pub host: &'s str,
    pub pages: Vec<Page<'s>>,
    /// Further pages, which were drawn by their content.
    pub copies: Vec<Page<'s>>,
    pub crawl_time: Option<Time>,
}

#[derive(Clone, Copy)]
pub(super) struct Page<'s> {
    /// What follows the host.
    pub rest: &'s str,
    pub content: Option<u64>,
}

/// Some URLs that may be a trap.
pub(super) struct Suspect {
    pub clue: Box<dyn Clue>,
    /// What the rule for it is to match.
    pub exclusion: Exclusion,
    /// The regex for its URLs, if the rule is to leave some of them.
    pub region: Option<String>,
    /// How many of them the sample has.
    pub sampled: usize,
}

/// What has made a suspect one.
pub(super) trait Clue: Send + Sync {
    fn kind(&self) -> TrapKind;

    /// Reads what follows the host in one of the suspect's URLs.
    fn read(&self, rest: &str) -> Reading;

    /// `None` if the suspect is no trap.
    fn judge(&self, measures: &Measures) -> Option<Evidence>;

    /// One of the suspect's URLs with any secret hidden that only this clue knows for one.
    fn masked(&self, url: &str) -> String {
        url.to_owned()
    }

    /// If a normaliser is the cure: a regex for a whole URL, whose first two groups are what stays. `origin` starts it.
    fn removal(&self, _origin: &str) -> Option<String> {
        None
    }
}

impl Site<'_> {
    fn suspect(
        &self,
        clue: impl Clue + 'static,
        regex: String,
        wildcard: Option<String>,
        sampled: usize,
    ) -> Suspect {
        let exclusion = Exclusion { host: self.host.to_owned(), regex, wildcard };
        Suspect { clue: Box::new(clue), exclusion, region: None, sampled }
    }
}

pub(super) fn suspects(site: &Site) -> Vec<Suspect> {
    if site.pages.len() + site.copies.len() < LEAST_SAMPLED {
        return Vec::new();
    }
    let kinds = [
        loops::suspects,
        calendars::suspects,
        sessions::suspects,
        facets::suspects,
        duplicates::suspects,
    ];
    let mut suspects = Vec::from_iter(kinds.into_iter().flat_map(|suspects| suspects(site)));
    // A blank would end the rule in some files.
    suspects.retain(|Suspect { exclusion, .. }| {
        !exclusion
            .wildcard
            .iter()
            .chain([&exclusion.regex])
            .any(|text| text.contains(char::is_whitespace))
    });
    suspects
}

/// The [removal](Clue::removal) of a run of parameters, whose name is given as a regex.
fn parameter_removal(origin: &str, name: &str) -> String {
    let one = format!("{name}=[^&;#/?]*");
    // The whole query, or else its start, or else a later part of it or of the path.
    format!(
        r"({origin}/.*?)(?:\?(?:{one}[&;])*{one}(?=#|$)|(?<=\?)(?:{one}[&;])+|(?:[&;]{one})+)(.*)$"
    )
}

/// Whether a name can stand in a rule and a report as it is.
fn is_plain(name: &str) -> bool {
    (1..=40).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.%[]".contains(&byte))
        && !(name.len() >= 20 && address::is_token(name))
}
