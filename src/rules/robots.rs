//! robots.txt as Google's parser reads it: the longest pattern wins, and `Allow` wins a tie.

use std::cmp::Reverse;
use std::fmt::Write;
use std::path::Path;

use super::builder::Draft;
use super::file::Line;
use super::{Builder, Condition, Notation, Order, RuleFile, RuleOptions, Syntax, Verdict};
use crate::error::{Error, Result};
use crate::pattern::{Expr, Host, View, regex};
use crate::url::{host_name, server};

/// Google cuts a line here.
const MAX_LINE: usize = 16_663;

/// The path starts at the first `/`, `?` or `;` after the host, with a slash supplied, and ends at `#`.
static VIEW: View = View {
    name: "robots",
    changes: "#|^[^:]*://[^/?;]*(?:[?;]|$)",
    marks: &["#"],
    rewrite: |url| {
        let url = url.split('#').next().unwrap_or_default().trim_end_matches(' ');
        let Some((scheme, rest)) = url.split_once(':').filter(|(_, rest)| rest.starts_with("//"))
        else {
            return url.to_owned();
        };
        let (host, path) =
            rest.split_at(rest[2..].find(['/', '?', ';']).map_or(rest.len(), |at| at + 2));
        [scheme, ":", host, if path.starts_with('/') { "" } else { "/" }, path].concat()
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Agent,
    Rule(Verdict),
    CrawlDelay,
    Other,
}

#[derive(Default)]
struct Group<'f> {
    agents: Vec<&'f str>,
    rules: Vec<(Verdict, &'f str, Line<'f>)>,
    delay: Option<f64>,
}

pub(super) fn looks_like(line: &str) -> bool {
    line.contains(':') && directive(line).is_some_and(|(key, _)| key != Key::Other)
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
        _ => Key::Other,
    };
    Some((key, value.trim_ascii()))
}

fn groups<'f>(file: &'f RuleFile, builder: &mut Builder) -> Vec<Group<'f>> {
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
            (Key::Agent, Some(group)) if value.split_ascii_whitespace().next() == Some("*") => {
                group.agents.push("*")
            }
            (Key::Agent, Some(group)) => group.agents.extend(
                value.split(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '_').next(),
            ),
            (Key::Rule(action), Some(group)) => group.rules.push((action, value, line)),
            (Key::CrawlDelay, Some(group)) => {
                group.delay =
                    value.parse().ok().filter(|delay: &f64| delay.is_finite()).or(group.delay)
            }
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

/// The host in a name such as `example.org.robots.txt`.
fn named_host(file: &RuleFile) -> Option<String> {
    let name = file.base_name();
    Some(name.strip_suffix(".robots.txt").or(name.strip_suffix(".txt"))?.to_owned())
}

pub(super) fn load(file: &RuleFile, builder: &mut Builder) -> Result<()> {
    let is_host = |name: &String| {
        let is_reserved =
            [".example", ".test", ".invalid", ".local"].iter().any(|ending| name.ends_with(ending));
        let is_public =
            psl::domain(name.as_bytes()).is_some_and(|domain| domain.suffix().is_known());
        (is_reserved || is_public || name.parse::<std::net::Ipv4Addr>().is_ok())
            && !name.starts_with("robots")
    };
    let given = builder
        .options
        .site
        .as_ref()
        .map(|site| host_name(server(site.as_bytes())))
        .filter(|host| !host.is_empty());
    let host = named_host(file).filter(is_host).or(given);
    builder.traits.needs_one_host |= host.is_none();
    add(file, host.as_deref(), builder)?;
    builder.end_stage(Verdict::Include);
    Ok(())
}

