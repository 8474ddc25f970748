//! Decides what of each pattern goes into the shared DFA.
//!
//! Every `a.*b` doubles a DFA's states. A pattern without such a gap goes in whole, as one *atom*.
//! Of the others only the rarest pieces go in, and a URL that has them all is then confirmed.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::Tuning;
use super::confirm::{Echo, Glob};
use super::prefixes::PrefixTable;
use super::literals::{self, Literal};
use super::rarity::{bits, share};
use crate::pattern::{Bound, Expr, Pattern, PatternId, View, regex, url_syntax};

pub(super) type AtomId = u32;

/// The atom that every URL holds, and no other line.
pub(super) const URL: AtomId = 0;
/// The atom of a URL that some view rewrites.
pub(super) const REWRITTEN: AtomId = 1;
/// In place of an atom: only the DFA can tell what the line holds.
pub(super) const ASK: AtomId = AtomId::MAX;

/// An atom in a line of a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub line: u32,
    pub atom: AtomId,
}

/// What the gate may report of an atom, from the laxest to the strictest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Watch {
    /// The atom, even on a suspicion: its patterns have a quick test of their own.
    Loosely,
    /// The atom, if it is sure.
    Exactly,
    /// Only [`ASK`], so that the DFA looks for the atoms that go with it.
    Ask,
}

/// A gap costs few states while what precedes it is this common, since all URLs enter it together.
const COMMON_BITS: f32 = 5.5;
/// A piece at least this rare keeps most URLs from confirmation.
const RARE_BITS: f32 = 10.0;
/// How many patterns with gaps but no rare piece may go in whole. Each multiplies the states.
const MAX_WILD: usize = 4;

/// What it takes for a pattern to match, besides the atom that it is filed under.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub pattern: PatternId,
    pub also: AtomId,
    /// Whether the atoms prove the match, with no confirmation.
    pub exact: bool,
}

pub(super) struct Plan {
    needs: HashMap<AtomId, Vec<Need>>,
    /// The atoms that the DFA looks for.
    pub walked: Vec<(AtomId, Expr)>,
    /// Those of them that the gate must look for. A line without them is no pattern's candidate.
    pub watched: HashMap<AtomId, Watch>,
    pub prefixes: Option<PrefixTable>,
}

impl Plan {
    pub fn new<'p>(
        patterns: impl Iterator<Item = (PatternId, &'p Pattern)>,
        views: &[&View],
        tuning: Tuning,
    ) -> Plan {
        let rewritten = Expr::alt(views.iter().map(|view| regex::fragment(view.changes)));
        let mut atoms = IndexSet::<Expr, FixedState>::from_iter([url_syntax(), rewritten]);
        let (mut filed, mut wild) = (Vec::new(), 0);
        for (pattern, Pattern { expr, .. }) in patterns {
            let over = expr.approximated(Bound::Over);
            let pieces = if tuning.literals { stand_ins(&over, &mut wild) } else { None };
            let both_ends = pieces.as_ref().is_some_and(|pieces| pieces.len() == 2)
                && Glob::of(expr).is_some_and(|glob| glob.is_settled_by_its_ends());
            let exact = both_ends || (pieces.is_none() && expr.is_regular());
            let mut ids = pieces.unwrap_or_else(|| vec![over]).into_iter().map(|atom| {
                let always = atom == Expr::any() || matches_at_start(&atom);
                if always { URL } else { atoms.insert_full(atom).0 as AtomId }
            });
            let (first, also) = (ids.next().unwrap_or(URL), ids.next().unwrap_or(URL));
            let watch = if Echo::of(expr).is_some() { Watch::Loosely } else { Watch::Exactly };
            filed.push((first, Need { pattern, also, exact }, watch));
        }

        let (prefixes, is_prefix) = prefix_table(&atoms, tuning);
        let mut plan = Plan { needs: HashMap::default(), walked: Vec::new(), watched: HashMap::default(), prefixes };
        for (first, need, watch) in filed {
            let is_walked = |atom: AtomId| atom != URL && !is_prefix[atom as usize];
            let watch = if is_walked(first) && is_walked(need.also) { Watch::Ask } else { watch };
            if let Some(atom) = [first, need.also].into_iter().find(|&atom| is_walked(atom)) {
                let known = plan.watched.entry(atom).or_insert(watch);
                *known = watch.max(*known);
            }
            plan.needs.entry(first).or_default().push(need);
        }
        plan.walked.extend((0..).zip(atoms).filter(|(id, _)| !is_prefix[*id as usize]));
        plan
    }

