//! The sentences for what the jobs find. The jobs give data, and each type gets its `Display` here.

mod assumptions;
mod conclusions;
mod decisions;
mod gaps;
mod gates;
mod hints;
mod repairs;
mod traps;
