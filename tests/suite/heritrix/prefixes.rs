//! Seeds and SURT prefixes.

use super::*;

fn from_seeds(class: &str, properties: &[(&str, &str)], lines: &str) -> String {
    job(&[bean(class, properties)], &seeds(lines))
}

fn from_list(class: &str, lines: &str) -> String {
    job(&[bean(class, &[("surtsSource", &inline(lines))])], "")
}

#[test]
fn seeds_are_spelt_as_heritrix_spells_them_and_not_as_a_browser_does() {
    let lines = "
        a.org/x^{y}|/
        b.org/up/../%2e/ü/
        straße.de
        c.org.:80/
        http://ann@d.org/
        *.e.org
        f.org#top of the page";
    assert_verdicts(
        &from_seeds("SurtPrefixed", &[], lines),
        "include http://a.org/x%5E%7By%7D|/1
         include http://b.org/%2e/%C3%BC/1
         exclude http://b.org/%C3%BC/1
         include http://strasse.de/1
         include http://ann@d.org/1
         exclude http://d.org/1
         exclude http://www.e.org/
         include http://f.org/1",
    );
}

#[test]
fn a_prefix_is_a_prefix_of_the_surt_form_wherever_it_ends() {
    assert_verdicts(
        &from_list(
            "SurtPrefixed",
            "+http://(10.1.\n+http://(203\n+http://(org,a,:81\n+(org,b,\n+http://(org,c,)/Pa\nd.org/?\n+ftp:",
        ),
        "include http://10.1.2.3/
         exclude http://10.1.example.org/
         include http://203.0.113.9:8/
         exclude http://9.113.0.203/
         include https://a.org:8123/
         exclude http://a.org/
         exclude http://b.org/
         include http://c.org/pAth
         include http://www.d.org/",
    );
}

#[test]
fn a_bare_scheme_covers_what_it_starts_once_https_has_become_http() {
    assert_verdicts(
        &from_list("SurtPrefixed", "+https://"),
        "include http://a/\ninclude https://a/",
    );
    assert_verdicts(&from_list("SurtPrefixed", "+https:/"), "exclude https://a/");
}

#[test]
fn a_covered_prefix_is_dropped_before_the_rest_are_widened() {
    assert_verdicts(
        &from_list("OnHosts", "a.org\nhttp://www.a.org/x/\nhttp://b.org/x/"),
        "include http://a.org/1\nexclude http://www.a.org/x/1\ninclude http://b.org/y",
    );
}

#[test]
fn netarchivesuite_adds_and_removes_www_by_its_switches() {
    let class = "dk.netarkivet.harvester.harvesting.NASSurtPrefixedDecideRule";
    let lines = "http://www2.a.dk/x/\nhttp://b.dk/\nhttp://c.dk";
    assert_verdicts(
        &from_seeds(class, &[], lines),
        "include http://www2.a.dk/x/1
         include http://a.dk/x/1
         exclude http://www.a.dk/x/1
         include http://www.b.dk/1
         exclude http://shop.b.dk/1
         include http://shop.c.dk/1",
    );
    let off = ["addBeforeRemovingW3xSubDomain", "addW3SubDomain", "allowSubDomainsRewrite"];
    assert_verdicts(
        &from_seeds(class, &off.map(|name| (name, "false")), lines),
        "exclude http://www2.a.dk/x/1
         include http://a.dk/x/1
         exclude http://www.b.dk/1
         exclude http://shop.c.dk/1",
    );
    assert_verdicts(
        &from_seeds(
            "dk.netarkivet.harvester.harvesting.OnNSDomainsDecideRule",
            &[],
            "https://x.y.a.co.uk:8/p/",
        ),
        "include http://z.a.co.uk/\nexclude http://b.co.uk/",
    );
}

#[test]
fn a_listed_seed_passes_no_scope_unless_the_preselector_checks_it_again() {
    let rules = [
        bean("SurtPrefixed", &[]),
        bean("MatchesRegex", &[("decision", "REJECT"), ("regex", ".*pdf")]),
    ];
    let listed = seeds("a.org/1.pdf");
    assert_verdicts(
        &job(&rules, &listed),
        "include http://a.org/1.pdf -\nexclude http://a.org/1.pdf L\nexclude http://a.org/2.pdf -",
    );
    let preselector = bean("org.archive.crawler.prefetch.Preselector", &[("recheckScope", "true")]);
    assert_verdicts(&job(&rules, &(listed + &preselector)), "exclude http://a.org/1.pdf -");
}

#[test]
fn no_seed_is_called_removable_and_a_diff_knows_what_one_fetches() {
    let rules = [
        bean("SurtPrefixed", &[]),
        bean("MatchesRegex", &[("decision", "REJECT"), ("regex", ".*pdf")]),
    ];
    let folder = Folder::new();
    for (name, more) in [("none", ""), ("page", "a.org/page"), ("pdf", "a.org/1.pdf")] {
        folder.write(&format!("{name}.cxml"), job(&rules, &seeds(&format!("a.org\n{more}"))));
    }
    assert!(folder.json("check pdf.cxml")["rules"][1]["kept_because"].is_string());
    assert_eq!(folder.json("diff page.cxml none.cxml")["equivalent"], true);
    assert_eq!(folder.json("diff pdf.cxml none.cxml")["equivalent"], false);
}

#[test]
fn a_password_in_a_surt_prefix_is_masked() {
    let folder = Folder::new();
    folder.write("job.cxml", from_list("SurtPrefixed", "+http://(org,a,@ann:hunter2)/"));
    let check = folder.json("check job.cxml");
    assert_eq!(check["rules"][0]["pattern"], "+http://(org,a,@ann:***)/");
    assert!(!check.to_string().contains("hunter2"), "{check}");
}
