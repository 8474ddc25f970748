//! The seeds of a configuration, each with the settings that hold for it.

use std::path::{Path, PathBuf};

use url::Url;

use super::normalize;
use super::yaml::Node;
use crate::dialects::load::{Builder, RuleFile};
use crate::error::Result;

/// A depth limit from here up is taken for none.
const UNLIMITED_DEPTH: i64 = 1000;
/// All that Browsertrix reads inside a seed.
const SEED_KEYS: [&str; 9] = [
    "url",
    "scopeType",
    "include",
    "exclude",
    "allowHash",
    "depth",
    "extraHops",
    "sitemap",
    "auth",
];

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum ScopeType {
    Page,
    PageSpa,
    Prefix,
    Host,
    Domain,
    Any,
    Custom,
}

/// The settings of the whole file, or those of one seed.
#[derive(Clone, Copy, Default)]
pub(super) struct Settings<'d> {
    pub scope_type: Option<ScopeType>,
    pub include: Option<Node<'d>>,
    pub exclude: Option<Node<'d>>,
    pub allows_hash: bool,
    pub depth: Option<u32>,
    pub extra_hops: u32,
}

pub(super) struct Seed<'d> {
    /// Without its login.
    pub url: Url,
    pub file: &'d RuleFile,
    pub offset: usize,
    pub settings: Settings<'d>,
}

