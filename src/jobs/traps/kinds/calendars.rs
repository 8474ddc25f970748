//! Calendars: URLs that differ in nothing but numbers, among them a date, and that go on where there can be nothing to show.
//!
//! Dated articles have a title each, and an archive ends with the present. So neither is taken for one.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{Clue, LEAST_SAMPLED, Page, Site, Suspect};
use crate::input::Time;
use crate::jobs::traps::address::{self, holds_one_of};
use crate::jobs::traps::finding::{Evidence, TrapKind};
use crate::jobs::traps::measures::{Measures, Reading};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const CALENDAR_WORDS: &str = "calend kalend";
/// Real events are announced up to so many months ahead.
const MONTHS_AHEAD: i32 = 12;
/// What calls itself a calendar is endless if it spans so many months.
const LONG_SPAN: i32 = 120;
/// Beyond these years a number is a year only in what calls itself a calendar.
const LIKELY_YEARS: Range<i32> = 1800..2300;

/// Where the date is among the numbers of a URL.
#[derive(Clone, Copy)]
enum Date {
    YearAndMonth(usize, usize),
    Year(usize),
    /// As in 202603 or 20260304.
    Compact(usize),
    /// Seconds since 1970, on a quarter of an hour.
    Epoch(usize),
}

struct Calendar {
    template: String,
    date: Date,
    is_named: bool,
    /// The last month that is not far ahead.
    horizon: i32,
}

/// The runs of digits and the names of months. The digits of an escape are none.
fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let run =
                |test: fn(&u8) -> bool| bytes[start..].iter().take_while(|byte| test(byte)).count();
            match *bytes.get(start)? {
                b'%' => at += 3,
                b'0'..=b'9' => {
                    at += run(u8::is_ascii_digit);
                    return Some(start..at);
                }
                byte if byte.is_ascii_alphabetic() => {
                    at += run(u8::is_ascii_alphabetic);
                    if month_named(&text[start..at]).is_some() {
                        return Some(start..at);
                    }
                }
                _ => at += 1,
            }
        }
    })
}

fn month_named(word: &str) -> Option<i32> {
    let start = word.as_bytes().first_chunk::<3>()?.map(|byte| byte | 0x20);
    let at = MONTHS.iter().position(|month| month.as_bytes()[..3] == start)?;
    (word.len() == 3 || word.eq_ignore_ascii_case(MONTHS[at])).then_some(at as i32 + 1)
}

fn month_of(time: Time) -> i32 {
    let digits = (time.digits() / 100_000_000) as i32;
    digits / 100 * 12 + digits % 100 - 1
}

impl Date {
    /// The month, counted from the year 0; `None` if the numbers are no date.
    fn month(self, rest: &str) -> Option<i32> {
        let text = |place: usize| Some(&rest[numbers(rest).nth(place)?]);
        let year = |digits: &str| digits.parse::<i32>().ok().filter(|_| digits.len() == 4);
        let month = |text: &str| {
            text.parse().ok().filter(|month| (1..=12).contains(month)).or(month_named(text))
        };
        let (year, month) = match self {
            Date::YearAndMonth(year_at, month_at) => {
                (year(text(year_at)?)?, month(text(month_at)?)?)
            }
            Date::Year(at) => (year(text(at)?)?, 1),
            Date::Compact(at) => {
                let digits = text(at)?;
                let has_day = digits.len() == 8 && ("01".."32").contains(&&digits[6..]);
                (digits.len() == 6 || has_day).then_some(())?;
                (year(&digits[..4])?, month(&digits[4..6])?)
            }
            Date::Epoch(at) => {
                let seconds = text(at)?
                    .parse::<i64>()
                    .ok()
                    .filter(|seconds| *seconds >= 100_000_000 && seconds % 900 == 0)?;
                return Time::from_epoch(seconds).map(month_of);
            }
        };
        Some(year * 12 + month - 1)
    }
}

/// A hash of all but the numbers; `None` if none of those is long enough to hold a year.
fn template_hash(rest: &str) -> Option<u64> {
    let digits = rest.bytes().fold((0, 0), |(run, longest), byte| {
        let run = if byte.is_ascii_digit() { run + 1 } else { 0 };
        (run, longest.max(run))
    });
    (digits.1 >= 4).then_some(())?;
    let mut hasher = FixedState::default().build_hasher();
    let mut copied = 0;
    for number in numbers(rest) {
        hasher.write(&rest.as_bytes()[copied..number.start]);
        hasher.write_u8(0);
        copied = number.end;
    }
    hasher.write(&rest.as_bytes()[copied..]);
    Some(hasher.finish())
}

pub(super) fn suspects(site: &Site) -> Vec<Suspect> {
    let mut by_template = HashMap::<u64, Vec<Page>>::default();
    for page in &site.pages {
        if let Some(hash) = template_hash(page.rest) {
            by_template.entry(hash).or_default().push(*page);
        }
    }
    by_template
        .values()
        .filter(|pages| pages.len() >= LEAST_SAMPLED)
        .filter_map(|pages| suspect(site, pages))
        .collect()
}

