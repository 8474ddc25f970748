//! The two ways in which a value of a job cannot be had.

use crate::dialects::gap::Gap;
use crate::error::Error;

pub(super) enum Failure {
    /// The rule is unknown, and the job is still read.
    Gap(Gap),
    /// The job is refused.
    Fault(Error),
}

impl From<Gap> for Failure {
    fn from(gap: Gap) -> Failure {
        Failure::Gap(gap)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Fault(error)
    }
}

pub(super) type Evaluated<T> = std::result::Result<T, Failure>;
