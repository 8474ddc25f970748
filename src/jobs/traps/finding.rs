//! One trap as a report shows it: its evidence, its cost, and its cure.

use serde::Serialize;

use super::kinds::Suspect;
use super::measures::Measures;
use crate::dialects::{Notation, Pacing};
use crate::jobs::plan::GUESSED_MILLIS;

/// Fewer URLs are not worth a rule.
const LEAST_URLS: u64 = 10;
/// A rule is offered only if it takes at most one other URL for so many of the trap's.
const URLS_FOR_ANOTHER: u64 = 100;

/// What makes the URLs of a trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum TrapKind {
    /// A path or a parameter that repeats itself.
    Loop,
    /// Pages for one date after another.
    Calendar,
    /// A session id.
    Session,
    /// Filters that combine.
    Facets,
    /// The same content under other URLs.
    Duplicates,
}

/// One trap on one host.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trap {
    /// Its kind.
    pub kind: TrapKind,
    /// Its host.
    pub host: String,
    /// Its distinct URLs.
    pub urls: u64,
    /// Their logged sizes.
    pub bytes: Option<u64>,
    /// Their time in the host's queue, at the crawler's pace.
    pub seconds: f64,
    /// Whether some of its counts come from a sample.
    pub estimated: bool,
    /// Why it is taken for a trap, in numbers.
    pub evidence: String,
    /// What excludes it, in the rule file's own syntax; `None` if no such rule would be narrow enough.
    pub rule: Option<String>,
    /// The same as a regex, which is searched in the whole URL.
    pub regex: String,
    /// What has the crawler take the needless part out of each URL, where that is the better cure and the crawler can.
    pub normalizer: Option<String>,
    /// How many of its URLs the rule took when it was run.
    pub taken: u64,
    /// How many other URLs it took.
    pub others_taken: u64,
    /// The pages that the logs have only within the trap.
    pub pages_lost: u64,
    /// What else the rule would take, in words.
    pub also_takes: String,
    /// Some of its URLs.
    pub samples: Vec<String>,
    /// Some of the other URLs that the rule took.
    pub other_samples: Vec<String>,
}

/// Why a suspect is a trap, as data. `report` puts it into words.
pub(crate) enum Evidence {
    /// `words` is empty if there are too many to name.
    Loop {
        folder: String,
        words: Vec<String>,
        urls: u64,
        deepest: i32,
    },
    Nesting {
        name: String,
        urls: u64,
        deepest: i32,
    },
    /// The months are counted from the year 0.
    Calendar {
        template: String,
        urls: u64,
        months: [i32; 2],
        ahead: u64,
        contents: Option<u64>,
    },
    Session {
        name: String,
        values: u64,
        urls: u64,
        pages: u64,
    },
    Facets {
        names: Vec<String>,
        values: u64,
        combinations: u64,
        urls: u64,
        pages: u64,
    },
    /// The URLs with this part have content that other URLs have too.
    Copies {
        part: String,
        urls: u64,
        share: f64,
    },
    FewContents {
        part: String,
        urls: u64,
        contents: u64,
    },
    /// The part is known to make no other page.
    Needless {
        part: String,
        urls: u64,
        pages: u64,
    },
}

/// What a rule takes besides what is useless, as data.
pub(crate) enum SideEffect {
    Nothing,
    /// So many URLs outside the trap.
    Others(u64),
    /// So many pages that are known only within it.
    Pages(u64),
    /// The same, if they are so many that no rule is offered.
    MostPages(u64),
    /// So many URLs with dates that are not far ahead.
    NearDates(u64),
    /// Each page with several filters, although some may be wanted.
    Combinations,
    /// The user's syntax has no rule that is narrow enough.
    NoRule,
}

impl Trap {
    /// `None` if the measures clear the suspect.
    pub(super) fn new(
        suspect: &Suspect,
        measures: &Measures,
        notation: Notation,
        pacing: Pacing,
    ) -> Option<Trap> {
        let Suspect { clue, exclusion, .. } = suspect;
        let urls = measures.urls.count();
        let evidence = clue.judge(measures).filter(|_| urls >= LEAST_URLS)?;
        let kind = clue.kind();
        let taken = measures.count(|member| member.is_taken);
        let others_taken = measures.others_taken.count();
        let pages_lost = match evidence {
            Evidence::Session { .. } | Evidence::Needless { .. } => measures.pages_only_here(),
            Evidence::Copies { share, .. } => {
                (measures.contents.count() as f64 * (1.0 - share)).round() as u64
            }
            Evidence::FewContents { contents, .. } => (contents as f64
                * (1.0 - measures.contents.share_in(&measures.outside_contents)))
            .round() as u64,
            _ => 0,
        };
        let is_narrow = 2 * taken > urls && URLS_FOR_ANOTHER * others_taken <= urls;
        let rule = notation.rule(exclusion).filter(|_| is_narrow && 2 * pages_lost <= urls);
        let effect = match evidence {
            _ if 2 * pages_lost > urls => SideEffect::MostPages(pages_lost),
            _ if pages_lost > 0 => SideEffect::Pages(pages_lost),
            _ if rule.is_none() => SideEffect::NoRule,
            _ if others_taken > 0 => SideEffect::Others(others_taken),
            Evidence::Calendar { ahead, .. } if ahead < urls => SideEffect::NearDates(urls - ahead),
            Evidence::Facets { .. } => SideEffect::Combinations,
            _ => SideEffect::Nothing,
        };
        let millis = measures.urls.total(|member| {
            let fetch = member.millis.map_or(GUESSED_MILLIS, u64::from);
            fetch + pacing.wait.after(fetch)
        });
        let has_sizes = measures.count(|member| member.size.is_some()) > 0;
        Some(Trap {
            kind,
            host: exclusion.host.to_lowercase(),
            urls,
            bytes: has_sizes.then(|| measures.urls.total(|member| member.size.unwrap_or(0))),
            seconds: millis as f64 / 1000.0 / f64::from(pacing.per_host),
            estimated: !(measures.urls.is_exact()
                && measures.pages.is_exact()
                && measures.values.is_exact()
                && measures.contents.is_exact()),
            evidence: evidence.to_string(),
            rule,
            regex: exclusion.origin_regex() + &exclusion.regex,
            normalizer: clue
                .removal(&exclusion.origin_regex())
                .and_then(|regex| notation.normalizer(&regex)),
            taken,
            others_taken,
            pages_lost,
            also_takes: effect.to_string(),
            samples: measures
                .samples
                .samples
                .iter()
                .map(|sample| clue.masked(&sample.url))
                .collect(),
            other_samples: measures.samples_of_others.sample_urls(),
        })
    }
}
