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
    let robots = |path: &str| ("robots.txt", format!("User-agent: *\nDisallow: {path}\n"));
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
        (
            "polynomial-backtracking",
            nutch(&format!(r"-{}.*\.zip$", ".*/".repeat(10))),
            nutch(&format!(r"-{}.*\.zip$", "[^/]*/".repeat(10))),
        ),
        ("unescaped-question-mark", nutch("-/find?q="), nutch("-[?&]_?ra?nd=|[?&]n?once=")),
        ("xml-entity", nutch("-view=month&amp;date="), nutch("-a=b&amp;amp;|&amp;c=")),
        (
            "anchor-on-last-alternative",
            nutch("-/feed|/print|/atom/?$"),
            nutch("-(/feed|/print)$|/tag/|/a$"),
        ),
        (
            "hidden-shadow",
            nutch("+^https?://([a-z]*\\.)*example\\.com/\n-^https://www.example.com/private/"),
            nutch("+^https://www\\.example\\.com/private/$\n-^https://www.example.com/private/"),
        ),
        ("path-without-slash", robots("private/"), robots("*private/")),
        ("raw-space", robots("/annual reports/"), robots("/annual%20reports/ # a note")),
        ("joined-lines", robots("/a/ Disallow: /b/"), robots("/a/")),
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

#[test]
fn a_broken_rule_gets_a_repair_and_is_not_told_to_go() {
    let folder = Folder::new();
    folder.write("r.txt", "www.example.org/basket.*\n/feed/?\ndns:.*\n.*/print/.*\n");
    folder.write("robots.txt", "User-agent: *\nDisallow: https://h.example/private/\n");
    folder.write("surts.txt", "+www.example.net/blog\n+www.example.net/photos\n");
    for (arguments, repairs) in [
        ("r.txt --java-whole-url", &["start it with `https?://`", "start it with `.*`"][..]),
        ("robots.txt", &["write `/private/`"]),
        ("surts.txt --dialect surt-reject", &["end it in a slash"; 2]),
    ] {
        let ran = folder.run(&format!("check {arguments}"));
        let helps = Vec::from_iter(ran.out.lines().filter(|line| line.contains("= help: ")));
        assert_eq!((ran.status, helps.len()), (1, repairs.len()), "{}{}", ran.out, ran.err);
        assert!(helps.iter().zip(repairs).all(|(help, repair)| help.contains(repair)), "{helps:?}");
        assert!(!folder.run(&format!("check {arguments} --format json")).out.contains("delete it"));
    }
}

#[test]
fn explain_names_near_misses() {
    let folder = Folder::new();
    folder.write("regex-urlfilter.txt", "+^https://www\\.h\\.example/\n-since=$\n-\\.js$\n-/$\n");
    folder.write("whole.txt", "/feed/?\n");
    for (arguments, hints) in [
        ("regex-urlfilter.txt https://h.example/?a", &["without the query", "with `www.`"][..]),
        ("regex-urlfilter.txt https://g.example/a.js/b?since=1", &["without its `$`"]),
        ("whole.txt --java-whole-url https://h.example/feed", &["must match all of it"]),
    ] {
        let ran = folder.run(&format!("explain {arguments} --format json"));
        let found: serde_json::Value = serde_json::from_str(&ran.out).expect(&ran.err);
        let found = found["urls"][0]["hints"].as_array().unwrap();
        let says = |(hint, words): (&serde_json::Value, &&str)| {
            hint["message"].as_str().unwrap().contains(*words)
        };
        assert!(found.len() == hints.len() && found.iter().zip(hints).all(says), "{found:?}");
    }
}
