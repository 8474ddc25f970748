//! Heritrix's scope log: time, the rule's place, its class, `ACCEPT` or `REJECT`, URL, and perhaps a JSON object.
//!
//! It has a line for each time that the scope was asked, so URLs repeat and none is a fetch.

use std::borrow::Cow;

use serde::Deserialize;

use super::columns::number;
use super::heritrix::read_lines;
use super::{Format, words};
use crate::input::error::ReadError;
use crate::input::words::Words;
use crate::input::{Packer, Row, Time};
use crate::policy::Facts;

pub(super) struct ScopeLog;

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

impl Format for ScopeLog {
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
