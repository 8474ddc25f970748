//! No report, saved run or error shows a secret, and none lets a character steer its reader.

use crate::common::*;

const URLS: &str = "https://ann:hush/1@h.example/a\nhttps://hush@h.example/\nhttps://h.example/a;jsessionid=hush\n\
    https://h.example/?next=%2Fin%3Fpw%3Dhush\nhttps://h.example/b?X-Amz-Signature=hush\nhush.example/?a=hush\n";

#[track_caller]
fn assert_silent(folder: &Folder, words: &str) {
    let ran = folder.run(words);
    let said = ran.out + &ran.err;
    assert!(!said.is_empty() && !said.to_lowercase().contains("hush"), "{words}: {said}");
}

#[test]
fn reports_and_saved_runs_mask_what_logs_and_rules_hold() {
    let folder = Folder::new();
    folder.write("old.txt", "+.\n");
    folder.write("r.txt", "-\\?api_key=hush$\n+\\?api_key=hush$\n-[?&]sid=[0-9a-f]+\n-/b\n+.\n");
    folder.write("urls", URLS);
    folder.write("keep", "https://h.example/b?token=hush\n");
    for job in [
        "audit r.txt urls --hosts --samples 9",
        "plan r.txt urls",
        "diff old.txt r.txt urls --must-keep keep",
    ] {
        for format in ["text", "json", "csv", "markdown", "html"] {
            assert_silent(&folder, &format!("{job} --format {format} --save run"));
        }
        let saved = std::fs::read(folder.path("run")).unwrap();
        let json =
            zstd::decode_all(&saved[saved.iter().position(|&byte| byte == b'\n').unwrap() + 1..])
                .unwrap();
        assert!(!String::from_utf8(json).unwrap().contains("hush"), "{job}");
    }
    assert_silent(&folder, "check r.txt --format sarif --start https://h.example/b?key=hush");
    assert_silent(&folder, "explain r.txt https://ann:hush?1@h.example/");

    let pattern = &folder.json("check r.txt")["rules"][2];
    assert_eq!(pattern["pattern"], "[?&]sid=[0-9a-f]+");
    assert!(pattern["example"].as_str().unwrap().ends_with("sid=a"));
    assert_eq!(folder.run("classify r.txt urls").out.matches("hush").count(), 5);
}

#[test]
fn errors_and_malformed_records_show_no_field() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    folder.write("log.csv", "url,word\nhttp://a/,\nhttp://b/,\n,hush\n");
    folder.write("log.jsonl", "{\"url\":\"http://a/\"}\n{\"cookie\":\"hush\",\n");
    folder.write(
        "typo.toml",
        "system = 'site-search'\n[[site]]\nstart_url = 'http://a/'\npasword = 'hush'\n",
    );
    folder.write("kind.toml", "system = 'site-search'\nsite = 'hush'\n");
    folder.write("slipped.csv", "Path,Type,Password\nhttp://a/*,hush\n");
    folder.write("broken-regex-urlfilter.txt", "-token=hush(\n");
    for words in [
        "audit r.txt log.csv log.jsonl",
        "classify r.txt log.csv log.jsonl --only exclude",
        "check typo.toml",
        "check kind.toml",
        "check slipped.csv",
        "check broken-regex-urlfilter.txt",
        "audit r.txt https://ann:hush@h.example/log",
        "audit r.txt log.csv --since https://h.example/?token=hush",
        "explain r.txt h.example/?token=hush",
    ] {
        assert_silent(&folder, words);
    }
    let record = &folder.json("audit r.txt log.csv")["input"]["malformed_records"][0];
    assert_eq!((&record["source"], &record["cause"]), (&"log.csv:4".into(), &"no-url".into()));
}

#[test]
fn a_run_of_version_one_loses_its_secrets_and_no_count() {
    let folder = Folder::new();
    folder.write("run", include_bytes!("../fixtures/secrets-v1.run"));
    assert_silent(&folder, "merge run --format json");
    let audit = folder.json("merge run");
    assert_eq!((&audit["input"]["urls"], &audit["input"]["malformed"]), (&3.into(), &1.into()));
    assert_eq!(audit["rules"][1]["samples"].as_array().unwrap().len(), 3);
}

#[cfg(unix)]
#[test]
fn a_pruned_copy_is_no_more_readable_than_its_source() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    let source = folder.write("r.txt", "-a\n-a\n+.\n");
    std::fs::set_permissions(source, std::fs::Permissions::from_mode(0o600)).unwrap();
    folder.write("old", "");
    for name in ["new", "old"] {
        folder.run(&format!("check r.txt --prune {name}"));
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[cfg(unix)]
#[test]
fn control_and_direction_characters_are_spelt_out_everywhere() {
    let folder = Folder::new();
    folder.write("r\u{1b}.txt", "-\u{202e}x\n+.\n");
    folder.write("urls", "http://a\u{202e}\u{9b}.example/\u{200f}\n");
    for words in [
        "plan r\u{1b}.txt urls --format html",
        "audit r\u{1b}.txt urls --format html",
        "audit r\u{1b}.txt urls --format json",
        "classify r\u{1b}.txt urls --format jsonl",
        "audit r\u{1b}.txt urls --format \u{202e}",
    ] {
        let ran = folder.run(words);
        assert!(
            !(ran.out + &ran.err).contains(['\u{1b}', '\u{202e}', '\u{9b}', '\u{200f}']),
            "{words}"
        );
    }
    assert_eq!(folder.json("check r\u{1b}.txt")["rules"][0]["pattern"], "\u{202e}x");
}
