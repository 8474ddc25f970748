//! Why a change fails a gate, in words.

use std::fmt::{self, Display, Formatter};

use crate::jobs::{Breach, NoEvidence};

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
