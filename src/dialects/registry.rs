//! The registry of rule systems, and the loading of a rule file by one of them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use strum::VariantArray;

use super::load::{Builder, ListedSeeds, RuleFile, RuleOptions, RuleSystem, Rules};
use super::name::Dialect;
use super::{
    blocklist, browsertrix, heritrix, ignore_list, nutch, recognise, robots, sharepoint,
    site_lists, stormcrawler, toml_file,
};
use crate::error::Result;
use crate::policy::Verdict;

/// The system that reads each dialect.
fn system_of(dialect: Dialect) -> Option<&'static dyn RuleSystem> {
    Some(match dialect {
        Dialect::Toml => &toml_file::TomlFile,
        Dialect::Sharepoint => &sharepoint::Export,
        Dialect::DoNotFollow => &site_lists::SiteList(Verdict::Exclude),
        Dialect::DoNotIndex => &site_lists::SiteList(Verdict::FollowOnly),
        Dialect::Nutch => &nutch::RegexFilter::OfNutch,
        Dialect::Stormcrawler => &nutch::RegexFilter::OfStormCrawler,
        Dialect::NutchFast => &nutch::FastFilter,
        Dialect::NutchDomain => &nutch::DomainFilter(Verdict::Include),
        Dialect::NutchDomainDeny => &nutch::DomainFilter(Verdict::Exclude),
        Dialect::NutchPrefix => &nutch::PrefixFilter,
        Dialect::NutchSuffix => &nutch::SuffixFilter,
        Dialect::IgnoreList => &ignore_list::IgnoreList,
        Dialect::Robots => &robots::Robots,
        Dialect::Heritrix => &heritrix::Job,
        Dialect::SurtAccept => &heritrix::SurtList(Verdict::Include),
        Dialect::SurtReject => &heritrix::SurtList(Verdict::Exclude),
        Dialect::Blocklist => &blocklist::List(Verdict::Exclude),
        Dialect::Allowlist => &blocklist::List(Verdict::Include),
        Dialect::NutchConf => &nutch::Conf,
        Dialect::StormcrawlerJson => &stormcrawler::UrlFilters,
        Dialect::Browsertrix => &browsertrix::Config,
        Dialect::Custom => return None,
    })
}

/// The dialect that is named, or else the one that the file shows itself to be, with its system.
fn choose(
    file: &RuleFile,
    named: Option<Dialect>,
    builder: &Builder,
) -> Result<(Dialect, &'static dyn RuleSystem)> {
    let is_site_list = matches!(named, Some(Dialect::DoNotFollow | Dialect::DoNotIndex));
    let dialect = match named {
        Some(_) if !is_site_list && site_lists::looks_like_one(file) => {
            return Err(recognise::ask_which_site_list(file, builder));
        }
        Some(dialect) => dialect,
        None => {
            let known = Dialect::VARIANTS
                .iter()
                .filter_map(|&dialect| Some((dialect, system_of(dialect)?)));
            recognise::dialect(file, &known.collect::<Vec<_>>(), builder)?
        }
    };
    let system = system_of(dialect).ok_or_else(|| {
        file.whole_error("a custom dialect can be read only by the program that defines it")
    })?;
    Ok((dialect, system))
}

/// Reads a file that another one names, as a chain does.
fn include(file: &RuleFile, named: Option<Dialect>, builder: &mut Builder) -> Result<()> {
    let inside = file_inside(file, named)?;
    let file = inside.as_ref().unwrap_or(file);
    let (_, system) = choose(file, named, builder)?;
    read_into(builder, file, system)
}

/// The file that a folder stands for, as a Heritrix job's does for its `crawler-beans.cxml`.
fn file_inside(folder: &RuleFile, named: Option<Dialect>) -> Result<Option<RuleFile>> {
    if !folder.path.is_dir() {
        return Ok(None);
    }
    let dialects =
        Dialect::VARIANTS.iter().filter(|&&dialect| named.is_none_or(|named| named == dialect));
    let path = dialects
        .filter_map(|&dialect| system_of(dialect))
        .find_map(|system| system.file_in(&folder.path));
    path.map(|path| RuleFile::open(&path)).transpose()
}

fn read_into(builder: &mut Builder, file: &RuleFile, system: &dyn RuleSystem) -> Result<()> {
    if file.path.is_dir() && !system.reads_folders() {
        return Err(file.whole_error("this folder is no Heritrix job, and of other rules only Nutch's conf, robots files and a blocklist's category can be given as a folder"));
    }
    builder.start_file(file, system.politeness());
    system.load(file, builder)
}

