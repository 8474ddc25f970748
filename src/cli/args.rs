//! The commands and their options.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use crawlsieve::{
    AuditGate, CheckGate, Dialect, DiffGate, Format, GroupBy, LogFormat, Politeness, RowFormat,
    Verdict,
};

use crate::options::{LogArgs, RuleArgs};
use crate::values;

/// Classifies crawl URLs against a crawler's own rules, and proves which rules are dead or shadowed
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  crawlsieve audit regex-urlfilter.txt logs/
  crawlsieve explain rules.csv 'https://intranet/sites/hr/Forms/AllItems.aspx'
  crawlsieve diff old.txt new.txt crawl.log.gz --max-loss 1%

Exit status: 0 done; 1 a dead or shadowed rule or an unloadable job (check), or a failed gate;
2 an error."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Count each rule's hits in logs, and find dead and shadowed rules
    #[command(
        after_help = "Examples:\n  crawlsieve audit regex-urlfilter.txt logs/ --hosts\n  crawlsieve audit rules.csv crawl-log.csv --format html -o audit.html"
    )]
    Audit(Audit),
    /// Write a row for each URL, in input order
    #[command(
        after_help = "Examples:\n  crawlsieve classify rules.txt urls.txt --only exclude\n  crawlsieve classify rules.txt crawl.log --only exclude --fetched --columns all --format csv"
    )]
    Classify(Classify),
    /// Show every rule that matches a URL, and which wins
    #[command(
        after_help = "Example:\n  crawlsieve explain rules.csv 'https://intranet/sites/hr/report.docx'"
    )]
    Explain(Explain),
    /// Prove which rules are dead, shadowed or redundant, and find common mistakes, with no log
    #[command(
        after_help = "Examples:\n  crawlsieve check regex-urlfilter.txt --prune pruned.txt\n  crawlsieve check rules.csv --fix fixed.csv\n  crawlsieve check rules.csv --format sarif -o rules.sarif"
    )]
    Check(Check),
    /// Show what a change of rules does
    #[command(
        after_help = "Examples:\n  crawlsieve diff old.txt new.txt\n  crawlsieve diff old.txt new.txt logs/ --max-loss 1% --must-keep seeds.txt --format markdown\n  crawlsieve diff rules.csv fixed.csv --format powershell -o apply.ps1"
    )]
    Diff(Diff),
    /// Work out the size and duration of a re-crawl
    #[command(
        after_help = "Examples:\n  crawlsieve plan rules.txt logs/ --delay 2s --connections 200 --bandwidth 1Gbit --deadline 30d --save plan.run\n  crawlsieve plan --from plan.run --delay 1s --growth 15% --storage 90TB"
    )]
    Plan(Plan),
    /// Find the path loops, calendars, session ids, filter combinations and duplicates that the rules let in
    #[command(after_help = "Example:\n  crawlsieve traps regex-urlfilter.txt logs/")]
    Traps(Traps),
    /// Give the report of several saved runs
    #[command(
        after_help = "Example:\n  crawlsieve audit rules.txt january/ --save january.run\n  crawlsieve merge january.run february.run --format html -o audit.html"
    )]
    Merge(Merge),
    /// List the redirects from seeds in a Heritrix crawl, for reading its parts apart
    #[command(
        after_help = "Example:\n  crawlsieve seeds jobs/weekly logs/ -o added.txt\n  crawlsieve audit jobs/weekly logs/january --seeds added.txt --save january.run"
    )]
    Seeds(Seeds),
    /// Write the PowerShell script that exports a SharePoint farm's rules, content sources and crawl log
    #[command(after_help = "Example:\n  crawlsieve export-script -o Export-CrawlData.ps1")]
    ExportScript {
        /// Write to this file, whole or not at all
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Write a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual page, in roff
    Man,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The report's format
    #[arg(long, default_value = "text", value_parser = values::one_of::<Format>(&[]))]
    pub format: Format,
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct RunOutput {
    #[command(flatten)]
    pub report: Output,
    /// Show every rule and row with its details, however long the report gets
    #[arg(long)]
    pub all: bool,
    /// Also save the run to this file, for merge
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
}

#[derive(Args)]
pub struct Scan {
    /// Files, folders, or - for standard input
    #[arg(value_name = "LOG")]
    pub logs: Vec<PathBuf>,
    /// How many threads to use [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Leave damaged logs out and list them; the report is marked incomplete, and the exit status is 2
    #[arg(long)]
    pub keep_going: bool,
    #[command(flatten)]
    pub options: LogArgs,
}

#[derive(Args)]
pub struct Evidence {
    /// Count only, without reasoning about all URLs
    #[arg(long)]
    pub no_proofs: bool,
    /// How many logged URLs to show for each row; 0 for none
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(0..=1000))]
    pub samples: u16,
}

