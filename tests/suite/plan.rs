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
    folder.write(
        "new.txt",
        format!("{}\n-\\.gif$\n+.\n", plan["shapes"][0]["candidate"].as_str().unwrap()),
    );
    assert_eq!(folder.json("plan new.txt log")["urls"], 2);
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
