//! Per-site rules that look for what the lower-cased address without its query never holds.

use crate::dialects::book::Rule;
use crate::dialects::load::{Probe, Remark, Syntax};
use crate::pattern::Expr;

fn has_text(syntax: &Syntax, test: impl Fn(&str) -> bool) -> bool {
    matches!(syntax, Syntax::Delimited(expr) if expr.has(|part| matches!(part, Expr::Text { text, .. } if test(text))))
}

pub(super) fn query(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let has_marks = matches!(syntax, Syntax::Delimited(_))
        && ["[?&]", "[&?]", "[?]", r"[\?&]"].iter().any(|class| rule.pattern.contains(class));
    (has_marks || has_text(syntax, |text| text.contains(['?', '&', '=']))).then(|| {
        Remark::new(
            "query-in-site-rule",
            "this rule looks for a query, but the part after `?` is cut off before rules are tried",
            "match the path instead",
        )
    })
}

pub(super) fn capital(_: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    has_text(syntax, |text| text.contains(|c: char| c.is_ascii_uppercase())).then(|| {
        Remark::new(
            "capital-in-site-rule",
            "the address is put in lower case before rules are tried, so a capital never matches",
            "write it in lower case, or add the modifier `i`",
        )
    })
}
