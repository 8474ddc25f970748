//! Proofs against brute force, and pruning.

use crawlsieve::{
    Change, DiffOptions, Outcome, Proof, RuleOptions, Rules, ScanOptions, Sieve, Verdict,
};
use fastrand::Rng;

use crate::common::*;

/// Every path of up to six characters from a small alphabet, and one character that no rule names.
fn all_urls() -> Vec<String> {
    let mut urls = vec!["z:".to_owned()];
    for at in 0.. {
        if urls[at].len() == 8 {
            break;
        }
        urls.extend(["a", "b", "/", "c"].map(|next| format!("{}{next}", urls[at])));
    }
    urls
}

/// Short enough that any URL which tells two rules apart is among `all_urls`.
fn random_rule(rng: &mut Rng) -> String {
    let items = ["a", "b", "/", "[ab]", "[^a]", "a?", ".*", "(a|/)", "b+"];
    let body: String = (0..rng.usize(1..3)).map(|_| items[rng.usize(..items.len())]).collect();
    format!(
        "{}^z:{}{body}{}\n",
        ["+", "-"][rng.usize(..2)],
        ["", ".*"][rng.usize(..2)],
        ["", "", "$", "$a"][rng.usize(..4)]
    )
}

fn decisions(rules: &[String], urls: &[String]) -> Vec<(Verdict, Option<u32>)> {
    let sieve = sieve("regex-urlfilter.txt", &rules.concat());
    sieve
        .classifier()
        .classify(urls.iter().map(String::as_bytes))
        .iter()
        .map(|found| (found.unwrap().verdict, found.unwrap().rule))
        .collect()
}

fn verdicts(rules: &[String], urls: &[String]) -> Vec<Verdict> {
    decisions(rules, urls).into_iter().map(|(verdict, _)| verdict).collect()
}

#[test]
fn each_proof_agrees_with_brute_force() {
    let (urls, mut seen) = (all_urls(), std::collections::BTreeSet::new());
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let rules: Vec<_> = (0..rng.usize(1..7)).map(|_| random_rule(rng)).collect();
        let only = |keep: &dyn Fn(u32) -> bool| {
            (1..)
                .zip(&rules)
                .map(|(id, rule)| if keep(id) { rule.clone() } else { "-^$\n".to_owned() })
                .collect::<Vec<_>>()
        };
        let wins = |id: u32, keep: &dyn Fn(u32) -> bool| {
            decisions(&only(keep), &urls).iter().any(|found| found.1 == Some(id))
        };
        let (sieve, expected) =
            (sieve("regex-urlfilter.txt", &rules.concat()), verdicts(&rules, &urls));
        let check = sieve.check();
        for (id, finding) in check.rules.iter().map(|rule| (rule.rule.id, &rule.finding)) {
            let (context, cover) =
                (format!("seed {seed}, rule {id} of {rules:?}: {finding:?}"), &finding.covered_by);
            seen.insert((finding.proof, cover.len() > 1));
            assert_eq!(
                wins(id, &|other| other == id),
                finding.proof != Some(Proof::Dead),
                "{context}"
            );
            assert_eq!(wins(id, &|_| true), finding.proof > Some(Proof::Dead), "{context}");
            match finding.proof.unwrap() {
                Proof::Live => assert_eq!(
                    sieve.explain(finding.example.as_ref().unwrap()).unwrap().rule,
                    Some(id),
                    "{context}"
                ),
                Proof::Redundant => {
                    assert!(verdicts(&only(&|other| other != id), &urls) == expected, "{context}")
                }
                Proof::Shadowed => {
                    assert!(!wins(id, &|other| other == id || cover.contains(&other)), "{context}");
                    assert!(
                        cover.iter().all(|&spared| wins(id, &|other| other == id
                            || (other != spared && cover.contains(&other)))),
                        "{context}"
                    );
                }
                proof => assert_eq!(proof, Proof::Dead, "{context}"),
            }
        }
        assert!(
            verdicts(
                &only(&|id| !check.rules[id as usize - 1].finding.proof.unwrap().can_go()),
                &urls
            ) == expected,
            "seed {seed}"
        );
    }
    assert!(
        seen.contains(&(Some(Proof::Shadowed), true)) && seen.len() >= 5,
        "the seeds must reach every kind: {seen:?}"
    );
}

