//! Each lint fires on its mistake, and not on the sound rule beside it.

use crawlsieve::{RuleOptions, Sieve};

use crate::common::*;

fn codes(name: &str, text: &str, start: &[&str]) -> Vec<String> {
    let options = RuleOptions {
        start: start.iter().map(ToString::to_string).collect(),
        ..RuleOptions::default()
    };
    Sieve::new(rules_with(name, text, &options))
        .check()
        .lints
        .into_iter()
        .map(|lint| lint.code)
        .collect()
}

#[test]
fn each_mistake_is_found_and_its_mended_form_is_quiet() {
    let export = |rows: &str| ("r.csv", format!("Path,Type,IsAdvancedRegularExpression\n{rows}\n"));
    let nutch = |rule: &str| ("regex-urlfilter.txt", format!("{rule}\n+.\n"));
    let site =
        |rule: &str| ("r.toml", format!("system = 'site-search'\nglobal_exclusions = ['{rule}']"));
    let cases = [
        (
            "folder-without-star",
            export("http://h/docs,1,0"),
            export("http://h/docs,1,0\nhttp://h/docs/*,1,0\nhttp://h/a.aspx,1,0"),
        ),
        ("backslash-is-separator", export(r"http://h/\d+,1,1"), export(r"\\h\docs\.*,1,1")),
        ("backslash-is-separator", export(r"http://h/a\.pdf,1,1"), export("http://h/a[.]pdf,1,1")),
        ("operator-in-scheme", export("https?://h/.*,1,1"), export("https://h/.*,1,1")),
        ("missing-scheme", export("*.pdf,1,0"), export("*://*.pdf,1,0")),
        ("literal-anchor", export("http://h/a$,1,1"), export("http://h/a,1,1")),
        (
            "cut-off-include",
            export("http://h/a/b/*,0,0\nhttp://h/a/*,1,0"),
            export("http://h/a/b/*,0,0\n*://*,1,0"),
        ),
        ("query-in-site-rule", site(r"#\?sort#"), site("#/sort#")),
        ("capital-in-site-rule", site("#/Cart#"), site(r"#/Cart\D#i")),
        ("indented-rule", nutch(" -a"), nutch(" a note")),
        ("trailing-space", nutch("-a "), nutch("-a b")),
        (
            "unescaped-question-mark",
            nutch(r"-index\.php?id="),
            nutch(r"-^https?://a/b\.aspx?$|\?id=|[?&]id="),
        ),
        (
            "open-ended-host",
            nutch(r"+^https?://([a-z]+\.)*example.com"),
            nutch(r"+^https?://example\.com(/|$)"),
        ),
        (
            "exponential-backtracking",
            nutch(r"-/(\w+-?)+\.html$"),
            nutch(r"-/(\w+-)+\.html$|^http://([a-z0-9]*\.)*a/"),
        ),
    ];
    let documented = include_str!("../../docs/lints.md");
    for (code, (name, faulty), (_, sound)) in cases {
        assert_eq!(codes(name, &faulty, &[]), [code], "{faulty}");
        assert_eq!(codes(name, &sound, &[]), [""; 0], "{sound}");
        assert!(documented.contains(&format!("`{code}`")), "{code}");
    }
}

#[test]
fn a_start_address_shows_what_is_cut_off() {
    let rules = "Path,Type\nhttp://h/a/b/*,0\n*://*,1\n";
    assert_eq!(codes("r.csv", rules, &["http://h/"]), ["cut-off-include", "start-excluded"]);
    assert_eq!(codes("r.csv", rules, &["http://h/a/b/"]), [""; 0]);
}