#[derive(Args)]
pub struct Audit {
    /// The rule file, or a Heritrix job's folder
    pub rules: PathBuf,
    /// Also find each rule's top hosts
    #[arg(long)]
    pub hosts: bool,
    /// Also total the URLs, bytes and verdicts by this field
    #[arg(long, value_name = "FIELD", value_parser = values::one_of::<GroupBy>(&[]))]
    pub by: Option<GroupBy>,
    /// List only so many of the largest groups
    #[arg(long, value_name = "N", requires = "by", value_parser = clap::value_parser!(u32).range(1..))]
    pub top: Option<u32>,
    /// Exit with status 1 if there is one of these, or if the logs cannot tell
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = values::one_of::<AuditGate>(&[]))]
    pub fail_on: Vec<AuditGate>,
    /// Give a hash of the rules and of each log
    #[arg(long)]
    pub hashes: bool,
    /// Afterwards, print how each pattern was matched and how many lines each stage saw, on standard error
    #[arg(long)]
    pub engine_plan: bool,
    #[command(flatten)]
    pub evidence: Evidence,
    #[command(flatten)]
    pub scan: Scan,
    #[command(flatten)]
    pub reading: RuleArgs,
    #[command(flatten)]
    pub output: RunOutput,
}

#[derive(Args)]
pub struct Classify {
    /// The rule file, or a Heritrix job's folder
    pub rules: PathBuf,
    /// Write only the URLs with these verdicts
    #[arg(long, value_name = "VERDICT", value_delimiter = ',', value_parser = values::one_of::<Verdict>(&[]))]
    pub only: Vec<Verdict>,
    /// Write the logs' own lines, as a filter does
    #[arg(long, conflicts_with = "format")]
    pub lines: bool,
    /// The columns to write: all, or a list of url, verdict, rule, source, pattern, host, status, bytes, mime, time, digest, via, hop_path, seed, warc, file and line
    #[arg(long, value_name = "LIST", conflicts_with = "lines", value_parser = values::columns)]
    pub columns: Option<values::Columns>,
    /// The rows' format
    #[arg(long, default_value = "tsv", value_parser = values::one_of(&[RowFormat::Lines]))]
    pub format: RowFormat,
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub scan: Scan,
    #[command(flatten)]
    pub reading: RuleArgs,
}

#[derive(Args)]
pub struct Explain {
    /// The rule file, or a Heritrix job's folder
    pub rules: PathBuf,
    /// The URLs to explain
    #[arg(required = true, value_name = "URL")]
    pub urls: Vec<String>,
    /// Look each URL up in this log or folder, use its hop path and referrer, and show the way back to its seed; can be repeated
    #[arg(long = "log", value_name = "LOG")]
    pub logs: Vec<PathBuf>,
    /// The logs' format [default: recognised from each one's content]
    #[arg(long, value_name = "FORMAT", requires = "logs", value_parser = values::one_of::<LogFormat>(&[]))]
    pub input: Option<LogFormat>,
    /// The site of a lone robots.txt [default: that of the URLs]
    #[arg(long, value_name = "URL")]
    pub base: Option<String>,
    #[command(flatten)]
    pub reading: RuleArgs,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Check {
    /// The rule file, or a Heritrix job's folder
    pub rules: PathBuf,
    /// Write the rules to this file without those that can go, once that is proved equivalent
    #[arg(long, value_name = "FILE")]
    pub prune: Option<PathBuf>,
    /// Write SharePoint's rules to this file with their mistakes repaired, and show what that changes
    #[arg(long, value_name = "FILE", conflicts_with = "prune")]
    pub fix: Option<PathBuf>,
    /// Also exit with status 1 if there is one of these
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = values::one_of::<CheckGate>(&[]))]
    pub fail_on: Vec<CheckGate>,
    /// The site of a lone robots.txt
    #[arg(long, value_name = "URL")]
    pub base: Option<String>,
    #[command(flatten)]
    pub reading: RuleArgs,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Diff {
    /// The rules as they are
    pub old: PathBuf,
    /// The rules as they will be
    pub new: PathBuf,
    /// The old file's format, if it is not that of the new
    #[arg(long, value_name = "DIALECT", hide_possible_values = true, value_parser = values::dialect())]
    pub old_dialect: Option<Dialect>,
    /// Fail if more than this share of the included URLs is lost, such as 1%
    #[arg(long, value_name = "SHARE", value_parser = values::share, requires = "logs")]
    pub max_loss: Option<f64>,
    /// Fail unless the new rules include every URL in this file
    #[arg(long, value_name = "FILE")]
    pub must_keep: Vec<PathBuf>,
    /// Fail unless the new rules exclude every URL in this file
    #[arg(long, value_name = "FILE")]
    pub must_drop: Vec<PathBuf>,
    /// Fail if there is one of these, or if no proof rules it out
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = values::one_of::<DiffGate>(&[]))]
    pub fail_on: Vec<DiffGate>,
    #[command(flatten)]
    pub evidence: Evidence,
    #[command(flatten)]
    pub scan: Scan,
    #[command(flatten)]
    pub reading: RuleArgs,
    #[command(flatten)]
    pub output: RunOutput,
}

