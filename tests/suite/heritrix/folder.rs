//! A job's folder, as rules and as logs.

use super::*;

fn launched_twice(folder: &Folder) {
    let job = job(&[bean("SurtPrefixed", &[])], &seeds("a.org"));
    let page = |number: u32| logged(&format!("http://a.org/{number} L -"));
    for place in ["", "20260301090000/", "20260308090000/"] {
        folder.write(&format!("jobs/weekly/{place}crawler-beans.cxml"), &job);
    }
    let write = |name: &str, bytes: &[u8]| folder.write(&format!("jobs/weekly/{name}"), bytes);
    write("20260301090000/logs/crawl.log", page(1).as_bytes());
    write("20260301090000/logs/crawl.log.cp00001-20260301100000.gz", &gzip(&page(2)));
    write("20260308090000/logs/crawl.log", page(3).as_bytes());
    write("20260308090000/logs/crawl.log.lck", b"");
    write("20260308090000/logs/nonfatal-errors.log", page(3).as_bytes());
    write(
        "20260308090000/logs/scope.log",
        b"2026-03-08T09:00:00.000Z 0 RejectDecideRule REJECT http://b.org/\n",
    );
    write("20260308090000/seeds.txt", b"http://a.org/\n");
    write("20260308090000/warcs/1.warc.gz", &gzip("WARC/1.0\r\n"));
    write("20260308090000/warcs/2.warc.gz.open", b"\x1f\x8b");
    #[cfg(unix)]
    std::os::unix::fs::symlink("20260308090000", folder.path("jobs/weekly/latest")).unwrap();
}

#[test]
fn every_launch_counts_once_and_all_else_is_passed_over() {
    let folder = Folder::new();
    launched_twice(&folder);
    for logs in ["jobs/weekly", "jobs", "jobs/weekly jobs/weekly/20260308090000"] {
        let input = &folder.json(&format!("audit jobs/weekly {logs}"))["input"];
        assert_eq!((input["files"].as_u64(), input["urls"].as_u64()), (Some(3), Some(3)), "{logs}");
    }
    let report = folder.run("audit jobs/weekly jobs/weekly").out;
    assert!(report.contains("warcs ") && !report.contains("1.warc"), "{report}");
    for logs in ["jobs/weekly", "jobs/weekly/20260308090000/logs"] {
        let rows = folder.run(&format!("classify jobs/weekly {logs} --input scope-log")).out;
        assert_eq!(rows, "exclude\t-\thttp://b.org/\n");
    }
}

#[test]
fn a_job_that_was_never_launched_has_no_log() {
    let folder = Folder::new();
    folder.write("job/crawler-beans.cxml", job(&[bean("Accept", &[])], ""));
    folder.write("job/seeds.txt", "http://a.org/");
    folder.write("chain.toml", "chain = ['job']");
    assert_eq!(folder.run("check chain.toml").status, 0);
    folder.assert_refuses("audit job job", "has no crawl.log");
}

#[test]
fn a_launch_is_judged_by_its_own_copies_of_the_files() {
    let folder = Folder::new();
    let job = job(&[bean("SurtPrefixed", &[("surtsSourceFile", "conf/surts.txt")])], "");
    for (place, surts) in [("job", "conf/surts.txt"), ("job/20260301090000", "surts.txt")] {
        folder.write(&format!("{place}/crawler-beans.cxml"), &job);
        folder
            .write(&format!("{place}/{surts}"), if place == "job" { "new.org" } else { "old.org" });
    }
    let verdict =
        |rules| folder.pipe(&format!("classify {rules}"), b"http://old.org/").out[..7].to_owned();
    assert_eq!([verdict("job"), verdict("job/20260301090000")], ["exclude", "include"]);
}
