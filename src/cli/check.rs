//! The `check` command, with the two copies of the rules that it can write.

use std::path::Path;

use crawlsieve::{Check, Error, Format, Result, RuleId, Sieve};

use crate::commands::{Status, load, say_failures, status};
use crate::output::{Destination, check_apart};
use crate::{args, say};

pub fn run(args: args::Check) -> Result<Status> {
    let sieve = load(&args.rules, &args.reading, args.base.as_ref())?;
    let mut inputs = sieve.rules().files().to_vec();
    let args::Output { format, output } = &args.output;
    check_apart("--prune", args.prune.as_deref(), output.as_deref())?;
    check_apart("--fix", args.fix.as_deref(), output.as_deref())?;
    let copy = |path| Ok((path, Destination::for_copy(path, &inputs[0], &inputs)?));
    let pruned = args.prune.as_deref().map(copy).transpose()?;
    let fixed = args.fix.as_deref().map(copy).transpose()?;
    inputs.extend(args.prune.iter().chain(&args.fix).cloned());
    let report = Destination::for_report::<Check>(*format, output.as_deref(), &inputs)?;
    let mut check = sieve.check().fail_on(&args.fail_on);
    if let Some((path, destination)) = fixed {
        let fix = sieve.fix(path)?;
        destination.write(|out| out.write_all(&fix.bytes).map_err(Error::Output))?;
        if *format == Format::Sarif {
            fix.repairs.iter().for_each(|repair| {
                say("repaired", format!("{}: {}", repair.source, repair.message))
            });
        }
        check.fix = Some(fix);
    }
    report.report(&check, *format)?;
    if let Some((path, destination)) = pruned {
        prune(sieve, &check, path, destination)?;
    }
    say_failures(&check.failures);
    status(check.failed())
}

fn prune(sieve: &Sieve, check: &Check, path: &Path, destination: Destination) -> Result<()> {
    let (bytes, removed) = sieve.prune(check)?;
    destination.write(|out| out.write_all(&bytes).map_err(Error::Output))?;
    let could = check.rules.rows().filter(|rule| rule.finding.can_go()).count();
    let condition =
        removed.iter().find_map(|&id| check.rules[id as usize - 1].finding.condition.as_ref());
    let claim = match condition {
        _ if removed.is_empty() => "so it is the same as the original".to_owned(),
        Some(condition) => format!("and is equivalent only {condition}"),
        None => "and is proved equivalent".to_owned(),
    };
    say(
        "pruned",
        format!(
            "{} leaves out {} of {} rules, {claim}",
            path.display(),
            removed.len(),
            check.rules.len()
        ),
    );
    let is_mistake = |id: &&RuleId| {
        let finding = &check.rules[**id as usize - 1].finding;
        finding.action_differs || finding.proof == Some(crawlsieve::Proof::Dead)
    };
    let mistakes = Vec::from_iter(removed.iter().filter(is_mistake).map(ToString::to_string));
    if !mistakes.is_empty() {
        let advice = "never did what they say, so mend them if they are still wanted";
        say("note", format!("some of them {advice}: {}", mistakes.join(", ")));
    }
    if could > removed.len() {
        say(
            "note",
            format!(
                "{} more could go, but stand in other files or cannot be cut out by themselves",
                could - removed.len()
            ),
        );
    }
    Ok(())
}
