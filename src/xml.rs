//! XML documents within safe limits.

use roxmltree::{Document, Node};

/// The parser recurses, so this bounds its stack.
const MAX_DEPTH: usize = 200;

/// The document, or the line and cause of its first fault. A DTD is refused, and with it every entity.
pub(crate) fn parse(text: &str) -> Result<Document<'_>, (u64, String)> {
    let mut depth = 0usize;
    for (at, _) in text.match_indices('<') {
        let tag = &text[at + 1..];
        let tag = &tag[..tag.find(['<', '>']).unwrap_or(tag.len())];
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            let line = text[..at].lines().count().max(1) as u64;
            return Err((
                line,
                format!("the XML nests deeper than the limit of {MAX_DEPTH} levels"),
            ));
        }
    }
    Document::parse(text).map_err(|error| match error {
        roxmltree::Error::DtdDetected => {
            (1, "XML with a DOCTYPE or entities of its own is not read".to_owned())
        }
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => (
            text.lines().count() as u64,
            "the XML stops before its end: is the file cut short?".to_owned(),
        ),
        error => (error.pos().row.into(), format!("this is not well-formed XML: {error}")),
    })
}

pub(crate) fn elements<'a, 'i>(parent: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(Node::is_element)
}

/// An element's own text, joined across comments and CDATA.
pub(crate) fn text(element: Node) -> String {
    element.children().filter(Node::is_text).filter_map(|node| node.text()).collect()
}
