//! Which host a robots.txt is of, and which of its groups a crawler obeys.

use crate::common::*;

#[test]
fn an_agent_is_found_as_people_name_it() {
    let folder = Folder::new();
    let groups = [
        "*",
        "Googlebot",
        "Googlebot-News",
        "MS Search 6.0 Robot",
        "MJ12bot",
        "MJ13bot",
        "360Spider",
    ];
    folder.write(
        "robots.txt",
        groups.map(|name| format!("User-agent: {name}\nDisallow: /\n")).concat(),
    );
    for (agent, group) in [
        ("Googlebot/2.1", 1),
        ("Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", 1),
        ("Googlebot-Image", 1),
        ("googlebot-news", 2),
        ("MS Search 6.0 Robot", 3),
        ("MS Other", 0),
        ("MJ13bot", 5),
        ("360Spider", 6),
        ("Other", 0),
    ] {
        let output = folder
            .command("explain robots.txt http://h/a --format json --agent")
            .arg(agent)
            .output()
            .unwrap();
        let explained =
            &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["urls"][0];
        assert_eq!(
            explained["matches"][0]["source"],
            format!("robots.txt:{}", 2 * group + 2),
            "{agent}"
        );
        assert!(
            explained["notes"][0]
                .as_str()
                .unwrap()
                .contains(&format!("`User-agent: {}`", groups[group]))
        );
    }
}

#[test]
fn an_address_is_matched_as_a_crawler_requests_it() {
    let rules = sieve("bücher.example.txt", "User-agent: *\nDisallow: /café/\nDisallow: /$\n");
    assert_decides(
        &rules,
        "exclude 1 https://bücher.example/café/a
         exclude 1 https://xn--bcher-kva.example/caf%C3%A9/a
         exclude 2 https://bücher.example/#a
         include - https://bücher.example/ #a",
    );
    assert_eq!(
        rules.explain("https://other.example/").unwrap().cause,
        crawlsieve::Cause::OtherHost
    );
}

#[test]
fn a_diff_speaks_for_every_crawler() {
    let folder = Folder::new();
    let old = "User-agent: *\nDisallow: /admin\n\nUser-agent: Pest\nDisallow: /\n";
    folder.write("old.txt", old);
    folder.write("new.txt", format!("{old}\nUser-agent: Abot\nUser-agent: Bbot\nDisallow: /a\n"));
    folder.write("one", "https://h.example/a\n");
    folder.write("other", "https://h.example/b\n");
    let diff = folder.json("diff old.txt new.txt one other --max-loss 1% --must-keep one");
    assert_eq!(diff["equivalent"], false);
    assert_eq!(diff["other_audiences"].as_array().unwrap().len(), 1);
    assert_eq!(
        diff["other_audiences"][0]["audience"]["agents"],
        serde_json::json!(["Abot", "Bbot"])
    );
    assert_eq!(diff["other_audiences"][0]["lost"], 1);
    assert_eq!(diff["failures"].as_array().unwrap().len(), 2);
    assert_eq!(folder.run("diff old.txt new.txt other --max-loss 1% --must-keep other").status, 0);
    assert_eq!(folder.json("diff old.txt new.txt --agent Pest")["equivalent"], true);

    for part in ["one", "other"] {
        folder.run(&format!(
            "diff old.txt new.txt {part} --max-loss 1% --must-keep one --save {part}.run"
        ));
    }
    assert_eq!(folder.json("merge other.run one.run"), diff);
}

#[test]
fn the_host_must_be_among_the_logged_ones() {
    let folder = Folder::new();
    let text = "User-agent: *\nDisallow: /\n";
    folder.write("log", "https://www.h.example/a\n");
    folder.write("h.example.txt", text);
    folder.write("g.example.txt", text);
    folder.write("folder/h.example.txt", text);
    folder.assert_refuses("audit h.example.txt log", "use --base https://www.h.example");
    folder.assert_refuses("classify folder log", "www.h.example.robots.txt");
    folder
        .assert_refuses("diff h.example.txt h.example.txt --must-keep log", "would check nothing");
    folder.assert_refuses("diff h.example.txt g.example.txt", "add --base https://h.example");
    assert_eq!(
        folder.json("audit h.example.txt log --base https://www.h.example")["verdicts"]["exclude"],
        1
    );

    for other in ["h.example.new.txt", "proposed.txt"] {
        folder.write(other, text);
        assert_eq!(
            folder.json(&format!("diff h.example.txt {other}"))["equivalent"],
            true,
            "{other}"
        );
    }
}

#[test]
fn a_folder_has_its_hosts_in_any_usual_spelling() {
    let folder = Folder::new();
    for name in [
        "a.example_robots.txt",
        "b.example-robots.txt",
        "robots_c.example.txt",
        "d.example",
        "e.example/robots.txt",
    ] {
        folder.write(&format!("all/{name}"), "Sitemap: /map.xml\nUser-agent: *\nDisallow: /\n");
    }
    folder.write("all/README.md", "What the sites allow.\n");
    folder.write(
        "log",
        ["a", "b", "c", "d", "e"].map(|host| format!("http://{host}.example/\n")).concat(),
    );
    assert_eq!(folder.json("audit all log")["verdicts"]["exclude"], 5);
    folder.write("all/copy of a site", "User-agent: *\nDisallow: /\n");
    folder.assert_refuses("audit all log", "does not tell its host");
}

#[test]
fn a_line_that_keeps_groups_apart_or_serves_another_crawler_is_not_redundant() {
    for text in [
        "User-agent: *\nAllow: /\nUser-agent: x\nDisallow: /\n",
        "User-agent: *\nUser-agent: x\nAllow: /a\nDisallow:\nUser-agent: x\nDisallow: /\n",
    ] {
        let finding = &sieve("robots.txt", text).check().rules[0].finding;
        assert!(
            finding.proof == Some(crawlsieve::Proof::Live) && finding.kept_because.is_some(),
            "{text}"
        );
    }
}

#[test]
fn a_chain_without_an_agent_is_proved_for_every_crawler() {
    let folder = Folder::new();
    folder.write("robots.txt", "User-agent: *\nDisallow: /\n\nUser-agent: ours\nDisallow: /x\n");
    for (name, filter) in [("old", "-^https://h/a\n+.\n"), ("new", "+.\n")] {
        folder.write(&format!("{name}.txt"), filter);
        folder.write(&format!("{name}.toml"), format!("chain = ['robots.txt', '{name}.txt']"));
    }
    assert_eq!(folder.json("diff old.toml new.toml")["equivalent"], false);
    assert_ne!(folder.json("diff old.toml new.toml --agent other")["equivalent"], false);
    folder.write("more-robots.txt", "User-agent: *\nDisallow: /a\n");
    folder.write("both.toml", "chain = ['robots.txt', 'more-robots.txt']");
    assert_eq!(folder.json("check both.toml")["rules"][1]["kept_because"], "ours may need it");
}

#[test]
fn a_line_in_a_folder_stays_for_a_crawler_that_shares_it() {
    let folder = Folder::new();
    let shared = "User-agent: *\nUser-agent: x\nDisallow: /\nDisallow: /a/b\nDisallow: c\n";
    folder.write("all/a.example.txt", format!("{shared}\nUser-agent: x\nAllow: /a\n"));
    folder.write("all/b.example.txt", shared);
    let rules = &folder.json("check all")["rules"];
    assert_eq!(rules[1]["kept_because"], "x may need it");
    assert_eq!(rules[4]["proof"], "redundant");
    assert!(rules[5]["reason"].as_str().unwrap().contains("must start with `/` or `*`"));
}
