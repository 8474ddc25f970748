//! Holds every path through the engine to an oracle that tries one pattern at a time.

use fastrand::Rng;
use proptest::prelude::*;

use super::{Counters, Searcher, Spaces, Tuning, java, levels, matcher, members, pattern, search};
use crate::pattern::{Answer, Backtracker, Expr, Host};
use crate::url::{self, Normalizer};

const PIECES: [&str; 14] =
    ["a", "b", "ab", "/", "/", ".", "?", "=", "X", "1", "é", "/img/", "calendar", ".pdf"];

fn pick<'t>(rng: &mut Rng, choices: &[&'t str]) -> &'t str {
    choices[rng.usize(..choices.len())]
}

fn regex_text(rng: &mut Rng, depth: u32) -> String {
    let item = |rng: &mut Rng| match rng.u8(..if depth == 0 { 12 } else { 16 }) {
        0..6 => regex_syntax::escape(pick(rng, &PIECES)),
        6..9 => {
            pick(rng, &[".*", ".+", "[^/]+", "[^/]*", ".", r"\d+", "[ab]{2,3}", ".{5}", r"\w+"])
                .to_owned()
        }
        9 => pick(rng, &["^", "$", r"\b", "(?i)", "(?:^|/)", "(?:/|$)"]).to_owned(),
        10 | 11 => pick(rng, &["[?&]", "[^a]", "[é/]", "[a-z]"]).to_owned(),
        12 | 13 => format!("(?:{}|{})", regex_text(rng, depth - 1), regex_text(rng, depth - 1)),
        14 => format!("(?:{}){}", regex_text(rng, depth - 1), pick(rng, &["?", "*", "+", "{2}"])),
        _ => format!("({}{})", pick(rng, &["?=", "?!", "?>"]), regex_text(rng, depth - 1)),
    };
    (0..rng.usize(1..4)).map(|_| item(rng)).collect()
}

fn random_expr(rng: &mut Rng) -> Expr {
    const LOOPS: [&str; 5] =
        [r"(/[^/]+)/[^/]+\1/", r"/(.*?/)\1{2}", r"/([^/]+)/\1/", r"(/.+?)/.*?\1/", r"(a|b).*\1$"];
    let text = match rng.u8(..12) {
        0 => {
            return Expr::Host(Host {
                name: pick(
                    rng,
                    &[
                        "a.org",
                        "org",
                        "b.a.org",
                        "a.org.",
                        "a-label-that-is-long-enough-for-three-pieces-of-a-hash.a.org",
                    ],
                )
                .into(),
                subdomains: rng.bool(),
                fold: rng.bool(),
                final_dot: rng.bool(),
            });
        }
        1 => pick(rng, &LOOPS).to_owned(),
        2 | 3 => format!(
            r"{}^http://a\.org/.*{}{}",
            pick(rng, &["", "(?i)"]),
            regex_syntax::escape(pick(rng, &PIECES)),
            pick(rng, &["", "$"])
        ),
        4 => format!("^https?://[^/]+/{}", regex_text(rng, 1)),
        5 => format!("calendar{}/img/", regex_text(rng, 1)),
        _ => regex_text(rng, 2),
    };
    java(&text)
}

fn random_line(rng: &mut Rng) -> Vec<u8> {
    let start = pick(
        rng,
        &[
            "http://a.org/",
            "http://a.org/",
            "HTTP://A.org/",
            "https://u@b.a.org:8/",
            "http://x:y.a.org",
            "http://b.a.org./",
            "http://a-label-that-is-long-enough-for-three-pieces-of-a-hash.a.org?",
            "dns:",
            r"\\srv\",
            "a.org/",
            "",
            " http://b.org/",
        ],
    );
    let count = if rng.u8(..100) == 0 { 900 } else { 9 };
    let mut line = (0..rng.usize(..count))
        .fold(start.to_owned(), |line, _| line + pick(rng, &PIECES))
        .into_bytes();
    let oddities: [&[u8]; 8] = [
        b"\xff",
        b"\xc3",
        b"\t",
        b" ",
        b"\r",
        "\u{2028}".as_bytes(),
        b"%20",
        "\u{1f600}".as_bytes(),
    ];
    if let Some(odd) = oddities.get(rng.usize(..40)) {
        let at = if rng.bool() { line.len() } else { rng.usize(..=line.len()) };
        line.splice(at..at, odd.iter().copied());
    }
    line
}

fn tunings() -> [Tuning; 7] {
    let all = Tuning::default();
    [
        all,
        Tuning { lanes: false, ..all },
        Tuning { literals: false, ..all },
        Tuning { few_keys: 0, ..all },
        Tuning { few_keys: 0, gate: false, ..all },
        Tuning { cache_bytes: 0, ..all },
        Tuning { gate: false, ..all },
    ]
}

