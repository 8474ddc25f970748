//! A format is chosen on evidence. Anything else is refused by its true name, with advice that works.

use crawlsieve::Dialect;

use crate::common::*;

#[test]
fn rule_files_with_evidence_are_read() {
    for (name, text, dialect) in [
        ("rules.txt", "-/private/\n", Dialect::Nutch),
        ("rules.txt", "+http://a.example/\n-.\n", Dialect::Nutch),
        ("rules.txt", "-.*/cart/.*\n+.*\n", Dialect::Nutch),
        ("rules.txt", "Sitemap: /a.xml\nSitemap: /b.xml\nUser-agent: *\n", Dialect::Robots),
        ("rules.txt", "^https?://{any_start_netloc}/a\n", Dialect::IgnoreList),
        ("ignores", "{primary_url}/print\n", Dialect::IgnoreList),
        ("ignores", "/calendar/\n", Dialect::IgnoreList),
        ("rules.txt", "! Title\n||a.example^\n", Dialect::Blocklist),
        ("rules.txt", "127.0.0.1 localhost\n0.0.0.0 a.example\n", Dialect::Blocklist),
        ("Takedowns 2026.txt", "a.example\nhttp://b.example/c/*\n", Dialect::Blocklist),
        ("whitelist.txt", "||a.example^\n", Dialect::Allowlist),
        ("blacklist.txt", "-/private/\n+.\n", Dialect::Nutch),
        ("ignore_sets/forums", "/calendar/\n", Dialect::IgnoreList),
    ] {
        assert_eq!(sieve(name, text).book().dialect, dialect, "{text}");
    }
}

#[test]
fn other_rule_files_are_refused_by_name() {
    for (text, name) in [
        ("+a.example\n+b.example/c/\n", "SURT"),
        ("+http://(example,a,\n", "SURT"),
        ("+a.example/*\n-a.example/b/*\n", "HTTrack"),
        ("+*.png +*.gif\n", "HTTrack"),
        ("-(ftp|mailto):.*\n+.*\n", "automaton"),
        ("^https?://[^/]*%.example%.com/\n", "Lua"),
        ("https://a.example/b/*\n*://*/*.jpg\n", "SharePoint"),
        ("URL  Include or exclude  Order\nhttp://a/*  Exclude  1\n", "Central Administration"),
        ("a.example/forum/\nb.example/chat\n", "blocklist"),
        (".*/calendar/.*\n", "--java-whole-url"),
    ] {
        let message = refusal("rules.txt", text);
        assert!(message.contains(name), "{text}: {message}");
    }
    assert!(refusal("robots.txt", "<html>Not found</html>").contains("web page"));
}

#[test]
fn a_lone_list_of_surts_is_read_as_the_user_says() {
    let folder = Folder::new();
    folder.write("surts.txt", "+a.example\n+http://(example,b,)/c/\n");
    folder.write("urls", "http://www.a.example/\nhttps://b.example/c/d\nhttp://b.example/e\n");
    for (dialect, excluded) in [("surt-reject", 2), ("surt-accept", 1)] {
        folder.assert_refuses("audit surts.txt urls", &format!("--dialect {dialect}"));
        assert_eq!(
            folder.json(&format!("audit surts.txt urls --dialect {dialect}"))["verdicts"]["exclude"],
            excluded
        );
    }
}

#[test]
fn logs_that_only_look_like_lists_are_refused() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    folder.write("urls", "http://a/\n");
    for (text, cause) in [
        ("\nFullUrl    Level\n-------    -----\nhttp://a/      0\n", "PowerShell"),
        ("http://a/\tInlinks:\n fromUrl: http://b/ anchor: a\n", "link database"),
        ("http://a/\nStatus: 200\nLength: 7\n", "2 of the 3 records"),
        (&folder.run("audit r.txt urls").out, "report"),
    ] {
        folder.write("log.txt", text);
        folder.assert_refuses("audit r.txt log.txt", cause);
    }
    folder.write(
        "log.txt",
        "http://a/Shared Documents/Budget 2026.xlsx\nhttp://a/Shared Documents\n",
    );
    assert_eq!(folder.json("audit r.txt log.txt")["input"]["urls"], 2);
}

#[test]
fn advice_works_when_it_is_followed() {
    let folder = Folder::new();
    folder.write("r.txt", "+^https://a\\.example/x$\n");
    for (text, given, advice) in [
        ("https://a.example/x 200\n", "", "--url-column 1"),
        ("https://a.example/x -> https://b.example/\n", "", "--url-column 1"),
        ("   1. https://a.example/x\n", "", "--url-column 2"),
        ("https://a.example/x,2026-03-04\n", "", "--input csv"),
        ("https://a.example/x\thttps://b.example/\n", "", "--url-column 1"),
        ("a.example/x\n", "", "--base https://"),
        ("url,time\nhttps://a.example/x,03/04/2026\n", "--since 2026-01-01", "--date-order dmy"),
    ] {
        folder.write("log", text);
        folder.assert_refuses(&format!("audit r.txt log {given}"), advice);
        assert_eq!(
            folder.json(&format!("audit r.txt log {given} {advice}"))["verdicts"]["include"],
            1,
            "{text}"
        );
    }
    folder.write("log", "url,time\nhttps://a.example/x,99/99/2026\n");
    assert!(
        !folder
            .run("audit r.txt log --since 2026-01-01 --date-order dmy")
            .err
            .contains("--date-order")
    );
    folder.write("log", "/x\n");
    folder.assert_refuses("audit r.txt log --base https://", "add the site's name");
}
