//! Heritrix's `crawl.log`: time, status, size, URL, hop path, referrer, type, thread, start+duration,
//! digest, seed, annotations, and perhaps a JSON object.

use super::columns::{number, signed};
use super::{Format, words};
use crate::input::error::ReadError;
use crate::input::marks::{Marked, each_line};
use crate::input::{Flaw, Packer, Row, Time};
use crate::policy::{Facts, Verdict};

pub(super) struct CrawlLog;

pub(super) fn fits(line: &[u8]) -> bool {
    matches!(words(line)[..], [time, status, _, _, _, _, _, thread, ..]
        if signed(status).is_some() && (thread.starts_with(b"#") || thread == b"-") && Time::parse(time, None).is_some())
}

impl Format for CrawlLog {
    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        read_lines(block, packer, record)
    }
}

/// Reads lines that start with a time, as those of both of Heritrix's logs do. `record` gives a line's URL.
#[inline(always)]
pub(super) fn read_lines<'t>(
    block: &'t [u8],
    packer: &mut Packer,
    record: impl Fn(Marked<'t, '_>, &mut Row, &mut Packer) -> Option<&'t [u8]>,
) -> Result<(), ReadError> {
    each_line(block, [b' '; 2], |line| {
        let mut row = packer.row(line.start..line.end());
        match record(line, &mut row, packer) {
            Some(url) => {
                if packer.wanted.basic && row.time.is_none() {
                    packer.unreadable_time(line.field(0).unwrap_or_default())?;
                }
                packer.push(block, url, row);
            }
            None if line.line().trim_ascii().is_empty() => {}
            None => packer.malformed(block, row, Flaw::Layout),
        }
        packer.lines += 1;
        Ok(())
    })
}

#[inline(always)]
fn record<'t>(line: Marked<'t, '_>, row: &mut Row, packer: &mut Packer) -> Option<&'t [u8]> {
    // A line that ends before the thread was cut off, perhaps inside its URL.
    line.marks.first_chunk::<8>()?;
    let status = signed(line.field(1)?)?;
    let url = line.field(3)?;
    if packer.wanted.has_facts() {
        let field =
            |index| line.field(index).map(|text| if text == b"-" { &text[..0] } else { text });
        let mut facts = Facts { hop_path: field(4), referrer: field(5), ..Facts::default() };
        if packer.wanted.other_facts {
            facts =
                Facts { content_type: field(6), seed: field(10), annotations: field(11), ..facts };
        }
        packer.add_facts(row, url, facts);
    }
    if packer.wanted.own_verdict && line.marks.len() > 12 {
        row.own_verdict = own_verdict(&line.text[line.marks[11] as usize..line.end()], packer);
    }
    if packer.wanted.basic {
        row.status = Some(status);
        row.size = number(line.field(2)?);
        row.time = Time::parse(line.field(0)?, None);
        row.fetched = Some(status > 0);
    }
    if packer.wanted.duration {
        let duration = line.field(8).and_then(|timing| timing.split(|&byte| byte == b'+').nth(1));
        row.duration = duration.and_then(number).and_then(|millis| millis.try_into().ok());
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
