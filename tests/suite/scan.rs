//! Results do not depend on how a log is cut up, and odd lists give the right counts.

use crawlsieve::{AuditOptions, Outcome, RowFormat, ScanOptions, Sieve, Tuning};

use crate::common::generator::Generator;
use crate::common::*;

#[test]
fn chunks_threads_and_tuning_change_nothing_and_match_a_rule_by_rule_loop() {
    let (mut generator, folder) = (Generator::new(7), Folder::new());
    let regexes =
        [generator.regexes(150), vec![r"\.pdf$".to_owned(), "/news/.*=".to_owned()]].concat();
    let rules = regexes.iter().map(|regex| format!("-{regex}\n")).collect::<String>() + "+.\n";
    let lists = [
        generator.list(6000) + "no URL\n\n" + &generator.list(300),
        generator.list(50),
        String::new(),
    ];
    let logs: Vec<_> =
        lists.iter().enumerate().map(|(n, list)| folder.write(&n.to_string(), list)).collect();
    let oracles: Vec<_> =
        regexes.iter().map(|regex| regex_automata::meta::Regex::new(regex).unwrap()).collect();
    let all = lists.concat();
    let rows = all.lines().filter(|line| line.starts_with("http")).map(|url| {
        match oracles.iter().position(|oracle| oracle.is_match(url)) {
            Some(index) => format!("exclude\t{}\t{url}\n", index + 1),
            None => format!("include\t{}\t{url}\n", oracles.len() + 1),
        }
    });
    let (expected, mut first): (String, Option<Outcome>) = (rows.collect(), None);
    for (threads, chunk_bytes, cache_bytes) in
        [(1, 1 << 22, 1 << 27), (2, 1, 1 << 27), (3, 4097, 1 << 14), (8, 100_000, 1 << 27)]
    {
        let sieve = Sieve::tuned(
            rules_with("r.txt", &rules, &Default::default()),
            Tuning { cache_bytes, ..Tuning::default() },
        );
        let (options, mut out) =
            (ScanOptions { threads, chunk_bytes, ..ScanOptions::default() }, Vec::new());
        let accounts = sieve.classify(&logs, RowFormat::Tsv, &[], &options, &mut out).unwrap();
        assert!(out == expected.as_bytes(), "{threads} threads, chunks of {chunk_bytes}");
        assert_eq!(
            (accounts.urls, accounts.malformed, accounts.malformed_records[0].source.line),
            (6350, 1, 6001)
        );
        let audit = sieve
            .audit(
                &logs,
                &AuditOptions { proofs: false, hosts: true, samples: 3, ..AuditOptions::default() },
                &options,
            )
            .unwrap()
            .outcome();
        assert!(*first.get_or_insert(audit.clone()) == audit);
    }
}

#[test]
fn lists_as_people_save_them() {
    let folder = Folder::new();
    folder.write("r.txt", "-\\.gif$\n-caf.$\n+.\n");
    let padding = "http://filler.example/0123456789012345678901234567890123456789\n".repeat(5000);
    let endings: [&[u8]; 6] = [
        b"http://a/b.gif\nhttp://a/caf\xe9\n",
        b"http://a/b.gif\r\nhttp://a/caf\xc3\xa9\r\n",
        b"http://a/b.gif\nhttp://a/cafe",
        b"\n  http://a/b.gif \t\n\n\r\nhttp://a/cafe\n\n",
        b"http://a/\xff.gif\nhttp://a/cafe\r",
        b"http://a/b.gif\n\\\\nas\\cafe\n",
    ];
    for (ending, mark, filler) in endings.iter().flat_map(|ending| {
        [(ending, "", ""), (ending, "\u{feff}", ""), (ending, "\u{feff}", &*padding)]
    }) {
        let bytes = [mark.as_bytes(), filler.as_bytes(), ending].concat();
        folder.write("log", &bytes);
        let audit = folder.json("audit r.txt log --no-proofs");
        assert_eq!(
            [&audit["rules"][0]["wins"], &audit["rules"][1]["wins"], &audit["input"]["malformed"]],
            [1, 1, 0],
            "{ending:?}"
        );
        assert_eq!(folder.pipe("classify r.txt --only exclude", &bytes).out.lines().count(), 2);
    }
    for (bytes, urls) in [
        (Vec::new(), 0),
        (utf16("http://a/\r\nhttp://b/"), 2),
        (b"http://a/\rhttp://b/\r".to_vec(), 2),
    ] {
        folder.write("log", bytes);
        assert_eq!(folder.json("audit r.txt log")["input"]["urls"], urls);
    }
}

#[test]
fn a_url_in_memory_with_a_line_break_is_one_malformed_record() {
    let (sieve, urls) = (sieve("r.txt", "+.\n"), ["http://a/\nhttp://b/", "", "http://c/\n"]);
    let found: Vec<_> =
        sieve.classifier().classify(urls.map(str::as_bytes)).iter().map(Option::is_some).collect();
    assert_eq!(found, [false, false, true]);
}

#[test]
fn an_audit_says_who_took_a_rules_urls() {
    let folder = Folder::new();
    folder.write("r.txt", "-/a\n+/a/b\n+/c\n-/never\n");
    folder.write("log", "http://h/a/b/long\nhttp://h/a/b\nhttp://h/a/b\nhttp://h/c\nhttp://h/d\n");
    let audit = folder.json("audit r.txt log --samples 1");
    let column = |key: &str| {
        audit["rules"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rule| rule[key].to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!([column("wins"), column("matches")], ["3 0 1 0", "3 3 1 0"]);
    assert_eq!(column("traffic"), r#""hit" "outvoted" "hit" "unseen""#);
    assert_eq!(column("taken_by"), r#"[] [{"rule":1,"urls":3}] [] []"#);
    assert_eq!(column("samples"), r#"["http://h/a/b"] [] ["http://h/c"] []"#);
    assert_eq!(
        (&audit["unmatched"], &audit["input"]["bytes"]),
        (&1.into(), &serde_json::Value::Null)
    );
}

/// The gate starts at a megabyte. The last URL ends where the mapped file's last page does.
#[test]
fn the_gate_changes_nothing_in_a_long_log_that_fills_its_last_page() {
    let (mut generator, folder) = (Generator::new(11), Folder::new());
    let extra = [r"\.pdf$", r"(/[^/]+)/[^/]+\1/", "^https://[^/]+/news/.*=", "last$"];
    let regexes = [generator.regexes(300), extra.map(String::from).to_vec()].concat();
    let rules = regexes.iter().map(|regex| format!("-{regex}\n")).collect::<String>() + "+.\n";
    let mut list = generator.list(30_000) + "http://a.example/";
    list += &"x".repeat((list.len() + 5).next_multiple_of(1 << 16) - list.len() - 5);
    let logs = [folder.write("list", list + "last\n")];
    let rows = |tuning| {
        let sieve = Sieve::tuned(rules_with("r.txt", &rules, &Default::default()), tuning);
        let mut out = Vec::new();
        sieve.classify(&logs, RowFormat::Tsv, &[], &ScanOptions::default(), &mut out).unwrap();
        String::from_utf8(out).unwrap()
    };
    let (all, expected) = (Tuning::default(), rows(Tuning { gate: false, ..Tuning::default() }));
    assert!(expected.lines().last().unwrap().starts_with("exclude\t304\t"));
    assert!(rows(all) == expected);
    assert!(rows(Tuning { few_keys: 0, ..all }) == expected);
}
