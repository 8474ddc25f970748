//! Chooses what the prefilter looks for, so that it misses no pattern in a plain line.
//!
//! For each pattern there are two ways, and a sample of the log shows which is cheaper:
//!
//! - **Prove its atoms.** The atom `\.(gif|png)$` is in a line just if one of two literals is.
//! - **Suspect the pattern.** `/\d+/calendar` has too many spellings, but every match holds
//!   `/calendar`. A line with that literal is verified, or goes to the DFA. A pattern with no rare
//!   literal, such as `(/[^/]+)/[^/]+\1/[^/]+\1/`, is suspected by its count of slashes.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{Plan, Requirement};
use crate::engine::atom::AtomId;
use crate::engine::prefilter::{Count, MAX_COUNTS, Meaning, Position, Sought};
use crate::engine::rarity::{LINE_BYTES, Rarity};
use crate::pattern::required::{Literal, Required, spellings};
use crate::pattern::{Bound, Expr, Pattern, PatternId};
use crate::url::SharedNormalizer;

// Costs are shares of a log's places, at each of which the prefilter would cause one verification.
// The constants were tuned on public rule sets, and steer only speed.

/// An atom with more spellings is not proved, since so many literals crowd the buckets.
const MAX_PROVING_LITERALS: usize = 24;
/// A proof that costs less than this for each pattern is not worth a search for something better.
const CHEAP: f32 = 2e-5;
/// What one more literal costs in false alarms.
const CROWDING: f32 = 1e-6;
/// What reporting an atom costs beside a verification.
const REPORT_COST: f32 = 0.06;
/// Counting takes as long as verifying this share of the lines.
const COUNTING_COST: f32 = 0.03;
/// A count that more lines than this have is of no use.
const MOST_COUNTED: f32 = 0.25;
/// With more suspicions a line than this, the DFA is quicker than verifying each.
const MOST_SUSPECTED: f32 = 0.3;
/// The texts that rules against traps count.
const COUNTED: [&str; 10] = ["//", "/", ".", "-", "_", "?", "&", "=", ";", "%"];

/// A sign of a pattern that does not prove it.
struct Suspicion {
    pattern: PatternId,
    sought: Sought,
    cost: f32,
}

/// What to look for, and what each means. `None` if a plain line can match and show no sign of it.
pub(in crate::engine) fn choose(
    plan: &Plan,
    patterns: &[Pattern],
    normalizers: &[&SharedNormalizer],
    rarity: &Rarity,
) -> Option<Vec<(Sought, Meaning)>> {
    let mut signals = Vec::new();
    let mut proved = HashSet::default();
    let mut suspicions = Vec::new();
    for (atoms, requirements) in patterns_by_atoms(plan) {
        let unproved = atoms.iter().filter(|atom| !proved.contains(*atom));
        let proofs: Option<Vec<_>> =
            unproved.map(|&atom| Some((atom, proof(plan.dfa_atom(atom)?, rarity)?))).collect();
        // Two atoms are seldom in one line, so neither is mostly followed by a verification.
        let is_seldom_verified = |each: &Requirement| each.is_exact || each.also != AtomId::URL;
        let weight = if requirements.iter().all(is_seldom_verified) { REPORT_COST } else { 1.0 };
        let proof_cost = match &proofs {
            Some(proofs) => proofs.iter().map(|(_, (cost, _))| cost * weight).sum(),
            None => f32::MAX,
        };
        if proof_cost >= CHEAP * requirements.len() as f32 {
            let each = requirements.iter().map(|each| suspicion(each.pattern, patterns, rarity));
            if let Some(all) = each.collect::<Option<Vec<_>>>()
                && all.iter().map(|suspicion| suspicion.cost).sum::<f32>() < proof_cost
            {
                suspicions.extend(all);
                continue;
            }
        }
        for (atom, (_, sought)) in proofs? {
            signals.push((sought, Meaning::Atom(atom)));
        }
        proved.extend(atoms);
    }

    let are_few = are_few(&suspicions, rarity);
    for Suspicion { pattern, sought, .. } in suspicions {
        // The test for a repeated segment is quicker than the DFA, and would follow it anyway.
        let repeats_a_segment =
            || Required::of(&patterns[pattern.index()].expr).repeats_of_a_segment().is_some();
        let meaning = if are_few || repeats_a_segment() {
            Meaning::Verify(pattern)
        } else {
            Meaning::AskDfa(pattern)
        };
        signals.push((sought, meaning));
    }

    // Normalising a URL that needs none changes nothing, so a trigger is as good as a proof.
    let triggers: Vec<_> =
        normalizers.iter().flat_map(|normalizer| normalizer.triggers()).collect();
    if triggers.iter().any(String::is_empty) {
        return None;
    }
    let literals =
        triggers.iter().filter_map(|text| Literal::new(&text.to_ascii_lowercase(), true));
    signals.push((
        Sought::Literals(literals.collect(), Position::Anywhere),
        Meaning::Atom(AtomId::UNNORMALIZED),
    ));
    Some(signals)
}

