//! Why a change fails a gate, in words.

use std::fmt::{self, Display, Formatter};

use crate::dialects::Audience;
use crate::jobs::{Breach, Lack, NoEvidence, Objection};
use crate::report::units::counted;

impl Display for Breach {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Breach::Lost { audience, .. }
        | Breach::MayBeLost { audience, .. }
        | Breach::Listed { audience, .. } = self
            && let Some(audience) = audience
        {
            write!(f, "for {audience}, ")?;
        }
        match *self {
            Breach::Lost { lost, included, most, .. } => write!(
                f,
                "{lost} of {included} included URLs are lost: {}",
                share(lost, included, most)
            ),
            Breach::MayBeLost { lost, included, at_risk, most, .. } => {
                let share = share(lost + at_risk, included + at_risk, most);
                write!(
                    f,
                    "cannot tell: {at_risk} URLs whose old verdict is unknown may be lost, which would make {share}"
                )
            }
            Breach::NoEvidence(ref why) => write!(f, "cannot tell how much is lost, since {why}"),
            Breach::Listed { decision, .. } => match decision.rule {
                Some(id) => write!(f, "gets {} (new rule {id})", decision.verdict),
                None => write!(f, "gets {} ({})", decision.verdict, decision.cause.words()),
            },
            Breach::Worded(ref failure) => f.write_str(&failure.message),
        }
    }
}

fn share(lost: u64, of: u64, most: f64) -> String {
    let allowed = (most * 1e8).round() / 1e6;
    format!("{:.2}%, where {allowed}% is allowed", 100.0 * lost as f64 / of as f64)
}

impl Display for NoEvidence {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            NoEvidence::UnreadLogs => "some logs could not be read",
            NoEvidence::NoRecords => "the logs hold no record",
            NoEvidence::AllFiltered => "every record was filtered out",
            NoEvidence::MostlyMalformed => "most records are malformed",
            NoEvidence::NoneIncluded => "the old rules include none of the logged URLs",
        })
    }
}

impl Objection {
    pub(crate) fn words_for(&self, audience: Option<&Audience>) -> String {
        let words = match *self {
            Objection::ForbiddenFetches(fetches) => {
                format!("the rules forbid {}", counted(fetches, "logged fetch"))
            }
            Objection::UnknownVerdicts(urls) => {
                format!("the verdict on {} is unknown", counted(urls, "URL"))
            }
            Objection::Disagreements(records) => {
                format!("the crawler's own verdict differs on {}", counted(records, "record"))
            }
            Objection::Lints(lints) => format!("found {}", counted(lints as u64, "likely mistake")),
            Objection::UndecidedRules(rules) => {
                format!("no proof settles {}", counted(rules, "rule"))
            }
            Objection::Widening(_) => {
                "the new rules let in a URL that the old ones did not".to_owned()
            }
            Objection::CannotTell(ref lack) => format!("cannot tell, since {lack}"),
        };
        audience.map_or(words.clone(), |audience| format!("for {audience}, {words}"))
    }
}

impl Display for Lack {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Lack::UnreadLogs => return NoEvidence::UnreadLogs.fmt(f),
            Lack::Urls => "no URL was classified",
            Lack::Fetches => "the logs do not say which of their URLs were fetched",
            Lack::Requester => {
                "the crawler's own requests are not known among the server's; --visitor picks them"
            }
            Lack::Pages => "the logs do not tell pages from what they embed",
            Lack::Verdicts(urls) => {
                return write!(f, "the verdict on {} is unknown", counted(urls, "URL"));
            }
            Lack::OwnVerdicts => "the logs hold no verdict of the crawler's own to compare",
            Lack::Proofs => "no proof was tried",
            Lack::ProofOfNoWidening => "no proof rules out a URL that is newly let in",
        })
    }
}
