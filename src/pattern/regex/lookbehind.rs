//! Which lookbehinds each engine accepts.

use super::{Expr, Flavor, Parsed, Parser};

/// What Java finds when it works out the greatest length of a lookbehind.
#[derive(Clone, Copy, Default)]
pub(super) struct Repeats {
    /// A group that can match in several ways is repeated, so Java finds no greatest length.
    has_group_loop: bool,
    /// The repeats such as `a+`. Java adds the greatest integer for each, which works out only once.
    open_runs: u32,
    /// Any other repeat without a bound. Whether Java's sum overflows depends on what is around it.
    has_other_open: bool,
}

impl Repeats {
    pub fn add(
        &mut self,
        body: &Expr,
        counts: (u32, Option<u32>),
        is_group: bool,
        is_greedy: bool,
    ) {
        let has_choice = body.has(|part| match part {
            Expr::Alt(_) => true,
            Expr::Repeat { min, max, .. } => *max != Some(*min),
            _ => false,
        });
        match counts {
            (0, Some(1)) => {}
            _ if is_group && has_choice => self.has_group_loop = true,
            (_, Some(_)) => {}
            (_, None) if !is_group && is_greedy && body.width() == (1, Some(1)) => {
                self.open_runs += 1;
            }
            (_, None) => self.has_other_open = true,
        }
    }
}

impl Parser<'_> {
    /// Reads the body of the lookaround whose `(` is at `from`.
    pub(super) fn look_body(&mut self, from: usize, behind: bool) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.lookbehind, behind.then(Repeats::default));
        let body = self.body(from)?;
        let Some(repeats) = std::mem::replace(&mut self.lookbehind, outer) else { return Ok(body) };
        let is_fixed = |e: &Expr| e.width().1 == Some(e.width().0);
        let refers = body.has(|part| matches!(part, Expr::Backref { .. }));
        let is_allowed = match (self.flavor, &body) {
            (Flavor::Java, _) => !repeats.has_group_loop && !refers,
            _ if refers => {
                return self.unsupported(
                    from,
                    "crawlsieve cannot evaluate a backreference in a lookbehind",
                );
            }
            (Flavor::JavaScript, _) => true,
            (Flavor::Pcre, Expr::Alt(branches)) => branches.iter().all(is_fixed),
            _ => is_fixed(&body),
        };
        if !is_allowed {
            return self.fail(from, "this lookbehind has no fixed length");
        }
        let has_branches = body.has(|part| matches!(part, Expr::Alt(_)));
        let may_overflow =
            repeats.has_other_open || repeats.open_runs + u32::from(has_branches) > 1;
        if self.flavor == Flavor::Java && may_overflow {
            let reason = "Java cannot be relied on to measure this lookbehind: give its repeats a bound, as in {1,50}";
            return self.unsupported(from, reason);
        }
        Ok(body)
    }
}
