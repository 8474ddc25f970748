//! The re-crawl plan.

use super::{MOST_BARS, faults, totals};
use crate::jobs::{Deadline, Limit, Plan, Scenario, Storage, Variation};
use crate::policy::Cause;
use crate::report::page::{Bar, Cell, Page, Row, Section};
use crate::report::units::{bytes, count, counted, duration, share};

pub(super) fn page(plan: &Plan, most_hosts: usize) -> Page {
    let about = if plan.estimated { "about " } else { "" };
    let limit = match (plan.limit, plan.slowest_hosts.first()) {
        (Limit::Host, Some(slowest)) if slowest.at_once > 1 => {
            format!("host ({}), which takes {} requests at once", slowest.host, slowest.at_once)
        }
        (Limit::Host, Some(slowest)) => {
            format!("host ({}), so more connections do not help", slowest.host)
        }
        (limit, _) => limit.name().to_owned(),
    };
    let size = match plan.bytes {
        Some(size) => format!(
            "{about}{} {}",
            bytes(size),
            if plan.input.accounts.stored_sizes {
                "as stored (not transfer)"
            } else {
                "to transfer"
            }
        ),
        None => "no size is known".to_owned(),
    };
    let apart = [
        (
            plan.never_fetched,
            if plan.input.accounts.shows_index {
                "logged as deleted or not crawled"
            } else {
                "logged but never fetched"
            },
        ),
        (plan.unknown, "with an unknown verdict"),
        (plan.skipped, "on hosts that are skipped for their Crawl-delay"),
        (plan.lookups, "lines such as dns: with nothing to fetch"),
    ];
    let apart: Vec<_> = apart
        .iter()
        .filter(|(n, _)| *n > 0)
        .map(|(n, what)| format!("{} {what}", count(*n)))
        .collect();
    let summary = [
        Some(format!("Fetch {about}{} on {}, and index {about}{}.", counted(plan.urls, "distinct URL"), counted(plan.hosts, "host"), count(plan.indexed))),
        Some(format!("It takes {}. The limit is: {limit}.", range(plan.seconds, plan.seconds_at_most))),
        Some(format!("Size: {size}; {} without a size.", counted(plan.unknown_sizes, "URL"))),
        plan.stored_bytes.filter(|_| plan.has_digests).map(|stored| format!("With each digest stored once, and before compression: {about}{}.", bytes(stored))),
        plan.estimated.then(|| "Some counts are estimates. The URLs of a host are within 2%, and exact for a small one, while other small counts are rougher.".to_owned()),
        (plan.traps > 0).then(|| format!("Some of this is spent in {}, which `crawlsieve traps` shows.", counted(plan.traps, "likely trap"))),
        (!apart.is_empty()).then(|| format!("Not counted: {}.", apart.join("; "))),
        Some(totals(&plan.input)),
    ];

    let bounds = [
        (Limit::Host, Some(plan.bounds.host)),
        (Limit::Connections, Some(plan.bounds.connections)),
        (Limit::Bandwidth, plan.bounds.bandwidth),
    ];
    let bounds = bounds.into_iter().filter_map(|(limit, seconds)| {
        Some(Row::new([
            Cell::words(limit.name()),
            Cell::duration(seconds?),
            Cell::words(if limit == plan.limit { "the limit" } else { "" }),
        ]))
    });
    let is_over =
        |seconds: f64| plan.deadline.as_ref().is_some_and(|deadline| seconds > deadline.seconds);
    let hosts = plan.slowest_hosts.iter().take(most_hosts).map(|host| {
        Row::new([
            Cell::code(&host.host),
            Cell::count(host.urls),
            Cell::duration(host.seconds),
            Cell::words(if is_over(host.seconds) { "overruns" } else { "" }),
        ])
    });
    let bars = plan.slowest_hosts.iter().take(MOST_BARS).map(|host| Bar {
        label: host.host.clone(),
        value: host.seconds,
        text: duration(host.seconds),
        tones: [if is_over(host.seconds) { "exclude" } else { "neutral" }; 2],
    });
    let shapes = plan.shapes.iter().map(|shape| {
        let cells = [
            Cell::code(format!("{}{}", shape.host, shape.shape)),
            Cell::count(shape.urls),
            Cell::share(shape.urls, plan.urls),
            Cell::bytes(shape.bytes),
            Cell::duration(shape.seconds),
        ];
        Row::new(cells).with("candidate", shape.candidate.iter().flat_map(|rule| rule.lines()))
    });
    let savings = plan.savings.iter().map(|saving| {
        let cause = saving
            .pattern
            .as_ref()
            .filter(|_| saving.cause == Cause::Rule)
            .map_or(Cell::words(saving.cause.words()), Cell::code);
        Row::new([
            Cell::id(saving.rule),
            Cell::count(saving.urls),
            Cell::bytes(saving.bytes),
            Cell::duration(saving.seconds),
            cause,
        ])
    });

    let [[unread, notes], [malformed, passed_over]] = faults(&plan.notes, &plan.input);
    let sections = vec![
        plan.deadline.as_ref().map(|deadline| fit(plan, deadline)).unwrap_or_default(),
        plan.storage.as_ref().map(|storage| room(plan, storage)).unwrap_or_default(),
        unread,
        notes,
        Section::chart("Time by host", bars),
        Section::table("Lower bounds", &["limit", "time", "note"], bounds),
        Section::table(
            "With other settings",
            &["change", "URLs", "time", "limit", "deadline"],
            plan.scenarios.iter().map(|other| scenario(plan, other)),
        ),
        Section::table("Slowest hosts", &["host", "URLs", "time", "deadline"], hosts)
            .first_of(plan.slowest_hosts.len()),
        Section::table(
            "Path shapes that take most time",
            &["shape", "URLs", "share", "bytes", "time"],
            shapes,
        )
        .remark("A shape has a candidate rule only if it is a likely trap."),
        Section::table(
            "What each exclusion saves",
            &["rule", "URLs", "bytes", "queue time", "excluded by"],
            savings,
        ),
        Section::text("Assumptions", plan.assumptions.iter().cloned()),
        malformed,
        passed_over,
    ];
    Page {
        title: format!("Re-crawl plan for {} ({})", plan.file, plan.dialect),
        summary: summary.into_iter().flatten().collect(),
        sections,
    }
}

