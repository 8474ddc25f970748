//! `traps` on planted traps among their innocent look-alikes.

use std::collections::BTreeSet;

use crawlsieve::{RuleOptions, Rules, ScanOptions, Sieve, Verdict};

use crate::common::*;

fn token(rng: &mut fastrand::Rng) -> String {
    format!("{:032x}", rng.u128(..))
}

fn numbered(count: usize, path: impl FnMut(usize) -> String) -> Vec<String> {
    (0..count).map(path).collect()
}

/// The paths of each trap, by its kind.
fn planted(rng: &mut fastrand::Rng) -> Vec<(&'static str, Vec<String>)> {
    let walk = |number: usize| {
        String::from_iter(
            format!("{number:b}")[1..].chars().map(|bit| if bit == '0' { "img/" } else { "css/" }),
        )
    };
    let sessions = numbered(20, |_| token(rng));
    let filters = |n: usize| format!("color=c{}&size={}&sort=s{}", n % 6, n / 6 % 8, n / 48);
    vec![
        ("loop", numbered(1000, |n| format!("/theme/{}", walk(n + 2)))),
        (
            "loop",
            numbered(30, |n| format!("/login?next={}home", "%2Flogin%3Fnext%3D".repeat(n + 1))),
        ),
        ("loop", numbered(40, |n| format!("/view?id=1&{}lang=en", "amp;".repeat(n + 2)))),
        ("calendar", numbered(600, |n| format!("/events/{}/{:02}/", 2010 + n / 12, n % 12 + 1))),
        (
            "calendar",
            numbered(600, |n| format!("/cal.php?month={}&year={}", n % 12 + 1, 2010 + n / 12)),
        ),
        ("session", numbered(400, |n| format!("/topic.php?t={}&sid={}", n % 20, sessions[n / 20]))),
        (
            "session",
            numbered(400, |n| format!("/app/{};jsessionid={}?x=1", n % 20, sessions[n / 20])),
        ),
        ("facets", numbered(240, |n| format!("/shoes?{}", filters(n)))),
        (
            "facets",
            numbered(512, |n| format!("/collections/all/a{}+b{}+c{}", n % 8, n / 8 % 8, n / 64)),
        ),
        ("duplicates", numbered(200, |n| format!("/product/{}?utm_source=mail{}", n / 2, n % 2))),
    ]
}

fn innocent(rng: &mut fastrand::Rng) -> Vec<String> {
    [
        numbered(100, |n| format!("/calendar/event?id={}", 4500 + n)),
        numbered(100, |n| format!("/play?list={}&x={}", token(rng), n.max(94))),
        numbered(100, |n| {
            format!("/news/{}-/{n}/-/{n}/-/-/a", "x/".repeat(n % 2) + ["", "y/", "y/z/"][n % 3])
        }),
        numbered(3000, |n| format!("/product/{n}")),
        numbered(600, |n| format!("/{}/{:02}/04/story-{}", 2001 + n / 24, n % 12 + 1, token(rng))),
        numbered(300, |n| format!("/archive/{}/{:02}/", 2001 + n / 12, n % 12 + 1)),
        numbered(900, |n| format!("/thread/{}/{}", 1900 + n / 3, n % 3 + 1)),
        numbered(500, |n| format!("/list?cat={}&page={}", n % 10, n / 10)),
        numbered(300, |_| format!("/watch?v={}", token(rng))),
        numbered(300, |n| format!("/topic.php?t={n}")),
        numbered(512, |n| format!("/tile?x={}&y={}&z={}", n % 8, n / 8 % 8, n / 64)),
        numbered(64, |n| {
            format!(
                "/files/{}/{}/{}/x.pdf",
                ["a", "b", "c", "d"][n % 4],
                ["a", "b", "c", "d"][n / 4 % 4],
                ["a", "b", "c", "d"][n / 16]
            )
        }),
    ]
    .concat()
}

fn crawl_log(urls: &[String]) -> String {
    urls.iter().map(|url| fetched(url)).collect()
}

