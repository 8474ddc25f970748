//! Compiling and scanning, on generated rules and URLs: `cargo bench --features bench --bench engine`.

#[path = "../corpora/generator.rs"]
mod generator;

use crawlsieve::{AuditOptions, RuleOptions, Rules, ScanOptions, Sieve};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use generator::Generator;

const URLS: usize = 2_000_000;

fn workloads() -> impl Iterator<Item = (String, String)> {
    [10, 200, 10_000].into_iter().flat_map(|count| {
        let mut generator = Generator::new(1);
        [
            (format!("nutch-{count}.txt"), generator.nutch_rules(count)),
            (format!("sharepoint-{count}.csv"), generator.sharepoint_rules(count)),
        ]
    })
}

fn sieve(name: &str, text: &str) -> Sieve {
    Sieve::new(Rules::parse(name, text, &RuleOptions::default()).unwrap())
}

fn compile(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    for (name, text) in workloads() {
        group.bench_function(&name, |bencher| bencher.iter(|| sieve(&name, &text)));
    }
}

/// Each scan starts without states, as a run of the program does.
fn scan(criterion: &mut Criterion) {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, Generator::new(1).list(URLS)).unwrap();
    let (logs, audit) =
        ([log.path().to_owned()], AuditOptions { proofs: false, ..AuditOptions::default() });
    let options = ScanOptions { threads: 1, map_files: true, ..ScanOptions::default() };
    let mut group = criterion.benchmark_group("scan");
    group.throughput(Throughput::Elements(URLS as u64)).sample_size(10);
    for (name, text) in workloads() {
        let sieve = sieve(&name, &text);
        group.bench_function(&name, |bencher| {
            bencher.iter(|| sieve.audit(&logs, &audit, &options).unwrap())
        });
    }
}

criterion_group!(benches, compile, scan);
criterion_main!(benches);
