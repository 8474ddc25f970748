//! The conclusions for all rules of a set.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::apart::Apart;
use super::conclusion::{Conclusion, Proof};
use crate::policy::RuleId;

/// A saved run holds them as a list with one for each rule.
#[derive(Clone)]
pub(crate) struct Conclusions {
    /// Every rule that is not among these stands apart from the others, and is live.
    pub proved: BTreeMap<RuleId, Conclusion>,
    pub(super) apart: Option<std::sync::Arc<Apart>>,
    pub(super) len: usize,
}

impl Conclusions {
    /// The number of rules.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, id: RuleId) -> Cow<'_, Conclusion> {
        let live = || Conclusion {
            proof: Some(Proof::Live),
            example: self.apart.as_ref().and_then(|apart| apart.example(id)),
            ..Conclusion::default()
        };
        self.proved.get(&id).map_or_else(|| Cow::Owned(live()), Cow::Borrowed)
    }

    fn iter(&self) -> impl Iterator<Item = Cow<'_, Conclusion>> {
        (1..=self.len as RuleId).map(|id| self.get(id))
    }
}

impl fmt::Debug for Conclusions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl Serialize for Conclusions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Conclusions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Conclusions, D::Error> {
        let all = Vec::deserialize(deserializer)?;
        Ok(Conclusions { len: all.len(), proved: (1..).zip(all).collect(), apart: None })
    }
}
