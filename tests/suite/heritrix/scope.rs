//! The stock decide rules.

use super::*;

#[test]
fn the_last_opinion_decides_and_each_regex_is_a_rule() {
    let list = "<list>\n<value>.*/cal</value>\n<value>.*&amp;sort=.*</value>\n</list>";
    let rules = [
        bean("Reject", &[]),
        bean("SurtPrefixed", &[]),
        bean("MatchesListRegex", &[("decision", "REJECT"), ("regexList", list)]),
        bean("PathologicalPath", &[]),
        bean("TooManyPathSegments", &[("maxPathDepth", "6")]),
        bean("SchemeNotInSet", &[]),
        bean("Accept", &[("enabled", "false")]),
    ];
    let sieve = sieve(
        "job.cxml",
        &job(
            &rules,
            &seeds(
                "a.org/docs/intro\n+http://(org,b,\n+c.org\n+https://(org,d,\n+http://(org,e,ww",
            ),
        ),
    );
    assert_decides(
        &sieve,
        "include 2 https://A.org/DOCS/x
         exclude 1 http://a.org/other
         exclude 1 http://www.a.org/docs/
         include 3 http://x.y.b.org:8/
         include 4 http://www.c.org/
         exclude 1 https://d.org/
         include 6 http://a.www2.e.org/
         exclude 7 http://b.org/cal
         include 3 http://b.org/cal/1
         exclude 8 http://b.org/?a&sort=1
         exclude 9 http://b.org/x/x/x/
         include 3 http://b.org/x/x/x
         exclude 10 http://b.org/1/2/3/4/5/6/7
         exclude 11 mailto:a@b.org",
    );
    assert_eq!(sieve.book().rule(8).source.line, sieve.book().rule(7).source.line + 1);
}

#[test]
fn hop_rules_read_crawl_log_and_are_unknown_without_it() {
    let rules = [
        bean("Reject", &[]),
        bean("MatchesRegex", &[("regex", "http://in/.*")]),
        bean("TooManyHops", &[("maxHops", "55")]),
        bean("Transclusion", &[]),
        bean("PrerequisiteAccept", &[]),
    ];
    let folder = Folder::new();
    folder.write("job.cxml", job(&rules, ""));
    let (near, far) = (format!("5+{}", "L".repeat(50)), format!("12+{}", "L".repeat(50)));
    let cases = [
        ("in", "-", 2),
        ("in", &near, 2),
        ("in", &far, 3),
        ("out", "L", 1),
        ("out", "LERRE", 4),
        ("out", "LEEE", 1),
        ("out", "LXX", 1),
        ("out", "LEEP", 5),
    ];
    let lines = cases.map(|(host, hops, _)| {
        format!("2026-03-04T09:00:00.000Z 200 5 http://{host}/ {hops} - text/html #001 - - - -\n")
    });
    let ran = folder.pipe("classify job.cxml", lines.concat().as_bytes());
    assert_eq!(
        ran.out
            .lines()
            .map(|row| row.split('\t').nth(1).unwrap().parse().unwrap())
            .collect::<Vec<u32>>(),
        cases.map(|case| case.2)
    );
    assert!(folder.pipe("classify job.cxml", b"http://out/").out.starts_with("unknown"));
    assert!(
        folder
            .pipe("classify job.cxml --hop-path LL", b"http://out/")
            .out
            .starts_with("exclude\t1")
    );
    assert!(
        folder.json("check job.cxml")["rules"][2]["example_hop_path"]
            .as_str()
            .unwrap()
            .contains('+')
    );
}

#[test]
fn what_cannot_be_evaluated_is_unknown_only_where_it_matters() {
    let rules = [
        bean("Accept", &[]),
        bean("com.example.GeoDecideRule", &[("decision", "REJECT")]),
        bean("MatchesRegex", &[("regex", "%{TRAPS}"), ("decision", "REJECT")]),
        bean("MatchesRegex", &[("regex", ".*/keep")]),
    ];
    let sieve = sieve("job.cxml", &job(&rules, ""));
    assert_decides(&sieve, "include 4 http://a/keep\nunknown 3 http://a/");
    assert!(
        sieve.book().notes.iter().any(|note| note.contains("GeoDecideRule cannot be evaluated"))
    );
}

