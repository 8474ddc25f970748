//! The lines of a robots.txt, in their groups.

use crate::dialects::load::{Builder, Line, RuleFile};
use crate::policy::Verdict;

/// Google cuts a line here.
const MAX_LINE: usize = 16_663;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Agent,
    Rule(Verdict),
    CrawlDelay,
    /// A line that is usual in a robots.txt and decides nothing.
    Remark,
    Other,
}

#[derive(Default)]
pub(super) struct Group<'f> {
    /// What its `User-agent` lines say.
    pub agents: Vec<&'f str>,
    pub rules: Vec<(Verdict, &'f str, Line<'f>)>,
}

/// Whether a text has the lines of a robots.txt and little else.
pub(in crate::dialects) fn looks_like(file: &RuleFile) -> bool {
    let mut lines = 0;
    let mut directives = 0;
    for line in file.entries().take(200) {
        let key = directive(line).map_or(Key::Other, |(key, _)| key);
        // In YAML, `allow:` has no value on its line, and `allowed_domains:` only starts like it.
        let name = line.split(':').next().unwrap_or_default().trim();
        if key == Key::Agent && lines == 0 && name.contains('-') {
            return true;
        }
        lines += 1;
        directives += usize::from(key != Key::Other && line.contains(':') && name.len() <= 11);
    }
    2 * directives > lines
}

/// Whether a text is HTML with no directive, as servers send in place of a missing file.
pub(super) fn is_web_page(file: &RuleFile) -> bool {
    let is_agent = |line| directive(line).is_some_and(|(key, _)| key == Key::Agent);
    file.text.trim_start().starts_with('<') && !file.entries().any(is_agent)
}

fn directive(line: &str) -> Option<(Key, &str)> {
    let line = &line[..(0..=line.len().min(MAX_LINE)).rfind(|&end| line.is_char_boundary(end))?];
    let line = line.split('#').next()?.trim_ascii();
    let two_words = || {
        line.split_once([' ', '\t']).filter(|(_, value)| !value.trim_ascii().contains([' ', '\t']))
    };
    let (key, value) = line.split_once(':').or_else(two_words)?;
    let key = key.trim_ascii().to_ascii_lowercase();
    let starts = |names: &[&str]| names.iter().any(|name| key.starts_with(name));
    let key = match () {
        _ if starts(&["user-agent", "useragent", "user agent"]) => Key::Agent,
        _ if starts(&["allow"]) => Key::Rule(Verdict::Include),
        _ if starts(&["disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"]) => {
            Key::Rule(Verdict::Exclude)
        }
        _ if starts(&["crawl-delay"]) => Key::CrawlDelay,
        _ if starts(&["sitemap", "site-map", "clean-param"]) || key == "host" => Key::Remark,
        _ => Key::Other,
    };
    Some((key, value.trim_ascii()))
}

pub(super) fn groups<'f>(file: &'f RuleFile, builder: &mut Builder) -> Vec<Group<'f>> {
    let mut groups = Vec::<Group>::new();
    for line in file.lines() {
        // Google also passes over the first one or two bytes of a byte-order mark.
        let stump = ["\u{ef}\u{bb}", "\u{ef}"]
            .iter()
            .filter(|_| file.is_legacy && line.extent.start == 0)
            .find_map(|stump| line.text.strip_prefix(stump));
        let Some((key, value)) = directive(stump.unwrap_or(line.text)) else { continue };
        if key == Key::Agent && groups.last().is_none_or(|group| !group.rules.is_empty()) {
            groups.push(Group::default());
        }
        match (key, groups.last_mut()) {
            (Key::Agent, Some(group)) => group.agents.push(value),
            (Key::Rule(action), Some(group)) => group.rules.push((action, value, line)),
            (Key::Rule(_), None) => {
                builder.skipped(
                    "ignored-line",
                    file.source(line.extent.start),
                    "a rule above every User-agent line has no effect",
                    "move it into a group",
                );
            }
            _ => {}
        }
    }
    groups
}

/// The groups in which Heritrix and Nutch look for a `Crawl-delay`, each with its `User-agent` values and its seconds.
///
/// For them a delay ends the list of agents, as a rule does. Google reads no delay, and so goes on with the list.
pub(super) fn delay_groups(file: &RuleFile) -> Vec<(Vec<String>, Option<f64>)> {
    let mut groups = Vec::<(Vec<String>, Option<f64>)>::new();
    let mut lists_agents = false;
    for (key, value) in file.lines().filter_map(|line| directive(line.text)) {
        match (key, groups.last_mut()) {
            (Key::Agent, Some((agents, _))) if lists_agents => agents.push(value.to_owned()),
            (Key::Agent, _) => groups.push((vec![value.to_owned()], None)),
            (Key::CrawlDelay, Some((_, delay))) => {
                let number = value
                    .split(|c: char| !c.is_ascii_digit() && c != '.')
                    .next()
                    .unwrap_or_default();
                *delay = number.parse().ok().filter(|seconds: &f64| seconds.is_finite()).or(*delay);
            }
            (Key::Remark | Key::Other, _) => continue,
            _ => {}
        }
        lists_agents = key == Key::Agent;
    }
    groups
}
