//! Filters, groups and the places of forbidden fetches, against a naive count; and the gates of an audit.

use std::collections::BTreeMap;

use crawlsieve::{AuditOptions, GroupBy, LogOptions, Outcome, ScanOptions};
use serde_json::json;

use crate::common::*;

struct Logged {
    host: &'static str,
    domain: &'static str,
    path: String,
    mime: &'static str,
    status: i32,
    day: u32,
    seed: &'static str,
    size: u64,
}

fn random(rng: &mut fastrand::Rng) -> Logged {
    let hosts = [
        ("a.org", "a.org"),
        ("WWW.a.org:81", "a.org"),
        ("ba.org", "ba.org"),
        ("x.b.co.uk", "b.co.uk"),
        ("10.0.0.1", "10.0.0.1"),
    ];
    let (host, domain) = rng.choice(hosts).unwrap();
    Logged {
        host,
        domain,
        path: format!("/{}{}", rng.choice(["p", "x"]).unwrap(), rng.u32(..50)),
        mime: rng.choice(["text/html", "Text/HTML", "image/png", "image/gif", "-"]).unwrap(),
        status: rng.choice([200, 404, -2]).unwrap(),
        day: rng.u32(1..4),
        seed: rng.choice(["http://a.org/", "b.co.uk"]).unwrap(),
        size: rng.u64(..1000),
    }
}

impl Logged {
    fn line(&self) -> String {
        let Logged { host, path, mime, status, day, seed, size, .. } = self;
        format!(
            "2026-03-0{day}T09:00:00.000Z {status} {size} http://{host}{path} L - {mime} #001 - - {seed} - {{\"warcFilename\":\"{day}.warc.gz\"}}\n"
        )
    }

    fn key(&self, by: GroupBy) -> String {
        match by {
            GroupBy::Host => self.host.to_lowercase().replace(":81", ""),
            GroupBy::Domain => self.domain.to_owned(),
            GroupBy::Mime => self.mime.to_lowercase().replace('-', ""),
            GroupBy::Status => self.status.to_string(),
            GroupBy::Day => format!("2026-03-0{}", self.day),
            _ => self.seed.to_owned(),
        }
    }
}

#[test]
fn groups_and_filters_equal_a_naive_count_on_any_threads_and_after_a_merge() {
    let folder = Folder::new();
    let sieve = sieve("r.txt", "-/x[0-9]\n+.\n");
    let rng = &mut fastrand::Rng::with_seed(1);
    type Keeps = fn(&Logged) -> bool;
    let filters: [(_, Keeps); 4] = [
        (LogOptions::default(), |_| true),
        (LogOptions { domain: vec!["A.org".into()], ..Default::default() }, |one| {
            one.domain == "a.org"
        }),
        (
            LogOptions { mime: vec!["image/*".into(), "text/html".into()], ..Default::default() },
            |one| one.mime != "-",
        ),
        (LogOptions { seed: vec!["http://b.co.uk/".into()], ..Default::default() }, |one| {
            one.seed == "b.co.uk"
        }),
    ];
    for by in [
        GroupBy::Host,
        GroupBy::Domain,
        GroupBy::Mime,
        GroupBy::Status,
        GroupBy::Day,
        GroupBy::Seed,
    ] {
        let records = Vec::from_iter((0..600).map(|_| random(rng)));
        let logs = [0, 1].map(|half| {
            folder.write(
                &format!("{half}"),
                String::from_iter(records[300 * half..][..300].iter().map(Logged::line)),
            )
        });
        for (filter, keeps) in &filters {
            let options = ScanOptions {
                logs: filter.clone(),
                threads: rng.usize(1..4),
                chunk_bytes: rng.usize(200..9000),
                ..Default::default()
            };
            let audit = AuditOptions { by: Some(by), proofs: false, ..Default::default() };
            let mut merged = sieve.audit(&logs[..1], &audit, &options).unwrap();
            merged.merge(sieve.audit(&logs[1..], &audit, &options).unwrap()).unwrap();
            assert_eq!(merged.outcome(), sieve.audit(&logs, &audit, &options).unwrap().outcome());

            let mut groups = BTreeMap::<_, [u64; 3]>::new();
            let mut hosts = BTreeMap::<_, u64>::new();
            let mut warcs = BTreeMap::<_, u64>::new();
            for record in records.iter().filter(|record| keeps(record)) {
                let is_excluded = record.path.starts_with("/x");
                let [urls, bytes, excluded] = groups.entry(record.key(by)).or_default();
                (*urls, *bytes, *excluded) =
                    (*urls + 1, *bytes + record.size, *excluded + u64::from(is_excluded));
                if is_excluded && record.status > 0 {
                    *hosts.entry(record.key(GroupBy::Host)).or_default() += 1;
                    *warcs.entry(format!("{}.warc.gz", record.day)).or_default() += 1;
                }
            }
            let Outcome::Audit(found) = merged.outcome() else { panic!() };
            let listed = found.grouping.unwrap().groups;
            assert!(listed.is_sorted_by_key(|group| std::cmp::Reverse(group.urls)));
            let counts = listed.into_iter().map(|group| {
                (
                    group.key,
                    [
                        group.urls,
                        group.bytes.unwrap(),
                        group.verdicts.get(crawlsieve::Verdict::Exclude),
                    ],
                )
            });
            assert_eq!(BTreeMap::from_iter(counts), groups);
            assert_eq!(found.input.records, 600);
            assert_eq!(
                BTreeMap::from_iter(
                    found.forbidden[0].hosts.iter().map(|one| (one.host.clone(), one.urls))
                ),
                hosts
            );
            assert_eq!(
                BTreeMap::from_iter(
                    found.forbidden[0].warcs.iter().map(|one| (one.warc.clone(), one.urls))
                ),
                warcs
            );
        }
    }
}

