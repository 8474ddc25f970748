//! Tells the crawler's own requests from the others in a server's log.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use crate::url::crawler_name;

/// Who made a request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Requester {
    /// The crawler, as always in its own log.
    #[default]
    Crawler,
    Other,
    /// It is a server's log, and nothing says which visitor the crawler is.
    Anyone,
}

/// How the crawler is known in a server's log.
pub(crate) struct Crawler {
    user_agent: Regex,
    /// The user name that also counts, in lower case.
    user: Option<String>,
}

impl Crawler {
    /// `--visitor`: any part of the user agent, or the user name.
    pub fn by_text(text: &str) -> Crawler {
        Crawler { user_agent: search(&as_logged(text)), user: Some(text.to_lowercase()) }
    }

    /// `--agent`: the crawler's name as a whole word, since `Googlebot-Image` is not `Googlebot`.
    pub fn by_name(agent: &str) -> Crawler {
        let name = as_logged(crawler_name(agent));
        // The address in `+http://www.google.com/googlebot.html` names no crawler.
        Crawler {
            user_agent: search(&format!("(?:^|%20|[^a-z0-9_/.-]){name}(?:$|[^a-z0-9_-])")),
            user: None,
        }
    }

    /// Each field is `None` if the log lacks it.
    pub fn requester(&self, user_agent: Option<&[u8]>, user: Option<&[u8]>) -> Requester {
        let is_user = |(wanted, user): (&String, &[u8])| {
            let user = String::from_utf8_lossy(user).to_lowercase();
            // Windows logs `DOMAIN\name`, and SharePoint puts the kind of claim before that.
            user.strip_suffix(wanted)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with(['\\', '|']))
        };
        let user = self.user.as_ref().zip(user);
        if user_agent.is_some_and(|agent| self.user_agent.is_match(agent))
            || user.is_some_and(is_user)
        {
            Requester::Crawler
        } else if user_agent.is_some() || user.is_some() {
            Requester::Other
        } else {
            Requester::Anyone
        }
    }
}

/// A regex for the text, where a blank may be logged as IIS or CloudFront does it.
fn as_logged(text: &str) -> String {
    text.split(' ').map(regex_syntax::escape).collect::<Vec<_>>().join("(?:[ +]|%20|%2520)")
}

fn search(pattern: &str) -> Regex {
    let mut builder = Regex::builder();
    builder.syntax(syntax::Config::new().case_insensitive(true));
    builder.configure(Regex::config().nfa_size_limit(None));
    builder.build(pattern).expect("escaped text is a valid regex")
}
