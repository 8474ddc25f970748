//! Masks passwords, tokens, keys, signatures and session ids, so that no report shows one.

mod decoded;
mod literals;
mod names;
mod places;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use decoded::Decoded;
pub(crate) use names::is_token_byte;

pub(crate) const MASK: &str = "***";

/// A URL, or anything given as one, with `***` for each secret.
pub(crate) fn masked_url(url: &str) -> Cow<'_, str> {
    with_masks(url, &secrets_of_url(url))
}

/// A message with `***` for each secret of the URLs in it. A blank ends a URL here.
pub fn masked(message: &str) -> String {
    let words = message.split_inclusive(char::is_whitespace).flat_map(|word| {
        let (word, end) = word.split_at(word.trim_end_matches([':', '\'', ' ', '\n']).len());
        [masked_url(word), end.into()]
    });
    words.collect()
}

/// A rule's text with `***` for each secret that it spells out.
pub(crate) fn masked_rule(text: &str, is_regex: bool) -> Cow<'_, str> {
    with_masks(text, &secrets_of_rule(text, is_regex))
}

/// Whether a column or key of this name holds secrets.
pub(crate) fn names_secret(name: &str) -> bool {
    names::secrecy(name.as_bytes()) == names::Secrecy::Secret
}

/// The secrets that a rule set spells out, which the URLs made up for its proofs would repeat.
#[derive(Default)]
pub(crate) struct RuleSecrets {
    /// The runs of letters and digits of each, since escapes and wildcards can stand between them.
    words: Vec<String>,
    searcher: OnceLock<Option<AhoCorasick>>,
}

impl RuleSecrets {
    /// Masks a rule's text, and remembers what it hid.
    pub fn mask_rule<'t>(&mut self, text: &'t str, is_regex: bool) -> Cow<'t, str> {
        let secrets = secrets_of_rule(text, is_regex);
        for secret in &secrets {
            let words = text[secret.clone()].split(|c: char| !c.is_alphanumeric());
            self.words.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
        }
        with_masks(text, &secrets)
    }

    /// Remembers the secrets of a URL that rules are built from, such as a start address.
    pub fn learn(&mut self, url: &str) {
        self.mask_rule(url, false);
    }

    /// A made-up URL, masked only where it repeats a secret: `sid=a` stays an example of `sid=[a-f]`.
    pub fn mask_example(&self, url: &str) -> String {
        if self.words.is_empty() {
            return url.to_owned();
        }
        let build = || AhoCorasick::builder().ascii_case_insensitive(true).build(&self.words).ok();
        let searcher = self.searcher.get_or_init(build);
        let mut secrets = secrets_of_url(url);
        secrets.retain(|secret| {
            searcher.as_ref().is_none_or(|searcher| searcher.is_match(&url[secret.clone()]))
        });
        with_masks(url, &secrets).into_owned()
    }
}

fn secrets_of_url(url: &str) -> Vec<Range<usize>> {
    let text = Decoded::new(url, false);
    let path_end = text.end_of(0, b"?#", u8::MAX);
    let mut found = Vec::<Range<usize>>::new();
    for start in places::values(&text, false) {
        if found.last().is_none_or(|last| last.end < start) {
            let is_in_path = start < path_end && text.bytes[..start].contains(&b'/');
            found.push(start..places::value_end(&text, start, is_in_path));
        }
    }
    places::logins(&text, &mut found);
    places::bare_tokens(&text, &mut found);
    let written = found.iter().map(|at| text.written_at(at.start)..text.written_at(at.end));
    joined(written.collect())
}

fn secrets_of_rule(rule: &str, is_regex: bool) -> Vec<Range<usize>> {
    let text = Decoded::new(rule, is_regex);
    let runs = |place: Range<usize>, ends_at_separator| {
        let start = text.written_at(place.start);
        let value = &rule[start..text.written_at(place.end)];
        let runs = literals::runs(value, is_regex, ends_at_separator).into_iter();
        runs.map(move |run| start + run.start..start + run.end)
    };
    let mut found = Vec::<Range<usize>>::new();
    for start in places::values(&text, is_regex) {
        if found.last().is_none_or(|last| last.end < text.written_at(start)) {
            found.extend(runs(start..text.bytes.len(), true));
        }
    }
    let mut others = Vec::new();
    places::logins(&text, &mut others);
    places::bare_tokens(&text, &mut others);
    found.extend(others.into_iter().flat_map(|place| runs(place, false)));
    joined(found)
}

/// The ranges that are not empty, sorted, with those that touch joined.
fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

fn with_masks<'t>(text: &'t str, secrets: &[Range<usize>]) -> Cow<'t, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    let mut done = 0;
    for secret in secrets {
        shown.push_str(&text[done..secret.start]);
        shown.push_str(MASK);
        done = secret.end;
    }
    Cow::Owned(shown + &text[done..])
}

#[cfg(test)]
mod tests;
