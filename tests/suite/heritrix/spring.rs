//! What Spring makes of a job's files, and what `--set`, `--seeds` and `--treat` add.

use super::*;

#[test]
fn placeholders_nest_as_in_spring_and_within_limits() {
    let job = |properties: &str, regex: &str| {
        format!(
            "<beans><bean class='PropertyPlaceholderConfigurer'><property name='properties'><value>{properties}</value></property></bean>\
             <bean id='scope' class='org.archive.modules.deciderules.MatchesRegexDecideRule'><property name='regex' value='{regex}'/></bean></beans>"
        )
    };
    let nested =
        job("kind=main\nhost.main=a\nsite=http://${host.${kind}}/", "${site}${rest:${other:x{2}}}");
    assert_decides(&sieve("job.cxml", &nested), "include 1 http://a/xx\nexclude - http://a/x");
    assert!(refusal("job.cxml", &job("a=${b}\nb=${a}", "${a}")).contains("refer to itself"));
    assert!(
        refusal("job.cxml", &job("a=a", &"${a}".repeat(50_000))).contains("10000 placeholders")
    );
    let wide = job(&format!("a={}", "a".repeat(1 << 20)), &"${a}".repeat(5000));
    assert!(refusal("job.cxml", &wide).contains("16 MiB"));
}

#[test]
fn overrides_have_the_syntax_of_java_properties() {
    let lines = r"
        ! a comment that ends in a backslash \
        traps.regexList[1] : .*/b
        traps.regexList[2] .*/\
            c\\.gif
        traps.decision=REJECT
        seeds.textSource.value=one.org\ntw\u006f.org";
    let rest = [
        named("traps", bean("MatchesListRegex", &[("regexList", &list(&[".*/a"]))])),
        seeds(""),
        overrides(lines),
    ];
    assert_verdicts(
        &job(&[bean("SurtPrefixed", &[]), reference("traps")], &rest.concat()),
        "exclude http://one.org/a
         exclude http://one.org/b
         exclude http://one.org/c.gif
         include http://one.org/c-gif
         include http://two.org/x",
    );
}

#[test]
fn a_bean_inherits_from_a_later_parent_and_can_merge_its_lists() {
    let parent =
        bean("MatchesListRegex", &[("decision", "REJECT"), ("regexList", &list(&[".*/a"]))]);
    let child = |merge| {
        format!(
            "<bean parent='traps'><property name='regexList'><list merge='{merge}'><value>.*/b</value></list></property></bean>"
        )
    };
    let with = |merge| job(&[bean("Accept", &[]), child(merge)], &named("traps", parent.clone()));
    assert_verdicts(&with(true), "exclude http://h/a\nexclude http://h/b");
    assert_verdicts(&with(false), "include http://h/a\nexclude http://h/b");
    assert!(refusal("job.cxml", &job(&[], "<bean id='a' parent='a'/>")).contains("its own parent"));
}

#[test]
fn files_are_found_from_the_jobs_folder_through_constructors_and_property_files() {
    let folder = Folder::new();
    let file = "<bean class='org.archive.spring.ConfigFile'><constructor-arg value='name'/><constructor-arg value='${list}'/></bean>";
    let configurer = bean(
        "org.springframework.beans.factory.config.PropertyPlaceholderConfigurer",
        &[("location", "job.properties")],
    );
    folder.write(
        "job/more/rules.xml",
        format!(
            "<beans>{}</beans>",
            named("listed", bean("SurtPrefixed", &[("surtsSource", file)]))
        ),
    );
    folder.write(
        "job/crawler-beans.cxml",
        job(&[reference("listed")], &format!("<import resource='more/rules.xml'/>{configurer}")),
    );
    folder.write("job/job.properties", "list = surts.txt");
    folder.write("job/surts.txt", "a.org\rb.org");
    assert_eq!(
        folder.pipe("classify job", b"http://www.b.org/\nhttp://c.org/").out,
        "include\t2\thttp://www.b.org/\nexclude\t-\thttp://c.org/\n"
    );
}

/// A template with three kinds of placeholder, a custom class, and no seeds.
fn template(folder: &Folder) {
    let module = bean(
        "org.archive.modules.seeds.TextSeedModule",
        &[("textSource", &bean("org.archive.spring.ConfigFile", &[("path", "seeds.txt")]))],
    );
    let rules = [
        bean("org.example.OwnPrefixes", &[]),
        bean("TooManyHops", &[("maxHops", "#{systemEnvironment[\"HOPS\"] ?: 20}")]),
        bean(
            "MatchesListRegex",
            &[
                ("decision", "REJECT"),
                ("regexList", "<list><value>${trap}</value>\n%{TRAPS}\n</list>"),
            ],
        ),
        bean("org.example.SeenLately", &[("decision", "REJECT"), ("label", "%{UNUSED}")]),
    ];
    folder.write("job.cxml", job(&rules, &named("seeds", module)));
    folder.write("mine.txt", "a.org");
    folder.write(
        "crawl.log",
        ["http://a.org/x L -", "http://a.org/y LLL -", "http://b.org/ L -"].map(logged).concat(),
    );
}

