//! Where JavaScript differs. Without the flag `u` it has few kinds of group, and an escape that means nothing is its own letter.

use super::class::Member;
use super::{Expr, Parsed, Parser};

impl Parser<'_> {
    /// Reads what follows the `(?` at `from`.
    pub(super) fn javascript_group(&mut self, from: usize) -> Parsed<Expr> {
        if self.sees("=") || self.sees("!") {
            let negated = self.next() == Some('!');
            return Ok(self.look_body(from, false)?.look(false, negated));
        } else if self.sees("<=") || self.sees("<!") {
            self.at += 1;
            let negated = self.next() == Some('!');
            let look = self.look_body(from, true)?.look(true, negated);
            return self.anchor(look, from);
        } else if self.eat("<") {
            return self.named_capture(">", from);
        }
        let on = self.take_while(3, |c| "ims".contains(c));
        let off = self.eat("-").then(|| self.take_while(3, |c| "ims".contains(c)));
        let all = [&on, off.as_deref().unwrap_or_default()].concat();
        let has_repeat = all.chars().any(|flag| all.matches(flag).count() > 1);
        if has_repeat || (all.is_empty() && off.is_some()) || !self.eat(":") {
            return self.fail(
                from,
                "JavaScript has no such group; to ignore case, it has `(?i:...)` alone",
            );
        }
        let outer = self.flags;
        if all.contains('i') {
            self.flags.ignore_case = on.contains('i');
        }
        let body = self.body(from);
        self.flags = outer;
        body
    }

    /// Reads what follows the backslash at `from`, outside a class.
    pub(super) fn javascript_escape(&mut self, from: usize) -> Parsed<Expr> {
        if let Some('1'..='9') = self.peek() {
            let number = self.take_while(usize::MAX, |c| c.is_ascii_digit()).parse();
            match number {
                Ok(group) if group <= self.all_groups().0 => return self.reference(group, from),
                _ => self.at = from + 1,
            }
        }
        if self.sees("b") || self.sees("B") {
            let is_wanted = self.next() == Some('b');
            return self.anchor(self.word_boundary(is_wanted), from);
        } else if self.sees("k<") && self.all_groups().1 {
            self.at += 2;
            return self.named_reference(">", from);
        }
        Ok(match self.javascript_member(from, false)? {
            Member::One(c) => self.character(c),
            Member::Many(class) => self.one_of(class),
        })
    }

    /// Reads an escape that stands for characters.
    pub(super) fn javascript_member(&mut self, from: usize, in_class: bool) -> Parsed<Member> {
        let is_next = |ahead, test: fn(char) -> bool| self.peek_at(ahead).is_some_and(test);
        let has_hex = |count| (1..=count).all(|ahead| is_next(ahead, |c| c.is_ascii_hexdigit()));
        let names_control = is_next(1, |c| c.is_ascii_alphabetic())
            || (in_class && is_next(1, |c| c.is_ascii_digit() || c == '_'));
        let code = match self.peek() {
            None | Some('d' | 'D' | 's' | 'S' | 'w' | 'W' | 'b' | 't' | 'n' | 'f' | 'r') => {
                return self.member_escape(from);
            }
            Some('k') if self.all_groups().1 => return self.fail(from, "this names no group"),
            Some('v') => self.next().map(|_| 11),
            Some('c') if names_control => {
                self.at += 1;
                self.next().map(|c| c as u32 % 32)
            }
            Some('c') => Some('\\' as u32),
            Some(letter @ ('x' | 'u')) if has_hex(if letter == 'x' { 2 } else { 4 }) => {
                self.at += 1;
                self.digits(16, 2, if letter == 'x' { 2 } else { 4 })
            }
            Some(first @ '0'..='7') => self.digits(8, 1, if first < '4' { 3 } else { 2 }),
            Some(_) => self.next().map(u32::from),
        };
        match code.and_then(char::from_u32) {
            Some(c) => Ok(Member::One(c)),
            None => self.unsupported(from, "crawlsieve cannot evaluate half of a surrogate pair"),
        }
    }

    /// How many groups the whole pattern has, and whether some has a name. The meaning of an escape hangs on both.
    fn all_groups(&self) -> (u32, bool) {
        let mut count = 0;
        let mut has_name = false;
        let mut in_class = false;
        let mut characters = self.pattern.chars();
        while let Some(c) = characters.next() {
            let rest = characters.as_str();
            match c {
                '\\' => _ = characters.next(),
                '[' | ']' => in_class = c == '[',
                '(' if !in_class => {
                    let is_named =
                        rest.strip_prefix("?<").is_some_and(|name| !name.starts_with(['=', '!']));
                    count += u32::from(is_named || !rest.starts_with('?'));
                    has_name |= is_named;
                }
                _ => {}
            }
        }
        (count, has_name)
    }
}

/// Whether each backreference comes after its group has surely matched. `set` has the groups that have so far.
///
/// Any other reference matches the empty text in JavaScript, and fails in every other engine.
pub(super) fn refers_to_set_groups(expr: &Expr, set: &mut Vec<u32>) -> bool {
    match expr {
        Expr::Backref { group, .. } => set.contains(group),
        Expr::Group(number, body) => {
            let is_sound = refers_to_set_groups(body, set);
            set.push(*number);
            is_sound
        }
        Expr::Concat(_) | Expr::Repeat { min: 1.., .. } => {
            expr.children().iter().all(|part| refers_to_set_groups(part, set))
        }
        _ => expr.children().iter().all(|part| refers_to_set_groups(part, &mut set.clone())),
    }
}
