//! The ways in which rule systems write an exclusion, so that a plan can suggest one in the user's own.

use serde::{Deserialize, Serialize};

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

impl Notation {
    /// The rule that excludes one path shape on one host; `None` where the notation cannot say it.
    pub fn exclusion(self, host: &str, shape: &str) -> Option<String> {
        if !host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte)) {
            return None;
        }
        let (path, has_query) = shape.strip_suffix('?').map_or((shape, false), |path| (path, true));
        let segments = || path.split('/').skip(1).filter(|segment| !segment.is_empty());
        let pieces = segments().map(|segment| match segment {
            "{n}" => "/[0-9][0-9-]*".to_owned(),
            "*" => "/[^/?#]*".to_owned(),
            "**" => "/.*".to_owned(),
            word => format!("/{}", word.replace('.', r"\.")),
        });
        let path_regex = pieces.collect::<String>() + if has_query { r"/*\?" } else { "/*$" };
        let regex = format!(r"^[a-z]+://{}(:[0-9]+)?{path_regex}", host.replace('.', r"\."));
        let stars: String =
            segments()
                .map(|segment| {
                    if segment.contains(['{', '*']) {
                        "/*".to_owned()
                    } else {
                        format!("/{segment}")
                    }
                })
                .collect();
        let stars = if stars.is_empty() { "/".to_owned() } else { stars };
        let stars = if has_query { format!("{}*?*", stars.trim_end_matches('*')) } else { stars };
        Some(match self {
            Notation::SignedRegex => format!("-{regex}"),
            Notation::Regex => regex,
            Notation::WholeRegex => format!("{regex}.*"),
            Notation::TomlRegex => format!("[[rule]]\naction = \"exclude\"\nregex = '{regex}'"),
            Notation::Wildcard => format!("*://{host}{stars}"),
            Notation::Delimited if !has_query => format!("~{}~", regex.to_lowercase()),
            Notation::FastFilter => {
                format!("Host {host}\nDenyPathQuery ^{}", path_regex.replace('#', ""))
            }
            Notation::Robots => {
                format!("Disallow: {stars}{}", if stars.ends_with('*') { "" } else { "$" })
            }
            Notation::Delimited | Notation::None => return None,
        })
    }
}
