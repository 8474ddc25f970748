//! Heritrix's scope log: time, the rule's place, its class, `ACCEPT` or `REJECT`, URL, and perhaps a JSON object.
//!
//! It has a line for each time that the scope was asked, so URLs repeat and none is a fetch.

use std::borrow::Cow;

use serde::Deserialize;

use super::columns::number;
use super::heritrix::read_lines;
use super::{Format, Layout, Opened, sample, words};
use crate::input::details::json_text;
use crate::input::error::ReadError;
use crate::input::words::Words;
use crate::input::{Detail, DetailReader, Details, LogFormat, Packer, Row, Time};
use crate::policy::Facts;

struct ScopeLog;

/// What `logExtraInfo` adds. A key is left out if it has no value.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExtraInfo<'j> {
    #[serde(borrow)]
    hop_path: Cow<'j, str>,
    #[serde(borrow, default)]
    via: Cow<'j, str>,
    #[serde(borrow, default)]
    seed: Cow<'j, str>,
}

pub(super) fn fits(line: &[u8]) -> bool {
    matches!(words(line)[..], [time, place, _, b"ACCEPT" | b"REJECT", _, ..]
        if number(place).is_some() && Time::parse(time, None).is_some())
}

pub(super) fn open(head: &[u8]) -> Opened {
    let is_logged = |&wanted: &Detail| sample(head).any(|line| detail(line, wanted).is_some());
    let details = Details::of(
        [Detail::Seed, Detail::Referrer, Detail::HopPath].into_iter().filter(is_logged),
    );
    Opened::new(
        ScopeLog,
        Layout { has_time: true, details, ..Layout::urls_only(LogFormat::ScopeLog) },
    )
}

fn detail(line: &[u8], detail: Detail) -> Option<Cow<'_, [u8]>> {
    let key = match detail {
        Detail::Seed => "seed",
        Detail::Referrer => "via",
        Detail::HopPath => "hopPath",
        _ => return None,
    };
    json_text(line.splitn(6, |&byte| byte == b' ').nth(5)?, key)
}

impl Format for ScopeLog {
    fn details(&self) -> DetailReader {
        DetailReader::Own(detail)
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        read_lines(block, packer, record)
    }
}

fn record<'t>(
    [_, class]: [&'t [u8]; 2],
    mut words: Words<'t, '_>,
    row: &mut Row,
    packer: &mut Packer,
) -> Option<&'t [u8]> {
    let word = words.next().filter(|word| matches!(*word, b"ACCEPT" | b"REJECT"))?;
    let url = words.next()?;
    let json = words.rest().trim_ascii();
    let extra = match json {
        [] => None,
        [b'{', .., b'}'] if !packer.wanted.has_facts() => None,
        [b'{', .., b'}'] => serde_json::from_slice::<ExtraInfo>(json).ok(),
        _ => return None,
    };
    row.own_verdict = packer.own_verdict(word, class);
    // These are what a URL has before it is fetched.
    let mut facts = Facts::default().with_content_type("unknown").with_annotations("");
    if let Some(ExtraInfo { hop_path, via, seed }) = &extra {
        facts = facts.with_hop_path(&**hop_path).with_referrer(&**via).with_seed(&**seed);
    }
    packer.add_facts(row, url, facts);
    Some(url)
}