fn range(least: f64, most: Option<f64>) -> String {
    match most.map(duration) {
        Some(most) if most == duration(least) => most,
        Some(most) => format!("{} to {most}", duration(least)),
        None => format!("at least {}", duration(least)),
    }
}

fn scenario(plan: &Plan, scenario: &Scenario) -> Row {
    let change = match scenario.name {
        Variation::TwiceTheConnections => "twice the connections".to_owned(),
        Variation::HalfTheDelay => "half the delay".to_owned(),
        Variation::CapThatFits => {
            format!(
                "a cap of {} a host",
                counted(
                    plan.deadline.as_ref().and_then(|deadline| deadline.cap).unwrap_or(0),
                    "URL"
                )
            )
        }
    };
    let fits = match scenario.fits {
        Some(true) => "fits",
        Some(false) => "overruns",
        None if plan.deadline.is_some() => "cannot tell",
        None => "",
    };
    let time = range(scenario.seconds, scenario.seconds_at_most);
    Row::new([
        Cell::words(change),
        Cell::count(scenario.urls),
        Cell::words(time),
        Cell::words(scenario.limit.name()),
        Cell::words(fits),
    ])
}

fn room(plan: &Plan, storage: &Storage) -> Section {
    let needed = bytes(plan.stored_bytes.unwrap_or(0));
    let caveat = if plan.has_digests {
        ""
    } else {
        " The logs have no digests, so duplicates count in full."
    };
    let answer = match storage.fits {
        Some(true) => format!("The crawl fits: it stores {needed}."),
        Some(false) => {
            format!("The crawl does not fit unless it is compressed: it stores {needed}.{caveat}")
        }
        None => format!(
            "Cannot tell: it stores at least {needed}, and some sizes, verdicts or logs are missing."
        ),
    };
    let section = Section::text(format!("Storage of {}", bytes(storage.bytes)), [answer]);
    if storage.fits == Some(true) { section } else { section.urgent() }
}

fn fit(plan: &Plan, deadline: &Deadline) -> Section {
    let heading = format!("Deadline of {}", duration(deadline.seconds));
    if deadline.fits == Some(true) {
        return Section::text(heading, ["The crawl fits.".to_owned()]);
    }
    let Some(cap) = deadline.cap else {
        return Section::text(heading, [why_open(plan)]).urgent();
    };
    let overrun =
        format!("The crawl does not fit. Hosts that overrun: {}.", count(deadline.hosts_over));
    let remedy = match cap {
        0 => "No cap per host makes it fit.".to_owned(),
        _ => format!(
            "A cap of {} a host {}, and drops {} ({}).",
            counted(cap, "URL"),
            if deadline.cap_is_enough { "fits" } else { "is the largest that may fit" },
            count(deadline.dropped),
            share(deadline.dropped, plan.urls)
        ),
    };
    Section::text(heading, [overrun, remedy]).urgent()
}

fn why_open(plan: &Plan) -> String {
    let least = duration(plan.seconds);
    match plan.seconds_at_most {
        _ if plan.input.incomplete => {
            format!("Cannot tell: it takes at least {least}, and some logs could not be read.")
        }
        _ if plan.input.accounts.urls == plan.lookups => {
            "Cannot tell: the logs have no URL to plan with.".to_owned()
        }
        None => format!(
            "Cannot tell: it takes at least {least}, and the longest time is open while some sizes or settings are not known."
        ),
        Some(most) => {
            let cause = match plan.unknown {
                0 => "since the limits can hold each other up".to_owned(),
                urls => format!("with {} whose verdict is unknown", counted(urls, "URL")),
            };
            format!("Cannot tell: between {least} and {}, {cause}.", duration(most))
        }
    }
}
