//! `diff`: moves, pairing and gates.

use std::collections::BTreeMap;

use crate::common::generator::Generator;
use crate::common::*;

#[test]
fn a_diff_equals_two_classify_runs_joined() {
    let folder = Folder::new();
    for seed in 0..4 {
        let mut generator = Generator::new(seed);
        let old = format!("-\\.pdf$\n-/tag/\n{}", generator.nutch_rules(60));
        let new = if seed % 2 == 0 {
            format!("-\\?\n{}", old.replace("-/tag/", "+/tag/"))
        } else {
            generator.sharepoint_rules(60)
        };
        folder.write("old", old);
        folder.write("new", new);
        folder.write(
            "log",
            generator.list(3000).replace("/docs/", "/my%20docs/").replace(".org/", ".org:443/"),
        );
        let mut expected = BTreeMap::<String, u64>::new();
        for (old, new) in folder
            .run("classify old log")
            .out
            .lines()
            .zip(folder.run("classify new log").out.lines())
        {
            let [old, new] = [old, new].map(|row| row.split('\t').take(2).collect::<Vec<_>>());
            if old[0] != new[0] {
                *expected.entry([old, new].concat().join(" ")).or_default() += 1;
            }
        }
        let (diff, mut found) = (folder.json("diff old new log"), BTreeMap::<String, u64>::new());
        for change in
            diff["changes"].as_array().unwrap().iter().filter(|change| change["urls"] != 0)
        {
            let key = ["old_verdict", "old_rule", "new_verdict", "new_rule"]
                .map(|key| change[key].to_string().replace('"', "").replace("null", "-"));
            *found.entry(key.join(" ")).or_default() += change["urls"].as_u64().unwrap();
        }
        assert_eq!(found, expected);
        assert_eq!(diff["changed"], expected.values().sum::<u64>());
    }
}

#[test]
fn rules_pair_by_content_and_proofs_cover_what_the_log_lacks() {
    let folder = Folder::new();
    folder.write("old", "-/a\n+/a/keep\n-/b\n-/c\n+.\n");
    folder.write("new", "-/new\n+/a/keep\n-/(?:a)\n-/[bc]\n-/c\n+.\n");
    folder.write("log", "http://h/a\nhttp://h/c\nhttp://h/\nhttp://gone/new\n");
    let diff = folder.json("diff old new log");
    let moves = |key: &str| {
        diff[key]
            .as_array()
            .unwrap()
            .iter()
            .map(|m| format!("{}>{}:{}", m["old_rule"], m["new_rule"], m["urls"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (moves("changes"), moves("reassigned")),
        (vec!["5>1:1".to_owned(), "1>2:0".to_owned()], vec!["4>4:1".to_owned()])
    );
    assert_eq!([&diff["shadowed"][0]["id"], &diff["revived"][0]["id"]], [5, 2]);
    assert_eq!(
        [&diff["hosts_lost"][0]["host"], &diff["changes"][1]["example"]],
        ["gone", "https://example.com/a/keep"]
    );
    assert!(folder.run("diff old new log").out.contains("cannot size a loosening"));
    assert_eq!(folder.json("diff old old")["equivalent"], true);
}

#[test]
fn gates_fail_with_status_one() {
    let folder = Folder::new();
    folder.write("old", "+.\n");
    folder.write("new", "-/a\n+.\n");
    folder.write("log", format!("http://h/a\n{}", "http://h/b\n".repeat(99)));
    folder.write("a", "# seeds\nhttp://h/a\n");
    for (gate, status) in [
        ("--max-loss 1%", 0),
        ("--max-loss 0.9%", 1),
        ("--must-keep a", 1),
        ("--must-drop a", 0),
        ("--must-drop log", 1),
        ("--must-keep old", 2),
    ] {
        assert_eq!(folder.run(&format!("diff old new log {gate}")).status, status, "{gate}");
    }
}

#[test]
fn a_diff_counts_moved_rules_and_lints_the_added_ones() {
    let folder = Folder::new();
    folder.write("old.txt", "-(x+)+y\\1$\n-/a/\n-/b/\n+/c/\n+.\n");
    folder.write("new.txt", "+/c/\n-(x+)+y\\1$\n-/a/\n-/b/\n-(a+)+b\\1$\n+.\n");
    let diff = folder.json("diff old.txt new.txt");
    assert_eq!(diff["moved"], 1);
    let lints = diff["lints"].as_array().unwrap();
    assert!(lints.len() == 1 && lints[0]["rule"] == 5, "{lints:?}");
}
