//! Slips of the pen in a regex.

use crate::dialects::{Probe, Remark, Rule, Syntax};
use crate::pattern::regex::Flavor;

pub(super) fn trailing_space(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let text = &rule.pattern;
    let is_line = matches!(syntax, Syntax::Regex(Flavor::Java | Flavor::Python, _));
    let message = if !is_line || text.contains("(?x") || text.contains('\n') {
        return None;
    } else if text.ends_with([' ', '\t']) && !text.ends_with(r"\ ") {
        "the spaces at the end are part of the pattern"
    } else if text.contains(" # ") || text.contains("\t#") {
        "what looks like a comment is part of the pattern"
    } else if text.starts_with([' ', '\t']) {
        "the space at the start is part of the pattern"
    } else {
        return None;
    };
    Some(Remark::new("trailing-space", message, "leave nothing on the line but the rule"))
}

/// Finds `page.php?id=`, where the `?` makes the last `p` optional.
pub(super) fn question_mark(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let Syntax::Regex(flavor, _) = syntax else { return None };
    let name = rule.pattern.match_indices('?').find_map(|(at, _)| {
        let before = &rule.pattern[..at];
        let after = &rule.pattern[at + 1..];
        let name = &after
            [..after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len())];
        let in_class = before.rfind('[') > before.rfind(']');
        // In `[?&]n?once=` the query has begun, and the quantifier is meant.
        let branch = before.rsplit('|').next().unwrap_or(before);
        let in_query = ["[?", "?]", r"\?", "&"].iter().any(|sign| branch.contains(sign));
        let follows_page = !in_query
            && (before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
                || before.ends_with(".*"));
        let follows_script =
            [".php", ".asp", ".aspx", ".jsp", ".cgi"].iter().any(|ending| before.ends_with(ending))
                && !after.starts_with(['$', ')', '|', '\\', '(', '[']);
        (!in_class
            && (follows_script
                || (follows_page && !name.is_empty() && after[name.len()..].starts_with('='))))
        .then_some(name)
    })?;
    let escaped = flavor.question_mark();
    Some(Remark::new(
        "unescaped-question-mark",
        format!("in `?{name}` the `?` is a quantifier, not the start of a query"),
        format!("write `{escaped}`"),
    ))
}

/// Finds `view=month&amp;date=`, as it was copied from an XML file. A rule for runs of `&amp;` is sound.
pub(super) fn xml_entity(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let (before, after) = rule.pattern.split_once("&amp;")?;
    let (name, _) = after.split_once('=')?;
    let joins_parameters = before.contains('=')
        && !name.is_empty()
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    (joins_parameters && !matches!(syntax, Syntax::Other)).then(|| {
        let message =
            format!("`&amp;` is taken as it stands here, so the rule misses URLs with `&{name}=`");
        Remark::new("xml-entity", message, "write `&` in its place")
    })
}
