//! Tests that are anchored at the start of a URL, and are settled by look-up when there are many.
//!
//! A DFA for a million hosts has tens of millions of states, and misses the CPU's cache at every byte.
//! For `http://www.a.org/x`, a table needs three look-ups: `www.a.org`, `a.org` and `org`.

mod hosts;
mod prefixes;
mod records;

pub(super) use self::hosts::{HostScratch, HostTable};
pub(super) use self::prefixes::{PrefixScratch, PrefixTable};