#[test]
fn following_the_options_that_a_report_names_settles_every_verdict() {
    let folder = Folder::new();
    template(&folder);
    let mut options = "--treat OwnPrefixes=SurtPrefixed".to_owned();
    let first = folder.run(&format!("audit job.cxml crawl.log {options}")).out;
    assert!(
        first.lines().nth(1).unwrap().starts_with("100.0% of the verdicts are unknown"),
        "{first}"
    );
    for cause in folder.json(&format!("audit job.cxml crawl.log {options}"))["unknown_causes"]
        .as_array()
        .unwrap()
    {
        options += &format!(
            " {}",
            cause["option"].as_str().unwrap().replace("VALUE", "").replace("FILE", "mine.txt")
        );
    }
    assert!(!options.contains("UNUSED"));
    let audit = folder.json(&format!("audit job.cxml crawl.log {options}"));
    assert_eq!(
        audit["verdicts"],
        serde_json::json!({"include": 2, "follow-only": 0, "exclude": 1, "unknown": 0})
    );

    let verdicts = |more: &str| {
        let rows = folder.run(&format!("classify job.cxml crawl.log {options} {more}")).out;
        Vec::from_iter(rows.lines().take(2).map(|row| &row[..2])).join(" ")
    };
    assert_eq!(verdicts("--set HOPS=2"), "in ex");
    assert_eq!(verdicts("--set scope.rules[1].maxHops=2"), "in ex");
    assert_eq!(verdicts("--set TRAPS=.*/x"), "ex in");
    assert_eq!(verdicts("--set TRAPS=<value>.*/x</value><value>.*/y</value>"), "ex ex");
    assert!(folder.run("check job.cxml --set HOP=2").out.contains("--set HOP changes nothing"));
    folder.assert_refuses("check job.cxml --treat SeenLately=Nonsense", "comes `silent`");
    folder.assert_refuses("check job.cxml --seeds none.txt", "none.txt");
}

#[test]
fn a_templates_placeholder_can_stand_for_whole_beans() {
    let text = job(&[reference("all")], &(overrides("writer.compress=true") + "%{BEANS}"));
    assert!(sieve("job.cxml", &text).check().lints.is_empty());
    let set = [("BEANS".to_owned(), named("all", bean("Accept", &[])))].into();
    let sieve =
        Sieve::new(rules_with("job.cxml", &text, &RuleOptions { set, ..RuleOptions::default() }));
    assert_decides(&sieve, "include 1 http://a/");
}

#[test]
fn the_rarer_ways_of_spring_set_the_same_limit() {
    let hops = |id, most| named(id, bean("TooManyHops", &[("maxHops", most)]));
    let ordered = |order, line| {
        overrides(line)
            .replace("</bean>", &format!("<property name='order' value='{order}'/></bean>"))
    };
    let short = "<bean id='hops' xmlns:p='http://www.springframework.org/schema/p' p:max-hops='2' class='org.archive.modules.deciderules.TooManyHopsDecideRule'/>";
    let placeholders = bean(
        "org.springframework.beans.factory.config.PropertyPlaceholderConfigurer",
        &[("properties", "base=two")],
    );
    let sheet = [
        named(
            "s",
            bean(
                "org.archive.spring.Sheet",
                &[("map", "<map><entry key='hops.maxHops' value='7'/></map>")],
            ),
        ),
        bean(
            "org.archive.crawler.spring.SurtPrefixesSheetAssociation",
            &[("surtPrefixes", "http://("), ("targetSheetNames", "s")],
        ),
    ];
    let ways = [
        "<bean id='hops' parent='base'/>".to_owned()
            + &hops("base", "9")
            + &overrides("base.maxHops=2"),
        hops("hops", "9") + &ordered(2, "hops.maxHops=2") + &ordered(1, "hops.maxHops=5"),
        hops("hops", "9") + &overrides("scope.rules[1].maxHops=2\nhops.maxHops=5"),
        hops("hops", "9") + &sheet.concat() + &overrides("s.map[hops.maxHops]=2"),
        format!(
            "{}<beans profile='!test'>{}</beans><beans profile='test'>{}</beans>",
            hops("hops", "9"),
            hops("hops", "2"),
            hops("hops", "5")
        ),
        hops("hops", "9")
            + "<bean parent='base'/>"
            + &overrides("hops.maxHops=2").replacen("<bean", "<bean id='base' abstract='true'", 1),
        short.to_owned(),
        named("hops", sequence(&[reference("${base}")])) + &hops("two", "2") + &placeholders,
    ];
    for rest in ways {
        let job = job(&[bean("Accept", &[]), reference("hops")], &rest);
        assert_verdicts(&job, "include http://a/ LL\nexclude http://a/ LLL");
        assert!(!sieve("job.cxml", &job).check().failed(), "{job}");
    }
    let caller = bean(
        "org.springframework.beans.factory.config.MethodInvokingFactoryBean",
        &[("targetObject", &reference("hops"))],
    );
    assert_verdicts(
        &job(&[reference("hops")], &(hops("hops", "9") + &caller)),
        "unknown http://a/",
    );
}
