//! The classes of decide rules that are known, each as its source has it.
//!
//! The sources are those of Heritrix, of NetarchiveSuite and of the UK Web Archive's modules.

use crate::dialects::load::RuleOptions;
use crate::error::{Error, Result};
use crate::policy::Verdict;

const STOCK: &str = "org.archive.modules.deciderules.";

/// What a class looks at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Sequence,
    Always,
    Regex(Subject),
    RegexList(Subject),
    FilePattern,
    Prefixes(Reach),
    ReferrerPrefixes,
    HasReferrer,
    CrossesDomain,
    IsSeed,
    SourceSeed,
    RepeatedSegments,
    ManySegments,
    Schemes,
    ManyHops,
    Transclusion,
    Prerequisite,
    /// It has no opinion on scope.
    Silent,
    /// It needs something that no log holds.
    Opaque,
}

/// The text that a regex is matched with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Subject {
    Url,
    HopPath,
    ContentType,
    Annotations,
}

/// What a rule makes of each seed and listed address.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Prefix,
    Host,
    Domain,
    /// NetarchiveSuite's: the prefix with and without `www`.
    WithAndWithoutWww,
    /// NetarchiveSuite's: the registered domain.
    RegisteredDomain,
}

/// How a class comes by its verdict.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gives {
    Only(Verdict),
    /// Its `decision`, which is this unless it is set.
    Usually(Verdict),
    Either,
}

#[derive(Clone, Copy)]
pub(super) struct Class {
    package: &'static str,
    pub name: &'static str,
    pub kind: Kind,
    pub gives: Gives,
}

const fn class(package: &'static str, name: &'static str, kind: Kind, gives: Gives) -> Class {
    Class { package, name, kind, gives }
}

