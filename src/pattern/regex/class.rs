//! Bracketed classes, and the named sets of characters.

use regex_syntax::hir::{self, HirKind};

use super::{Class, Flavor, Parsed, Parser};

/// What one item of a class stands for.
pub(super) enum Member {
    One(char),
    Many(Class),
}

impl Parser<'_> {
    /// Reads what follows the `[` at `from`.
    pub(super) fn class(&mut self, from: usize) -> Parsed<Class> {
        let negated = self.eat("^");
        let start = self.at;
        // Java intersects the operands of `&&`, and passes over an empty one.
        let mut operands: Vec<Option<Class>> = vec![None];
        loop {
            self.skip_ignored(true);
            if self.peek().is_none() {
                self.at = from;
                return self.fail(from, "this class is never closed");
            } else if !self.quoting && self.at > start && self.eat("]") {
                break;
            } else if !self.quoting && self.flavor == Flavor::Java && self.eat("&&") {
                operands.push(None);
            } else if let Some(operand) = operands.last_mut() {
                let item = self.class_item()?;
                *operand = Some(operand.take().unwrap_or(Class::of("")).or(&item));
            }
        }
        match operands.into_iter().flatten().reduce(|a, b| a.and(&b)) {
            Some(class) => Ok(if negated { class.negated() } else { class }),
            None => self.fail(from, "this class is empty"),
        }
    }

    fn class_item(&mut self) -> Parsed<Class> {
        let (from, java) = (self.at, self.flavor == Flavor::Java);
        let first = self.member()?;
        self.skip_ignored(true);
        let closes = |c| c == ']' || (java && c == '[');
        let is_range =
            !self.quoting && self.sees("-") && self.peek_at(1).is_some_and(|c| !closes(c));
        match first {
            Member::Many(class) if java || !is_range => return Ok(class),
            Member::One(c) if !is_range => return Ok(self.folded(Class::new([(c, c)]))),
            _ => self.at += 1,
        }
        self.skip_ignored(true);
        match (first, self.member()?) {
            (Member::One(low), Member::One(high)) if low <= high => {
                Ok(self.folded(Class::new([(low, high)])))
            }
            _ => self.fail(from, "this is no range from one character up to another"),
        }
    }

    fn member(&mut self) -> Parsed<Member> {
        let from = self.at;
        Ok(match (self.next().unwrap_or_default(), self.flavor) {
            (c, _) if self.quoting => Member::One(c),
            ('\\', Flavor::SharePoint) => Member::One('/'),
            ('\\', _) => self.member_escape(from)?,
            ('[', Flavor::Java) => Member::Many(self.nested(from, |parser| parser.class(from))?),
            ('[', Flavor::Pcre) if self.eat(":") => {
                let negated = self.eat("^");
                let name = self.take_while(usize::MAX, |c| c.is_ascii_alphabetic());
                if !self.eat(":]") {
                    self.at = from + 1;
                    return Ok(Member::One('['));
                }
                let Some(class) = self.posix(&name) else {
                    return self.fail(from, format!("there is no class `{name}`"));
                };
                Member::Many(if negated { class.negated() } else { class })
            }
            (c, _) => Member::One(c),
        })
    }

    /// The class of `\d`, `\s` or `\w`.
    pub(super) fn shorthand(&self, letter: char) -> Class {
        unicode_class(match (letter, self.flags.unicode_classes) {
            ('d', false) => "[0-9]",
            ('d', true) => r"\p{Nd}",
            ('s', false) => "[[:space:]]",
            ('s', true) => r"\s",
            (_, false) => "[[:word:]]",
            (_, true) if self.flavor == Flavor::Java => r"\w",
            (_, true) => r"[\p{L}\p{N}_]",
        })
    }

    fn posix(&self, name: &str) -> Option<Class> {
        let wide = match name {
            _ if !self.flags.unicode_classes => None,
            "alpha" => Some(r"\p{Alphabetic}"),
            "alnum" => Some(r"[\p{Alphabetic}\p{Nd}]"),
            "digit" => Some(r"\p{Nd}"),
            "lower" => Some(r"\p{Lowercase}"),
            "upper" => Some(r"\p{Uppercase}"),
            "punct" => Some(r"\p{P}"),
            "space" => Some(r"\s"),
            "word" => Some(r"\w"),
            _ => None,
        };
        regex_syntax::ast::ClassAsciiKind::from_name(name)?;
        Some(self.folded(unicode_class(wide.unwrap_or(&format!("[[:{name}:]]")))))
    }

    /// Reads what follows `\p`.
    pub(super) fn property(&mut self, from: usize) -> Parsed<Class> {
        let braced = self.eat("{");
        let negated = braced && self.flavor == Flavor::Pcre && self.eat("^");
        let name = self.take_while(if braced { usize::MAX } else { 1 }, |c| c != '}');
        if braced && !self.eat("}") {
            return self.fail(from, "this property is never closed");
        }
        let unicode = |name: &str| try_unicode_class(&format!(r"\p{{{name}}}"));
        let is_category = name.len() <= 2 && name.starts_with(|c: char| c.is_ascii_uppercase());
        let class = match self.flavor {
            Flavor::Java if is_category || name.contains('=') => {
                unicode(&name).map(|c| self.folded(c))
            }
            Flavor::Java => match name.as_str() {
                "Alpha" | "Alnum" | "ASCII" | "Blank" | "Cntrl" | "Digit" | "Graph" | "Lower"
                | "Print" | "Punct" | "Space" | "Upper" | "XDigit" => {
                    self.posix(&name.to_lowercase())
                }
                _ => name.strip_prefix("Is").and_then(unicode),
            },
            _ if is_category => unicode(&name),
            _ => unicode(&format!("scx={name}")),
        };
        match class {
            Some(class) => Ok(if negated { class.negated() } else { class }),
            None => {
                self.fail(from, format!("crawlsieve knows no property `{name}` in this flavour"))
            }
        }
    }
}

/// A class in regex-syntax's own notation, which brings the Unicode tables.
fn try_unicode_class(notation: &str) -> Option<Class> {
    match regex_syntax::parse(notation).ok()?.into_kind() {
        HirKind::Class(hir::Class::Unicode(class)) => Some(Class(class)),
        HirKind::Literal(literal) => Some(Class::of(str::from_utf8(&literal.0).ok()?)),
        _ => None,
    }
}

pub(super) fn unicode_class(notation: &str) -> Class {
    try_unicode_class(notation).expect("built-in classes are valid")
}