#[test]
fn equivalence_agrees_with_brute_force() {
    let (urls, mut seen) = (all_urls(), [0, 0]);
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let old: Vec<_> = (0..rng.usize(2..6)).map(|_| random_rule(rng)).collect();
        let (mut new, at) = (old.clone(), rng.usize(1..old.len()));
        if rng.bool() {
            new.swap(0, at)
        } else {
            new[at] = random_rule(rng)
        }
        let [before, after] = [&old, &new].map(|rules| {
            rules_with("regex-urlfilter.txt", &rules.concat(), &RuleOptions::default())
        });
        let Outcome::Diff(diff) = Change::new(&before, &after)
            .diff(&[], &DiffOptions::default(), &ScanOptions::default())
            .unwrap()
            .outcome()
        else {
            panic!()
        };
        let same = verdicts(&old, &urls) == verdicts(&new, &urls);
        assert_eq!(diff.equivalent, Some(same), "seed {seed}: {old:?} {new:?}");
        seen[usize::from(same)] += 1;
        for change in &diff.changes {
            let example = [change.example.clone().unwrap()];
            assert_eq!(
                [decisions(&old, &example)[0], decisions(&new, &example)[0]],
                [(change.old_verdict, change.old_rule), (change.new_verdict, change.new_rule)]
            );
        }
    }
    assert!(seen[0] > 20 && seen[1] > 20, "{seen:?}");
}

#[test]
fn deleting_what_can_go_from_a_chain_changes_no_verdict() {
    let (urls, folder) = (all_urls(), Folder::new());
    let chain =
        folder.write("c.toml", "chain = ['1-regex-urlfilter.txt', '2-regex-urlfilter.txt']");
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let rules: Vec<_> = (0..8)
            .map(|at| if at % 4 == 3 { "+.\n".to_owned() } else { random_rule(rng) })
            .collect();
        let load = |rules: &[String]| {
            (1..).zip(rules.chunks(4)).for_each(|(n, half)| {
                drop(folder.write(&format!("{n}-regex-urlfilter.txt"), half.concat()))
            });
            Sieve::new(Rules::load(&chain, &RuleOptions::default()).unwrap())
        };
        let all = |sieve: &Sieve| {
            sieve
                .classifier()
                .classify(urls.iter().map(String::as_bytes))
                .iter()
                .map(|found| found.unwrap().verdict)
                .collect::<Vec<_>>()
        };
        let before = load(&rules);
        let kept = rules.iter().zip(before.check().rules).map(|(rule, checked)| {
            if checked.finding.proof.unwrap().can_go() { String::new() } else { rule.clone() }
        });
        let after = load(&kept.collect::<Vec<_>>());
        assert!(all(&before) == all(&after), "seed {seed}: {rules:?}");
        let diff = Change::new(before.rules(), after.rules())
            .diff(&[], &DiffOptions::default(), &ScanOptions::default())
            .unwrap()
            .outcome();
        assert!(
            matches!(diff, Outcome::Diff(diff) if diff.equivalent == Some(true)),
            "seed {seed}"
        );
    }
}

fn proofs(name: &str, text: &str) -> String {
    let words =
        sieve(name, text).check().rules.into_iter().map(|rule| {
            format!("{}{:?}", rule.finding.proof.unwrap().name(), rule.finding.covered_by)
        });
    words.collect::<Vec<_>>().join(" ").replace("[]", "")
}

#[test]
fn findings_in_each_kind_of_list() {
    assert_eq!(proofs("r.txt", "-a\n-a\n+.\n"), "live shadowed[1] live");
    assert_eq!(
        proofs("r.txt", "-^http:\n-^https:\n+^https?://a/\n+^www\\.\n-.\n"),
        "live live shadowed[1, 2] dead redundant"
    );
    assert_eq!(proofs("ignores", "/cal/\\d+\n/cal/\n"), "redundant[2] live");
    assert_eq!(
        proofs("robots.txt", "User-agent: *\nDisallow: /a\nDisallow: /a/b\nDisallow: c\n"),
        "live redundant[1] dead"
    );
    assert_eq!(
        proofs(
            "r.csv",
            "Path,Type,AccountName\nhttp://h/a/*,InclusionRule,ann\nhttp://h/*,InclusionRule,\nhttp://h/a#b,1,\n"
        ),
        "live live dead"
    );
}

#[test]
fn irregular_patterns_are_proved_as_far_as_bounds_allow() {
    assert_eq!(
        proofs("r.txt", "-(/[^/]+)/[^/]+\\1/\n-(/[^/]+)/[^/]+\\1/\n+.\n"),
        "live shadowed[1] live"
    );
    assert_eq!(proofs("r.txt", "-/x\n+/x(?!y)\n+.\n"), "live shadowed[1] live");
    assert_eq!(proofs("r.txt", "-/x(?!y)\n+/xz\n"), "live undecided");
}

