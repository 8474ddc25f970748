//! A gate passes, and a plan fits, only on evidence.

use crate::common::*;

/// A Heritrix job that accepts everything, and then has these rules.
fn job(rules: &str) -> String {
    format!(
        "<beans><bean id='scope' class='org.archive.modules.deciderules.DecideRuleSequence'><property name='rules'><list>\
         <bean class='org.archive.modules.deciderules.AcceptDecideRule'/>{rules}</list></property></bean></beans>"
    )
}

const CUSTOM: &str =
    "<bean class='org.example.Mine'><property name='decision' value='REJECT'/></bean>";

fn rejecting(regex: &str) -> String {
    format!(
        "<bean class='org.archive.modules.deciderules.MatchesRegexDecideRule'>\
         <property name='decision' value='REJECT'/><property name='regex' value='{regex}'/></bean>"
    )
}

#[test]
fn no_loss_is_measured_on_no_evidence() {
    let folder = Folder::new();
    folder.write("all.txt", "+.\n");
    folder.write("none.txt", "-.\n");
    folder.write("empty", "");
    folder.write("log", fetched("http://a/"));
    for (words, why) in [
        ("all.txt all.txt empty", "hold no record"),
        ("all.txt all.txt log --status 404", "filtered out"),
        ("none.txt none.txt log", "include none"),
    ] {
        let ran = folder.run(&format!("diff {words} --max-loss 1%"));
        assert!(ran.status == 1 && ran.out.contains(why), "{words}: {}", ran.out);
    }
    // An empty part does not fail the whole.
    folder.run("diff all.txt all.txt empty --max-loss 1% --save one");
    folder.run("diff all.txt all.txt log --max-loss 1% --save other");
    assert_eq!(folder.run("merge one other").status, 0);
}

#[test]
fn unknown_verdicts_fail_a_gate_only_if_they_could_change_it() {
    let folder = Folder::new();
    folder.write("old.cxml", job(CUSTOM));
    folder.write("log", (0..10).map(|n| fetched(&format!("http://a/{n}"))).collect::<String>());
    let status = |new: String| {
        folder.write("new.cxml", job(&new));
        folder.run("diff old.cxml new.cxml log --max-loss 1%").status
    };
    assert_eq!(status(CUSTOM.to_owned() + &rejecting(".*/x")), 0);
    assert_eq!(status(String::new()), 0);
    assert_eq!(status(CUSTOM.to_owned() + &rejecting(".*/1")), 1);
    assert_eq!(status(CUSTOM.replace("Mine", "Other")), 1);
}

#[test]
fn lists_are_read_as_crawlers_write_their_seeds() {
    let folder = Folder::new();
    folder.write("r.txt", "+^https?://[abc]\\.example/$\n");
    folder.write("seeds", "\u{feff}# seeds\r\nhttps://a.example/\tnutch.score=10\r\nb.example # news\r\n+http://(example,\r\nhttps://c.example\r\n");
    assert_eq!(folder.run("diff r.txt r.txt --must-keep seeds").status, 0);
    assert_eq!(
        folder.json("diff r.txt r.txt --must-drop seeds")["failures"].as_array().unwrap().len(),
        3
    );
    folder.write("none", "# later\n");
    folder.assert_refuses("diff r.txt r.txt --must-keep none", "holds no URL");
}

#[test]
fn a_plan_fits_only_if_its_longest_time_does() {
    let folder = Folder::new();
    folder.write("all.txt", "+.\n");
    folder.write("job.cxml", job(CUSTOM));
    folder.write("empty", "");
    folder.write("one", (0..10).map(|n| format!("http://a/{n}\n")).collect::<String>());
    folder.write("many", (0..100).map(|n| format!("http://h{}/{n}\n", n % 20)).collect::<String>());
    for (words, fits) in [
        ("all.txt one --deadline 20s", Some(true)),
        ("all.txt one --deadline 19s", Some(false)),
        ("all.txt empty --deadline 1d", None),
        ("all.txt one --deadline 1d --bandwidth 1Mbit", None),
        ("job.cxml one --deadline 19s", None),
        ("job.cxml one --deadline 1d", Some(true)),
        // Hosts and connections each need 10 s, and can hold each other up.
        ("all.txt many --deadline 11s", None),
        ("all.txt many --deadline 20s", Some(true)),
    ] {
        assert_eq!(
            folder.json(&format!("plan {words} --delay 1s"))["deadline"]["fits"].as_bool(),
            fits,
            "{words}"
        );
        assert_eq!(
            folder.run(&format!("plan {words} --delay 1s")).out.contains("Cannot tell"),
            fits.is_none()
        );
    }
}
