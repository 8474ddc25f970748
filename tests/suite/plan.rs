//! `plan` against an event-by-event crawl, and its counts.

use crawlsieve::{Logs, Outcome, PlanOptions, ScanOptions};

use crate::common::*;

/// A polite crawler on a shared line. Each host is a queue of (seconds, bytes); the longest goes first.
fn simulate(
    mut hosts: Vec<Vec<(f64, f64)>>,
    wait: impl Fn(f64) -> f64,
    connections: usize,
    bandwidth: f64,
) -> f64 {
    let (mut ready, mut free, mut line_free, mut end) =
        (vec![0.0f64; hosts.len()], vec![0.0f64; connections], 0.0f64, 0.0f64);
    loop {
        free.sort_by(f64::total_cmp);
        let waiting = (0..hosts.len()).filter(|&host| !hosts[host].is_empty());
        let start = |host: usize| ready[host].max(free[0]);
        let Some(host) = waiting.min_by(|&a, &b| {
            start(a).total_cmp(&start(b)).then(hosts[b].len().cmp(&hosts[a].len()))
        }) else {
            return end;
        };
        let (start, (seconds, bytes)) = (start(host), hosts[host].pop().unwrap());
        line_free = line_free.max(start) + bytes / bandwidth;
        let done = (start + seconds).max(line_free);
        (free[0], ready[host], end) = (done, done + wait(seconds), end.max(done));
    }
}

#[test]
fn the_duration_is_within_five_percent_of_a_simulation_under_each_limit() {
    let (folder, rng) = (Folder::new(), &mut fastrand::Rng::with_seed(3));
    folder.write("r.txt", "+.\n");
    let heritrix = |seconds: f64| (5.0 * seconds).clamp(3.0, 30.0);
    let cases: [(_, _, &dyn Fn(f64) -> f64, _, _, _); 4] = [
        ("host", 600, &|_| 2.0, 50, 1e12, "--delay 2s --connections 50"),
        ("host", 600, &heritrix, 25, 1e12, "--politeness heritrix"),
        ("connections", 40, &|_| 1.0, 4, 1e12, "--delay 1s --connections 4"),
        ("bandwidth", 40, &|_| 1.0, 50, 125_000.0, "--delay 1s --connections 50 --bandwidth 1Mbit"),
    ];
    for (limit, longest, wait, connections, bandwidth, options) in cases {
        let queue = |host| {
            (0..if host == 0 { longest } else { rng.usize(10..40) })
                .map(|_| (f64::from(rng.u32(100..2000)) / 1000.0, f64::from(rng.u32(..200_000))))
                .collect()
        };
        let hosts: Vec<Vec<_>> = (0..60).map(queue).collect();
        let rows = hosts.iter().enumerate().flat_map(|(host, queue)| {
            queue.iter().enumerate().map(move |(page, (seconds, bytes))| {
                format!("http://h{host}/{page},{bytes},{seconds}\n")
            })
        });
        folder.write("log", "Address,Size,Response Time\n".to_owned() + &rows.collect::<String>());
        let (plan, simulated) = (
            folder.json(&format!("plan r.txt log {options}")),
            simulate(hosts, wait, connections, bandwidth),
        );
        assert_eq!(plan["limit"], limit);
        assert!(
            (plan["seconds"].as_f64().unwrap() / simulated - 1.0).abs() < 0.05,
            "{options}: {} against {simulated}",
            plan["seconds"]
        );
    }
}

#[test]
fn counts_are_of_distinct_urls_that_were_fetched() {
    let folder = Folder::new();
    folder.write("r.txt", "-\\.gif$\n+.\n");
    let line = |status: i32, size: &str, url: &str| {
        format!("2026-03-04T09:00:00.000Z {status} {size} {url} L - text/html #001 - - - -\n")
    };
    let days =
        (1..=28).map(|day| line(200, "10", &format!("http://cal.example/events/2026/03/{day}")));
    let others = [
        line(1, "9", "dns:a"),
        line(200, "5", "http://a/"),
        line(200, "7", "http://a/"),
        line(200, "-", "http://a/b"),
        line(-9998, "-", "http://b/"),
        line(200, "3", "http://c/x.gif"),
    ];
    folder.write("log", days.chain(others).collect::<String>());
    let plan = folder.json("plan r.txt log --delay 2s --fetch-time 1s --deadline 1m");
    assert_eq!(
        ["urls", "hosts", "bytes", "unknown_sizes", "never_fetched", "lookups"]
            .map(|key| &plan[key]),
        [30, 2, 287, 1, 1, 1]
    );
    assert_eq!(
        [&plan["deadline"]["cap"], &plan["deadline"]["dropped"], &plan["savings"][0]["bytes"]],
        [20, 8, 3]
    );
    assert_eq!(
        (&plan["seconds"], &plan["shapes"][0]["shape"]),
        (&84.0.into(), &"/events/{n}/{n}/{n}".into())
    );
    assert!(plan["shapes"][0]["candidate"].is_null(), "a month of events is no trap");
    folder.write("cal.example.txt", "User-agent: *\nCrawl-delay: 9\n");
    assert_eq!(folder.json("plan cal.example.txt log --fetch-time 1s")["seconds"], 280.0);
}

