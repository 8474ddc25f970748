//! Why a log cannot be read. The scan adds the file and the line.

use crate::text::xml::XmlError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    /// It says what the file is, and what to do with it.
    #[error("{0}")]
    OtherKind(&'static str),
    #[error(
        "each line has other words before its URL: to read the URLs alone, add --url-column {column}"
    )]
    WordsBeforeUrl { column: usize },
    #[error(
        "this could be URLs followed by other columns, or URLs that hold blanks: say which with --url-column 1 or --input list"
    )]
    ColumnsOrBlanks,
    #[error(
        "this could be a table without a header, or a list of URLs that hold its separator: say which with --input csv or --input list"
    )]
    TableOrList,
    #[error("the rows do not have the same number of cells, and no header names a URL column")]
    UnevenRows,
    #[error("no header names the column of URLs: choose it with {choice}")]
    UnnamedUrlColumn { choice: String },
    #[error("no column holds URLs")]
    NoUrlColumn,
    #[error("there is no column {wanted}: choose one of {choices} with --url-column")]
    NoSuchColumn { wanted: String, choices: String },
    #[error("a quote opens in this record and never closes")]
    OpenQuote,
    #[error(
        "cannot tell the columns of this CDX file: give it a header such as ` CDX N b a m s k r M S V g`"
    )]
    UnknownCdxColumns,
    #[error("the JSON is broken or cut short here")]
    BrokenJson,
    #[error("no #Fields line above this record names cs-uri-stem")]
    NoFieldsLine,
    #[error(
        "this log has paths but no host: {}, as in --base https://www.example.org",
        if *has_base { "add the site's name to the scheme" } else { "give the site with --base" }
    )]
    NoHost { has_base: bool },
    #[error("this log has a host but no scheme: give that with --base, as in --base https://")]
    NoScheme,
    #[error(transparent)]
    Xml(XmlError),
    #[error("this is a sitemap index, which lists no pages: pass the sitemaps that it names")]
    SitemapIndex,
    #[error("this XML is no sitemap: it starts with <{root}>, not <urlset>")]
    NoSitemap { root: String },
    #[cfg(feature = "parquet")]
    #[error("Parquet cannot be read from a pipe: pass the file itself")]
    ParquetFromPipe,
    #[cfg(feature = "parquet")]
    #[error("the Parquet file is truncated or corrupt ({0})")]
    DamagedParquet(String),
    #[cfg(feature = "parquet")]
    #[error(
        "the column {name} holds neither text, numbers nor dates: rename it, or leave it out of the file"
    )]
    UnreadableColumn { name: String },
    #[cfg(not(feature = "parquet"))]
    #[error("this is Parquet, and crawlsieve was built without its `parquet` feature")]
    ParquetNotBuilt,
    /// The time is `shown` only if it looks like one.
    #[error("cannot read the time{}: {advice}", .shown.as_ref().map(|time| format!(" \"{time}\"")).unwrap_or_default())]
    UnreadableTime { shown: Option<String>, advice: &'static str },
    #[error("the status is no number, so the filter cannot tell whether to keep this record")]
    UnreadableStatus,
}
