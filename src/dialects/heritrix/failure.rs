//! The two ways in which a value of a job cannot be had.

use crate::error::Error;

/// Why a rule cannot be evaluated.
pub(super) struct Unevaluable(pub String);

pub(super) enum Failure {
    /// The rule is unknown, and the job is still read.
    Unevaluable(Unevaluable),
    /// The job is refused.
    Fault(Error),
}

impl From<Unevaluable> for Failure {
    fn from(why: Unevaluable) -> Failure {
        Failure::Unevaluable(why)
    }
}

pub(super) type Evaluated<T> = std::result::Result<T, Failure>;
