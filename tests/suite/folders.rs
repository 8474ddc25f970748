//! Of many files, none is counted twice and none is lost.

use crawlsieve::{RowFormat, ScanOptions};

use crate::common::*;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    folder
}

fn list(host: &str, count: usize) -> String {
    (0..count).map(|n| format!("http://{host}.example/{n}\n")).collect()
}

#[cfg(unix)]
#[test]
fn a_file_under_several_names_is_read_once() {
    let folder = folder();
    let log = folder.write("job/launch/urls", list("a", 3));
    std::fs::hard_link(&log, folder.path("job/launch/again")).unwrap();
    for (target, link) in [("launch", "job/latest"), ("..", "job/launch/up"), ("gone", "job/.lock")]
    {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    let input = &folder.json("audit r.txt job job/launch/urls job/latest/urls")["input"];
    assert_eq!((&input["urls"], &input["files"]), (&3.into(), &1.into()));
}

#[test]
fn a_copy_is_not_counted_and_a_namesake_is() {
    let log = |host| list(host, 500).lines().map(fetched).collect::<String>();
    let cases = [
        ([("a", list("a", 5).into_bytes()), ("old/b.gz", gzip(&list("a", 5)))], 5),
        ([("a", list("a", 7).into_bytes()), ("a.gz", gzip(&list("a", 5)))], 7),
        ([("a", list("a", 5).into_bytes()), ("a.gz", gzip(&list("b", 5)))], 10),
        ([("a", list("a", 5).into_bytes()), ("b", list("a", 5).into_bytes())], 10),
        ([("a", log("a").into_bytes()), ("a.bak", log("a").into_bytes())], 500),
        (
            [
                ("a", (log("a") + &log("b")).into_bytes()),
                ("b", (log("a") + &log("c")).into_bytes()),
            ],
            2000,
        ),
    ];
    for (files, urls) in cases {
        let folder = folder();
        files.iter().for_each(|(name, bytes)| drop(folder.write(&format!("logs/{name}"), bytes)));
        assert_eq!(folder.json("audit r.txt logs")["input"]["urls"], urls, "{}", files[1].0);
    }
}

#[test]
fn what_is_plainly_no_log_is_passed_over_and_named() {
    let folder = folder();
    folder.write("logs/crawl.log", fetched("http://a/"));
    folder.write("logs/prefix-urlfilter.txt", "http://a/\n");
    let others = [
        ("README", "See http://a/\n".to_owned()),
        ("MD5SUMS", "d41d8cd98f00b204e9800998ecf8427e  crawl.log\n".to_owned()),
        ("nonfatal-errors.log", fetched("http://a/")),
        ("scope.log", "2026-03-04T09:00:00.000Z 0 RejectDecideRule REJECT http://b/\n".to_owned()),
        ("about.json", "{\"by\": \"us\"}\n".to_owned()),
        ("march.txt", folder.run("audit r.txt logs/crawl.log").out),
        ("march.json", folder.run("audit r.txt logs/crawl.log --format json").out),
        ("rows", folder.run("classify r.txt logs/crawl.log").out),
    ];
    others.iter().for_each(|(name, text)| drop(folder.write(&format!("logs/{name}"), text)));
    let input = &folder.json("audit logs/prefix-urlfilter.txt logs")["input"];
    assert_eq!(input["records"], 1);
    assert_eq!(input["passed_over"].as_array().unwrap().len(), others.len() + 1);

    // A log that cannot be read is not passed over, and nor is the only file.
    folder.write("logs/more.txt", "/a\n/b\n");
    folder.assert_refuses("audit r.txt logs", "--base");
    folder.write("docs/README", "Nothing yet.\n");
    folder.assert_refuses("audit r.txt docs", "holds no log");
}

#[test]
fn keeping_going_leaves_damaged_logs_out_whole() {
    let folder = folder();
    let whole = gzip(&list("b", 200_000));
    folder.write("logs/1", list("a", 3));
    folder.write("logs/2.gz", &whole[..whole.len() - 100]);
    folder.write("logs/3", "http://c/\nsome\nwords\n");
    folder.write("logs/4", list("d", 4));
    folder.assert_refuses("audit r.txt logs", "add --keep-going");

    let ran = folder.run("audit r.txt logs missing --keep-going --save run");
    assert!(ran.status == 2 && ran.out.contains("incomplete"), "{}", ran.out);
    assert!(["logs/2.gz", "logs/3", "missing"].iter().all(|name| ran.err.contains(name)));
    let input = &folder.json("merge run")["input"];
    assert_eq!((&input["urls"], &input["incomplete"]), (&7.into(), &true.into()));
    assert_eq!(folder.run("merge run").status, 2);
    assert_eq!(folder.run("classify r.txt logs --keep-going").out.lines().count(), 7);
    assert_eq!(
        folder.json("diff r.txt r.txt logs --keep-going --max-loss 1%")["failures"][0]["gate"],
        "max-loss"
    );
    assert_eq!(folder.run("audit r.txt logs/1 logs/4 --keep-going").status, 0);
}

#[test]
fn a_command_never_reads_its_own_output() {
    let folder = folder();
    folder.write("logs/urls", list("a", 3));
    let out = std::fs::File::create(folder.path("logs/out")).unwrap();
    let output = folder.command("classify r.txt logs").stdout(out).output().unwrap();
    assert_eq!((output.status.code(), folder.read("logs/out").as_str()), (Some(2), ""));
}

#[test]
fn a_log_that_is_cut_short_during_a_scan_is_an_error_and_no_signal() {
    /// Empties the log when the first rows arrive.
    struct Truncating(std::path::PathBuf);
    impl std::io::Write for Truncating {
        fn write(&mut self, rows: &[u8]) -> std::io::Result<usize> {
            std::fs::write(&self.0, "").map(|()| rows.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let folder = folder();
    let log = folder.write("log", list("a", 1_000_000));
    let options = ScanOptions { threads: 2, ..ScanOptions::default() };
    let scanned = sieve("r.txt", "+.\n").classify(
        std::slice::from_ref(&log),
        RowFormat::Tsv,
        &[],
        &options,
        &mut Truncating(log.clone()),
    );
    assert!(scanned.unwrap_err().to_string().contains("became shorter"));
}
