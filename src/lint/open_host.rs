//! A pattern that stops inside the host, and so also takes `example.com.other.net`.

use crate::dialects::{Probe, Remark, Rule, Syntax};
use crate::pattern::{Bound, Expr};
use crate::url::authority;

pub(super) fn check(rule: &Rule, syntax: &Syntax, probe: &mut dyn Probe) -> Option<Remark> {
    let (address, fix) = match syntax {
        Syntax::Regex(_, expr) | Syntax::Delimited(expr) => {
            // A dot that was not escaped is still meant as one.
            let items = expr
                .tidied()
                .items()
                .iter()
                .map(|item| if *item == Expr::any() { Expr::text(".") } else { item.clone() })
                .collect::<Vec<_>>();
            (Expr::concat(items).sample(Bound::Guess)?, "end the host with `/`")
        }
        Syntax::Wildcard => (
            rule.pattern.strip_suffix('*')?.replacen("*:", "https:", 1).replace('*', "a"),
            "put `/` before the last `*`",
        ),
        Syntax::Other => return None,
    };
    let host = &address[authority(address.as_bytes()).filter(|host| host.end == address.len())?];
    let is_domain = !host.ends_with('.')
        && psl::domain(host.to_lowercase().as_bytes())
            .is_some_and(|domain| domain.suffix().is_known());
    let own = format!("{address}/");
    let longer = format!("{address}.other.net/");
    (is_domain && probe.matches(rule, &own) && probe.matches(rule, &longer)).then(|| {
        Remark::new(
            "open-ended-host",
            "this pattern also admits any host that only starts like this one",
            fix,
        )
        .with_example(longer)
    })
}
