//! Browsertrix's configuration: scopes, the spelling of URLs, and what its scope does not govern.

use crate::common::*;

fn config(text: &str) -> crawlsieve::Sieve {
    sieve("crawl.yaml", text)
}

#[test]
fn each_scope_type_has_its_own_reach() {
    let urls = [
        "https://www.a.example/x/y",
        "http://a.example/x/y#top",
        "https://www2.a.example/x/z",
        "https://a.example/z",
        "https://b.a.example/",
        "https://ba.example/",
    ];
    for (kind, reach) in
        [("page", 1), ("page-spa", 2), ("prefix", 3), ("host", 4), ("domain", 5), ("any", 6)]
    {
        let sieve = config(&format!("scopeType: {kind}\nseeds:\n  - https://www.a.example/x/y\n"));
        let found = urls.map(|url| sieve.decide(url).unwrap().verdict.is_fetched());
        assert_eq!(found, std::array::from_fn(|at| at < reach), "{kind}");
        assert!(!sieve.decide("ftp://a.example/x/y").unwrap().verdict.is_fetched());
    }
}

#[test]
fn a_url_is_in_scope_if_any_one_seed_accepts_it() {
    let sieve = config(
        "exclude: [private]\nseeds:\n  - https://a.example/\n  - url: https://a.example/private/open/\n    exclude: draft\n  - url: https://b.example/private\n    include: '\\.pdf$'\n",
    );
    assert_decides(
        &sieve,
        "include 2 https://a.example/draft
         exclude 1 https://a.example/private/x
         include 3 https://a.example/private/open/x
         exclude 1 https://a.example/private/open/draft
         include 5 https://c.example/x.pdf
         exclude - https://b.example/x
         include - https://b.example/private",
    );
    assert!(sieve.check().rules.iter().all(|rule| !rule.finding.can_go()));
    let json = crate::common::sieve(
        "c.json",
        "{\n\t\"seeds\": [{\"url\": \"https://é.example/\"}],\n\t\"exclude\": [\"x$\"]\n}",
    );
    assert_decides(&json, "include 1 https://xn--9ca.example/a\nexclude 2 https://é.example/x");
    assert_eq!(json.book().rule(2).source.line, 3);
}

/// The spellings are those of normalize-url 9.0.1, with Browsertrix's options.
#[test]
fn urls_are_normalised_first() {
    let sieve = config("seeds: [https://a/]\n");
    for (url, seen) in [
        ("HTTP://A.:80/x//y/%7e%2f?b=2&UTM_x=1&a=%20%2f#f", "http://a/x/y/~%2f?a=+%2F&b=2"),
        ("http://a/r/http://b//c?", "http://a/r/http://b/c"),
        ("http://a/?utm_source=x", "http://a"),
        ("http://a/??%&k%09", "http://a/?%3F%25=&k="),
        ("http://a/é?k&é=%", "http://a/%C3%A9?k&%C3%A9=%25"),
    ] {
        assert_eq!(sieve.explain(url).unwrap().seen_as, seen);
    }
}

#[test]
fn depth_and_extra_hops_are_unknown_unless_the_log_tells() {
    let folder = Folder::new();
    folder.write("c.yaml", "depth: 1\nworkers: 4\ndelay: 3\nseeds: [https://a/]\n");
    let page = |url: &str, depth: &str| format!("{{\"url\":\"{url}\",\"loadState\":4{depth}}}\n");
    folder.write(
        "pages.jsonl",
        page("https://a/", "")
            + &page("https://a/1", ",\"depth\":1")
            + &page("https://a/2", ",\"depth\":2")
            + &page("https://a/3", ""),
    );
    assert_eq!(
        folder.run("classify c.yaml pages.jsonl").out,
        "include\t-\thttps://a/\ninclude\t1\thttps://a/1\nexclude\t-\thttps://a/2\nunknown\t1\thttps://a/3\n"
    );
    assert_eq!(folder.json("audit c.yaml pages.jsonl")["forbidden"][0]["fetches"], 1);
    let plan = folder.run("plan c.yaml pages.jsonl").out;
    assert!(plan.contains("Up to 4 requests at once to each host, with a wait of 3 s"), "{plan}");
    assert_decides(
        &config("extraHops: 1\nexclude: x\nseeds: [https://a/]\n"),
        "include 2 https://a/1\nunknown - https://b/\nexclude 1 https://b/x",
    );
}

#[test]
fn embedded_resources_are_never_forbidden() {
    let folder = Folder::new();
    folder.write("c.yaml", "seeds: [https://a/]\n");
    folder.write(
        "index.cdx",
        "cdn)/a.js 20260301000000 https://cdn/a.js text/javascript 200 AAAA 10\n",
    );
    let audit = folder.json("audit c.yaml index.cdx");
    assert_eq!(audit["forbidden"], serde_json::json!([]));
    assert!(audit["notes"][0].as_str().unwrap().contains("governs pages alone"));
}

#[test]
fn the_traps_of_a_configuration_are_linted() {
    let sieve = config(
        "scopeType: host\ninclude: /blog/\nexclude: ['utm_source=']\nseeds:\n  - url: https://a/\n    blockRules: [x]\n    exclude: y\n  - https://b/\n  - b.example\n",
    );
    let lints = Vec::from_iter(
        sieve.check().lints.into_iter().map(|lint| format!("{} {}", lint.source.line, lint.code)),
    );
    assert_eq!(
        lints,
        [
            "2 include-only-widens",
            "3 removed-parameter",
            "6 ignored-line",
            "7 replaced-list",
            "9 ignored-line"
        ]
    );
}

#[test]
fn seeds_can_come_from_a_file_and_faults_name_their_line() {
    let folder = Folder::new();
    folder.write("c.yaml", "seedFile: /crawls/seeds.txt\n");
    folder.assert_refuses("check c.yaml", "c.yaml:1: this seedFile is not at hand");
    folder.write("seeds.txt", "\"https://me:hunter2@a/x/\"\r\n\r\n");
    assert_eq!(folder.json("check c.yaml")["rules"][0]["pattern"], "prefix https://a/x/");
    for (text, fault) in [
        ("scopeType: host\n", "no valid seed"),
        ("seeds: [https://a/]\nexclude: '(?i)x'\n", "c.yaml:2"),
        ("seeds: [https://a/]\nscopeType: site\n", "c.yaml:2: expected page"),
        ("seeds:\n  - [\n", "not valid YAML"),
    ] {
        assert!(refusal("c.yaml", text).contains(fault), "{text}");
    }
}
