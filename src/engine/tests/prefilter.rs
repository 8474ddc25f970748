//! Holds the prefilter's search for literals to aho-corasick's.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use fastrand::Rng;

use super::{Tuning, levels, matcher, pattern, search_counting};
use crate::pattern::Expr;

#[test]
fn it_finds_the_literals_that_aho_corasick_finds() {
    for (seed, count) in [1, 10, 100, 3000].into_iter().enumerate() {
        let rng = &mut Rng::with_seed(seed as u64);
        let mut word = |len| String::from_iter((0..rng.usize(len)).map(|_| rng.alphanumeric()));
        let literals =
            Vec::from_iter(BTreeSet::from_iter((0..count).map(|_| word(3..40).to_lowercase())));
        let mut lines = Vec::new();
        for index in 0..4000 {
            let literal = &literals[index % literals.len()];
            // Whole, in capitals, cut short, or missing.
            let middle =
                [literal, &literal.to_uppercase(), &literal[1..], ""][index % 7 % 4].to_owned();
            lines.push(format!("http://h/{}{middle}{}\n", word(0..150), word(0..9)));
        }
        let oracle = AhoCorasick::builder().ascii_case_insensitive(true).build(&literals).unwrap();
        let expected = lines.iter().map(|line| {
            let found = oracle.find_overlapping_iter(line).map(|found| found.pattern().as_usize());
            Some(Vec::from_iter(BTreeSet::from_iter(found)))
        });
        let expected: Vec<_> = expected.collect();
        let patterns: Vec<_> =
            literals.iter().map(|literal| pattern(&Expr::any_case(literal), false)).collect();
        for level in levels() {
            let (found, work) =
                search_counting(&matcher(&patterns, Tuning::default(), level), &lines.concat());
            assert!(found == expected, "{count} literals, {level:?}");
            assert!(
                work.prefilter > 3900 && work.dfa < 100,
                "{count} literals, {level:?}: {work:?}"
            );
        }
    }
}