/// Each pattern's answer for a line, by backtracking; `None` if the line is no URL.
fn oracle(patterns: &[(Backtracker, bool)], line: &[u8]) -> Option<Vec<Answer>> {
    let url = url::decoded(line);
    let mut normalized = String::new();
    Spaces.normalize(&url, &mut normalized);
    let answer = |(pattern, is_normalized): &(Backtracker, bool)| {
        pattern.run(if *is_normalized { normalized.as_bytes() } else { url.as_bytes() })
    };
    url::is_url(&url).then(|| patterns.iter().map(answer).collect())
}

/// Each pattern comes with whether it reads the normalised URL. Returns the work of all searches.
///
/// The default tuning runs at every level of vector instructions, and each other one at the seed's level.
fn agrees_with_oracle(seed: u64, written: &[(Expr, bool)], lines: &[Vec<u8>]) -> Counters {
    let mut seen = foldhash::HashSet::default();
    let mut written = written.to_vec();
    written.retain(|(expr, is_normalized)| seen.insert(pattern(expr, *is_normalized)));
    let oracles: Vec<_> = written
        .iter()
        .map(|(expr, is_normalized)| (Backtracker::new(expr), *is_normalized))
        .collect();
    let expected: Vec<_> = lines.iter().map(|line| oracle(&oracles, line)).collect();
    let patterns: Vec<_> =
        written.iter().map(|(expr, is_normalized)| pattern(expr, *is_normalized)).collect();
    let text: Vec<u8> = lines.iter().flat_map(|line| line.iter().chain(b"\n")).copied().collect();
    let levels = levels();
    let own_level = levels[seed as usize % levels.len()];
    let by_level = levels.iter().map(|&level| (Tuning::default(), level));
    let mut work = Counters::default();
    for (tuning, level) in
        by_level.chain(tunings().into_iter().skip(1).map(|tuning| (tuning, own_level)))
    {
        let matcher = matcher(&patterns, tuning, level);
        let mut searcher = Searcher::new(matcher.clone());
        // The second search has the states that the first built.
        let mut rounds = vec![search(&mut searcher, &text), search(&mut searcher, &text)];
        let one_by_one = lines.iter().map(|line| {
            let set = searcher.match_url(line);
            members(&searcher, set)
        });
        rounds.push(one_by_one.collect());
        for found in rounds {
            assert_eq!(found.len(), lines.len());
            for ((found, expected), line) in found.iter().zip(&expected).zip(lines) {
                let context = || {
                    format!(
                        "seed {seed}, {tuning:?}, {level:?}, {:?}",
                        String::from_utf8_lossy(line)
                    )
                };
                assert_eq!(found.is_some(), expected.is_some(), "{}", context());
                for (index, &answer) in expected.iter().flatten().enumerate() {
                    let is_found = found.iter().flatten().any(|&pattern| pattern == index);
                    let agrees = answer == Answer::Unknown || is_found == (answer == Answer::Yes);
                    assert!(agrees, "{}, {} should give {answer:?}", context(), written[index].0);
                }
            }
        }
        drop(searcher);
        work += matcher.counters();
    }
    work
}

#[test]
fn every_tuning_agrees_with_the_oracle() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let is_normalized = |rng: &mut Rng| seed % 3 == 0 && rng.bool();
        let written: Vec<_> =
            (0..rng.usize(..14)).map(|_| (random_expr(rng), is_normalized(rng))).collect();
        agrees_with_oracle(seed, &written, &(0..400).map(|_| random_line(rng)).collect::<Vec<_>>());
    }
}

#[test]
fn rare_literals_in_a_long_log_are_all_found() {
    const RULES: [&str; 8] = [
        "calendar.*=",
        r"(?i)^https?://b\.org/print",
        r"\.pdf$",
        "[?&]sid=",
        "/img/.+/img/",
        "(?:gif|jpe?g)/ab",
        "Xé1",
        ".",
    ];
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let written = RULES.map(|rule| (java(rule), seed == 0));
        let line = |rng: &mut Rng| match rng.u8(..40) {
            0 => random_line(rng),
            1 => format!(
                "{}{}",
                pick(
                    rng,
                    &[
                        "http://B.org/Print",
                        "https://c.org/?sid=",
                        "x:jpeg/ab",
                        "http://c.org/a.pdf"
                    ]
                ),
                pick(rng, &["", "\r"])
            )
            .into_bytes(),
            _ => format!(
                "https://c.org/{}",
                (0..rng.usize(..90)).map(|_| rng.alphanumeric()).collect::<String>()
            )
            .into_bytes(),
        };
        agrees_with_oracle(seed, &written, &(0..12_000).map(|_| line(rng)).collect::<Vec<_>>());
    }
}

