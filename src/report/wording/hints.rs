//! How a rule just misses a URL, in words.

use std::fmt::{self, Display, Formatter};

use crate::jobs::NearMiss;

impl Display for NearMiss {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            NearMiss::WithoutQuery => {
                f.write_str("would match without the query: its pattern ends where the `?` begins")
            }
            NearMiss::InLowerCase => f.write_str("would match if the URL were in lower case"),
            NearMiss::InOtherCase => f.write_str("would match but for letter case"),
            NearMiss::WithFinalSlash => f.write_str("would match with a `/` at the end"),
            NearMiss::WithScheme(scheme) => {
                write!(f, "would match the same address with {scheme}//")
            }
            NearMiss::WithWww => f.write_str("would match with `www.` before the host"),
            NearMiss::WithoutWww => f.write_str("would match without the `www.`"),
            NearMiss::WithoutAnchor => {
                f.write_str("would match without its `$`, which says that the URL ends there")
            }
            NearMiss::AsSearch => f.write_str(
                "matches a part of this URL, but must match all of it: put `.*` where the rest may stand",
            ),
            NearMiss::FolderAlone(folder) => {
                write!(f, "matches {folder} itself, but nothing below it: it lacks `/*`")
            }
        }
    }
}
