//! Rule files to patterns and a policy. All that is known of any rule system is in this folder.
//!
//! Each system is a file or a folder here that implements [`RuleSystem`], with a line in the
//! [`registry`]. It reads its files into a [`Builder`], and the result is [`Rules`]: data that the
//! rest of the program uses without asking where it came from. [`load`] is what all systems share.

mod blocklist;
mod book;
mod browsertrix;
mod gap;
mod heritrix;
mod ignore_list;
mod load;
mod name;
mod nutch;
mod readings;
mod recognise;
mod registry;
mod rewriting;
mod robots;
mod sharepoint;
mod site_lists;
mod stormcrawler;
mod toml_file;

pub use self::book::{CutOff, Lint, Rule, RuleBook, Source};
pub(crate) use self::gap::{Field, Gap};
pub(crate) use self::heritrix::{job_file, spelt_by_heritrix};
pub use self::load::{
    Audience, Builder, ComplexExclusion, ContentSource, Evidence, Line, ListMatch, Politeness,
    RuleFile, RuleOptions, RuleSystem, Rules,
};
pub(crate) use self::load::{
    CrawlDelay, Exclusion, HostPace, MissedHosts, Notation, Pacing, Premises, Probe, Remark,
    RuleLint, SeedRedirect, Sites, StatedPace, Syntax, Targets, Wait, edit, is_among,
};
pub use self::name::Dialect;
pub(crate) use self::readings::{changed_readings, on_one_site};
pub(crate) use self::registry::Recipe;
pub use self::sharepoint::EXPORT_SCRIPT;