fn suspect(site: &Site, pages: &[Page]) -> Option<Suspect> {
    let first = pages[0].rest;
    let is_named = holds_one_of(first, CALENDAR_WORDS);
    let count = numbers(first).count().min(12);
    let with_month = (0..count).flat_map(|year| {
        let months = [year + 1, year.wrapping_sub(1), year.wrapping_sub(2), year + 2]
            .into_iter()
            .filter(move |&month| month < count);
        months.map(move |month| Date::YearAndMonth(year, month))
    });
    let has_years = is_named || holds_one_of(first, "year= week");
    let years = (0..count).filter(|_| has_years).map(Date::Year);
    let readings = with_month
        .chain((0..count).flat_map(|at| [Date::Compact(at), Date::Epoch(at)]))
        .chain(years);
    // The sample is in the order of hashes, so its first pages are as good as any.
    let trial = &pages[..pages.len().min(60)];
    let month_in = |date: Date, page: &Page| {
        date.month(page.rest).filter(|month| is_named || LIKELY_YEARS.contains(&(month / 12)))
    };
    let fitting = readings.filter(|&date| {
        trial.iter().filter(|page| month_in(date, page).is_none()).nth(trial.len() / 20).is_none()
    });
    let variety = |&date: &Date| {
        BTreeSet::from_iter(trial.iter().filter_map(|page| month_in(date, page))).len()
    };
    let date = fitting.min_by_key(|date| std::cmp::Reverse(variety(date)))?;

    let horizon = site.crawl_time.map_or(i32::MAX, |time| month_of(time) + MONTHS_AHEAD);
    let contents = Vec::from_iter(pages.iter().filter_map(|page| page.content));
    let has_copies = 2 * BTreeSet::from_iter(&contents).len() < contents.len();
    (is_named || has_copies || pages.iter().any(|page| month_in(date, page) > Some(horizon)))
        .then_some(())?;

    let shown = address::shown(first);
    let mut texts = [String::new(), String::new(), String::new()];
    let mut copied = 0;
    for number in numbers(&shown).map(Some).chain([None]) {
        let literal = &shown[copied..number.as_ref().map_or(shown.len(), |number| number.start)];
        let stand_ins = match &number {
            Some(_) if literal.ends_with('=') && matches!(date, Date::Epoch(_)) => {
                ["{n}", "-?[0-9]+", "*"]
            }
            Some(number) if address::is_number(&shown[number.clone()]) => ["{n}", "[0-9]+", "*"],
            Some(_) => ["{month}", "[A-Za-z]+", "*"],
            None => ["", "$", ""],
        };
        let literals = [literal.to_owned(), address::regex(literal), address::wildcard(literal)];
        for ((text, literal), stand_in) in texts.iter_mut().zip(literals).zip(stand_ins) {
            *text += &(literal + stand_in);
        }
        copied = number.map_or(0, |number| number.end);
    }
    let [template, regex, wildcard] = texts;
    Some(site.suspect(
        Calendar { template, date, is_named, horizon },
        regex,
        Some(wildcard),
        pages.len(),
    ))
}

impl Clue for Calendar {
    fn kind(&self) -> TrapKind {
        TrapKind::Calendar
    }

    fn read(&self, rest: &str) -> Reading {
        let month = self.date.month(rest);
        Reading {
            number: month.unwrap_or(0),
            is_extreme: month > Some(self.horizon),
            ..Reading::default()
        }
    }

    fn judge(&self, measures: &Measures) -> Option<Evidence> {
        let urls = measures.urls.count();
        let months = BTreeSet::from_iter(
            measures.urls.values().map(|member| member.number).filter(|&month| month > 0),
        );
        let [first, last] = [*months.first()?, *months.last()?];
        // Numbers that only look like a date do not go round the year.
        let goes_round = BTreeSet::from_iter(months.iter().map(|month| month % 12)).len() >= 10;
        let has_years =
            matches!(self.date, Date::Year(_)) && months.len() >= 10 && first <= self.horizon;
        let is_date =
            20 * measures.count(|member| member.number == 0) <= urls && (goes_round || has_years);
        let ahead = measures.count(|member| member.is_extreme);
        let contents = measures.digested().map(|_| measures.contents.count());
        let runs_ahead = ahead >= 10 && 50 * ahead >= urls;
        let is_empty = urls >= 100 && contents.is_some_and(|contents| 5 * contents <= urls);
        let is_long =
            self.is_named && last - first >= LONG_SPAN && months.len() >= LONG_SPAN as usize / 2;
        (is_date && (runs_ahead || is_empty || is_long)).then(|| Evidence::Calendar {
            template: self.template.clone(),
            urls,
            months: [first, last],
            ahead,
            contents,
        })
    }
}
