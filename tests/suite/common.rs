//! Helpers that the tests share.

#[path = "../../corpora/generator.rs"]
pub mod generator;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crawlsieve::{RuleOptions, Rules, Sieve};
use serde_json::Value;

pub fn rules_with(name: &str, text: &str, options: &RuleOptions) -> Rules {
    Rules::parse(name, text, options).unwrap_or_else(|error| panic!("{error}"))
}

pub fn sieve(name: &str, text: &str) -> Sieve {
    Sieve::new(rules_with(name, text, &RuleOptions::default()))
}

pub fn refusal(name: &str, text: &str) -> String {
    Rules::parse(name, text, &RuleOptions::default())
        .err()
        .expect("the rules are refused")
        .to_string()
}

/// Checks lines of "verdict, rule id or -, URL".
#[track_caller]
pub fn assert_decides(sieve: &Sieve, table: &str) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let url = line.splitn(3, ' ').nth(2).unwrap();
        let found = sieve.explain(url).unwrap();
        assert_eq!(
            format!(
                "{} {} {url}",
                found.verdict,
                found.rule.map_or("-".to_owned(), |id| id.to_string())
            ),
            line
        );
    }
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// A line of Heritrix's `crawl.log`.
pub fn fetched(url: &str) -> String {
    format!(
        "2026-03-04T09:00:00.000Z 200 10 {url} L - text/html #001 20260304090000000+100 - - -\n"
    )
}

/// A scratch folder in which the program runs.
pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, words: &str) -> Command {
        command(self.0.path(), words)
    }

    pub fn run(&self, words: &str) -> Ran {
        self.pipe(words, b"")
    }

    pub fn pipe(&self, words: &str, input: &[u8]) -> Ran {
        let mut child = self.command(words).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code().unwrap(),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        let ran = self.run(&format!("{words} --format json"));
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{words}: {}", ran.err))
    }

    #[track_caller]
    pub fn assert_refuses(&self, words: &str, message: &str) {
        let ran = self.run(words);
        assert!(
            ran.status == 2 && ran.err.contains(message),
            "{words}: status {}, {}",
            ran.status,
            ran.err
        );
    }
}

pub fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crawlsieve"));
    command
        .current_dir(folder)
        .args(words.split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}