#[test]
fn a_filter_or_a_grouping_on_a_missing_field_is_refused() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    folder
        .write("urls", "http://bücher.example/\nhttp://b/\nhttp://xn--bcher-kva.example/2\njunk\n");
    folder.write("crawl.log", fetched("http://a/"));
    for (words, message) in [
        ("urls --mime text/html", "no content type for --mime"),
        ("crawl.log --seed http://a/", "no seed for --seed"),
        ("urls --by day", "no time for --by"),
        ("crawl.log --by visitor", "no user agent"),
        ("urls --domain https://a/", "--domain needs a name"),
        ("crawl.log --mime html", "--mime needs a content type"),
    ] {
        folder.assert_refuses(&format!("audit r.txt {words}"), message);
    }
    let input = &folder.json("audit r.txt urls --domain bücher.example")["input"];
    assert_eq!([&input["urls"], &input["filtered"], &input["malformed"]], [2, 1, 1]);
}

#[test]
fn visitors_are_grouped_and_the_top_says_what_it_leaves_out() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    let line = |agent| {
        format!(
            "1.2.3.4 - - [04/Mar/2026:09:00:00 +0000] \"GET /a HTTP/1.1\" 200 5 \"-\" \"{agent}\"\n"
        )
    };
    folder.write("access.log", ["Bot/1 (x)", "Bot/1 (x)", "Other"].map(line).concat());
    let words = "audit r.txt access.log --base https://a --by visitor --top 1";
    let audit = folder.json(words);
    assert_eq!(
        [&audit["groups"][0]["key"], &audit["groups"][1], &audit["group_count"]],
        [&json!("Bot/1 (x)"), &json!(null), &json!(2)]
    );
    assert!(folder.run(words).out.contains("the largest 1 of 2"));
}

#[test]
fn fail_on_passes_only_on_evidence() {
    let folder = Folder::new();
    for (name, text) in [
        ("r.txt", "-/x\n+.\n".to_owned()),
        ("narrow.txt", "-/x\n-/y\n+.\n".to_owned()),
        ("both.txt", "-/y\n+.\n".to_owned()),
        ("lint.txt", "-/x\n-/a.php?id=\n+.\n".to_owned()),
        ("clean", fetched("http://a/")),
        ("dirty", fetched("http://a/x")),
        ("list", "http://a/\n".to_owned()),
    ] {
        folder.write(name, text);
    }
    for (words, status) in [
        ("audit r.txt clean --fail-on forbidden,unknown", 0),
        ("audit r.txt dirty", 0),
        ("audit r.txt dirty --fail-on forbidden", 1),
        ("audit r.txt list --fail-on forbidden", 1),
        ("audit r.txt clean --fail-on disagreement", 1),
        ("check r.txt --fail-on lint,undecided", 0),
        ("check lint.txt", 0),
        ("check lint.txt --fail-on lint", 1),
        ("diff r.txt narrow.txt --fail-on widening,lint", 0),
        ("diff narrow.txt r.txt clean --fail-on widening", 1),
        ("diff r.txt both.txt --fail-on widening", 1),
        ("diff r.txt narrow.txt --fail-on widening --no-proofs", 1),
        ("diff r.txt lint.txt --fail-on lint", 1),
        ("diff r.txt r.txt --fail-on forbidden", 2),
    ] {
        assert_eq!(folder.run(words).status, status, "{words}");
    }
}
