//! How many lines each stage saw. Answers are the same on every path, so only these show which ran.

use serde::Serialize;

/// The work that each stage of the engine has done.
///
/// The counts steer nothing. They can differ with the number of threads, unlike any answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counters {
    /// The lines that were matched.
    pub lines: u64,
    /// The lines that were matched again after trimming, decoding or normalising.
    pub respelt: u64,
    /// The lines that the prefilter searched.
    pub prefilter: u64,
    /// The times that it was fitted again, as the log had changed.
    pub refits: u64,
    /// The lines that a small DFA read for the patterns of which it sees no sign.
    pub residual: u64,
    /// The lines that the DFA read.
    pub dfa: u64,
    /// Those of them that it read side by side with others.
    pub lanes: u64,
    /// The lines that were looked up in the table of prefixes.
    pub prefix_lookups: u64,
    /// The lines that were looked up in the table of hosts.
    pub host_lookups: u64,
    /// The times that one pattern was verified on one line.
    pub verifications: u64,
}

impl std::ops::AddAssign for Counters {
    fn add_assign(&mut self, other: Counters) {
        self.lines += other.lines;
        self.respelt += other.respelt;
        self.prefilter += other.prefilter;
        self.refits += other.refits;
        self.residual += other.residual;
        self.dfa += other.dfa;
        self.lanes += other.lanes;
        self.prefix_lookups += other.prefix_lookups;
        self.host_lookups += other.host_lookups;
        self.verifications += other.verifications;
    }
}
