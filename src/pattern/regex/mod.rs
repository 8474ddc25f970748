//! The one regex front end: reads a pattern as its own engine would, and refuses what that refuses.

mod class;
mod escape;
mod group;
mod javascript;
mod lookbehind;

use std::ops::Range;

use super::{Class, Expr, Fold};

/// The most nested groups or classes in a pattern.
const MAX_DEPTH: usize = 50;
const MAX_REFERENCES: usize = 1000;
/// The most automaton states for one pattern.
pub(crate) const MAX_SIZE: usize = 200_000;

/// Whose reading of regex syntax holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Flavor {
    /// `java.util.regex`, as of Java 17.
    Java,
    /// `re` on `str`, as of Python 3.11.
    Python,
    /// PCRE2, as of 10.42.
    #[default]
    Pcre,
    /// `RegExp` with no flags, as of Node.js 26.
    JavaScript,
    /// The operators of SharePoint 2010, where a backslash is a path separator.
    SharePoint,
}

/// The switches that a pattern starts with, some of which it can change.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flags {
    pub ignore_case: bool,
    pub extended: bool,
    /// PCRE's `xx`: blanks are ignored in classes too.
    pub extended_classes: bool,
    pub ungreedy: bool,
    pub no_capture: bool,
    /// Case is ignored beyond ASCII too.
    pub unicode_case: bool,
    /// `\d`, `\w` and `\s` reach beyond ASCII.
    pub unicode_classes: bool,
    /// The pattern and the URL are read byte by byte.
    pub bytes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    /// Byte offsets in the pattern.
    pub span: Range<usize>,
    pub reason: String,
    pub kind: SyntaxErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SyntaxErrorKind {
    /// The pattern's own engine refuses it too.
    Invalid,
    /// The crawler would take the pattern, but crawlsieve cannot.
    Unsupported,
}

impl Flavor {
    /// How a `?` is written that stands for itself.
    pub fn question_mark(self) -> &'static str {
        if self == Flavor::SharePoint { "[?]" } else { r"\?" }
    }
}

type Parsed<T> = Result<T, SyntaxError>;

pub(crate) fn parse(pattern: &str, flavor: Flavor, mut flags: Flags) -> Parsed<Expr> {
    flags.unicode_classes |= flavor == Flavor::Python;
    flags.unicode_case |=
        flags.unicode_classes || matches!(flavor, Flavor::SharePoint | Flavor::JavaScript);
    let chars = if flags.bytes {
        pattern.bytes().map(char::from).enumerate().collect()
    } else {
        pattern.char_indices().collect()
    };
    let mut parser = Parser { pattern, chars, flavor, flags, ..Parser::default() };
    parser.leading_options();
    let expr = parser.alternation()?;
    if parser.next().is_some() {
        return parser.fail(parser.at - 1, "this `)` closes no group");
    }
    if let Some(&(at, group)) = parser.references.iter().find(|(_, n)| *n > parser.groups) {
        parser.at = at + 2;
        return parser.fail(at, format!("there is no group {group} to refer to"));
    }
    if flavor == Flavor::JavaScript && !javascript::refers_to_set_groups(&expr, &mut Vec::new()) {
        parser.at = parser.chars.len();
        return parser.unsupported(0, "crawlsieve cannot evaluate JavaScript's backreference to a group that may not have matched");
    }
    if parser.referring > MAX_REFERENCES {
        let reason = format!("the pattern passes the limit of {MAX_REFERENCES} backreferences");
        return parser.unsupported(0, reason);
    }
    if written_out(&expr, &expr) > MAX_SIZE {
        return parser.unsupported(0, format!("with its repeats written out, the pattern passes the limit of {MAX_SIZE} characters"));
    }
    Ok(expr)
}

/// The size of a part of `root` with its counts written out, and a group's copy for each backreference.
pub(crate) fn written_out(part: &Expr, root: &Expr) -> usize {
    match part {
        Expr::Backref { group, .. } => root.group(*group).map_or(1, Expr::size),
        Expr::Repeat { body, min, max, .. } => {
            written_out(body, root).max(1).saturating_mul(max.unwrap_or(*min).max(1) as usize)
        }
        _ if part.children().is_empty() => part.size(),
        _ => part.children().iter().map(|e| written_out(e, root)).fold(1, usize::saturating_add),
    }
}

/// A piece of a pattern that is part of this program, in PCRE's syntax.
pub(crate) fn fragment(pattern: &str) -> Expr {
    parse(pattern, Flavor::Pcre, Flags::default()).expect("built-in patterns are valid")
}

#[derive(Default)]
struct Parser<'p> {
    pattern: &'p str,
    chars: Vec<(usize, char)>,
    /// An index into `chars`.
    at: usize,
    flavor: Flavor,
    flags: Flags,
    depth: usize,
    groups: u32,
    open_groups: Vec<u32>,
    names: Vec<(String, u32)>,
    /// References that must name a group by the end of the pattern.
    references: Vec<(usize, u32)>,
    /// How many backreferences there are, and how the last that ignores case does so.
    referring: usize,
    fold: Option<Fold>,
    /// What Java's engine makes of the repeats in the lookbehind that is being read.
    lookbehind: Option<lookbehind::Repeats>,
    /// Inside `\Q...\E`.
    quoting: bool,
    /// Where the flags at the front of the pattern end: Python allows them nowhere else.
    flags_end: usize,
}

