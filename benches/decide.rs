//! `Sieve::decide` on one thread and on two: `cargo bench --features bench --bench decide`.
//!
//! It uses generated rules and URLs, unless `RULES` names a rule file and `URLS` a list of URLs.

#[path = "../corpora/generator.rs"]
mod generator;

use std::hint::black_box;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use crawlsieve::{RuleOptions, Rules, Sieve};
use criterion::{Criterion, criterion_group, criterion_main};
use generator::Generator;

/// Too many for the CPU to learn their branches.
const MOST_URLS: usize = 100_000;

fn decide(criterion: &mut Criterion) {
    let options = RuleOptions::default();
    let rules = match std::env::var("RULES") {
        Ok(path) => Rules::load(path, &options),
        Err(_) => {
            Rules::parse("regex-urlfilter.txt", &Generator::new(1).nutch_rules(200), &options)
        }
    };
    let sieve = Sieve::new(rules.unwrap());
    let list = match std::env::var("URLS") {
        Ok(path) => std::fs::read_to_string(path).unwrap(),
        Err(_) => Generator::new(1).list(MOST_URLS),
    };
    let urls: Vec<_> = list.lines().take(MOST_URLS).collect();
    let mut group = criterion.benchmark_group("decide");
    for (name, threads) in [("one thread", 1), ("two threads", 2)] {
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|calls| time(&sieve, &urls, calls, threads))
        });
    }
}

/// How long the threads take to make so many calls between them, once each has its states.
fn time(sieve: &Sieve, urls: &[&str], calls: u64, threads: usize) -> Duration {
    let run = |calls: usize| {
        for url in urls.iter().cycle().take(calls) {
            black_box(sieve.decide(url));
        }
    };
    let ready = Barrier::new(threads);
    let work = || {
        run(urls.len());
        ready.wait();
        let start = Instant::now();
        run((calls as usize).div_ceil(threads));
        start.elapsed()
    };
    std::thread::scope(|scope| {
        let handles: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        handles.into_iter().map(|handle| handle.join().unwrap()).max().unwrap()
    })
}

criterion_group!(benches, decide);
criterion_main!(benches);