#[test]
fn the_offered_rules_take_the_traps_and_leave_the_rest() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let folder = Folder::new();
    let on_host = |paths: Vec<String>| {
        Vec::from_iter(paths.into_iter().map(|path| format!("https://a.example{path}")))
    };
    let (kinds, traps): (Vec<_>, Vec<_>) =
        planted(rng).into_iter().map(|(kind, paths)| (kind, on_host(paths))).unzip();
    let others = on_host(innocent(rng));
    let mut all = [traps.concat(), others.clone()].concat();
    rng.shuffle(&mut all);
    let logs = [folder.write("crawl.log", crawl_log(&all))];
    let bean = |class| format!(r#"<bean class="org.archive.modules.deciderules.{class}"/>"#);
    let job = format!(
        r#"<beans><bean id="scope" class="org.archive.modules.deciderules.DecideRuleSequence"><property name="rules"><list>{}RULES</list></property></bean></beans>"#,
        bean("AcceptDecideRule")
    );
    for (name, text) in [
        ("regex-urlfilter.txt", "RULES\n+.\n"),
        ("ignores", "RULES\n"),
        ("r.toml", "RULES\n"),
        ("fast-urlfilter.txt", "RULES\n"),
        ("job.cxml", &job),
    ] {
        let with = |rules: &str| {
            Sieve::new(
                Rules::parse(name, &text.replace("RULES", rules), &RuleOptions::default()).unwrap(),
            )
        };
        let found =
            with("").traps(&logs, &ScanOptions { threads: 1, ..Default::default() }).unwrap();
        let mut found_kinds = Vec::from_iter(found.traps.iter().map(|trap| trap.kind));
        found_kinds.sort();
        assert_eq!(
            Vec::from_iter(found_kinds.into_iter().map(<&str>::from)),
            kinds,
            "{:#?}",
            found.traps
        );
        let mended = with(
            &Vec::from_iter(found.traps.iter().map(|trap| trap.rule.clone().unwrap())).join("\n"),
        );
        let taken = |urls: &[String]| {
            urls.iter()
                .filter(|url| mended.decide(url).unwrap().verdict == Verdict::Exclude)
                .count()
        };
        assert!(traps.iter().all(|urls| 100 * taken(urls) >= 95 * urls.len()), "{name}");
        assert_eq!(
            (taken(&others), taken(&all) as u64),
            (0, found.traps.iter().map(|trap| trap.taken).sum()),
            "{name}"
        );
        if name == "ignores" {
            assert_eq!(
                found,
                with("")
                    .traps(
                        &logs,
                        &ScanOptions { threads: 3, chunk_bytes: 5000, ..Default::default() }
                    )
                    .unwrap()
            );
            assert_eq!(mended.traps(&logs, &ScanOptions::default()).unwrap().traps, []);
        }
    }
    // One wildcard is coarser. It is still run, and withheld where it takes too much.
    for (name, text) in [
        ("a.example.robots.txt", "User-agent: *\n"),
        ("r.toml", "system = 'sharepoint'\ncontent_source = 'sharepoint'\n"),
    ] {
        let found = sieve(name, text).traps(&logs, &ScanOptions::default()).unwrap();
        let offered = Vec::from_iter(found.traps.iter().filter(|trap| trap.rule.is_some()));
        assert!(
            offered.len() >= 6 && offered.iter().all(|trap| trap.others_taken == 0),
            "{:#?}",
            found.traps
        );
    }
}

#[test]
fn a_session_id_gets_a_normaliser_that_keeps_every_page() {
    let folder = Folder::new();
    let rng = &mut fastrand::Rng::with_seed(2);
    let query = |n: usize, sid: String| {
        [format!("t={}&sid={sid}", n % 5), format!("sid={sid}&t={}", n % 5)][n % 2].clone()
    };
    let urls = numbered(100, |n| format!("http://f.example/view.php?{}", query(n, token(rng))));
    folder.write("conf/regex-urlfilter.txt", "+.\n");
    let ran =
        folder.pipe("traps conf/regex-urlfilter.txt --format json", urls.join("\n").as_bytes());
    let trap = &serde_json::from_str::<serde_json::Value>(&ran.out).unwrap()["traps"][0];
    assert_eq!(trap["evidence"], "`sid` has 100 values in 100 URLs, and 5 URLs remain without it");
    assert_eq!(trap["pages_lost"], 5);
    assert!(urls.iter().all(|url| !ran.out.contains(url)), "a session id is a secret");

    folder.write("conf/nutch-site.xml", "<configuration/>");
    folder.write(
        "conf/regex-normalize.xml",
        format!("<regex-normalize>{}</regex-normalize>", trap["normalizer"].as_str().unwrap()),
    );
    let conf = Sieve::new(Rules::load(folder.path("conf"), &RuleOptions::default()).unwrap());
    let pages = BTreeSet::from_iter(urls.iter().map(|url| conf.explain(url).unwrap().seen_as));
    assert_eq!(
        pages,
        BTreeSet::from_iter(numbered(5, |n| format!("http://f.example/view.php?t={n}")))
    );

    folder.write("urls", urls.join("\n"));
    let plan = folder.json("plan conf urls");
    assert!(
        plan["traps"] == 1 && plan["shapes"][0]["candidate"].is_null(),
        "an exclusion would lose the forum"
    );
}

#[test]
fn digests_show_copies_and_clear_what_differs() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    let mut log = "url,status,digest\n".to_owned();
    for n in 0..200 {
        for (path, content) in [
            ("/a/N", "N"),
            ("/a/N?from=x", "N"),
            ("/mirror/a/N", "N"),
            ("/a/N?lang=fr", "frN"),
            ("/tag/N", "empty"),
        ] {
            log += &format!("http://h{path},200,{content}\n").replace('N', &n.to_string());
        }
        log += &format!("http://h/gone/{n},404,error\n");
    }
    folder.write("log.csv", log);
    let found = folder.json("traps r.txt log.csv");
    let evidence = BTreeSet::from_iter(
        found["traps"].as_array().unwrap().iter().map(|trap| trap["evidence"].as_str().unwrap()),
    );
    assert_eq!(
        Vec::from_iter(evidence),
        [
            "200 URLs have `/mirror`, and 100% of their digests are also logged without it",
            "200 URLs have `/tag/`, and only 1 distinct digest",
            "200 URLs have `from`, and 100% of their digests are also logged without it",
        ]
    );
}
