//! The seam for a count or a grouping.

use super::batch::Batch;
use crate::input::Fields;

/// Something that is counted over all records of a scan.
///
/// Each thread fills one of its own, and those are merged at the end. Which thread gets which batch is
/// a matter of chance, so the result must not depend on the order of batches or of merges.
pub trait Aggregate: Send {
    /// The fields that it reads besides the URL.
    fn fields(&self) -> Fields {
        Fields::NONE
    }

    /// Counts some records.
    fn add(&mut self, batch: &Batch);

    /// Adds what another has counted.
    fn merge(&mut self, other: Self);
}

/// Two aggregates are filled in one pass over the logs.
impl<A: Aggregate, B: Aggregate> Aggregate for (A, B) {
    fn fields(&self) -> Fields {
        self.0.fields().union(self.1.fields())
    }

    fn add(&mut self, batch: &Batch) {
        self.0.add(batch);
        self.1.add(batch);
    }

    fn merge(&mut self, other: (A, B)) {
        self.0.merge(other.0);
        self.1.merge(other.1);
    }
}

/// What a thread hands its batches to: an aggregate, or something that writes output in the logs' order.
pub(crate) trait Consumer: Send {
    fn wanted(&self) -> Fields;

    fn take(&mut self, batch: &Batch, out: &mut Vec<u8>);

    /// Takes a line that names columns.
    fn header(&mut self, _line: &[u8], _out: &mut Vec<u8>) {}
}

impl<A: Aggregate> Consumer for A {
    fn wanted(&self) -> Fields {
        self.fields()
    }

    fn take(&mut self, batch: &Batch, _out: &mut Vec<u8>) {
        self.add(batch);
    }
}
