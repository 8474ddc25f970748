//! The moments that logs record.

mod numeric;

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

/// A second in UTC. A time that a log gives without a zone counts as UTC.
// Held as the number YYYYMMDDhhmmss, which most logs yield with no calendar arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Time(NonZeroU64);

/// What a date such as 03/04/2026 means.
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
pub enum DateOrder {
    /// Day first
    Dmy,
    /// Month first
    Mdy,
}

impl Time {
    /// Reads any spelling. Without `order`, a date that could be day or month first is refused.
    #[inline(always)]
    pub(crate) fn parse(text: &[u8], order: Option<DateOrder>) -> Option<Time> {
        match *text {
            [
                y0,
                y1,
                y2,
                y3,
                b'-',
                m0,
                m1,
                b'-',
                d0,
                d1,
                b'T' | b' ',
                h0,
                h1,
                b':',
                n0,
                n1,
                b':',
                s0,
                s1,
                ref rest @ ..,
            ] if matches!(rest, [] | [b'Z'] | [b'.', _, _, _, b'Z']) => Time::from_digits(
                [y0, y1, y2, y3, m0, m1, d0, d1],
                [b'0', b'0', h0, h1, n0, n1, s0, s1],
            ),
            [
                y0,
                y1,
                y2,
                y3,
                m0,
                m1 @ b'0'..=b'9',
                d0,
                d1,
                h0,
                h1,
                n0,
                n1,
                s0,
                s1,
                ref rest @ ..,
            ] if matches!(rest.len(), 0 | 3) => Time::from_digits(
                [y0, y1, y2, y3, m0, m1, d0, d1],
                [b'0', b'0', h0, h1, n0, n1, s0, s1],
            ),
            _ => None,
        }
        .or_else(|| Time::parse_spelled(str::from_utf8(text).ok()?, order))
    }

    #[inline(always)]
    fn from_digits(date: [u8; 8], clock: [u8; 8]) -> Option<Time> {
        let pair = |digits: [u8; 8], at: usize| u16::from_be_bytes([digits[at], digits[at + 1]]);
        let within = |pair: u16, low: &[u8; 2], high: &[u8; 2]| {
            (u16::from_be_bytes(*low)..=u16::from_be_bytes(*high)).contains(&pair)
        };
        let valid = within(pair(date, 4), b"01", b"12")
            & within(pair(date, 6), b"01", b"31")
            & within(pair(clock, 2), b"00", b"23")
            & within(pair(clock, 4), b"00", b"59")
            & within(pair(clock, 6), b"00", b"60");
        let day = eight_digits(date)?;
        let exists = || {
            jiff::civil::Date::new(
                (day / 10_000) as i16,
                (day / 100 % 100) as i8,
                (day % 100) as i8,
            )
            .is_ok()
        };
        NonZeroU64::new(day * 1_000_000 + eight_digits(clock)?)
            .filter(|_| valid && (date[6..] <= b"28"[..] || exists()))
            .map(Time)
    }

