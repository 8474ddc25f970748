//! Each stage does the work that it is there for. The answers alone would not show that.

use fearless_simd::Level;

use super::{Counters, Pattern, Tuning, java, matcher, pattern, search_counting};
use crate::engine::{Signal, Verification};
use crate::pattern::{Expr, Host};

/// A thousand lines, of which every hundredth is `odd`.
fn log(odd: &str) -> String {
    let line = |number| match number % 100 {
        0 => format!("{odd}\n"),
        _ => format!("https://www.example.org/news/{number}/an-ordinary-story.html\n"),
    };
    (0..1000).map(line).collect()
}

fn regexes(texts: &[&str]) -> Vec<Pattern> {
    texts.iter().map(|text| pattern(&java(text), false)).collect()
}

/// How many lines match some pattern, and the work that it took.
fn run(patterns: &[Pattern], tuning: Tuning, odd: &str) -> (usize, Counters) {
    let (found, work) = search_counting(&matcher(patterns, tuning, Level::new()), &log(odd));
    assert_eq!(work.lines, 1000);
    (found.iter().flatten().filter(|matches| !matches.is_empty()).count(), work)
}

/// The prefilter cannot load vectors past the end of a text, so it leaves the last lines to the DFA.
const LAST_LINES: u64 = 3;

#[test]
fn the_prefilter_answers_for_plain_lines() {
    let (matches, work) = run(&regexes(&[r"\.pdf$"]), Tuning::default(), "http://h/a.pdf");
    assert_eq!((matches, work.verifications), (10, 0));
    assert!(work.prefilter >= 1000 - LAST_LINES && work.dfa <= LAST_LINES, "{work:?}");
}

#[test]
fn the_dfa_reads_only_the_lines_that_are_not_plain() {
    for odd in ["ftp://h/a.pdf", "HTTP://h/é.pdf"] {
        let (matches, work) = run(&regexes(&[r"\.pdf$"]), Tuning::default(), odd);
        assert_eq!(matches, 10);
        assert!((10..=10 + LAST_LINES).contains(&work.dfa), "{work:?}");
    }
}

#[test]
fn without_the_prefilter_the_lanes_read_nearly_all() {
    let tuning = Tuning { gate: false, ..Tuning::default() };
    let (_, work) = run(&regexes(&[r"\.pdf$"]), tuning, "http://h/a.pdf");
    assert_eq!((work.prefilter, work.dfa), (0, 1000));
    assert!(work.lanes > 950, "{work:?}");
    let (_, work) =
        run(&regexes(&[r"\.pdf$"]), Tuning { lanes: false, ..tuning }, "http://h/a.pdf");
    assert_eq!(work.lanes, 0);
}

#[test]
fn only_candidates_are_verified() {
    let cases = [
        (r"/print/.*\?id=", "http://h/?id=1/print/", 0),
        (r"(/[^/]+)/[^/]+\1/[^/]+\1/", "http://h/a/1/a/2/a/", 10),
    ];
    for (regex, odd, expected) in cases {
        let (matches, work) = run(&regexes(&[regex]), Tuning::default(), odd);
        assert_eq!(matches, expected);
        assert!((10..=10 + LAST_LINES).contains(&work.verifications), "{regex}: {work:?}");
    }
}

#[test]
fn many_hosts_and_prefixes_are_looked_up() {
    let hosts: Vec<_> =
        (0..500).map(|n| pattern(&Host::or_below(&format!("h{n}.org")), false)).collect();
    let (matches, work) = run(&hosts, Tuning::default(), "http://www.h7.org/");
    assert_eq!((matches, work.host_lookups), (10, 1000));

    let prefix = |n| Expr::concat([Expr::Start, Expr::text(&format!("http://h/{n}/"))]);
    let prefixes: Vec<_> = (0..500).map(|n| pattern(&prefix(n), false)).collect();
    let (matches, work) = run(&prefixes, Tuning::default(), "http://h/7/a");
    assert_eq!((matches, work.prefix_lookups), (10, 1000));
}

