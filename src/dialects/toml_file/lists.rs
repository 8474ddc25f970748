//! `system = "lists"`: for the many crawlers that have one list of patterns to include and one to exclude.

use serde::Deserialize;
use toml::Spanned;

use super::rule_table::Action;
use crate::dialects::load::{Builder, Draft, Notation, RuleFile, Syntax};
use crate::dialects::{nutch, sharepoint};
use crate::error::Result;
use crate::pattern::regex::{Flags, Flavor};
use crate::pattern::{Class, Expr};
use crate::policy::{Order, Verdict};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    #[serde(rename = "system")]
    _system: String,
    syntax: Option<PatternSyntax>,
    flavor: Option<Spanned<RegexFlavor>>,
    #[serde(rename = "match")]
    extent: Option<Extent>,
    on: Option<Part>,
    wins: Option<Winner>,
    match_case: Option<bool>,
    default: Option<Action>,
    #[serde(default)]
    include: Vec<Spanned<String>>,
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PatternSyntax {
    Regex,
    Glob,
    Wildcard,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RegexFlavor {
    Pcre,
    Java,
    Python,
    JavaScript,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Extent {
    Search,
    Whole,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Url,
    Path,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Winner {
    Exclude,
    Include,
}

pub(super) fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    let lists: Lists = super::parse(file)?;
    if let Some(flavor) = lists.flavor.as_ref().filter(|_| !lists.has_regexes()) {
        return Err(file.error(flavor.span(), "only a regex has a flavour"));
    }
    builder.order = Order::Irrelevant;
    if lists.has_regexes() && lists.on != Some(Part::Path) && lists.wins != Some(Winner::Include) {
        builder.conventions.notation =
            if lists.is_whole() { Notation::WholeRegex } else { Notation::Regex };
    }
    let includes = lists.include.iter().map(|pattern| (pattern, Verdict::Include));
    let mut all = Vec::from_iter(
        includes.chain(lists.exclude.iter().map(|pattern| (pattern, Verdict::Exclude))),
    );
    all.sort_by_key(|(pattern, _)| pattern.span().start);
    let mut clauses = Vec::new();
    for (pattern, action) in all {
        let (search, syntax) = lists.search(file, pattern)?;
        let matches = builder.matches(&search);
        let draft = Draft {
            offset: pattern.span().start,
            text: pattern.get_ref(),
            action,
            syntax,
            extent: Some(pattern.span()),
        };
        clauses.push((matches, builder.rule(file, draft)?));
    }
    let winner =
        if lists.wins == Some(Winner::Include) { Verdict::Include } else { Verdict::Exclude };
    clauses.sort_by_key(|(_, decision)| decision.verdict != winner);
    for &(matches, decision) in &clauses {
        builder.clause([matches], decision);
    }
    if lists.default.is_none() {
        let includes = clauses.iter().filter(|(_, decision)| decision.verdict == Verdict::Include);
        let includes = includes.filter_map(|(_, decision)| decision.rule).collect();
        builder.keep_one_of(includes, "an empty include list lets everything in");
    }
    let usual = if lists.include.is_empty() { Verdict::Include } else { Verdict::Exclude };
    builder.end_stage(lists.default.map_or(usual, Verdict::from));
    Ok(())
}

impl Lists {
    fn has_regexes(&self) -> bool {
        matches!(self.syntax, None | Some(PatternSyntax::Regex))
    }

    fn is_whole(&self) -> bool {
        self.extent.map_or(!self.has_regexes(), |extent| extent == Extent::Whole)
    }

    /// The search in the whole URL that a pattern stands for, and how it is written.
    fn search(&self, file: &RuleFile, pattern: &Spanned<String>) -> Result<(Expr, Syntax)> {
        let text = pattern.get_ref();
        let match_case = self.match_case.unwrap_or(true);
        let flavor = match self.flavor.as_ref().map(Spanned::get_ref) {
            None | Some(RegexFlavor::Pcre) => Flavor::Pcre,
            Some(RegexFlavor::Java) => Flavor::Java,
            Some(RegexFlavor::Python) => Flavor::Python,
            Some(RegexFlavor::JavaScript) => Flavor::JavaScript,
        };
        let written = match self.syntax {
            None | Some(PatternSyntax::Regex) => {
                let unicode_case = !match_case || flavor == Flavor::Pcre;
                let flags = Flags { ignore_case: !match_case, unicode_case, ..Flags::default() };
                file.regex(pattern.span().start, text, flavor, flags)?
            }
            Some(PatternSyntax::Wildcard) if self.is_whole() => {
                sharepoint::wildcard(text, match_case)
            }
            Some(PatternSyntax::Wildcard) => sharepoint::wildcard(&format!("*{text}*"), match_case),
            Some(PatternSyntax::Glob) if text.contains(['[', '{', '\\']) => {
                let cause = "crawlers differ on what `[`, `{` and `\\` mean in a glob: write the list as regexes";
                return Err(file.error(pattern.span(), cause));
            }
            Some(PatternSyntax::Glob) => glob(text, match_case),
        };
        let search = if self.is_whole() { written.whole() } else { written };
        Ok(match self.on {
            Some(Part::Path) => (nutch::java::path("?#").search(&search), Syntax::Other),
            _ if self.has_regexes() => (search.clone(), Syntax::Regex(flavor, search.into())),
            _ => (search, Syntax::Other),
        })
    }
}

/// `*` and `?` stay within a segment. `**` crosses slashes, and `/**/` can stand for a single one.
fn glob(text: &str, match_case: bool) -> Expr {
    let in_segment = || Expr::Class(Class::none_of("/"));
    let mut parts = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let follows_slash = text[..text.len() - rest.len()].ends_with('/');
        let (part, len) = match rest.find(['*', '?']).unwrap_or(rest.len()) {
            0 if follows_slash && rest.starts_with("**/") => {
                (Expr::concat([Expr::any().star(), Expr::text("/")]).optional(), 3)
            }
            0 if rest.starts_with("**") => (Expr::any().star(), 2),
            0 if rest.starts_with('*') => (in_segment().star(), 1),
            0 => (in_segment(), 1),
            len => (Expr::literal(&rest[..len], match_case), len),
        };
        parts.push(part);
        rest = &rest[len..];
    }
    Expr::concat(parts)
}
