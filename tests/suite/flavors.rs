//! Where regex flavours differ. The answers are those of Java 17, Python 3.11 and PCRE2 10.42.

use crawlsieve::{Dialect, RuleOptions, Rules, Sieve};

/// Pattern, text, and for Java, Python and PCRE: y matches, n does not, E is refused.
const TABLE: &[(&str, &str, &str)] = &[
    (r"a\<b", "a<b", "yyy"),
    (r":a\>$", "a>", "yyy"),
    (":a*+a", "aaa", "nnn"),
    (":a?+a$", "a", "nnn"),
    (":[^/]++/", "ab/", "yyy"),
    (":[+--]$", ",", "yyy"),
    (":[a-z--b]$", "b", "yyy"),
    (":[a~~b]$", "~", "yyy"),
    (":[?&&]x", "?x", "yyy"),
    (":[?&&]x", "&x", "nyy"),
    (":[a-z&&[^b]]$", "a", "ynn"),
    (":[[:digit:]]$", "5", "nny"),
    (r":\d$", "٣", "nyn"),
    (r":\w$", "é", "nyn"),
    ("(?i)k", "\u{212a}", "nyy"),
    (r"(?i)(é)\1", "éÉ", "nyy"),
    (r"(?i)(e)\1", "eE", "yyy"),
    (r"(?i):\p{Lu}$", "é", "yEn"),
    (r":(?:\1a|(b))+$", "bba", "yEy"),
    ("(?<=:(a|b)+)x", "ax", "EEE"),
    ("(?<=:(a|b){2})x", "abx", "Eyy"),
    ("(?x):a{1, 2}$", "aa", "ynn"),
    (":[:digit:]+$", "dig", "yyE"),
    (r":\N{U+61}$", "a", "EEy"),
    (r"(*UCP):\w$", "é", "EEy"),
    ("[[:<:]]ab[[:>:]]", "/ab/", "nny"),
    ("(?xx)a[b c]d", "a d", "nyn"),
    (r"\p{Punct}$", "=", "yEE"),
    (":a{2}{2}$", "aaaa", "nEE"),
    (":a{1, 2}$", "aa", "Enn"),
    ("a**", "a", "EEE"),
    (r"a\K+", "a", "EEE"),
    ("(?<=a(?=b)+)b", "ab", "Eyy"),
    (r"\%\=\&\:\@\-\_\/", "%=&:@-_/", "yyy"),
    ("a[[]", "a[", "Eyy"),
    (r"[^[\]]x", "ax", "Eyy"),
    ("[]a]", "]", "yyy"),
    ("a[^]b", "axb", "EEE"),
    (r":[\w-.]+$", "a-.", "yEE"),
    (":[a-z0-9-_]+$", "a-_", "yyy"),
    (":a{,2}$", "aa", "Eyn"),
    ("/{id}/", "/{id}/", "Eyy"),
    (r"\Qa.b\E", "a.b", "yEy"),
    (r"\p{XDigit}", "f", "yEE"),
    (r"a\Z", "a", "yyy"),
    (r".*(?i)\.gif$", "a.GIF", "yEy"),
    (r"\html", "html", "nEn"),
    (r"\index", "index", "EEE"),
    ("(?#c)a", "a", "Eyy"),
    (":(?>a*)a", "aaa", "nnn"),
    ("a(?!b)", "ac", "yyy"),
    ("(?<!a)b", "cb", "yyy"),
    (r"(/[^/]+)\1", "/a/a", "yyy"),
    (r":(a)?\1b", "b", "nnn"),
    (r"(?<n>a)\k<n>", "aa", "yEy"),
    ("(?P<n>a)(?P=n)", "aa", "Eyy"),
    (r"(a)\2", "aa", "nEE"),
    (":.$", "😀", "yyy"),
    (r"é\b", "éa", "nny"),
    (r"(?<=a+)b", "ab", "yEE"),
];

#[test]
fn each_flavour_reads_a_pattern_as_its_engine_does() {
    for &(pattern, text, expected) in TABLE {
        let files = [
            (Dialect::Nutch, format!("-{pattern}")),
            (Dialect::IgnoreList, pattern.to_owned()),
            (Dialect::Toml, format!("[[rule]]\naction = 'exclude'\nregex = '{pattern}'")),
        ];
        let found = files.map(|(dialect, file)| {
            match Rules::parse(
                "r",
                &file,
                &RuleOptions { dialect: Some(dialect), ..RuleOptions::default() },
            ) {
                Err(_) => 'E',
                Ok(rules) => Sieve::new(rules)
                    .explain(&format!("z:{text}"))
                    .unwrap()
                    .rule
                    .map_or('n', |_| 'y'),
            }
        });
        assert_eq!(String::from_iter(found), expected, "{pattern} on {text}");
    }
}

#[test]
fn patterns_that_hang_crawlers_get_their_answer() {
    use crate::common::{assert_decides, sieve};
    let (run, path) = ("x".repeat(5000), (0..16_000).map(|n| format!("/p{n}")).collect::<String>());
    let rules = sieve("r.txt", "-((x+x+)+)y\n-.*(/[^/]+)/[^/]+\\1/[^/]+\\1/\n+.{400,}\n");
    assert_decides(
        &rules,
        &format!(
            "include 3 http://a/{run}\nexclude 1 http://a/{run}y\ninclude 3 http://a{path}\nexclude 2 http://a{path}/q/1/q/2/q/\nexclude - http://a/"
        ),
    );
    let nested = sieve("r.txt", &format!("+{}{}$\n", "(x".repeat(45), ")+".repeat(45)));
    assert_decides(
        &nested,
        &format!("include 1 http://a/{}\nexclude - http://a/xx", "x".repeat(45)),
    );
    let stars = sieve("robots.txt", &format!("User-agent: *\nDisallow: /{}y", "*x".repeat(20)));
    assert_decides(&stars, &format!("include - http://a/{run}\nexclude 1 http://a/{run}y"));
    assert_decides(&sieve("r.txt", "-(x+x+)+\\1z?y\n+.\n"), &format!("include 2 http://a/{run}"));
}

#[test]
fn a_spent_budget_is_unknown_and_never_no_match() {
    let hard = crate::common::sieve("r.txt", "-/(?:x+x+(?=x))+(?<!x)x*y\n+.\n");
    crate::common::assert_decides(&hard, &format!("unknown 1 http://a/{}y", "x".repeat(200)));
}

#[test]
fn patterns_past_a_limit_are_refused() {
    use crate::common::refusal;
    assert!(
        refusal("r.txt", &format!("-{}a{}", "(".repeat(5000), ")".repeat(5000)))
            .contains("limit of 50 levels")
    );
    assert!(refusal("r.txt", "-((a{1000}){1000}){1000}").contains("passes the limit"));
    assert!(refusal("r.txt", r"-/(a{1000})\1{100000}/").contains("passes the limit"));
    assert!(
        refusal("r.txt", &(0..20).map(|n| format!("-^{n}a{{199000}}\n")).collect::<String>())
            .contains("pass the limit")
    );
    assert!(refusal("r.cxml", &"<a>".repeat(100_000)).contains("limit of 200 levels"));
    assert!(refusal("r.cxml", "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>").contains("DOCTYPE"));
}