#[test]
fn a_dangerous_finding_comes_first_and_says_where_to_move() {
    let folder = Folder::new();
    folder.write("r.txt", "-/a/\n-/a/b/\n+/a/keep\n+.\n");
    let ran = folder.run("check r.txt");
    assert_eq!(ran.status, 1);
    assert!(
        ran.out.starts_with(
            "error[shadowed]: rule 3 (include) is shadowed by rule 1, with another outcome"
        ),
        "{}",
        ran.out
    );
    assert!(
        ran.out.contains("move it above rule 1 (r.txt:1)")
            && ran.out.contains("https://example.com/a/keep")
    );
    let sarif: serde_json::Value =
        serde_json::from_str(&folder.run("check r.txt --format sarif").out).unwrap();
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"],
        3
    );
}

#[test]
fn pruning_keeps_each_format_and_its_comments() {
    let cases = [
        ("r.txt", "# why\r\n-a\r\n# again\r\n-ab\r\n+.", "# why\r\n-a\r\n# again\r\n+."),
        (
            "r.csv",
            "Path;Type\r\nhttp://h/*;1\r\n\"http://h/a;b\";0\r\n",
            "Path;Type\r\nhttp://h/*;1\r\n",
        ),
        (
            "r.json",
            "{\"patterns\": [\n  \"ab\",\n  \"a\",\n  \"ac\"\n]}",
            "{\"patterns\": [\n  \"a\"\n]}",
        ),
        (
            "s.json",
            r#"[{"Path": "http://h/*", "Type": 1}, {"Path": "http://h/a", "Type": 1}]"#,
            r#"[{"Path": "http://h/*", "Type": 1} ]"#,
        ),
        (
            "r.xml",
            "<Rules>\n <Rule Type='ExclusionRule'>*://*</Rule>\n <!-- b -->\n <Rule Type='1'>http://b/</Rule>\n</Rules>",
            "<Rules>\n <Rule Type='ExclusionRule'>*://*</Rule>\n <!-- b -->\n</Rules>",
        ),
        (
            "r.toml",
            "[[rule]]\naction = 'exclude'\nregex = 'a'\n[[rule]]\n# b\nregex = 'ab'\naction = 'include'\n",
            "[[rule]]\naction = 'exclude'\nregex = 'a'\n# b\n",
        ),
        (
            "s.toml",
            "system = 'site-search'\nglobal_exclusions = ['#ab#', '#a#']\n",
            "system = 'site-search'\nglobal_exclusions = [ '#a#']\n",
        ),
        // The other agent needs /a/b, and the last group must not lose its only rule.
        (
            "robots.txt",
            "User-agent: *\nDisallow: /a\nDisallow: /a/c\nUser-agent: *\nUser-agent: x\nDisallow: /a/b\nUser-agent: *\nDisallow: /a/d\nUser-agent: y\nDisallow: /\n",
            "User-agent: *\nDisallow: /a\nUser-agent: *\nUser-agent: x\nDisallow: /a/b\nUser-agent: *\nDisallow: /a/d\nUser-agent: y\nDisallow: /\n",
        ),
    ];
    let folder = Folder::new();
    for (name, text, expected) in cases {
        folder.write(name, text);
        let ran = folder.run(&format!("check {name} --prune out"));
        // SharePoint's exports here lack the columns that a proof would need.
        let is_export = ["r.csv", "s.json", "r.xml"].contains(&name);
        let claim = if is_export { "equivalent only if" } else { "proved equivalent" };
        assert!(ran.err.contains(claim), "{name}: {}", ran.err);
        assert_eq!(folder.read("out"), expected);
    }
    folder.write("wide.csv", utf16(cases[1].1));
    folder.run("check wide.csv --prune out");
    assert_eq!(std::fs::read(folder.path("out")).unwrap(), utf16(cases[1].2));
}

#[test]
fn a_denial_is_needed_although_it_shadows_the_rules_that_need_it() {
    let folder = Folder::new();
    folder.write("c.toml", "chain = ['domaindenylist-urlfilter.txt', 'prefix-urlfilter.txt']");
    folder.write("domaindenylist-urlfilter.txt", "bad.example\n");
    folder.write("prefix-urlfilter.txt", "https://bad.example/a\nhttps://bad.example/\n");
    let rules = &folder.json("check c.toml")["rules"];
    assert_eq!(
        [0, 1, 2].map(|at| rules[at]["proof"].as_str().unwrap()),
        ["live", "shadowed", "shadowed"]
    );
}

