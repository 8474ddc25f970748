//! XML documents within safe limits.

use std::sync::LazyLock;

use regex_automata::meta::Regex;
use roxmltree::{Document, Node};

/// The parser recurses, so this bounds its stack.
const MAX_DEPTH: usize = 200;

/// Comments, CDATA, instructions and tags. Only in the first three can a `<` stand.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let opaque = r"<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<\?.*?(?:\?>|$)";
    Regex::new(&format!(r#"(?s){opaque}|<(?:"[^"<]*"|'[^'<]*'|[^"'<>])*>?"#)).expect("it is valid")
});

/// The document, or the line and cause of its first fault. A DTD is refused, and with it every entity.
pub(crate) fn parse(text: &str) -> Result<Document<'_>, (u64, String)> {
    let mut depth = 0usize;
    for found in MARKUP.find_iter(text) {
        let (at, tag) = (found.start(), &text[found.range()][1..]);
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.ends_with("/>") {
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
