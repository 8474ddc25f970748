//! Sets of characters.

use std::hash::{Hash, Hasher};

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
use regex_syntax::utf8::{Utf8Range, Utf8Sequence, Utf8Sequences};

use super::Expr;
use crate::url::CONTROLS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Class(pub ClassUnicode);

impl Hash for Class {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.ranges().for_each(|range| range.hash(state));
    }
}

impl Class {
    pub fn new(ranges: impl IntoIterator<Item = (char, char)>) -> Class {
        Class(ClassUnicode::new(ranges.into_iter().map(|(a, b)| ClassUnicodeRange::new(a, b))))
    }

    pub fn of(characters: &str) -> Class {
        Class::new(characters.chars().map(|c| (c, c)))
    }

    pub fn none_of(characters: &str) -> Class {
        Class::of(characters).negated()
    }

    pub fn ranges(&self) -> impl Iterator<Item = (char, char)> + '_ {
        self.0.iter().map(|range| (range.start(), range.end()))
    }

    pub fn contains(&self, c: char) -> bool {
        self.ranges().any(|(low, high)| (low..=high).contains(&c))
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(ClassUnicodeRange::len).sum()
    }

    pub fn negated(mut self) -> Class {
        self.0.negate();
        self
    }

    pub fn or(mut self, other: &Class) -> Class {
        self.0.union(&other.0);
        self
    }

    pub fn and(mut self, other: &Class) -> Class {
        self.0.intersect(&other.0);
        self
    }

    pub fn without(mut self, other: &Class) -> Class {
        self.0.difference(&other.0);
        self
    }

    /// Adds the other case of each ASCII letter.
    pub fn ascii_folded(self) -> Class {
        let letters = ('A'..='Z').chain('a'..='z').filter(|&c| self.contains(c));
        let swapped: String = letters.map(|c| char::from(c as u8 ^ 0x20)).collect();
        self.or(&Class::of(&swapped))
    }

    pub fn unicode_folded(mut self) -> Class {
        self.0.case_fold_simple();
        self
    }

    /// The members that can stand in a URL.
    pub fn in_urls(self) -> Class {
        self.without(&Class::new(CONTROLS))
    }

    /// Whether every non-ASCII character of a URL is a member.
    pub fn has_all_non_ascii(&self) -> bool {
        let non_ascii = Class::new([('\u{80}', char::MAX)]);
        non_ascii.without(self).in_urls().len() == 0
    }

    /// The members' UTF-8 encodings, spelt out byte by byte.
    pub fn utf8(&self) -> Expr {
        let sequences: Vec<_> = self.ranges().flat_map(|(a, b)| Utf8Sequences::new(a, b)).collect();
        byte_tree(&sequences.iter().map(Utf8Sequence::as_slice).collect::<Vec<_>>())
    }
}

/// Shares the leading bytes of sorted sequences, and merges the bytes that lead to equal tails.
fn byte_tree(sequences: &[&[Utf8Range]]) -> Expr {
    let mut branches: Vec<(Class, Expr)> = Vec::new();
    for group in sequences.chunk_by(|a, b| a.first() == b.first()) {
        let Some(first) = group[0].first() else { return Expr::empty() };
        let bytes = Class::new([(first.start.into(), first.end.into())]);
        let tail = byte_tree(&group.iter().map(|rest| &rest[1..]).collect::<Vec<_>>());
        match branches.iter_mut().find(|(_, known)| *known == tail) {
            Some((known, _)) => known.0.union(&bytes.0),
            None => branches.push((bytes, tail)),
        }
    }
    Expr::alt(branches.into_iter().map(|(bytes, tail)| Expr::concat([Expr::Byte(bytes), tail])))
}
