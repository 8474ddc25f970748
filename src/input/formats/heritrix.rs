//! Heritrix's `crawl.log`: time, status, size, URL, hop path, referrer, type, thread, start+duration,
//! digest, seed, annotations, and perhaps a JSON object.

use std::borrow::Cow;

use super::columns::{number, signed};
use super::{Format, Layout, Opened, words};
use crate::input::details::json_text;
use crate::input::error::ReadError;
use crate::input::words::{Words, each_line};
use crate::input::{Detail, DetailReader, Details, Flaw, LogFormat, Packer, Row, Time};
use crate::policy::{Facts, Verdict};

struct CrawlLog;

pub(super) fn fits(line: &[u8]) -> bool {
    matches!(words(line)[..], [time, status, _, _, _, _, _, thread, ..]
        if signed(status).is_some() && (thread.starts_with(b"#") || thread == b"-") && Time::parse(time, None).is_some())
}

/// A crawl logs seeds and the names of WARC files only if it is set to, so its first lines must show them.
pub(super) fn open(head: &[u8]) -> Opened {
    let has_seeds = head
        .split(|&byte| byte == b'\n')
        .take(200)
        .any(|line| detail(line, Detail::Seed).is_some_and(|seed| *seed != *b"-"));
    let has_extra_info = head
        .split(|&byte| byte == b'\n')
        .take(200)
        .any(|line| line.trim_ascii_end().ends_with(b"}"));
    let usual = [Detail::ContentType, Detail::Digest, Detail::Referrer, Detail::HopPath];
    let optional = [has_seeds.then_some(Detail::Seed), has_extra_info.then_some(Detail::Warc)];
    let details = Details::of(usual.into_iter().chain(optional.into_iter().flatten()));
    Opened::new(CrawlLog, Layout { details, ..Layout::fetches(LogFormat::Heritrix) })
}

fn detail(line: &[u8], detail: Detail) -> Option<Cow<'_, [u8]>> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b' ', line).chain([line.len()]);
    let mut words =
        ends.map(|end| std::mem::replace(&mut start, end + 1)..end).filter(|word| !word.is_empty());
    let place = match detail {
        Detail::HopPath => 4,
        Detail::Referrer => 5,
        Detail::ContentType => 6,
        Detail::Digest => 9,
        Detail::Seed => 10,
        Detail::Warc => return json_text(&line[words.nth(PLAIN_FIELDS)?.start..], "warcFilename"),
        Detail::Visitor => return None,
    };
    Some(line[words.nth(place)?].trim_ascii().into())
}

impl Format for CrawlLog {
    fn details(&self) -> DetailReader {
        DetailReader::Own(detail)
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        read_lines(
            block,
            packer,
            #[inline(always)]
            |first, words, row, packer| record(first, words, row, packer),
        )
    }
}

/// Reads lines that start with a time, as those of both of Heritrix's logs do. `record` gets the two words after the time and the rest, and gives the URL.
#[inline(always)]
pub(super) fn read_lines<'t>(
    block: &'t [u8],
    packer: &mut Packer,
    record: impl Fn([&'t [u8]; 2], Words<'t, '_>, &mut Row, &mut Packer) -> Option<&'t [u8]>,
) -> Result<(), ReadError> {
    let mut clock = Clock::default();
    each_line(
        block,
        #[inline(always)]
        |start, mut words| {
            let line = words.rest();
            let mut row = packer.row(start..start + line.len());
            let [time, second, third] = words.several();
            match record([second, third], words, &mut row, packer) {
                Some(url) => {
                    if packer.wanted.basic {
                        row.time = clock.read(time);
                        if row.time.is_none() {
                            packer.unreadable_time(time)?;
                        }
                    }
                    packer.push(block, url, row);
                }
                None if line.trim_ascii().is_empty() => {}
                None => packer.malformed(block, row, Flaw::Layout),
            }
            packer.lines += 1;
            Ok(())
        },
    )
}

/// Reads times such as `2026-03-04T09:12:00.123Z`. Many lines in a row have the same second.
#[derive(Default)]
struct Clock {
    second: [u8; 20],
    time: Option<Time>,
}

impl Clock {
    #[inline(always)]
    fn read(&mut self, text: &[u8]) -> Option<Time> {
        let Some((second @ [.., b'.'], [_, _, _, b'Z'])) = text.split_first_chunk::<20>() else {
            return Time::parse(text, None);
        };
        if *second != self.second {
            *self = Clock { second: *second, time: Time::parse(text, None) };
        }
        self.time
    }
}

/// The fields up to the thread. A line with fewer was cut off, perhaps inside its URL.
const LEAST_FIELDS: usize = 8;
/// The fields before the JSON object.
const PLAIN_FIELDS: usize = 12;

#[inline(always)]
fn record<'t>(
    [status, size]: [&'t [u8]; 2],
    mut words: Words<'t, '_>,
    row: &mut Row,
    packer: &mut Packer,
) -> Option<&'t [u8]> {
    if words.total() < LEAST_FIELDS {
        return None;
    }
    let status = signed(status)?;
    let url = words.next()?;
    if packer.wanted.basic {
        row.status = Some(status);
        row.size = number(size);
        row.fetched = Some(status > 0);
    }
    if packer.wanted.has_facts() {
        let mut later = words.clone();
        let field =
            |word: Option<&'t [u8]>| word.map(|text| if text == b"-" { &text[..0] } else { text });
        let mut facts = Facts {
            hop_path: field(later.next()),
            referrer: field(later.next()),
            ..Facts::default()
        };
        if packer.wanted.other_facts {
            facts.content_type = field(later.next());
            // The thread, the timing and the digest stand before the seed.
            facts.seed = field(later.nth(3));
            facts.annotations = field(later.next());
        }
        packer.add_facts(row, url, facts);
    }
    if packer.wanted.duration {
        let duration = words.clone().nth(4).and_then(|text| text.split(|&b| b == b'+').nth(1));
        row.duration = duration.and_then(number).and_then(|millis| millis.try_into().ok());
    }
    if packer.wanted.own_verdict && words.total() > PLAIN_FIELDS {
        words.nth(7);
        row.own_verdict = own_verdict(words.rest(), packer);
    }
    Some(url)
}

/// The verdict in some JSON with the UK Web Archive's `"scopeDecision":"ACCEPT by rule #14 ItsClass"`.
pub(super) fn own_verdict(json: &[u8], packer: &Packer) -> Option<Verdict> {
    const KEY: &[u8] = b"\"scopeDecision\"";
    static FINDER: std::sync::LazyLock<memchr::memmem::Finder> =
        std::sync::LazyLock::new(|| memchr::memmem::Finder::new(KEY));
    let decision = json[FINDER.find(json)? + KEY.len()..].split(|&byte| byte == b'"').nth(1)?;
    let mut words = decision.split(|&byte| byte == b' ');
    packer.own_verdict(words.next()?, words.next_back()?)
}