#[test]
fn above_the_limit_counts_are_marked_estimates() {
    let urls: Vec<_> =
        (0..400_000).map(|n| format!("http://h{}/{}", n % 1000, n % 300_000)).collect();
    let (logs, options) = (
        Logs::Urls(Box::new(urls.iter().map(String::as_bytes))),
        PlanOptions { exact_urls: 100_000, ..PlanOptions::default() },
    );
    let Outcome::Plan(plan) =
        sieve("r.txt", "+.\n").plan(logs, &options, &ScanOptions::default()).unwrap().outcome()
    else {
        panic!()
    };
    assert!(
        plan.estimated && plan.hosts == 1000 && plan.urls.abs_diff(300_000) < 3000,
        "{}",
        plan.urls
    );
}

#[test]
fn the_logged_bytes_count_every_record() {
    let folder = Folder::new();
    folder.write("r.txt", "-x\n+.\n");
    folder.write("log.csv", "url,size\nhttp://a/,100\nhttp://a/,20\ndns:a,3\n");
    let plan = folder.json("plan r.txt log.csv");
    assert_eq!((&plan["input"]["bytes"], &plan["bytes"]), (&123.into(), &100.into()));
}

#[test]
fn the_range_holds_a_simulation_where_limits_are_close() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    for seed in 0..10 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut queue =
            || {
                Vec::from_iter((0..rng.usize(20..60)).map(|_| {
                    (f64::from(rng.u32(100..2000)) / 1000.0, f64::from(rng.u32(..50_000)))
                }))
            };
        let hosts = Vec::from_iter((0..12).map(|_| queue()));
        let rows = hosts.iter().enumerate().flat_map(|(host, queue)| {
            queue.iter().enumerate().map(move |(page, (seconds, bytes))| {
                format!("http://h{host}/{page},{bytes},{seconds}\n")
            })
        });
        folder.write("log", "Address,Size,Response Time\n".to_owned() + &String::from_iter(rows));
        let plan = folder.json("plan r.txt log --delay 1s --connections 4 --bandwidth 100KB");
        let [least, most] = ["seconds", "seconds_at_most"].map(|key| plan[key].as_f64().unwrap());
        // The plan counts the wait after the last fetch too.
        let simulated = simulate(hosts, |_| 1.0, 4, 100_000.0) + 1.0;
        assert!((least..=most).contains(&simulated), "{least} {simulated} {most}");
    }
}

#[test]
fn above_the_limit_each_host_is_still_counted_and_runs_still_merge() {
    let sizes = [9, 1000, 2900, 3100, 20_000, 90_000];
    let pages = sizes
        .iter()
        .enumerate()
        .flat_map(|(host, &size)| (0..size).map(move |page| format!("http://h{host}/{page}")));
    // The excluded URLs of a host must not thin out those that it has to fetch.
    let mut urls =
        Vec::from_iter(pages.chain((0..30_000).map(|page| format!("http://h0/x{page}"))));
    urls.extend_from_within(..20_000);
    fastrand::Rng::with_seed(1).shuffle(&mut urls);
    let sieve = sieve("r.txt", "-/x\n+.\n");
    let run = |urls: &[String]| {
        let options = PlanOptions { exact_urls: 10_000, ..PlanOptions::default() };
        let mut saved = Vec::new();
        sieve
            .plan(
                Logs::Urls(Box::new(urls.iter().map(String::as_bytes))),
                &options,
                &ScanOptions::default(),
            )
            .unwrap()
            .write(&mut saved)
            .unwrap();
        crawlsieve::Run::read("saved", &saved[..]).unwrap()
    };
    let Outcome::Plan(plan) = run(&urls).outcome() else { panic!() };
    for (host, size) in plan.slowest_hosts.iter().rev().zip(sizes) {
        assert!(host.urls.abs_diff(size) <= if size <= 1000 { 0 } else { size / 50 }, "{host:?}");
    }
    let mut merged = run(&urls[..5000]);
    merged.merge(run(&urls[60_000..])).unwrap();
    merged.merge(run(&urls[5000..60_000])).unwrap();
    assert_eq!(merged.outcome(), Outcome::Plan(plan));
}

