//! The engine agrees with a loop over the regex crate, on syntax that the two read alike.
#![no_main]

use crawlsieve::{RuleOptions, Rules, Sieve, Tuning};

const TOKENS: [&str; 28] = [
    "://.*",
    "^http://h/calendar/",
    "//",
    "(?i:CALENDAR)",
    "a",
    "b",
    "/",
    "é",
    "calendar",
    r"\.",
    r"\?",
    ".",
    "(?:.*)",
    "(?:[^/]+)",
    "(?:[ab]{2,6})",
    "(?:a|/b)",
    "(?:b?)",
    "(?:(?:a/)*)",
    "^",
    "$",
    "|",
    "^http://h/",
    "(?i:A)",
    "[0-9]",
    "(?:^|/)",
    "(?:.{5})",
    "\n",
    "\n",
];
const PIECES: [&str; 10] = ["a", "b", "/", "é", "calendar", ".", "?", "A", "7", "\nhttp://h/"];

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<u8>, Vec<u8>)| {
    let spell = |codes: &[u8], words: &[&str]| {
        codes.iter().map(|&code| words[usize::from(code) % words.len()]).collect::<String>()
    };
    let (switches, patterns, urls) = (
        input.0,
        spell(&input.1[..input.1.len().min(60)], &TOKENS),
        format!("http://h/{}", spell(&input.2, &PIECES)),
    );
    let oracles: Vec<_> =
        patterns.lines().map(|pattern| regex::Regex::new(pattern).unwrap()).collect();
    let text: String = patterns.lines().map(|pattern| format!("-{pattern}\n")).collect();
    let on = |bit: u8| switches >> bit & 1 == 1;
    let tuning = Tuning {
        lanes: on(0),
        simd: on(1),
        literals: on(2),
        gate: on(3),
        few_keys: if on(4) { 0 } else { 99 },
        cache_bytes: if on(5) { 0 } else { 1 << 18 },
    };
    let sieve = Sieve::tuned(
        Rules::parse("regex-urlfilter.txt", &text, &RuleOptions::default()).unwrap(),
        tuning,
    );
    let expected: Vec<_> = urls
        .lines()
        .map(|url| {
            oracles.iter().position(|oracle| oracle.is_match(url)).map(|index| index as u32 + 1)
        })
        .collect();
    // Often enough for the lanes and the prefilter to take over.
    let urls = urls.lines().cycle().take(expected.len() + 1700).map(str::as_bytes);
    assert!(
        sieve
            .classifier()
            .classify(urls)
            .iter()
            .zip(expected.iter().cycle())
            .all(|(found, rule)| found.unwrap().rule == *rule)
    );
});
