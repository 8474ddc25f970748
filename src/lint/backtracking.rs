//! Loops that can read one text in very many ways, all of which a backtracking engine may try.

use crate::dialects::{Probe, Remark, Rule, Syntax};
use crate::pattern::regex::Flavor;
use crate::pattern::{Bound, Expr};
use crate::url::starts_like_url;

/// The most texts tried on one loop, and the longest of them.
const MAX_PUMPS: usize = 40;
const MAX_PUMP_LEN: usize = 12;
/// An example repeats its text so many times.
const ROUNDS: usize = 40;
/// So many ways to read an example take an engine a good part of a second. Fewer loops in a row cannot reach it.
const TOO_MANY_WAYS: f64 = 1e7;
const LEAST_LOOPS: usize = 6;

pub(super) fn exponential(rule: &Rule, syntax: &Syntax, probe: &mut dyn Probe) -> Option<Remark> {
    let (Syntax::Regex(_, expr) | Syntax::Delimited(expr)) = syntax else { return None };
    let (lead, pump) = ambiguous_loop(expr, "")?;
    let url = failing_url(rule, &lead, &pump, probe)?;
    let tamed = if matches!(syntax, Syntax::Regex(Flavor::Java, _)) {
        " (Java 9 and later avoid this for some loops)"
    } else {
        ""
    };
    let message = format!(
        "a loop can read a run of `{pump}` in exponentially many ways, which can hang the crawler{tamed}"
    );
    Some(Remark::new("exponential-backtracking", message, "remove the inner repeat, or make each round end in a character that it cannot start with").with_example(url))
}

/// Finds a long row such as `.*/.*/.*/`, whose loops can share out a text in many ways.
pub(super) fn polynomial(rule: &Rule, syntax: &Syntax, probe: &mut dyn Probe) -> Option<Remark> {
    let (Syntax::Regex(_, expr) | Syntax::Delimited(expr)) = syntax else { return None };
    let is_loop = |item: &Expr| matches!(item, Expr::Repeat { max: None, .. });
    let (start, row) = expr.items().split_at(expr.items().iter().position(is_loop)?);
    let loops = row.iter().filter(|item| is_loop(item)).count();
    if loops < LEAST_LOOPS {
        return None;
    }
    let lead = Expr::concat(start.to_vec()).sample(Bound::Guess)?;
    let mut pumps = Vec::new();
    gather_samples(&Expr::concat(row.to_vec()), &mut pumps);
    let is_too_much = |pump: &String| {
        let text = pump.repeat(ROUNDS);
        let (mut ways, mut budget) = (at_start(&text), 20_000);
        row.iter().any(|item| {
            ways = advance(item, text.as_bytes(), std::mem::take(&mut ways), &mut budget);
            ways.iter().sum::<f64>() > TOO_MANY_WAYS
        })
    };
    let pump = pumps.into_iter().map(|pump| format!("a{pump}")).find(is_too_much)?;
    let url = failing_url(rule, &lead, &pump, probe)?;
    let message = format!(
        "its {loops} loops can share out a run of `{pump}` in millions of ways, which can stall the crawler"
    );
    let fix = "keep each loop from reading what follows it, as in `[^/]*/`";
    Some(Remark::new("polynomial-backtracking", message, fix).with_example(url))
}

/// A URL with a run of `pump` that the rule does not match. Every way is tried only if none leads to a match.
fn failing_url(rule: &Rule, lead: &str, pump: &str, probe: &mut dyn Probe) -> Option<String> {
    let start = if starts_like_url(lead.as_bytes()) { "" } else { "https://example.com/" };
    let urls = ["!", "/", "?", "%", "/!", "\"", "a", ""]
        .map(|end| format!("{start}{lead}{}{end}", pump.repeat(ROUNDS)));
    urls.into_iter().find(|url| probe.run(url).is_some() && !probe.matches(rule, url))
}