/// The patterns by the one or two atoms of the DFA that they need. Those that need one come first.
fn patterns_by_atoms(plan: &Plan) -> impl Iterator<Item = (Vec<AtomId>, Vec<Requirement>)> {
    let mut groups = BTreeMap::<_, Vec<Requirement>>::new();
    for (first, requirement) in plan.each_requirement() {
        let mut atoms = vec![first, requirement.also];
        atoms.retain(|&atom| plan.dfa_atom(atom).is_some());
        if !atoms.is_empty() {
            groups.entry((atoms.len(), atoms)).or_default().push(requirement);
        }
    }
    groups.into_iter().map(|((_, atoms), requirements)| (atoms, requirements))
}

/// Whether verifying the suspected lines is quicker than building the DFA's states for them.
fn are_few(suspicions: &[Suspicion], rarity: &Rarity) -> bool {
    let mut literals = Vec::new();
    let mut counts = 0;
    let mut by_counts = 0.0;
    for suspicion in suspicions {
        match &suspicion.sought {
            Sought::Literals(own, _) => literals.extend(own),
            Sought::Count(_) => {
                counts += 1;
                by_counts += suspicion.cost * LINE_BYTES;
            }
        }
    }
    counts <= MAX_COUNTS && rarity.hits_a_line(&literals) + by_counts < MOST_SUSPECTED
}

fn cost(literals: &[Literal], rarity: &Rarity) -> f32 {
    literals.iter().map(|literal| rarity.text_share(&literal.bytes) + CROWDING).sum()
}

/// The literals that a plain line has if, and only if, it has the atom; and their cost.
fn proof(atom: &Expr, rarity: &Rarity) -> Option<(f32, Sought)> {
    // In `://.*/login`, a plain line always has what precedes the gap.
    let items = atom.items();
    let (rest, position) = match items.iter().position(Expr::is_any_run) {
        Some(gap) if is_in_scheme(&items[..gap]) => (&items[gap + 1..], Position::PastScheme),
        _ => (items, Position::Anywhere),
    };
    let literals = spellings(&Expr::concat(rest.iter().cloned()))?;
    let is_unusable = |literal: &Literal| {
        literal.bytes.is_empty() || (literal.at_start && position == Position::PastScheme)
    };
    if literals.len() > MAX_PROVING_LITERALS || literals.iter().any(is_unusable) {
        return None;
    }
    Some((cost(&literals, rarity), Sought::Literals(literals, position)))
}

/// Whether both `http://` and `https://` hold a match of the items.
fn is_in_scheme(items: &[Expr]) -> bool {
    let literals = spellings(&Expr::concat(items.iter().cloned())).unwrap_or_default();
    [&b"http://"[..], b"https://"].iter().all(|scheme| {
        literals.iter().any(|literal| {
            let place = memchr::memmem::find(scheme, &literal.bytes);
            place.is_some_and(|place| place == 0 || !literal.at_start)
        })
    })
}

/// Of the literals and the counts that every match has, what the fewest lines have.
fn suspicion(pattern: PatternId, patterns: &[Pattern], rarity: &Rarity) -> Option<Suspicion> {
    let regular = patterns[pattern.index()].expr.approximated(Bound::Over);
    let required = Required::of(&regular);
    let mut choices = Vec::new();
    if let Some((cost, literals)) = required.literals(&|literals| cost(literals, rarity)) {
        choices.push(Suspicion {
            pattern,
            sought: Sought::Literals(literals, Position::Anywhere),
            cost,
        });
    }
    for text in COUNTED {
        let least = required.count_in_path(text);
        let share = if least == 0 { 1.0 } else { rarity.share_with_count(text, least) };
        if share <= MOST_COUNTED {
            let sought = Sought::Count(Count { text, least: least as u32 });
            choices.push(Suspicion { pattern, sought, cost: (share + COUNTING_COST) / LINE_BYTES });
        }
    }
    choices.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost))
}