pub(super) fn load_folder(folder: &Path, builder: &mut Builder) -> Result<()> {
    let mut paths = folder
        .read_dir()
        .and_then(|entries| {
            entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
        })
        .map_err(Error::io(folder))?;
    paths.retain(|path| {
        path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    let mut hosts = foldhash::HashSet::default();
    for path in paths {
        let file = path.is_file().then(|| RuleFile::open(&path)).transpose()?;
        match file
            .as_ref()
            .and_then(|file| Some((file, named_host(file).filter(|host| host != "robots")?)))
        {
            Some((file, host)) if !hosts.insert(host.clone()) => {
                return Err(file.whole_error(format!("the folder has two files for {host}")));
            }
            Some((file, host)) => {
                builder.reads(file);
                add(file, Some(&host), builder)?;
            }
            None => builder.note(format!(
                "{} is not named HOST.txt or HOST.robots.txt, and is not read",
                path.display()
            )),
        }
    }
    if hosts.is_empty() {
        return Err(Error::invalid(
            &folder.display().to_string(),
            None,
            "a folder of rules must hold robots files named HOST.txt or HOST.robots.txt",
        ));
    }
    builder.end_stage(Verdict::Include);
    Ok(())
}

fn add(file: &RuleFile, host: Option<&str>, builder: &mut Builder) -> Result<()> {
    (builder.view, builder.traits.notation, builder.traits.order) =
        (Some(&VIEW), Notation::Robots, Order::Irrelevant);
    builder.depends_on(host.unwrap_or_default());
    if let Some(encoding) = file.marked.filter(|&encoding| encoding != encoding_rs::UTF_8) {
        builder.note(format!("{} is in {}, in which Google's parser finds no rule and allows everything: save it as UTF-8", file.name, encoding.name()));
    }
    let groups = groups(file, builder);
    let is_for = |group: &Group, agent: &str| {
        group.agents.iter().any(|name| name.eq_ignore_ascii_case(agent))
    };
    let agent = builder
        .options
        .agent
        .as_deref()
        .filter(|agent| groups.iter().any(|group| is_for(group, agent)))
        .unwrap_or("*");
    let others: std::collections::BTreeSet<_> = groups
        .iter()
        .flat_map(|group| &group.agents)
        .map(|name| name.to_ascii_lowercase())
        .collect();
    if builder.options.agent.is_none() && others.iter().any(|name| name != "*") {
        builder.note(
            "only the groups for `User-agent: *` are read: choose another crawler's with --agent",
        );
    }
    if builder.files_read() == 1 {
        builder.traits.other_readings = others
            .into_iter()
            .map(|agent| RuleOptions { agent: Some(agent), ..builder.options.clone() })
            .collect();
        builder.traits.blocks = groups
            .iter()
            .map(|group| group.rules.iter().map(|(.., line)| line.extent.start).collect())
            .collect();
    }

    let on_host: Option<Condition> = host.map(|host| builder.matches(&Host::exactly(host)));
    let (before, mut clauses) = (regex::fragment("^[^:]*://[^/]*"), Vec::new());
    for group in groups.iter().filter(|group| is_for(group, agent)) {
        builder
            .traits
            .crawl_delays
            .extend(group.delay.map(|delay| (host.unwrap_or_default().to_owned(), delay)));
        for (action, value, line) in group.rules.iter().filter(|(_, value, _)| !value.is_empty()) {
            let (pattern, offset) = (escaped(file, value), line.extent.start);
            let text = if file.is_legacy { &pattern } else { *value };
            let decision = builder.rule(
                file,
                Draft {
                    offset,
                    text,
                    action: *action,
                    syntax: Syntax::Other,
                    extent: Some(line.extent.clone()),
                },
            )?;
            // To allow a folder's index page is to allow the folder.
            let index = pattern.rfind('/').filter(|&at| {
                *action == Verdict::Include && pattern[at..].starts_with("/index.htm")
            });
            for pattern in
                index.map(|at| format!("{}$", &pattern[..=at])).into_iter().chain([pattern])
            {
                let matches =
                    builder.matches(&Expr::concat([before.clone(), path_search(&pattern)]));
                clauses.push((Reverse(pattern.len()), matches, decision));
            }
        }
    }
    clauses.sort_by_key(|(length, _, decision)| (*length, decision.verdict));
    // File the clause under whichever is rarer: the path in one file, the host in a folder.
    let is_alone = builder.files_read() == 1;
    for (_, matches, decision) in clauses {
        builder.clause(
            if is_alone { [Some(matches), on_host] } else { [on_host, Some(matches)] }
                .into_iter()
                .flatten(),
            decision,
        );
    }
    Ok(())
}

/// With bytes beyond ASCII percent-encoded, and the digits of escapes in upper case.
fn escaped(file: &RuleFile, value: &str) -> String {
    let bytes = if file.is_legacy { file.encode(value) } else { value.as_bytes().to_vec() };
    let is_escape = |at: Option<usize>| matches!(at.and_then(|at| bytes.get(at..at + 3)), Some([b'%', a, b]) if a.is_ascii_hexdigit() && b.is_ascii_hexdigit());
    let mut text = String::new();
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            0x80.. => _ = write!(text, "%{byte:02X}"),
            _ if is_escape(at.checked_sub(1)) || is_escape(at.checked_sub(2)) => {
                text.push(byte.to_ascii_uppercase().into())
            }
            _ => text.push(byte.into()),
        }
    }
    text
}

fn path_search(pattern: &str) -> Expr {
    let (body, end) =
        pattern.strip_suffix('$').map_or((pattern, Expr::empty()), |body| (body, Expr::End));
    let glob = |text: &str| {
        Expr::concat(
            text.split('*')
                .flat_map(|piece| [Expr::any().star(), Expr::text(piece)])
                .skip(1)
                .chain([end.clone()]),
        )
    };
    match body.trim_start_matches('*') {
        _ if body.starts_with('/') => glob(body),
        _ if !body.starts_with('*') => Expr::never(),
        // The path's own first slash can be the one that the pattern names.
        rest if rest.starts_with('/') => Expr::concat([
            Expr::concat([Expr::text("/"), Expr::any().star()]).optional(),
            glob(rest),
        ]),
        rest => glob(&format!("/*{rest}")),
    }
}