/// Rules as people write them and lines that are nearly all plain, so that the prefilter answers.
#[test]
fn the_prefilter_and_the_prefix_table_agree_with_the_oracle() {
    const WORDS: [&str; 25] = [
        "é",
        "新闻",
        "\u{85}",
        "a",
        "ab",
        "News",
        "news",
        "/",
        "/",
        "/",
        "//",
        ".",
        ".",
        ".js",
        ".html",
        "?",
        "=",
        "id=",
        "7",
        "-",
        "%20",
        " ",
        "a-segment-that-is-longer-than-any-label-in-the-table",
        "www.a.org",
        "http://",
    ];
    const STARTS: [&str; 11] = [
        "http://a.org:8/",
        "https://u@é.org/",
        "http://a.org/",
        "https://a.org/",
        "http://A.org/",
        "https://www.a.org/",
        "http://news/",
        "http:///",
        "http://a.org",
        "https://a-host-that-is-longer-than-one-vector.a.org/",
        "http://",
    ];
    const GAPS: [&str; 9] =
        [".*", ".*", ".*", ".+", "[^/]+", r"\d{1,3}", "[?&]", "(?:a|/)?", "[Nn]"];
    const WHOLE: [&str; 14] = [
        "[?=7]",
        "^[^:]*://[^/]*@.*news.*[^a]+/",
        r"/(.*?/)\1{2}",
        r"(/[^/]+(?=/)).*\1(?=/)",
        "^.{40,}",
        "[a-z][0-9][a-z]",
        "(?i)^(?:https?|ftp):",
        "^[^:]*://[^/:@]*(?:/|$)",
        "^[^:]*://[^/]*[:@]",
        r"(/[^/]+)/[^/]+\1/[^/]+\1/",
        "//.*//.*//",
        r"^https?://[^/]+.*(?:/[^./]*\.[^/]*){2,}",
        "(?:/[^/]*){8}",
        "$",
    ];
    let words = |rng: &mut Rng, count: std::ops::Range<usize>| {
        (0..rng.usize(count)).map(|_| pick(rng, &WORDS)).collect::<String>()
    };
    let mut work = Counters::default();
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let rule = |rng: &mut Rng| {
            let start = match rng.u8(..8) {
                0..4 => format!("^{}", regex_syntax::escape(pick(rng, &STARTS))),
                4 => pick(rng, &["://.*", "^https?://.+", "^https?://(www\\.)?"]).to_owned(),
                _ => String::new(),
            };
            let mut text = pick(rng, &["", "(?i)"]).to_owned()
                + &start
                + &regex_syntax::escape(&words(rng, 1..4));
            for _ in 0..rng.usize(..3) {
                text = text + pick(rng, &GAPS) + &regex_syntax::escape(&words(rng, 1..3));
            }
            text += pick(rng, &["", "", "$"]);
            let text = if rng.u8(..15) == 0 { pick(rng, &WHOLE) } else { &text };
            (java(text), seed % 4 == 0)
        };
        let written = Vec::from_iter((0..rng.usize(1..25)).map(|_| rule(rng)));
        let line = |rng: &mut Rng| match rng.u8(..30) {
            0 => random_line(rng),
            _ => [pick(rng, &STARTS), &words(rng, 0..14), if seed % 5 == 0 { "\r" } else { "" }]
                .concat()
                .into_bytes(),
        };
        work += agrees_with_oracle(seed, &written, &Vec::from_iter((0..500).map(|_| line(rng))));
    }
    // Of the lines in batches, most must have gone the ways that this test is about.
    assert!(work.prefilter > work.lines / 3 && work.prefix_lookups > work.lines / 10, "{work:?}");
    assert!(
        work.residual > 0 && work.lanes > 0 && work.respelt > 0 && work.verifications > 0,
        "{work:?}"
    );
}

#[test]
fn the_prefilter_gives_way_where_many_literals_stand_everywhere() {
    let written = Vec::from_iter((8..60).map(|len| (Expr::text(&"a".repeat(len)), false)));
    let lines = (0..400).map(|len| format!("http://h/{}", "a".repeat(len % 70)).into_bytes());
    agrees_with_oracle(0, &written, &Vec::from_iter(lines));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// These are the shapes that what a match must contain is read from. A failure shrinks to a few pieces.
    #[test]
    fn loops_globs_and_counts_agree_with_the_oracle(
        before in pieces(&["^", "/", "/a", ".*", "[^/]+"], 0..3),
        group in pieces(&["/", "/", "a", "[^/]+", "[^/]+", ".*", "$", "(?=/)"], 1..4),
        after in pieces(&[r"\1", r"\1", r"\1{2}", r"(?:\1/)+", "/", "/", "[^/]+", ".*", "b", "(?:/[^/]+){2}", "$", "(?=/)"], 0..6),
        paths in prop::collection::vec(pieces(&["/", "/a", "/a", "/b", "a", "/ab"], 0..10), 1..30),
    ) {
        let lines: Vec<_> = paths.iter().map(|path| format!("http://h/{path}").into_bytes()).collect();
        let pattern = java(&format!("{before}({group}){after}"));
        agrees_with_oracle(0, &[(pattern, false)], &lines);
    }
}

fn pieces(
    choices: &'static [&'static str],
    count: std::ops::Range<usize>,
) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(choices), count).prop_map(|pieces| pieces.concat())
}
