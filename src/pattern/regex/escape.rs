//! What follows a backslash.

use super::class::{Member, unicode_class};
use super::{Class, Expr, Flavor, Parsed, Parser};

const VERTICAL_SPACE: &str = "\n\x0b\x0c\r\u{85}\u{2028}\u{2029}";

impl Parser<'_> {
    /// Reads what follows the backslash at `from`, outside a class.
    pub(super) fn escape(&mut self, from: usize) -> Parsed<Expr> {
        let python = self.flavor == Flavor::Python;
        let pcre = self.flavor == Flavor::Pcre;
        if let Some(group) = self.group_number() {
            return self.reference(group, from);
        }
        match self.next() {
            Some('A') => self.anchor(Expr::Start, from),
            Some('G') if !python => self.anchor(Expr::Start, from),
            Some('Z') => self.anchor(Expr::End, from),
            Some('z') if !python => self.anchor(Expr::End, from),
            Some('b') if self.flavor == Flavor::Java && self.eat("{g}") => {
                self.unsupported(from, r"crawlsieve cannot evaluate `\b{g}`")
            }
            Some(c @ ('b' | 'B')) => self.anchor(self.word_boundary(c == 'b'), from),
            Some('R') if !python => Ok(self.one_of(Class::of(VERTICAL_SPACE))),
            Some('N') if pcre && !self.sees("{U+") => Ok(self.one_of(Class::none_of(""))),
            Some('K') if pcre => self.anchor(Expr::empty(), from),
            Some('k') if !python && self.eat("<") => self.named_reference(">", from),
            Some('k') if pcre && self.eat("{") => self.named_reference("}", from),
            Some('k') if pcre && self.eat("'") => self.named_reference("'", from),
            Some('g') if pcre => self.relative_reference(from),
            _ => {
                self.at = from + 1;
                Ok(match self.member_escape(from)? {
                    Member::One(c) => self.character(c),
                    Member::Many(class) => self.one_of(class),
                })
            }
        }
    }

    /// The number of a backreference, where digits mean one and not an octal code.
    fn group_number(&mut self) -> Option<u32> {
        let start = self.at;
        self.peek().filter(|c| ('1'..='9').contains(c))?;
        let digits = self.take_while(9, |c| c.is_ascii_digit());
        let value = |len: usize| digits[..len].parse::<u32>().unwrap_or(0);
        let octal = |len: usize| digits.get(..len).is_some_and(|d| !d.contains(['8', '9']));
        self.at = start;
        let len = match self.flavor {
            Flavor::Java => (1..=digits.len()).rfind(|&len| value(len) <= self.groups).unwrap_or(1),
            Flavor::Python if octal(3) => return None,
            Flavor::Python => digits.len().min(2),
            _ if digits.len() > 1 && octal(1) && value(digits.len()) > self.groups => return None,
            _ => digits.len(),
        };
        self.at += len;
        Some(value(len))
    }

    fn relative_reference(&mut self, from: usize) -> Parsed<Expr> {
        let braced = self.eat("{");
        let back = self.eat("-");
        let number = self.take_while(9, |c| c.is_ascii_digit()).parse::<u32>().ok();
        let group =
            if back { number.and_then(|n| (self.groups + 1).checked_sub(n)) } else { number };
        match group {
            Some(group @ 1..) if !braced || self.eat("}") => self.reference(group, from),
            None if braced && !back => self.named_reference("}", from),
            _ => self.fail(from, "this names no group"),
        }
    }

    pub(super) fn word_boundary(&self, wanted: bool) -> Expr {
        let word = match self.flavor {
            Flavor::Java if !self.flags.unicode_classes => unicode_class(r"[\p{L}\p{Nd}_]"),
            _ => self.shorthand('w'),
        };
        let word = self.one_of(word);
        let sides = |before: bool, after: bool| {
            Expr::concat([word.clone().look(true, !before), word.clone().look(false, !after)])
        };
        Expr::alt([sides(true, !wanted), sides(false, wanted)])
    }

    /// PCRE's `[[:<:]]` and `[[:>:]]`.
    pub(super) fn word_edge(&self, is_start: bool) -> Expr {
        let word = self.one_of(self.shorthand('w'));
        Expr::concat([word.clone().look(true, is_start), word.look(false, !is_start)])
    }

    /// Reads an escape that stands for characters, which is all that a class allows.
    pub(super) fn member_escape(&mut self, from: usize) -> Parsed<Member> {
        let java = self.flavor == Flavor::Java;
        let python = self.flavor == Flavor::Python;
        let pcre = self.flavor == Flavor::Pcre;
        let Some(c) = self.next() else {
            return self.fail(from, "the pattern ends in a lone backslash");
        };
        let signed = |class: Class| {
            Ok(Member::Many(if c.is_ascii_uppercase() { class.negated() } else { class }))
        };
        let code = match c {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => {
                return signed(self.shorthand(c.to_ascii_lowercase()));
            }
            'h' | 'H' if !python => return signed(unicode_class(r"[\t\p{Zs}\x{180e}]")),
            'v' | 'V' if !python => return signed(Class::of(VERTICAL_SPACE)),
            'p' | 'P' if !python => return signed(self.property(from)?),
            'a' => Some(7),
            'b' if !java => Some(8),
            't' => Some(9),
            'n' => Some(10),
            'v' => Some(11),
            'f' => Some(12),
            'r' => Some(13),
            'e' if !python => Some(27),
            'c' if java => self.next().map(|c| c as u32 ^ 64),
            'c' if !python => self.next().map(|c| c.to_ascii_uppercase() as u32 ^ 64),
            'x' if !python && self.eat("{") => self.digits(16, 1, 8).filter(|_| self.eat("}")),
            'x' if java || python => self.digits(16, 2, 2),
            'x' => self.digits(16, 1, 2).or(Some(0)),
            'u' if java => self.utf16_escape(),
            'u' if python => self.digits(16, 4, 4),
            'U' if python => self.digits(16, 8, 8),
            '0' if java => self.digits(8, 1, if self.peek() < Some('4') { 3 } else { 2 }),
            '0'..='7' if !java => {
                self.at -= 1;
                self.digits(8, 1, 3)
            }
            '8' | '9' if pcre => Some(c as u32),
            'o' if pcre && self.eat("{") => self.digits(8, 1, 8).filter(|_| self.eat("}")),
            'N' if pcre && !self.flags.bytes && self.eat("{U+") => {
                self.digits(16, 1, 8).filter(|_| self.eat("}"))
            }
            'N' | 'X' | 'C' if c == 'N' || pcre || (java && c == 'X') => {
                return self.unsupported(from, format!(r"crawlsieve cannot evaluate `\{c}`"));
            }
            c if c.is_ascii_alphanumeric() => {
                return self.fail(from, format!(r"`\{c}` is no escape in {}", self.flavor.name()));
            }
            c => Some(c as u32),
        };
        match code.and_then(char::from_u32) {
            Some(c) if !self.flags.bytes || c <= '\u{ff}' => Ok(Member::One(c)),
            _ => self.fail(from, "this is no character code"),
        }
    }

    pub(super) fn digits(&mut self, radix: u32, least: usize, most: usize) -> Option<u32> {
        let digits = self.take_while(most, |c| c.is_digit(radix));
        u32::from_str_radix(&digits, radix).ok().filter(|_| digits.len() >= least)
    }

    /// Java writes a character beyond U+FFFF as two escapes.
    fn utf16_escape(&mut self) -> Option<u32> {
        let mut units = vec![self.digits(16, 4, 4)? as u16];
        if (0xd800..0xdc00).contains(&units[0]) && self.eat(r"\u") {
            units.push(self.digits(16, 4, 4)? as u16);
        }
        char::decode_utf16(units).next()?.ok().map(u32::from)
    }
}

impl Flavor {
    fn name(self) -> &'static str {
        match self {
            Flavor::Java => "Java",
            Flavor::Python => "Python",
            Flavor::Pcre => "PCRE",
            Flavor::JavaScript => "JavaScript",
            Flavor::SharePoint => "SharePoint",
        }
    }
}
