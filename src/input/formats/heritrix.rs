//! Heritrix's `crawl.log`: time, status, size, URL, hop path, referrer, type, thread, start+duration...

use super::columns::{number, signed};
use super::{Format, words};
use crate::input::error::ReadError;
use crate::input::marks::{Marked, each_line};
use crate::input::{Flaw, Packer, Row, Time};

pub(super) struct CrawlLog;

pub(super) fn fits(line: &[u8]) -> bool {
    matches!(words(line)[..], [time, status, _, _, _, _, _, thread, ..]
        if signed(status).is_some() && (thread.starts_with(b"#") || thread == b"-") && Time::parse(time, None).is_some())
}

impl Format for CrawlLog {
    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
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
}

#[inline(always)]
fn record<'t>(line: Marked<'t, '_>, row: &mut Row, packer: &Packer) -> Option<&'t [u8]> {
    // A line that ends before the thread was cut off, perhaps inside its URL.
    let [_, _, _, after_url, after_hops, _, _, _] = *line.marks.first_chunk()?;
    let status = signed(line.field(1)?)?;
    let url = line.field(3)?;
    row.hop_path = Some(after_url + 1..after_hops);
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
