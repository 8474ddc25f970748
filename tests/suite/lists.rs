//! TOML files with an include list and an exclude list, and JavaScript's regexes, which they give a way to test.

use crate::common::*;

fn lists(text: &str) -> crawlsieve::Sieve {
    sieve("r.toml", &format!("system = \"lists\"\n{text}"))
}

#[test]
fn either_list_can_win_and_an_empty_include_list_lets_everything_in() {
    let both = "include = ['/docs/']\nexclude = ['\\.pdf$']\n";
    assert_decides(
        &lists(both),
        "include 1 http://a/docs/x\nexclude 2 http://a/docs/x.pdf\nexclude - http://a/x",
    );
    assert_decides(
        &lists(&format!("wins = 'include'\ndefault = 'include'\n{both}")),
        "include 1 http://a/docs/x.pdf\nexclude 2 http://a/x.pdf\ninclude - http://a/x",
    );
    assert_decides(&lists("exclude = ['x']"), "include - http://a/\nexclude 1 http://a/x");
}

#[test]
fn patterns_are_searched_or_whole_in_the_url_or_its_path() {
    assert_decides(
        &lists("match = 'whole'\nexclude = ['/x|.*y']"),
        "include - http://a/x\nexclude 1 http://a/y\ninclude - http://a/yz",
    );
    assert_decides(
        &lists("on = 'path'\nmatch_case = false\nexclude = ['^/a', 'b$']"),
        "exclude 1 http://h/A\ninclude - http://a/x/a\nexclude 2 http://h/b?q\ninclude - http://h/?b",
    );
    assert_decides(
        &lists("syntax = 'glob'\non = 'path'\nexclude = ['/a/*.pdf', '/b/**/?.zip']"),
        "exclude 1 http://h/a/x.pdf\ninclude - http://h/a/y/x.pdf\nexclude 2 http://h/b/x.zip\nexclude 2 http://h/b/c/d/x.zip\ninclude - http://h/b/xx.zip",
    );
    assert_decides(
        &lists("syntax = 'wildcard'\nexclude = ['*/a/*.pdf']"),
        "exclude 1 http://h/a/y/x.pdf",
    );
    assert!(
        refusal("r.toml", "system = 'lists'\nsyntax = 'glob'\nexclude = ['*.{a,b}']")
            .contains("r.toml:3")
    );
}

#[test]
fn pruning_keeps_the_file_whole() {
    let folder = Folder::new();
    folder.write("r.toml", "system = 'lists'\ninclude = ['.']\nexclude = [\n  'a',\n  'ab',\n]\n");
    folder.run("check r.toml --prune p.toml");
    assert_eq!(
        folder.read("p.toml"),
        "system = 'lists'\ninclude = ['.']\nexclude = [\n  'a',\n]\n"
    );
}

/// The answers are those of Node.js 26: y matches, n does not, E is refused.
#[test]
fn javascript_reads_regexes_in_its_own_way() {
    for (pattern, text, expected) in [
        (r":\A\z\p{L}$", "Azp{L}", 'y'),
        (r":\Qa.\E", "QaxE", 'y'),
        (":a[]", "a", 'n'),
        (":a[^]b", "axb", 'y'),
        (r":[\w-.]+$", "a-.", 'y'),
        (":a{,2}", "a{,2}", 'y'),
        (r":\x4g\u12", "x4gu12", 'y'),
        (r":\101\8", "A8", 'y'),
        (r":(a)\1$", "aa", 'y'),
        (r":\d$", "٣", 'n'),
        ("(?<=:a+)b", "aab", 'y'),
        (":(?i:A)b", "ab", 'y'),
        ("(?i)a", "a", 'E'),
        ("a++", "a", 'E'),
        ("(?>a)", "a", 'E'),
    ] {
        let file = format!("system = 'lists'\nflavor = 'javascript'\nexclude = ['{pattern}']");
        let found = match crawlsieve::Rules::parse("r.toml", &file, &Default::default()) {
            Ok(rules) => crawlsieve::Sieve::new(rules)
                .decide(format!("z:{text}"))
                .unwrap()
                .rule
                .map_or('n', |_| 'y'),
            Err(_) => 'E',
        };
        assert_eq!(found, expected, "{pattern}");
    }
    assert!(
        refusal("r.toml", "system = 'lists'\nflavor = 'javascript'\nexclude = ['(a)?\\1b']")
            .contains("may not have matched")
    );
}
