//! What a plain line must show if it has an atom.

use crate::engine::literals::{self, Literal};
use crate::pattern::Expr;

/// An atom with more spellings is left to the DFA, behind fewer literals.
const MAX_PROOFS: usize = 24;
/// Literals this rare are always good enough.
const RARE_BITS: f32 = 14.0;
/// What is worth counting, and by how many bits each further one makes a path rarer.
const COUNTED: [(&str, f32); 10] = [
    ("//", 6.0),
    ("/", 0.6),
    (".", 1.8),
    ("-", 0.4),
    ("_", 1.5),
    ("?", 4.0),
    ("&", 2.0),
    ("=", 1.8),
    (";", 4.0),
    ("%", 1.5),
];

pub(super) enum Sign {
    /// The line has the atom if, and only if, it has one of the literals.
    /// With `past_scheme`, one that touches the scheme proves nothing.
    Proof { literals: Vec<Literal>, past_scheme: bool },
    /// The line has one of the literals.
    Hint(Vec<Literal>),
    /// The path holds the text so often.
    Count { text: &'static str, least: u32 },
}

impl Sign {
    /// A proof, if the atom has one.
    pub fn proof(atom: &Expr) -> Option<Sign> {
        let items = atom.items();
        let gap = items.iter().position(Expr::is_any_run).filter(|&gap| is_in_scheme(&items[..gap]));
        let rest = Expr::concat(items[gap.map_or(0, |gap| gap + 1)..].iter().cloned());
        let literals = literals::spellings(&rest)?;
        let is_usable = |literal: &Literal| {
            !literal.bytes.is_empty() && !(literal.at_start && gap.is_some())
        };
        (literals.len() <= MAX_PROOFS && literals.iter().all(is_usable))
            .then_some(Sign::Proof { literals, past_scheme: gap.is_some() })
    }

    /// The hint or the count that the fewest lines have; `None` if any line can have the atom.
    pub fn suspicion(atom: &Expr) -> Option<Sign> {
        let hint = literals::required(atom);
        let hint_bits = hint.as_deref().map_or(0.0, literals::bits);
        // A literal has some 64 places to stand in.
        match best_count(atom) {
            Some((bits, count)) if hint_bits < RARE_BITS && bits > hint_bits - 6.0 => Some(count),
            _ => hint.map(Sign::Hint),
        }
    }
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

fn best_count(atom: &Expr) -> Option<(f32, Sign)> {
    let mut skeleton = String::new();
    add_skeleton(atom, &mut skeleton);
    // A plain line has two slashes before its path, and those stand side by side.
    let mut slashes = skeleton.match_indices('/').map(|(at, _)| at);
    let (first, second) = (slashes.next()?, slashes.next()?);
    let are_apart = skeleton[first + 1..second].contains(|c| c != MAYBE_TEXT);
    let path = &skeleton[if are_apart { second } else { slashes.next()? }..];
    let counts = COUNTED.iter().map(|&(text, bits)| {
        let least = path.matches(text).count() as u32;
        (bits * least as f32, Sign::Count { text, least })
    });
    counts.filter(|(bits, _)| *bits >= 2.0).max_by(|a, b| a.0.total_cmp(&b.0))
}

const SOME_TEXT: char = '\0';
const MAYBE_TEXT: char = '\u{1}';

/// The texts that every match holds in this order, with a mark where something else stands.
fn add_skeleton(expr: &Expr, skeleton: &mut String) {
    match expr {
        Expr::Text { text, .. } => skeleton.push_str(text),
        Expr::Concat(items) => items.iter().for_each(|item| add_skeleton(item, skeleton)),
        Expr::Repeat { body, min, .. } => {
            (0..*min).for_each(|_| add_skeleton(body, skeleton));
            skeleton.push(MAYBE_TEXT);
        }
        _ => skeleton.push(if expr.width().0 > 0 { SOME_TEXT } else { MAYBE_TEXT }),
    }
}
