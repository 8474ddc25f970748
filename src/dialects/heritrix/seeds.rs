//! The seeds of a job: its own, those of `--seeds`, and those that redirects have added.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::entries::{self, Entry};
use super::failure::{Evaluated, Failure};
use super::spring::{Beans, Value};
use super::surt;
use super::view::View;
use crate::dialects::gap::Gap;
use crate::dialects::load::{Builder, ListedSeeds, SeedRedirect, Targets};
use crate::error::Result;

pub(super) struct Seed {
    /// As Heritrix logs it.
    pub url: Arc<str>,
    /// Its line has a scheme and no slash after the host, which NetarchiveSuite takes to mean all subdomains.
    pub is_open: bool,
}

/// A line among the seeds.
pub(super) struct SeedLine {
    pub entry: Entry,
    /// `None` for a line such as `+http://(org,`, which only shapes the scope.
    pub seed: Option<Seed>,
}

pub(super) struct Seeds {
    pub lines: Vec<SeedLine>,
    pub listed: Arc<ListedSeeds>,
    /// The targets of redirects, each with its spelling in a list of seeds.
    pub added: Vec<(String, Seed)>,
    /// Why the job's own seeds cannot be had, unless `--seeds` stands in for them.
    gap: Option<Gap>,
    /// Whether they come from text, which can hold `+` and `-` lines too.
    is_text: bool,
    /// Whether each URL knows the line of its seed.
    pub tags_sources: bool,
    pub redirects_add_seeds: bool,
    /// Whether even seeds go through the scope, just before they are fetched.
    pub are_rechecked: bool,
}

impl Seed {
    /// `None` if Heritrix cannot parse the line.
    fn parse(line: &Arc<str>) -> Option<Seed> {
        let is_of_scheme = |c: char| c.is_ascii_alphanumeric() || "_+-".contains(c);
        let has_scheme = line.split_once(':').is_some_and(|(scheme, _)| {
            scheme.len() > 1
                && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme.chars().all(is_of_scheme)
        });
        let url =
            if has_scheme { surt::usable(line) } else { surt::usable(&format!("http://{line}")) }?;
        Some(Seed {
            // Most lines are their URL, and a million of them then share their memory.
            url: if url == **line { line.clone() } else { url.into() },
            is_open: line.split_once("://").is_some_and(|(_, rest)| !rest.contains('/')),
        })
    }
}

