//! `sole`, `harmless` and the gate on widening, against deleting the lines and trying every URL.

use crawlsieve::{
    AuditOptions, Change, DiffGate, DiffOptions, Outcome, RuleOptions, Rules, ScanOptions, Sieve,
    Verdict,
};

use crate::common::*;

const PATTERNS: [&str; 10] = ["/a", "/b", "a$", "b$", "ab", "/a+$", "/ba", "aa|bb", "/.b", "."];

/// Some lines, each of one of two files.
type Lines = Vec<(usize, String)>;

fn random_lines(rng: &mut fastrand::Rng, files: usize) -> Lines {
    let mut lines = Vec::from_iter((0..rng.usize(2..7)).map(|_| {
        (
            rng.usize(..files),
            format!("{}{}\n", rng.choice(["+", "-"]).unwrap(), rng.choice(PATTERNS).unwrap()),
        )
    }));
    lines.sort_by_key(|(file, _)| *file);
    lines
}

fn load(folder: &Folder, lines: &Lines, files: usize, is_deleted: impl Fn(u32) -> bool) -> Rules {
    let mut chain = Vec::new();
    for file in 0..files {
        let own = (1..).zip(lines).filter(|(id, (of, _))| *of == file && !is_deleted(*id));
        folder.write(&file.to_string(), String::from_iter(own.map(|(_, (_, line))| &**line)));
        chain.push(format!("{{ file = '{file}', dialect = 'nutch' }}"));
    }
    Rules::load(
        folder.write("r.toml", format!("chain = [{}]", chain.join(", "))),
        &RuleOptions::default(),
    )
    .unwrap()
}

#[test]
fn deleting_a_line_does_what_sole_and_harmless_say() {
    let folder = Folder::new();
    let word = |number: usize| format!("{number:b}")[1..].replace('0', "a").replace('1', "b");
    let urls = Vec::from_iter((1..64).map(|number| format!("x://h/{}", word(number))));
    let logs = [0, 1].map(|half| {
        folder.write(
            &format!("log{half}"),
            String::from_iter(urls.iter().skip(half).step_by(2).map(|url| format!("{url}\n"))),
        )
    });
    let mut settled = [0; 2];
    for seed in 0..60 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let files = rng.usize(1..3);
        let lines = random_lines(rng, files);
        let whole = Sieve::new(load(&folder, &lines, files, |_| false));
        let verdict = |sieve: &Sieve, url: &str| sieve.decide(url).unwrap().verdict;
        let changes = |other: &Sieve| {
            urls.iter().filter(|url| verdict(&whole, url) != verdict(other, url)).count() as u64
        };
        let alone = Vec::from_iter(
            (1..=lines.len() as u32)
                .map(|id| Sieve::new(load(&folder, &lines, files, |other| other == id))),
        );

        let options =
            ScanOptions { threads: rng.usize(1..4), chunk_bytes: 64, ..Default::default() };
        let counting = AuditOptions { proofs: false, ..Default::default() };
        let mut run = whole.audit(&logs[..1], &counting, &options).unwrap();
        run.merge(whole.audit(&logs[1..], &counting, &options).unwrap()).unwrap();
        let Outcome::Audit(audit) = run.outcome() else { panic!() };
        assert_eq!(
            Vec::from_iter(audit.rules.iter().map(|rule| rule.sole.unwrap())),
            Vec::from_iter(alone.iter().map(changes)),
            "{lines:?}"
        );

        let deleted = rng.u32(..);
        let new = Sieve::new(load(&folder, &lines, files, |id| deleted >> id & 1 == 1));
        let gate = DiffOptions { fail_on: vec![DiffGate::Widening], ..Default::default() };
        let Outcome::Diff(diff) = Change::new(whole.rules(), new.rules())
            .diff(&logs[..0], &gate, &options)
            .unwrap()
            .outcome()
        else {
            panic!()
        };
        let together = Sieve::new(load(&folder, &lines, files, |id| {
            diff.removed.iter().any(|removed| removed.id == id)
        }));
        let each = diff
            .removed
            .iter()
            .map(|removed| (removed.harmless, &removed.example, &alone[removed.id as usize - 1]));
        for (harmless, example, without) in
            each.chain([(diff.harmless_together, &diff.harmed_together, &together)])
        {
            match (harmless, example) {
                (Some(true), None) => assert_eq!(changes(without), 0, "{lines:?}"),
                (Some(false), Some(url)) => {
                    assert_ne!(verdict(&whole, url), verdict(without, url), "{lines:?}")
                }
                open => assert_eq!(open, (None, &None)),
            }
            settled[usize::from(harmless.is_some())] += 1;
        }
        let widens = |url: &str| {
            verdict(&whole, url) == Verdict::Exclude && verdict(&new, url) == Verdict::Include
        };
        match diff.failures.first() {
            Some(failure) => assert!(widens(failure.url.as_ref().unwrap()), "{lines:?}"),
            None => assert!(!urls.iter().any(|url| widens(url)), "{lines:?}"),
        }
    }
    assert!(settled[1] > 20 * settled[0], "{settled:?}");
}

#[test]
fn twins_are_harmless_alone_but_not_together() {
    let folder = Folder::new();
    folder.write("old.txt", "-/x\n-/[x]\n+.\n");
    folder.write("new.txt", "+.\n");
    let diff = folder.json("diff old.txt new.txt");
    assert_eq!(
        [
            &diff["removed"][0]["harmless"],
            &diff["removed"][1]["harmless"],
            &diff["harmless_together"]
        ],
        [true, true, false]
    );
    // Without its last line, this list would let everything in.
    folder.write("r.toml", "system = 'lists'\ninclude = ['a']\n");
    folder.write("urls", "http://a/\n");
    assert!(folder.json("audit r.toml urls")["rules"][0]["sole"].is_null());
}

#[test]
fn a_diff_splits_its_losses_and_identifies_its_logs() {
    let folder = Folder::new();
    folder.write("old.txt", "+.\n");
    folder.write("new.txt", "-/x\n+.\n");
    folder.write("log.csv", "url,status,mime\nhttp://a/x1,200,text/html; charset=utf-8\nhttp://a/x2,200,text/html\nhttp://a/x3,404,\nhttp://a/,200,text/html\n");
    let diff = folder.json("diff old.txt new.txt log.csv");
    assert_eq!(
        diff["lost_responses"],
        serde_json::json!([{"status": 200, "mime": "text/html", "urls": 2}, {"status": 404, "mime": null, "urls": 1}])
    );
    let hash = diff["input"]["logs"][0]["hash"].as_str().unwrap();
    assert!(folder.run("diff old.txt new.txt log.csv --format markdown").out.contains(hash));
    folder.write("log.csv", "url\nhttp://b/\n");
    assert_ne!(folder.json("diff old.txt new.txt log.csv")["input"]["logs"][0]["hash"], hash);
}
