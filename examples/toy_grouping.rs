//! A grouping of your own: `cargo run --example toy_grouping`.
//!
//! It counts the excluded URLs of a bundled log by their status, on all cores. The built-in ones, such
//! as that of `--hosts`, implement the same trait in `src/scan/aggregates/`.

use std::collections::BTreeMap;
use std::path::Path;

use crawlsieve::extend::{Aggregate, Batch, Fields};
use crawlsieve::{Result, RuleOptions, Rules, ScanOptions, Sieve, Verdict};

#[derive(Default)]
struct ExcludedByStatus(BTreeMap<Option<i32>, u64>);

impl Aggregate for ExcludedByStatus {
    fn fields(&self) -> Fields {
        Fields::BASIC
    }

    fn add(&mut self, batch: &Batch) {
        for record in batch.records() {
            if record.decision().verdict == Verdict::Exclude {
                *self.0.entry(record.status()).or_default() += 1;
            }
        }
    }

    fn merge(&mut self, other: ExcludedByStatus) {
        for (status, urls) in other.0 {
            *self.0.entry(status).or_default() += urls;
        }
    }
}

fn main() -> Result<()> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/news");
    let sieve =
        Sieve::new(Rules::load(corpus.join("regex-urlfilter.txt"), &RuleOptions::default())?);
    let logs = [corpus.join("crawl.log")];
    let (accounts, counts) =
        sieve.aggregate(&logs, &ScanOptions::default(), ExcludedByStatus::default)?;

    assert_eq!((accounts.urls, counts.0.values().sum()), (304, 138_u64));
    for (status, urls) in counts.0 {
        println!(
            "{urls:4} excluded with status {}",
            status.map_or("unknown".to_owned(), |code| code.to_string())
        );
    }
    Ok(())
}
