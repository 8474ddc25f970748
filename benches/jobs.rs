//! Whole jobs against a yardstick each: `cargo bench --bench jobs [-- WORD...]`.
//!
//! A yardstick is the least that a job can cost, or what a user would run in its place. Both sides are
//! whole processes, and take turns; the quickest of three runs counts. With words, only the rows whose
//! name has one are run. The yardsticks need `igzip`, `zstd`, and Python with DuckDB.

#[path = "../corpora/generator.rs"]
mod generator;

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use generator::Generator;

type Fallible<T> = Result<T, Box<dyn Error>>;

const URLS: usize = 5_000_000;
const RECORDS: usize = 2_000_000;
/// Common Crawl's indexes have a gzip member for so many lines.
const MEMBER_LINES: usize = 3000;

/// Rules without a literal, and loop rules, as real jobs have them.
const AWKWARD_RULES: [(&str, &str); 5] = [
    ("no-literal", "[a-z]{3}[0-9]{6}[a-z]"),
    ("length", "^.{300,}"),
    ("port", "^[^:]*://[^/:]*:[^/]"),
    ("loop", r"/(.*?/)\1{2}"),
    ("far-loop", r"^[^?]*(/[^/]{3,}(?=/))[^?]*\1(?=/)[^?]*\1(?=/)"),
];
/// Each of these takes the place of one URL in a hundred.
const AWKWARD_URLS: [(&str, &[u8]); 3] = [
    ("other-script", "https://example.org/каталог/検索".as_bytes()),
    ("other-scheme", b"ftp://example.org/pub/a.txt"),
    ("stray-byte", b"https://example.org/caf\xe9"),
];

fn write_inputs(folder: &Path) -> Fallible<()> {
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.join(name), bytes);
    let mut generator = Generator::new(1);
    let rules = generator.nutch_rules(200);
    let urls = generator.list(URLS);
    write("regex-urlfilter.txt", rules.as_bytes())?;
    write("domaindenylist-urlfilter.txt", generator.domains(3_000_000).as_bytes())?;
    write("wildcards.csv", generator.sharepoint_rules(10_000).as_bytes())?;
    write("crawler-beans.cxml", heritrix_job(&rules).as_bytes())?;
    write("urls.txt", urls.as_bytes())?;
    for (name, regex) in AWKWARD_RULES {
        write(&format!("{name}-regex-urlfilter.txt"), format!("-{regex}\n{rules}").as_bytes())?;
    }
    for (name, odd) in AWKWARD_URLS {
        let lines = urls
            .lines()
            .enumerate()
            .map(|(at, url)| if at % 100 == 99 { odd } else { url.as_bytes() });
        write(&format!("{name}.txt"), &Vec::from_iter(lines).join(&b'\n'))?;
    }

    let mut fetched: Vec<_> = urls.lines().take(RECORDS).collect();
    let log: String = fetched.iter().map(|url| generator.crawl_log_line(url)).collect();
    write("crawl.log", log.as_bytes())?;
    write("crawl.log.gz", &gzip(&log)?)?;
    write("crawl.log.zst", &zstd::encode_all(log.as_bytes(), 3)?)?;
    fetched.sort_unstable();
    let mut index = Vec::new();
    for urls in fetched.chunks(MEMBER_LINES) {
        index.extend(gzip(&String::from_iter(urls.iter().map(|url| generator.cdxj_line(url))))?);
    }
    write("index.cdxj.gz", &index)?;
    let columns =
        "text as url, 200 as fetch_status, (hash(text) % 400000)::int as warc_record_length";
    let table = format!("select {columns} from {} order by url", lines_of("urls.txt"));
    seconds(folder, &format!("copy ({table}) to 'index.parquet' (compression zstd)")).map(drop)
}

fn gzip(text: &str) -> Fallible<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes())?;
    Ok(encoder.finish()?)
}

/// The exclusions of a Nutch file as traps, among loop rules and Heritrix's rules on hops and paths.
fn heritrix_job(nutch_rules: &str) -> String {
    let bean = |class: &str, inside: &str| {
        format!(
            r#"<bean class="org.archive.modules.deciderules.{class}DecideRule">{inside}</bean>"#
        )
    };
    let regexes =
        nutch_rules.lines().filter_map(|line| line.strip_prefix('-')).chain([AWKWARD_RULES[4].1]);
    let values: String = regexes
        .map(|regex| format!("<value>.*{}.*</value>", regex.replace('&', "&amp;")))
        .collect();
    let traps = format!(
        r#"<property name="decision" value="REJECT"/><property name="regexList"><list>{values}</list></property>"#
    );
    let stock = ["PathologicalPath", "TooManyPathSegments", "PrerequisiteAccept", "SchemeNotInSet"];
    let first = ["Accept", "TooManyHops", "Transclusion"].map(|class| bean(class, "")).concat();
    let rules =
        first + &bean("MatchesListRegex", &traps) + &stock.map(|class| bean(class, "")).concat();
    let class = "org.archive.modules.deciderules.DecideRuleSequence";
    format!(
        r#"<beans><bean id="scope" class="{class}"><property name="rules"><list>{rules}</list></property></bean></beans>"#
    )
}

