//! robots.txt as Google's parser reads it: the longest pattern wins, and `Allow` wins a tie.

mod lints;
mod parse;
mod path;
mod sites;

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::path::Path;

use foldhash::fast::FixedState;
pub(super) use sites::is_folder_of_them;

use self::parse::Group;
use super::load::agents::AgentGroups;
use super::load::{Builder, Evidence, Notation, RuleFile, RuleSystem, Syntax};
use super::name::Dialect;
use crate::dialects::load::Draft;
use crate::error::Result;
use crate::pattern::{Expr, Host, regex};
use crate::policy::{Cause, Condition, Decision, Order, Verdict};
use crate::url::{ascii_host, crawler_name, host_name, server};

pub(super) struct Robots;

impl RuleSystem for Robots {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        if file.path.is_dir() { load_folder(&file.path, builder) } else { load(file, builder) }
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        match by {
            Evidence::Name => file.base_name().contains("robots.txt"),
            Evidence::Keywords => parse::looks_like(file),
            _ => false,
        }
    }

    fn reads_folders(&self) -> bool {
        true
    }
}

fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    builder.normalize_with(path::AsRequested)?;
    let site = builder.options.site.as_deref().unwrap_or_default();
    let given = ascii_host(&host_name(server(site.as_bytes()))).into_owned();
    let host = if given.is_empty() { sites::named_host(&file.path) } else { Some(given) };
    add(file, host.as_deref(), false, builder)?;
    end_stage(host.is_some(), builder);
    Ok(())
}

fn load_folder(folder: &Path, builder: &mut Builder) -> Result<()> {
    builder.normalize_with(path::AsRequested)?;
    let first = builder.agent_groups.len();
    builder.premises.sites.are_in_folder = true;
    sites::each_in_folder(folder, builder, |file, host, builder| {
        builder.reads(file);
        add(file, Some(host), true, builder)
    })?;
    if let Some(agent) = &builder.options.agent {
        let files = &builder.agent_groups[first..];
        let own = files.iter().filter_map(|file| file.choose(Some(agent)).value);
        let own = own.filter(|value| !value.starts_with('*')).count();
        builder.note(format!(
            "{own} of the {} robots files have a group for {agent}; in the others, that for `User-agent: *` is used",
            files.len()
        ));
    }
    end_stage(true, builder);
    Ok(())
}

fn end_stage(has_hosts: bool, builder: &mut Builder) {
    if has_hosts {
        builder.clause([], Decision::built_in(Verdict::Include, Cause::OtherHost));
    }
    builder.end_stage(Verdict::Include);
}

fn add(
    file: &RuleFile,
    host: Option<&str>,
    is_in_folder: bool,
    builder: &mut Builder,
) -> Result<()> {
    builder.conventions.notation = Notation::Robots;
    builder.conventions.lints = lints::OF_RULES;
    builder.order = Order::Irrelevant;
    builder.depends_on(host.unwrap_or_default());
    if parse::is_web_page(file) && builder.options.dialect != Some(Dialect::Robots) {
        return Err(file.whole_error(
            "this is a web page, not a robots.txt: fetch the file again, or add --dialect robots if the site really serves this, which allows everything",
        ));
    }
    if let Some(encoding) = file.marked.filter(|&encoding| encoding != encoding_rs::UTF_8) {
        builder.note(format!("{} is in {}, in which Google's parser finds no rule and allows everything: save it as UTF-8", file.name, encoding.name()));
    }
    let groups = parse::groups(file, builder);
    let agent_groups = AgentGroups::new(&file.path, host, groups.iter().map(summary).collect());
    let choice = agent_groups.choose(builder.options.agent.as_deref());
    match (&builder.options.agent, &choice.value) {
        (None, _) if agent_groups.agents().next().is_some() => builder
            .note("the group for `User-agent: *` is used unless another crawler is named: choose one with --agent"),
        (None, _) => {}
        (Some(_), _) if is_in_folder => {}
        (Some(agent), Some(value)) if value.starts_with('*') => {
            builder.note(format!("no group names {agent}, so that for `User-agent: *` is used"));
        }
        (Some(agent), Some(value)) => {
            builder.note(format!("for {agent}, the group for `User-agent: {value}` is used"));
        }
        (Some(agent), None) => {
            builder.note(format!("no group names {agent} or `*`, so everything is allowed"));
        }
    }
    builder.agent_groups.push(agent_groups);
    match host {
        Some(host) => _ = builder.premises.sites.hosts.insert(host.to_owned()),
        None => builder.premises.sites.has_unnamed = true,
    }

    if let Some(delay) = crawl_delay(file, builder.options.agent.as_deref()) {
        builder.conventions.crawl_delays.insert(host.unwrap_or_default().to_owned(), delay);
    }

    let mut clauses = Vec::new();
    for &index in &choice.groups {
        let group = &groups[index];
        add_group(file, group, index + 1 == groups.len(), &mut clauses, builder)?;
    }
    clauses.sort_by_key(|(length, _, decision)| (Reverse(*length), decision.verdict));
    let on_host = host.map(|host| builder.matches(&Host::exactly(host)));
    for (_, matches, decision) in clauses {
        // A clause is filed under its first condition, so the rarer one goes there.
        let conditions =
            if is_in_folder { [on_host, Some(matches)] } else { [Some(matches), on_host] };
        builder.clause(conditions.into_iter().flatten(), decision);
    }
    if on_host.is_some() {
        builder.clause(on_host, Decision::built_in(Verdict::Include, Cause::Default));
    }
    Ok(())
}

