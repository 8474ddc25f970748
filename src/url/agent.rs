//! The name in a user agent, as people give it and as robots files and server logs have it.

/// How the parts of a user agent start that only imitate a browser.
const BROWSER_PARTS: [&str; 14] = [
    "android",
    "applewebkit",
    "chrome",
    "compatible",
    "cpu ",
    "gecko",
    "iphone",
    "khtml",
    "linux",
    "macintosh",
    "mozilla",
    "msie",
    "windows",
    "x11",
];

/// `Googlebot` from `Googlebot/2.1` or from `Mozilla/5.0 (compatible; Googlebot/2.1; +http://...)`.
pub(crate) fn crawler_name(agent: &str) -> &str {
    let mut names = agent
        .split([';', '(', ')', ','])
        .map(|part| part.split('/').next().unwrap_or_default().trim().trim_end_matches('*'));
    let first = names.next().unwrap_or_default();
    if !first.eq_ignore_ascii_case("mozilla") {
        return first;
    }
    let is_own = |name: &&str| {
        let name = name.to_ascii_lowercase();
        name.starts_with(char::is_alphabetic)
            && !name.contains([':', '@'])
            && !BROWSER_PARTS.iter().any(|part| name.starts_with(part))
    };
    // The crawler's own name comes after the word `compatible`, where there is one.
    let mut after = names.clone().skip_while(|name| !name.eq_ignore_ascii_case("compatible"));
    let is_telling = |name: &&str| {
        let name = name.to_ascii_lowercase();
        ["bot", "crawl", "spider"].iter().any(|word| name.contains(word))
    };
    after.find(is_own).or_else(|| names.filter(is_own).find(is_telling)).unwrap_or(first)
}

#[test]
fn the_name_is_found_in_each_form() {
    let agents = [
        ("Googlebot/2.1", "Googlebot"),
        ("MS Search 6.0 Robot", "MS Search 6.0 Robot"),
        (
            "Mozilla/4.0 (compatible; MSIE 4.01; Windows NT; MS Search 6.0 Robot)",
            "MS Search 6.0 Robot",
        ),
        (
            "Mozilla/5.0 (Linux; Nexus 5X) Chrome/99 (compatible; Googlebot/2.1; +http://g/)",
            "Googlebot",
        ),
        ("Mozilla/5.0 (X11; Linux x86_64; Storebot-Google/1.0) Safari/537.36", "Storebot-Google"),
        ("APIs-Google (+https://g.example/)", "APIs-Google"),
    ];
    for (agent, name) in agents {
        assert_eq!(crawler_name(agent), name);
    }
}
