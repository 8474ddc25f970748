//! The scheme and host of a request, of which a server logs all, part or nothing.

use crate::input::error::ReadError;
use crate::url::{authority, scheme_len};

#[derive(Default)]
pub(super) struct Origin<'a> {
    /// With its `://`.
    pub scheme: Option<&'a [u8]>,
    pub host: Option<&'a [u8]>,
    pub port: Option<&'a [u8]>,
}

impl<'a> Origin<'a> {
    /// The start of the URL in parts, completed from `--base`.
    pub fn parts(&self, base: Option<&'a str>) -> Result<[&'a [u8]; 4], ReadError> {
        let base = base.map(str::as_bytes);
        let Some(host) = self.host else {
            let site = base.and_then(|base| {
                Some(&base[..authority(base).filter(|host| !host.is_empty())?.end])
            });
            return site
                .map(|site| [site, b"", b"", b""])
                .ok_or(ReadError::NoHost { has_base: base.is_some() });
        };
        let by_port: Option<&[u8]> = match self.port {
            Some(b"80") => Some(b"http://"),
            Some(b"443") => Some(b"https://"),
            _ => None,
        };
        let by_base = base.and_then(|base| base.get(..scheme_len(base)? + 3));
        let scheme = self.scheme.or(by_port).or(by_base).ok_or(ReadError::NoScheme)?;
        Ok(match self.port {
            Some(port) if by_port.is_none() && !host.contains(&b':') => [scheme, host, b":", port],
            _ => [scheme, host, b"", b""],
        })
    }
}
