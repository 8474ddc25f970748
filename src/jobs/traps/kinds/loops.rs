//! Loops. A relative link that is read from the wrong folder makes `/a/b/a/b/a/b`, and a link back to the present page nests URL in URL.
//!
//! A sound site can repeat a name too, but at one depth. A loop goes on through many.

use std::collections::{BTreeMap, BTreeSet};

use super::{Clue, LEAST_SAMPLED, Site, Suspect, is_plain};
use crate::jobs::traps::address::{self, offset_in, parameters, segments};
use crate::jobs::traps::finding::{Evidence, TrapKind};
use crate::jobs::traps::measures::{Measures, Reading};

/// A URL loops if it has something so many times.
const REPEATS: usize = 3;
/// Loops in more folders than this are one loop, which a template has put on every page.
const MOST_FOLDERS: usize = 10;
/// With more words than this, the rule takes any segment that repeats.
const MOST_WORDS: usize = 30;
/// So many of a loop's words in a row are taken even if none repeats.
const RUN_OF_WORDS: usize = 4;

/// A page that escapes its own address again makes `&amp;amp;amp;`.
const ENTITY: &str = "amp;";

struct PathLoop {
    folder: String,
    words: Vec<String>,
}

struct Nesting(String);

/// The segments that can loop. Numbers repeat by chance, as in a date or a map's tile, and a dash by design.
fn words(rest: &str) -> impl Iterator<Item = &str> + Clone {
    segments(rest).filter(|segment| segment.bytes().any(|byte| byte.is_ascii_alphabetic()))
}

/// The words that a path has more than once, each with its count.
fn repeated(rest: &str) -> Vec<(&str, usize)> {
    let mut words = Vec::from_iter(words(rest));
    words.sort_unstable();
    words
        .chunk_by(|one, other| one == other)
        .filter(|same| same.len() > 1)
        .map(|same| (same[0], same.len()))
        .collect()
}

fn most_repeats(rest: &str) -> usize {
    // Nearly every path is cleared by a filter of one bit for each word.
    let mut seen = [0u64; REPEATS];
    for word in words(rest) {
        let bit = 1 << ((word.len() + 7 * usize::from(word.as_bytes()[0])) % 64);
        seen = [seen[0] | bit, seen[1] | (seen[0] & bit), seen[2] | (seen[1] & bit)];
    }
    if seen[REPEATS - 1] == 0 {
        1
    } else {
        repeated(rest).into_iter().map(|(_, count)| count).max().unwrap_or(1)
    }
}

/// How often a query has a parameter within its own value, or with the very same value.
fn nestings(rest: &str, name: &str) -> usize {
    if name == ENTITY {
        return rest
            .split('&')
            .map(|piece| piece.matches("amp;").count() + piece.matches("amp%3B").count())
            .max()
            .unwrap_or(0);
    }
    let values = Vec::from_iter(
        parameters(rest)
            .filter(|parameter| parameter.name == name)
            .map(|parameter| parameter.value),
    );
    let is_name_at = |value: &str, at: usize| {
        ["=", "%3D", "%3d", "%25"].iter().any(|sign| value[at + name.len()..].starts_with(sign))
    };
    let Some(&first) = values.first() else { return 0 };
    values.iter().filter(|&&value| value == first).count()
        + first.match_indices(name).filter(|&(at, _)| is_name_at(first, at)).count()
}

pub(super) fn suspects(site: &Site) -> Vec<Suspect> {
    let looping = Vec::from_iter(
        site.pages.iter().map(|page| page.rest).filter(|rest| most_repeats(rest) >= REPEATS),
    );
    let alphabet =
        BTreeSet::from_iter(looping.iter().flat_map(|rest| repeated(rest)).map(|(word, _)| word));
    let mut by_folder = BTreeMap::<&str, Vec<&str>>::new();
    for rest in &looping {
        let start = words(rest)
            .find(|word| alphabet.contains(word))
            .map_or(1, |word| offset_in(rest, word));
        by_folder.entry(&rest[..start]).or_default().push(rest);
    }
    let thin = by_folder.values().filter(|urls| urls.len() < REPEATS).count();
    if by_folder.len() > MOST_FOLDERS || thin > 1 {
        by_folder = BTreeMap::from([(address::common_folder(by_folder.keys().copied()), looping)]);
    }
    let by_folder = by_folder.into_iter().filter(|(_, urls)| urls.len() >= LEAST_SAMPLED);
    by_folder
        .map(|(folder, urls)| path_loop(site, folder, &urls))
        .chain(nesting_suspects(site))
        .collect()
}