impl Dialect {
    pub(crate) fn politeness(self) -> Option<super::Politeness> {
        system_of(self)?.politeness()
    }
}

impl Rules {
    /// Reads a rule file, a Heritrix job's folder, or a folder of robots files.
    ///
    /// Its dialect is recognised unless `options` names one.
    pub fn load(path: impl AsRef<Path>, options: &RuleOptions) -> Result<Rules> {
        let named = RuleFile::open_any(path.as_ref())?;
        let file = file_inside(&named, options.dialect)?.unwrap_or(named);
        Rules::read(file.into(), None, options)
    }

    /// Reads rules from text, as if from a file called `name`.
    pub fn parse(name: &str, text: &str, options: &RuleOptions) -> Result<Rules> {
        Rules::read(RuleFile::within_limit(Path::new(name), text.into())?.into(), None, options)
    }

    /// Reads a rule file by a system of your own. Reports call its dialect `custom`.
    pub fn load_as(
        path: impl AsRef<Path>,
        system: &'static dyn RuleSystem,
        options: &RuleOptions,
    ) -> Result<Rules> {
        Rules::read(
            RuleFile::open_any(path.as_ref())?.into(),
            Some((Dialect::Custom, system)),
            options,
        )
    }

    /// Reads a file by the same system as these rules.
    pub(crate) fn read_alike(&self, file: Arc<RuleFile>, options: RuleOptions) -> Result<Rules> {
        let dialect = self.book.dialect;
        Rules::read(
            file,
            Some((dialect, self.system)),
            &RuleOptions { dialect: Some(dialect), ..options },
        )
    }

    fn read(
        file: Arc<RuleFile>,
        chosen: Option<(Dialect, &'static dyn RuleSystem)>,
        options: &RuleOptions,
    ) -> Result<Rules> {
        let mut builder = Builder::new(options, include);
        let (dialect, system) = match chosen {
            Some(chosen) => chosen,
            None => choose(&file, options.dialect, &builder)?,
        };
        read_into(&mut builder, &file, system)?;
        for path in [&options.sources, &options.impact_rules].into_iter().flatten() {
            if !builder.has_read(path) {
                builder.note(format!(
                    "{} is not used, since {} has no rules of SharePoint's",
                    path.display(),
                    file.name
                ));
            }
        }
        Rules::new(builder, file, dialect, system)
    }

    /// The PowerShell script that turns these rules into `new` on a farm.
    pub(crate) fn script_to(&self, new: &Rules) -> Result<String> {
        let [old_list, new_list] = [self, new].map(|rules| {
            let list = match rules.book.dialect {
                Dialect::Sharepoint => Some(sharepoint::crawl_rules(&rules.file, &mut Builder::new(&rules.options, include))?),
                Dialect::Toml => toml_file::crawl_rules(&rules.file)?,
                _ => None,
            };
            list.ok_or_else(|| rules.file.whole_error("a PowerShell script can be written only for the crawl rules of SharePoint 2007 or later"))
        });
        sharepoint::change::script([(&self.file, &old_list?), (&new.file, &new_list?)])
    }
}

/// All that it takes to read some rules again, with more seeds.
#[derive(Clone)]
pub(crate) struct Recipe {
    file: Arc<RuleFile>,
    dialect: Dialect,
    system: &'static dyn RuleSystem,
    options: RuleOptions,
    fingerprint: String,
    pub seeds: Vec<Arc<ListedSeeds>>,
    pub follows_seed_redirects: bool,
    /// The added seeds that widen the rules as they were read.
    pub widening_seeds: BTreeSet<String>,
}

impl Recipe {
    pub fn of(rules: &Rules) -> Recipe {
        Recipe {
            file: rules.file.clone(),
            dialect: rules.book.dialect,
            system: rules.system,
            options: rules.options.clone(),
            fingerprint: rules.book.fingerprint.clone(),
            seeds: rules.seeds.clone(),
            follows_seed_redirects: rules.premises.follows_seed_redirects,
            widening_seeds: rules.widening_seeds.clone(),
        }
    }

    /// The rules once redirects have added these seeds. They have the same book as before.
    pub fn with_seeds(&self, added: &[String]) -> Result<Rules> {
        let mut builder = Builder::new(&self.options, include);
        builder.added_seeds = Some(added);
        read_into(&mut builder, &self.file, self.system)?;
        let rules = Rules::new(builder, self.file.clone(), self.dialect, self.system)?;
        if rules.book.fingerprint != self.fingerprint {
            return Err(self.file.whole_error(
                "a file of this job has changed since it was read: run again, or on a copy",
            ));
        }
        Ok(rules)
    }
}
