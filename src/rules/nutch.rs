//! Nutch's `regex-urlfilter.txt`: Java regexes behind `+` and `-`, where the first match wins.

use super::builder::Draft;
use super::{Builder, Condition, Notation, RuleFile, Syntax, Verdict};
use crate::error::Result;
use crate::pattern::regex::{Flags, Flavor};
use crate::pattern::{Expr, Host};

pub(super) fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    if let Some(encoding) = file.marked {
        builder.note(format!(
            "{} starts with a {} byte-order mark, which makes Nutch refuse it: save it as plain UTF-8",
            file.name,
            encoding.name()
        ));
    }
    builder.traits.notation = Notation::SignedRegex;
    let mut scope: Option<Condition> = None;
    for line in file.lines() {
        let offset = line.extent.start;
        let action = match line.text.chars().next() {
            Some('+') => Verdict::Include,
            Some('-') => Verdict::Exclude,
            Some('>') => {
                scope = Some(builder.matches(&scope_search(line.text[1..].trim())));
                continue;
            }
            Some('<') => {
                scope = None;
                continue;
            }
            Some(' ') if line.text.trim_start().starts_with(['+', '-']) => {
                let message = "Nutch takes this indented rule for a comment";
                builder.skipped("indented-rule", file.source(offset), message, "remove the indentation");
                continue;
            }
            None | Some('#' | ' ') => continue,
            Some(other) => {
                let cause = format!("Nutch refuses a line that starts with {other:?}: a rule starts with + or -");
                return Err(file.error(offset..offset + other.len_utf8(), cause));
            }
        };
        let text = &line.text[1..];
        let search = file.regex(offset, text, Flavor::Java, Flags::default())?;
        let matches = builder.matches(&search);
        let syntax = Syntax::Regex(Flavor::Java, Box::new(search));
        let decision = builder.rule(file, Draft { offset, text, action, syntax, extent: Some(line.extent) })?;
        builder.clause(scope.into_iter().chain([matches]), decision);
    }
    builder.end_stage(Verdict::Exclude);
    Ok(())
}

/// Nutch compares the name with the URL's host in lower case, and with its registered domain.
fn scope_search(name: &str) -> Expr {
    if name.contains(|c: char| c.is_ascii_uppercase()) {
        Expr::never()
    } else if registered_domain(&format!("a.{name}")) == Some(name) {
        Host::or_below(name)
    } else {
        Host::exactly(name)
    }
}

/// By the ICANN part of the public suffix list, which is all that Nutch consults.
fn registered_domain(host: &str) -> Option<&str> {
    let mut suffix = psl::suffix(host.as_bytes())?;
    while suffix.typ() == Some(psl::Type::Private) {
        let name = &host[host.len() - suffix.as_bytes().len()..];
        suffix = psl::suffix(name.split_once('.')?.1.as_bytes())?;
    }
    let labels = host.get(..host.len().checked_sub(suffix.as_bytes().len() + 1)?).filter(|_| suffix.is_known())?;
    Some(&host[labels.rfind('.').map_or(0, |dot| dot + 1)..])
}
