//! Which groups of a robots.txt a crawler obeys.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::url::crawler_name;

/// What is kept of a file to tell whom a change concerns, without reading it again for each crawler.
#[derive(Clone)]
pub(crate) struct AgentGroups {
    pub path: PathBuf,
    /// `None` if nobody has said which host the file is of.
    pub host: Option<String>,
    /// Each group's `User-agent` values, and a hash of its rules.
    groups: Vec<(Vec<String>, u64)>,
}

/// The groups that a crawler obeys.
pub(in crate::dialects) struct Choice {
    /// The `User-agent` value by which they were chosen; `None` if the file has no group for it.
    pub value: Option<String>,
    pub groups: Vec<usize>,
}

impl AgentGroups {
    pub fn new(path: &Path, host: Option<&str>, groups: Vec<(Vec<String>, u64)>) -> AgentGroups {
        AgentGroups { path: path.to_owned(), host: host.map(str::to_owned), groups }
    }

    /// The groups that name the crawler, or else those that name its family, or else those for `*`.
    pub(in crate::dialects) fn choose(&self, agent: Option<&str>) -> Choice {
        let name = agent.map(crawler_name).unwrap_or_default();
        let first_word = name.split(' ').next().unwrap_or_default();
        // Google's crawlers for images, news and video also answer to `Googlebot`.
        let is_googlebot = name.to_ascii_lowercase().starts_with("googlebot-");
        let tests: [&dyn Fn(&str) -> bool; 4] = [
            &|value| names(value, name),
            &|value| !first_word.is_empty() && crawler_name(value).eq_ignore_ascii_case(first_word),
            &|value| is_googlebot && names(value, "googlebot"),
            &is_everyone,
        ];
        for test in tests {
            let passes = |(values, _): &(Vec<String>, u64)| values.iter().any(|value| test(value));
            let groups: Vec<_> =
                (0..self.groups.len()).filter(|&at| passes(&self.groups[at])).collect();
            if let Some(&first) = groups.first() {
                let value = self.groups[first].0.iter().find(|value| test(value)).cloned();
                return Choice { value, groups };
            }
        }
        Choice { value: None, groups: Vec::new() }
    }

    /// The crawlers that the file names, each by the names under which it can be meant.
    pub(in crate::dialects) fn agents(&self) -> impl Iterator<Item = &str> {
        let values = self.groups.iter().flat_map(|(values, _)| values);
        values
            .filter(|value| !is_everyone(value))
            .map(|value| crawler_name(value))
            .filter(|name| !name.is_empty())
    }

    fn rules_for(&self, agent: Option<&str>) -> Vec<u64> {
        self.choose(agent).groups.into_iter().map(|at| self.groups[at].1).collect()
    }
}

fn is_everyone(value: &str) -> bool {
    value.split_ascii_whitespace().next() == Some("*")
}

/// Whether a `User-agent` value names a crawler: whole, by its first word, or as Google cuts it at a digit.
fn names(value: &str, crawler: &str) -> bool {
    let cut = |is_kept: fn(&char) -> bool| {
        value.split(|c: char| !is_kept(&c) && c != '-' && c != '_').next().unwrap_or_default()
    };
    let forms =
        [crawler_name(value), cut(char::is_ascii_alphanumeric), cut(char::is_ascii_alphabetic)];
    !crawler.is_empty() && forms.iter().any(|form| form.eq_ignore_ascii_case(crawler))
}

/// Gathers crawlers that need the same reading. Each is known by what it gets on the hosts that name it.
#[derive(Default)]
struct Alike<'s, T> {
    by_name: BTreeMap<String, (&'s str, BTreeMap<usize, T>)>,
}

impl<'s, T: Ord> Alike<'s, T> {
    fn add(&mut self, agent: &'s str, file: usize, gets: T) {
        let known =
            self.by_name.entry(agent.to_ascii_lowercase()).or_insert((agent, BTreeMap::new()));
        known.1.insert(file, gets);
    }

    fn into_groups(self) -> Vec<Vec<String>> {
        let mut groups = indexmap::IndexMap::<usize, Vec<String>>::new();
        let mut numbers = BTreeMap::new();
        for (agent, gets) in self.by_name.into_values() {
            let next = numbers.len();
            groups.entry(*numbers.entry(gets).or_insert(next)).or_default().push(agent.to_owned());
        }
        groups.into_values().collect()
    }
}

/// The other crawlers that obey some of the groups that `agent` does, but not just those.
pub(in crate::dialects) fn sharing_agents(
    files: &[AgentGroups],
    agent: Option<&str>,
) -> Vec<Vec<String>> {
    let mut alike = Alike::default();
    for (index, file) in files.iter().enumerate() {
        let own = file.choose(agent).groups;
        let values = own.iter().flat_map(|&at| &file.groups[at].0);
        for other in values.map(|value| if is_everyone(value) { "*" } else { crawler_name(value) })
        {
            let theirs = file.choose(Some(other)).groups;
            if theirs != own {
                alike.add(other, index, theirs);
            }
        }
    }
    alike.into_groups()
}

/// The named crawlers that obey other groups than those for `*`.
pub(in crate::dialects) fn distinct_agents<'s>(
    files: impl Iterator<Item = &'s AgentGroups>,
) -> Vec<Vec<String>> {
    let mut alike = Alike::default();
    for (index, file) in files.enumerate() {
        let everyone = file.choose(None).groups;
        for agent in file.agents() {
            let own = file.choose(Some(agent)).groups;
            if own != everyone {
                let shared = Vec::from_iter(own.into_iter().filter(|at| everyone.contains(at)));
                alike.add(agent, index, (file.rules_for(Some(agent)), shared));
            }
        }
    }
    alike.into_groups()
}

/// The named crawlers whose lines change, and otherwise than those of `*` do.
pub(in crate::dialects) fn changed_agents(
    old: &[AgentGroups],
    new: &[AgentGroups],
) -> Vec<Vec<String>> {
    let mut by_host = BTreeMap::<_, [Vec<&AgentGroups>; 2]>::new();
    for (side, files) in [old, new].into_iter().enumerate() {
        for file in files {
            by_host.entry(&file.host).or_default()[side].push(file);
        }
    }
    let mut alike = Alike::default();
    for (index, sides) in by_host.values().enumerate() {
        let rules_for = |agent| {
            let rules = |files: &Vec<&AgentGroups>| {
                Vec::from_iter(files.iter().map(|file| file.rules_for(agent)))
            };
            sides.each_ref().map(rules)
        };
        let groups = |side: usize| sides[side].iter().map(|file| &file.groups);
        if groups(0).eq(groups(1)) {
            continue;
        }
        let everyone = rules_for(None);
        for agent in sides.iter().flatten().flat_map(|file| file.agents()) {
            let rules = rules_for(Some(agent));
            if rules[0] != rules[1] && rules != everyone {
                alike.add(agent, index, rules);
            }
        }
    }
    alike.into_groups()
}
