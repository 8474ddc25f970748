//! The other ways in which one rule file is read: by another crawler, or for another content source.
//!
//! Where the user has not said which is meant, a claim about the file must hold for all of them.

use serde::{Deserialize, Serialize};

use super::{ContentSource, Dialect, RuleOptions, Rules, robots};
use crate::error::Result;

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

const SHAREPOINT_SOURCE: Audience = Audience::ContentSource(ContentSource::Sharepoint);

impl Rules {
    /// The same text with other options.
    pub(crate) fn read_with(&self, options: RuleOptions) -> Result<Rules> {
        Rules::read(self.file.clone(), &RuleOptions { dialect: Some(self.book.dialect), ..options })
    }

    /// The same text as it is read by others.
    pub(crate) fn read_by(&self, audience: &Audience) -> Result<Rules> {
        let mut options = self.options.clone();
        match audience {
            Audience::Agents(names) => options.agent = names.first().cloned(),
            Audience::ContentSource(kind) => options.content_source = Some(*kind),
        }
        self.read_with(options)
    }

    /// Those who use some of these rules too, and may need one that is of no use here.
    pub(crate) fn other_audiences(&self) -> Vec<Audience> {
        let agents = robots::sharing_agents(&self.traits.robots, self.options.agent.as_deref());
        let mut audiences: Vec<_> = agents.into_iter().map(Audience::Agents).collect();
        if self.traits.assumes_web_source {
            audiences.push(SHAREPOINT_SOURCE);
        }
        audiences
    }
}

/// Those to whom a change may do something else than it does under the options given.
pub(crate) fn changed_readings([old, new]: [&Rules; 2]) -> Vec<Audience> {
    let mut audiences = Vec::new();
    if old.options.agent.is_none() && new.options.agent.is_none() {
        let agents = robots::changed_agents(&old.traits.robots, &new.traits.robots);
        audiences.extend(agents.into_iter().map(Audience::Agents));
    }
    if old.traits.assumes_web_source && new.traits.assumes_web_source {
        audiences.push(SHAREPOINT_SOURCE);
    }
    audiences
}

/// Two versions of a robots.txt are of one site. If only one's name tells which, this reads the other for it.
pub(crate) fn on_one_site(sets: [&Rules; 2]) -> Result<[Option<Rules>; 2]> {
    let lone_host = |rules: &Rules| match &rules.traits.robots[..] {
        [only] if rules.book.dialect == Dialect::Robots && !rules.file.path.is_dir() => {
            Some(only.host.clone())
        }
        _ => None,
    };
    let for_host = |rules: &Rules, host: String| {
        rules.read_with(RuleOptions {
            site: Some(format!("http://{host}/")),
            ..rules.options.clone()
        })
    };
    Ok(match sets.map(lone_host) {
        [Some(Some(old)), Some(Some(new))] if old != new => {
            return Err(sets[1].file.whole_error(format!(
                "by their names the old rules are of {old} and these of {new}: to compare them as one site's, add --base https://{old}"
            )));
        }
        [Some(Some(host)), Some(None)] => [None, Some(for_host(sets[1], host)?)],
        [Some(None), Some(Some(host))] => [Some(for_host(sets[0], host)?), None],
        _ => [None, None],
    })
}
