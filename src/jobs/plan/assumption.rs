//! What a plan's times rest on, as data. `report` puts it into words.

use crate::dialects::{CrawlDelay, Politeness, Wait};

pub(crate) enum Assumption {
    Pace {
        at_once: u32,
        wait: Wait,
        origin: Origin,
    },
    /// So many hosts have a crawler impact rule.
    HostPaces(usize),
    /// So many hosts ask for a wait of their own.
    CrawlDelays(usize, CrawlDelay),
    /// In bytes a second.
    HostBandwidth(u64),
    PartialPace,
    Growth(f64),
    GivenFetchTime {
        seconds: f64,
    },
    LoggedFetchTimes {
        mean_millis: u64,
    },
    GuessedFetchTime,
    Connections(u32, Origin),
    /// In bytes a second; `None` if it is no limit.
    Bandwidth(Option<f64>),
    StoredSizes,
    OnlyLoggedUrls,
}

/// Where a value comes from.
pub(crate) enum Origin {
    Given,
    /// From the crawler's own settings.
    Stated,
    DefaultOf(Politeness),
    Guess,
}
