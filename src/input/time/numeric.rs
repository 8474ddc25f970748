//! Dates in numbers, as Windows, .NET and spreadsheets write them in each language.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use regex_automata::meta::Regex;

use super::DateOrder;

static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
    let half = r"(?:[ap]\.? ?m\.?|上午|下午|午前|午後|오전|오후)";
    let date = r"(?<a>[0-9]{1,4})(?<mark>[-/.年]) ?(?<b>[0-9]{1,2})[-/.月] ?(?<c>[0-9]{1,4})(?:[.日]| г\.)?";
    let clock =
        r"(?<hour>[0-9]{1,2})[:.](?<minute>[0-9]{2})(?:[:.](?<second>[0-9]{2})(?:[.,][0-9]+)?)?";
    let zone = r"(?:z|utc|gmt)?(?:(?<sign>[-+])(?<hours>[0-9]{2}):?(?<minutes>[0-9]{2})?)?";
    let pattern =
        format!("(?i)^{date}(?:,?[ t]+(?<before>{half})? ?{clock} ?(?<after>{half})? ?{zone})?$");
    Regex::new(&pattern).expect("it is valid")
});

/// `None` also for a date that could have the day or the month first, unless `order` says which.
pub(super) fn parse(text: &str, order: Option<DateOrder>) -> Option<(DateTime, Offset)> {
    let mut captures = SPELLING.create_captures();
    SPELLING.captures(text, &mut captures);
    let part = |name| captures.get_group_by_name(name).map(|span| &text[span]);
    let number = |name| part(name).map_or(Some(0), |digits| digits.parse::<i8>().ok());

    let first = part("a")?;
    let last = part("c")?;
    let mark = part("mark")?;
    let date = if first.len() == 4 {
        Date::new(first.parse().ok()?, number("b")?, number("c")?).ok()?
    } else {
        let year = match (last.len(), last.parse::<i16>().ok()?) {
            (4, year) => year,
            // With dashes, two digits at either end can be the year.
            (2, year) if mark != "-" => year + if year < 70 { 2000 } else { 1900 },
            _ => return None,
        };
        let day_first = Date::new(year, number("b")?, number("a")?).ok();
        let month_first = Date::new(year, number("a")?, number("b")?).ok();
        match order {
            Some(DateOrder::Dmy) => day_first?,
            Some(DateOrder::Mdy) => month_first?,
            // The languages that write dots put the day first.
            None if mark == "." => day_first?,
            None if day_first.is_some() && month_first.is_some() && day_first != month_first => {
                return None;
            }
            None => day_first.or(month_first)?,
        }
    };

    let hour = match (number("hour")?, part("before").or(part("after"))) {
        (hour, None) => hour,
        (hour @ 0..=12, Some(half)) => {
            let is_afternoon =
                half.starts_with(['p', 'P']) || ["下午", "午後", "오후"].contains(&half);
            hour % 12 + if is_afternoon { 12 } else { 0 }
        }
        _ => return None,
    };
    let clock = Time::new(hour, number("minute")?, number("second")?, 0).ok()?;
    let seconds = i32::from(number("hours")?) * 3600 + i32::from(number("minutes")?) * 60;
    let offset =
        Offset::from_seconds(if part("sign") == Some("-") { -seconds } else { seconds }).ok()?;
    Some((date.to_datetime(clock), offset))
}