const CLASSES: &[Class] = {
    use Kind::*;
    use Subject::*;
    const SURT: &str = "org.archive.modules.deciderules.surt.";
    const RECRAWL: &str = "org.archive.modules.deciderules.recrawl.";
    const NAS: &str = "dk.netarkivet.harvester.harvesting.";
    const UKWA: &str = "uk.bl.wap.modules.deciderules.";
    const ACCEPT: Gives = Gives::Usually(Verdict::Include);
    const REJECT: Gives = Gives::Usually(Verdict::Exclude);
    const ONLY_ACCEPT: Gives = Gives::Only(Verdict::Include);
    const ONLY_REJECT: Gives = Gives::Only(Verdict::Exclude);
    &[
        class(STOCK, "DecideRuleSequence", Sequence, Gives::Either),
        class(STOCK, "AcceptDecideRule", Always, ONLY_ACCEPT),
        class(STOCK, "RejectDecideRule", Always, ONLY_REJECT),
        class(STOCK, "MatchesRegexDecideRule", Regex(Url), ACCEPT),
        class(STOCK, "NotMatchesRegexDecideRule", Regex(Url), ACCEPT),
        class(STOCK, "HopsPathMatchesRegexDecideRule", Regex(HopPath), ACCEPT),
        class(STOCK, "ContentTypeMatchesRegexDecideRule", Regex(ContentType), ACCEPT),
        class(STOCK, "ContentTypeNotMatchesRegexDecideRule", Regex(ContentType), ACCEPT),
        class(STOCK, "MatchesListRegexDecideRule", RegexList(Url), ACCEPT),
        class(STOCK, "NotMatchesListRegexDecideRule", RegexList(Url), ACCEPT),
        class(STOCK, "MatchesFilePatternDecideRule", FilePattern, ACCEPT),
        class(STOCK, "NotMatchesFilePatternDecideRule", FilePattern, ACCEPT),
        class(SURT, "SurtPrefixedDecideRule", Prefixes(Reach::Prefix), ACCEPT),
        class(SURT, "NotSurtPrefixedDecideRule", Prefixes(Reach::Prefix), ACCEPT),
        class(SURT, "OnHostsDecideRule", Prefixes(Reach::Host), ACCEPT),
        class(SURT, "NotOnHostsDecideRule", Prefixes(Reach::Host), ACCEPT),
        class(SURT, "OnDomainsDecideRule", Prefixes(Reach::Domain), ACCEPT),
        class(SURT, "NotOnDomainsDecideRule", Prefixes(Reach::Domain), ACCEPT),
        class(STOCK, "ViaSurtPrefixedDecideRule", ReferrerPrefixes, ACCEPT),
        class(STOCK, "HasViaDecideRule", HasReferrer, ACCEPT),
        class(STOCK, "HopCrossesAssignmentLevelDomainDecideRule", CrossesDomain, ACCEPT),
        class(STOCK, "SeedAcceptDecideRule", IsSeed, ONLY_ACCEPT),
        class(STOCK, "SourceSeedDecideRule", SourceSeed, ACCEPT),
        class(STOCK, "PathologicalPathDecideRule", RepeatedSegments, ONLY_REJECT),
        class(STOCK, "TooManyPathSegmentsDecideRule", ManySegments, REJECT),
        class(STOCK, "SchemeNotInSetDecideRule", Schemes, REJECT),
        class(STOCK, "TooManyHopsDecideRule", ManyHops, REJECT),
        class(STOCK, "TransclusionDecideRule", Transclusion, ACCEPT),
        class(STOCK, "PrerequisiteAcceptDecideRule", Prerequisite, ONLY_ACCEPT),
        class(STOCK, "DecideRuleSequenceWithAMQPFeed", Sequence, Gives::Either),
        class(STOCK, "AddRedirectFromRootServerToScope", Opaque, ACCEPT),
        class(STOCK, "ContentLengthDecideRule", Opaque, Gives::Either),
        class(STOCK, "ExpressionDecideRule", Opaque, ACCEPT),
        class(STOCK, "ExternalGeoLocationDecideRule", Opaque, ACCEPT),
        class(STOCK, "FetchStatusDecideRule", Opaque, ACCEPT),
        class(STOCK, "FetchStatusMatchesRegexDecideRule", Opaque, ACCEPT),
        class(STOCK, "FetchStatusNotMatchesRegexDecideRule", Opaque, ACCEPT),
        class(STOCK, "IpAddressSetDecideRule", Opaque, ACCEPT),
        class(STOCK, "MatchesStatusCodeDecideRule", Opaque, ACCEPT),
        class(STOCK, "NotMatchesStatusCodeDecideRule", Opaque, ACCEPT),
        class(STOCK, "ResourceLongerThanDecideRule", Opaque, ACCEPT),
        class(STOCK, "ResourceNoLongerThanDecideRule", Opaque, ACCEPT),
        class(STOCK, "ResponseContentLengthDecideRule", Opaque, ACCEPT),
        class(STOCK, "ScriptedDecideRule", Opaque, Gives::Either),
        class(RECRAWL, "IdenticalDigestDecideRule", Opaque, REJECT),
        class(NAS, "NASSurtPrefixedDecideRule", Prefixes(Reach::WithAndWithoutWww), ACCEPT),
        class(NAS, "OnNSDomainsDecideRule", Prefixes(Reach::RegisteredDomain), ACCEPT),
        class(UKWA, "AccountableDecideRuleSequence", Sequence, Gives::Either),
        class(UKWA, "AnnotationMatchesListRegexDecideRule", RegexList(Annotations), ACCEPT),
        class(UKWA, "MatchesListRegexDecideRule", RegexList(Url), ACCEPT),
        class(UKWA, "WatchedFileSurtPrefixedDecideRule", Prefixes(Reach::Prefix), ACCEPT),
        // It only puts off a repeated fetch.
        class(UKWA, "OutbackCDXRecentlySeenDecideRule", Silent, ACCEPT),
        // Its verdict hangs on the exact length of zlib's output.
        class(UKWA, "CompressibilityDecideRule", Opaque, REJECT),
        class(UKWA, "ExternalGeoLocationDecideRule", Opaque, ACCEPT),
    ]
};