#[test]
fn only_lines_with_a_trigger_are_normalised() {
    let (matches, work) = run(&[pattern(&java("a_b"), true)], Tuning::default(), "http://h/a%20b");
    assert_eq!((matches, work.respelt), (10, 10));
}

#[test]
fn the_plan_says_how_each_pattern_is_matched() {
    let patterns = regexes(&[
        r"\.pdf$",
        r"/print/.*\?id=",
        r"(/[^/]+)/[^/]+\1/[^/]+\1/",
        r"/\d+/print.*/view/",
        r"(zip|rar).*\1",
    ]);
    let matcher = matcher(&patterns, Tuning::default(), Level::new());
    search_counting(&matcher, &log("http://h/"));
    let plans = matcher.describe();
    let verifications: Vec<_> = plans.iter().map(|plan| plan.verification).collect();
    let (glob, segments) = (Verification::Glob, Verification::Segments);
    assert_eq!(
        verifications,
        [
            None,
            Some(glob),
            Some(segments),
            Some(Verification::Dfa),
            Some(Verification::Backtracking)
        ]
    );
    assert_eq!(plans[0].signals, [Signal::Literals(vec![".pdf$".to_owned()])]);
    assert_eq!(plans[1].atoms, ["/print/", r"\?id="]);
    assert_eq!(plans[2].signals, [Signal::Repeats(3)]);
}

#[test]
fn the_prefilter_answers_for_letters_of_any_script() {
    let (matches, work) = run(&regexes(&["/новости$"]), Tuning::default(), "http://h/é/новости");
    assert_eq!(matches, 10);
    assert!(work.dfa <= LAST_LINES, "{work:?}");
}

#[test]
fn a_rule_without_a_literal_costs_the_others_nothing() {
    let cases = [
        // It has no sign, so a DFA of its own reads every line.
        (r"[a-z]{3}[0-9]{4}", "http://h/abc1234", true),
        // Only long lines are verified.
        (r"^.{200,}", &format!("http://h/{}", "a".repeat(200)), false),
        // No simple host can match.
        (r"^[^:]*://[^/]*[^-./a-z0-9]", "http://h_/", true),
        (r"^[^:]*://[^/:]*:[^/]", "http://h:8/", false),
        (r"^[^?]*(/[^/]{3,}(?=/))[^?]*\1(?=/)[^?]*\1(?=/)", "http://h/abc/abc/abc/", false),
    ];
    for (regex, odd, is_residual) in cases {
        let (matches, work) = run(&regexes(&[r"\.pdf$", regex]), Tuning::default(), odd);
        assert_eq!((matches, work.residual > 0), (10, is_residual), "{regex}: {work:?}");
        assert!(work.dfa.max(work.verifications) <= 10 + LAST_LINES, "{regex}: {work:?}");
    }
}

#[test]
fn the_prefilter_is_fitted_again_when_the_log_changes() {
    let patterns = regexes(&["/quick/zebra/"]);
    let matcher = matcher(&patterns, Tuning::default(), Level::new());
    let mut searcher = crate::engine::Searcher::new(matcher.clone());
    // Whichever end of the literal the first fit has chosen, one of these raises an alarm on every line.
    for line in ["http://h/an-ordinary-story\n", "http://h/quick/zeb\n", "http://h/ick/zebra/\n"] {
        let found = super::search(&mut searcher, line.repeat(30_000).as_bytes());
        assert!(found.iter().all(|matches| *matches == Some(Vec::new())));
    }
    let found = super::search(&mut searcher, "http://h/quick/zebra/\n".repeat(100).as_bytes());
    assert!(found.iter().all(|matches| *matches == Some(vec![0])));
    drop(searcher);
    assert!(matcher.counters().refits > 0, "{:?}", matcher.counters());
}
