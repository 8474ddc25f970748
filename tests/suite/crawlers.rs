//! The rule files of Nutch, StormCrawler and ArchiveBot, robots.txt, and chains of them.

use crawlsieve::{RuleOptions, Rules, Sieve};

use crate::common::*;

#[test]
fn nutch_takes_the_first_match_and_rejects_the_rest() {
    let sieve = sieve("r.txt", "# note\r\n-\\.gif$ \r\n -indented\r\n\r\n+^http:\r\n");
    assert_decides(&sieve, "include 2 http://a/indented.gif\nexclude - https://a/");
    assert!(sieve.book().notes[0].contains("r.txt:3"));
}

#[test]
fn a_nutch_scope_is_a_host_or_a_registered_domain() {
    assert_decides(
        &sieve("r.txt", "> example.co.uk\n-/\n>b.example.org\n-/\n>Example.net\n-/\n<\n+.\n"),
        "exclude 1 http://x.y.EXAMPLE.co.uk:81/
         exclude 2 http://user@b.example.org/
         include 4 http://c.b.example.org/
         include 4 http://example.net/
         include 4 http://other.org/example.co.uk/",
    );
}

#[test]
fn nutch_files_are_refused_as_nutch_refuses_them() {
    assert!(refusal("r.txt", "+a\n\t-b\n").contains("r.txt:2: Nutch refuses"));
    let error = refusal("r.txt", "+a\n-/{id}/\n");
    assert!(error.contains("r.txt:2") && error.contains("2 | /{id}/\n  |  ^"), "{error}");
    assert!(refusal("automaton-urlfilter.txt", "+.*\n").contains("automaton filter"));
    assert!(sieve("r.txt", "\u{feff}+.\n").book().notes[0].contains("Nutch would refuse it"));
}

#[test]
fn stormcrawler_drops_all_after_a_bad_line() {
    let sieve = sieve("default-regex-filters.txt", "-a$\n>example.org\n+.\n");
    assert_decides(&sieve, "exclude - http://example.org/");
    assert!(sieve.book().notes[0].contains(":2: StormCrawler stops"));
}

#[test]
fn the_fast_filter_tries_hosts_then_ever_shorter_domains() {
    let text = "Domain .\n DenyPathQuery ^/go\\?to=\nDomain example.org\n DenyPath ^/a # why\n DenyPath org\n DenyPath (^|/)x$\n\
        Host www.example.org\n DenyPath /a/\nHost closed.example\n DenyPath .*\nHost root.example\n DenyPath /\n DenyPath (\n";
    let sieve = sieve("fast-urlfilter.txt", text);
    assert_decides(
        &sieve,
        "exclude 5 http://www.example.org/a/
         exclude 2 http://b.example.org/a/
         include - http://example.org/b?/a/org
         exclude 4 http://example.org/b/x?q
         include - http://EXAMPLE.org/a
         exclude 1 http://other/go?to=x
         exclude 1 file:/go?to=x
         exclude 6 http://closed.example
         include - http://root.example
         exclude - dns:example.com
         exclude - http://other:x/",
    );
    assert!(sieve.book().notes[0].contains(":13: Nutch passes over"));
}

#[test]
fn nutchs_lists() {
    let domains = "org\nuk\nExample.com\nwww.example.net\n";
    let table = "include 1 http://a.b.org/\nexclude - http://a.co.uk/\ninclude 2 http://a.uk/\ninclude 3 http://a.example.com/\nexclude - http://a.www.example.net/";
    assert_decides(&sieve("domain-urlfilter.txt", domains), table);
    assert_decides(
        &sieve("domaindenylist-urlfilter.txt", domains),
        "exclude 4 http://www.example.net/\ninclude - http://example.net/",
    );
    assert_decides(&sieve("domain-urlfilter.txt", "# none\n"), "include - http://a/");
    assert!(refusal("list.txt", domains).contains("--dialect nutch-domain-deny"));
    assert_decides(
        &sieve("prefix-urlfilter.txt", "http://a/\n"),
        "include 1 http://a/b\nexclude - http://b/http://a/",
    );
    assert_decides(
        &sieve("suffix-urlfilter.txt", "+IP\n.gif\n.com\n"),
        "exclude 1 http://a/b.GIF?x\ninclude - http://a/?b.gif\ninclude - http://a.com",
    );
    assert_decides(
        &sieve("suffix-urlfilter.txt", "-\n.html\n"),
        "include 1 http://a/b.html\nexclude - http://a/b.HTML",
    );
}

#[test]
fn an_ignore_list_fills_its_placeholders_or_says_unknown() {
    let text =
        r#"{"name": "x", "patterns": ["\\d{,2}$x|/print$", "^https?://{primary_netloc}/cal/"]}"#;
    assert_decides(
        &sieve("x.json", text),
        "exclude 1 http://a/print\nunknown 2 http://a/cal/\ninclude - http://a/b",
    );
    let options = RuleOptions {
        start: vec!["http://a.b:8/".to_owned(), "http://c/".to_owned()],
        ..RuleOptions::default()
    };
    assert_decides(
        &Sieve::new(rules_with("x.json", text, &options)),
        "exclude 2 http://a.b:8/cal/\ninclude - http://aXb:8/cal/\ninclude - http://c/cal/",
    );
    assert_decides(
        &Sieve::new(rules_with("x", "^http://{any_start_netloc}/\n", &options)),
        "exclude 1 http://c/\ninclude - http://d/",
    );
    let whole = RuleOptions { java_whole_url: true, ..RuleOptions::default() };
    assert_decides(
        &Sieve::new(rules_with("traps", ".*/cal\n", &whole)),
        "exclude 1 http://a/cal\ninclude - http://a/cal/1",
    );
}

