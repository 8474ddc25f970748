//! Decides what of each pattern goes into the shared DFA.
//!
//! Every `a.*b` doubles a DFA's states. A pattern without such a gap goes in whole, as one *atom*.
//! Of the others only the rarest pieces go in, and a URL that has them all is then confirmed.

use std::collections::BTreeMap;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::Tuning;
use super::confirm::Glob;
use super::literals::{self, Literal};
use super::prefixes::PrefixTable;
use super::rarity::{bits, share};
use crate::pattern::{Bound, Expr, Pattern, PatternId, View, regex, url_syntax};

pub(super) type AtomId = u32;

/// The atom that every URL holds, and no other line.
pub(super) const URL: AtomId = 0;
/// The atom of a URL that some view rewrites.
pub(super) const REWRITTEN: AtomId = 1;
/// With a pattern added, in place of an atom: the pattern is to be confirmed.
pub(super) const SUSPECTED: AtomId = 1 << 30;
/// In place of an atom: only the DFA can tell what the line holds.
pub(super) const ASK: AtomId = AtomId::MAX;

/// An atom in a line of a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub line: u32,
    pub atom: AtomId,
}

/// Patterns whose candidates the gate must not miss.
pub(super) struct Watch<'p> {
    /// The one or two atoms that they need, prefixes aside.
    pub atoms: Vec<(AtomId, &'p Expr)>,
    pub needs: Vec<Need>,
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

impl Need {
    pub fn is_pair(&self) -> bool {
        self.also != URL
    }
}

pub(super) struct Plan {
    needs: HashMap<AtomId, Vec<Need>>,
    /// The atoms that matter only beside a prefix, and those prefixes in order.
    followers: HashMap<AtomId, Vec<AtomId>>,
    /// The atoms that the DFA looks for, in order. The others are prefixes.
    pub walked: Vec<(AtomId, Expr)>,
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
        let (mut unfiled, mut wild) = (Vec::new(), 0);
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
            unfiled.push((first, Need { pattern, also, exact }));
        }
        // A pattern is filed under the atom that fewer patterns share, to keep the lists short.
        let mut sharers = vec![0; atoms.len()];
        unfiled
            .iter()
            .flat_map(|(first, need)| [*first, need.also])
            .for_each(|atom| sharers[atom as usize] += 1);
        sharers[URL as usize] = usize::MAX;
        let mut needs = HashMap::<AtomId, Vec<Need>>::default();
        for (mut first, mut need) in unfiled {
            if sharers[need.also as usize] < sharers[first as usize] {
                std::mem::swap(&mut first, &mut need.also);
            }
            needs.entry(first).or_insert_with(|| Vec::with_capacity(1)).push(need);
        }
        let (prefixes, is_prefix) = prefix_table(&atoms, tuning);
        let walked = (0..).zip(atoms).filter(|(id, _)| !is_prefix[*id as usize]).collect();
        Plan { followers: followers(&needs, &is_prefix), needs, walked, prefixes }
    }

    /// Every pattern that needs an atom besides prefixes. Those that need one come first.
    pub fn watches(&self) -> impl Iterator<Item = Watch<'_>> {
        let walked = |atom: AtomId| {
            let place = self.walked.binary_search_by_key(&atom, |(id, _)| *id).ok();
            place.filter(|_| atom != URL)
        };
        let mut groups = BTreeMap::<_, Vec<Need>>::new();
        for (first, need) in self
            .needs
            .iter()
            .flat_map(|(&first, needs)| needs.iter().map(move |need| (first, need)))
        {
            let places = Vec::from_iter([first, need.also].into_iter().filter_map(walked));
            groups.entry((places.len(), places)).or_default().push(*need);
        }
        groups.into_iter().filter(|((count, _), _)| *count > 0).map(|((_, places), needs)| Watch {
            atoms: places
                .iter()
                .map(|&place| (self.walked[place].0, &self.walked[place].1))
                .collect(),
            needs,
        })
    }

    /// Whether an atom can matter in a line that has these atoms, with all its prefixes among them.
    pub fn matters(&self, atom: AtomId, known: &[AtomId]) -> bool {
        self.followers
            .get(&atom)
            .is_none_or(|prefixes| known.iter().any(|atom| prefixes.binary_search(atom).is_ok()))
    }

    /// The patterns whose needs a sorted set of atoms meets.
    pub fn candidates<'a>(&'a self, atoms: &'a [AtomId]) -> impl Iterator<Item = Need> {
        let filed = atoms.iter().filter_map(|atom| self.needs.get(atom)).flatten();
        let suspects = atoms.iter().filter_map(|atom| atom.checked_sub(SUSPECTED));
        let met = filed.filter(|need| atoms.binary_search(&need.also).is_ok()).copied();
        met.chain(suspects.map(|pattern| Need { pattern, also: URL, exact: false }))
    }
}

fn followers(
    needs: &HashMap<AtomId, Vec<Need>>,
    is_prefix: &[bool],
) -> HashMap<AtomId, Vec<AtomId>> {
    let mut partners = HashMap::<AtomId, Vec<AtomId>>::default();
    for (&first, need) in
        needs.iter().flat_map(|(first, needs)| needs.iter().map(move |need| (first, need)))
    {
        for (atom, partner) in [(first, need.also), (need.also, first)] {
            if atom > REWRITTEN && !is_prefix[atom as usize] {
                partners.entry(atom).or_default().push(partner);
            }
        }
    }
    partners.retain(|_, partners| {
        partners.sort_unstable();
        partners.iter().all(|&partner| is_prefix[partner as usize])
    });
    partners
}

/// The table of the atoms that are literals at the start of a URL, and which atoms it has.
fn prefix_table(
    atoms: &IndexSet<Expr, FixedState>,
    tuning: Tuning,
) -> (Option<PrefixTable>, Vec<bool>) {
    let is_anchored = |atom: &Expr| atom.items().first() == Some(&Expr::Start);
    let count = atoms.iter().filter(|atom| is_anchored(atom)).count();
    // One that ends within the host costs each line a look-up of its own.
    let takes_all = count > tuning.few_keys.saturating_mul(5);
    let fits = |literal: &Literal| {
        let has_host = memchr::memchr_iter(b'/', &literal.bytes).count() > 2;
        has_host || (takes_all && !literal.bytes.is_empty())
    };
    let mut is_prefix = vec![false; atoms.len()];
    let anchored = (0..)
        .zip(atoms)
        .filter(|&(id, atom)| id > REWRITTEN && count > tuning.few_keys && is_anchored(atom));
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