fn path_loop(site: &Site, folder: &str, urls: &[&str]) -> Suspect {
    let words = BTreeSet::from_iter(
        urls.iter().flat_map(|rest| repeated(rest)).map(|(word, _)| word.to_owned()),
    );
    let are_named = words.len() <= MOST_WORDS && words.iter().all(|word| is_plain(word));
    let words = Vec::from_iter(words.into_iter().filter(|_| are_named));
    let start = address::regex(folder);
    let any = address::any_of(&words);
    let again = |word: &str| format!(r"(?:[^?]*/)?({word})/(?:[^?]*/)?\1(?:[/?]|$)");
    let tail = match words.len() {
        0 => r"(?:[^?]*/)?([^/?]+)/(?:[^?]*/)?\1/(?:[^?]*/)?\1(?:[/?]|$)".to_owned(),
        1 => format!("(?:[^?]*/)?{any}/(?:[^?]*/)?{any}(?:[/?]|$)"),
        2..RUN_OF_WORDS => again(&any),
        _ => format!("(?:(?:(?:{any})/){{{RUN_OF_WORDS}}}|{})", again(&any)),
    };
    let wildcard = match &words[..] {
        [] => None,
        [word] => Some(format!("{}*{word}/*{word}/*", address::wildcard(folder))),
        _ => Some(format!("{}{}*", address::wildcard(folder), "*/".repeat(REPEATS))),
    };
    // The first levels of a loop are part of it, although the rule leaves them.
    let region =
        (are_named && folder != "/").then(|| format!("{start}(?:(?:(?:{any})/)*$|{tail})"));
    let clue = PathLoop { folder: address::shown(folder), words };
    Suspect { region, ..site.suspect(clue, start + &tail, wildcard, urls.len()) }
}

fn nesting_suspects(site: &Site) -> Vec<Suspect> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for rest in site.pages.iter().map(|page| page.rest) {
        if !rest.contains('?') {
            continue;
        } else if rest.contains("&amp") && nestings(rest, ENTITY) >= REPEATS {
            *counts.entry(ENTITY).or_default() += 1;
            continue;
        }
        // A name that nests stands again behind its own place.
        let mut candidates = parameters(rest).take(8).filter(|parameter| {
            rest[parameter.span.start + parameter.name.len()..].contains(parameter.name)
        });
        if let Some(parameter) = candidates
            .find(|parameter| is_plain(parameter.name) && nestings(rest, parameter.name) >= REPEATS)
        {
            *counts.entry(parameter.name).or_default() += 1;
        }
    }
    let suspect = |(name, sampled): (&str, usize)| {
        let (regex, wildcard) = match name {
            ENTITY => ("/.*amp(?:;|%3B)amp(?:;|%3B)".to_owned(), "/*amp;amp;*".to_owned()),
            _ => (
                format!("/.*[?&]{0}=.*{0}(?:=|%(?:25)*3[Dd])", address::regex(name)),
                format!("/*{name}=*{name}*"),
            ),
        };
        site.suspect(Nesting(name.to_owned()), regex, Some(wildcard), sampled)
    };
    counts.into_iter().filter(|&(_, sampled)| sampled >= LEAST_SAMPLED).map(suspect).collect()
}

/// The greatest depth, if the URLs go on through enough depths.
fn deepest(measures: &Measures) -> Option<i32> {
    let depths = BTreeSet::from_iter(
        measures.urls.values().map(|member| member.number).filter(|&depth| depth > 0),
    );
    let least = if measures.count(|member| member.is_extreme) > 0 { 3 } else { 5 };
    depths.last().copied().filter(|_| depths.len() >= least)
}

impl Clue for PathLoop {
    fn kind(&self) -> TrapKind {
        TrapKind::Loop
    }

    fn read(&self, rest: &str) -> Reading {
        let repeats = most_repeats(rest);
        let number = if repeats >= REPEATS { segments(rest).count() as i32 } else { 0 };
        Reading { number, is_extreme: repeats > REPEATS, ..Reading::default() }
    }

    fn judge(&self, measures: &Measures) -> Option<Evidence> {
        let deepest = deepest(measures)?;
        Some(Evidence::Loop {
            folder: self.folder.clone(),
            words: self.words.clone(),
            urls: measures.urls.count(),
            deepest,
        })
    }
}

impl Clue for Nesting {
    fn kind(&self) -> TrapKind {
        TrapKind::Loop
    }

    fn read(&self, rest: &str) -> Reading {
        let count = nestings(rest, &self.0);
        Reading { number: count as i32, is_extreme: count > REPEATS, ..Reading::default() }
    }

    fn judge(&self, measures: &Measures) -> Option<Evidence> {
        Some(Evidence::Nesting {
            name: self.0.clone(),
            urls: measures.urls.count(),
            deepest: deepest(measures)?,
        })
    }
}
