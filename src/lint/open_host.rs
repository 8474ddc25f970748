//! A pattern that stops inside the host, and so also takes `example.com.other.net`.

use super::intent::{is_domain, with_real_dots};
use crate::dialects::{Probe, Remark, Rule, Syntax};
use crate::pattern::Bound;
use crate::url::authority;

pub(super) fn check(rule: &Rule, syntax: &Syntax, probe: &mut dyn Probe) -> Option<Remark> {
    let (address, fix) = match syntax {
        Syntax::Regex(_, expr) | Syntax::Delimited(expr) => {
            (with_real_dots(&expr.tidied()).sample(Bound::Guess)?, "end the host with `/`")
        }
        Syntax::Wildcard => (
            rule.pattern.strip_suffix('*')?.replacen("*:", "https:", 1).replace('*', "a"),
            "put `/` before the last `*`",
        ),
        Syntax::Other => return None,
    };
    let host = &address[authority(address.as_bytes()).filter(|host| host.end == address.len())?];
    let effect = if rule.action.is_fetched() { "admits" } else { "keeps out" };
    let own = format!("{address}/");
    let longer = format!("{address}.other.net/");
    (is_domain(host) && probe.matches(rule, &own) && probe.matches(rule, &longer)).then(|| {
        Remark::new(
            "open-ended-host",
            format!("this pattern also {effect} any host that only starts like this one"),
            fix,
        )
        .with_example(longer)
    })
}
