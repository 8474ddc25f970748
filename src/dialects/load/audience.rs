//! Those who read one rule file in different ways.

use serde::{Deserialize, Serialize};

use super::options::ContentSource;

/// Who reads a rule file otherwise than the options say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Audience {
    /// The crawlers with these names, which get the same lines of a robots.txt.
    Agents(Vec<String>),
    /// A SharePoint content source of this kind.
    ContentSource(ContentSource),
}

impl Audience {
    /// Whether a change mostly does the same for them as under the usual reading, which then speaks for both.
    pub(crate) fn mostly_agrees(&self) -> bool {
        matches!(self, Audience::ContentSource(_))
    }

    /// What to call those who have the usual reading, beside this audience.
    pub(crate) fn usual(&self) -> String {
        match self {
            Audience::Agents(_) => "`User-agent: *`".to_owned(),
            Audience::ContentSource(_) => Audience::ContentSource(ContentSource::Web).to_string(),
        }
    }
}

impl std::fmt::Display for Audience {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Audience::Agents(names) if names.len() > 4 => {
                write!(f, "{} and {} more crawlers", names[..3].join(", "), names.len() - 3)
            }
            Audience::Agents(names) => f.write_str(&names.join(", ")),
            Audience::ContentSource(ContentSource::Web) => f.write_str("a web content source"),
            Audience::ContentSource(ContentSource::Sharepoint) => {
                f.write_str("a SharePoint content source")
            }
        }
    }
}
