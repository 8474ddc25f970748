//! Numbers as people read them.

use unit_prefix::NumberPrefix;

use crate::policy::RuleId;

pub(super) fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// "1 URL", "2,000 URLs".
pub(super) fn counted(number: u64, noun: &str) -> String {
    let ending = if number == 1 {
        ""
    } else if noun.ends_with("ch") {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{ending}", count(number))
}

pub(super) fn bytes(number: u64) -> String {
    match NumberPrefix::decimal(number as f64) {
        NumberPrefix::Standalone(number) => format!("{number:.0} B"),
        NumberPrefix::Prefixed(prefix, number) => format!("{number:.2} {prefix}B"),
    }
}

pub(super) fn share(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        percent if percent < 0.1 && part > 0 => "<0.1%".to_owned(),
        percent if percent > 99.9 && part < whole => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

pub(super) fn duration(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.1} min", seconds / 60.0),
        ..172_800.0 => format!("{:.1} h", seconds / 3600.0),
        _ => format!("{:.1} days", seconds / 86_400.0),
    }
}

/// "rule 1", "rules 1 and 2", "rules 1, 2 and 3".
pub(super) fn rules(ids: &[RuleId]) -> String {
    match ids {
        [] => "no rule".to_owned(),
        [only] => format!("rule {only}"),
        [most @ .., last] => format!(
            "rules {} and {last}",
            most.iter().map(RuleId::to_string).collect::<Vec<_>>().join(", ")
        ),
    }
}
