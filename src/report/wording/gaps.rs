//! Why a rule cannot be evaluated, and what settles it, in words.

use std::fmt::{self, Display, Formatter};

use crate::dialects::{Field, Gap, RuleBook};
use crate::report::units::count;
use crate::scan::{Accounts, PartialLog};
use crate::url::masked;

const HAVE_FIELDS: &str = "take it from crawl.log or from a scope log with logExtraInfo";

impl Gap {
    pub(crate) fn cause(&self) -> String {
        masked(&match self {
            Gap::Placeholder(name) => format!("the placeholder {name} is not filled in"),
            Gap::Setting(path) => format!("the value of {path} cannot be used"),
            Gap::Seeds(Some(path)) => format!("the seeds are missing, which should be in {path}"),
            Gap::Seeds(None) => "the seeds are not in the job's files".to_owned(),
            Gap::File { path, .. } => format!("the file {path} is missing"),
            Gap::CustomClass(class) => format!("the class {class} is not known"),
            Gap::OpaqueClass(class) => format!("the class {class} needs what no log holds"),
            Gap::Field(field) => format!("the rules read {field}, and it is not given"),
            Gap::ContentSource => "a URL with `?` is of none of the content sources, by its id or by their start addresses".to_owned(),
            Gap::ExtraHops => "extraHops lets the crawler leave its scope, and no log says how far outside it a URL is".to_owned(),
            Gap::Other(cause) => cause.clone(),
        })
    }

    /// The option that settles it.
    pub(crate) fn option(&self) -> Option<String> {
        Some(match self {
            Gap::Placeholder(key) | Gap::Setting(key) => format!("--set {key}=VALUE"),
            Gap::Seeds(_) => "--seeds FILE".to_owned(),
            Gap::File { setting, .. } => format!("--set {setting}=FILE"),
            Gap::CustomClass(class) | Gap::OpaqueClass(class) => {
                format!("--treat {}=silent", class.rsplit('.').next()?)
            }
            Gap::Field(Field::HopPath) => "--hop-path LL".to_owned(),
            Gap::ContentSource => "--content-source KIND".to_owned(),
            Gap::Field(Field::Depth) => "--hop-path L".to_owned(),
            Gap::Field(_) | Gap::ExtraHops | Gap::Other(_) => return None,
        })
    }

    /// What to do about it.
    pub(crate) fn advice(&self) -> Option<String> {
        let option = self.option().unwrap_or_default();
        Some(match self {
            Gap::Placeholder(_) | Gap::Setting(_) => format!("give it with {option}"),
            Gap::Seeds(_) => format!("give them with {option}"),
            Gap::File { .. } => format!("put it there, or name it with {option}"),
            Gap::CustomClass(_) | Gap::OpaqueClass(_) => {
                format!(
                    "leave it out with {option}, or name a stock class that is like it in place of silent"
                )
            }
            Gap::Field(Field::HopPath) => {
                format!("{HAVE_FIELDS}, or assume one as in {option}")
            }
            Gap::ContentSource => format!("give the kind for such URLs with {option}"),
            Gap::Field(Field::Depth) => {
                format!("take it from pages.jsonl, or assume one link from the seed with {option}")
            }
            Gap::Field(_) => HAVE_FIELDS.to_owned(),
            Gap::ExtraHops | Gap::Other(_) => return None,
        })
    }
}

impl Display for Gap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause())?;
        self.advice().map_or(Ok(()), |advice| write!(f, "; {advice}"))
    }
}

impl Display for PartialLog {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            PartialLog::OnlyErrors(file) => {
                write!(f, "{file} holds only errors, so it does not show what is in the index")
            }
            PartialLog::RoundCount(file, rows) => write!(
                f,
                "{file} has exactly {} rows, so its export was probably cut off there",
                count(*rows)
            ),
        }?;
        f.write_str("; the script that `crawlsieve export-script` prints exports the whole log")
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Field::HopPath => "the hop path",
            Field::Referrer => "the referrer",
            Field::Depth => "the depth",
            Field::Seed => "the seed",
            Field::ContentType => "the content type",
            Field::Annotations => "the annotations",
        })
    }
}

impl RuleBook {
    /// The [notes](RuleBook::notes), and one for each field that the rules read and that these logs lack.
    pub fn notes_on(&self, accounts: &Accounts) -> Vec<String> {
        let gaps = self.gaps.iter().map(|(gap, _)| gap);
        let fields = gaps.filter_map(|gap| match gap {
            Gap::Field(field) if accounts.lacks_facts => Some(format!(
                "some rules read {field}, and are unknown for a record without it: {}",
                gap.advice()?
            )),
            _ => None,
        });
        let of_logs = accounts.partial_logs.iter().map(ToString::to_string);
        let of_resources = accounts.has_resources.then(|| {
            "the scope governs pages alone, and these logs hold embedded resources too, so none of their fetches is called forbidden: \
             pass the crawl's WACZ, its pages.jsonl or the crawler's own log".to_owned()
        });
        self.notes.iter().cloned().chain(fields).chain(of_logs).chain(of_resources).collect()
    }
}