const SILENT: Class = class("", "silent", Kind::Silent, Gives::Either);

impl Class {
    /// The class with this full name.
    pub fn named(full_name: &str) -> Option<Class> {
        CLASSES
            .iter()
            .copied()
            .find(|class| full_name.strip_prefix(class.package) == Some(class.name))
    }

    /// The class that a name without its package means. Heritrix's own come first.
    pub fn short_named(name: &str) -> Option<Class> {
        let is_meant = |class: &Class| {
            let spellings = [class.name, class.name.trim_end_matches("DecideRule")];
            spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(name))
        };
        CLASSES.iter().copied().chain([SILENT]).find(is_meant)
    }

    /// The class that `--treat` reads another as.
    pub fn in_place_of(full_name: &str, options: &RuleOptions) -> Option<Class> {
        let short_name = full_name.rsplit('.').next()?;
        let stock = options.treat.get(full_name).or(options.treat.get(short_name))?;
        Class::named(stock).or_else(|| Class::short_named(stock))
    }

    /// It is an error if `--treat` names a stock class that does not exist.
    pub fn check_treatments(options: &RuleOptions) -> Result<()> {
        match options.treat.iter().find(|(custom, _)| Class::in_place_of(custom, options).is_none())
        {
            Some((custom, stock)) => Err(Error::Usage(format!(
                "--treat {custom}={stock}: after the = comes `silent`, or one of Heritrix's classes, such as SurtPrefixedDecideRule"
            ))),
            None => Ok(()),
        }
    }

    /// Whether a name claims to be of Heritrix's own decide rules.
    pub fn is_in_stock_package(full_name: &str) -> bool {
        full_name.starts_with(STOCK)
    }

    pub fn full_name(self) -> String {
        [self.package, self.name].concat()
    }

    /// Whether it has an opinion just where its test fails.
    pub fn is_negated(self) -> bool {
        self.name.starts_with("Not") || self.name.starts_with("ContentTypeNot")
    }

    /// Whether Spring is sure to find no such property on it. Only Heritrix's own classes are known that well.
    pub fn lacks(self, property: &str) -> bool {
        let own: &[&str] = match self.kind {
            _ if !self.package.starts_with(STOCK) || self.name.contains("AMQP") => return false,
            Kind::Silent | Kind::Opaque => return false,
            Kind::Sequence => {
                &["rules", "logToFile", "logExtraInfo", "loggerModule", "serverCache", "beanName"]
            }
            Kind::Regex(_) => &["regex"],
            Kind::RegexList(_) => &["regexList", "listLogicalOr", "timeoutPerRegexSeconds"],
            Kind::FilePattern => &["regex", "usePreset"],
            Kind::Prefixes(_) => &[
                "alsoCheckVia",
                "beanName",
                "recoveryCheckpoint",
                "seeds",
                "seedsAsSurtPrefixes",
                "surtsDumpFile",
                "surtsSource",
                "surtsSourceFile",
            ],
            Kind::ReferrerPrefixes => &["surtPrefixes"],
            Kind::SourceSeed => &["sourceSeeds"],
            Kind::RepeatedSegments => &["maxRepetitions"],
            Kind::ManySegments => &["maxPathDepth"],
            Kind::Schemes => &["schemes"],
            Kind::ManyHops => &["maxHops"],
            Kind::Transclusion => &["maxTransHops", "maxSpeculativeHops"],
            Kind::Always
            | Kind::HasReferrer
            | Kind::CrossesDomain
            | Kind::IsSeed
            | Kind::Prerequisite => &[],
        };
        let name = property.split(['.', '[']).next().unwrap_or_default();
        let is_decision = name == "decision" && matches!(self.gives, Gives::Usually(_));
        !is_decision && !["enabled", "comment"].contains(&name) && !own.contains(&name)
    }
}
