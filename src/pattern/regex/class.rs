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
        if self.flavor == Flavor::Pcre {
            self.skip_ignored(true);
        }
        let negated = !self.quoting && self.eat("^");
        self.skip_ignored(true);
        if self.flavor == Flavor::JavaScript && self.eat("]") {
            return Ok(if negated { Class::none_of("") } else { Class::of("") });
        }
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
        let from = self.at;
        let java = self.flavor == Flavor::Java;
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
            // Beside a set such as `\w`, JavaScript takes the dash for itself.
            (Member::Many(set), other) | (other, Member::Many(set))
                if self.flavor == Flavor::JavaScript =>
            {
                let other = match other {
                    Member::One(c) => self.folded(Class::new([(c, c)])),
                    Member::Many(class) => class,
                };
                Ok(set.or(&other).or(&Class::of("-")))
            }
            _ => self.fail(from, "this is no range from one character up to another"),
        }
    }

    fn member(&mut self) -> Parsed<Member> {
        let from = self.at;
        Ok(match (self.next().unwrap_or_default(), self.flavor) {
            (c, _) if self.quoting => Member::One(c),
            ('\\', Flavor::SharePoint) => Member::One('/'),
            ('\\', Flavor::JavaScript) => self.javascript_member(from, true)?,
            ('\\', _) => self.member_escape(from)?,
            ('[', Flavor::Java) => Member::Many(self.nested(from, |parser| parser.class(from))?),
            ('[', Flavor::Pcre) if self.sees_posix_class() => {
                let negated = self.eat(":") && self.eat("^");
                let name = self.take_while(usize::MAX, |c| c.is_ascii_alphabetic());
                if !self.eat(":]") {
                    return self.fail(from, "this is no POSIX class");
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
            ('s', _) if self.flavor == Flavor::JavaScript => r"[[\s\x{feff}]--\x{85}]",
            ('s', false) => "[[:space:]]",
            ('s', true) => r"\s",
            (_, false) => "[[:word:]]",
            (_, true) if self.flavor == Flavor::Java => r"\w",
            (_, true) => r"[\p{L}\p{N}_]",
        })
    }

    /// Whether the `[` just read starts `[:name:]`, or the like with `.` or `=`, by PCRE's own test.
    pub(super) fn sees_posix_class(&self) -> bool {
        let Some(mark @ (':' | '.' | '=')) = self.peek() else { return false };
        let mut ahead = 1;
        loop {
            match (self.peek_at(ahead), self.peek_at(ahead + 1)) {
                (Some('\\'), Some(']' | '\\')) => ahead += 2,
                (Some(c), Some(']')) if c == mark => return true,
                (Some('['), Some(c)) if c == mark => return false,
                (Some(']') | None, _) => return false,
                _ => ahead += 1,
            }
        }
    }

    fn posix(&self, name: &str) -> Option<Class> {
        regex_syntax::ast::ClassAsciiKind::from_name(name)?;
        let wide = match self.flavor {
            _ if !self.flags.unicode_classes => None,
            Flavor::Java => self.java_unicode_posix(name),
            _ => pcre_unicode_posix(name),
        };
        Some(match (wide, name) {
            (Some(wide), _) => unicode_class(wide),
            (None, "lower" | "upper") if self.flags.ignore_case => unicode_class("[[:alpha:]]"),
            (None, _) => unicode_class(&format!("[[:{name}:]]")),
        })
    }

    fn java_unicode_posix(&self, name: &str) -> Option<&'static str> {
        Some(match name {
            "lower" | "upper" if self.flags.ignore_case => JAVA_CASED,
            "lower" => r"\p{Lowercase}",
            "upper" => r"\p{Uppercase}",
            "alpha" => r"\p{Alphabetic}",
            "alnum" => r"[\p{Alphabetic}\p{Nd}]",
            "blank" => r"[\t\p{Zs}]",
            "cntrl" => r"\p{Cc}",
            "digit" => r"\p{Nd}",
            "graph" => r"[^\p{Z}\p{Cc}\p{Cn}]",
            "print" => r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]",
            "punct" => r"\p{P}",
            "space" => r"\s",
            "xdigit" => r"[\p{Nd}\p{Hex_Digit}]",
            _ => return None,
        })
    }

    /// Reads what follows `\p`.
    pub(super) fn property(&mut self, from: usize) -> Parsed<Class> {
        let braced = self.eat("{");
        let negated = braced && self.flavor == Flavor::Pcre && self.eat("^");
        let name = self.take_while(if braced { usize::MAX } else { 1 }, |c| c != '}');
        if braced && !self.eat("}") {
            return self.fail(from, "this property is never closed");
        }
        let class = match self.flavor {
            Flavor::Java => self.java_property(&name),
            _ => match name.as_str() {
                "L&" => unicode("LC"),
                "Any" => Some(Class::none_of("")),
                "Xan" => pcre_unicode_posix("alnum").map(unicode_class),
                "Xsp" | "Xps" => pcre_unicode_posix("space").map(unicode_class),
                "Xwd" => pcre_unicode_posix("word").map(unicode_class),
                _ if name.len() <= 2 => unicode(&name),
                _ => unicode(&format!("scx={name}")),
            },
        };
        match class {
            Some(class) => Ok(if negated { class.negated() } else { class }),
            None => self.unsupported(
                from,
                format!("crawlsieve knows no property `{name}` in this flavour"),
            ),
        }
    }

    /// Where case is ignored, Java widens the properties of one case to all three, and no other.
    fn java_property(&self, name: &str) -> Option<Class> {
        const POSIX: [&str; 13] = [
            "Alpha", "Alnum", "ASCII", "Blank", "Cntrl", "Digit", "Graph", "Lower", "Print",
            "Punct", "Space", "Upper", "XDigit",
        ];
        let is_category = name.len() <= 2 && name.starts_with(|c: char| c.is_ascii_uppercase());
        let bare = match name.strip_prefix("Is") {
            Some(bare) => bare,
            None if POSIX.contains(&name) => return self.posix(&name.to_lowercase()),
            None if is_category || name.contains('=') => name,
            None => return None,
        };
        match bare.rsplit('=').next()?.to_lowercase().as_str() {
            "lu" | "ll" | "lt" if self.flags.ignore_case => unicode("LC"),
            "lowercase" | "uppercase" | "titlecase" if self.flags.ignore_case => {
                Some(unicode_class(JAVA_CASED))
            }
            posix => self.java_unicode_posix(posix).map(unicode_class).or_else(|| unicode(bare)),
        }
    }
}

const JAVA_CASED: &str = r"[\p{Lowercase}\p{Uppercase}\p{Lt}]";

/// What a POSIX class means under PCRE's option UCP, which PHP's modifier `u` sets.
fn pcre_unicode_posix(name: &str) -> Option<&'static str> {
    Some(match name {
        "alnum" => r"[\p{L}\p{N}]",
        "alpha" => r"\p{L}",
        "blank" => r"[\t\p{Zs}\x{180e}]",
        "cntrl" => r"\p{Cc}",
        "digit" => r"\p{Nd}",
        "graph" => r"[[^\p{Z}\p{C}][\p{Cf}--[\x{61c}\x{180e}\x{2066}-\x{2069}]]]",
        "lower" => r"\p{Ll}",
        "print" => r"[[^\p{Zl}\p{Zp}\p{C}][\p{Cf}--[\x{61c}\x{2066}-\x{2069}]]]",
        "punct" => r"[\p{P}[:punct:]]",
        "space" => r"[\s\x{180e}]",
        "upper" => r"\p{Lu}",
        "word" => r"[\p{L}\p{N}_]",
        _ => return None,
    })
}

fn unicode(property: &str) -> Option<Class> {
    try_unicode_class(&format!(r"\p{{{property}}}"))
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
