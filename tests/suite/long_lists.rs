//! Lists of many hosts and prefixes, which are looked up and are proved by their tree.

use crawlsieve::{Check, Proof, RuleOptions, Sieve, Tuning, Verdict};
use fastrand::Rng;

use crate::common::{Folder, rules_with, sieve};

const HOSTS: [&str; 6] = ["a.org", "www.a.org", "x.www.a.org", "ba.org", "b.org", "a.com"];

fn paths(depth: usize) -> Vec<String> {
    let mut all = vec![String::new()];
    for level in 0..depth {
        let deepest = all.iter().filter(|path| path.len() == 2 * level);
        all.extend(Vec::from_iter(
            deepest.flat_map(|path| ["a/", "b/", "c/"].map(|next| format!("{path}{next}"))),
        ));
    }
    all
}

/// A URL for every way in which the rules below can tell two apart.
fn all_urls() -> Vec<String> {
    let hosts = HOSTS.iter().flat_map(|host| {
        [format!("http://{host}"), format!("https://{host}"), format!("http://z.{host}")]
    });
    let pages = |origin: String| {
        paths(3)
            .into_iter()
            .flat_map(move |path| ["z", "z.pdf"].map(|page| format!("{origin}/{path}{page}")))
    };
    hosts.flat_map(pages).collect()
}

/// Holds each proof of a list of lines to what its rules do to all URLs.
fn assert_proofs_hold(name: &str, lines: &[String], check: &Check, urls: &[String]) {
    let of = |lines: &[String]| sieve(name, &lines.concat());
    let verdicts =
        |sieve: &Sieve| Vec::from_iter(urls.iter().map(|url| sieve.decide(url).unwrap().verdict));
    let whole = of(lines);
    let winners = Vec::from_iter(urls.iter().filter_map(|url| whole.decide(url)?.rule));
    let mut kept = Vec::new();
    for (row, line) in check.rules.iter().zip(lines) {
        let id = row.rule.id;
        match row.finding.proof.unwrap() {
            Proof::Live | Proof::Redundant => {
                let example = row.finding.example.as_ref().unwrap();
                assert_eq!(whole.decide(example).unwrap().rule, Some(id), "{example} in {lines:?}");
            }
            Proof::Shadowed => assert!(!winners.contains(&id), "{line} in {lines:?}"),
            other => panic!("{line} is {other:?} in {lines:?}"),
        }
        if !row.finding.can_go() {
            kept.push(line.clone());
        }
    }
    assert!(verdicts(&of(&kept)) == verdicts(&whole), "{lines:?}");
}

#[test]
fn proofs_by_the_trees_agree_with_brute_force() {
    let urls = all_urls();
    let paths = paths(3);
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let mut line = || {
            let host = regex_syntax::escape(HOSTS[rng.usize(..HOSTS.len())]);
            let path = &paths[rng.usize(..paths.len())];
            let regex = match rng.u8(..30) {
                0 => format!("/{}/{path}z", ["a", "b"][rng.usize(..2)]),
                1..5 => format!(r"^https?://{host}/{path}.*\.pdf$"),
                5..15 => format!("^https?://{host}/{path}"),
                _ => format!("^http://{host}/{path}"),
            };
            format!("{}{regex}\n", ["+", "-"][rng.usize(..2)])
        };
        let lines = Vec::from_iter((0..150).map(|_| line()));
        let name = "regex-urlfilter.txt";
        assert_proofs_hold(name, &lines, &sieve(name, &lines.concat()).check(), &urls);
    }
}

#[test]
fn rules_that_stand_apart_get_the_proofs_that_the_solver_gives() {
    let urls = all_urls();
    let paths = paths(3);
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let (name, count) =
            [("domaindenylist-urlfilter.txt", 4), ("prefix-urlfilter.txt", 25)][seed as usize % 2];
        let line = |_| match HOSTS[rng.usize(..HOSTS.len())] {
            host if seed % 2 == 0 => format!("{host}\n"),
            host => format!("http://{host}/{}\n", paths[rng.usize(..paths.len())]),
        };
        let lines = Vec::from_iter((0..count).map(line));
        let [looked_up, solved] = [0, usize::MAX].map(|few_keys| {
            let rules = rules_with(name, &lines.concat(), &RuleOptions::default());
            Sieve::tuned(rules, Tuning { few_keys, ..Tuning::default() }).check()
        });
        let proofs =
            |check: &Check| Vec::from_iter(check.rules.rows().map(|row| row.finding.proof));
        assert_eq!(proofs(&looked_up), proofs(&solved), "{lines:?}");
        assert_proofs_hold(name, &lines, &looked_up, &urls);
    }
}

#[test]
fn thousands_of_mixed_rules_leave_nothing_open() {
    let line = |n: usize| format!("{}^https?://host{n}\\.example/\n", ["+", "-"][n % 2]);
    let text = String::from_iter((0..8000).map(line)) + "+.\n";
    for row in sieve("regex-urlfilter.txt", &text).check().rules.rows().take(8000) {
        let is_include = row.rule.action == Verdict::Include;
        assert_eq!(
            row.finding.proof,
            Some(if is_include { Proof::Redundant } else { Proof::Live })
        );
        assert_eq!(row.finding.reason.is_some(), is_include);
    }
}

#[test]
fn the_text_report_of_a_long_list_shows_what_needs_action_and_counts_the_rest() {
    let folder = Folder::new();
    let names = String::from_iter((0..5000).map(|n| format!("site{n}.org\n")));
    folder.write("domaindenylist-urlfilter.txt", names + "www.site7.org\n");
    folder.write("urls.txt", "http://a.site3.org./\nhttp://WWW.site7.org:81/\nhttp://other.org/\n");
    let text = folder.run("audit domaindenylist-urlfilter.txt urls.txt --save audit.run").out;
    assert!(
        text.contains("5,001 rules. In these logs: 2 hit, 1 outvoted, 4,998 unseen."),
        "{text}"
    );
    assert!(
        text.contains("rule 5001 is shadowed by rule 8") && text.contains("The 2 of 5,001 rules"),
        "{text}"
    );
    assert!(text.lines().count() < 50, "{text}");
    let json = folder.json("audit domaindenylist-urlfilter.txt urls.txt");
    assert_eq!(json["rules"].as_array().unwrap().len(), 5001);
    assert_eq!(json["rules"][4999]["example"], "https://site4999.org/");
    assert_eq!(folder.json("merge audit.run"), json);
}
