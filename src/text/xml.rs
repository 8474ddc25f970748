//! XML documents within safe limits.

use quick_xml::events::Event;
use roxmltree::{Document, Node};

/// The tree's parser recurses, so this bounds its stack.
const MAX_DEPTH: usize = 200;

#[derive(Debug, thiserror::Error)]
#[error("{fault}")]
pub(crate) struct XmlError {
    /// Counted from 1.
    pub line: u64,
    fault: XmlFault,
}

#[derive(Debug, thiserror::Error)]
enum XmlFault {
    #[error("the XML nests deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("XML with a DOCTYPE or entities of its own is not read")]
    Doctype,
    #[error("the XML stops before its end: is the file cut short?")]
    CutShort,
    #[error("this is not well-formed XML: {0}")]
    Malformed(roxmltree::Error),
}

/// The document, or its first fault. A DTD is refused, and with it every entity.
pub(crate) fn parse(text: &str) -> Result<Document<'_>, XmlError> {
    if let Some(at) = too_deep_at(text) {
        let line = 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count() as u64;
        return Err(XmlError { line, fault: XmlFault::TooDeep });
    }
    Document::parse(text).map_err(|error| match error {
        roxmltree::Error::DtdDetected => XmlError { line: 1, fault: XmlFault::Doctype },
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            XmlError { line: text.lines().count() as u64, fault: XmlFault::CutShort }
        }
        error => XmlError { line: error.pos().row.into(), fault: XmlFault::Malformed(error) },
    })
}

/// Where the first element ends that nests too deep. quick-xml reads a stream of tags, with no recursion.
fn too_deep_at(text: &str) -> Option<usize> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0_usize;
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_DEPTH => {
                return Some(reader.buffer_position() as usize);
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            // The tree's parser stops at a fault too, and says more about it.
            Ok(Event::Eof) | Err(_) => return None,
            Ok(_) => {}
        }
    }
}

pub(crate) fn elements<'a, 'i>(parent: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(Node::is_element)
}

/// An element's own text, joined across comments and CDATA.
pub(crate) fn text(element: Node) -> String {
    element.children().filter(Node::is_text).filter_map(|node| node.text()).collect()
}
