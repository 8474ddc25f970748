//! A pattern laid out flat: what every match passes through, from left to right.
//!
//! `(/[^/]+)/x\1{2}` has this outline, in which the group's text stands three times:
//!
//! ```text
//! "/" Segment   "/x"   "/" Segment   "/" Segment
//! ╰─ group 1 ╯         ╰─ copy ──╯   ╰─ copy ──╯
//! ```

use std::ops::Range;

use crate::pattern::{Class, Expr};

/// Copies of groups that hold copies could double the outline again and again, so they stop here.
const MAX_TOKENS: usize = 1000;

/// One step of every match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'e> {
    Start,
    End,
    Text {
        text: &'e str,
        fold: bool,
    },
    /// `.*`
    Anything,
    /// `[^/]+`
    Segment,
    /// `(?=/)`
    BeforeSlash,
    /// Something that the outline does not describe. Without this token it is exact.
    Other {
        may_be_empty: bool,
    },
}

#[derive(Default)]
pub(super) struct Outline<'e> {
    pub tokens: Vec<Token<'e>>,
    /// For each group that every match passes just once: where it stands, and then each of its copies.
    pub groups: Vec<Group>,
}

pub(super) struct Group {
    number: u32,
    /// Ranges of tokens that all match the very same text.
    pub places: Vec<Range<usize>>,
}

impl<'e> Outline<'e> {
    pub fn of(expr: &'e Expr) -> Outline<'e> {
        let mut outline = Outline::default();
        for item in expr.items() {
            let start = outline.tokens.len();
            // A group further down may be in a repeat, and match another text in each round.
            if let Expr::Group(number, body) = item {
                outline.add(body);
                let place = start..outline.tokens.len();
                outline.groups.push(Group { number: *number, places: vec![place] });
            } else {
                outline.add(item);
            }
        }
        outline
    }

    fn add(&mut self, expr: &'e Expr) {
        match expr {
            Expr::Start => self.tokens.push(Token::Start),
            Expr::End => self.tokens.push(Token::End),
            Expr::Text { text, fold } => self.tokens.push(Token::Text { text, fold: *fold }),
            Expr::Concat(items) => items.iter().for_each(|item| self.add(item)),
            Expr::Repeat { min: 0, .. } if expr.is_any_run() => self.tokens.push(Token::Anything),
            Expr::Repeat { body, min: 1, max: None, .. } if is_all_but_slash(body) => {
                self.tokens.push(Token::Segment);
            }
            Expr::Repeat { body, min, max, .. } => {
                for _ in 0..*min {
                    self.add(body);
                }
                if *max != Some(*min) {
                    self.tokens.push(Token::Other { may_be_empty: true });
                }
            }
            Expr::Look { body, behind: false, negated: false } if is_slash(body) => {
                self.tokens.push(Token::BeforeSlash);
            }
            Expr::Backref { group, fold: None } => self.add_copy(*group),
            _ => self.tokens.push(Token::Other { may_be_empty: expr.width().0 == 0 }),
        }
    }

    fn add_copy(&mut self, number: u32) {
        let start = self.tokens.len();
        let group = self.groups.iter_mut().find(|group| group.number == number);
        let Some(group) = group.filter(|_| start < MAX_TOKENS) else {
            return self.tokens.push(Token::Other { may_be_empty: true });
        };
        for index in group.places[0].clone() {
            // A copy has the group's text, but need not stand where that did.
            let token = match self.tokens[index] {
                Token::Start | Token::End | Token::BeforeSlash => {
                    Token::Other { may_be_empty: true }
                }
                token => token,
            };
            self.tokens.push(token);
        }
        group.places.push(start..self.tokens.len());
    }

    pub fn starts_with_slash(&self, index: usize) -> bool {
        matches!(self.tokens.get(index), Some(Token::Text { text, .. }) if text.starts_with('/'))
    }

    /// Whether a slash surely stands where the token at `index` starts.
    pub fn is_at_slash(&self, index: usize) -> bool {
        self.starts_with_slash(index)
            || self.tokens.get(index) == Some(&Token::BeforeSlash)
            || self.tokens[..index].last() == Some(&Token::BeforeSlash)
    }

    /// Whether the token before `index` ends in a slash.
    pub fn follows_slash(&self, index: usize) -> bool {
        matches!(self.tokens[..index].last(), Some(Token::Text { text, .. }) if text.ends_with('/'))
    }
}

fn is_all_but_slash(expr: &Expr) -> bool {
    matches!(expr, Expr::Class(class) if *class == Class::none_of("/"))
}

fn is_slash(expr: &Expr) -> bool {
    matches!(expr, Expr::Text { text, .. } if text == "/")
}
