//! The filters by domain, content type and seed.

use super::details::{Detail, DetailReader, Details};
use super::options::LogOptions;
use crate::error::{Error, Result};
use crate::url;

/// The values of the filters, spelt as they are compared. A record must pass each filter that has any.
pub(super) struct Slice<'o> {
    domains: Vec<String>,
    /// One that ends in a slash stands for all that start so.
    content_types: Vec<String>,
    seeds: Vec<&'o [u8]>,
}

impl<'o> Slice<'o> {
    pub fn new(options: &'o LogOptions) -> Slice<'o> {
        let domain = |name: &String| {
            let name = name.trim().trim_start_matches("*.").trim_matches('.').to_lowercase();
            url::ascii_host(&name).into_owned()
        };
        Slice {
            domains: options.domain.iter().map(domain).collect(),
            content_types: options
                .mime
                .iter()
                .map(|kind| kind.trim().trim_end_matches('*').to_lowercase())
                .collect(),
            seeds: options.seed.iter().map(|seed| plain_seed(seed.as_bytes())).collect(),
        }
    }

    /// It is an error if a value could match no record.
    pub fn check(&self) -> Result<()> {
        let is_name = |name: &String| {
            !name.is_empty()
                && !name.contains(['/', '*', ' ', '@'])
                && (!name.contains(':') || name.starts_with('['))
        };
        let is_type = |kind: &String| kind.contains('/') && !kind.contains(['*', ';', ' ']);
        let cause = if !self.domains.iter().all(is_name) {
            "--domain needs a name with no scheme, port or path, such as example.org"
        } else if !self.content_types.iter().all(is_type) {
            "--mime needs a content type such as text/html, or a family such as image/*"
        } else if self.seeds.iter().any(|seed| seed.is_empty()) {
            "--seed needs the address of a seed"
        } else {
            return Ok(());
        };
        Err(Error::Usage(cause.to_owned()))
    }

    pub fn is_everything(&self) -> bool {
        self.domains.is_empty() && self.details() == Details::NONE
    }

    /// Those that it reads.
    pub fn details(&self) -> Details {
        let read =
            [(Detail::ContentType, self.content_types.len()), (Detail::Seed, self.seeds.len())];
        Details::of(read.into_iter().filter(|&(_, values)| values > 0).map(|(detail, _)| detail))
    }

    /// A text that is no URL is kept, so that it is counted as malformed.
    pub fn keeps(&self, address: &[u8], record: &[u8], reader: &DetailReader) -> bool {
        let has_type = |logged: &[u8]| {
            self.content_types.iter().any(|kind| {
                logged == kind.as_bytes()
                    || (kind.ends_with('/') && logged.starts_with(kind.as_bytes()))
            })
        };
        let has = |detail, test: &dyn Fn(&[u8]) -> bool| {
            reader.get(record, detail).is_some_and(|value| test(&value))
        };
        let is_in = (self.domains.is_empty() || self.has_host(url::host(url::server(address))))
            && (self.content_types.is_empty() || has(Detail::ContentType, &has_type))
            && (self.seeds.is_empty()
                || has(Detail::Seed, &|seed| self.seeds.contains(&plain_seed(seed))));
        is_in || !url::starts_like_url(address)
    }

    fn has_host(&self, host: &[u8]) -> bool {
        let is_within = |host: &[u8]| {
            let host = host.strip_suffix(b".").unwrap_or(host);
            self.domains.iter().any(|domain| {
                let (labels, end) = host.split_at(host.len().saturating_sub(domain.len()));
                end.eq_ignore_ascii_case(domain.as_bytes()) && matches!(labels, [] | [.., b'.'])
            })
        };
        if host.is_ascii() {
            is_within(host)
        } else {
            is_within(url::ascii_host(&url::text(host)).as_bytes())
        }
    }
}

/// Heritrix logs a seed as it was typed, perhaps without `http://` or its final slash.
fn plain_seed(seed: &[u8]) -> &[u8] {
    let seed = seed.trim_ascii();
    let seed = seed.strip_prefix(b"http://").unwrap_or(seed);
    seed.strip_suffix(b"/")
        .filter(|host| {
            url::authority(host).map_or(!host.contains(&b'/'), |range| range.end == host.len())
        })
        .unwrap_or(seed)
}
