//! A regex that is tied to the URL's ends in another way than its author thought.

use super::intent::{address_with, is_domain, with_real_dots};
use crate::dialects::{Lint, Probe, Remark, Rule, Syntax};
use crate::pattern::{Bound, Expr};

/// Finds `/feed/` and `www.example.org/.*` where a regex must match the whole URL.
pub(super) fn whole_url(rule: &Rule, syntax: &Syntax, _: &mut dyn Probe) -> Option<Remark> {
    let search = syntax.as_if_searched(&rule.pattern)?;
    let Expr::Text { text: start, .. } = search.items().first()? else { return None };
    // A blank at the start has a lint of its own.
    if start.starts_with("http")
        || "http".starts_with(start)
        || start.starts_with(char::is_whitespace)
    {
        return None;
    }
    // Rules for other schemes, such as `dns:.*`, are sound.
    let meant = with_real_dots(&search).sample(Bound::Guess)?;
    let lead = match meant.split('/').next()? {
        first if first.contains(':') => return None,
        _ if start.starts_with(['/', '?', '&', '.']) => ".*",
        host if is_domain(host) => "https?://",
        _ if meant.contains(['/', '=']) => ".*",
        _ => return None,
    };
    let message = "this regex must match the whole URL, so it matches no web address";
    let fix = format!("start it with `{lead}`");
    Some(Remark::new(Lint::NO_WEB_ADDRESS, message, fix).with_example(address_with(&meant)))
}

/// Finds `/feed|/print|/atom$`, which also takes `/printers`.
pub(super) fn last_alternative(
    rule: &Rule,
    syntax: &Syntax,
    probe: &mut dyn Probe,
) -> Option<Remark> {
    let Syntax::Regex(_, expr) = syntax else { return None };
    let Expr::Alt(branches) = &**expr else { return None };
    let (last, others) = branches.split_last()?;
    let ends_in_word = |branch: &Expr| matches!(branch.items().last(), Some(Expr::Text { text, .. }) if text.ends_with(char::is_alphanumeric));
    if last.items().last() != Some(&Expr::End) || !others.iter().all(ends_in_word) {
        return None;
    }
    let example = address_with(&with_real_dots(others.last()?).sample(Bound::Guess)?) + "ers";
    probe.matches(rule, &example).then(|| {
        Remark::new(
            "anchor-on-last-alternative",
            "the `$` belongs to the last alternative alone, so the others also match longer words",
            "put the alternatives in parentheses, with the `$` after them",
        )
        .with_example(example)
    })
}
