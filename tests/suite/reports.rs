//! Users' text stays text, and passwords stay out, in every report.

use crate::common::*;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write(
        "old",
        format!("-=1|<img src=x>|`|@all\n-{}\n-^http://bob:hunter2@h/\n+.\n", "long".repeat(60)),
    );
    folder.write("new", "+.\n");
    folder.write("log", format!("http://ann:hunter2@h/=1<script>x</script>?Password=hunter2&a\nhttp://h/\u{202e}\u{9b}2J|`{}\n\x1b[2J ftp://ann:hunter2@h/\n", "y".repeat(300)));
    folder
}

#[test]
fn no_report_shows_a_password_or_steers_a_terminal() {
    let folder = folder();
    let jobs = ["audit old log --hosts", "diff old new log", "plan old log"];
    let reports = jobs.iter().flat_map(|job| {
        ["text", "json", "csv", "markdown", "html"].map(|format| format!("{job} --format {format}"))
    });
    for command in reports.chain(
        ["check old", "check old --format sarif", "explain old http://ann:hunter2@h/"]
            .map(String::from),
    ) {
        let ran = folder.run(&command);
        assert!(
            ran.status < 2 && !ran.out.contains("hunter2") && !ran.out.contains('\x1b'),
            "{command}: {}{}",
            ran.out,
            ran.err
        );
        if command.ends_with("text") {
            assert!(
                ran.out
                    .lines()
                    .all(|line| line.chars().count() <= 100
                        && !line.contains(['\u{202e}', '\u{9b}'])),
                "{}",
                ran.out
            );
        }
    }
    assert!(!folder.run("audit old log --samples 0 --no-proofs").out.contains("script"));
}

#[test]
fn markup_and_formulas_stay_text() {
    let folder = folder();
    let html = folder.run("audit old log --format html").out;
    assert!(
        !html.contains("<img")
            && !html.contains("<script>x")
            && html.contains("&#60;img src=x&#62;")
    );
    assert!(
        folder
            .run("audit old log --format markdown")
            .out
            .contains(r"`` =1\|<img src=x>\|`\|@all ``")
    );
    assert!(folder.run("audit old log --format csv").out.contains("\n1,old:1,\"'=1|<img"));
    assert_eq!(
        folder.pipe("classify new --format csv", b"http://h/;=1,\"\n").out,
        "verdict,rule,url\ninclude,1,\"http://h/;=1,\"\"\"\n"
    );
    assert_eq!(
        folder.pipe("classify new --format jsonl", b"http://h/\"\n").out,
        "{\"verdict\":\"include\",\"rule\":1,\"cause\":\"rule\",\"url\":\"http://h/\\\"\"}\n"
    );
}

#[test]
fn markdown_fits_a_pull_request_comment() {
    let folder = Folder::new();
    folder.write("old", "+.\n");
    folder.write("new", generator::Generator::new(1).nutch_rules(1500));
    let text = folder.run("diff old new --format markdown").out;
    assert!(text.len() < 65_536 && text.contains("left out"));
}

#[test]
fn a_terminal_report_is_brief_and_says_what_it_leaves_out() {
    let folder = Folder::new();
    let lines = |line: fn(usize) -> String| String::from_iter((0..120).map(line));
    folder.write("hosts", lines(|n| format!("0.0.0.0 h{n}.example\n0.0.0.0 a.h{n}.example\n")));
    folder.write("regex-urlfilter.txt", "+.\n");
    folder.write(
        "log.csv",
        "url,status\n".to_owned()
            + &lines(|n| format!("http://h{n}.example/,200\nhttp://h{n}.example/a,200\n")),
    );
    let audit = folder.run("audit hosts log.csv").out;
    assert!(audit.lines().count() < 150 && audit.contains("The 20 of 240 rules"), "{audit}");
    assert_eq!(
        audit.lines().nth(1),
        Some("The rules forbid 240 logged fetches. 120 rules can never decide a URL.")
    );
    for job in [
        "audit hosts log.csv",
        "diff regex-urlfilter.txt hosts log.csv",
        "plan regex-urlfilter.txt log.csv --deadline 1s",
    ] {
        let [brief, whole] = ["", " --all"].map(|more| folder.run(&format!("{job}{more}")).out);
        assert!(brief.contains(" of 120; --all shows the rest."), "{brief}");
        assert!(
            !whole.contains("--all") && (0..120).all(|n| whole.contains(&format!("h{n}.example")))
        );
    }
    let clean = folder.run("audit regex-urlfilter.txt log.csv").out;
    assert!(
        clean.contains("\nNo forbidden fetch was found. No rule is dead or shadowed.\n"),
        "{clean}"
    );
    folder.write("urls.txt", "http://h.example/\n");
    assert!(!folder.run("audit regex-urlfilter.txt urls.txt").out.contains("No forbidden"));
}
