//! The logs of web servers: their layouts, and whose requests they hold.

use crate::common::*;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("robots.txt", "User-agent: *\nDisallow: /x\n");
    folder
}

fn request(client: &str, agent: &str) -> String {
    format!(
        "{client} [04/Mar/2026:09:00:00 +0000] \"GET /x HTTP/1.1\" 200 5 \"http://googlebot/\" \"{agent}\"\n"
    )
}

#[test]
fn only_the_crawlers_requests_can_be_forbidden() {
    let folder = folder();
    let agents = [
        "Firefox",
        "Mozilla/5.0 (compatible; Googlebot/2.1)",
        "Googlebot-Image/1.0",
        "MS Search 6.0 Robot",
    ];
    folder.write(
        "apache",
        agents.map(|agent| request("192.0.2.1 - -", agent)).concat()
            + &request(r"192.0.2.1 - CORP\crawl", "-"),
    );
    let lines = agents.map(|agent| format!("/x {} - 200\n", agent.replace(' ', "+"))).concat();
    folder.write("iis", format!("#Fields: cs-uri-stem cs(User-Agent) cs-username sc-status\n{lines}/x - 0#.w|corp\\crawl 200\n"));
    let rows = agents.map(|agent| format!("/x,200,{agent}\n")).concat();
    folder.write("table", format!("uri,status,http_user_agent\n{rows}/x,200,crawl\n"));
    for log in ["apache", "iis", "table"] {
        let audit = format!("audit robots.txt {log} --base https://h.example");
        let forbidden = |option: &str| {
            folder.json(&format!("{audit} {option}"))["forbidden"][0]["fetches"].as_u64()
        };
        assert_eq!(forbidden(""), None, "{log}");
        assert!(folder.run(&audit).out.contains("Cannot tell whether the crawler"));
        assert_eq!(forbidden("--agent Googlebot/2.1"), Some(1), "{log}");
        assert_eq!(forbidden("--visitor googlebot"), Some(2), "{log}");
        assert_eq!(forbidden("--visitor crawl"), Some(1), "{log}");
        let listed = folder.run(&format!(
            "classify robots.txt {log} --base https://h.example --agent Googlebot --fetched"
        ));
        assert_eq!(listed.out.lines().count(), 1);
    }
    folder.write("list", "https://h.example/x\n");
    folder.assert_refuses("audit robots.txt list --visitor bot", "no user agent");
}

#[test]
fn records_that_never_reached_a_server_are_no_fetches() {
    let folder = folder();
    folder.write("r.txt", "-.\n");
    let urls =
        ["http://h/", "metadata://h/a", "urn:pageinfo:http://h/", "screenshot:http://h/", "dns:h"];
    folder.write("crawl.log", urls.map(fetched).concat());
    folder.write(
        "index",
        urls.map(|url| format!("h)/ 20260304090000 {{\"url\": \"{url}\"}}\n")).concat(),
    );
    folder
        .write("table", format!("url,status\n{}", urls.map(|url| format!("{url},200\n")).concat()));
    for log in ["crawl.log", "index", "table"] {
        assert_eq!(
            folder.json(&format!("audit r.txt {log}"))["forbidden"][0]["fetches"],
            1,
            "{log}"
        );
        assert_eq!(folder.json(&format!("plan r.txt {log}"))["lookups"], 4, "{log}");
    }
}

#[test]
fn each_layout_gives_the_url_that_was_asked_for() {
    let folder = folder();
    let w3c = |fields: &str, line: &str| format!("#Fields: {fields}\n{line}\n");
    for log in [
        request("192.0.2.1, 198.51.100.1 - -", "a"),
        request("192.0.2.1 10.0.0.1 - -", "a"),
        request("h.example:443 192.0.2.1, 2001:db8::1 - -", "a"),
        request("Mar 4 09:00:00 web nginx: 192.0.2.1 - -", "a"),
        w3c("cs(Cookie) cs-uri-stem cs(Host) s-port", "\"a=1; b=\"\" 2\" /x \"h.example\" 443"),
        w3c(
            "cs(Host) cs-uri-stem cs(User-Agent) x-host-header cs-protocol",
            "d1.example\t/x\ta b\th.example\thttps",
        ),
        w3c("cs-uri sc-status", "\"h.example/x\" \"200\""),
    ] {
        folder.write("log", &log);
        let ran = folder.run("classify robots.txt log --base https://h.example");
        assert_eq!(ran.out, "exclude\t1\thttps://h.example/x\n", "{log}{}", ran.err);
    }
}

#[test]
fn a_negative_status_survives_a_spreadsheet() {
    let folder = Folder::new();
    folder.write("r.txt", "+.\n");
    folder.write("log.csv", "url,status\nhttp://a/,-5003.0\nhttp://b/,200.0\n");
    assert_eq!(folder.run("classify r.txt log.csv --status=-5003").out, "include\t1\thttp://a/\n");
}
