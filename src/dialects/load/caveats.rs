//! What a loader knows of its rules that their clauses do not show, and that proofs must respect.

use std::ops::Range;

use foldhash::HashMap;

use crate::policy::RuleId;

#[derive(Clone, Default)]
pub(crate) struct Caveats {
    pub blocks: Vec<Block>,
    /// Runs of rules whose every line must stay, each run with the reason.
    pub kept: Vec<(Range<RuleId>, &'static str)>,
    /// Why the rules without a clause have none, where the loader knows.
    pub never_applied: HashMap<RuleId, String>,
    pub unstated: Unstated,
    /// What the rules rest on but could not be read, such as a missing import.
    pub unread: Vec<String>,
}

impl Caveats {
    /// The runs of rules whose deletion alone does more than take their clauses away, in order.
    pub fn entangled(&self) -> Vec<Range<RuleId>> {
        let lone = self
            .blocks
            .iter()
            .filter(|block| block.rules.len() == 1)
            .map(|block| block.rules[0]..block.rules[0] + 1);
        let mut runs = Vec::from_iter(self.kept.iter().map(|(run, _)| run.clone()).chain(lone));
        runs.sort_by_key(|run| run.start);
        runs.dedup_by(|next, run| {
            let joins = next.start <= run.end;
            if joins {
                run.end = run.end.max(next.end);
            }
            joins
        });
        runs
    }
}

/// Whether a rule is in one of some runs, which are in order and apart.
pub(crate) fn is_among(runs: &[Range<RuleId>], id: RuleId) -> bool {
    runs.get(runs.partition_point(|run| run.end <= id)).is_some_and(|run| run.contains(&id))
}

/// Rules of which one must stay, since the file means something else with none of them.
#[derive(Clone)]
pub(crate) struct Block {
    pub rules: Vec<RuleId>,
    pub reason: &'static str,
}

/// The columns that an export lacks, and whose values are therefore assumed.
#[derive(Clone, Default)]
pub(crate) struct Unstated {
    /// Those that decide which URLs a rule matches.
    pub matching: Vec<String>,
    /// Those that tell one include's outcome from another's.
    pub outcome: Vec<String>,
}
