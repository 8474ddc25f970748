//! What rules can ask about a record besides its URL.

use crate::pattern::{Backtracker, Expr};

/// What is known of a URL besides its text. A rule that needs a missing fact gives `unknown`.
///
/// ```
/// let facts = crawlsieve::Facts::default().with_hop_path("LLE");
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Facts<'a> {
    /// How Heritrix came to the URL from a seed, such as `LLE`. For a seed it is empty, or `-`.
    pub hop_path: Option<&'a [u8]>,
}

impl<'a> Facts<'a> {
    /// The same facts with this hop path.
    pub fn with_hop_path(self, hop_path: &'a (impl AsRef<[u8]> + ?Sized)) -> Facts<'a> {
        Facts { hop_path: Some(hop_path.as_ref()) }
    }
}

/// Something that a rule asks about besides the URL.
pub(crate) enum FactTest {
    /// The hop path matches.
    HopPath(Expr, Backtracker),
    /// Nothing at hand can say.
    Unknowable,
}