impl Seeds {
    pub fn load(beans: &Beans, builder: &mut Builder) -> Result<Seeds> {
        // Spring hands the rules the one module of seeds, whatever it is called.
        let by_class = ["SeedModule", "SeedsModule"]
            .into_iter()
            .find_map(|ending| beans.of_class(ending).next());
        let module = beans.at("seeds").map(|bean| ("seeds", bean)).or(by_class);
        let module = module.map(|(name, bean)| View::new(beans, bean, name));
        let is_text = module.as_ref().is_none_or(|module| module.get("textSource").is_some());
        let own = match &module {
            Some(module) if is_text => entries::of_property(module, "textSource", builder),
            Some(_) => Err(Gap::Seeds(None).into()),
            None => Ok(Vec::new()),
        };
        let mut given = Vec::new();
        let mut redirects = BTreeSet::new();
        let (mut entries, mut gap) = match own {
            Ok(entries) => (entries, None),
            Err(Failure::Fault(error)) => return Err(error),
            Err(Failure::Gap(Gap::File { path, .. })) => (Vec::new(), Some(Gap::Seeds(Some(path)))),
            Err(Failure::Gap(gap)) => (Vec::new(), Some(gap)),
        };
        for path in &builder.options.seeds {
            if !builder.has_read(path) {
                given.extend(entries::of_file(path, builder)?);
            }
        }
        // A line of the `seeds` command counts only for a job whose own seeds lead to it.
        for entry in given {
            match SeedRedirect::from_line(entry.file.line_at(entry.offset).text) {
                Some(redirect) => _ = redirects.insert(redirect),
                None => entries.push(entry),
            }
        }
        let has_only_redirects = entries.is_empty() && !redirects.is_empty();
        gap = gap.filter(|_| builder.options.seeds.is_empty() || has_only_redirects);
        let lines: Vec<_> =
            entries.into_iter().filter_map(|entry| seed_line(entry, builder)).collect();
        let listed = lines.iter().filter_map(|line| line.seed.as_ref());
        let listed =
            ListedSeeds::new(listed.map(|seed| (seed.url.clone(), seed.is_open)), redirects);

        let mut switch = |ending: &str, name: &str, default: bool| {
            let owner =
                beans.of_class(ending).next().map(|(path, bean)| View::new(beans, bean, path));
            settled(
                owner.map_or(Ok(default), |owner| owner.switch(name, default, builder)),
                name,
                default,
                builder,
            )
        };
        let redirects_add_seeds = switch("CandidatesProcessor", "seedsRedirectNewSeeds", true)?;
        let allows_bare_names =
            switch("CandidatesProcessor", "seedsRedirectNewSeedsAllowTLDs", true)?;
        let are_rechecked = switch("Preselector", "recheckScope", false)?
            && switch("Preselector", "enabled", true)?;
        let tags =
            module.map_or(Ok(false), |module| module.switch("sourceTagSeeds", false, builder));
        let tags_sources = settled(tags, "sourceTagSeeds", false, builder)?;

        let is_allowed = |seed: &Seed| {
            allows_bare_names || crate::url::server(seed.url.as_bytes()).contains(&b'.')
        };
        let known = || {
            let redirects = listed.redirects.iter().filter(|_| redirects_add_seeds);
            Targets::of(redirects, |url| listed.is_open(url)).spellings()
        };
        let added = builder.added_seeds.map_or_else(known, <[String]>::to_vec);
        let added =
            added.into_iter().filter_map(|line| Some((line.clone(), Seed::parse(&line.into())?)));
        check_sheets(beans, redirects_add_seeds)?;
        Ok(Seeds {
            lines,
            listed: Arc::new(listed),
            added: added.filter(|(_, seed)| is_allowed(seed)).collect(),
            gap,
            is_text,
            tags_sources,
            redirects_add_seeds,
            are_rechecked,
        })
    }

    /// What a rule lacks of the seeds. One that makes no prefixes of them still reads their `+` and `-` lines.
    pub fn gap(&self, makes_prefixes: bool) -> Option<Gap> {
        self.gap.clone().filter(|_| makes_prefixes || self.is_text)
    }
}

/// It is an error if a sheet turns the following of redirects on or off for some URLs.
fn check_sheets(beans: &Beans, redirects_add_seeds: bool) -> Result<()> {
    for (name, sheet) in beans.of_class(".Sheet") {
        let Some(Value::Map(entries)) = beans.property(sheet, "map") else { continue };
        let usual = redirects_add_seeds.to_string();
        let differs =
            |value: &Value| !matches!(value, Value::Text(text, ..) if text.trim() == usual);
        if let Some((key, _)) = entries
            .iter()
            .find(|(key, value)| key.ends_with(".seedsRedirectNewSeeds") && differs(value))
        {
            let cause = format!(
                "a sheet that sets seedsRedirectNewSeeds is not read: to judge all URLs alike, add --set '{name}.map[{key}]={usual}'"
            );
            return Err(sheet.place.error(cause));
        }
    }
    Ok(())
}

/// A switch outside the scope. If it has no value, Heritrix's default is taken, and every report says so.
fn settled(
    switch: Evaluated<bool>,
    name: &str,
    default: bool,
    builder: &mut Builder,
) -> Result<bool> {
    match switch {
        Ok(value) => Ok(value),
        Err(Failure::Fault(error)) => Err(error),
        Err(Failure::Gap(gap)) => {
            builder.note(format!("{name} is taken to be {default}, as {gap}"));
            Ok(default)
        }
    }
}

fn seed_line(entry: Entry, builder: &mut Builder) -> Option<SeedLine> {
    if entry.text.starts_with(['+', '-']) {
        return Some(SeedLine { entry, seed: None });
    }
    let seed =
        entry.text.starts_with(char::is_alphanumeric).then(|| Seed::parse(&entry.text)).flatten();
    if seed.is_none() {
        entry.ignore(builder);
        return None;
    }
    Some(SeedLine { entry, seed })
}