    #[cold]
    fn parse_spelled(text: &str, order: Option<DateOrder>) -> Option<Time> {
        const CLOCKS: [&str; 5] = [" %H:%M:%S%.f", " %I:%M:%S %p", " %H:%M", " %I:%M %p", ""];
        const DATES: [&str; 7] =
            ["%d/%b/%Y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%Y%m%d"];
        // Newer versions of .NET and Java put a narrow space before AM and PM.
        let text = &text.replace(['\u{a0}', '\u{202f}'], " ");
        let in_numbers =
            || numeric::parse(text, order).and_then(|(at, zone)| Time::from_civil(at, zone));
        // No other spelling starts as `3/4/` or `03.04.` does, so a log of those need not try them all.
        if text.bytes().skip(1).take(5).filter(|byte| b"/.-".contains(byte)).count() == 2
            && let Some(time) = in_numbers()
        {
            return Some(time);
        }
        let spelled = |date: &str| {
            CLOCKS.iter().find_map(|clock| {
                let parts = strtime::parse([date, clock].concat(), text).ok()?;
                Time::from_civil(parts.to_datetime().ok()?, parts.offset().unwrap_or(Offset::UTC))
            })
        };
        let epoch =
            text.strip_prefix("/Date(").and_then(|rest| rest.strip_suffix(")/")).unwrap_or(text);
        let (whole, _) = epoch.split_once('.').unwrap_or((epoch, ""));
        if let (Ok(number), 10 | 13 | 16 | 19) = (whole.parse::<i64>(), whole.len()) {
            return Time::from_epoch(number / 10i64.pow(whole.len() as u32 - 10));
        }
        // A spreadsheet counts days from the end of 1899.
        if let Ok(days @ 25_569.0..80_000.0) = text.replace(',', ".").parse::<f64>() {
            return Time::from_epoch(((days - 25_569.0) * 86_400.0).round() as i64);
        }
        if let Ok(parts) = strtime::parse("%d/%b/%Y:%H:%M:%S %z", text) {
            return Time::from_civil(parts.to_datetime().ok()?, parts.offset()?);
        }
        if let Ok(moment) = text
            .parse::<jiff::Timestamp>()
            .or_else(|_| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text))
        {
            return Time::from_epoch(moment.as_second());
        }
        if let Ok(civil) = text.parse() {
            return Time::from_civil(civil, Offset::UTC);
        }
        in_numbers().or_else(|| DATES.into_iter().find_map(spelled))
    }

    /// The number YYYYMMDDhhmmss.
    pub(crate) fn digits(self) -> i64 {
        self.0.get() as i64
    }

    /// The seconds since 1970.
    #[cfg(feature = "parquet")]
    pub(crate) fn epoch_seconds(self) -> i64 {
        let part = |unit: i64| (self.digits() / unit % 100) as i8;
        let year = (self.digits() / 10_000_000_000) as i16;
        let civil = DateTime::new(
            year,
            part(100_000_000),
            part(1_000_000),
            part(10_000),
            part(100),
            part(1),
            0,
        );
        civil.and_then(|civil| Offset::UTC.to_timestamp(civil)).map_or(0, |time| time.as_second())
    }

    pub(crate) fn from_epoch(seconds: i64) -> Option<Time> {
        Time::from_civil(
            TimeZone::UTC.to_datetime(jiff::Timestamp::from_second(seconds).ok()?),
            Offset::UTC,
        )
    }

    fn from_civil(civil: DateTime, offset: Offset) -> Option<Time> {
        let utc = Offset::UTC.to_datetime(offset.to_timestamp(civil).ok()?);
        let parts = [utc.month(), utc.day(), utc.hour(), utc.minute(), utc.second()];
        let year = u64::try_from(utc.year()).ok().filter(|&year| year >= 1970)?;
        NonZeroU64::new(parts.iter().fold(year, |number, &part| number * 100 + part as u64))
            .map(Time)
    }
}

impl DateOrder {
    /// The only order that reads all of the dates, if there is just one.
    pub(crate) fn of<'d>(dates: impl Iterator<Item = &'d [u8]>) -> Option<DateOrder> {
        let mut votes = dates
            .filter(|date| date.iter().take(3).any(|b| b"/-.".contains(b)))
            .take(200)
            .filter_map(|date| {
                match [DateOrder::Dmy, DateOrder::Mdy]
                    .map(|order| Time::parse(date, Some(order)).map(|_| order))
                {
                    [Some(order), None] | [None, Some(order)] => Some(order),
                    _ => None,
                }
            });
        votes.next().filter(|&first| votes.all(|order| order == first))
    }
}

/// The value of eight ASCII digits, computed on all of them at once.
#[inline]
pub(super) fn eight_digits(digits: [u8; 8]) -> Option<u64> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(digits) ^ (0x30 * ONES);
    if (values | values.wrapping_add(6 * ONES)) & (0xf0 * ONES) != 0 {
        return None;
    }
    let pairs = (values * 10 + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
    let quads = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((quads & 0xffff) * 10_000 + (quads >> 32))
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [month, day, hour, minute, second] =
            [4, 3, 2, 1, 0].map(|place| self.0.get() / 100u64.pow(place) % 100);
        write!(
            f,
            "{:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z",
            self.0.get() / 100u64.pow(5)
        )
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Time, String> {
        Time::parse(text.trim().as_bytes(), None)
            .ok_or_else(|| "expected a time such as 2026-03-04 or 2026-03-04T09:12:00Z".to_owned())
    }
}

impl From<Time> for String {
    fn from(time: Time) -> String {
        time.to_string()
    }
}

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(text: String) -> Result<Time, String> {
        text.parse()
    }
}