impl Parser<'_> {
    fn peek_at(&self, ahead: usize) -> Option<char> {
        self.chars.get(self.at + ahead).map(|&(_, c)| c)
    }

    fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn sees(&self, text: &str) -> bool {
        text.chars().enumerate().all(|(ahead, c)| self.peek_at(ahead) == Some(c))
    }

    fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        self.at += if seen { text.len() } else { 0 };
        seen
    }

    fn take_while(&mut self, most: usize, test: impl Fn(char) -> bool) -> String {
        let taken: String = self.chars[self.at..]
            .iter()
            .map(|&(_, c)| c)
            .take(most)
            .take_while(|&c| test(c))
            .collect();
        self.at += taken.chars().count();
        taken
    }

    /// An error about the characters from `from` up to the present one.
    fn fail<T>(&self, from: usize, reason: impl Into<String>) -> Parsed<T> {
        let offset = |at: usize| {
            let offset = self.chars.get(at).map_or(self.pattern.len(), |&(offset, _)| offset);
            (0..=offset).rfind(|&offset| self.pattern.is_char_boundary(offset)).unwrap_or(0)
        };
        Err(SyntaxError {
            span: offset(from)..offset(self.at.max(from + 1)),
            reason: reason.into(),
            kind: SyntaxErrorKind::Invalid,
        })
    }

    /// The same for something that the pattern's own engine accepts.
    fn unsupported<T>(&self, from: usize, reason: impl Into<String>) -> Parsed<T> {
        self.fail(from, reason)
            .map_err(|error| SyntaxError { kind: SyntaxErrorKind::Unsupported, ..error })
    }

    fn nested<T>(&mut self, from: usize, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self
                .unsupported(from, format!("the nesting passes the limit of {MAX_DEPTH} levels"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Passes over what is no part of the pattern: `\Q`, `\E`, comments and free spacing.
    fn skip_ignored(&mut self, in_class: bool) {
        let quotes = matches!(self.flavor, Flavor::Java | Flavor::Pcre);
        let comments = matches!(self.flavor, Flavor::Python | Flavor::Pcre) && !in_class;
        let spacing = self.flags.extended && (!in_class || self.flavor == Flavor::Java);
        let blanks = in_class && self.flags.extended_classes;
        loop {
            if (self.quoting || self.flavor == Flavor::Pcre) && self.eat(r"\E") {
                self.quoting = false;
            } else if self.quoting {
                return;
            } else if quotes && self.eat(r"\Q") {
                self.quoting = true;
            } else if comments
                && self.sees("(?#")
                && self.chars[self.at..].iter().any(|c| c.1 == ')')
            {
                self.take_while(usize::MAX, |c| c != ')');
                self.at += 1;
            } else if spacing && self.eat("#") {
                self.take_while(usize::MAX, |c| c != '\n');
            } else if blanks && (self.eat(" ") || self.eat("\t")) {
            } else if !spacing || self.take_while(1, |c| c.is_ascii_whitespace()).is_empty() {
                return;
            }
        }
    }

    fn alternation(&mut self) -> Parsed<Expr> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(Expr::alt(branches))
    }

    fn sequence(&mut self) -> Parsed<Expr> {
        let mut items = Vec::new();
        loop {
            self.skip_ignored(false);
            if self.peek().is_none_or(|c| !self.quoting && (c == '|' || c == ')')) {
                return Ok(Expr::concat(items));
            }
            let is_group = !self.quoting && self.sees("(");
            if let Some(atom) = self.atom()? {
                items.push(self.repeated(atom, is_group)?);
            }
        }
    }

    /// One unit that a quantifier could apply to, or nothing after a change of flags.
    fn atom(&mut self) -> Parsed<Option<Expr>> {
        let from = self.at;
        if !self.quoting && self.quantifier()?.is_some() {
            // Java repeats an empty atom here, so that `a{2}{3}` means `a{2}`.
            if self.flavor == Flavor::Java && self.chars[from].1 == '{' {
                self.at = from;
                return Ok(Some(Expr::empty()));
            }
            return self.fail(from, "there is nothing here to repeat");
        }
        let sharepoint = self.flavor == Flavor::SharePoint;
        let pcre = self.flavor == Flavor::Pcre;
        Ok(Some(match self.next().unwrap_or_default() {
            c if self.quoting => self.character(c),
            '(' => return self.nested(from, |parser| parser.group(from)),
            '[' if pcre && self.eat("[:<:]]") => self.word_edge(true),
            '[' if pcre && self.eat("[:>:]]") => self.word_edge(false),
            '[' if pcre && self.sees_posix_class() => {
                return self
                    .fail(from, "a POSIX class needs brackets of its own, as in [[:digit:]]");
            }
            '[' => {
                let class = self.nested(from, |parser| parser.class(from))?;
                self.one_of(class)
            }
            '.' => self.one_of(Class::none_of("")),
            '\\' if sharepoint => self.character('/'),
            '\\' if self.flavor == Flavor::JavaScript => self.javascript_escape(from)?,
            '\\' => self.escape(from)?,
            '^' if !sharepoint => self.anchor(Expr::Start, from)?,
            '$' if !sharepoint => self.anchor(Expr::End, from)?,
            c => self.character(c),
        }))
    }

    /// Only Java lets a quantifier follow an anchor.
    fn anchor(&mut self, anchor: Expr, from: usize) -> Parsed<Expr> {
        self.skip_ignored(false);
        if self.flavor != Flavor::Java && !self.quoting && self.quantifier()?.is_some() {
            return self.fail(from, "an anchor cannot be repeated");
        }
        Ok(anchor)
    }

    fn character(&self, c: char) -> Expr {
        let text = c.to_string();
        // Unicode gives `k` and `s` a third form; Python and Java count two more forms of `i`.
        let special =
            self.flags.unicode_case && self.flavor != Flavor::SharePoint && "iksIKS".contains(c);
        if (self.flags.bytes && !c.is_ascii())
            || (self.flags.ignore_case && (special || !c.is_ascii()))
        {
            self.one_of(self.folded(Class::of(&text)))
        } else if self.flags.ignore_case {
            Expr::any_case(&text)
        } else {
            Expr::text(&text)
        }
    }

    fn one_of(&self, class: Class) -> Expr {
        if self.flags.bytes { Expr::Byte(class) } else { Expr::Class(class) }
    }

    fn folded(&self, class: Class) -> Class {
        const FORMS_OF_I: &str = "iI\u{130}\u{131}";
        if !self.flags.ignore_case {
            class
        } else if !self.flags.unicode_case {
            class.ascii_folded()
        } else if self.flavor == Flavor::JavaScript {
            // No letter beyond ASCII is another case of one within it.
            let ascii = Class::new([('\0', '\x7f')]);
            let others = class.clone().without(&ascii).unicode_folded().without(&ascii);
            class.ascii_folded().or(&others)
        } else if matches!(self.flavor, Flavor::Java | Flavor::Python)
            && FORMS_OF_I.chars().any(|c| class.contains(c))
        {
            class.unicode_folded().or(&Class::of(FORMS_OF_I))
        } else {
            class.unicode_folded()
        }
    }

    fn repeated(&mut self, atom: Expr, is_group: bool) -> Parsed<Expr> {
        self.skip_ignored(false);
        if self.quoting {
            return Ok(atom);
        }
        let Some((min, max)) = self.quantifier()? else { return Ok(atom) };
        if self.flavor != Flavor::Python {
            self.skip_ignored(false);
        }
        let lazy = !self.quoting && self.eat("?");
        let possessive = !lazy
            && !self.quoting
            && !matches!(self.flavor, Flavor::SharePoint | Flavor::JavaScript)
            && self.eat("+");
        if let Some(repeats) = &mut self.lookbehind {
            repeats.add(&atom, (min, max), is_group, !lazy && !possessive);
        }
        let lazy = !possessive && lazy != self.flags.ungreedy;
        let repeat = Expr::Repeat { body: Box::new(atom), min, max, lazy };
        Ok(if possessive { Expr::Atomic(Box::new(repeat)) } else { repeat })
    }

    fn quantifier(&mut self) -> Parsed<Option<(u32, Option<u32>)>> {
        let bounds = match self.peek() {
            Some('?') => (0, Some(1)),
            Some('*') => (0, None),
            Some('+') => (1, None),
            Some('{') => return self.counted(),
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(bounds))
    }

    fn counted(&mut self) -> Parsed<Option<(u32, Option<u32>)>> {
        let from = self.at;
        self.at += 1;
        // After the first digit, Java's free spacing holds inside the braces too.
        let is_spaced =
            self.flavor == Flavor::Java && self.peek().is_some_and(|c| c.is_ascii_digit());
        let number = |parser: &mut Self| {
            let mut digits = String::new();
            loop {
                if is_spaced {
                    parser.skip_ignored(false);
                }
                match parser.take_while(usize::MAX, |c| c.is_ascii_digit()) {
                    more if more.is_empty() => break,
                    more => digits += &more,
                }
            }
            (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let min = number(self);
        let comma = self.eat(",");
        if self.flavor == Flavor::SharePoint {
            self.eat(" ");
        }
        let max = if comma { number(self) } else { min };
        let min = min.or((comma && self.flavor == Flavor::Python).then_some(0));
        match (min, self.eat("}")) {
            (Some(min), true) if max.is_some_and(|max| max < min) => {
                self.fail(from, "the least count is above the greatest")
            }
            (Some(min), true) => Ok(Some((min, max))),
            _ if self.flavor == Flavor::Java => {
                self.fail(from, r"Java reads `{` as the start of a count: write `\{` for a brace")
            }
            _ => {
                self.at = from;
                Ok(None)
            }
        }
    }
}
