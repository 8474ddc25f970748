//! What a plan's times rest on, in words.

use std::fmt::{self, Display, Formatter};

use crate::dialects::{CrawlDelay, Politeness, Wait};
use crate::jobs::{Assumption, Origin};
use crate::report::units::{bytes, counted};

impl Display for Assumption {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Assumption::Pace { at_once: 1, wait, origin } => write!(
                f,
                "One fetch at a time from each host, then a wait of {wait}{}.",
                source(origin, "--delay")
            ),
            Assumption::Pace { at_once, wait, origin } => {
                let wait = if let Wait::Fixed(0) = wait {
                    "no wait".to_owned()
                } else {
                    format!("a wait of {wait} after each")
                };
                write!(
                    f,
                    "Up to {at_once} requests at once to each host, with {wait}{}.",
                    source(origin, "--per-host")
                )
            }
            Assumption::HostPaces(hosts) => write!(
                f,
                "A crawler impact rule sets the pace for {}.",
                counted(*hosts as u64, "host")
            ),
            Assumption::CrawlDelays(count, treatment) => {
                write!(f, "A longer Crawl-delay holds where robots.txt gives one ({count} found)")?;
                match *treatment {
                    CrawlDelay::Obeyed => f.write_str("."),
                    CrawlDelay::CutAt(most) => write!(f, ", up to {} s.", seconds(most)),
                    CrawlDelay::SkippedAbove(most) => write!(f, "; a host that asks for more than {} s is skipped.", seconds(most)),
                }
            }
            Assumption::HostBandwidth(rate) => write!(f, "No host sends more than {} a second (from the crawler's settings).", bytes(*rate)),
            Assumption::PartialPace => f.write_str(
                "The job also sets its pace by a sheet, by parallel queues or by a value that cannot be read. \
                 That is not applied, so the times can be off either way.",
            ),
            Assumption::Growth(share) => write!(f, "Every host has grown by {}%.", (share * 1e6).round() / 1e4),
            Assumption::GivenFetchTime { seconds } => write!(f, "Each fetch takes {seconds} s."),
            Assumption::LoggedFetchTimes { mean_millis } => write!(
                f,
                "Each fetch takes as long as it did in the log, or else their mean of {} s.",
                seconds(*mean_millis)
            ),
            Assumption::GuessedFetchTime => f.write_str(
                "Each fetch takes 1 s (a guess, as the log has no fetch times; set it with \
                 --fetch-time).",
            ),
            Assumption::Connections(count, origin) => {
                write!(f, "Up to {count} fetches run at once{}.", source(origin, "--connections"))
            }
            Assumption::Bandwidth(Some(rate)) => write!(
                f,
                "The line carries {} Mbit/s; URLs without a size count for nothing.",
                rate * 8.0 / 1e6
            ),
            Assumption::Bandwidth(None) => {
                f.write_str("Bandwidth is no limit (set it with --bandwidth).")
            }
            Assumption::StoredSizes => f.write_str(
                "The logged sizes are those of stored records, so the transfer is larger by an \
                 unknown amount.",
            ),
            Assumption::OnlyLoggedUrls => f.write_str(
                "Only logged URLs count: new pages, retries and URLs that old rules kept out of \
                 the log do not.",
            ),
        }
    }
}

impl Display for Wait {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Wait::Fixed(millis) => write!(f, "{} s", seconds(millis)),
            Wait::Scaled { factor, least, most } => write!(
                f,
                "{factor} times the fetch time, from {} to {} s",
                seconds(least),
                seconds(most)
            ),
        }
    }
}

fn seconds(millis: u64) -> f64 {
    millis as f64 / 1000.0
}

fn source(origin: &Origin, option: &str) -> String {
    match origin {
        Origin::Given => String::new(),
        Origin::Stated => format!(" (from the crawler's settings; change it with {option})"),
        Origin::DefaultOf(Politeness::Sharepoint) => {
            format!(" (SharePoint's usual pace; set it with {option})")
        }
        Origin::DefaultOf(crawler) => format!(" ({crawler:?}'s default; set it with {option})"),
        Origin::Guess => format!(" (a guess; set it with {option})"),
    }
}
