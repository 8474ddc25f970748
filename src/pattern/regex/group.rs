//! Groups, lookaround, inline flags and references by name.

use super::{Expr, Flags, Flavor, Fold, Parsed, Parser};

/// PCRE's options at the start of a pattern that change nothing for a URL, which has no line break.
const IDLE_OPTIONS: &[&str] = &[
    "(*ANY)",
    "(*ANYCRLF)",
    "(*BSR_ANYCRLF)",
    "(*BSR_UNICODE)",
    "(*CR)",
    "(*CRLF)",
    "(*LF)",
    "(*NO_AUTO_POSSESS)",
    "(*NO_DOTSTAR_ANCHOR)",
    "(*NO_JIT)",
    "(*NO_START_OPT)",
    "(*NUL)",
];

impl Parser<'_> {
    /// Reads PCRE's options such as `(*UCP)`, which can stand only at the start.
    pub(super) fn leading_options(&mut self) {
        while self.flavor == Flavor::Pcre {
            if !self.flags.bytes && self.eat("(*UCP)") {
                self.flags.unicode_classes = true;
            } else if self.eat("(*UTF)") || self.eat("(*UTF8)") {
                // All before this point is ASCII, so the place is the same in bytes and in characters.
                self.chars = self.pattern.char_indices().collect();
                self.flags.bytes = false;
                self.flags.unicode_case = true;
            } else if !IDLE_OPTIONS.iter().any(|option| self.eat(option)) {
                return;
            }
        }
    }

    /// Reads what follows the `(` at `from`.
    pub(super) fn group(&mut self, from: usize) -> Parsed<Option<Expr>> {
        let java = self.flavor == Flavor::Java;
        let python = self.flavor == Flavor::Python;
        if java {
            self.skip_ignored(false);
        }
        if self.flavor == Flavor::Pcre {
            if self.eat("*FAIL)") || self.eat("*F)") {
                return self.anchor(Expr::never(), from).map(Some);
            } else if self.sees("*")
                && self.peek_at(1).is_some_and(|c| c.is_alphabetic() || c == ':')
            {
                self.take_while(usize::MAX, |c| c != ')');
                return self
                    .unsupported(from, "crawlsieve cannot evaluate this `(*` verb or option");
            }
        }
        if self.quoting || !self.eat("?") {
            return if self.flags.no_capture { self.body(from) } else { self.capture(from) }
                .map(Some);
        }
        if self.flavor == Flavor::SharePoint {
            return self.fail(from, "SharePoint has no `(?` groups: no flags and no lookaround");
        }
        if self.flavor == Flavor::JavaScript {
            return self.javascript_group(from).map(Some);
        }
        let looks =
            [("=", false, false), ("!", false, true), ("<=", true, false), ("<!", true, true)];
        if let Some((_, behind, negated)) = looks.into_iter().find(|look| self.eat(look.0)) {
            return Ok(Some(self.look_body(from, behind)?.look(behind, negated)));
        }
        Ok(Some(if self.eat(">") {
            Expr::Atomic(Box::new(self.body(from)?))
        } else if (!java && self.eat("P<")) || (!python && self.eat("<")) {
            self.named_capture(">", from)?
        } else if self.flavor == Flavor::Pcre && self.eat("'") {
            self.named_capture("'", from)?
        } else if !java && self.eat("P=") {
            self.named_reference(")", from)?
        } else {
            return self.flag_group(from);
        }))
    }

    pub(super) fn body(&mut self, from: usize) -> Parsed<Expr> {
        let flags = self.flags;
        let body = self.alternation()?;
        self.flags = flags;
        if !self.eat(")") {
            self.at = from;
            return self.fail(from, "this group is never closed");
        }
        Ok(body)
    }

    fn capture(&mut self, from: usize) -> Parsed<Expr> {
        self.groups += 1;
        let number = self.groups;
        self.open_groups.push(number);
        let body = self.body(from)?;
        self.open_groups.pop();
        Ok(Expr::Group(number, Box::new(body)))
    }

    fn name(&mut self, close: &str, from: usize) -> Parsed<String> {
        let dollar = self.flavor == Flavor::JavaScript;
        let underscore = self.flavor != Flavor::Java;
        let name = self.take_while(usize::MAX, |c| {
            c.is_alphanumeric() || (underscore && c == '_') || (dollar && c == '$')
        });
        if name.starts_with(|c: char| !c.is_ascii_digit()) && self.eat(close) {
            Ok(name)
        } else {
            self.fail(from, "this is no valid group name")
        }
    }

    pub(super) fn named_capture(&mut self, close: &str, from: usize) -> Parsed<Expr> {
        let name = self.name(close, from)?;
        if self.names.iter().any(|(known, _)| *known == name) {
            return self.fail(from, format!("two groups are named `{name}`"));
        }
        self.names.push((name, self.groups + 1));
        self.capture(from)
    }

    pub(super) fn named_reference(&mut self, close: &str, from: usize) -> Parsed<Expr> {
        let name = self.name(close, from)?;
        match self.names.iter().find(|(known, _)| *known == name) {
            Some(&(_, group)) => self.reference(group, from),
            None => self.fail(from, format!("no earlier group is named `{name}`")),
        }
    }

    pub(super) fn reference(&mut self, group: u32, from: usize) -> Parsed<Expr> {
        match self.flavor {
            Flavor::Python if group > self.groups || self.open_groups.contains(&group) => {
                return self
                    .fail(from, format!("group {group} is not complete before this reference"));
            }
            Flavor::Pcre => self.references.push((from, group)),
            _ => {}
        }
        self.referring += 1;
        let fold = self.flags.ignore_case.then_some(match self.flavor {
            _ if !self.flags.unicode_case => Fold::Ascii,
            Flavor::Python => Fold::Lower,
            _ => Fold::Unicode,
        });
        if fold.is_some() && self.fold.is_some() && fold != self.fold {
            let reason =
                "crawlsieve cannot evaluate backreferences that ignore case in different ways";
            return self.unsupported(from, reason);
        }
        self.fold = fold.or(self.fold);
        Ok(Expr::Backref { group, fold })
    }

    fn flag_group(&mut self, from: usize) -> Parsed<Option<Expr>> {
        let outer = self.flags;
        let mut on = true;
        let is_reset = self.flavor == Flavor::Pcre && self.eat("^");
        if is_reset {
            let Flags { ungreedy, unicode_case, unicode_classes, bytes, .. } = outer;
            self.flags =
                Flags { ungreedy, unicode_case, unicode_classes, bytes, ..Flags::default() };
        }
        loop {
            let is_doubled = self.sees("xx") && self.flavor == Flavor::Pcre;
            let is_relative = matches!(self.peek(), Some('+' | '-'))
                && self.peek_at(1).is_some_and(|c| c.is_ascii_digit());
            let flags = &mut self.flags;
            match (self.chars.get(self.at).map(|c| c.1), self.flavor) {
                (Some(')' | ':'), _) => break,
                (Some('-'), _) if on && !is_reset && !is_relative => on = false,
                (Some('i'), _) => flags.ignore_case = on,
                (Some('x'), _) => {
                    flags.extended = on;
                    flags.extended_classes = on && is_doubled;
                    self.at += usize::from(is_doubled);
                }
                // These concern line breaks, which no URL holds, or repeat a default.
                (Some('m' | 's'), _) | (Some('d'), Flavor::Java) | (Some('J'), Flavor::Pcre) => {}
                (Some('u'), Flavor::Java) => flags.unicode_case = on,
                (Some('U'), Flavor::Java) | (Some('u'), Flavor::Python) => {
                    flags.unicode_case = on;
                    flags.unicode_classes = on;
                }
                (Some('a'), Flavor::Python) => {
                    (flags.unicode_case, flags.unicode_classes) = (false, false)
                }
                (Some('U'), Flavor::Pcre) => flags.ungreedy = on,
                (Some('n'), Flavor::Pcre) => flags.no_capture = on,
                (Some('(' | '|' | 'R' | '&' | '+' | '-' | '0'..='9'), Flavor::Pcre)
                | (Some('('), Flavor::Python) => {
                    self.at += 1;
                    return self.unsupported(
                        from,
                        "crawlsieve cannot evaluate conditional, recursive or branch-reset groups",
                    );
                }
                (Some('c'), Flavor::Java) => {
                    return self.unsupported(from, "crawlsieve cannot evaluate the flag `c`");
                }
                _ => {
                    self.next();
                    return self.fail(from, "this is no flag or kind of group");
                }
            }
            self.at += 1;
        }
        if self.eat(":") {
            let body = self.body(from)?;
            self.flags = outer;
            return Ok(Some(body));
        }
        self.at += 1;
        if self.flavor == Flavor::Python && (from != self.flags_end || !on || self.at == from + 3) {
            return self.fail(from, "Python allows flags only at the start, or as `(?i:...)`");
        }
        self.flags_end = self.at;
        Ok(None)
    }
}
