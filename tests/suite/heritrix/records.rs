//! What a log knows besides the URL: its facts, the way back to the seed, and the crawler's own verdicts.

use serde_json::json;

use super::*;

#[test]
fn rules_read_the_referrer() {
    let with_referrer =
        |class, decision| bean(class, &[("alsoCheckVia", "true"), ("decision", decision)]);
    let table = "include http://a.org/ L http://b.org/
                 include http://b.org/ L https://a.org/x
                 exclude http://b.org/ L http://c.org/
                 exclude http://b.org/ L";
    assert_verdicts(&job(&[with_referrer("SurtPrefixed", "ACCEPT")], &seeds("a.org")), table);
    assert_verdicts(
        &job(&[bean("Accept", &[]), with_referrer("NotSurtPrefixed", "REJECT")], &seeds("a.org")),
        table,
    );
    assert_verdicts(
        &job(&[bean("ViaSurtPrefixed", &[("surtPrefixes", &list(&["http://(org,a,"]))])], ""),
        "include http://b.org/ L http://www.a.org/\nexclude http://a.org/ L http://b.org/",
    );
    assert_verdicts(
        &job(&[bean("HasVia", &[])], ""),
        "include http://a/ L http://b/\nexclude http://a/ -",
    );
    assert_verdicts(
        &job(&[bean("HopCrossesAssignmentLevelDomain", &[])], ""),
        "include http://a.co.uk/ L http://b.co.uk/\nexclude http://x.a.co.uk/ L https://y.a.co.uk:8/",
    );
    assert_verdicts(
        &job(&[bean("SeedAccept", &[])], ""),
        "include http://a/ RR\nexclude http://a/ LR",
    );
}

#[test]
fn both_forms_of_the_log_give_every_fact_and_other_logs_none() {
    let folder = Folder::new();
    let rules = [
        bean("SourceSeed", &[("sourceSeeds", &list(&["a.org"]))]),
        bean("ContentTypeMatchesRegex", &[("regex", "image/.*")]),
        bean(
            "uk.bl.wap.modules.deciderules.AnnotationMatchesListRegexDecideRule",
            &[("regexList", &list(&["ip:10.*"]))],
        ),
        bean("ViaSurtPrefixed", &[("surtPrefixes", &list(&["v.org"]))]),
    ];
    folder.write("job.cxml", job(&rules, ""));
    let records = [
        ["-", "text/html", "-", "-"],
        ["-", "text/html", "a.org", "-"],
        ["-", "image/gif", "b.org", "-"],
        ["-", "text/html", "-", "3t,ip:10.0.0.1"],
        ["http://v.org/", "text/html", "-", "ip:9.0.0.10"],
    ];
    let lines = records.map(|[via, mime, seed, notes]| {
        format!("2026-03-04T09:00:00.000Z 200 5 http://h/ L {via} {mime} #001 - - {seed} {notes}\n")
    });
    let objects = records.map(|record| {
        let [via, mime, seed, notes] = record.map(|field| (field != "-").then_some(field));
        format!("{}\n", json!({"url": "http://h/", "hop_path": "L", "via": via, "mimetype": mime, "seed": seed, "annotations": notes}))
    });
    for log in [lines.concat(), objects.concat()] {
        let ran = folder.pipe("classify job.cxml", log.as_bytes());
        assert_eq!(String::from_iter(ran.out.lines().map(|row| &row[8..9])), "-1234");
        assert!(!ran.err.contains("without it"), "{}", ran.err);
    }
    let ran = folder.pipe("classify job.cxml", b"http://h/");
    assert!(ran.out.starts_with("unknown") && ran.err.contains("read the referrer"));
}