#[derive(Args)]
pub struct Plan {
    /// The rule file, or a Heritrix job's folder
    #[arg(required_unless_present = "from")]
    pub rules: Option<PathBuf>,
    /// Plan again from a run saved with --save, with no rules and no logs; the settings that are not given stay
    #[arg(long, value_name = "RUN", conflicts_with_all = ["rules", "LogArgs", "RuleArgs"])]
    pub from: Option<PathBuf>,
    /// The wait between two fetches from one host, such as 2s
    #[arg(long, value_name = "TIME", value_parser = values::seconds)]
    pub delay: Option<f64>,
    /// Whose defaults to use for the wait and the connections [default: the rule file's crawler]
    #[arg(long, value_name = "CRAWLER", value_parser = values::one_of::<Politeness>(&[]))]
    pub politeness: Option<Politeness>,
    /// How long each fetch takes [default: as logged, or 1s]
    #[arg(long, value_name = "TIME", value_parser = values::seconds)]
    pub fetch_time: Option<f64>,
    /// How many fetches run at once, on all machines together
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub connections: Option<u32>,
    /// How many of them go to one host [default: 8 for SharePoint, and 1 for other crawlers]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub per_host: Option<u32>,
    /// The line's rate, such as 1Gbit or 50MB
    #[arg(long, value_name = "RATE", value_parser = values::bytes_a_second)]
    pub bandwidth: Option<f64>,
    /// The time that the crawl may take, such as 30d
    #[arg(long, value_name = "TIME", value_parser = values::seconds)]
    pub deadline: Option<f64>,
    /// How much every host has grown since the logs, such as 15%
    #[arg(long, value_name = "SHARE", value_parser = values::growth)]
    pub growth: Option<f64>,
    /// What the crawl may store, such as 90TB
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    pub storage: Option<u64>,
    #[command(flatten)]
    pub scan: Scan,
    #[command(flatten)]
    pub reading: RuleArgs,
    #[command(flatten)]
    pub output: RunOutput,
}

#[derive(Args)]
pub struct Traps {
    /// The rule file, or a Heritrix job's folder
    pub rules: PathBuf,
    #[command(flatten)]
    pub scan: Scan,
    #[command(flatten)]
    pub reading: RuleArgs,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Seeds {
    /// The job's folder or its crawler-beans.cxml
    pub rules: PathBuf,
    /// Files, folders, or - for standard input
    #[arg(value_name = "LOG", required = true)]
    pub logs: Vec<PathBuf>,
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The logs' format [default: recognised from each one's content]
    #[arg(long, value_name = "FORMAT", value_parser = values::one_of::<LogFormat>(&[]))]
    pub input: Option<LogFormat>,
    #[command(flatten)]
    pub reading: RuleArgs,
}

#[derive(Args)]
pub struct Merge {
    /// Runs saved with --save, in any order
    #[arg(required = true, value_name = "SAVED")]
    pub runs: Vec<PathBuf>,
    #[command(flatten)]
    pub output: RunOutput,
}
