//! What all rule systems share: the file that they read, the builder that they fill, and the result.

pub(super) mod agents;
mod audience;
mod builder;
mod caveats;
mod conventions;
mod cut;
mod facts;
mod file;
mod first_lines;
pub(super) mod foreign;
mod lint;
mod notation;
mod options;
mod politeness;
mod premises;
mod remarks;
mod rule_table;
mod rules;
mod seeds;
mod system;

pub use self::audience::Audience;
pub use self::builder::Builder;
pub(super) use self::builder::Draft;
pub(super) use self::cut::Cutting;
pub use self::file::{Line, RuleFile};
pub(super) use self::first_lines::{FirstLines, Signed};
pub(crate) use self::lint::{Probe, Remark, RuleLint, Syntax};
pub(crate) use self::notation::Notation;
pub use self::options::{ComplexExclusion, ContentSource, RuleOptions};
pub use self::politeness::Politeness;
pub(crate) use self::politeness::{Pacing, Wait};
pub(super) use self::premises::OpenOption;
pub(crate) use self::premises::{MissedHosts, Premises, Sites};
pub use self::rules::Rules;
pub(crate) use self::seeds::{ListedSeeds, SeedRedirect, Targets};
pub use self::system::{Evidence, RuleSystem};
