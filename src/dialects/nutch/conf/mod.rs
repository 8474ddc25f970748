//! A Nutch `conf` folder: the filters that its settings turn on, after its normalisers.

mod basic;
mod plugins;
mod settings;
mod validator;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::plugins::Plugins;
use self::settings::Settings;
use super::java::path;
use super::{DomainFilter, FastFilter, PrefixFilter, RegexFilter, SuffixFilter};
use crate::dialects::load::{
    Builder, CrawlDelay, Evidence, Politeness, RuleFile, RuleSystem, StatedPace,
};
use crate::dialects::rewriting::{Rewriting, substitutions_in};
use crate::error::Result;
use crate::pattern::regex::fragment;
use crate::policy::Verdict;

/// Each filter that has a file: the end of its plugin's name, its class, and its reader.
const FILTERS: [(&str, &str, &dyn RuleSystem); 6] = [
    ("regex", "RegexURLFilter", &RegexFilter::OfNutch),
    ("fast", "FastURLFilter", &FastFilter),
    ("domain", "DomainURLFilter", &DomainFilter(Verdict::Include)),
    ("domaindenylist", "DomainDenylistURLFilter", &DomainFilter(Verdict::Exclude)),
    ("prefix", "PrefixURLFilter", &PrefixFilter),
    ("suffix", "SuffixURLFilter", &SuffixFilter),
];

pub(in crate::dialects) struct Conf;

/// The `conf` folder that a path stands for: itself, the one in it, or the one that a file of settings lies in.
pub(in crate::dialects) fn conf_folder(path: &Path) -> Option<PathBuf> {
    if !path.is_dir() {
        let is_settings = settings::FILES.iter().any(|name| path.ends_with(name));
        return path.parent().filter(|_| is_settings).map(Path::to_owned);
    }
    let is_conf = |folder: &PathBuf| {
        let names = settings::FILES
            .into_iter()
            .chain(["regex-urlfilter.txt", "regex-urlfilter.txt.template"]);
        names.into_iter().any(|name| folder.join(name).is_file())
    };
    [path.to_owned(), path.join("conf")].into_iter().find(is_conf)
}

impl RuleSystem for Conf {
    fn load(&self, file: &RuleFile, builder: &mut Builder) -> Result<()> {
        let folder = conf_folder(&file.path)
            .ok_or_else(|| file.whole_error("this is no conf folder of Nutch's, which has nutch-site.xml or regex-urlfilter.txt"))?;
        let settings = Settings::read(&folder, builder)?;
        if !settings::FILES.iter().any(|name| folder.join(name).is_file()) {
            builder.note(format!(
                "{} has no nutch-site.xml, so Nutch's default plugins are assumed",
                folder.display()
            ));
        }
        let plugins = Plugins::of(&settings)?;
        let rewriting = normalizers(&settings, &plugins, builder)?;
        // This stage drops what the normalisers drop, even where no filter is on.
        rewriting.start_filter(file, self.politeness(), builder)?;
        builder.conventions.stated_pace = Some(pace(&settings)?);
        let order = settings.or_default("urlfilter.order", "")?.value;
        let order =
            Vec::from_iter(order.split_whitespace().filter_map(|class| class.rsplit('.').next()));
        // Where an order is given, a filter that it leaves out does not run.
        let runs = |name: &str, class: &str| {
            plugins.has(&format!("urlfilter-{name}"))
                && (order.is_empty() || order.contains(&class))
        };
        let mut filters =
            Vec::from_iter(FILTERS.into_iter().filter(|(name, class, _)| runs(name, class)));
        filters.sort_by_key(|(_, class, _)| order.iter().position(|listed| listed == class));
        if filters.iter().any(|(name, ..)| *name == "fast") {
            add_length_limits(&settings, builder)?;
        }
        builder.end_stage(Verdict::Include);
        builder.depth += 1;
        for (name, _, system) in filters {
            let rules = settings
                .rules(&format!("urlfilter.{name}"), &format!("{name}-urlfilter.txt"))?
                .map_err(|missing| {
                    file.whole_error(format!(
                        "urlfilter-{name} is on, but its file {} is not in this folder",
                        missing.value
                    ))
                })?;
            rewriting.start_filter(&rules, self.politeness(), builder)?;
            system.load(&rules, builder)?;
        }
        if runs("validator", "UrlValidator") {
            rewriting.start_filter(file, self.politeness(), builder)?;
            validator::load(&plugins.includes, builder)?;
        }
        builder.depth -= 1;
        Ok(())
    }

