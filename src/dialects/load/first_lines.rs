//! What the first lines of a rule file look like.

use super::file::RuleFile;
use crate::url::authority;

/// How many lines a file is judged by.
const SAMPLE: usize = 2000;

pub(in crate::dialects) struct FirstLines<'f>(Vec<&'f str>);

/// What lines that start with `+` and `-` can be.
pub(in crate::dialects) enum Signed {
    /// Only Nutch's regex filter, or StormCrawler's copy of it.
    Regexes,
    MaybeSurts,
    MaybeGlobs,
    MaybeWhole,
}

impl<'f> FirstLines<'f> {
    pub fn of(file: &'f RuleFile) -> FirstLines<'f> {
        FirstLines(file.entries().take(SAMPLE).collect())
    }

    pub fn first(&self) -> &'f str {
        self.0.first().copied().unwrap_or_default()
    }

    pub fn any(&self, test: impl Fn(&str) -> bool) -> bool {
        self.0.iter().any(|line| test(line))
    }

    pub fn most(&self, test: impl Fn(&str) -> bool) -> bool {
        2 * self.0.iter().filter(|line| test(line)).count() > self.0.len()
    }

    pub fn are_fast_filter(&self) -> bool {
        let is_denial = |line: &str| line.starts_with("DenyPath");
        self.any(is_denial)
            && self.most(|line| {
                is_denial(line) || line.starts_with("Host ") || line.starts_with("Domain ")
            })
    }

    pub fn are_suffixes(&self) -> bool {
        let is_mode = |line: &str| {
            line.strip_prefix(['+', '-'])
                .is_some_and(|flags| flags.chars().all(|c| "IP".contains(c)))
        };
        is_mode(self.first())
            && self.any(|line| line.starts_with('.'))
            && self.most(|line| line.starts_with('.') || is_mode(line))
    }

    pub fn are_names(&self) -> bool {
        self.most(|line| line.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c)))
    }

    pub fn are_surts(&self) -> bool {
        self.most(is_surt)
    }

    pub fn are_addresses(&self) -> bool {
        self.most(|line| {
            authority(line.as_bytes()).is_some() && !line.contains(['\\', '(', '[', '|', '*'])
        })
    }

    pub fn are_regexes(&self) -> bool {
        self.any(|line| line.contains(['\\', '^', '$', '*', '[', '(', '/']))
            && !self.most(|line| line.contains(' '))
    }

    /// `None` unless most lines start as Nutch's do.
    pub fn signed(&self) -> Option<Signed> {
        let patterns: Vec<_> =
            self.0.iter().filter_map(|line| line.strip_prefix(['+', '-'])).collect();
        let is_scope = |line: &str| line.starts_with('>') || line == "<";
        let is_signed = |line: &str| line.starts_with(['+', '-']) || is_scope(line);
        let has_search = patterns.iter().any(|pattern| is_search(pattern));
        // A stray line among plain regexes gets Nutch's own error.
        if !(self.most(is_signed) || (is_signed(self.first()) && has_search)) {
            return None;
        }
        let any = |test: fn(&str) -> bool| patterns.iter().any(|pattern| test(pattern));
        // Searching and matching whole come to the same for `.*text.*`.
        let is_open = |pattern: &&str| pattern.starts_with(".*") && pattern.ends_with(".*");
        Some(if has_search {
            Signed::Regexes
        } else if any(is_glob) {
            Signed::MaybeGlobs
        } else if any(|pattern| is_surt(pattern) || is_address(pattern)) {
            if self.any(|line| line.starts_with('-')) && !any(is_surt) {
                Signed::MaybeGlobs
            } else {
                Signed::MaybeSurts
            }
        } else if patterns.iter().all(|pattern| pattern.contains(".*"))
            && !patterns.iter().all(is_open)
        {
            Signed::MaybeWhole
        } else {
            Signed::Regexes
        })
    }
}

/// Whether a pattern has what only a regex that is searched would have.
fn is_search(pattern: &str) -> bool {
    pattern == "."
        || pattern.starts_with('^')
        || pattern.ends_with('$')
        || pattern.contains("(?")
        || (pattern.contains('\\') && !pattern.contains('*') && !pattern.contains(".+"))
}

/// Whether a `*` stands where a regex would hardly have one, or a line holds several filters.
fn is_glob(pattern: &str) -> bool {
    let is_wildcard = |(at, _): (usize, &str)| !pattern[..at].ends_with(['.', ')', ']', '[', '?']);
    let has_class = pattern.starts_with('[') && pattern.ends_with(']');
    (pattern.match_indices('*').any(is_wildcard) && !has_class && !pattern.contains('\\'))
        || pattern.starts_with("mime:")
        || pattern.starts_with(' ')
}

fn is_surt(text: &str) -> bool {
    let host = text.split_once("://").map_or(text, |(_, rest)| rest);
    let label = host.trim_start_matches('(').split_once(',').map(|(label, _)| label);
    (host.starts_with('(') || host.contains(")/"))
        && label.is_some_and(|label| label.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// A URL, or a host with or without a path.
fn is_address(text: &str) -> bool {
    let host = text.split_once("://").map_or(text, |(_, rest)| rest);
    let host = host.split(['/', ':', ' ', '\t']).next().unwrap_or_default();
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    let is_top_level =
        || host.len() > 1 && psl::suffix(host.as_bytes()).is_some_and(|suffix| suffix.is_known());
    host.split('.').all(is_label)
        && (host.contains('.') || text.contains("://") || (host == text && is_top_level()))
}
