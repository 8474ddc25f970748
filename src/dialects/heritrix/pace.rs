//! The politeness and the threads that a job states.

use super::spring::{Beans, Value};
use super::view::View;
use crate::dialects::load::{Builder, CrawlDelay, Pacing, Politeness, StatedPace, Wait};

/// The properties of `DispositionProcessor` that set the pace, and that of the queues which does.
const SETTINGS: [&str; 6] = [
    "delayFactor",
    "minDelayMs",
    "maxDelayMs",
    "respectCrawlDelayUpToSeconds",
    "maxPerHostBandwidthUsageKbSec",
    "parallelQueues",
];

pub(super) fn stated(beans: &Beans, builder: &mut Builder) -> StatedPace {
    let mut is_partial = has_sheet_with_pace(beans);
    let mut number = |class: &str, property: &str| {
        let (name, bean) = beans.of_class(class).next()?;
        let view = View::new(beans, bean, name);
        view.get(property)?;
        let text = view.text(property, builder).ok().flatten();
        let number =
            text.and_then(|text| text.text.trim().trim_end_matches(['f', 'F']).parse::<f64>().ok());
        is_partial |= number.is_none();
        number.filter(|number| number.is_finite()).map(|number| number.clamp(0.0, 1e9))
    };
    let [factor, least, most, respected, kilobytes] =
        std::array::from_fn(|at| number("DispositionProcessor", SETTINGS[at]));
    let threads = number("CrawlController", "maxToeThreads");
    // How a host's URLs spread over its queues hangs on their paths.
    let has_parallel_queues = number("QueueAssignmentPolicy", "parallelQueues") > Some(1.0);
    let wait = match Pacing::of(Some(Politeness::Heritrix)).wait {
        Wait::Scaled { factor: usual_factor, least: usual_least, most: usual_most }
            if factor.or(least).or(most).is_some() =>
        {
            Some(Wait::Scaled {
                factor: factor.unwrap_or(usual_factor),
                least: least.map_or(usual_least, |millis| millis as u64),
                most: most.map_or(usual_most, |millis| millis as u64),
            })
        }
        _ => None,
    };
    StatedPace {
        wait,
        connections: threads.map(|threads| threads as u32),
        crawl_delay: respected.map(|seconds| CrawlDelay::CutAt(seconds as u64 * 1000)),
        host_bytes_a_second: kilobytes.map(|rate| rate as u64 * 1024).filter(|&rate| rate > 0),
        is_partial: is_partial || has_parallel_queues,
        ..StatedPace::default()
    }
}

/// Whether an association that has any URLs lays on a sheet that changes the pace.
fn has_sheet_with_pace(beans: &Beans) -> bool {
    let items = |bean, name| beans.property(bean, name).map_or(&[][..], Value::items);
    let used = beans.of_class("SheetAssociation").filter(|(_, bean)| {
        !bean.class.contains("SurtPrefixes") || !items(bean, "surtPrefixes").is_empty()
    });
    let names = used.flat_map(|(_, bean)| items(bean, "targetSheetNames"));
    let mut maps = names.filter_map(|name| match name {
        Value::Text(name, ..) => beans.property(beans.at(name.trim())?, "map"),
        _ => None,
    });
    maps.any(|map| matches!(map, Value::Map(entries) if entries.iter().any(|(path, _)| SETTINGS.iter().any(|setting| path.ends_with(setting)))))
}