#[test]
fn imports_overrides_and_sheets_are_followed() {
    let folder = Folder::new();
    folder.write(
        "more.xml",
        format!(
            "<beans>{}</beans>",
            named("traps", bean("MatchesRegex", &[("regex", "none"), ("decision", "REJECT")]))
        ),
    );
    let rest = [
        "<import resource='more.xml'/>".to_owned(),
        bean(
            "org.springframework.beans.factory.config.PropertyOverrideConfigurer",
            &[("properties", "<value>\ntraps.regex=.*\\\\.gif\n</value>")],
        ),
        named(
            "lax",
            bean(
                "org.archive.spring.Sheet",
                &[("map", "<map><entry key='traps.enabled' value='false'/></map>")],
            ),
        ),
        bean(
            "org.archive.crawler.spring.SurtPrefixesSheetAssociation",
            &[
                ("surtPrefixes", "<list><value>http://(org,art,</value></list>"),
                ("targetSheetNames", "<list><value>lax</value></list>"),
            ],
        ),
    ];
    let path = folder.write(
        "job.cxml",
        job(&[bean("Accept", &[]), "<ref bean='traps'/>".to_owned()], &rest.concat()),
    );
    let sieve = Sieve::new(crawlsieve::Rules::load(path, &RuleOptions::default()).unwrap());
    assert_decides(
        &sieve,
        "exclude 2 http://a.org/a.gif\ninclude 1 http://a.org/agif\ninclude 1 http://www.art.org/a.gif",
    );
}

#[test]
fn seed_lines_are_read_as_heritrix_reads_them() {
    let lines =
        "+http://a.org/x/\nb.org/x/\nc.org/ a site\nd.org/go?u=http://e.org/\nsftp://f.org/";
    let rules = [bean("Reject", &[]), bean("OnDomains", &[]), bean("SchemeNotInSet", &[])];
    let sieve = sieve("crawler-beans.cxml", &job(&rules, &seeds(lines)));
    let is_included =
        |url: &str| sieve.explain(url).unwrap().verdict == crawlsieve::Verdict::Include;
    assert!(
        ["http://a.org/x/1", "http://w.b.org/", "http://d.org/", "sftp://f.org/"].map(is_included)
            == [true; 4]
    );
    assert!(["http://a.org/y", "http://c.org/"].map(is_included) == [false; 2]);
}

#[test]
fn numbers_and_switches_are_taken_as_heritrix_takes_them() {
    let accepting = |rule| job(&[bean("Accept", &[]), rule], "");
    assert_verdicts(&accepting(bean("TooManyHops", &[("maxHops", "-1")])), "exclude http://a/ -");
    let spelt_out = format!("include http://a/ {0}\nexclude http://a/ L{0}", "L".repeat(70));
    assert_verdicts(&accepting(bean("TooManyHops", &[("maxHops", "0x46")])), &spelt_out);
    assert_verdicts(&accepting(bean("Reject", &[("enabled", " No ")])), "include http://a/");
    assert_verdicts(
        &accepting(bean("TooManyPathSegments", &[("maxPathDepth", "1")])),
        "include http://a/b?/c/d\nexclude http://a/b/\nexclude mailto:a/b/c",
    );
    assert_verdicts(
        &accepting(bean("SchemeNotInSet", &[("schemes", &list(&["http", "FTP"]))])),
        "include HTTP://a/\nexclude ftp://a/",
    );
}

#[test]
fn a_regex_keeps_its_blanks_and_never_sees_a_fragment_or_a_default_port() {
    let regexes = list(&[" .*/a", ".*/b ", ".*#c", "http://h/d"]);
    let rules = [
        bean("Accept", &[]),
        bean("MatchesListRegex", &[("decision", "REJECT"), ("regexList", &regexes)]),
    ];
    assert_verdicts(
        &job(&rules, ""),
        "include http://h/a
         include http://h/b
         include http://h/#c
         exclude http://h/d#top
         exclude http://h:80/d
         include http://h:443/d",
    );
}
