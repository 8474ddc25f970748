//! What rules can say about a URL.

use serde::{Deserialize, Serialize};

/// A rule's 1-based place in its list, as the list's owner sees it.
pub type RuleId = u32;

/// What the crawler does with a URL. The order is from lenient to strict.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumMessage,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Fetched and indexed.
    Include,
    /// Its links are followed, but the page is not indexed.
    FollowOnly,
    /// A rule needs data that is not at hand, or its budget ran out.
    Unknown,
    /// Not fetched.
    Exclude,
}

impl Verdict {
    /// Every verdict, in the order that reports list them.
    pub const ALL: [Verdict; 4] =
        [Verdict::Include, Verdict::FollowOnly, Verdict::Exclude, Verdict::Unknown];

    /// The verdict's word.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Include => "include",
            Verdict::FollowOnly => "follow-only",
            Verdict::Exclude => "exclude",
            Verdict::Unknown => "unknown",
        }
    }

    /// Whether the crawler fetches the URL.
    pub fn is_fetched(self) -> bool {
        self <= Verdict::FollowOnly
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// Why a URL got its verdict.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// A rule's own action.
    Rule,
    /// No rule matched.
    Default,
    /// The URL has a `?`, and no include allows that.
    ComplexUrl,
    /// ASPX pages are not crawled.
    Aspx,
    /// URLs with a query are not indexed.
    Query,
    /// The crawler cannot parse the URL.
    Unparsable,
    /// No robots file is of the URL's host.
    OtherHost,
    /// It is a listed seed, which never passes through the scope.
    Seed,
    /// It lies below the target of a seed's redirect, which has become a seed.
    SeedRedirect,
    /// A regex of the crawler's normaliser ran out of its budget on the URL.
    NormalizerBudget,
    /// It is outside the scope, but the crawler follows some links beyond that.
    ExtraHops,
}

impl Cause {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How the crawler signs in.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Auth {
    /// With its default account, if it has one.
    #[default]
    Default,
    /// With another account, never by Basic authentication.
    Ntlm,
    /// With another account, by Basic authentication if need be.
    Basic,
    /// With a client certificate.
    Certificate,
    /// Through a sign-in form.
    Form,
    /// With a cookie.
    Cookie,
    /// Not at all.
    Anonymous,
}

impl Auth {
    /// Every kind, in the order of SharePoint's numbers for them.
    pub const ALL: [Auth; 7] = [
        Auth::Default,
        Auth::Ntlm,
        Auth::Basic,
        Auth::Certificate,
        Auth::Form,
        Auth::Cookie,
        Auth::Anonymous,
    ];

    /// The kind's word.
    pub fn name(self) -> &'static str {
        ["default", "ntlm", "basic", "certificate", "form", "cookie", "anonymous"][self as usize]
    }
}

/// What a decision applies besides its verdict. With the verdict, it is the outcome.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// How the crawler signs in.
    pub auth: Auth,
    /// As whom.
    pub account: Option<String>,
    /// SharePoint content is crawled as web pages, without its permissions.
    pub crawl_as_http: bool,
    /// The content class handed to SharePoint's protocol handler.
    pub content_class: Option<String>,
    /// SharePoint's custom security trimmer.
    pub security_trimmer: Option<String>,
    /// The page's body goes to the embedder.
    pub embed_body: bool,
}

/// What a rule set says about a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// The deciding rule; for `unknown`, the rule that could not be evaluated.
    pub rule: Option<RuleId>,
    /// What the crawler does.
    pub verdict: Verdict,
    /// Why.
    pub cause: Cause,
    /// An index into [`RuleBook::settings`](crate::RuleBook::settings).
    pub settings: u32,
}

impl Decision {
    pub(crate) fn by_rule(rule: RuleId, verdict: Verdict) -> Decision {
        Decision { rule: Some(rule), verdict, cause: Cause::Rule, settings: 0 }
    }

    pub(crate) fn built_in(verdict: Verdict, cause: Cause) -> Decision {
        Decision { rule: None, verdict, cause, settings: 0 }
    }

    pub(crate) fn outcome(self) -> (Verdict, u32) {
        (self.verdict, self.settings)
    }
}