    fn recognises(&self, file: &RuleFile, by: Evidence) -> bool {
        by == Evidence::Name && conf_folder(&file.path).is_some()
    }

    fn reads_folders(&self) -> bool {
        true
    }

    fn politeness(&self) -> Option<Politeness> {
        Some(Politeness::Nutch)
    }
}

fn normalizers(settings: &Settings, plugins: &Plugins, builder: &mut Builder) -> Result<Rewriting> {
    for name in ["urlnormalizer.order", "urlnormalizer.scope", "urlnormalizer.regex.file"] {
        for scope in ["inject", "outlink", "fetcher", "crawldb"] {
            if let Some(setting) = settings.get(&format!("{name}.{scope}"))? {
                builder.note(format!(
                    "{}: this setting for one step of a crawl is not applied",
                    setting.file.source(setting.offset)
                ));
            }
        }
    }
    let mut steps = Vec::new();
    if plugins.has("urlnormalizer-regex") {
        match settings.rules("urlnormalizer.regex", "regex-normalize.xml")? {
            Ok(file) => steps = substitutions_in(&file, true, builder)?,
            Err(missing) => builder.note(format!(
                "{} is missing, so Nutch's regex normaliser has no rules",
                missing.value
            )),
        }
    }
    if plugins.has("urlnormalizer-basic") {
        // Those that the order leaves out run last.
        let order = settings.or_default("urlnormalizer.order", "BasicURLNormalizer")?.value;
        let place = |class: &str| order.find(class).unwrap_or(usize::MAX);
        let at = if place("BasicURLNormalizer") <= place("RegexURLNormalizer") {
            0
        } else {
            steps.len()
        };
        steps.insert(at, Arc::new(basic::Basic::new(settings)?));
    }
    // More rounds than this are never needed, but for a rule that makes a URL grow without end.
    Ok(Rewriting {
        steps,
        rounds: settings.parsed("urlnormalizer.loop.count")?.unwrap_or(1).min(100),
    })
}

/// The fast filter's limits, each of which is a rule.
fn add_length_limits(settings: &Settings, builder: &mut Builder) -> Result<()> {
    for part in ["", "path.", "query."] {
        let name = format!("urlfilter.fast.url.{part}max.length");
        let (Some(setting), Some(most @ 0..100_000)) =
            (settings.get(&name)?, settings.parsed::<i64>(&name)?)
        else {
            continue;
        };
        let longer = |class: &str| fragment(&format!("{class}{{{}}}", most + 1));
        let search = match part {
            "" => longer("^."),
            "path." => path("?#").search(&longer("^.")),
            _ => longer(r"^[^?#]*\?[^#]"),
        };
        let decision = builder.denial(&setting.file, setting.offset, &format!("{name} {most}"))?;
        let is_longer = builder.matches(&search);
        builder.clause([is_longer], decision);
    }
    Ok(())
}

fn pace(settings: &Settings) -> Result<StatedPace> {
    let per_host = settings.parsed::<u32>("fetcher.threads.per.queue")?;
    // With several threads for a host, Nutch goes by the other delay.
    let delay = match per_host {
        Some(2..) => Some(settings.parsed("fetcher.server.min.delay")?.unwrap_or(0.0)),
        _ => settings.parsed("fetcher.server.delay")?,
    };
    let delay = delay
        .filter(|seconds: &f64| seconds.is_finite())
        .map(|seconds| seconds.clamp(0.0, 86_400.0));
    let crawl_delay = settings.parsed::<i32>("fetcher.max.crawl.delay")?.map(|seconds| {
        u64::try_from(seconds)
            .map_or(CrawlDelay::Obeyed, |seconds| CrawlDelay::SkippedAbove(seconds * 1000))
    });
    let connections = settings.parsed("fetcher.threads.fetch")?;
    Ok(StatedPace { delay, connections, per_host, crawl_delay, ..StatedPace::default() })
}
