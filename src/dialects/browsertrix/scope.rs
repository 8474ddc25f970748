//! The clauses of a scope. A URL is in it if any one seed accepts it.
//!
//! The seeds themselves come first, then the exclusions that every seed has, and then the includes.
//! An exclusion that only some seeds have is a condition on the includes of those.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use url::{Position, Url};

use super::normalize::{Normalize, normalized};
use super::seeds::{ScopeType, Seed, Settings};
use super::yaml::Node;
use crate::dialects::gap::{Field, Gap};
use crate::dialects::load::{Builder, Draft, Remark, RuleFile, Syntax};
use crate::dialects::rewriting::Rewriting;
use crate::error::Result;
use crate::pattern::regex::{Flags, Flavor, fragment};
use crate::pattern::{Class, Expr};
use crate::policy::{Cause, Condition, Decision, Order, Verdict};

/// The most conditions in all clauses. Seeds with lists of their own multiply them.
const MOST_CONDITIONS: usize = 20_000_000;

/// A rule, and the condition that it matches.
type Test = (Condition, Decision);

/// Seeds that differ in nothing but their address.
struct Group<'d> {
    settings: Settings<'d>,
    /// Each seed's rule, which matches by its scope type.
    scopes: Vec<Test>,
    includes: Vec<Test>,
    excludes: Vec<Test>,
}

/// The rules that the regexes of the file have become, by where they stand.
type Regexes = BTreeMap<usize, (Expr, Decision)>;

pub(super) fn add(file: &RuleFile, seeds: &[Seed], builder: &mut Builder) -> Result<()> {
    builder.order = Order::Irrelevant;
    let mut alike = IndexMap::<_, Vec<&Seed>>::new();
    for seed in seeds {
        let Settings { include, exclude, depth, extra_hops, .. } = seed.settings;
        let lists = [include, exclude].map(|list| list.map(Node::offset));
        let is_page = seed.settings.kind() == ScopeType::Page;
        alike
            .entry((seed.settings.keeps_fragment(), is_page, lists, depth, extra_hops))
            .or_default()
            .push(seed);
    }
    // The normaliser that is set last is the one that `explain` shows.
    alike.sort_by_key(|key, _| !key.0);
    let (regexes, rules_of_seeds) = add_rules(file, seeds, builder)?;

    let mut groups = Vec::new();
    let mut keeps_fragment = None;
    for seeds in alike.values() {
        let settings = seeds[0].settings;
        if keeps_fragment.replace(settings.keeps_fragment()) != Some(settings.keeps_fragment()) {
            let step = Normalize { keeps_fragment: settings.keeps_fragment() };
            let rewriting = Rewriting { steps: vec![Arc::new(step)], rounds: 1 };
            builder.normalize_with(rewriting.clone())?;
            rewriting.mark_stopped(builder);
        }
        let mut scopes = Vec::new();
        for seed in seeds {
            add_exact(seed, builder);
            if let Some(&decision) = rules_of_seeds.get(&place(seed)) {
                scopes.push((builder.matches(&search(seed)), decision));
            }
        }
        let [includes, excludes] = [settings.include, settings.exclude].map(|list| {
            let items = list.map(Node::items).unwrap_or_default();
            let rules = items.into_iter().map(|item| &regexes[&item.offset()]);
            Vec::from_iter(rules.map(|(search, decision)| (builder.matches(search), *decision)))
        });
        groups.push(Group { settings, scopes, includes, excludes });
    }
    add_clauses(file, &groups, builder)?;
    builder.end_stage(Verdict::Exclude);
    Ok(())
}

/// A file and an offset in it, which tell a seed from all others.
type Place = (Arc<str>, usize);

fn place(seed: &Seed) -> Place {
    (seed.file.name.clone(), seed.offset)
}

