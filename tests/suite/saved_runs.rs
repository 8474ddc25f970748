//! Saved runs merge to the report of one run.

use crate::common::generator::Generator;
use crate::common::*;

#[test]
fn any_split_saved_and_merged_gives_the_report_of_one_run() {
    let folder = Folder::new();
    for seed in 0..3 {
        let (mut generator, rng) = (Generator::new(seed), &mut fastrand::Rng::with_seed(seed));
        let rules = generator.nutch_rules(30);
        folder.write("old", format!("-\\.pdf$\n{rules}"));
        folder.write("new", format!("-/tag/\n{rules}"));
        let (urls, mut parts) = (generator.list(500), vec![String::new(); rng.usize(2..6)]);
        for url in urls.lines().chain(urls.lines().take(200)) {
            let part = rng.usize(..parts.len());
            parts[part] += &if rng.u8(..100) == 0 {
                "junk\n".to_owned()
            } else {
                generator.crawl_log_line(url)
            };
        }
        let mut names: Vec<_> = (0..parts.len()).map(|n| format!("log{n}")).collect();
        names.iter().zip(&parts).for_each(|(name, part)| drop(folder.write(name, part)));
        for job in ["audit old --hosts", "diff old new", "plan old --deadline 1m"] {
            names.iter().for_each(|name| {
                assert_eq!(folder.run(&format!("{job} {name} --save {name}.run")).status, 0)
            });
            let logs = names.join(" ");
            rng.shuffle(&mut names);
            for format in ["json", "html"] {
                let merged =
                    folder.run(&format!("merge {}.run --format {format}", names.join(".run ")));
                assert!(
                    merged.status == 0
                        && merged.out == folder.run(&format!("{job} {logs} --format {format}")).out,
                    "seed {seed}: {job} {}",
                    merged.err
                );
            }
        }
    }
}

#[test]
fn merge_refuses_what_would_give_a_wrong_report() {
    let folder = Folder::new();
    for (name, text) in [
        ("r.txt", "+.\n"),
        ("s.txt", "-.\n"),
        ("a", "http://a/\n"),
        ("copy", "http://a/\n"),
        ("b", "http://b/\n"),
    ] {
        folder.write(name, text);
    }
    folder.run("audit r.txt a --save first");
    for (job, cause) in [
        ("audit r.txt copy", "twice"),
        ("audit s.txt b", "different rules"),
        ("audit r.txt b --hosts", "different options"),
        ("plan r.txt b", "different commands"),
    ] {
        folder.run(&format!("{job} --save second"));
        folder.assert_refuses("merge first second", cause);
    }
    let whole = std::fs::read(folder.path("first")).unwrap();
    for at in (0..whole.len()).step_by(37) {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x55;
        for damaged in [&flipped[..], &whole[..at]] {
            assert!(crawlsieve::Run::read("damaged", damaged).is_err(), "byte {at}");
        }
    }
}

#[test]
fn files_of_version_one_still_open() {
    for (job, key, value) in
        [("audit", "unmatched", 29), ("diff", "changed", 46), ("plan", "urls", 156)]
    {
        let run = crawlsieve::Run::load(format!(
            "{}/tests/fixtures/{job}-v1.run",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        assert_eq!(serde_json::to_value(run.outcome()).unwrap()[key], value, "{job}");
    }
}
