//! What `check` says of a job.

use crawlsieve::Proof;

use super::*;

fn codes(job: &str) -> Vec<String> {
    sieve("job.cxml", job).check().lints.into_iter().map(|lint| lint.code).collect()
}

#[test]
fn a_job_that_heritrix_refuses_fails_check_and_cannot_pass_a_diff() {
    let folder = Folder::new();
    folder.write("good.cxml", job(&[bean("Accept", &[])], ""));
    let faulty = [
        job(&[bean("HasVia", &[("decision", "accept")])], ""),
        job(&[bean("TooManyHops", &[("maxHop", "3")])], ""),
        job(&[bean("TooManyHops", &[("maxHops", "many")])], ""),
        job(&[bean("Accept", &[("decision", "ACCEPT")])], ""),
        job(&[bean("NotMatchesRegex", &[("regex", "x")])], ""),
        job(&[bean("org.archive.modules.deciderules.OnHostsDecideRule", &[])], ""),
        job(&[reference("nothing")], ""),
        job(&[reference("a")], &named("a", bean("Accept", &[])).repeat(2)),
        job(&[bean("SurtPrefixed", &[("surtsSource", "surts.txt")])], ""),
        job(&[bean("Accept", &[])], &overrides("nothing.enabled=false")),
        job(&[bean("Accept", &[])], &overrides("scope.rules[3].enabled=false")),
    ];
    for job in faulty {
        folder.write("bad.cxml", &job);
        let ran = folder.run("check bad.cxml");
        assert!(ran.status == 1 && ran.out.contains("error[unloadable]"), "{job}\n{}", ran.out);
        folder.assert_refuses("diff good.cxml bad.cxml", "Heritrix cannot load");
        assert_eq!(folder.run("diff bad.cxml good.cxml").status, 0);
    }
}

#[test]
fn each_mistake_has_its_lint() {
    let rejecting = |class, name, value: &str| {
        job(&[bean("Accept", &[]), bean(class, &[("decision", "REJECT"), (name, value)])], "")
    };
    let regex = |regex| rejecting("MatchesListRegex", "regexList", &list(&[regex]));
    assert_eq!(codes(&regex("\n  .*/a\n")), ["regex-on-own-line"]);
    assert_eq!(codes(&regex(".*#comments")), ["needs-fragment"]);
    assert_eq!(
        sieve("job.cxml", &regex(".*#comments")).check().rules[1].finding.proof,
        Some(Proof::Dead)
    );
    assert!(codes(&regex("[^#]*/a(#.*)?")).is_empty());

    let surts = |lines| rejecting("SurtPrefixed", "surtsSource", &inline(lines));
    assert_eq!(codes(&surts("http://a.org/private")), ["blocks-whole-host"]);
    assert!(
        codes(&surts("http://a.org/private/\nb.org\nhttp://c.org/\n+http://(org,d,)/private"))
            .is_empty()
    );
    assert_eq!(
        codes(&rejecting("ContentTypeMatchesRegex", "regex", "video/.*")),
        ["asked-before-fetch"]
    );

    let sheet = |key| {
        named(
            "s",
            bean(
                "org.archive.spring.Sheet",
                &[("map", &format!("<map><entry key='{key}' value='false'/></map>"))],
            ),
        )
    };
    let with = |rest: String| codes(&job(&[bean("Accept", &[])], &rest));
    assert_eq!(with(named("traps", bean("Reject", &[]))), ["unused-bean"]);
    assert_eq!(with(sheet("scope.rules[0].enabled")), ["unused-bean"]);
    assert!(
        with(sheet("fetcher.enabled") + &named("fetcher", bean("org.example.Fetcher", &[])))
            .is_empty()
    );
    let association = bean(
        "org.archive.crawler.spring.SurtPrefixesSheetAssociation",
        &[("targetSheetNames", &list(&["t"]))],
    );
    assert_eq!(with(association), ["missing-sheet"]);
}

#[test]
fn proofs_go_on_past_a_custom_rule_and_state_their_condition_once() {
    let hosts = String::from_iter((0..30).map(|host| format!("h{host}.org\n")));
    let rules = [
        bean("SurtPrefixed", &[("surtsSource", &inline(&(hosts + "www.h1.org")))]),
        bean("org.example.Custom", &[]),
        bean("org.example.Other", &[]),
    ];
    let folder = Folder::new();
    folder.write("job.cxml", job(&rules, ""));
    let check = folder.json("check job.cxml");
    let [live, shadowed] = [0, 30].map(|index| &check["rules"][index]);
    assert!(live["proof"] == "live" && live["condition"].is_string());
    assert!(shadowed["proof"] == "shadowed" && shadowed["condition"].is_null());
    let text = folder.run("check job.cxml").out;
    assert_eq!(
        [text.matches("note[undecided]").count(), text.matches("can decide only if").count()],
        [1, 1]
    );
}
