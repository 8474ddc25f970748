//! Which column holds what, and how a cell becomes a field. Tables, JSON and Parquet share it.

use super::{Layout, sharepoint};
use crate::input::details::PerDetail;
use crate::input::error::ReadError;
use crate::input::time::eight_digits;
use crate::input::{DateOrder, Detail, Details, LogFormat, LogOptions, Packer, Row, Time};
use crate::text::table::{squeezed, whole_number};

/// Column names without case and punctuation, the surest first.
const URL: &[&str] = &[
    "fullurl",
    "displayurl",
    "url",
    "address",
    "original",
    "originalurl",
    "uri",
    "warctargeturi",
    "targeturi",
    "pageurl",
    "accessurl",
    "urls",
    "loc",
    "link",
];
const SIZE: &[&str] =
    &["sizebytes", "size", "bytes", "contentlength", "contentsize", "length", "warcrecordlength"];
const STORED_SIZE: &[&str] = &["length", "warcrecordlength"];
const STATUS: &[&str] =
    &["statuscode", "httpstatus", "httpstatuscode", "fetchstatus", "responsecode", "status"];
const TIME: &[&str] = &[
    "timestamputc",
    "timestamp",
    "crawltimestamp",
    "crawltime",
    "fetchtime",
    "ts",
    "datetime",
    "date",
    "time",
];
const DURATION: &[&str] = &["durationms", "timetaken", "responsetimems", "responsetime"];
/// A table with one of these is a server's log.
const USER_AGENT: &[&str] =
    &["useragent", "httpuseragent", "csuseragent", "clientrequestuseragent"];

/// The fields of a record, in the order of [`Columns::places`] and of [`Cells`].
pub(super) const ROLES: usize = 10;
pub(super) type Cells<'a> = [&'a [u8]; ROLES];

/// A size or a status as a log holds it.
#[derive(Clone, Copy)]
pub(super) enum Number<'a> {
    Text(&'a [u8]),
    /// From a typed column, which need not be parsed.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    Stored(u32),
}

impl Number<'_> {
    #[inline(always)]
    fn value<N: TryFrom<i64>>(self, parse: impl Fn(&[u8]) -> Option<N>) -> Option<N> {
        match self {
            Number::Text(text) => parse(text).or_else(|| spreadsheet_number(text)),
            Number::Stored(value) => i64::from(value).try_into().ok(),
        }
    }

    fn is_absent(self) -> bool {
        matches!(self, Number::Text(text) if is_absent(text))
    }
}

#[derive(Clone)]
pub(super) struct Columns {
    /// The columns of the URL, size, status, time, duration and user agent, and then [`sharepoint::COLUMNS`].
    pub places: [Option<usize>; ROLES],
    pub details: PerDetail<usize>,
    pub date_order: Option<DateOrder>,
    duration_in_seconds: bool,
    /// Nutch's statuses are its own, and its fetch time is the next one.
    is_crawl_db: bool,
    stored_sizes: bool,
    pub from_sharepoint: bool,
}

/// The place of the column that the options or its name mark as the URL.
pub(super) fn url_place(names: &[String], options: &LogOptions) -> Option<usize> {
    match &options.url_column {
        Some(wanted) => names
            .iter()
            .position(|name| name == wanted)
            .or_else(|| place(names, &[&squeezed(wanted)])),
        None => place(names, URL),
    }
}

/// The place that `--url-column` gives as a number.
pub(super) fn numbered_place(options: &LogOptions) -> Option<usize> {
    options.url_column.as_ref()?.parse::<usize>().ok()?.checked_sub(1)
}

fn place(names: &[String], wanted: &[&str]) -> Option<usize> {
    let names: Vec<_> = names.iter().map(|name| squeezed(name)).collect();
    wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted))
}

fn detail_place(names: &[String], detail: Detail) -> Option<usize> {
    let wanted: &[&str] = match detail {
        Detail::ContentType => &["mimetype", "mime", "contentmimetype", "contenttype", "mediatype"],
        Detail::Digest => {
            &["digest", "contentdigest", "payloaddigest", "warcpayloaddigest", "checksum"]
        }
        // Beside an offset, a file's name is that of an archive.
        Detail::Warc if place(names, &["offset"]).is_some() => &["warcfilename", "filename"],
        Detail::Warc => &["warcfilename", "warcfile", "warc"],
        Detail::Seed => &["seedurl", "seed"],
        Detail::Referrer => &["via", "referrer", "referer", "httpreferer"],
        Detail::HopPath => &["hoppath"],
        Detail::Visitor => USER_AGENT,
    };
    place(names, wanted)
}