#[test]
fn a_heritrix_job_sets_its_own_pace_and_has_a_queue_for_each_port() {
    let folder = Folder::new();
    let job = r#"<beans><bean id="scope" class="org.archive.modules.deciderules.AcceptDecideRule"/>
        <bean id="disposition" class="org.archive.crawler.postprocessor.DispositionProcessor">
          <property name="delayFactor" value="0.5"/><property name="minDelayMs" value="300"/></bean>
        <bean id="crawlController" class="org.archive.crawler.framework.CrawlController"><property name="maxToeThreads" value="50"/></bean></beans>"#;
    folder.write("job.cxml", job);
    let origins = ["http://a", "https://a:443", "http://a:8080"];
    folder.write(
        "log",
        String::from_iter((0..150).map(|page| fetched(&format!("{}/{page}", origins[page % 3])))),
    );
    let plan = folder.json("plan job.cxml log --deadline 1m");
    assert_eq!([&plan["seconds"], &plan["bounds"]["connections"]], [40.0, 0.3]);
    assert!(
        plan["deadline"]["fits"] == true
            && plan["hosts"] == 1
            && plan["slowest_hosts"][1]["host"] == "a:8080"
    );
    assert_eq!(
        folder.json("plan job.cxml log --politeness nutch")["slowest_hosts"][0]["urls"],
        150
    );
    let sheet = r#"<bean id="slow" class="org.archive.spring.Sheet"><property name="map"><map><entry key="disposition.minDelayMs" value="9000"/></map></property></bean>
        <bean class="org.archive.crawler.spring.SurtPrefixesSheetAssociation"><property name="surtPrefixes"><list><value>http://(a,</value></list></property>
        <property name="targetSheetNames"><list><value>slow</value></list></property></bean></beans>"#;
    folder.write("job.cxml", job.replace("</beans>", sheet));
    assert!(folder.json("plan job.cxml log --deadline 1m")["deadline"]["fits"].is_null());
}

#[test]
fn each_crawler_treats_a_crawl_delay_in_its_own_way() {
    let folder = Folder::new();
    folder.write("urls", "http://a/\n");
    for (robots, options, seconds) in [
        (
            "User-agent: bingbot\nCrawl-delay: 120\n\nUser-agent: *\nDisallow: /x\n",
            "--politeness heritrix",
            6.0,
        ),
        (
            "User-agent: bingbot\nCrawl-delay: 120\n\nUser-agent: *\nDisallow: /x\n",
            "--agent bingbot",
            121.0,
        ),
        ("User-agent: *\nCrawl-delay: 900\n", "--politeness heritrix --delay 1s", 301.0),
        ("User-agent: *\nCrawl-delay: 30\n", "--politeness nutch", 31.0),
        ("User-agent: *\nCrawl-delay: 120\n", "--politeness nutch", 0.0),
        ("User-agent: *\nCrawl-delay: 120\n", "--agent Googlebot", 2.0),
    ] {
        folder.write("robots.txt", robots);
        let plan = folder.json(&format!("plan robots.txt urls {options}"));
        assert!(
            plan["seconds"] == seconds && plan["skipped"] == u64::from(seconds == 0.0),
            "{robots} {options}: {}",
            plan["seconds"]
        );
    }
}

#[test]
fn a_saved_plan_answers_for_other_settings_as_a_new_scan_would() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    folder.write(
        "log.csv",
        "url,size,digest\n".to_owned()
            + &String::from_iter(
                (0..100).map(|page| format!("http://a/{page},1000,D{}\n", page % 40)),
            ),
    );
    folder.run("plan r.txt log.csv --deadline 5m --delay 9s --save saved");
    let settings = "--delay 4s --growth 50% --storage 50kb";
    let plan = folder.json(&format!("plan --from saved {settings}"));
    assert_eq!(plan, folder.json(&format!("plan r.txt log.csv --deadline 5m {settings}")));
    assert_eq!([&plan["urls"], &plan["bytes"], &plan["stored_bytes"]], [150, 150_000, 60_000]);
    assert_eq!(plan["storage"]["fits"], false);
    let seconds = plan["scenarios"].as_array().unwrap().iter().map(|scenario| &scenario["seconds"]);
    assert_eq!(Vec::from_iter(seconds), [750.0, 450.0, 300.0]);
    folder.assert_refuses("plan --from saved --status 200", "cannot be used with");
    folder.run("audit r.txt log.csv --save audited");
    folder.assert_refuses("plan --from audited", "is no plan");
}

#[test]
fn a_candidate_rule_comes_from_a_trap() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    folder.write(
        "log",
        String::from_iter(
            (0..240).map(|n| fetched(&format!("http://a/cal/{}/{}", 2020 + n / 12, n % 12 + 1))),
        ) + &fetched("http://a/"),
    );
    let plan = folder.json("plan r.txt log");
    folder.write("new.txt", format!("{}\n+.\n", plan["shapes"][0]["candidate"].as_str().unwrap()));
    assert_eq!(folder.json("plan new.txt log")["urls"], 1);
}
