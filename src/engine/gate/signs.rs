//! What a plain line must show if it has an atom.

use foldhash::HashSet;

use super::counts::{Count, MAX_COUNTS};
use super::dictionary::Place;
use super::sample::{Frequencies, Sample};
use crate::engine::confirm::Echo;
use crate::engine::literals::{self, Literal};
use crate::engine::plan::{ASK, AtomId, Need, SUSPECTED, Watch};
use crate::pattern::{Bound, Expr, Pattern};

/// An atom with more spellings is only suspected, by fewer literals.
const MAX_PROOFS: usize = 24;
/// The share of places that is too small to be worth a search for a better sign.
const RARE: f32 = 2e-5;
/// What one more literal costs in false alarms, as a share of places.
const CROWDING: f32 = 1e-6;
/// The most confirmations a line that suspicions may be expected to cause.
const MOST_SUSPECTED: f32 = 0.3;
/// The places in a line.
const LINE: f32 = 64.0;

pub(super) enum Sign {
    Literals(Vec<Literal>, Place),
    Count(Count),
}

/// The signs to look for, each with what to report on it; `None` if a match can show no sign.
pub(super) fn choose<'p>(
    watches: impl Iterator<Item = Watch<'p>>,
    patterns: &[Pattern],
    sample: &Sample,
    frequencies: &Frequencies,
) -> Option<Vec<(Sign, AtomId)>> {
    let (mut signs, mut proved) = (Vec::new(), HashSet::default());
    let mut suspects = Vec::new();
    for Watch { atoms, needs } in watches {
        let new = atoms.iter().filter(|(id, _)| !proved.contains(id));
        let proofs: Option<Vec<_>> =
            new.map(|&(id, atom)| Some((proof(atom, frequencies)?, id))).collect();
        // Reporting an atom costs far less than asking the DFA, or than a confirmation.
        let weight = if needs.iter().all(|need| need.exact || need.is_pair()) { 0.06 } else { 1.0 };
        let proof_cost = proofs
            .as_ref()
            .map_or(f32::MAX, |all| all.iter().map(|((cost, _), _)| cost * weight).sum());
        let suspect = |need: &Need| {
            let (cost, sign) = suspicion(
                &patterns[need.pattern as usize].expr.approximated(Bound::Over),
                frequencies,
            )?;
            Some((cost, sign, need.pattern))
        };
        let is_cheap = proof_cost < RARE * needs.len() as f32;
        let suspicions: Option<Vec<_>> =
            if is_cheap { None } else { needs.iter().map(suspect).collect() };
        match suspicions {
            Some(all) if all.iter().map(|(cost, ..)| cost).sum::<f32>() < proof_cost => {
                suspects.extend(all)
            }
            _ => {
                signs.extend(proofs?.into_iter().map(|((_, sign), id)| (sign, id)));
                proved.extend(atoms.iter().map(|(id, _)| *id));
            }
        }
    }
    let (mut hints, mut counts) = (Vec::new(), Vec::new());
    for (cost, sign, _) in &suspects {
        match sign {
            Sign::Literals(literals, _) => hints.extend(literals),
            Sign::Count(_) => counts.push(cost * LINE),
        }
    }
    // A few lines are quicker confirmed than the DFA's states are built for them.
    let suspected = sample.hits_a_line(hints.into_iter()) + counts.iter().sum::<f32>();
    let are_few = suspected < MOST_SUSPECTED && counts.len() <= MAX_COUNTS;
    signs.extend(suspects.into_iter().map(|(_, sign, pattern)| {
        // The test for a repeated segment is quicker than the DFA, and would follow it anyway.
        let is_direct = are_few || Echo::of(&patterns[pattern as usize].expr).is_some();
        (sign, if is_direct { SUSPECTED + pattern } else { ASK })
    }));
    Some(signs)
}

fn cost(literals: &[Literal], frequencies: &Frequencies) -> f32 {
    frequencies.of_any(literals) + CROWDING * literals.len() as f32
}

/// The literals that a plain line has if, and only if, it has the atom.
fn proof(atom: &Expr, frequencies: &Frequencies) -> Option<(f32, Sign)> {
    let items = atom.items();
    let gap = items.iter().position(Expr::is_any_run).filter(|&gap| is_in_scheme(&items[..gap]));
    let rest = Expr::concat(items[gap.map_or(0, |gap| gap + 1)..].iter().cloned());
    let literals = literals::spellings(&rest)?;
    let is_usable =
        |literal: &Literal| !(literal.bytes.is_empty() || (literal.at_start && gap.is_some()));
    (literals.len() <= MAX_PROOFS && literals.iter().all(is_usable)).then(|| {
        (
            cost(&literals, frequencies),
            Sign::Literals(literals, gap.map_or(Place::Anywhere, |_| Place::PastScheme)),
        )
    })
}

/// Of the literals and the counts that every match has, what the fewest lines have.
fn suspicion(expr: &Expr, frequencies: &Frequencies) -> Option<(f32, Sign)> {
    let hint = literals::required(expr, &|literals| cost(literals, frequencies));
    let hint = hint
        .map(|literals| (cost(&literals, frequencies), Sign::Literals(literals, Place::Anywhere)));
    // Counting takes as long as asking about one line in thirty.
    let count =
        Count::required(expr).map(|(share, count)| ((share + 0.03) / LINE, Sign::Count(count)));
    hint.into_iter().chain(count).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Whether both `http://` and `https://` hold a match of the items.
fn is_in_scheme(items: &[Expr]) -> bool {
    let spellings = literals::spellings(&Expr::concat(items.iter().cloned())).unwrap_or_default();
    [&b"http://"[..], b"https://"].iter().all(|scheme| {
        spellings.iter().any(|literal| {
            let place = memchr::memmem::find(scheme, &literal.bytes);
            place.is_some_and(|place| place == 0 || !literal.at_start)
        })
    })
}
