//! `fast-urlfilter.txt`: denials by path, in blocks for a host or a domain.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::domains;
use super::java::{HAS_AUTHORITY, note_encoding, opaque_path, path, reject_unparsable};
use crate::dialects::load::{
    Builder, Draft, Evidence, FirstLines, Notation, Politeness, RuleFile, RuleSystem, Syntax,
};
use crate::error::Result;
use crate::pattern::KeyKind;
use crate::pattern::regex::{self, Flags, Flavor, SyntaxErrorKind};
use crate::policy::{Condition, Order, Verdict};

pub(in crate::dialects) struct FastFilter;

impl RuleSystem for FastFilter {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        load(file, builder)
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        match by {
            Evidence::Name => file.base_name().contains("fast-urlfilter"),
            Evidence::Lines => FirstLines::of(file).are_fast_filter(),
            _ => false,
        }
    }

    fn politeness(&self) -> Option<Politeness> {
        Some(Politeness::Nutch)
    }
}

fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    note_encoding(file, "Nutch would misread its first line, or all of it", builder);
    builder.conventions.notation = Notation::FastFilter;
    builder.order = Order::Irrelevant;
    reject_unparsable(builder);
    // The block's turn, which is hosts first and then ever shorter domains, and its host.
    let mut block: Option<(Reverse<usize>, Option<Condition>)> = None;
    let mut flaw = None;
    let (mut clauses, mut known) = (Vec::new(), HashMap::<_, (Condition, Syntax)>::default());
    for line in file.lines() {
        let offset = line.extent.start;
        let text = line.text.split('#').next().unwrap_or_default().trim();
        let argument = text.split_ascii_whitespace().nth(1);
        if text.starts_with("Host") || text.starts_with("Domain") {
            let name = argument.ok_or_else(|| {
                file.error(line.extent, "Nutch fails on a Host or Domain without a name")
            })?;
            let subdomains = text.starts_with("Domain");
            let host = (name != "." || !subdomains).then(|| {
                builder.has_key(name, KeyKind::Host { subdomains, fold: false, final_dot: false })
            });
            flaw = host.and(domains::flaw(name));
            block = Some((
                Reverse(if subdomains { host.map_or(0, |_| name.len()) } else { usize::MAX }),
                host,
            ));
            continue;
        }
        let mut skip = |why: &str, fix| {
            builder.skipped(
                "ignored-line",
                file.source(offset),
                &format!("Nutch passes over this line: {why}"),
                fix,
            )
        };
        let (Some((turn, host)), Some(pattern), true) =
            (block, argument, text.starts_with("DenyPath"))
        else {
            if !text.is_empty() {
                skip(
                    "it is no DenyPath or DenyPathQuery with a pattern under a Host or Domain",
                    "mend its keyword, or move it into a block",
                );
            }
            continue;
        };
        let stops = if text.starts_with("DenyPathQuery") { "#" } else { "?#" };
        let (matches, syntax) = match known.get(&(pattern, stops)) {
            Some(known) => known.clone(),
            None => match regex::parse(pattern, Flavor::Java, Flags::default()) {
                Ok(search) => {
                    let parsed = (
                        builder.matches(&path(stops).search(&search)),
                        Syntax::Regex(Flavor::Java, search.into()),
                    );
                    known.entry((pattern, stops)).or_insert(parsed).clone()
                }
                Err(error) if error.kind == SyntaxErrorKind::Unsupported => {
                    return Err(file.pattern_error(offset, pattern, error));
                }
                Err(error) => {
                    skip(&error.reason, "mend the pattern");
                    continue;
                }
            },
        };
        let without_authority = match (host, &syntax) {
            (None, Syntax::Regex(_, search)) => Some([
                builder.matches(&opaque_path(stops).search(search)),
                !builder.finds(HAS_AUTHORITY),
            ]),
            _ => None,
        };
        let decision = builder.rule(
            file,
            Draft { offset, text, action: Verdict::Exclude, syntax, extent: Some(line.extent) },
        )?;
        if let Some(flaw) = flaw {
            builder.never_applies(decision, &format!("no URL is on the host of its block: {flaw}"));
            continue;
        }
        clauses.extend(without_authority.map(|conditions| (turn, conditions.map(Some), decision)));
        clauses.push((turn, [host, Some(matches)], decision));
    }
    clauses.sort_by_key(|(turn, ..)| *turn);
    clauses.into_iter().for_each(|(_, conditions, decision)| {
        builder.clause(conditions.into_iter().flatten(), decision)
    });
    builder.end_stage(Verdict::Include);
    Ok(())
}
