//! Each command: open the outputs, call the library, write the result.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use crawlsieve::{
    Accounts, AuditOptions, Change, DiffOptions, Error, Explanation, Format, GateFailure, InFull,
    LogFormat, LogOptions, Outcome, PlanOptions, Report, Result, RowFormat, RuleOptions, Rules,
    Run, ScanOptions, Sieve, Traps,
};

use crate::args::{self, Cli, Command};
use crate::options::RuleArgs;
use crate::output::{Destination, check_apart};
use crate::{progress, say};

#[derive(Clone, Copy)]
pub enum Status {
    Done = 0,
    /// A dead or shadowed rule, or a failed gate.
    Failed = 1,
    /// Some logs could not be read.
    Incomplete = 2,
}

pub fn status(failed: bool) -> Result<Status> {
    Ok(if failed { Status::Failed } else { Status::Done })
}

/// Lists the logs that could not be read, which outweigh a failed gate.
fn status_of_scan(accounts: &Accounts, failed: bool) -> Result<Status> {
    if accounts.unread.is_empty() {
        return status(failed);
    }
    accounts.unread.iter().for_each(|log| say("error", &log.error));
    say(
        "error",
        format!(
            "the result is incomplete: {} of the logs could not be read",
            accounts.unread.len()
        ),
    );
    Ok(Status::Incomplete)
}

/// Runs a scan. If one of several logs is damaged, the error says how to read the others.
fn scanning<T>(scan: &args::Scan, run: impl FnOnce() -> Result<T>) -> Result<T> {
    run().map_err(|error| {
        let file = match &error {
            Error::Io { file, .. } => file,
            Error::Invalid(fault) => &fault.file,
            _ => return error,
        };
        let logs: Vec<_> = scan.logs.iter().flat_map(|path| crawlsieve::files_of(path)).collect();
        if scan.keep_going
            || logs.len() < 2
            || !logs.iter().any(|log| log.display().to_string() == *file)
        {
            return error;
        }
        Error::Usage(format!(
            "{error}\nTo leave out and list every log that cannot be read, add --keep-going"
        ))
    })
}

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::Audit(args) => audit(args),
        Command::Classify(args) => classify(args),
        Command::Explain(args) => explain(args),
        Command::Check(args) => crate::check::run(args),
        Command::Diff(args) => diff(args),
        Command::Plan(args) => plan(args),
        Command::Traps(args) => traps(args),
        Command::Merge(args) => merge(args),
        Command::Seeds(args) => seeds(args),
        Command::ExportScript { output } => {
            let script = crawlsieve::EXPORT_SCRIPT.as_bytes();
            Destination::open(output.as_deref(), &[])?
                .write(|out| out.write_all(script).map_err(Error::Output))?;
            status(false)
        }
        Command::Completions { shell } => print(|text| {
            clap_complete::generate(shell, &mut Cli::command(), "crawlsieve", text);
            Ok(())
        }),
        Command::Man => print(|text| {
            clap_mangen::Man::new(Cli::command()).render(text)?;
            for command in Cli::command()
                .get_subcommands()
                .filter(|command| command.get_arguments().count() > 1)
            {
                text.extend(
                    format!(".SH \"CRAWLSIEVE {}\"\n", command.get_name().to_uppercase()).bytes(),
                );
                clap_mangen::Man::new(command.clone()).render_options_section(text)?;
            }
            Ok(())
        }),
    }
}

fn print(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Result<Status> {
    let mut text = Vec::new();
    Destination::open(None, &[])?
        .write(|out| write(&mut text).and_then(|()| out.write_all(&text)).map_err(Error::Output))?;
    status(false)
}

/// The rules are left for the system to free, which is quicker for a million of them.
pub fn load(path: &Path, reading: &RuleArgs, base: Option<&String>) -> Result<&'static Sieve> {
    let rules = Rules::load(path, &reading.options(base))?;
    Ok(Box::leak(Box::new(Sieve::new(rules))))
}

