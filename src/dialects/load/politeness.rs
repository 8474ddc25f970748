//! How long each crawler waits between fetches unless it is told otherwise.

use serde::{Deserialize, Serialize};

use crate::pattern::{Backtracker, Expr};

/// Whose defaults set the wait between fetches and the number of connections.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Politeness {
    /// 5 times the fetch, from 3 to 30 s; 25 connections
    Heritrix,
    /// 5 s; 10 connections
    Nutch,
    /// 8 requests at once to a host, with no wait
    Sharepoint,
}

/// The pace for some hosts, which holds in place of the crawler's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct HostPace {
    /// A host's name, in which `*` is any text and `?` one character.
    pub hosts: String,
    pub at_once: u32,
    /// In milliseconds.
    pub wait: u64,
}

impl HostPace {
    pub fn matcher(&self) -> Backtracker {
        let parts = self.hosts.chars().map(|c| match c {
            '*' => Expr::any().star(),
            '?' => Expr::any(),
            c => Expr::literal(&c.to_string(), false),
        });
        Backtracker::new(&Expr::concat(parts).whole())
    }
}

/// What a crawler's own settings say of its pace, in place of its defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StatedPace {
    /// In seconds.
    pub delay: Option<f64>,
    pub connections: Option<u32>,
    pub per_host: Option<u32>,
    /// It holds in place of `delay`.
    #[serde(default)]
    pub wait: Option<Wait>,
    #[serde(default)]
    pub crawl_delay: Option<CrawlDelay>,
    /// The most that one host is to send.
    #[serde(default)]
    pub host_bytes_a_second: Option<u64>,
    /// Some hosts or settings have another pace, which cannot be read.
    #[serde(default)]
    pub is_partial: bool,
}

/// The pace of a crawler. Times are in milliseconds.
#[derive(Clone, Copy)]
pub(crate) struct Pacing {
    pub wait: Wait,
    pub crawl_delay: CrawlDelay,
    pub connections: u32,
    /// How many of them one host gets.
    pub per_host: u32,
}

/// The wait after a fetch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Wait {
    Fixed(u64),
    /// So many times the fetch, within bounds.
    Scaled {
        factor: f64,
        least: u64,
        most: u64,
    },
}

/// What a crawler does about a host that asks for a longer wait than its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CrawlDelay {
    Obeyed,
    /// It waits no longer than this.
    CutAt(u64),
    /// It fetches nothing from a host that asks for more than this.
    SkippedAbove(u64),
}

impl Pacing {
    /// That of a crawler's stock settings, or a guess for an unknown one.
    pub fn of(politeness: Option<Politeness>) -> Pacing {
        let (wait, crawl_delay, connections, per_host) = match politeness {
            Some(Politeness::Heritrix) => (
                Wait::Scaled { factor: 5.0, least: 3000, most: 30_000 },
                CrawlDelay::CutAt(300_000),
                25,
                1,
            ),
            Some(Politeness::Nutch) => (Wait::Fixed(5000), CrawlDelay::SkippedAbove(30_000), 10, 1),
            Some(Politeness::Sharepoint) => (Wait::Fixed(0), CrawlDelay::Obeyed, 64, 8),
            None => (Wait::Fixed(1000), CrawlDelay::Obeyed, 10, 1),
        };
        Pacing { wait, crawl_delay, connections, per_host }
    }
}

impl Wait {
    /// The wait after a fetch that took so long.
    #[inline]
    pub fn after(self, fetch: u64) -> u64 {
        match self {
            Wait::Fixed(wait) => wait,
            Wait::Scaled { factor, least, most } => {
                ((fetch as f64 * factor) as u64).max(least).min(most)
            }
        }
    }

    pub fn halved(self) -> Wait {
        match self {
            Wait::Fixed(wait) => Wait::Fixed(wait / 2),
            Wait::Scaled { factor, least, most } => {
                Wait::Scaled { factor: factor / 2.0, least: least / 2, most: most / 2 }
            }
        }
    }
}

impl CrawlDelay {
    /// The least wait for a host that has `asked` for one; `None` if the host is skipped.
    pub fn granted(self, asked: u64) -> Option<u64> {
        match self {
            CrawlDelay::Obeyed => Some(asked),
            CrawlDelay::CutAt(most) => Some(asked.min(most)),
            CrawlDelay::SkippedAbove(most) => (asked <= most).then_some(asked),
        }
    }
}
