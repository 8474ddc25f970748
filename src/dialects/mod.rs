//! Rule files to patterns plus a policy. Each dialect is a file or a folder here.

mod builder;
mod cut;
mod dialect;
mod file;
mod heritrix;
mod ignore_list;
mod nutch;
mod readings;
mod recognise;
mod robots;
mod sharepoint;
mod toml_file;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use builder::Builder;
pub(crate) use cut::without;
pub use dialect::{ComplexExclusion, ContentSource, Dialect, RuleOptions};
pub(crate) use file::RuleFile;
pub use readings::Audience;
pub(crate) use readings::{changed_readings, on_one_site};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::pattern::regex::Flavor;
use crate::pattern::{Expr, Pattern, PatternId, View};
use crate::policy::{Fact, Lint, Policy, RuleBook, RuleId};
use crate::url::RuleSecrets;

/// A rule set, read as its crawler reads it.
pub struct Rules {
    pub(crate) book: Arc<RuleBook>,
    /// For each rule of the book, how it was written.
    pub(crate) written: Vec<Written>,
    pub(crate) patterns: Arc<[Pattern]>,
    /// The patterns that stand for something other than the URL. The engine never finds them.
    pub(crate) facts: Vec<(PatternId, Arc<Fact>)>,
    pub(crate) policy: Arc<Policy>,
    /// What the loader noticed about the way that the file is written.
    pub(crate) lints: Vec<Lint>,
    pub(crate) secrets: RuleSecrets,
    pub(crate) traits: Traits,
    pub(crate) options: RuleOptions,
    /// The file or folder that was named.
    pub(crate) file: Arc<RuleFile>,
    /// Every file that was read.
    files: Vec<PathBuf>,
}

/// How a rule is written, for lints and for pruning.
pub(crate) struct Written {
    pub syntax: Syntax,
    /// The bytes of the file's text to delete with the rule; `None` if it cannot go by itself.
    pub extent: Option<Range<usize>>,
}

#[derive(Clone)]
pub(crate) enum Syntax {
    /// A wildcard path of SharePoint 2007 or later.
    CrawlPath,
    /// Any other wildcard over the whole URL.
    Wildcard,
    /// A per-site rule, as it is searched in the address without its query.
    Delimited(Arc<Expr>),
    /// The search that the crawler runs, before any tidying.
    Regex(Flavor, Arc<Expr>),
    Other,
}

/// What a dialect asks of a scan or a plan, beyond verdicts.
#[derive(Clone, Default)]
pub(crate) struct Traits {
    /// Verdicts on URLs with `?` rest on a content source that nobody has stated.
    pub assumes_web_source: bool,
    /// Audits total the `follow-only` URLs of each host.
    pub counts_noindex: bool,
    /// The robots files among the rules.
    pub robots: Vec<robots::Summary>,
    /// Some of them are in a folder, where only a file's name tells its host.
    pub has_robots_folder: bool,
    pub blocks: Vec<Block>,
    /// Why the rules without a clause have none, where the loader knows.
    pub never_applied: foldhash::HashMap<RuleId, String>,
    /// What an export does not say about its rules.
    pub unstated: Unstated,
    /// What the rules rest on but could not be read, such as a missing import.
    pub unread: Vec<String>,
    /// For each stage.
    pub orders: Vec<Order>,
    pub notation: Notation,
    /// Each `Crawl-delay` in seconds, by host; by the empty name if it holds for every host.
    pub crawl_delays: std::collections::BTreeMap<String, f64>,
}

/// Rules of which one must stay, since the file means something else with none of them.
#[derive(Clone)]
pub(crate) struct Block {
    pub rules: Vec<RuleId>,
    pub reason: &'static str,
}

/// The columns that an export lacks, and whose values are therefore assumed.
#[derive(Clone, Default)]
pub(crate) struct Unstated {
    /// Those that decide which URLs a rule matches.
    pub matching: Vec<&'static str>,
    /// Those that tell one include's outcome from another's.
    pub outcome: Vec<&'static str>,
}

/// How an exclusion is written, for the rules that a plan suggests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Notation {
    #[default]
    None,
    SignedRegex,
    Regex,
    WholeRegex,
    TomlRegex,
    Wildcard,
    Delimited,
    FastFilter,
    Robots,
}

/// What the order of the rules in their file means.
#[derive(Clone, Copy, Default)]
pub(crate) enum Order {
    #[default]
    FirstWins,
    LastWins,
    Irrelevant,
}

impl Rules {
    /// Reads a rule file, or a folder of robots files. Its dialect is recognised unless `options` names one.
    pub fn load(path: impl AsRef<Path>, options: &RuleOptions) -> Result<Rules> {
        Rules::read(RuleFile::open_any(path.as_ref())?.into(), options)
    }

    /// Reads rules from text, as if from a file called `name`.
    pub fn parse(name: &str, text: &str, options: &RuleOptions) -> Result<Rules> {
        Rules::read(RuleFile::new(Path::new(name), text.as_bytes()).into(), options)
    }

    pub(crate) fn read(file: Arc<RuleFile>, options: &RuleOptions) -> Result<Rules> {
        let mut builder = Builder::new(options);
        let dialect = dialect::load(&file, options.dialect, &mut builder)?;
        Ok(builder.finish(file, dialect))
    }

    /// The rules as reports describe them.
    pub fn book(&self) -> &RuleBook {
        &self.book
    }

    /// Every file that the rules were read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The way that the rule system respells URLs, if it does.
    pub(crate) fn view(&self) -> Option<&'static View> {
        self.patterns.iter().find_map(|pattern| pattern.view)
    }
}
