//! The engine against aho-corasick, on rules that are plain literals: `cargo bench --features bench --bench literals`.
//!
//! This is aho-corasick at its best as a prefilter. It only finds the literals in one long text,
//! while the engine also splits and checks the lines, and counts each rule's wins.

#[path = "../corpora/generator.rs"]
mod generator;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use crawlsieve::{AuditOptions, RuleOptions, Rules, ScanOptions, Sieve, Tuning};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use generator::Generator;

const URLS: usize = 2_000_000;

fn literals(criterion: &mut Criterion) {
    let text = Generator::new(1).list(URLS);
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, &text).unwrap();
    let logs = [log.path().to_owned()];
    let audit = AuditOptions { proofs: false, ..AuditOptions::default() };
    let options = ScanOptions { threads: 1, map_files: true, ..ScanOptions::default() };
    let rng = &mut fastrand::Rng::with_seed(1);
    for count in [20, 200, 2000, 50_000] {
        let mut word = || String::from_iter((0..rng.usize(5..12)).map(|_| rng.lowercase()));
        let literals: Vec<_> = (0..count).map(|_| format!("/{}", word())).collect();
        let rules: String = literals.iter().map(|literal| format!("-{literal}\n")).collect();
        let mut group = criterion.benchmark_group(format!("{count} literals"));
        group.throughput(Throughput::Elements(URLS as u64)).sample_size(10);
        for (name, simd) in [("engine", true), ("engine, baseline instructions", false)] {
            let rules = Rules::parse("regex-urlfilter.txt", &rules, &RuleOptions::default());
            let sieve = Sieve::tuned(rules.unwrap(), Tuning { simd, ..Tuning::default() });
            group.bench_function(name, |bencher| {
                bencher.iter(|| sieve.audit(&logs, &audit, &options).unwrap())
            });
        }
        let searcher =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(&literals).unwrap();
        group.bench_function("aho-corasick", |bencher| {
            bencher.iter(|| searcher.find_iter(&text).count())
        });
    }
}

criterion_group!(benches, literals);
criterion_main!(benches);
