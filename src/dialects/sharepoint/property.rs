//! The properties that a crawl rule has in an export, by all their names.

use crate::text::table::squeezed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Property {
    Path,
    Type,
    Priority,
    IsAdvancedRegularExpression,
    CaseSensitiveUrl,
    FollowComplexUrls,
    SuppressIndexing,
    CrawlAsHttp,
    AuthenticationType,
    AccountName,
    ContentClass,
    PluggableSecurityTrimmerId,
    Enabled,
}

impl Property {
    pub fn named(name: &str) -> Option<Property> {
        Some(match squeezed(name).as_str() {
            "path" => Property::Path,
            "type" | "ruletype" => Property::Type,
            "priority" => Property::Priority,
            "isadvancedregularexpression" | "regularexpression" => {
                Property::IsAdvancedRegularExpression
            }
            "casesensitiveurl" => Property::CaseSensitiveUrl,
            "followcomplexurls" => Property::FollowComplexUrls,
            "suppressindexing" => Property::SuppressIndexing,
            "crawlashttp" => Property::CrawlAsHttp,
            "authenticationtype" => Property::AuthenticationType,
            "accountname" => Property::AccountName,
            "contentclass" => Property::ContentClass,
            "pluggablesecuritytrimmerid" | "pluggablesecuritytimmerid" => {
                Property::PluggableSecurityTrimmerId
            }
            "enabled" => Property::Enabled,
            _ => return None,
        })
    }
}
