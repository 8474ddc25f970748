use super::*;

/// In each line, «guillemets» stand around what must be masked.
fn assert_masks(table: &str, mask: impl Fn(&str) -> String) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let parts: Vec<_> = line.split(['«', '»']).collect();
        let expected: Vec<_> = parts.iter().step_by(2).copied().collect();
        assert_eq!(mask(&parts.concat()), expected.join(MASK));
    }
}

#[test]
fn user_info_is_masked_however_it_is_typed() {
    let table = r"
        https://ann:«hush»@h.example/
        https://«hush»@h.example/
        https://«hush:»@h.example/
        https://«hush:x-oauth-basic»@h.example/
        https://ann:«hu/sh»@h.example/a@b.example
        https://ann:«hu#s?h»@intranet/
        https://ann:«h@u/sh»@h.example/
        https://ann%40corp.example:«hush»@h.example/
        https://CORP\ann:«hush»@h.example/
        \\ann:«hush»@server\share
        ann:«hush»@h.example/x
        //ann:«hush»@h.example/x
        https://web.example/2026/ftp://ann:«hush»@h.example/
        https://h.example/?to=https%253A%252F%252Fann%253A«hush»%2540b.example%252F
        mailto:ann@h.example
        https://h.example:8443/@ann?mail=ann@h.example
        http://[::1]/@ann";
    assert_masks(table, |url| masked_url(url).into_owned());
}

#[test]
fn parameters_are_masked_under_any_usual_name() {
    let table = r#"
        https://h/?a=1&Pass=«h;u s#h»&b=2
        https://h/?user%5Bpassword%5D=«hu%26sh»&b=2
        https://h/?ctl00$txtPwd2=«hush»&apiKey=«hush»&X-Goog-Signature=«hush»
        https://h/cart;JSESSIONID=«hush»?item=1
        https://h/?a=1&amp;sid=«hush»
        https://h/#id_token=«hush»&state=1
        https://h/?next=%2Fin%3Fpw%3D«hush»%26a%3D1&b=2
        https://h/?q={"secret":«"hush"}»&b=2
        https://h/(X(1)S(«hush»))/page.aspx
        https://h/?code=«4f9a0c1d2e3b4a5c6d»&country_code=US
        https://h/token/«4f9a0c1d2e3b4a5c6d»/confirm
        https://h/?t=«eyJhbGciOiJIUzI1NiJ9.e30.c2ln»&u=1
        https://h/?token=&author=ann&compass=1&design=2&keyword=3&side=4&secretary=5
        https://h/session/2026-keynote-on-crawling"#;
    assert_masks(table, |url| masked_url(url).into_owned());
}

#[test]
fn only_literal_values_are_masked_in_rules() {
    let regexes = r"
        [?&]sid=[0-9a-f]+/print
        ;jsessionid=.*
        [?&]token=\w{8}|[?&]key=«hush\.1»$
        \?(token|sig)=(?:«hush»|«shh»)&page=1
        password\=«hush»[0-9]+
        ^https?://[^:]+:[^@]+@
        ^https?://(.*@)?h\.example(:80)?/ann@b\.example
        ^https:\/\/ann:«hush»@h\.example/
        \(S\([a-z0-9]{24}\)\)";
    assert_masks(regexes, |rule| masked_rule(rule, true).into_owned());
    let wildcards = "
        *://*/*?sid=*
        *://*:*@*
        https://ann:«h[u]s+h»@h.example/*
        /feed?key=«h(u|sh»$";
    assert_masks(wildcards, |rule| masked_rule(rule, false).into_owned());
}

#[test]
fn an_example_is_masked_only_where_it_repeats_a_rule() {
    let mut secrets = RuleSecrets::default();
    secrets.mask_rule(r"token=Hush\.1", true);
    assert_masks("https://h/?sid=a&token=«hush.1»", |url| secrets.mask_example(url));
}

#[test]
fn any_text_can_be_masked() {
    let pieces = [
        "%", "25", "3D", "C3", "=", ":", "@", "//", "\\", "é", "sid", "(S(", ")", "[", "]", "\"",
        "&", "?", "(", "{", ".", " ",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String =
            (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        for shown in [masked_url(&text), masked_rule(&text, true), masked_rule(&text, false)] {
            assert!(shown == text || shown.contains(MASK), "{text}");
        }
    }
}
