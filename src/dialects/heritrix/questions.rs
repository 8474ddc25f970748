//! What Heritrix's rules ask of a record beyond its URL and hop path.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::surt::{self, PrefixSet};
use crate::dialects::load::ListedSeeds;
use crate::pattern::{Answer, Backtracker, Expr};
use crate::policy::{Facts, Question, UrlTest};
use crate::url;

/// Beyond so many seeds, proofs do without knowing which URLs they are.
const MOST_SEEDS_IN_PROOFS: usize = 500;

/// Whether the record is that of a listed seed.
pub(super) struct IsListedSeed(pub Arc<ListedSeeds>);

impl Question for IsListedSeed {
    fn answer(&self, url: &[u8], facts: &Facts) -> Option<u32> {
        Some((self.reads_url(facts) && self.0.has(&url::text(url))).into())
    }

    fn reads_url(&self, facts: &Facts) -> bool {
        facts.hop_path.is_some_and(<[u8]>::is_empty)
    }

    fn reads_other_facts(&self) -> bool {
        false
    }

    fn urls(&self, _: &[u32]) -> Option<UrlTest> {
        (self.0.len() <= MOST_SEEDS_IN_PROOFS).then(|| UrlTest {
            search: Expr::alt(self.0.urls().into_iter().map(Expr::text)).whole(),
            is_exact: true,
        })
    }
}

/// Whether there is a referrer, and whether it has one of some prefixes if they are given.
pub(super) struct HasReferrer(pub Option<PrefixSet>);

impl Question for HasReferrer {
    fn answer(&self, _: &[u8], facts: &Facts) -> Option<u32> {
        let referrer = facts.referrer?;
        let is_listed = |prefixes: &PrefixSet| {
            surt::with_form(referrer, |form| prefixes.prefix_of(form).is_some())
        };
        Some((!referrer.is_empty() && self.0.as_ref().is_none_or(is_listed)).into())
    }
}

/// Whether the URL is on another registered domain than its referrer.
pub(super) struct CrossesDomain;

impl Question for CrossesDomain {
    fn answer(&self, url: &[u8], facts: &Facts) -> Option<u32> {
        let referrer = facts.referrer?;
        Some((!referrer.is_empty() && !domain(url).eq_ignore_ascii_case(domain(referrer))).into())
    }

    fn reads_url(&self, facts: &Facts) -> bool {
        facts.referrer.is_some_and(|referrer| !referrer.is_empty())
    }
}

/// The registered domain of a URL. One that has none is compared by its whole server, or else as it is.
fn domain(url: &[u8]) -> &[u8] {
    let Some(range) = url::authority(url) else { return url };
    let host = url::host(&url[range.clone()]);
    let domain = psl::domain(host).filter(|_| !surt::is_ip_address(&url::text(host)));
    domain.map_or(&url[range], |domain| &host[host.len() - domain.as_bytes().len()..])
}

/// Whether the record's seed is one of these.
pub(super) struct SeedIsAmong(pub BTreeSet<String>);

impl Question for SeedIsAmong {
    fn answer(&self, _: &[u8], facts: &Facts) -> Option<u32> {
        Some(self.0.contains(&*url::text(facts.seed?)).into())
    }
}

/// Whether a regex matches the content type, or the annotations.
pub(super) enum FieldMatches {
    ContentType(Backtracker),
    AnyAnnotation(Backtracker),
    EveryAnnotation(Backtracker),
}

impl Question for FieldMatches {
    fn answer(&self, _: &[u8], facts: &Facts) -> Option<u32> {
        let matches = |regex: &Backtracker, text| match regex.run(text) {
            Answer::Unknown => None,
            answer => Some(answer == Answer::Yes),
        };
        // Whether the regex gives this answer for some annotation.
        let ever_gives = |regex, wanted: bool| {
            let annotations = facts.annotations?.split(|&byte| byte == b',');
            let mut annotations = annotations.filter(|text| !text.is_empty());
            annotations.try_fold(false, |has_given, text| {
                Some(has_given || matches(regex, text)? == wanted)
            })
        };
        let answer = match self {
            FieldMatches::ContentType(regex) => matches(regex, facts.content_type?)?,
            FieldMatches::AnyAnnotation(regex) => ever_gives(regex, true)?,
            FieldMatches::EveryAnnotation(regex) => !ever_gives(regex, false)?,
        };
        Some(answer.into())
    }
}

/// Which list of sheets a record gets by its SURT prefix. The answer 0 is none.
#[derive(Hash)]
pub(super) struct SheetsByPrefix {
    /// In order, each with its answer and the place of the longest other prefix that it starts with.
    pub prefixes: Vec<(String, u32, Option<usize>)>,
}

impl SheetsByPrefix {
    /// The place of the longest prefix that a text starts with.
    pub fn longest(&self, text: &str) -> Option<usize> {
        let nearest =
            self.prefixes.partition_point(|(prefix, ..)| **prefix <= *text).checked_sub(1);
        let mut shorter = std::iter::successors(nearest, |&at| self.prefixes[at].2);
        shorter.find(|&at| text.starts_with(&self.prefixes[at].0))
    }
}

impl Question for SheetsByPrefix {
    fn answer(&self, url: &[u8], facts: &Facts) -> Option<u32> {
        // A prerequisite, such as a DNS look-up, gets the sheets of the URL that needs it.
        let is_prerequisite = facts.hop_path.is_some_and(|hops| hops.ends_with(b"P"));
        let basis = facts.referrer.filter(|referrer| is_prerequisite && !referrer.is_empty());
        Some(
            surt::with_form(basis.unwrap_or(url), |form| self.longest(form))
                .map_or(0, |at| self.prefixes[at].1),
        )
    }

    fn reads_url(&self, _: &Facts) -> bool {
        true
    }

    fn urls(&self, answers: &[u32]) -> Option<UrlTest> {
        let prefixes =
            self.prefixes.iter().filter(|(_, answer, _)| answers.binary_search(answer).is_ok());
        let search = Expr::alt(prefixes.flat_map(|(prefix, ..)| surt::searches(prefix, false)));
        Some(UrlTest { search, is_exact: false })
    }
}
