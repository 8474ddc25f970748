//! Why a URL got its verdict, and what else applies to it, in words.

use crate::policy::{Auth, Cause, Settings};

impl Cause {
    /// The cause in a few words.
    pub fn words(self) -> &'static str {
        match self {
            Cause::Rule => "by rule",
            Cause::Default => "no rule matched",
            Cause::ComplexUrl => "complex URL",
            Cause::Aspx => "ASPX page",
            Cause::Query => "URL with a query",
            Cause::Unparsable => "the crawler cannot parse it",
            Cause::NormalizerBudget => "a normaliser's regex ran out of its budget",
            Cause::ExtraHops => "extra hops beyond the scope",
            Cause::Seed => "listed seed",
            Cause::SeedRedirect => "below the target of a seed's redirect",
            Cause::OtherHost => "other host, which no robots file is of",
        }
    }
}

impl std::fmt::Display for Settings {
    /// Lists what differs from the default.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let labelled =
            |label, value: &Option<String>| value.as_ref().map(|value| format!("{label} {value}"));
        let parts = [
            (self.auth != Auth::Default).then(|| format!("{} authentication", self.auth.name())),
            labelled("account", &self.account),
            self.crawl_as_http.then(|| "crawled as HTTP".to_owned()),
            labelled("content class", &self.content_class),
            labelled("security trimmer", &self.security_trimmer),
            self.embed_body.then(|| "body embedded".to_owned()),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
