//! What rules can ask about a record besides its URL.

use crate::pattern::{Backtracker, Expr};

/// Something that a rule asks about besides the URL.
pub(crate) enum Fact {
    /// Heritrix's hop path matches.
    HopPath(Expr, Backtracker),
    /// Nothing at hand can say.
    Unknowable,
}
