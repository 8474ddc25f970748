//! A rule that loses the addresses it was written for, and that proofs call live for the sake of a bare dot.

use super::intent::{address_with, unlike_samples, with_real_dots};
use crate::dialects::{Lint, Probe, Remark, Rule, Syntax};
use crate::pattern::Bound;

pub(super) fn check(rule: &Rule, syntax: &Syntax, probe: &mut dyn Probe) -> Option<Remark> {
    let Syntax::Regex(_, written) = syntax else { return None };
    let meant = with_real_dots(written);
    if meant == **written {
        return None;
    }
    let samples = unlike_samples(&meant)?.map(|text| address_with(&text));
    let mut rival = None;
    for url in
        samples.iter().flat_map(|url| ["", "a", "/a/b.html"].map(|end| format!("{url}{end}")))
    {
        let (decision, matching) = probe.run(&url)?;
        if matching.contains(&rule.id) {
            let winner = decision.rule.filter(|_| decision.verdict != rule.action)?;
            if rival.get_or_insert((winner, url)).0 != winner {
                return None;
            }
        }
    }
    let (rival, example) = rival?;
    // If it lost this one too, it would be plainly shadowed, and that is for the proofs to say.
    let misspelt = address_with(&written.sample(Bound::Guess)?);
    probe.run(&misspelt).filter(|(decision, _)| decision.rule == Some(rule.id))?;
    let message = format!(
        "rule {rival} takes the addresses that this rule was written for, with another outcome; this one \
         escapes being shadowed because its bare dots match any character"
    );
    let side = if rival < rule.id { "above" } else { "below" };
    let fix = format!(r"move it {side} rule {rival}, and write each dot as `\.`");
    Some(Remark::new(Lint::HIDDEN_SHADOW, message, fix).with_example(example))
}