/// A file's lines as a table of DuckDB's.
fn lines_of(file: &str) -> String {
    format!(
        "read_csv('{file}', columns={{'text': 'varchar'}}, delim='\t', quote='', header=false, auto_detect=false)"
    )
}

/// The time of a command of ours, of another program, or of a query without DuckDB's own start.
fn seconds(folder: &Path, command: &str) -> Fallible<f64> {
    const QUERY: &str = "import duckdb, sys, time
db = duckdb.connect(config={'threads': 1})
db.execute('set enable_progress_bar = false')
start = time.perf_counter()
db.execute(sys.argv[1]).fetchall()
print(time.perf_counter() - start)";
    let words: Vec<_> = command.split(' ').collect();
    let (program, arguments) = match words[0] {
        "select" | "copy" => ("python3", vec!["-c", QUERY, command]),
        "audit" | "plan" => (env!("CARGO_BIN_EXE_crawlsieve"), words),
        other => (other, words[1..].to_vec()),
    };
    let start = Instant::now();
    let output =
        Command::new(program).args(arguments).current_dir(folder).stderr(Stdio::inherit()).output();
    let elapsed = start.elapsed().as_secs_f64();
    match output {
        Ok(output) if !output.status.success() => Err(format!("failed: {command}").into()),
        Ok(output) if program == "python3" => {
            Ok(String::from_utf8(output.stdout)?.trim().parse()?)
        }
        Ok(_) => Ok(elapsed),
        Err(error) => Err(format!("cannot run {program}: {error}").into()),
    }
}

/// Each row's name, its job and its yardstick.
fn rows() -> Vec<(String, String, String)> {
    let audit_on = |threads: u8, rules: &str, log: &str| {
        format!("audit {rules} {log} --no-proofs --format json --threads {threads}")
    };
    let audit = |log: &str| audit_on(1, "regex-urlfilter.txt", log);
    let urls = lines_of("urls.txt");
    let domains = lines_of("domaindenylist-urlfilter.txt");
    let host = "split_part(text, '/', 3)";
    let mut rows = Vec::new();
    let mut add = |name: &str, job: &str, yardstick: &str| {
        rows.push((name.into(), job.into(), yardstick.into()))
    };
    add("crawl.log", &audit("crawl.log"), "wc -l crawl.log");
    add("crawl.log in gzip", &audit("crawl.log.gz"), "igzip -t crawl.log.gz");
    add("crawl.log in zstd", &audit("crawl.log.zst"), "zstd -tq crawl.log.zst");
    add("CDXJ in gzip", &audit("index.cdxj.gz"), "igzip -t index.cdxj.gz");
    let sums =
        "select sum(strlen(url)), sum(fetch_status), sum(warc_record_length) from 'index.parquet'";
    add("Parquet", &audit("index.parquet"), sums);
    add("Heritrix job", &audit_on(1, "crawler-beans.cxml", "crawl.log"), &audit("crawl.log"));
    let distinct = format!("select {host}, count(distinct text) from {urls} group by 1");
    add("plan", "plan regex-urlfilter.txt urls.txt --threads 1", &distinct);
    let join = format!("select count(*) from {urls} where {host} in (from {domains})");
    add("blocklist", "audit domaindenylist-urlfilter.txt urls.txt --threads 1", &join);
    add(
        "proofs",
        "audit wildcards.csv urls.txt --threads 1",
        &audit_on(1, "wildcards.csv", "urls.txt"),
    );
    for (name, _) in AWKWARD_RULES {
        let rules = format!("{name}-regex-urlfilter.txt");
        add(&format!("awkward rule: {name}"), &audit_on(1, &rules, "urls.txt"), &audit("urls.txt"));
    }
    for (name, _) in AWKWARD_URLS {
        add(&format!("awkward URL: {name}"), &audit(&format!("{name}.txt")), &audit("urls.txt"));
    }
    for log in ["urls.txt", "crawl.log.gz", "index.cdxj.gz", "index.parquet"] {
        add(&format!("two threads: {log}"), &audit_on(2, "regex-urlfilter.txt", log), &audit(log));
    }
    rows
}

fn main() -> Fallible<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let folder = tempfile::tempdir()?;
    write_inputs(folder.path())?;
    for (name, job, yardstick) in rows() {
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let mut ours = f64::MAX;
        let mut theirs = f64::MAX;
        for _ in 0..3 {
            ours = ours.min(seconds(folder.path(), &job)?);
            theirs = theirs.min(seconds(folder.path(), &yardstick)?);
        }
        println!(
            "{name:30}{ours:7.2} s, {:5.2} times the yardstick's {theirs:.2} s",
            ours / theirs
        );
    }
    Ok(())
}
