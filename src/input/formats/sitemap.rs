//! XML sitemaps. Only the `loc` of each `url` is a record, not those of its images and videos.

use super::Format;
use crate::input::error::ReadError;
use crate::input::{Flaw, Packer};
use crate::text::xml;

pub(super) struct Sitemap;

impl Format for Sitemap {
    /// The protocol caps a sitemap at 50 MB, so it is parsed whole.
    fn cut(&self, _text: &[u8]) -> Option<usize> {
        None
    }

    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        let text = String::from_utf8_lossy(block);
        let body = text.trim_start();
        let mut counted = text.len() - body.len();
        packer.lines += text[..counted].matches('\n').count() as u32;
        let document = xml::parse(body).map_err(|error| {
            packer.lines += error.line.saturating_sub(1) as u32;
            ReadError::Xml(error)
        })?;
        let root = document.root_element();
        match root.tag_name().name() {
            "urlset" => counted = 0,
            "sitemapindex" => return Err(ReadError::SitemapIndex),
            other => {
                return Err(ReadError::NoSitemap { root: other.to_owned() });
            }
        }
        for entry in xml::elements(root) {
            let start = entry.range().start;
            packer.lines +=
                body[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u32;
            let is_location = |part: &roxmltree::Node| {
                part.tag_name().name() == "loc"
                    && part.tag_name().namespace() == entry.tag_name().namespace()
            };
            match xml::elements(entry).find(is_location) {
                Some(location) => {
                    packer.push_decoded(block, xml::text(location).as_bytes(), packer.row(0..0))
                }
                None => packer.malformed(block, packer.row(0..0), Flaw::NoUrl),
            }
        }
        Ok(())
    }
}
