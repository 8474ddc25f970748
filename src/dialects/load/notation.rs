//! The ways in which rule systems write an exclusion, so that one can be offered in the user's own.

use quick_xml::escape::escape;
use serde::{Deserialize, Serialize};

use super::options::{ContentSource, RuleOptions};
use crate::dialects::name::Dialect;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Notation {
    #[default]
    None,
    SignedRegex,
    Regex,
    WholeRegex,
    HeritrixBean,
    TomlRegex,
    Wildcard,
    Delimited,
    FastFilter,
    Robots,
}

/// Some URLs of one host, by what follows the host.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclusion {
    /// It has only letters, digits, dots, dashes and underscores.
    pub host: String,
    /// A search from the path's first slash, which every flavour reads alike.
    pub regex: String,
    /// The nearest that one pattern can come in which `*` is any text, if that is near at all.
    pub wildcard: Option<String>,
}

impl Exclusion {
    /// The start of a regex for the host's URLs, up to their path.
    pub fn origin_regex(&self) -> String {
        format!(r"^https?://{}(?::[0-9]+)?", self.host.replace('.', r"\."))
    }
}

impl Notation {
    /// The rule for an exclusion; `None` where the notation cannot say it.
    pub fn rule(self, exclusion: &Exclusion) -> Option<String> {
        let Exclusion { host, regex, wildcard } = exclusion;
        let search = exclusion.origin_regex() + regex;
        let whole = if search.ends_with('$') { search.clone() } else { format!("{search}.*") };
        Some(match self {
            Notation::SignedRegex => format!("-{search}"),
            Notation::Regex => search,
            Notation::WholeRegex => whole,
            Notation::HeritrixBean => bean(
                "deciderules.MatchesRegexDecideRule",
                [("decision", "REJECT"), ("regex", &whole)],
            ),
            Notation::TomlRegex => {
                format!("[[rule]]\naction = \"exclude\"\nregex = {}", toml::Value::from(search))
            }
            Notation::Wildcard => format!("*://{host}{}", wildcard.as_ref()?),
            Notation::Delimited => format!("~{}~i", search.replace('~', r"\~")),
            Notation::FastFilter => format!(
                "Host {}\nDenyPathQuery ^{}",
                host.to_lowercase(),
                regex.replace('#', r"\x23")
            ),
            Notation::Robots => {
                let pattern = wildcard.as_ref()?;
                format!(
                    "Disallow: {}",
                    pattern.strip_suffix('*').map_or(format!("{pattern}$"), str::to_owned)
                )
            }
            Notation::None => return None,
        })
    }

    /// What has a URL respelt as the first two groups of a regex that matches all of it; `None` if the crawler cannot.
    pub fn normalizer(self, regex: &str) -> Option<String> {
        match self {
            Notation::HeritrixBean => {
                Some(bean("canonicalize.RegexRule", [("regex", regex), ("format", "$1$2")]))
            }
            Notation::SignedRegex | Notation::FastFilter => Some(format!(
                "<regex><pattern>{}</pattern><substitution>$1$2</substitution></regex>",
                escape(regex)
            )),
            _ => None,
        }
    }

    /// A file of nothing but these rules, each on the lines after the one before, from line 2; and how to read it.
    pub fn file_of(self, rules: &[String]) -> (String, RuleOptions) {
        const SCOPE: &str = r#"<beans><bean id="scope" class="org.archive.modules.deciderules.DecideRuleSequence"><property name="rules"><list>"#;
        let mut lines = rules.join("\n");
        let (dialect, first, last) = match self {
            Notation::SignedRegex => (Dialect::Nutch, "", ""),
            Notation::None | Notation::Regex | Notation::WholeRegex => {
                (Dialect::IgnoreList, "", "")
            }
            Notation::HeritrixBean => {
                (Dialect::Heritrix, SCOPE, "</list></property></bean></beans>")
            }
            Notation::TomlRegex => (Dialect::Toml, "", ""),
            Notation::Wildcard => {
                let table = |rule: &String| {
                    format!(
                        "{{ action = \"exclude\", wildcard = {} }},",
                        toml::Value::from(&**rule)
                    )
                };
                lines = Vec::from_iter(rules.iter().map(table)).join("\n");
                (Dialect::Toml, "rule = [", "]\nsystem = \"sharepoint\"")
            }
            Notation::Delimited => (Dialect::DoNotFollow, "", ""),
            Notation::FastFilter => (Dialect::NutchFast, "", ""),
            Notation::Robots => (Dialect::Robots, "User-agent: *", ""),
        };
        let options = RuleOptions {
            dialect: Some(dialect),
            java_whole_url: self == Notation::WholeRegex,
            content_source: Some(ContentSource::Sharepoint),
            ..RuleOptions::default()
        };
        (format!("{first}\n{lines}\n{last}\n"), options)
    }
}

/// One of Heritrix's modules, on one line.
fn bean(class: &str, properties: [(&str, &str); 2]) -> String {
    let properties = properties
        .map(|(name, value)| format!(r#"<property name="{name}" value="{}"/>"#, escape(value)));
    format!(r#"<bean class="org.archive.modules.{class}">{}</bean>"#, properties.concat())
}
