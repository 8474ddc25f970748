//! Decides what of each pattern goes into the shared DFA.
//!
//! Every `a.*b` doubles a DFA's states. A pattern without such a gap goes in whole, as one *atom*.
//! Of the others only the rarest pieces go in, and a URL that has them all is then confirmed.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::glob::Glob;
use super::literals;
use super::rarity::{bits, share};
use crate::pattern::{Bound, Expr, Pattern, PatternId, View, regex, url_syntax};

pub(super) type AtomId = u32;

/// The atom that every URL holds, and no other line.
pub(super) const URL: AtomId = 0;
/// The atom of a URL that some view rewrites.
pub(super) const REWRITTEN: AtomId = 1;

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
}

impl Plan {
    /// The plan and its atoms. Without `literals`, every pattern goes in as whole as it can.
    pub fn new<'p>(
        patterns: impl Iterator<Item = (PatternId, &'p Pattern)>,
        views: &[Option<&View>],
        literals: bool,
    ) -> (Plan, Vec<Expr>) {
        let rewritten = Expr::alt(views.iter().flatten().map(|view| regex::fragment(view.changes)));
        let mut atoms = IndexSet::<Expr, FixedState>::from_iter([url_syntax(), rewritten]);
        let mut needs = HashMap::<AtomId, Vec<Need>>::default();
        let mut wild = 0;
        for (pattern, Pattern { expr, .. }) in patterns {
            let over = expr.approximated(Bound::Over);
            let pieces = if literals { stand_ins(&over, &mut wild) } else { None };
            let both_ends = pieces.as_ref().is_some_and(|pieces| pieces.len() == 2)
                && Glob::of(expr).is_some_and(|glob| glob.is_settled_by_its_ends());
            let exact = both_ends || (pieces.is_none() && expr.is_regular());
            let mut ids = pieces.unwrap_or_else(|| vec![over]).into_iter().map(|atom| {
                let always = atom == Expr::any() || matches_at_start(&atom);
                if always { URL } else { atoms.insert_full(atom).0 as AtomId }
            });
            let (first, also) = (ids.next().unwrap_or(URL), ids.next().unwrap_or(URL));
            needs.entry(first).or_default().push(Need { pattern, also, exact });
        }
        (Plan { needs }, atoms.into_iter().collect())
    }

    /// Literals of which a URL holds one if it is a candidate for any pattern that not all URLs are.
    pub fn literals(&self, atoms: &[Expr]) -> Option<Vec<String>> {
        let filed = (0..).zip(atoms).filter(|(id, _)| *id != URL && self.needs.contains_key(id));
        let is_plain =
            self.needs.get(&URL).is_none_or(|needs| needs.iter().all(|need| need.also == URL));
        Some(
            filed
                .map(|(_, atom)| literals::required(atom))
                .collect::<Option<Vec<_>>>()
                .filter(|_| is_plain)?
                .concat(),
        )
    }

    /// The patterns whose needs a sorted set of atoms meets.
    pub fn candidates<'a>(&'a self, atoms: &'a [AtomId]) -> impl Iterator<Item = &'a Need> {
        let filed = atoms.iter().filter_map(|atom| self.needs.get(atom)).flatten();
        filed.filter(|need| atoms.binary_search(&need.also).is_ok())
    }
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