impl<'d> Settings<'d> {
    /// Those at the top of the file, where each has several names.
    pub fn of_file(root: Node<'d>) -> Result<Settings<'d>> {
        Settings::default().replaced([
            root.get(&["scopeType", "scope-type"]),
            root.get(&["include", "scopeIncludeRx", "scope-include-rx"]),
            root.get(&["exclude", "scopeExcludeRx", "scope-exclude-rx"]),
            root.get(&["allowHashUrls", "allow-hash-urls"]),
            root.get(&["depth"]),
            root.get(&["extraHops", "extra-hops"]),
        ])
    }

    /// The values are in the order of the fields. One that is there replaces the old, even if it is empty.
    fn replaced(mut self, values: [Option<Node<'d>>; 6]) -> Result<Settings<'d>> {
        let [scope_type, include, exclude, allows_hash, depth, extra_hops] = values;
        let number =
            |node: Node| if node.is_empty() { Ok(0) } else { node.parsed::<i64>("a whole number") };
        if let Some(node) = scope_type {
            let kinds = "page, page-spa, prefix, host, domain, any or custom";
            self.scope_type = (!node.is_empty()).then(|| node.parsed(kinds)).transpose()?;
        }
        if let Some(node) = allows_hash {
            self.allows_hash = !node.is_empty() && node.parsed("true or false")?;
        }
        if let Some(depth) = depth.map(number).transpose()? {
            self.depth = (0..UNLIMITED_DEPTH).contains(&depth).then_some(depth as u32);
        }
        if let Some(hops) = extra_hops.map(number).transpose()? {
            self.extra_hops = hops.clamp(0, UNLIMITED_DEPTH) as u32;
        }
        Ok(Settings {
            include: include.or(self.include),
            exclude: exclude.or(self.exclude),
            ..self
        })
    }

    pub fn kind(&self) -> ScopeType {
        let has_includes = self.include.is_some_and(|list| !list.is_empty_list());
        self.scope_type.unwrap_or(if has_includes { ScopeType::Custom } else { ScopeType::Prefix })
    }

    pub fn keeps_fragment(&self) -> bool {
        self.allows_hash || matches!(self.kind(), ScopeType::Page | ScopeType::PageSpa)
    }
}

/// The files of further seeds: those that `--seeds` names, or else the configuration's `seedFile`.
pub(super) fn files(root: Node, file: &RuleFile, builder: &mut Builder) -> Result<Vec<RuleFile>> {
    let mut paths = builder.options.seeds.clone();
    let named = root.get(&["seedFile", "urlFile", "seed-file", "url-file"]);
    if let Some(node) = named.filter(|node| paths.is_empty() && !node.is_empty()) {
        // The path is one inside the crawler's container, so the file is looked for by its name too.
        let path = PathBuf::from(node.text()?);
        let folder = file.path.parent().unwrap_or(Path::new(""));
        let places = [folder.join(&path), folder.join(path.file_name().unwrap_or_default())];
        let found = places.into_iter().find(|place| place.is_file());
        paths.push(found.ok_or_else(|| node.error("this seedFile is not at hand: put it beside the configuration, or name it with --seeds"))?);
    }
    let files = paths.iter().map(|path| RuleFile::open(path)).collect::<Result<Vec<_>>>()?;
    files.iter().for_each(|file| builder.reads(file));
    Ok(files)
}

/// The seeds in the configuration, and then those in the further files.
pub(super) fn read<'d>(
    root: Node<'d>,
    file: &'d RuleFile,
    further: &'d [RuleFile],
    builder: &mut Builder,
) -> Result<Vec<Seed<'d>>> {
    let usual = Settings::of_file(root)?;
    let mut seeds = Vec::new();
    for item in root.get(&["seeds", "url"]).map(Node::items).unwrap_or_default() {
        let url = if item.is_mapping() { item.get(&["url"]) } else { Some(item) };
        let url = url.ok_or_else(|| item.error("this seed has no url"))?;
        let own = ["scopeType", "include", "exclude", "allowHash", "depth", "extraHops"]
            .map(|key| item.get(&[key]));
        lint_keys(item, &usual, file, builder);
        seeds.extend(seed(&url.text()?, file, url.offset(), usual.replaced(own)?, builder));
    }
    for file in further {
        for line in file.lines().filter(|line| !line.text.trim().is_empty()) {
            seeds.extend(seed(line.text, file, line.extent.start, usual, builder));
        }
    }
    if seeds.is_empty() {
        return Err(file.whole_error("this Browsertrix configuration has no valid seed, and its scope is made from them: name a file of seeds with --seeds"));
    }
    Ok(seeds)
}

fn seed<'d>(
    text: &str,
    file: &'d RuleFile,
    offset: usize,
    settings: Settings<'d>,
    builder: &mut Builder,
) -> Option<Seed<'d>> {
    let text = text.trim();
    let unquoted =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let Some(mut url) = normalize::parse(unquoted.unwrap_or(text)) else {
        let message = "Browsertrix drops this seed, since it is no http or https address";
        builder.skipped(
            "ignored-line",
            file.source(offset),
            message,
            "write the whole address, with its scheme",
        );
        return None;
    };
    builder.secrets.learn(url.as_str());
    url.set_password(None).ok()?;
    url.set_username("").ok()?;
    Some(Seed { url, file, offset, settings })
}

/// Reports the keys of a seed that do not do what they seem to.
fn lint_keys(seed: Node, usual: &Settings, file: &RuleFile, builder: &mut Builder) {
    for (key, value) in seed.fields() {
        let source = file.source(value.offset());
        if !SEED_KEYS.contains(&key) && !value.is_empty_list() {
            let fix = match key {
                "scopeIncludeRx" => "call it include",
                "scopeExcludeRx" => "call it exclude",
                "allowHashUrls" => "call it allowHash",
                _ => "move it to the top level",
            };
            builder.skipped(
                "ignored-line",
                source,
                &format!("Browsertrix does not read {key} inside a seed"),
                fix,
            );
        } else if let ("include", Some(list), _) | ("exclude", _, Some(list)) =
            (key, usual.include, usual.exclude)
        {
            let texts = |list: Node| {
                list.items()
                    .into_iter()
                    .filter_map(|item| item.text().ok())
                    .collect::<foldhash::HashSet<_>>()
            };
            if !texts(list).is_subset(&texts(value)) {
                let message = format!(
                    "this seed's {key} replaces the list at the top level, whose patterns then do not hold for it"
                );
                builder.lint(
                    "replaced-list",
                    source,
                    &message,
                    "repeat those patterns here, if they are meant for every seed",
                );
            }
        }
    }
}