/// Numbers the rules in the order of the file: each regex that some seed uses, and each seed with a scope type.
fn add_rules(
    file: &RuleFile,
    seeds: &[Seed],
    builder: &mut Builder,
) -> Result<(Regexes, HashMap<Place, Decision>)> {
    let mut lists = IndexMap::new();
    for Seed { settings, .. } in seeds {
        for (list, action) in
            [(settings.include, Verdict::Include), (settings.exclude, Verdict::Exclude)]
        {
            let Some(list) = list else { continue };
            lists.entry((list.offset(), action)).or_insert((list, *settings));
        }
    }
    let mut items = BTreeMap::new();
    for (&(_, action), (list, settings)) in &lists {
        for item in list.items() {
            if items
                .insert(item.offset(), (item, action, *settings))
                .is_some_and(|(_, other, _)| other != action)
            {
                return Err(item.error("this pattern is both included and excluded"));
            }
        }
    }
    let mut regexes = Regexes::new();
    let mut rules_of_seeds = HashMap::default();
    let with_scope = seeds.iter().filter(|seed| seed.settings.kind() != ScopeType::Custom);
    for seed in with_scope.map(Some).chain([None]) {
        let before =
            seed.filter(|seed| seed.file.name == file.name).map_or(usize::MAX, |seed| seed.offset);
        while let Some(entry) = items.first_entry().filter(|entry| *entry.key() < before) {
            let (offset, (item, action, settings)) = entry.remove_entry();
            regexes.insert(offset, add_regex(file, item, action, &settings, builder)?);
        }
        let Some(seed) = seed else { break };
        let text = format!("{} {}", seed.settings.kind(), seed.url);
        let draft = Draft {
            offset: seed.offset,
            text: &text,
            action: Verdict::Include,
            syntax: Syntax::Other,
            extent: None,
        };
        let decision = builder.rule(seed.file, draft)?;
        decision
            .rule
            .into_iter()
            .for_each(|id| builder.keep(id, "the crawl starts from this seed"));
        rules_of_seeds.insert(place(seed), decision);
    }
    for (&(_, action), (list, settings)) in &lists {
        let rules = Vec::from_iter(
            list.items().into_iter().filter_map(|item| regexes[&item.offset()].1.rule),
        );
        if action == Verdict::Include && settings.scope_type.is_none() {
            builder.keep_one_of(rules, "with no include, the scope type would be prefix");
        }
    }
    Ok((regexes, rules_of_seeds))
}

fn add_regex(
    file: &RuleFile,
    item: Node,
    action: Verdict,
    settings: &Settings,
    builder: &mut Builder,
) -> Result<(Expr, Decision)> {
    let offset = item.offset();
    let text = item.text()?;
    let search = file.regex(offset, &text, Flavor::JavaScript, Flags::default())?;
    let syntax = Syntax::Regex(Flavor::JavaScript, search.clone().into());
    let decision = builder
        .rule(file, Draft { offset, text: &text, action, syntax, extent: item.own_line() })?;
    let kind = settings.kind();
    if text.to_lowercase().contains("utm_") {
        let message = "Browsertrix removes the utm_ parameters before it tests a URL, so this never finds one";
        builder.remark(
            decision,
            file.source(offset),
            Remark::new(
                "removed-parameter",
                message,
                "leave utm_ out: such URLs already count as duplicates",
            ),
        );
    } else if action == Verdict::Include && !matches!(kind, ScopeType::Custom | ScopeType::Page) {
        let message = format!(
            "an include is added to the scope type {kind}, so it can widen the scope but never narrow it"
        );
        builder.remark(
            decision,
            file.source(offset),
            Remark::new(
                "include-only-widens",
                message,
                "if only these URLs are meant, set scopeType to custom",
            ),
        );
    }
    Ok((search, decision))
}

/// The seed less its `www` label, which Browsertrix makes every pattern from.
fn bare(seed: &Seed) -> Url {
    let mut url = seed.url.clone();
    let after_www = seed.url.host_str().and_then(|host| host.strip_prefix("www"));
    if let Some(host) = after_www
        .and_then(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('.'))
    {
        _ = url.set_host(Some(host));
    }
    url
}

/// A seed is fetched whatever the exclusions say, and so is a link to it without its `www` label.
fn add_exact(seed: &Seed, builder: &mut Builder) {
    for mut url in IndexSet::from([seed.url.clone(), bare(seed)]) {
        if !seed.settings.keeps_fragment() {
            url.set_fragment(None);
        }
        let is_seed = builder.matches(&Expr::text(&normalized(url)).whole());
        builder.clause([is_seed], Decision::built_in(Verdict::Include, Cause::Seed));
    }
}

