//! Nutch's plain lists: of domains, of prefixes and of suffixes.

use super::domains;
use super::java::{HAS_AUTHORITY, note_encoding, opaque_path, path, reject_unparsable, unparsable};
use crate::dialects::load::{
    Builder, Draft, Evidence, FirstLines, Line, Politeness, RuleFile, RuleSystem, Syntax,
};
use crate::error::Result;
use crate::pattern::{Expr, KeyKind};
use crate::policy::{Decision, Order, Verdict};

/// The list of the domains that get this verdict.
pub(in crate::dialects) struct DomainFilter(pub Verdict);

impl RuleSystem for DomainFilter {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load_domains(file, self.0, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        let names: &[&str] = match self.0 {
            Verdict::Include => &["domain-urlfilter"],
            _ => &["domaindenylist-urlfilter", "domainblacklist-urlfilter"],
        };
        by == Evidence::Name && names.iter().any(|name| file.base_name().contains(name))
    }

    fn politeness(&self) -> Option<Politeness> {
        Some(Politeness::Nutch)
    }
}

pub(in crate::dialects) struct PrefixFilter;

impl RuleSystem for PrefixFilter {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load_prefixes(file, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        by == Evidence::Name && file.base_name().contains("prefix-urlfilter")
    }

    fn politeness(&self) -> Option<Politeness> {
        Some(Politeness::Nutch)
    }
}

pub(in crate::dialects) struct SuffixFilter;

impl RuleSystem for SuffixFilter {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load_suffixes(file, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        match by {
            Evidence::Name => file.base_name().contains("suffix-urlfilter"),
            Evidence::Lines => FirstLines::of(file).are_suffixes(),
            _ => false,
        }
    }

    fn politeness(&self) -> Option<Politeness> {
        Some(Politeness::Nutch)
    }
}

/// The lines that are neither blank nor comments, trimmed.
fn entries<'f>(
    file: &'f RuleFile,
    builder: &mut Builder,
) -> impl Iterator<Item = Line<'f>> + use<'f> {
    note_encoding(file, "Nutch would misread its first line, or all of it", builder);
    builder.order = Order::Irrelevant;
    builder.expect_list(file);
    let lines = file.lines().map(|line| Line { text: line.text.trim(), ..line });
    lines.filter(|line| !line.text.is_empty() && !line.text.starts_with('#'))
}

fn rule(file: &RuleFile, line: Line, action: Verdict, builder: &mut Builder) -> Result<Decision> {
    builder.rule(
        file,
        Draft {
            offset: line.extent.start,
            text: line.text,
            action,
            syntax: Syntax::Other,
            extent: Some(line.extent),
        },
    )
}

/// An entry is a host, a registered domain or a public suffix. `action` is what happens to its URLs.
fn load_domains(file: &RuleFile, action: Verdict, builder: &mut Builder) -> Result<()> {
    let mut entries = entries(file, builder).peekable();
    // An empty list of allowed domains allows all.
    let allows_all = action == Verdict::Include && entries.peek().is_none();
    let default =
        if action == Verdict::Exclude || allows_all { Verdict::Include } else { Verdict::Exclude };
    if !allows_all {
        reject_unparsable(builder);
    }
    let mut ids = Vec::new();
    let mut name = String::new();
    for line in entries {
        if line.text.is_ascii() {
            line.text.clone_into(&mut name);
            name.make_ascii_lowercase();
        } else {
            name = line.text.to_lowercase();
        }
        builder.expect_key(&name);
        let offset = line.extent.start;
        let decision = rule(file, line, action, builder)?;
        ids.extend(decision.rule.filter(|_| action == Verdict::Include));
        if let Some(longer) = domains::add_clauses(&name, decision, builder) {
            builder.note(format!(
                "{}: to Nutch, {name} does not cover longer public suffixes such as {longer}",
                file.source(offset)
            ));
        }
    }
    if action == Verdict::Include {
        builder.keep_one_of(ids, "an empty list would allow every URL");
    }
    builder.end_stage(default);
    Ok(())
}

fn load_prefixes(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    for line in entries(file, builder) {
        let untrimmed = file.text[line.extent.clone()].trim_end_matches(['\r', '\n']);
        if untrimmed.starts_with(' ') {
            builder.skipped(
                "indented-rule",
                file.source(line.extent.start),
                "Nutch takes this indented prefix for a comment",
                "remove the indentation",
            );
            continue;
        }
        builder.expect_key(untrimmed);
        let decision = rule(file, line, Verdict::Include, builder)?;
        let matches = builder.has_key(untrimmed, KeyKind::Prefix { fold: false });
        builder.clause([matches], decision);
    }
    builder.end_stage(Verdict::Exclude);
    Ok(())
}

/// A line of `+` lets all but the listed suffixes through, `-` only them; `I` ignores case, and `P` looks at the path.
fn load_suffixes(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    let (modes, suffixes): (Vec<_>, Vec<_>) =
        entries(file, builder).partition(|line| line.text.starts_with(['+', '-']));
    let has = |flag| modes.iter().any(|mode| mode.text.contains(flag));
    let accepts = modes.last().is_some_and(|mode| mode.text.starts_with('+'));
    let (action, default) = if accepts {
        (Verdict::Exclude, Verdict::Include)
    } else {
        (Verdict::Include, Verdict::Exclude)
    };
    for line in suffixes {
        let search = Expr::concat([Expr::literal(line.text, !has('I')), Expr::End]);
        let in_url = builder.matches(&search);
        let decision = rule(file, line, action, builder)?;
        if has('P') {
            // The whole URL counts where Java cannot parse it.
            let faults = unparsable(builder);
            let has_authority = builder.finds(HAS_AUTHORITY);
            let [in_opaque, in_path] = [opaque_path("?#"), path("?#")]
                .map(|region| builder.matches(&region.search(&search)));
            for fault in faults {
                builder.clause([in_url, fault], decision);
            }
            let parses = faults.map(|fault| !fault);
            builder.clause([in_opaque, !has_authority].into_iter().chain(parses), decision);
            builder.clause([in_path].into_iter().chain(parses), decision);
        } else {
            builder.clause([in_url], decision);
        }
    }
    builder.end_stage(default);
    Ok(())
}