#[test]
fn a_line_that_no_host_can_be_is_dead() {
    let lines = "0.0.0.0 a.example\n*.b.example\n.c.example\nhttp://d.example/\ne.example # why\nf.example:80\ng.example\n*.ck\n";
    assert_eq!(
        proofs("domaindenylist-urlfilter.txt", lines),
        "dead dead dead dead dead dead live live"
    );
    assert_eq!(proofs("fast-urlfilter.txt", "Host *.a.example\nDenyPath /\n"), "dead");
}

#[test]
fn hard_rules_do_not_keep_plain_findings_from_being_made() {
    // The matcher would need a state as long as the pattern for each byte of its example.
    let hard = format!("-{}c\n", "ab".repeat(50_000));
    let folder = Folder::new();
    folder.write("regex-urlfilter.txt", format!("{hard}-/x\n+/xy\n{hard}+.\n"));
    let rules = &folder.json("check regex-urlfilter.txt")["rules"];
    let found = [0, 2, 3].map(|at| rules[at]["proof"].as_str().unwrap());
    assert_eq!(found, ["undecided", "shadowed", "shadowed"]);
    assert!(folder.run("check regex-urlfilter.txt").out.contains("The proofs are incomplete"));
}

#[test]
fn nothing_is_proved_from_columns_that_an_export_lacks() {
    let folder = Folder::new();
    let text = "Path,Type\nhttp://h/a/*,InclusionRule\nhttp://h/*,InclusionRule\n";
    folder.write("r.csv", text);
    let ran = folder.run("check r.csv --prune p.csv");
    assert!(ran.out.contains("SuppressIndexing") && !ran.err.contains("proved"), "{}", ran.err);
    assert_eq!(folder.read("p.csv"), text);
    assert_eq!(folder.json("diff r.csv p.csv")["unproved"], "missing-columns");

    let either = sieve("r.csv", "Path,Type\nhttp://h/[0-9]+,ExclusionRule\n");
    assert_decides(&either, "unknown 1 http://h/12\ninclude - http://h/ab");
}

#[test]
fn a_change_to_what_cannot_be_evaluated_is_never_equivalent() {
    let job = |setting: &str| {
        format!(
            "<beans><bean id='other' class='x.Y'><property name='a' value='{setting}'/></bean>\
             <bean id='scope' class='org.archive.modules.deciderules.DecideRuleSequence'><property name='rules'><list>\
             <bean class='org.example.Mine'><property name='helper' ref='other'/><property name='sourceFile' value='list.txt'/></bean>\
             </list></property></bean></beans>"
        )
    };
    let folder = Folder::new();
    for (name, setting, list) in
        [("old", "1", "a"), ("same", "1", "a"), ("bean", "2", "a"), ("file", "1", "b")]
    {
        folder.write(&format!("{name}/job.cxml"), job(setting));
        folder.write(&format!("{name}/list.txt"), list);
    }
    let equivalent =
        |new| folder.json(&format!("diff old/job.cxml {new}/job.cxml"))["equivalent"].as_bool();
    assert_eq!(["same", "bean", "file"].map(equivalent), [Some(true), None, None]);
}

#[test]
fn a_chain_keeps_a_rule_whose_stand_in_can_go_too() {
    let folder = crate::common::Folder::new();
    let farm = |rules: &str| format!("system = 'sharepoint'\nrule = [{rules}]");
    folder.write(
        "first.toml",
        farm(
            "{ action = 'include', wildcard = 'http://h/*', account = 'crawler' },
             { action = 'include', wildcard = 'http://h/*' },
             { action = 'exclude', wildcard = '*://*' }",
        ),
    );
    folder.write("second.toml", farm("{ action = 'follow-only', wildcard = '*://*' }"));
    folder.write("ignores", "/calendar/\n");
    folder.write("chain.toml", "chain = ['first.toml', 'second.toml', 'ignores']");
    let rules = &folder.json("check chain.toml")["rules"];
    assert_eq!(rules[0]["proof"], "live");
    assert_eq!(rules[1]["covered_by"], serde_json::json!([1]));
    // The advice follows the order of the rule's own file, not that of the last.
    assert!(rules[1]["fix"].as_str().unwrap().starts_with("move it above rule 1"));
}