impl Columns {
    pub fn named(names: &[String], options: &LogOptions) -> Result<Columns, ReadError> {
        let numbered = || numbered_place(options).filter(|&place| place < names.len());
        match url_place(names, options).or_else(numbered) {
            Some(url) => Ok(Columns::with_url(names, url, options)),
            None => {
                let wanted = options
                    .url_column
                    .as_ref()
                    .map_or("for the URL".to_owned(), |name| format!("named {name}"));
                // Without a header, the first row's cells stand in for names, and may be secrets.
                let is_name = |name: &String| {
                    name.len() < 60
                        && name.chars().filter(char::is_ascii_digit).count() < 2
                        && !name.contains(['/', '=', '@', '!'])
                };
                let choices = if names.iter().all(is_name) {
                    names.join(", ")
                } else {
                    format!("the numbers 1 to {}", names.len())
                };
                Err(ReadError::NoSuchColumn { wanted: wanted.to_string(), choices })
            }
        }
    }

    pub fn with_url(names: &[String], url: usize, options: &LogOptions) -> Columns {
        let is = |place: Option<usize>, wanted: &[&str]| {
            place
                .and_then(|at| names.get(at))
                .is_some_and(|name| wanted.contains(&&*squeezed(name)))
        };
        let is_crawl_db = place(names, &["retriessincefetch"]).is_some();
        let [size, status, time, duration] =
            [SIZE, STATUS, TIME, DURATION].map(|wanted| place(names, wanted));
        // PnP's crawl log has a `Status` too, which is a message.
        let is_pnp = place(names, &["contentsourceid"]).is_some();
        let from_sharepoint = is_pnp
            || place(names, &["errorlevel", "errordesc"]).is_some()
            || is(Some(url), &["fullurl", "displayurl", "accessurl"]);
        let [source, level, message, deleted] =
            sharepoint::COLUMNS.map(|wanted| place(names, wanted).filter(|_| from_sharepoint));
        Columns {
            places: [
                Some(url),
                size,
                status.filter(|_| !is_pnp),
                time.filter(|_| !is_crawl_db),
                duration,
                place(names, USER_AGENT),
                source,
                level,
                message,
                deleted,
            ],
            details: Detail::each(|detail| detail_place(names, detail)),
            date_order: options.date_order,
            duration_in_seconds: is(duration, &["responsetime"]),
            is_crawl_db,
            stored_sizes: is(size, STORED_SIZE),
            from_sharepoint,
        }
    }

    pub fn layout(&self, format: LogFormat) -> Layout {
        let [_, _, status, time, _, user_agent, _, level, _, _] =
            self.places.map(|place| place.is_some());
        Layout {
            has_status: status && !self.is_crawl_db,
            has_time: time,
            details: Details::among(&self.details),
            shows_fetches: status || level,
            shows_index: level,
            is_of_server: user_agent,
            has_visitors: user_agent,
            stored_sizes: self.stored_sizes,
            crawler: self.from_sharepoint.then_some("SharePoint"),
            ..Layout::fetches(format)
        }
    }

    /// Fills in the fields that are wanted. An unreadable one is counted, or an error if a filter needs it.
    #[inline(always)]
    pub fn fill(&self, row: &mut Row, cells: Cells, packer: &mut Packer) -> Result<(), ReadError> {
        self.fill_with(row, [cells[1], cells[2]].map(Number::Text), cells, packer)
    }

    /// The same with the size and the status given apart.
    #[inline(always)]
    pub fn fill_with(
        &self,
        row: &mut Row,
        numbers: [Number; 2],
        cells: Cells,
        packer: &mut Packer,
    ) -> Result<(), ReadError> {
        self.fill_usual(row, numbers, cells, packer)?;
        if self.from_sharepoint {
            let [url, .., source, level, message, deleted] = cells;
            // A row whose address no call takes can stay in registers.
            *row = sharepoint::filled(row.clone(), [url, source, level, message, deleted], packer);
        }
        Ok(())
    }