/// The seconds that the file asks this crawler to wait. Google's crawlers never do.
fn crawl_delay(file: &RuleFile, agent: Option<&str>) -> Option<f64> {
    if agent.is_some_and(|agent| crawler_name(agent).to_ascii_lowercase().starts_with("googlebot"))
    {
        return None;
    }
    let (agents, delays): (Vec<_>, Vec<_>) =
        parse::delay_groups(file).into_iter().map(|(agents, delay)| ((agents, 0), delay)).unzip();
    AgentGroups::new(&file.path, None, agents)
        .choose(agent)
        .groups
        .into_iter()
        .rev()
        .find_map(|group| delays[group])
}

/// A group's `User-agent` values, and a hash of its rules.
fn summary(group: &Group) -> (Vec<String>, u64) {
    let agents = group.agents.iter().map(|&agent| agent.to_owned()).collect();
    let rules: Vec<_> = group.rules.iter().map(|(action, path, _)| (action, path)).collect();
    (agents, FixedState::default().hash_one(rules))
}

/// Adds a group's rules, and lists each one's conditions with the length that ranks them.
fn add_group(
    file: &RuleFile,
    group: &Group,
    is_last: bool,
    clauses: &mut Vec<(usize, Condition, Decision)>,
    builder: &mut Builder,
) -> Result<()> {
    let before_path = regex::fragment("^[^:]*://[^/]*");
    let mut ids = Vec::new();
    for (action, value, line) in group.rules.iter().filter(|(_, value, _)| !value.is_empty()) {
        let pattern = path::escaped(file, value);
        let draft = Draft {
            offset: line.extent.start,
            text: if file.is_legacy { &pattern } else { value },
            action: *action,
            syntax: Syntax::Other,
            extent: Some(line.extent.clone()),
        };
        let decision = builder.rule(file, draft)?;
        ids.extend(decision.rule);
        if !pattern.starts_with(['/', '*']) {
            builder.never_applies(
                decision,
                "it is compared with the path, so it must start with `/` or `*`",
            );
        }
        // To allow a folder's index page is to allow the folder.
        let index_page = pattern
            .rfind('/')
            .filter(|&at| *action == Verdict::Include && pattern[at..].starts_with("/index.htm"));
        let folder = index_page.map(|at| format!("{}$", &pattern[..=at]));
        for pattern in folder.into_iter().chain([pattern]) {
            let search = Expr::concat([before_path.clone(), path::search(&pattern)]);
            clauses.push((pattern.len(), builder.matches(&search), decision));
        }
    }
    if !is_last && ids.len() == group.rules.len() {
        let reason = "a group without a line would join the next one, unless an empty `Disallow:` is put there";
        builder.keep_one_of(ids, reason);
    }
    Ok(())
}
