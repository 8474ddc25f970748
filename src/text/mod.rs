//! Plain text as people save it and as it is safe to show: tables, workbooks, XML, and escaping.

pub(crate) mod escape;
pub(crate) mod table;
#[cfg(feature = "xlsx")]
pub(crate) mod workbook;
pub(crate) mod xml;

/// How a zip archive starts, and so a workbook or a WACZ.
pub(crate) const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