    #[inline(always)]
    fn fill_usual(
        &self,
        row: &mut Row,
        [size, status]: [Number; 2],
        [_, _, _, time, duration, user_agent, ..]: Cells,
        packer: &mut Packer,
    ) -> Result<(), ReadError> {
        if packer.wanted.duration && !duration.is_empty() {
            let number = str::from_utf8(duration)
                .ok()
                .and_then(|text| text.replace(',', ".").parse::<f64>().ok());
            row.duration = number.map(|number| {
                (if self.duration_in_seconds { number * 1000.0 } else { number }).round() as u32
            });
        }
        if !packer.wanted.basic {
            return Ok(());
        }
        row.size = size.value(number);
        row.status = status.value(signed);
        row.time = if is_absent(time) { None } else { Time::parse(time, self.date_order) };
        row.fetched =
            row.status.map(|status| if self.is_crawl_db { status != 1 } else { status >= 100 });
        if self.places[5].is_some() {
            row.requester = packer.requester(|| [Some(user_agent), None]);
        }
        packer.unreadable += u64::from(row.size.is_none() && !size.is_absent());
        if row.status.is_none() && !status.is_absent() {
            packer.unreadable_status()?;
        }
        if row.time.is_none() && !is_absent(time) {
            packer.unreadable_time(time)?;
        }
        row.status = row.status.filter(|_| !self.is_crawl_db);
        Ok(())
    }
}

fn is_absent(cell: &[u8]) -> bool {
    matches!(cell, b"" | b"-" | b"null" | b"NULL" | b"N/A" | b"n/a")
}

/// A whole number of plain digits.
#[inline(always)]
pub(in crate::input) fn number(digits: &[u8]) -> Option<u64> {
    let len = digits.len();
    // Loads that overlap gather up to eight digits without a loop of mispredicted length.
    let word = match (digits.first_chunk(), digits.last_chunk()) {
        _ if len > 8 => {
            let (head, tail) = digits.split_last_chunk().filter(|_| len <= 15)?;
            return Some(long_number(head)? * 100_000_000 + eight_digits(*tail)?);
        }
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first))
                | u64::from(u32::from_le_bytes(last)) << (8 * (len - 4))
        }
        _ if len > 0 => [0, len / 2, len - 1]
            .iter()
            .fold(0, |word, &at| word | u64::from(digits[at]) << (8 * at)),
        _ => return None,
    };
    let zeros = u64::from_le_bytes([b'0'; 8]) >> (8 * len - 1) >> 1;
    eight_digits((word << (8 * (8 - len)) | zeros).to_le_bytes())
}

#[cold]
#[inline(never)]
fn long_number(head: &[u8]) -> Option<u64> {
    number(head)
}

#[inline(always)]
pub(super) fn signed(digits: &[u8]) -> Option<i32> {
    // Nearly every status has three digits.
    if let [hundreds @ b'0'..=b'9', tens @ b'0'..=b'9', ones @ b'0'..=b'9'] = *digits {
        return Some(
            [hundreds, tens, ones].iter().fold(0, |sum, digit| 10 * sum + i32::from(digit - b'0')),
        );
    }
    let (sign, digits) = digits.strip_prefix(b"-").map_or((1, digits), |digits| (-1, digits));
    Some(sign * i32::try_from(number(digits)?).ok()?)
}

fn spreadsheet_number<N: TryFrom<i64>>(cell: &[u8]) -> Option<N> {
    whole_number(str::from_utf8(cell).ok().filter(|text| !text.is_empty())?)?.try_into().ok()
}

#[test]
fn numbers_of_every_length_parse_as_the_standard_library_has_them() {
    let digits = "907182635401928";
    for len in 1..=digits.len() {
        assert_eq!(number(&digits.as_bytes()[..len]), digits[..len].parse().ok());
        for (at, stray) in (0..len).flat_map(|at| [b'/', b':', b' ', 0xb5].map(|stray| (at, stray)))
        {
            let mut text = digits.as_bytes()[..len].to_vec();
            text[at] = stray;
            assert_eq!(number(&text), None);
        }
    }
}
