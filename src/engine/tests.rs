//! Holds every path through the engine to an oracle that tries one pattern at a time.

use fastrand::Rng;

use super::{Lines, Matcher, SetId, Tuning};
use crate::pattern::regex::{self, Flags, Flavor};
use crate::pattern::{Answer, Backtracker, Expr, Host, Pattern, View};
use crate::url;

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
                name: pick(rng, &["a.org", "org", "b.a.org"]).into(),
                subdomains: rng.bool(),
                fold: rng.bool(),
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
    regex::parse(&text, Flavor::Java, Flags::default()).unwrap()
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

static SPACES: View = View {
    name: "spaces",
    changes: "%20",
    marks: &["%20"],
    rewrite: |url| url.replace("%20", "_"),
};

fn tunings() -> [Tuning; 8] {
    let all = Tuning::default();
    [
        all,
        Tuning { lanes: false, ..all },
        Tuning { simd: false, ..all },
        Tuning { literals: false, ..all },
        Tuning { few_keys: 0, ..all },
        Tuning { few_keys: 0, gate: false, ..all },
        Tuning { cache_bytes: 0, ..all },
        Tuning { gate: false, ..all },
    ]
}

/// The patterns that match each line, on a searcher that has seen the text before if `rounds` is above 1.
fn search(matcher: &Matcher, text: &[u8], rounds: usize) -> Vec<Option<Vec<u32>>> {
    let (mut searcher, mut lines, mut found) = (matcher.searcher(), Lines::default(), Vec::new());
    for _ in 0..rounds {
        let mut rest = text;
        found.clear();
        while !rest.is_empty() {
            searcher.match_lines(rest, &mut lines);
            found.extend(lines.iter().map(|(_, set)| {
                (set != SetId::MALFORMED)
                    .then(|| searcher.hits(set).iter().map(|hit| hit.pattern()).collect())
            }));
            rest = &rest[lines.text_len()..];
        }
    }
    found
}

fn agrees_with_oracle(seed: u64, written: &[(Expr, Option<&'static View>)], lines: &[Vec<u8>]) {
    let oracles: Vec<_> =
        written.iter().map(|(expr, view)| (Backtracker::new(expr), view)).collect();
    let answers = |line: &Vec<u8>| {
        let url = url::decoded(line);
        let answer = |(oracle, view): &(Backtracker, &Option<&View>)| {
            oracle.run(view.map_or(url.to_string(), |view| (view.rewrite)(&url)).as_bytes())
        };
        url::is_url(&url).then(|| oracles.iter().map(answer).collect::<Vec<_>>())
    };
    let expected: Vec<_> = lines.iter().map(answers).collect();
    let text: Vec<u8> = lines.iter().flat_map(|line| line.iter().chain(b"\n")).copied().collect();
    for tuning in tunings() {
        let matcher = Matcher::new(
            written
                .iter()
                .map(|(expr, view)| Pattern { expr: expr.tidied(), view: *view })
                .collect(),
            tuning,
        );
        for rounds in [1, 2] {
            let found = search(&matcher, &text, rounds);
            assert_eq!(found.len(), lines.len());
            for ((found, expected), line) in found.iter().zip(&expected).zip(lines) {
                let context =
                    || format!("seed {seed}, {tuning:?}, {:?}", String::from_utf8_lossy(line));
                assert_eq!(found.is_some(), expected.is_some(), "{}", context());
                for (id, answer) in (0..)
                    .zip(expected.iter().flatten())
                    .filter(|(_, answer)| **answer != Answer::Unknown)
                {
                    let matched = found.iter().flatten().any(|&pattern| pattern == id);
                    assert_eq!(
                        matched,
                        *answer == Answer::Yes,
                        "{}, {:?}",
                        context(),
                        written[id as usize].0
                    );
                }
            }
        }
    }
}

#[test]
fn every_tuning_agrees_with_the_oracle() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let view = |rng: &mut Rng| (seed % 3 == 0 && rng.bool()).then_some(&SPACES);
        let written: Vec<_> = (0..rng.usize(..14)).map(|_| (random_expr(rng), view(rng))).collect();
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
        let written = RULES.map(|rule| {
            (
                regex::parse(rule, Flavor::Java, Flags::default()).unwrap(),
                (seed == 0).then_some(&SPACES),
            )
        });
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

/// Rules as people write them and lines that are nearly all plain, so that the gate answers.
#[test]
fn the_gate_and_the_prefix_table_agree_with_the_oracle() {
    const WORDS: [&str; 22] = [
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
    const STARTS: [&str; 9] = [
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
    const WHOLE: [&str; 5] = [
        r"(/[^/]+)/[^/]+\1/[^/]+\1/",
        "//.*//.*//",
        r"^https?://[^/]+.*(?:/[^./]*\.[^/]*){2,}",
        "(?:/[^/]*){8}",
        "$",
    ];
    let words = |rng: &mut Rng, count: std::ops::Range<usize>| {
        (0..rng.usize(count)).map(|_| pick(rng, &WORDS)).collect::<String>()
    };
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
            let text = if rng.u8(..25) == 0 { pick(rng, &WHOLE) } else { &text };
            (
                regex::parse(text, Flavor::Java, Flags::default()).unwrap(),
                (seed % 4 == 0).then_some(&SPACES),
            )
        };
        let written = Vec::from_iter((0..rng.usize(1..25)).map(|_| rule(rng)));
        let line = |rng: &mut Rng| match rng.u8(..30) {
            0 => random_line(rng),
            _ => [pick(rng, &STARTS), &words(rng, 0..14), if seed % 5 == 0 { "\r" } else { "" }]
                .concat()
                .into_bytes(),
        };
        agrees_with_oracle(seed, &written, &Vec::from_iter((0..500).map(|_| line(rng))));
    }
}

#[test]
fn the_gate_gives_way_where_many_literals_stand_everywhere() {
    let written = Vec::from_iter((8..60).map(|len| (Expr::text(&"a".repeat(len)), None)));
    let lines = (0..400).map(|len| format!("http://h/{}", "a".repeat(len % 70)).into_bytes());
    agrees_with_oracle(0, &written, &Vec::from_iter(lines));
}