/// The text that leads to a loop with exponentially many ways, and the text to repeat in it.
fn ambiguous_loop(expr: &Expr, lead: &str) -> Option<(String, String)> {
    if let Expr::Repeat { body, max: None, .. } = expr
        && body.has(|part| matches!(part, Expr::Repeat { .. } | Expr::Alt(_)))
    {
        let mut pumps = Vec::new();
        gather_samples(body, &mut pumps);
        // No polynomial of the low degree that short patterns have grows this fast.
        let grows = |pump: &String| {
            let [short, long] = [12, 24].map(|times| ways(expr, &pump.repeat(times)));
            short > 0.0 && long > 200.0 * short
        };
        if let Some(pump) = pumps.into_iter().find(grows) {
            return Some((lead.to_owned(), pump));
        }
    }
    let mut lead = lead.to_owned();
    for child in expr.children().iter().filter(|_| !matches!(expr, Expr::Atomic(_))) {
        if let Some(found) = ambiguous_loop(child, &lead) {
            return Some(found);
        } else if matches!(expr, Expr::Concat(_)) && lead.len() < 1000 {
            lead += &child.sample(Bound::Guess)?;
        }
    }
    None
}

fn gather_samples(expr: &Expr, samples: &mut Vec<String>) {
    let is_new = |text: &String| {
        (1..=MAX_PUMP_LEN).contains(&text.len())
            && !samples.contains(text)
            && samples.len() < MAX_PUMPS
    };
    samples.extend(expr.sample(Bound::Guess).filter(is_new));
    expr.children().iter().for_each(|child| gather_samples(child, samples));
}

/// In how many ways the expression matches some start of the text.
fn ways(expr: &Expr, text: &str) -> f64 {
    advance(expr, text.as_bytes(), at_start(text), &mut 20_000).iter().sum()
}

/// One way to be at the start of a text, and none to be elsewhere.
fn at_start(text: &str) -> Vec<f64> {
    let mut ways = vec![0.0; text.len() + 1];
    ways[0] = 1.0;
    ways
}

/// From the number of ways to reach each position before the expression, to those after it.
fn advance(expr: &Expr, text: &[u8], before: Vec<f64>, budget: &mut u32) -> Vec<f64> {
    let shifted = |len: usize, fits: &dyn Fn(&[u8]) -> bool| {
        (0..=text.len())
            .map(|end| {
                end.checked_sub(len)
                    .filter(|&start| fits(&text[start..end]))
                    .map_or(0.0, |start| before[start])
            })
            .collect()
    };
    let sum = |a: Vec<f64>, b: &[f64]| a.iter().zip(b).map(|(a, b)| a + b).collect::<Vec<_>>();
    let none = vec![0.0; before.len()];
    *budget = budget.saturating_sub(1);
    match expr {
        _ if *budget == 0 || before == none => none,
        Expr::Text { text: wanted, .. } => shifted(wanted.len(), &|seen| seen == wanted.as_bytes()),
        Expr::Class(class) | Expr::Byte(class) => {
            shifted(1, &|seen| class.contains(seen[0].into()))
        }
        Expr::Concat(_) | Expr::Group(..) => {
            expr.children().iter().fold(before, |ways, item| advance(item, text, ways, budget))
        }
        Expr::Alt(branches) => branches
            .iter()
            .fold(none, |total, branch| sum(total, &advance(branch, text, before.clone(), budget))),
        Expr::Repeat { body, min, max, .. } => {
            let mut round = before;
            let mut total = none.clone();
            for count in 0..=max.unwrap_or(u32::MAX).min(text.len() as u32) {
                if round == none {
                    break;
                } else if count >= *min {
                    total = sum(total, &round);
                }
                // An engine stops a loop whose round matched nothing.
                let empty =
                    if count >= *min { advance(body, b"", vec![1.0], budget)[0] } else { 0.0 };
                let next = advance(body, text, round.clone(), budget);
                round = next
                    .iter()
                    .zip(&round)
                    .map(|(next, stayed)| (next - stayed * empty).max(0.0))
                    .collect();
            }
            total
        }
        // What cannot be counted is taken to fail, so that a lint is never a guess.
        _ => none,
    }
}
