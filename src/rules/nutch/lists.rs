//! Nutch's plain lists: of domains, of prefixes and of suffixes.

use super::{
    HAS_AUTHORITY, JAVA_SCHEMES, is_registered_domain, note_encoding, opaque_path, path,
    public_suffix, reject_unparsable,
};
use crate::error::Result;
use crate::pattern::{Expr, Host};
use crate::rules::builder::Draft;
use crate::rules::file::Line;
use crate::rules::{Builder, Decision, Order, RuleFile, Syntax, Verdict};

/// Second-level names of over three letters that registries use as public suffixes.
const REGISTRY_WORDS: &str = "asso barreau blog city coop conf edunet firm gouv govt info mobi museum muni name nome \
    perso police presse priv school shop store tokyo osaka kyoto tourism";

/// The lines that are neither blank nor comments, trimmed.
fn entries<'f>(file: &'f RuleFile, builder: &mut Builder) -> Vec<Line<'f>> {
    note_encoding(file, "Nutch would misread its first line, or all of it", builder);
    builder.traits.order = Order::Irrelevant;
    let lines = file.lines().map(|line| Line { text: line.text.trim(), ..line });
    lines.filter(|line| !line.text.is_empty() && !line.text.starts_with('#')).collect()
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
pub(in crate::rules) fn load_domains(
    file: &RuleFile,
    action: Verdict,
    builder: &mut Builder,
) -> Result<()> {
    let entries = entries(file, builder);
    // An empty list of allowed domains allows all.
    let default = if action == Verdict::Exclude || entries.is_empty() {
        Verdict::Include
    } else {
        Verdict::Exclude
    };
    if action == Verdict::Exclude || !entries.is_empty() {
        reject_unparsable(builder);
    }
    for line in entries {
        let name = line.text.to_lowercase();
        let is_suffix = public_suffix(&format!("a.b.{name}")) == Some(&name);
        let longer = if is_suffix { longer_suffixes(&name) } else { Vec::new() };
        if let Some(first) = longer.first() {
            builder.note(format!(
                "{}: to Nutch, {name} does not cover longer public suffixes such as {first}",
                file.source(line.extent.start)
            ));
        }
        let decision = rule(file, line, action, builder)?;
        if !is_suffix && !is_registered_domain(&name) {
            let is_host = builder.matches(&Host::exactly(&name));
            builder.clause([is_host], decision);
            continue;
        }
        // Nutch drops a final dot before it looks for the domain or the suffix.
        for dot in [".", ""] {
            let mut is_below = |name: &str| builder.matches(&Host::or_below(&[name, dot].concat()));
            let mut conditions = vec![is_below(&name)];
            conditions.extend(longer.iter().map(|suffix| !is_below(suffix)));
            builder.clause(conditions, decision);
        }
    }
    builder.end_stage(default);
    Ok(())
}

/// The list can only be asked, not read, so this asks for every short label and the common long ones.
fn longer_suffixes(suffix: &str) -> Vec<String> {
    let letters = || 'a'..='z';
    let pairs = || letters().flat_map(|a| letters().map(move |b| format!("{a}{b}")));
    let labels = pairs()
        .chain(pairs().flat_map(|pair| letters().map(move |c| format!("{pair}{c}"))))
        .chain(REGISTRY_WORDS.split_whitespace().map(String::from));
    labels
        .map(|label| format!("{label}.{suffix}"))
        .filter(|longer| public_suffix(&format!("a.{longer}")) == Some(longer))
        .collect()
}

pub(in crate::rules) fn load_prefixes(file: &RuleFile, builder: &mut Builder) -> Result<()> {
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
        let matches = builder.matches(&Expr::concat([Expr::Start, Expr::text(untrimmed)]));
        let decision = rule(file, line, Verdict::Include, builder)?;
        builder.clause([matches], decision);
    }
    builder.end_stage(Verdict::Exclude);
    Ok(())
}

/// A line of `+` lets all but the listed suffixes through, `-` only them; `I` ignores case, and `P` looks at the path.
pub(in crate::rules) fn load_suffixes(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    let (modes, suffixes): (Vec<_>, Vec<_>) =
        entries(file, builder).into_iter().partition(|line| line.text.starts_with(['+', '-']));
    let has = |flag| modes.iter().any(|mode| mode.text.contains(flag));
    let accepts = modes.last().is_some_and(|mode| mode.text.starts_with('+'));
    let (action, default) = if accepts {
        (Verdict::Exclude, Verdict::Include)
    } else {
        (Verdict::Include, Verdict::Exclude)
    };
    for line in suffixes {
        let search = Expr::concat([Expr::literal(line.text, !has('I')), Expr::End]);
        let (in_url, decision) = (builder.matches(&search), rule(file, line, action, builder)?);
        if has('P') {
            // The whole URL counts where Java cannot parse it.
            let (parses, has_authority) =
                (builder.finds(JAVA_SCHEMES), builder.finds(HAS_AUTHORITY));
            let [in_opaque, in_path] = [opaque_path("?#"), path("?#")]
                .map(|region| builder.matches(&region.search(&search)));
            builder.clause([in_url, !parses], decision);
            builder.clause([in_opaque, parses, !has_authority], decision);
            builder.clause([in_path, parses], decision);
        } else {
            builder.clause([in_url], decision);
        }
    }
    builder.end_stage(default);
    Ok(())
}
