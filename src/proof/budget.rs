//! How many steps proofs may take. Steps are counted, not timed, so results do not depend on the machine's speed.

/// For a whole rule set: some ten seconds.
const TOTAL: u64 = 500_000_000;
/// What each pattern adds to that: enough for the questions about a plain host or prefix.
const EACH_PATTERN: u64 = 2000;

/// How hard to try on one question.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Enough for nearly every real rule, and so little that hard rules cannot starve the others.
    Quick,
    /// For the questions that are left after every rule has had a quick try.
    Thorough,
    /// For a URL that reads better than the one at hand.
    Example,
}

pub(super) struct Budget {
    /// The steps that are left for the present question.
    pub question: u64,
    granted: u64,
    total: u64,
    /// What is kept back for later work.
    reserve: u64,
}

impl Budget {
    pub fn new(patterns: usize) -> Budget {
        Budget {
            question: 0,
            granted: 0,
            total: TOTAL + EACH_PATTERN * patterns as u64,
            reserve: 0,
        }
    }

    /// Pays for the last question, and starts the next.
    pub fn start(&mut self, effort: Effort) {
        self.total -= self.granted - self.question;
        let most = match effort {
            Effort::Quick => 200_000,
            Effort::Thorough => 30_000_000,
            Effort::Example => 1_000_000,
        };
        self.granted = most.min(self.total.saturating_sub(self.reserve));
        self.question = self.granted;
    }

    /// Takes steps from the present question. False if it has too few, and then it has none left.
    pub fn spend(&mut self, steps: usize) -> bool {
        let left = self.question.checked_sub(steps as u64);
        self.question = left.unwrap_or(0);
        left.is_some()
    }

    /// Pays for work that is already done, from the total where the question has too little.
    pub fn charge(&mut self, steps: usize) {
        let beyond = (steps as u64).saturating_sub(self.question);
        self.spend(steps);
        self.total = self.total.saturating_sub(beyond).max(self.granted);
    }

    /// Keeps this percentage of what is left out of reach, until [`Budget::release`].
    pub fn hold_back(&mut self, percent: u64) {
        self.reserve = self.total * percent / 100;
    }

    pub fn release(&mut self) {
        self.reserve = 0;
    }
}
