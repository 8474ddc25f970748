//! The command line when things go wrong around it.

use std::io::{BufRead, BufReader, Write};

use crate::common::*;

fn folder(urls: usize) -> Folder {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    folder.write(
        "logs/log",
        "http://a.example/0123456789012345678901234567890123456789\n".repeat(urls),
    );
    folder.write("out", "old");
    folder
}

fn names(folder: &Folder) -> Vec<String> {
    let mut names: Vec<_> = folder
        .path("")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn errors_name_their_cause_and_leave_the_old_output() {
    let folder = folder(1);
    folder.assert_refuses("classify r.txt logs missing -o out", "missing: ");
    folder.assert_refuses("audit nothing.txt logs", "nothing.txt: ");
    folder.assert_refuses("audit r.txt logs -o ./r.txt", "is also an input");
    folder.assert_refuses("classify r.txt logs -o logs/new", "lies in logs");
    folder.assert_refuses("audit r.txt logs -o out --save out", "another output");
    folder.assert_refuses("audit r.txt logs --format sarif", "one of text, json");
    folder.assert_refuses("explain r.txt www.example.org", "is not a URL");
    assert_eq!((folder.read("out"), names(&folder).len()), ("old".to_owned(), 3));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = folder(100_000);
    let mut child = folder.command("classify r.txt logs").spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    folder(10).assert_refuses("classify r.txt logs -o /dev/full", "No space left");
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_the_old_output_and_no_draft() {
    let folder = folder(0);
    let mut child = folder.command("classify r.txt - -o out").spawn().unwrap();
    // More than a pipe holds, so the program is at work when this returns.
    child.stdin.as_mut().unwrap().write_all("http://a/\n".repeat(400_000).as_bytes()).unwrap();
    let _open = child.stdin.take();
    assert!(
        std::process::Command::new("sh")
            .arg("-c")
            .arg(format!("kill -TERM {}", child.id()))
            .status()
            .unwrap()
            .success()
    );
    assert!(!child.wait().unwrap().success());
    assert_eq!((folder.read("out"), names(&folder).len()), ("old".to_owned(), 3));
}

/// Runs `change` on the log while the program waits for its first rows to be read.
fn while_it_reads(change: impl FnOnce(&std::fs::File)) -> (Option<i32>, usize, String) {
    let folder = folder(200_000);
    let mut child = folder.command("classify r.txt logs --threads 1").spawn().unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines();
    rows.next();
    change(&std::fs::File::options().append(true).open(folder.path("logs/log")).unwrap());
    let (count, output) = (1 + rows.count(), child.wait_with_output().unwrap());
    (output.status.code(), count, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_growing_log_is_read_to_the_size_that_it_had() {
    assert_eq!(
        while_it_reads(|mut log| log.write_all(b"http://late/\n").unwrap()),
        (Some(0), 200_000, String::new())
    );
}

#[cfg(unix)]
#[test]
fn a_truncated_log_is_an_error() {
    let (status, _, message) = while_it_reads(|log| log.set_len(10).unwrap());
    assert!(status == Some(2) && message.contains("was it rotated?"), "{message}");
}

#[test]
fn completions_and_the_manual_page_name_the_options() {
    let folder = folder(0);
    assert!(folder.run("completions bash").out.contains("--max-loss"));
    assert!(folder.run("man").out.contains(r"max\-loss"));
}

#[test]
fn standard_streams_are_not_shared() {
    let folder = folder(10);
    folder.assert_refuses("audit r.txt - -", "only once");
    folder.assert_refuses("audit r.txt logs --save -", "add -o FILE");
    folder.assert_refuses("check r.txt --prune -", "add -o FILE");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_for_standard_output_does_not_replace_its_file() {
    let folder = folder(1);
    let file =
        std::fs::File::options().append(true).open(folder.write("all", "precious\n")).unwrap();
    let mut command = folder.command("classify r.txt logs -o /dev/stdout");
    assert!(command.stdout(file).status().unwrap().success());
    assert!(folder.read("all").starts_with("precious\n") && folder.read("all").contains("http"));
}
