//! Sheets, and the URLs that they are laid on.

use super::*;

fn sheet(id: &str, entries: &[(&str, &str)]) -> String {
    let entries = entries.iter().map(|(key, value)| match value.starts_with('<') {
        true => format!("<entry key='{key}'>{value}</entry>"),
        false => format!("<entry key='{key}' value='{value}'/>"),
    });
    named(
        id,
        bean(
            "org.archive.spring.Sheet",
            &[("map", &format!("<map>{}</map>", String::from_iter(entries)))],
        ),
    )
}

fn on_prefixes(prefixes: &[&str], sheet: &str) -> String {
    bean(
        "org.archive.crawler.spring.SurtPrefixesSheetAssociation",
        &[("surtPrefixes", &list(prefixes)), ("targetSheetNames", &list(&[sheet]))],
    )
}

fn by_rule(order: &str, rule: &str, sheet: &str) -> String {
    bean(
        "org.archive.crawler.spring.DecideRuledSheetAssociation",
        &[("order", order), ("rules", rule), ("targetSheetNames", &list(&[sheet]))],
    )
}

/// Sheets named `1` to `3` allow so many hops, and other URLs get four.
fn with_hop_sheets(associations: &[String]) -> String {
    let sheets = ["1", "2", "3"].map(|hops| sheet(hops, &[("hops.maxHops", hops)]));
    let rest = named("hops", bean("TooManyHops", &[("maxHops", "4")])) + &sheets.concat();
    job(&[bean("Accept", &[]), reference("hops")], &(rest + &associations.concat()))
}

#[test]
fn the_longer_prefix_wins_and_a_prerequisite_goes_by_its_referrer() {
    let associations = [
        on_prefixes(&["http://(org,a,)/deep/"], "3"),
        on_prefixes(&["http://(org,a,", "http://(org,b, ", "http://(ORG,c,"], "1"),
    ];
    assert_verdicts(
        &with_hop_sheets(&associations),
        "exclude https://www.a.org/ LL
         include https://a.org/deep/x LLL
         exclude https://a.org/deep/x LLLL
         exclude https://a.org/e LL
         include http://b.org/ LLLL
         include http://c.org/ LLLL
         exclude dns:a.org LP http://a.org/
         include http://a.org/robots.txt LP http://a.org/deep/",
    );
}

#[test]
fn sheets_that_rules_choose_lie_on_top_in_their_order() {
    let pictures = sequence(&[
        bean("MatchesRegex", &[("regex", ".*gif")]),
        bean("MatchesRegex", &[("regex", ".*/big.*"), ("decision", "REJECT")]),
    ]);
    let associations = [
        by_rule("2", &pictures, "2"),
        by_rule("1", &bean("MatchesRegex", &[("regex", ".*/x/.*")]), "3"),
        on_prefixes(&["http://(org,a,"], "1"),
    ];
    assert_verdicts(
        &with_hop_sheets(&associations),
        "include http://a.org/1.gif LL
         exclude http://a.org/big.gif LL
         include http://a.org/x/1 LLL
         exclude http://a.org/x/1.gif LLL
         include http://b.org/ LLLL",
    );
}

#[test]
fn a_sheet_changes_only_what_heritrix_looks_up_for_each_url() {
    let rest = [
        named("listed", bean("SurtPrefixed", &[])),
        seeds("a.org\n+http://(org,b,"),
        sheet("turned", &[("listed.decision", "REJECT"), ("listed.seedsAsSurtPrefixes", "false")]),
        on_prefixes(&["http://(org,a,)/x", "http://(org,b,)/x"], "turned"),
    ];
    assert_verdicts(
        &job(&[bean("Accept", &[]), reference("listed")], &rest.concat()),
        "include http://a.org/y\nexclude http://a.org/x\nexclude http://b.org/x",
    );
}

#[test]
fn many_prefixes_and_sheets_add_no_copy_of_the_other_rules() {
    let hosts = 0..1500;
    let mut rest = seeds(&String::from_iter(hosts.clone().map(|host| format!("h{host}.org\n"))));
    rest += &named("traps", bean("MatchesListRegex", &[("decision", "REJECT")]));
    for host in hosts {
        rest +=
            &sheet(&format!("s{host}"), &[("traps.regexList", &list(&[&format!(".*/t{host}")]))]);
        rest += &on_prefixes(&[&format!("http://(org,h{host},")], &format!("s{host}"));
    }
    let job = job(&[bean("SurtPrefixed", &[]), reference("traps")], &rest);
    assert_eq!(sieve("job.cxml", &job).book().rules.len(), 3000);
    assert_verdicts(&job, "exclude http://h77.org/t77\ninclude http://h77.org/t78");
}

#[test]
fn proofs_see_the_rules_of_a_sheet_and_a_change_of_its_prefixes() {
    let folder = Folder::new();
    folder.write(
        "old.cxml",
        with_hop_sheets(&[on_prefixes(&["http://(org,a,", "http://(org,b,"], "1")]),
    );
    folder.write(
        "same.cxml",
        with_hop_sheets(&[on_prefixes(&["http://(org,b,", "http://(org,a,"], "1")]),
    );
    folder.write("new.cxml", with_hop_sheets(&[on_prefixes(&["http://(org,a,"], "1")]));
    let check = folder.json("check old.cxml");
    assert_eq!(check["rules"][2]["proof"], "live");
    assert_eq!(folder.json("diff old.cxml same.cxml")["equivalent"], true);
    let diff = folder.json("diff old.cxml new.cxml");
    assert!(diff["changes"][0]["example"].as_str().unwrap().contains("b.org"), "{diff}");
}
