//! What every match of a pattern must contain. The planner, the verifiers and the solver all learn that here.
//!
//! For `^https://a\.org/.*/print/.*\.pdf$`:
//!
//! | Question | Answer |
//! |---|---|
//! | [`starts`] | `https://a.org/` |
//! | [`Required::pieces`] | `^https://a\.org/`, `/print/` and `\.pdf$`, in the order of their cost |
//! | [`Required::literals`] | the cheapest of the same, as plain text |
//! | [`Required::count_in_path`] of `/` | 3 |
//! | [`Required::as_glob`] | the three texts, which are all that there is to this pattern |
//!
//! Each answer may say less than is true, but never more.

mod factors;
mod literal;
mod outline;

use self::factors::{Literals, Pieces, factors};
pub(crate) use self::literal::{Literal, spellings, starts};
use self::outline::{Group, Outline, Token};
use super::Expr;

/// To search for a longer text inside a URL could take quadratic time, so that is left to a DFA.
const MAX_INNER_TEXT: usize = 256;

pub(crate) struct Required<'e> {
    expr: &'e Expr,
    outline: Outline<'e>,
}

/// Literals with `.*` between them. The prefix and the suffix are empty where the ends are open.
#[derive(Default)]
pub(crate) struct Glob {
    pub prefix: Literal,
    pub inner: Vec<Literal>,
    pub suffix: Literal,
}

/// So many path segments in a row, each between slashes and none empty, of which some are equal.
pub(crate) struct SegmentLoop {
    pub count: usize,
    /// The places of the equal ones. There are at least two.
    pub equal: Vec<usize>,
}