/// The search that a seed's scope type stands for.
fn search(seed: &Seed) -> Expr {
    let mut url = bare(seed);
    let kind = seed.settings.kind();
    let host = url[Position::BeforeHost..Position::BeforePath].to_owned();
    let mut page = || {
        if kind == ScopeType::PageSpa {
            url.set_fragment(None);
        }
        let text = normalized(url.clone());
        text.split_once("://").map_or(text.clone(), |(_, rest)| rest.to_owned())
    };
    let (text, end) = match kind {
        ScopeType::Any | ScopeType::Custom => return Expr::empty(),
        ScopeType::Page => (page(), Expr::End),
        ScopeType::PageSpa => (page(), Expr::alt([Expr::End, Expr::Class(Class::of("#"))])),
        ScopeType::Prefix => {
            (host + &url.path()[..=url.path().rfind('/').unwrap_or(0)], Expr::empty())
        }
        ScopeType::Host | ScopeType::Domain => (host + "/", Expr::empty()),
    };
    let labels = if kind == ScopeType::Domain { r"(?:[^/]+\.)?" } else { r"(?:www[0-9]*\.)?" };
    Expr::concat([fragment(&format!("^https?://{labels}")), Expr::text(&text), end])
}

fn add_clauses(file: &RuleFile, groups: &[Group], builder: &mut Builder) -> Result<()> {
    let mut users = IndexMap::<Test, usize>::new();
    for test in groups.iter().flat_map(|group| &group.excludes) {
        *users.entry(*test).or_default() += 1;
    }
    let is_common = |test: &Test| users[test] == groups.len();
    for &(matches, decision) in users.keys().filter(|test| is_common(test)) {
        builder.clause([matches], decision);
    }
    let mut conditions = 0;
    let mut extra_hops = Vec::new();
    for Group { settings, scopes, includes, excludes } in groups {
        let mut limits = Vec::from_iter(
            excludes.iter().filter(|test| !is_common(test)).map(|(matches, _)| !*matches),
        );
        conditions += (limits.len() + 1) * (scopes.len() + includes.len() + 1);
        if conditions > MOST_CONDITIONS {
            return Err(file.whole_error(format!(
                "the seeds times their own exclusions pass the limit of {MOST_CONDITIONS}"
            )));
        }
        if settings.extra_hops > 0 {
            extra_hops.push((settings.extra_hops, limits.clone()));
        }
        // A page's scope is that page, however it is reached. Its includes could hold only within the extra hops.
        let is_page = settings.kind() == ScopeType::Page;
        let depth = settings.depth.filter(|_| !is_page);
        limits.extend(depth.map(|depth| within(depth, builder)));
        for &(matches, decision) in scopes.iter().chain(includes.iter().filter(|_| !is_page)) {
            if depth == Some(0) {
                builder.never_applies(decision, "with depth 0 no link is followed");
                continue;
            } else if depth.is_some() {
                builder.may_be_unknown(decision, &Gap::Field(Field::Depth));
            }
            builder.clause([matches].into_iter().chain(limits.iter().copied()), decision);
        }
    }
    for (hops, limits) in extra_hops {
        let decision = Decision::built_in(Verdict::Include, Cause::ExtraHops);
        builder.may_be_unknown(decision, &Gap::ExtraHops);
        let is_near_scope =
            builder.unknowable(&format!("within {hops} hops of Browsertrix's scope"));
        for condition in [within(hops, builder), is_near_scope] {
            builder.clause([condition].into_iter().chain(limits.iter().copied()), decision);
        }
    }
    for &(matches, decision) in users.keys().filter(|test| !is_common(test)) {
        builder.clause([matches], decision);
        decision
            .rule
            .into_iter()
            .for_each(|id| builder.keep(id, "it narrows the scope of some seeds"));
    }
    Ok(())
}

/// The condition that a URL is at most so many links from its seed.
fn within(hops: u32, builder: &mut Builder) -> Condition {
    builder.hop_path(Expr::any().repeat(0, Some(hops)).whole())
}
