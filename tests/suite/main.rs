//! Tests through the public API and the command line. One program links faster than many.

mod change;
mod cli;
mod common;
mod crawlers;
mod docs;
mod flavors;
mod heritrix;
mod lints;
mod logs;
mod plan;
mod proofs;
mod reports;
mod saved_runs;
mod scan;
mod sharepoint;
mod site_search;
