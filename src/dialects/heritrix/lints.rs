//! The mistakes that people make in a Heritrix job.

use foldhash::HashSet;

use super::entries::Entry;
use super::spring::{Beans, Value};
use super::surt;
use crate::dialects::book::{Lint, Rule};
use crate::dialects::load::{Builder, Probe, Remark, RuleFile, RuleLint, Syntax};
use crate::pattern::Expr;

pub(super) const OF_RULES: &[RuleLint] = &[own_line, needs_fragment];

fn own_line(rule: &Rule, _: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let text = &rule.pattern;
    let has_break = text.trim_matches([' ', '\t']).starts_with('\n')
        || text.trim_end_matches([' ', '\t']).ends_with('\n');
    (has_break && !text.contains("(?x")).then(|| {
        let message =
            "the line breaks and blanks around this regex are part of it, and no URL has them";
        Remark::new("regex-on-own-line", message, "put <value>, the regex and </value> on one line")
    })
}

fn needs_fragment(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let has_sign = match syntax {
        Syntax::Regex(_, search) => search
            .tidied()
            .items()
            .iter()
            .any(|part| matches!(part, Expr::Text { text, .. } if text.contains('#'))),
        _ => rule.pattern.contains("://(") && rule.pattern.contains('#'),
    };
    has_sign.then(|| {
        let message =
            "Heritrix drops a URL's fragment before the scope sees it, so `#` never matches";
        Remark::new("needs-fragment", message, "leave out the `#` and what follows it")
    })
}

/// The prefix that a line of a SURT file gives, if any. A mistake in one that `rejects` is reported.
pub(super) fn checked_prefix(
    entry: &Entry,
    rejects: bool,
    builder: &mut Builder,
) -> Option<String> {
    let prefix = match entry.text.strip_prefix('+') {
        Some(text) if !text.is_empty() => surt::of_directive(text),
        None if !entry.text.starts_with('-') && !entry.text.contains("://(") => {
            surt::implied(&entry.text)
        }
        _ => {
            entry.ignore(builder);
            return None;
        }
    };
    if rejects {
        without_slash(entry, &prefix, builder);
    }
    Some(prefix)
}

/// Finds `example.org/private`, which Heritrix cuts back to its last slash, and so to the whole host.
pub(super) fn without_slash(entry: &Entry, prefix: &str, builder: &mut Builder) {
    let text = &entry.text;
    if prefix.ends_with(")/") && !text.ends_with('/') && !text.contains("://(") {
        let message =
            "Heritrix cuts this address back to its last slash, so it blocks the whole host";
        let fix = "end it in a slash, or write it as a SURT prefix behind `+`";
        builder.lint(Lint::BLOCKS_WHOLE_HOST, entry.source(), message, fix);
    }
}

/// Says which classes of `--treat` the job has no bean of.
pub(super) fn unused_treatments(beans: &Beans, file: &RuleFile, builder: &mut Builder) {
    for class in builder.options.treat.keys() {
        let is_of_class = |value: &Value| matches!(value, Value::Bean(bean) if bean.class == *class || bean.short_class() == class);
        if !beans.all_values().into_iter().any(is_of_class) {
            builder.note(format!(
                "--treat {class} changes nothing in {}, which has no bean of that class",
                file.name
            ));
        }
    }
}

/// Finds the rules, lists and sheets of rules that are set up and never used.
///
/// A sheet of other settings is left alone: Heritrix's own profile has some, to be laid on during a crawl.
pub(super) fn unused(beans: &Beans, scope: &str, sheets: &HashSet<&str>, builder: &mut Builder) {
    if beans.is_incomplete {
        return;
    }
    let mut used = HashSet::from_iter([scope]);
    for value in beans.all_values() {
        match value {
            Value::Ref(name, _) => _ = used.insert(name),
            Value::Bean(bean) => used.extend(bean.parent.as_deref()),
            _ => {}
        }
    }
    let mut laid_on = HashSet::default();
    for (_, association) in beans.of_class("SheetAssociation") {
        let names = beans.property(association, "targetSheetNames");
        for item in names.into_iter().flat_map(Value::items) {
            let Value::Text(name, place, _) = item else { continue };
            laid_on.insert(&**name);
            if !beans.named.contains_key(name) && !name.contains('{') {
                let message = format!("there is no sheet {name}, so Heritrix lays nothing on");
                builder.lint(
                    "missing-sheet",
                    place.source(),
                    &message,
                    "define it, or mend its name",
                );
            }
        }
    }
    for (name, bean) in beans.of_class("") {
        let is_of_scope = bean.class.contains("DecideRule") && !bean.class.ends_with("Association");
        let (what, fix) = if sheets.contains(name) && !laid_on.contains(name) {
            (
                "no association lays this sheet on any URL",
                "name it in the targetSheetNames of an association, or delete it",
            )
        } else if (is_of_scope || bean.properties.contains_key("sourceList"))
            && !used.contains(name)
        {
            (
                "nothing refers to this bean, so Heritrix never asks it",
                "refer to it from the scope's rules, or delete it",
            )
        } else {
            continue;
        };
        let name = if name.starts_with('#') { bean.short_class() } else { name };
        builder.lint(
            "unused-bean",
            bean.place.source(),
            &format!("{name} is set up, but {what}"),
            fix,
        );
    }
}