#[test]
fn the_scope_log_shows_rejections_and_where_the_crawler_disagrees() {
    let folder = Folder::new();
    let scope = |regex| {
        let rules = [
            bean("Accept", &[]),
            bean("TooManyHops", &[("maxHops", "2")]),
            bean("MatchesRegex", &[("decision", "REJECT"), ("regex", regex)]),
            bean(
                "uk.bl.wap.modules.deciderules.OutbackCDXRecentlySeenDecideRule",
                &[("decision", "REJECT")],
            ),
        ];
        job(&rules, "")
    };
    folder.write("old.cxml", scope(".*/trap.*"));
    folder.write("new.cxml", scope(".*/trap"));
    let lines = [
        r#"0 AcceptDecideRule ACCEPT http://h/a {"hopPath":"L","via":"http://h/","host":"h"}"#,
        r#"1 TooManyHopsDecideRule REJECT http://h/a {"hopPath":"LLL","host":"h"}"#,
        r#"2 MatchesRegexDecideRule REJECT http://h/traps {"hopPath":"L","host":"h"}"#,
        r#"0 AcceptDecideRule ACCEPT http://h/trap?token=hunter2hunter2"#,
        r#"0 AcceptDecideRule ACCEPT http://h/no-hop-path"#,
        r#"3 OutbackCDXRecentlySeenDecideRule REJECT http://h/seen {"hopPath":"L","host":"h"}"#,
    ];
    folder.write(
        "scope.log",
        lines.map(|line| format!("2026-03-04T09:00:00.000Z {line}\n")).concat(),
    );
    let audit = folder.json("audit old.cxml scope.log --save scope.run");
    assert_eq!((&audit["rules"][2]["wins"], &audit["forbidden"]), (&json!(2), &json!([])));
    let disagreement = json!({"rule": 3, "verdict": "exclude", "cause": "rule", "urls": 1, "samples": ["http://h/trap?token=***"]});
    assert_eq!(audit["disagreements"], json!({"checked": 4, "differ": 1, "rules": [disagreement]}));
    assert_eq!(folder.json("merge scope.run")["disagreements"], audit["disagreements"]);
    let diff = folder.json("diff old.cxml new.cxml scope.log");
    assert_eq!([&diff["old_verdicts"]["include"], &diff["new_verdicts"]["include"]], [2, 3]);

    folder.write("crawl.log", logged("http://h/a L -"));
    assert!(folder.json("audit old.cxml crawl.log --save crawl.run")["disagreements"].is_null());
    folder.assert_refuses("audit old.cxml crawl.log scope.log", "cannot be added");
    folder.assert_refuses("merge crawl.run scope.run", "cannot be added");

    let decided = r#" {"size":1,"scopeDecision":"ACCEPT by rule #0 AcceptDecideRule"}"#;
    folder.write("uk.log", logged("http://h/trap L -").replace('\n', decided));
    assert_eq!(folder.json("audit old.cxml uk.log")["disagreements"]["differ"], 1);
}

#[test]
fn explain_follows_the_referrers_in_a_log_back_to_the_seed() {
    let folder = Folder::new();
    folder.write(
        "job.cxml",
        job(&[bean("SurtPrefixed", &[]), bean("Transclusion", &[])], &seeds("a.org")),
    );
    let records = [
        "http://c.org/1.gif RLE http://b.org/page",
        "http://b.org/page RLL http://b.org/other",
        "http://b.org/page RL http://b.org/",
        "http://b.org/ R http://a.org/",
        "http://a.org/ - -",
        "http://d.org/ LL http://lost.org/",
    ];
    let log = records.map(logged).concat();
    let ran = folder.pipe(
        "explain job.cxml --log - --format json http://c.org/1.gif http://e.org/",
        log.as_bytes(),
    );
    let found = &serde_json::from_str::<serde_json::Value>(&ran.out).unwrap()["urls"];
    let trail = found[0]["trail"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| format!("{} {}", step["hop_path"], step["verdict"]).replace('"', ""));
    assert_eq!(Vec::from_iter(trail), ["RLE include", "RL include", "R include", " include"]);
    assert_eq!((&found[0]["verdict"], &found[1]["trail"]), (&json!("include"), &json!([])));
    let text = folder.pipe("explain job.cxml --log - http://D.org", log.as_bytes()).out;
    assert!(text.contains("http://lost.org/, of which the logs have no record"), "{text}");
}

/// A scan remembers what each hop path came to, and a single decision does not.
#[test]
fn a_scan_reads_hop_paths_as_single_decisions_do() {
    let rules = [
        bean("MatchesRegex", &[("regex", ".*/in/.*")]),
        bean("TooManyHops", &[("maxHops", "9")]),
        bean("Transclusion", &[]),
        bean("HopsPathMatchesRegex", &[("regex", ".*XX.*"), ("decision", "REJECT")]),
        bean("PrerequisiteAccept", &[]),
    ];
    let job = job(&rules, "");
    let mut rng = fastrand::Rng::with_seed(7);
    let records = Vec::from_iter((0..20_000).map(|page| {
        let hops = String::from_iter(
            (0..rng.usize(1..20))
                .filter_map(|_| rng.choice(b"LLLEXRP"))
                .map(|&hop| char::from(hop)),
        );
        (format!("http://a.org/{}/{page}", ["in", "out"][rng.usize(..2)]), hops)
    }));
    let folder = Folder::new();
    folder.write("crawler-beans.cxml", &job);
    let lines = records.iter().map(|(url, hops)| logged(&format!("{url} {hops} http://a.org/")));
    folder.write("crawl.log", String::from_iter(lines));

    let rows = folder.run("classify crawler-beans.cxml crawl.log").out;
    assert_eq!(rows.lines().count(), records.len());
    let sieve = sieve("crawler-beans.cxml", &job);
    for (row, (url, hops)) in rows.lines().zip(&records) {
        let decision =
            sieve.decide_with(url, Facts::default().with_hop_path(hops.as_str())).unwrap();
        assert_eq!(row.split('\t').next(), Some(decision.verdict.name()), "{url} {hops}");
    }
}