impl<'e> Required<'e> {
    pub fn of(expr: &'e Expr) -> Required<'e> {
        Required { expr, outline: Outline::of(expr) }
    }

    /// Expressions without a gap, each found in every match, with their costs. The cheapest is first.
    pub fn pieces(
        &self,
        has_gap: &dyn Fn(&Expr) -> bool,
        cost: &dyn Fn(&Expr) -> f32,
    ) -> Vec<(f32, Expr)> {
        let mut pieces = factors(&Pieces { has_gap, cost }, self.expr);
        pieces.dedup_by(|a, b| a.1 == b.1);
        pieces
    }

    /// The cheapest set of literals of which every match holds one, and its cost.
    pub fn literals(&self, cost: &dyn Fn(&[Literal]) -> f32) -> Option<(f32, Vec<Literal>)> {
        factors(&Literals { cost }, self.expr).into_iter().next()
    }

    /// How many slashes a match has at the least.
    pub fn slashes(&self) -> usize {
        self.texts().map(|(text, _)| text.matches('/').count()).sum()
    }

    /// How often `wanted` stands after the host at the least, in a URL that starts as `http://host/` does.
    pub fn count_in_path(&self, wanted: &str) -> usize {
        let mut slashes = 0;
        // Whether something surely stands between the first two slashes of the match.
        let mut are_apart = false;
        let mut is_in_path = false;
        let mut count = 0;
        for token in &self.outline.tokens {
            match *token {
                Token::Text { text, .. } if is_in_path => count += text.matches(wanted).count(),
                Token::Text { text, .. } => {
                    for (at, character) in text.char_indices() {
                        slashes += usize::from(character == '/');
                        are_apart |= slashes == 1 && character != '/';
                        // The only slashes before the path are the two of `://`, which stand side by side.
                        if slashes == 3 || (slashes == 2 && are_apart) {
                            is_in_path = true;
                            count += text[at..].matches(wanted).count();
                            break;
                        }
                    }
                }
                Token::Segment | Token::Other { may_be_empty: false } => are_apart |= slashes == 1,
                _ => {}
            }
        }
        count
    }

    /// The pattern as a glob, if it is exactly one.
    pub fn as_glob(&self) -> Option<Glob> {
        if !self.outline.groups.is_empty() {
            return None;
        }
        let runs: Vec<_> = self.outline.tokens.split(|token| *token == Token::Anything).collect();
        let mut glob = Glob::default();
        for (index, run) in runs.iter().enumerate() {
            match **run {
                [Token::Start, Token::Text { text, fold }] if index == 0 => {
                    glob.prefix = Literal::new(text, fold)?;
                }
                [Token::Text { text, fold }, Token::End] if index == runs.len() - 1 => {
                    glob.suffix = Literal::new(text, fold)?;
                }
                [Token::Text { text, fold }] if (1..=MAX_INNER_TEXT).contains(&text.len()) => {
                    glob.inner.push(Literal::new(text, fold)?);
                }
                _ => return None,
            }
        }
        Some(glob)
    }

    /// A glob that matches wherever the pattern does: its texts of more than one byte, in their order.
    pub fn texts_in_order(&self) -> Glob {
        let longer = self.texts().filter(|(text, _)| (2..=MAX_INNER_TEXT).contains(&text.len()));
        let inner = longer.filter_map(|(text, fold)| Literal::new(text, fold)).collect();
        Glob { inner, ..Glob::default() }
    }

    fn texts(&self) -> impl Iterator<Item = (&'e str, bool)> {
        self.outline.tokens.iter().filter_map(|token| match *token {
            Token::Text { text, fold } => Some((text, fold)),
            _ => None,
        })
    }

    /// The pattern as a loop of whole segments, if it is exactly one, as `(/[^/]+)/[^/]+\1/` is.
    pub fn as_segment_loop(&self) -> Option<SegmentLoop> {
        let tokens = &self.outline.tokens;
        let [group] = &self.outline.groups[..] else { return None };
        let alternates = tokens.iter().enumerate().all(|(index, token)| match token {
            Token::Text { text: "/", .. } => index % 2 == 0,
            Token::Segment => index % 2 == 1,
            _ => false,
        });
        if !alternates || tokens.len().is_multiple_of(2) {
            return None;
        }
        let mut equal = Vec::new();
        for place in &group.places {
            let segments: Vec<_> = place.clone().filter(|index| index % 2 == 1).collect();
            let [only] = segments[..] else { return None };
            equal.push(only / 2);
        }
        (equal.len() > 1).then_some(SegmentLoop { count: tokens.len() / 2, equal })
    }

    /// How often some one segment stands between two slashes at the least, if that is more than once.
    pub fn repeats_of_a_segment(&self) -> Option<usize> {
        let repeats = self.outline.groups.iter().map(|group| self.delimited_places(group));
        repeats.max().filter(|&repeats| repeats > 1)
    }

    /// In how many of a group's places its first segment has a slash on either side.
    fn delimited_places(&self, group: &Group) -> usize {
        let outline = &self.outline;
        let places = || group.places.iter().filter(|place| !place.is_empty());
        let slashes = outline.tokens[group.places[0].clone()].iter().map(|token| match token {
            Token::Text { text, .. } => text.matches('/').count(),
            _ => 0,
        });
        if slashes.sum::<usize>() > 1 {
            return places().count();
        }
        // The first slash is either the group's own or the one before it. These give different segments.
        let with_own_slash = places().filter(|place| {
            outline.starts_with_slash(place.start) && outline.is_at_slash(place.end)
        });
        let after_slash = places().filter(|place| {
            outline.follows_slash(place.start)
                && (outline.follows_slash(place.end) || outline.is_at_slash(place.end))
        });
        with_own_slash.count().max(after_slash.count())
    }
}

impl Glob {
    /// Whether a URL that starts with the prefix and ends with the suffix always matches.
    ///
    /// The two must not be able to overlap, which is sure if the prefix's last byte is not in the suffix.
    pub fn is_settled_by_its_ends(&self) -> bool {
        let suffix = &self.suffix.bytes;
        let is_not_in_suffix =
            |last: &u8| !suffix.iter().any(|byte| byte.eq_ignore_ascii_case(last));
        self.inner.is_empty()
            && !suffix.is_empty()
            && self.prefix.bytes.last().is_some_and(is_not_in_suffix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::regex::fragment;

    #[test]
    fn the_example_in_the_documentation_holds() {
        let expr = fragment(r"^https://a\.org/.*/print/.*\.pdf$");
        let required = Required::of(&expr);
        assert_eq!(starts(&expr).0[0].bytes, b"https://a.org/");
        assert_eq!((required.slashes(), required.count_in_path("/")), (5, 3));
        let pieces = required.pieces(&Expr::is_any_run, &|piece| piece.size() as f32);
        let pieces: Vec<_> = pieces.iter().map(|(_, piece)| piece.to_string()).collect();
        assert_eq!(pieces, [r"\.pdf$", "/print/", r"^https://a\.org/"]);
        let (_, literals) = required.literals(&|all| -(all[0].bytes.len() as f32)).unwrap();
        assert_eq!(literals[0].bytes, b"https://a.org/");
        assert_eq!(required.as_glob().unwrap().suffix.bytes, b".pdf");
    }

    #[test]
    fn loops_are_known_by_their_repeated_segments() {
        let cases = [
            (r"(/[^/]+)/[^/]+\1/[^/]+\1/", Some(3), Some(vec![0, 2, 4])),
            (r"/(.*?/)\1{2}", Some(3), None),
            (r"/([^/]+)/\1/", Some(2), Some(vec![0, 1])),
            (r"(/[^/]{3,}(?=/)).*\1(?=/).*\1(?=/).*\1(?=/|$)", Some(3), None),
            (r"(/[^/]+/[^/]+).*\1.*\1", Some(3), None),
            (r"(/[^/]+(?=/)).*\1", None, None),
            (r"(/[^/]+)\1", None, None),
            (r"(?:(/[^/]+)/x){2}\1/", None, None),
        ];
        for (pattern, repeats, equal) in cases {
            let expr = fragment(pattern).tidied();
            let required = Required::of(&expr);
            assert_eq!(required.repeats_of_a_segment(), repeats, "{pattern}");
            assert_eq!(required.as_segment_loop().map(|found| found.equal), equal, "{pattern}");
        }
    }
}