const ROBOTS: &str = "User-agent: *\nDisallow: /\nAllow: /p\n\nuseragent: SeekBot/2.1\nCrawl-delay: 9\nUser-agent: other\n\
    Dissallow: /*.htm\nAllow: /page\nDisallow /two-words\nDisallow: /shut/\nAllow: /shut/index.html\nDisallow: /é%2f\nDisallow: /?q\nDisallow: /x$\nAllow: /x*\nDisallow: */in/\nDisallow:\n";

#[test]
fn robots_picks_a_group_and_the_longest_pattern() {
    assert_decides(&sieve("robots.txt", ROBOTS), "exclude 1 http://a\ninclude 2 http://a/page");
    assert_decides(
        &Sieve::new(rules_with(
            "a.example.robots.txt",
            ROBOTS,
            &RuleOptions { agent: Some("seekbot".to_owned()), ..RuleOptions::default() },
        )),
        "exclude 1 http://a.example/page.htm
         include 2 http://a.example/page
         exclude 3 http://a.example/two-words
         include 5 http://a.example/shut/#top
         exclude 4 http://a.example/shut/a
         exclude 6 http://a.example/%C3%A9%2F
         include - http://a.example/é%2f
         exclude 7 http://a.example?q
         include 9 http://a.example/x
         exclude 10 http://a.example/in/
         include - http://b.example/page.htm",
    );
}

#[test]
fn robots_files_are_bound_to_their_hosts() {
    let folder = Folder::new();
    folder.write("sites/a.example.txt", "User-agent: *\nDisallow: /a\n");
    folder.write("sites/b.example.robots.txt", "User-agent: *\nDisallow: /b\n");
    folder.write("robots.txt", "User-agent: *\nDisallow: /a\n");
    folder.write("log", "http://a.example/a\ndns:c\nhttp://b.example/a\n");
    assert_eq!(
        folder.run("classify sites log --only exclude").out,
        "exclude\t1\thttp://a.example/a\n"
    );
    folder.assert_refuses("audit robots.txt log", "log:3: a robots.txt is of one host");
    assert_eq!(
        folder.run("classify robots.txt log --base https://b.example --only exclude").out,
        "exclude\t1\thttp://b.example/a\n"
    );
}

#[test]
fn in_a_chain_the_strictest_verdict_wins() {
    let folder = Folder::new();
    folder.write("regex-urlfilter.txt", "-\\.gif$\n+.\n");
    folder.write("blocked.txt", "bad.org\n");
    let path = folder.write("c.toml", r#"chain = ["regex-urlfilter.txt", { file = "blocked.txt", dialect = "nutch-domain-deny" }]"#);
    let sieve = Sieve::new(Rules::load(path, &RuleOptions::default()).unwrap());
    assert_decides(
        &sieve,
        "exclude 3 http://www.bad.org/\nexclude 1 http://bad.org/a.gif\ninclude 2 http://good.org/",
    );
    folder.write("loop.toml", "chain = ['loop.toml']");
    folder.assert_refuses("check loop.toml", "does this one hold itself");
}

#[test]
fn domain_lists_ignore_a_final_dot_and_drop_what_java_cannot_parse() {
    let denied = sieve("domaindenylist-urlfilter.txt", "example.com\nwww.example.net\n");
    assert_decides(
        &denied,
        "exclude 1 http://www.example.com./\ninclude - http://www.example.net./",
    );
    assert_decides(&denied, "exclude - sftp://other.org/\nexclude - http://other.org:x/");
    assert_decides(&sieve("domain-urlfilter.txt", "# none\n"), "include - sftp://other.org/");
}

#[test]
fn a_suffix_covers_what_no_longer_one_claims() {
    let rules = sieve("domain-urlfilter.txt", "se\nit\njp\nbr\nkawasaki.jp\nxn--p1ai\nlocalhost\n");
    assert_decides(
        &rules,
        "include 1 https://www.example.se/
         exclude - https://www.example.b.se/
         include 2 https://example.it./
         exclude - https://example.firenze.it/
         exclude - https://example.forlì-cesena.it/
         include 3 https://example.jp/
         exclude - https://example.hokkaido.jp/
         include 3 https://kawasaki.jp/
         exclude - https://a.b.kawasaki.jp/
         include 4 https://example.br/
         include 6 https://пример.рф/
         include 7 http://localhost./",
    );
}

#[test]
fn port_minus_one_is_no_port() {
    assert_decides(
        &sieve("fast-urlfilter.txt", "Host a\nDenyPath /\n"),
        "exclude 1 http://a:-1/\ninclude - http://b:-1/\nexclude - http://b:-2/\nexclude - http://b:-/",
    );
}

#[test]
fn a_host_in_brackets_must_be_an_address() {
    let rules = sieve("fast-urlfilter.txt", "Host a\nDenyPath /\n");
    let refused = ["[x](http://b/)", "[1:2]/", "[::1", "[::1]x/", "[::1]:x/"]
        .map(|rest| format!("exclude - http://{rest}\n"));
    assert_decides(
        &rules,
        &(refused.concat() + "include - http://[::1]:80/\ninclude - http://a[b/"),
    );
}
