//! The mistakes that people make in a robots.txt.

use crate::dialects::book::{Lint, Rule};
use crate::dialects::load::{Probe, Remark, RuleLint, Syntax};
use crate::url::authority;

pub(super) const OF_RULES: &[RuleLint] = &[without_slash, raw_space];

fn without_slash(rule: &Rule, _: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let text = &rule.pattern;
    if text.starts_with(['/', '*']) {
        return None;
    }
    let path = authority(text.as_bytes()).map_or(&**text, |host| &text[host.end..]);
    let fix = match path.trim_start_matches('/') {
        // Otherwise the advice would be to block the whole site.
        "" => "write a path in its place; a robots.txt governs its own host alone".to_owned(),
        path if text.starts_with(['?', '.', '&']) => format!("write `/*{path}`"),
        path => format!("write `/{path}`"),
    };
    let message =
        "a pattern is compared with the path, so it never matches unless it starts with `/` or `*`";
    Some(Remark::new(Lint::PATH_WITHOUT_SLASH, message, fix))
}

fn raw_space(rule: &Rule, _: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let (_, rest) = rule.pattern.split_once([' ', '\t'])?;
    Some(if rest.to_ascii_lowercase().contains("allow:") {
        let message = "two lines have run together, and are read as one pattern";
        Remark::new("joined-lines", message, "put each rule on a line of its own")
    } else {
        let message = "a space never matches the `%20` that a crawler requests";
        Remark::new("raw-space", message, "write `%20`, or give each path a line of its own")
    })
}
