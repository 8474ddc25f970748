//! Why a rule cannot be evaluated. `report` puts it into words, with the option that settles it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Gap {
    /// The placeholder with this name has no value.
    Placeholder(String),
    /// The property at this path has a value that makes no sense.
    Setting(String),
    /// The seeds are in this file, which is missing, or in none.
    Seeds(Option<String>),
    /// A file is missing, which the property at the path `setting` names.
    File {
        path: String,
        setting: String,
    },
    /// The class with this name is not known.
    CustomClass(String),
    /// The class with this name needs something that no log holds.
    OpaqueClass(String),
    /// The rule reads a field, which only some records have.
    Field(Field),
    /// Neither its id nor its address tells which content source a URL is of.
    ContentSource,
    /// The crawler follows links beyond its scope.
    ExtraHops,
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Field {
    HopPath,
    Referrer,
    Seed,
    ContentType,
    Annotations,
    /// The length of the hop path.
    Depth,
}

impl Gap {
    /// Whether it lies with some records, and not with the rules.
    pub fn is_of_record(&self) -> bool {
        matches!(self, Gap::Field(_) | Gap::ContentSource)
    }
}