impl args::Scan {
    /// With no LOG, standard input.
    fn logs_or_stdin(&self) -> Result<Vec<PathBuf>> {
        match self.logs.is_empty() {
            true if std::io::stdin().is_terminal() => {
                Err(Error::Usage("name a log, or pipe URLs in; `check` needs no log".to_owned()))
            }
            true => Ok(vec!["-".into()]),
            false => Ok(self.logs.clone()),
        }
    }

    fn options(&self, identify: bool) -> ScanOptions {
        ScanOptions {
            logs: self.options.options(),
            threads: self.threads.unwrap_or(0).into(),
            identify,
            keep_going: self.keep_going,
            map_files: true,
            ..ScanOptions::default()
        }
    }
}

impl args::RunOutput {
    /// Makes the run, then saves and reports it.
    fn finish(
        &self,
        mut inputs: Vec<PathBuf>,
        run: impl FnOnce() -> Result<Run>,
    ) -> Result<Status> {
        check_apart("--save", self.save.as_deref(), self.report.output.as_deref())?;
        let saved =
            self.save.as_deref().map(|path| Destination::open(Some(path), &inputs)).transpose()?;
        inputs.extend(self.save.clone());
        let report = Destination::for_report::<Outcome>(
            self.report.format,
            self.report.output.as_deref(),
            &inputs,
        )?;
        let run = std::mem::ManuallyDrop::new(run()?);
        saved.map_or(Ok(()), |saved| saved.write(|out| run.write(out)))?;
        let outcome = std::mem::ManuallyDrop::new(run.outcome());
        let accounts = &outcome.input().accounts;
        if self.report.format == Format::Csv {
            let notes = match &*outcome {
                Outcome::Audit(audit) => &audit.notes,
                Outcome::Diff(diff) => &diff.notes,
                Outcome::Plan(plan) => &plan.notes,
            };
            notes.iter().for_each(|note| say("note", note));
            warn_of(accounts);
            say_failures(outcome.failures());
        }
        if self.all {
            report.report(&InFull(&outcome), self.report.format)?;
        } else {
            report.report(&*outcome, self.report.format)?;
        }
        status_of_scan(accounts, outcome.failed())
    }

    fn scan(
        &self,
        scan: &args::Scan,
        inputs: Vec<PathBuf>,
        run: impl FnOnce(&ScanOptions) -> Result<Run>,
    ) -> Result<Status> {
        let options = scan.options(self.save.is_some());
        self.finish(inputs, || {
            scanning(scan, || progress::showing(&options.progress, false, || run(&options)))
        })
    }
}

fn audit(args: args::Audit) -> Result<Status> {
    let sieve = load(&args.rules, &args.reading, args.scan.options.base.as_ref())?;
    let logs = args.scan.logs_or_stdin()?;
    let audit = AuditOptions {
        proofs: !args.evidence.no_proofs,
        samples: args.evidence.samples.into(),
        hosts: args.hosts,
        by: args.by,
        top: args.top.map(|top| top as usize),
        fail_on: args.fail_on,
        hashes: args.hashes,
    };
    let inputs = [sieve.rules().files(), &logs].concat();
    let status =
        args.output.scan(&args.scan, inputs, |options| sieve.audit(&logs, &audit, options))?;
    if args.engine_plan {
        sieve.engine_plan().write(Format::Text, false, &mut std::io::stderr())?;
    }
    Ok(status)
}

