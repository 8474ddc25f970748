//! Why some URLs are a trap, and what else a rule for it takes, in words.

use std::fmt::{self, Display, Formatter};

use crate::jobs::{Evidence, SideEffect};
use crate::report::units::{count, counted};

const MOST_WORDS: usize = 6;

fn listed(words: &[String]) -> String {
    let named =
        Vec::from_iter(words.iter().take(MOST_WORDS).map(|word| format!("`{word}`"))).join(", ");
    match words.len().saturating_sub(MOST_WORDS) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

fn month(months: i32) -> String {
    format!("{:04}-{:02}", months / 12, months % 12 + 1)
}

fn remain(pages: u64) -> String {
    format!("{} remain{}", counted(pages, "URL"), if pages == 1 { "s" } else { "" })
}

impl Display for Evidence {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Evidence::Loop { ref folder, ref words, urls, deepest } => {
                let words =
                    if words.is_empty() { "their segments".to_owned() } else { listed(words) };
                write!(
                    f,
                    "{} in `{folder}**` repeat {words}, down to a depth of {deepest}",
                    counted(urls, "URL")
                )
            }
            Evidence::Nesting { ref name, urls, deepest } => {
                write!(f, "`{name}` repeats in {}, up to {deepest} times", counted(urls, "URL"))
            }
            Evidence::Calendar { ref template, urls, months: [first, last], ahead, contents } => {
                write!(
                    f,
                    "`{template}` has {} with dates from {} to {}",
                    counted(urls, "URL"),
                    month(first),
                    month(last)
                )?;
                if ahead > 0 {
                    write!(f, ", {} of them more than a year ahead", count(ahead))?;
                }
                contents.map_or(Ok(()), |contents| {
                    write!(f, ", and {}", counted(contents, "distinct digest"))
                })
            }
            Evidence::Session { ref name, values, urls, pages } => {
                write!(
                    f,
                    "`{name}` has {} in {}, and {} without it",
                    counted(values, "value"),
                    counted(urls, "URL"),
                    remain(pages)
                )
            }
            Evidence::Facets { ref names, values, combinations, urls, pages } => write!(
                f,
                "{} of {} make {} in {}, and {} without them",
                counted(values, "value"),
                listed(names),
                counted(combinations, "combination"),
                counted(urls, "URL"),
                remain(pages)
            ),
            Evidence::Copies { ref part, urls, share } => write!(
                f,
                "{} have `{part}`, and {}% of their digests are also logged without it",
                counted(urls, "URL"),
                (100.0 * share).floor()
            ),
            Evidence::FewContents { ref part, urls, contents } => {
                write!(
                    f,
                    "{} have `{part}`, and only {}",
                    counted(urls, "URL"),
                    counted(contents, "distinct digest")
                )
            }
            Evidence::Needless { ref part, urls, pages } => {
                write!(
                    f,
                    "`{part}` is known to make no new page; {} have it, and {} without it",
                    counted(urls, "URL"),
                    remain(pages)
                )
            }
        }
    }
}

impl Display for SideEffect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            SideEffect::Nothing => f.write_str("nothing else in these logs"),
            SideEffect::Others(urls) => write!(f, "{} outside the trap", counted(urls, "URL")),
            SideEffect::Pages(pages) => write!(
                f,
                "{} that the logs have under no other URL, and that an exclusion would lose; it is safer to have the URLs normalised",
                counted(pages, "page")
            ),
            SideEffect::MostPages(pages) => write!(
                f,
                "{} that the logs have under no other URL, so no exclusion is offered; have the URLs normalised",
                counted(pages, "page")
            ),
            SideEffect::NearDates(urls) => {
                write!(
                    f,
                    "the whole calendar, and so its {} with dates in the past or the coming year",
                    counted(urls, "URL")
                )
            }
            SideEffect::Combinations => {
                f.write_str("every view with two of these filters or more; those with one stay")
            }
            SideEffect::NoRule => f.write_str(
                "too much or too little in this rule file's syntax, so only the regex is given",
            ),
        }
    }
}
