//! Plain text as people save it and as it is safe to show: tables, XML, and escaping.

pub(crate) mod escape;
pub(crate) mod table;
pub(crate) mod xml;