fn plan(args: args::Plan) -> Result<Status> {
    let args::Plan {
        delay,
        politeness,
        fetch_time,
        connections,
        per_host,
        bandwidth,
        deadline,
        growth,
        storage,
        ..
    } = args;
    let plan = PlanOptions {
        delay,
        politeness,
        fetch_time,
        connections,
        per_host,
        bandwidth,
        deadline,
        growth,
        storage,
        ..PlanOptions::default()
    };
    if let Some(path) = &args.from {
        return args.output.finish(vec![path.clone()], || {
            let mut run = Run::load(path)?;
            run.replan(&plan)
                .map_err(|error| Error::Usage(format!("{}: {error}", path.display())))?;
            Ok(run)
        });
    }
    let rules = args.rules.as_ref().expect("clap demands the rules where there is no --from");
    let sieve = load(rules, &args.reading, args.scan.options.base.as_ref())?;
    let logs = args.scan.logs_or_stdin()?;
    args.output.scan(&args.scan, [sieve.rules().files(), &logs].concat(), |options| {
        sieve.plan(&logs, &plan, options)
    })
}

fn traps(args: args::Traps) -> Result<Status> {
    let sieve = load(&args.rules, &args.reading, args.scan.options.base.as_ref())?;
    let logs = args.scan.logs_or_stdin()?;
    let args::Output { format, output } = args.output;
    let destination = Destination::for_report::<Traps>(
        format,
        output.as_deref(),
        &[sieve.rules().files(), &logs].concat(),
    )?;
    let options = args.scan.options(false);
    let traps = scanning(&args.scan, || {
        progress::showing(&options.progress, false, || sieve.traps(&logs, &options))
    })?;
    if format == Format::Csv {
        traps.notes.iter().for_each(|note| say("note", note));
        warn_of(&traps.input.accounts);
    }
    destination.report(&traps, format)?;
    status_of_scan(&traps.input.accounts, false)
}

fn diff(args: args::Diff) -> Result<Status> {
    let reading = args.reading.options(args.scan.options.base.as_ref());
    let old = Rules::load(
        &args.old,
        &RuleOptions { dialect: args.old_dialect.or(reading.dialect), ..reading.clone() },
    )?;
    let new = Rules::load(&args.new, &reading)?;
    let logs = &args.scan.logs;
    let inputs = [old.files(), new.files(), logs, &args.must_keep, &args.must_drop].concat();
    let args::Diff { max_loss, must_keep, must_drop, fail_on, .. } = args;
    let diff = DiffOptions {
        proofs: !args.evidence.no_proofs,
        samples: args.evidence.samples.into(),
        max_loss,
        must_keep,
        must_drop,
        fail_on,
    };
    let change = || Change::new(&old, &new);
    if args.output.report.format != Format::Powershell {
        return args.output.scan(&args.scan, inputs, |options| change().diff(logs, &diff, options));
    } else if args.output.save.is_some() {
        return Err(Error::Usage(
            "--save goes with a report, and not with --format powershell".to_owned(),
        ));
    }
    let destination = Destination::open(args.output.report.output.as_deref(), &inputs)?;
    let change = change();
    let script = change.script()?;
    // The logs and the gates decide whether there is to be a script.
    let gates = DiffOptions { proofs: diff.proofs && !diff.fail_on.is_empty(), ..diff };
    let outcome =
        scanning(&args.scan, || change.diff(logs, &gates, &args.scan.options(false)))?.outcome();
    if let Outcome::Diff(diff) = &outcome {
        diff.notes.iter().for_each(|note| say("note", note));
        say_failures(&diff.failures);
    }
    let accounts = &outcome.input().accounts;
    if outcome.failed() || !accounts.unread.is_empty() {
        say("note", "no script was written");
    } else {
        destination.report(&script, Format::Powershell)?;
    }
    status_of_scan(accounts, outcome.failed())
}

/// For output that has no place for the gates that failed.
pub fn say_failures(failures: &[GateFailure]) {
    for failure in failures {
        let url = failure.url.as_deref().unwrap_or_default();
        say("failed", format!("{}: {} {url}", failure.gate, failure.message));
    }
}

fn merge(args: args::Merge) -> Result<Status> {
    args.output.finish(args.runs.clone(), || {
        let mut merged = Run::load(&args.runs[0])?;
        for path in &args.runs[1..] {
            merged
                .merge(Run::load(path)?)
                .map_err(|error| Error::Usage(format!("{}: {error}", path.display())))?;
        }
        merged.check_hosts()?;
        Ok(merged)
    })
}

