//! The seeds that redirects add.

use std::collections::BTreeSet;

use crawlsieve::{AuditOptions, Outcome, Rules, ScanOptions, Verdict};
use fastrand::Rng;

use super::*;

const HOSTS: usize = 30;

/// Hosts 0 to 4 are seeds, and host 9 is blocked.
fn scope(rest: &str) -> String {
    let rules = [
        bean("SurtPrefixed", &[]),
        bean("Transclusion", &[]),
        bean("MatchesRegex", &[("decision", "REJECT"), ("regex", "http://h9.org/.*")]),
    ];
    job(&rules, &(seeds("h0.org\nh1.org\nh2.org\nh3.org\nh4.org") + rest))
}

/// The lines of a crawl in which some hosts redirect, and how many of them a crawler that went in order would allow.
fn crawl(rng: &mut Rng) -> (Vec<String>, u64) {
    let mut lines = Vec::new();
    let mut allowed = 0;
    let mut seeds = BTreeSet::from_iter(0..5);
    let mut unused: Vec<_> = (7..HOSTS).collect();
    rng.shuffle(&mut unused);
    // Hosts 5 and 6 were seeds once, but are no longer listed.
    for mut host in 0..7 {
        lines.push(logged(&format!("http://h{host}.org/ - -")));
        allowed += u64::from(host < 5);
        for hops in 1..=rng.usize(..7) {
            let Some(target) = unused.pop() else { break };
            lines.push(logged(&format!(
                "http://h{target}.org/ {} http://h{host}.org/",
                "R".repeat(hops)
            )));
            allowed += u64::from(target != 9);
            if seeds.contains(&host) && hops < 5 && target != 9 {
                seeds.insert(target);
            }
            host = target;
        }
    }
    for page in 0..200 {
        let host = rng.usize(..HOSTS);
        lines.push(logged(&format!("http://h{host}.org/{page} RL http://h{host}.org/")));
        allowed += u64::from(seeds.contains(&host));
    }
    (lines, allowed)
}

#[test]
fn the_report_is_the_same_however_the_log_is_shuffled_and_split() {
    let folder = Folder::new();
    let sieve = Sieve::new(
        Rules::load(folder.write("job.cxml", scope("")), &RuleOptions::default()).unwrap(),
    );
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let (mut lines, allowed) = crawl(rng);
        let mut reports = Vec::new();
        for _ in 0..6 {
            rng.shuffle(&mut lines);
            let parts = lines.chunks(rng.usize(20..=lines.len())).enumerate();
            let logs: Vec<_> = parts
                .map(|(number, part)| folder.write(&format!("{number}.log"), part.concat()))
                .collect();
            let options = ScanOptions {
                threads: rng.usize(1..4),
                chunk_bytes: rng.usize(100..3000),
                ..ScanOptions::default()
            };
            let run = sieve.audit(
                &logs,
                &AuditOptions { proofs: false, ..AuditOptions::default() },
                &options,
            );
            let Outcome::Audit(mut audit) = run.unwrap().outcome() else {
                panic!("an audit gives an audit")
            };
            assert_eq!(audit.verdicts.get(Verdict::Include), allowed, "seed {seed}");
            audit.input.accounts.files = 0;
            reports.push(audit);

            let mut rows = Vec::new();
            sieve
                .classify(
                    &logs,
                    crawlsieve::RowFormat::Tsv,
                    &[Verdict::Include],
                    &options,
                    &mut rows,
                )
                .unwrap();
            assert_eq!(
                rows.iter().filter(|&&byte| byte == b'\n').count() as u64,
                allowed,
                "seed {seed}"
            );
        }
        assert!(reports.iter().all(|report| *report == reports[0]), "seed {seed}");
    }
}

fn two_parts(folder: &Folder) -> String {
    folder.write("job.cxml", scope(""));
    folder.write("logs/1.log", logged("http://a.org/ R http://h0.org/").replace(" 200 ", " 301 "));
    folder.write(
        "logs/2.log",
        ["http://b.org/ RR http://a.org/", "http://b.org/x RRL http://b.org/"].map(logged).concat(),
    );
    folder.read("logs/2.log") + &folder.read("logs/1.log")
}

#[test]
fn redirects_count_from_a_pipe_behind_a_filter_and_in_every_job() {
    let folder = Folder::new();
    let log = two_parts(&folder);
    assert_eq!(folder.pipe("classify job.cxml --only exclude", &gzip(&log)).out, "");
    assert_eq!(folder.json("audit job.cxml logs --status 200")["verdicts"]["include"], 2);
    assert_eq!(
        folder.json("audit job.cxml logs")["input"]["added_seeds"],
        serde_json::json!(["http://a.org/", "http://b.org/"])
    );
    assert_eq!(folder.json("plan job.cxml logs")["urls"], 3);

    // Without the seed, what its redirect let in is lost too.
    folder.write("fewer.cxml", scope("").replace("h0.org", ""));
    assert_eq!(folder.json("diff job.cxml fewer.cxml logs")["lost"], 1);
    let processor = bean(
        "org.archive.crawler.postprocessor.CandidatesProcessor",
        &[("seedsRedirectNewSeeds", "false")],
    );
    folder.write("off.cxml", scope(&processor));
    assert_eq!(folder.json("audit off.cxml logs")["verdicts"]["exclude"], 1);
    assert_eq!(folder.json("diff job.cxml off.cxml logs")["lost"], 1);
    assert!(folder.json("diff job.cxml off.cxml")["equivalent"].is_null());
}

#[test]
fn parts_that_know_different_seeds_merge_only_once_they_are_given_the_same() {
    let folder = Folder::new();
    two_parts(&folder);
    let save = |options: &str| {
        for part in [1, 2] {
            folder.json(&format!("audit job.cxml logs/{part}.log --save {part}.run {options}"));
        }
    };
    save("");
    folder.assert_refuses("merge 1.run 2.run", "--seeds added.txt");
    assert_eq!(folder.run("seeds job.cxml logs -o added.txt").status, 0);
    save("--seeds added.txt");
    assert_eq!(
        folder.json("merge 1.run 2.run")["verdicts"],
        folder.json("audit job.cxml logs")["verdicts"]
    );

    assert!(
        folder
            .run("explain job.cxml http://b.org/x --hop-path L --seeds added.txt")
            .out
            .contains("verdict   include")
    );

    // The list adds nothing to a job that lacks the seed, or that keeps a target out.
    let lacking = [scope("").replace("h0.org", ""), scope("").replace("h9.org/.*", "b.org/")];
    for (new, lost) in lacking.into_iter().zip([1, 2]) {
        folder.write("new.cxml", new);
        for part in [1, 2] {
            folder.json(&format!(
                "diff job.cxml new.cxml logs/{part}.log --seeds added.txt --save {part}.run"
            ));
        }
        assert_eq!(folder.json("merge 1.run 2.run")["lost"], lost);
        assert_eq!(folder.json("diff job.cxml new.cxml logs")["lost"], lost);
    }

    // The first redirect widens nothing, but the second part cannot know that it has made a seed.
    folder.write("logs/1.log", logged("https://h0.org/ R http://h0.org/"));
    folder.write("logs/2.log", logged("http://b.org/ RR https://h0.org/"));
    save("");
    folder.assert_refuses("merge 2.run 1.run", "different seeds");
}