    /// The patterns whose needs a sorted set of atoms meets.
    pub fn candidates<'a>(&'a self, atoms: &'a [AtomId]) -> impl Iterator<Item = &'a Need> {
        let filed = atoms.iter().filter_map(|atom| self.needs.get(atom)).flatten();
        filed.filter(|need| atoms.binary_search(&need.also).is_ok())
    }
}

/// The table of the atoms that are literals at the start of a URL, and which atoms it has.
fn prefix_table(atoms: &IndexSet<Expr, FixedState>, tuning: Tuning) -> (Option<PrefixTable>, Vec<bool>) {
    let is_anchored = |atom: &Expr| atom.items().first() == Some(&Expr::Start);
    // One that ends within the host costs each line a look-up of its own.
    let takes_all = atoms.iter().filter(|atom| is_anchored(atom)).count() > tuning.few_keys.saturating_mul(5);
    let fits = |literal: &Literal| {
        let has_host = memchr::memchr_iter(b'/', &literal.bytes).count() > 2;
        has_host || (takes_all && !literal.bytes.is_empty())
    };
    let mut is_prefix = vec![false; atoms.len()];
    let anchored = (0..).zip(atoms).filter(|&(id, atom)| id > REWRITTEN && tuning.literals && is_anchored(atom));
    let literals = anchored.flat_map(|(id, atom)| {
        let spellings = literals::spellings(atom).filter(|all| all.iter().all(fits));
        is_prefix[id as usize] = spellings.is_some();
        spellings.into_iter().flatten().map(move |literal| (id, literal))
    });
    (PrefixTable::new(literals), is_prefix)
}

/// Up to two pieces that every match holds, the rarest first; `None` to take the pattern whole.
fn stand_ins(expr: &Expr, wild: &mut usize) -> Option<Vec<Expr>> {
    let items = expr.items();
    let last_gap = items.iter().rposition(has_gap)?;
    let explosive = expr.has(is_long_count);
    let gaps_are_entered_together = match expr {
        Expr::Alt(branches) => branches.iter().all(|b| stand_ins(b, &mut { MAX_WILD }).is_none()),
        _ => {
            bits(&items[..last_gap]) <= COMMON_BITS
                && bits(&items[last_gap..=last_gap]) <= COMMON_BITS
        }
    };
    if gaps_are_entered_together && !explosive {
        return None;
    }
    let mut pieces = pieces(expr);
    if pieces.first().is_none_or(|(bits, _)| *bits < RARE_BITS) && !explosive && *wild < MAX_WILD {
        *wild += 1;
        return None;
    }
    pieces.truncate(2);
    let least = [COMMON_BITS, RARE_BITS];
    Some(
        pieces
            .into_iter()
            .zip(least)
            .filter(|(piece, least)| piece.0 >= *least)
            .map(|((_, e), _)| e)
            .collect(),
    )
}

/// Expressions without gaps, each found in every match, with their rarity; the rarest first.
fn pieces(expr: &Expr) -> Vec<(f32, Expr)> {
    let rarest =
        |expr: &Expr| pieces(expr).into_iter().next().map_or(Expr::empty(), |piece| piece.1);
    let runs = expr.items().split(has_gap).map(|run| Expr::concat(run.iter().cloned()));
    let inner = expr.items().iter().filter(|item| has_gap(item)).filter_map(|item| match item {
        Expr::Alt(branches) => Some(Expr::alt(branches.iter().map(rarest))),
        Expr::Repeat { body, min: 1.., .. } => Some(rarest(body)),
        _ => None,
    });
    let mut found: Vec<_> = runs.chain(inner).map(|piece| (bits(piece.items()), piece)).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.dedup_by(|a, b| a.1 == b.1);
    found
}

/// Whether the expression can stay undecided over a long stretch of ordinary text.
fn has_gap(expr: &Expr) -> bool {
    is_long_count(expr)
        || matches!(expr, Expr::Repeat { body, max: None, .. } if body.has(is_wide))
        || expr.children().iter().any(has_gap)
}

/// A count such as `.{40}`, which needs a state for every place that it could have started.
fn is_long_count(expr: &Expr) -> bool {
    matches!(expr, Expr::Repeat { body, min, max, .. } if max.unwrap_or(*min) > 4 && body.has(is_wide))
}

fn is_wide(expr: &Expr) -> bool {
    matches!(expr, Expr::Class(class) | Expr::Byte(class) if share(class) > 0.3)
}

fn matches_at_start(expr: &Expr) -> bool {
    match expr {
        Expr::Start | Expr::Repeat { min: 0, .. } => true,
        Expr::Alt(branches) => branches.iter().any(matches_at_start),
        Expr::Concat(_) | Expr::Repeat { .. } => expr.children().iter().all(matches_at_start),
        _ => false,
    }
}