fn classify(args: args::Classify) -> Result<Status> {
    let sieve = load(&args.rules, &args.reading, args.scan.options.base.as_ref())?;
    let logs = args.scan.logs_or_stdin()?;
    let destination =
        Destination::open(args.output.as_deref(), &[sieve.rules().files(), &logs].concat())?;
    let format = if args.lines { RowFormat::Lines } else { args.format };
    let options = args.scan.options(false);
    let on_terminal = destination.is_terminal();
    if on_terminal && format == RowFormat::Parquet {
        return Err(Error::Usage("Parquet cannot be shown on a terminal: add -o FILE".to_owned()));
    }
    let rows = |out: &mut (dyn std::io::Write + Send)| match &args.columns {
        Some(columns) => sieve.classify_columns(&logs, columns, format, &args.only, &options, out),
        None => sieve.classify(&logs, format, &args.only, &options, out),
    };
    let write = || {
        destination.write(|out| {
            if on_terminal { rows(&mut crate::output::Printable(out)) } else { rows(out) }
        })
    };
    let accounts =
        scanning(&args.scan, || progress::showing(&options.progress, on_terminal, write))?;
    sieve.book().notes_on(&accounts).iter().for_each(|note| say("note", note));
    warn_of(&accounts);
    status_of_scan(&accounts, false)
}

/// For output that has no place for what could not be read.
fn warn_of(accounts: &Accounts) {
    for file in &accounts.passed_over {
        say("passed over", format!("{}: {}", file.file, file.reason));
    }
    if accounts.requests.unattributed > 0 {
        say("note", "these are every visitor's requests, and --visitor picks the crawler's");
    }
    if accounts.unreadable_fields > 0 {
        say(
            "warning",
            format!("{} sizes, statuses or times could not be read", accounts.unreadable_fields),
        );
    }
    if accounts.malformed > 0 {
        say(
            "warning",
            format!(
                "{} of {} records are malformed, and were not classified",
                accounts.malformed,
                accounts.records()
            ),
        );
        accounts.malformed_records.iter().for_each(|record| {
            say("malformed", format!("{}: {}", record.source, record.cause.words()))
        });
    }
}

/// The options of a scan with no filter.
fn plain_scan(input: Option<LogFormat>, base: Option<String>) -> ScanOptions {
    let logs = LogOptions { input, base, ..LogOptions::default() };
    ScanOptions { logs, map_files: true, ..ScanOptions::default() }
}

fn seeds(args: args::Seeds) -> Result<Status> {
    let sieve = load(&args.rules, &args.reading, None)?;
    let destination =
        Destination::open(args.output.as_deref(), &[sieve.rules().files(), &args.logs].concat())?;
    let options = plain_scan(args.input, None);
    let seeds =
        progress::showing(&options.progress, false, || sieve.added_seeds(&args.logs, &options))?;
    destination.write(|out| {
        seeds.iter().try_for_each(|seed| writeln!(out, "{seed}")).map_err(Error::Output)
    })?;
    status(false)
}

fn explain(args: args::Explain) -> Result<Status> {
    let sieve = load(&args.rules, &args.reading, args.base.as_ref())?;
    let destination = Destination::for_report::<[Explanation]>(
        args.output.format,
        args.output.output.as_deref(),
        &[sieve.rules().files(), &args.logs].concat(),
    )?;
    let explanations = if args.logs.is_empty() {
        args.urls.iter().map(|url| sieve.explain(url)).collect::<Result<Vec<_>>>()?
    } else {
        let options = plain_scan(args.input, args.base);
        progress::showing(&options.progress, false, || {
            sieve.explain_logged(&args.urls, &args.logs, &options)
        })?
    };
    destination.report(&explanations[..], args.output.format)?;
    status(false)
}
