//! The prefixes that NetarchiveSuite's own rules make of a seed.

use super::failure::Evaluated;
use super::surt;
use super::view::View;
use crate::dialects::load::Builder;

/// The five switches of `NASSurtPrefixedDecideRule`. All are on unless they are set.
pub(super) struct WwwSwitches {
    removes: bool,
    keeps_with_www: bool,
    adds: bool,
    keeps_without_www: bool,
    /// A seed that is written without a slash after its host covers the subdomains too.
    opens: bool,
}

impl WwwSwitches {
    /// The rule learns how a seed was written from its source tag, so without tags it opens no prefix.
    pub fn of(view: &View, tags_sources: bool, builder: &mut Builder) -> Evaluated<WwwSwitches> {
        let mut switch = |name| view.switch(name, true, builder);
        Ok(WwwSwitches {
            removes: switch("removeW3xSubDomain")?,
            keeps_with_www: switch("addBeforeRemovingW3xSubDomain")?,
            adds: switch("addW3SubDomain")?,
            keeps_without_www: switch("addBeforeAddingW3SubDomain")?,
            opens: switch("allowSubDomainsRewrite")? && tags_sources,
        })
    }

    /// The prefixes for a seed with this plain one.
    pub fn prefixes(&self, plain: &str, is_open: bool) -> Vec<String> {
        let Some((start, path)) = plain.split_once(')') else { return vec![plain.to_owned()] };
        let (host, port) = start.split_at(start.rfind(',').map_or(start.len(), |at| at + 1));
        let closing =
            if self.opens && is_open && path == "/" { String::new() } else { format!("){path}") };
        let with_host = |host: &str| format!("{host}{port}{closing}");

        // An IP address, a bare name and a seed with a user stay as they are.
        let labels = host.strip_suffix(',').and_then(|host| host.rsplit_once(','));
        let Some((above, last)) = labels.filter(|_| !port.contains('@')) else {
            return vec![with_host(host)];
        };
        let is_www = last
            .strip_prefix("www")
            .is_some_and(|rest| rest.is_empty() || rest.parse::<i32>().is_ok());
        let (other, keeps_own) = match is_www {
            true if self.removes => (format!("{above},"), self.keeps_with_www),
            false if self.adds => (format!("{host}www,"), self.keeps_without_www),
            _ => return vec![with_host(host)],
        };
        keeps_own.then(|| with_host(host)).into_iter().chain([with_host(&other)]).collect()
    }
}

/// The prefix of a host's registered domain and all below it, as `OnNSDomainsDecideRule` has it.
pub(super) fn of_registered_domain(prefix: &str) -> String {
    let Some((_, rest)) = prefix.split_once("://(") else { return prefix.to_owned() };
    let labels = rest.split([')', ':', '@']).next().unwrap_or_default();
    let host = labels.rsplit(',').filter(|label| !label.is_empty()).collect::<Vec<_>>().join(".");
    let suffix = crate::url::icann_suffix(&host).filter(|_| !surt::is_ip_address(&host));
    let below = suffix.and_then(|suffix| host[..host.len() - suffix.len()].strip_suffix('.'));
    surt::implied(&host[below.and_then(|below| below.rfind('.')).map_or(0, |dot| dot + 1)..])
}

/// Whether that rule can make a host's name of a prefix in its own file. A port or a user keeps it from that.
pub(super) fn widens_in_file(prefix: &str) -> bool {
    let server = prefix.strip_prefix("http://(").and_then(|rest| rest.split(')').next());
    server.is_some_and(|server| !server.contains([':', '@']))
}
