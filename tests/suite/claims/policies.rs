//! Random rule files of every shape, and the worlds in which their claims must hold.

use crawlsieve::{ContentSource, RuleOptions};
use fastrand::Rng;

/// A rule file with at most one rule on each line, so that a blank line deletes a rule.
#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub lines: Vec<String>,
    /// The lines that can be deleted, moved or replaced.
    pub body: std::ops::Range<usize>,
    shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    FirstMatch,
    LastOpinion,
    LongestMatch,
    NoOrder,
    Settings,
    PerSite,
    DeniedDomains,
    AllowedDomains,
    Prefixes,
    HostBlocks,
}

const SHAPES: [Shape; 10] = [
    Shape::FirstMatch,
    Shape::LastOpinion,
    Shape::LongestMatch,
    Shape::NoOrder,
    Shape::Settings,
    Shape::PerSite,
    Shape::DeniedDomains,
    Shape::AllowedDomains,
    Shape::Prefixes,
    Shape::HostBlocks,
];
const HOSTS: [&str; 3] = ["h.com", "w.h.com", "g.com"];
const RULES: &str = "org.archive.modules.deciderules";

/// Every short path on each host, and some URLs that a system respells or cannot parse.
pub fn all_urls() -> Vec<String> {
    let mut paths = vec!["/".to_owned()];
    for at in 0.. {
        if paths[at].len() == 4 {
            break;
        }
        paths.extend(["a", "b", "/", "?"].map(|next| format!("{}{next}", paths[at])));
    }
    let odd = [
        "http://h.com",
        "http://h.com?a",
        "http://h.com:80/a",
        "http://h.com/#a",
        "http://h.com/a#b",
        "http://H.com/A",
        "http://h.com./a",
        "http://h.com/é",
        "https://h.com/a",
        "http://h.com:x/a",
        "http://h.com/c",
        "http://h.com/abab",
        "http://f.com/",
        "dns:h.com",
        "z:a",
    ];
    let plain =
        HOSTS.iter().flat_map(|host| paths.iter().map(move |path| format!("http://{host}{path}")));
    plain.chain(odd.map(String::from)).collect()
}

fn pick<'t>(rng: &mut Rng, items: &[&'t str]) -> &'t str {
    items[rng.usize(..items.len())]
}

fn path_regex(rng: &mut Rng) -> String {
    let regular = ["a", "b", "/", "[ab]", "[^a]", "a?", ".*", "(a|/)", "b+", r"\?"];
    let mut body: String = (0..rng.usize(..3)).map(|_| pick(rng, &regular)).collect();
    if rng.usize(..12) == 0 {
        body += pick(rng, &["(?!b)", "(?=a)", "(?<!a)b"]);
    } else if rng.usize(..25) == 0 {
        body = format!(r"([ab])\1{body}");
    }
    format!("/{body}{}", pick(rng, &["", "", "", "", "$", "$", "$a"]))
}

fn url_regex(rng: &mut Rng) -> String {
    let start = pick(rng, &["m", "m", "", r"^http://h\.com", r"h\.com", r"^https?://g\.com"]);
    if rng.usize(..8) == 0 { ".".to_owned() } else { start.to_owned() + &path_regex(rng) }
}

fn glob(rng: &mut Rng) -> String {
    (0..rng.usize(..3)).map(|_| pick(rng, &["a", "b", "/", "*", "?"])).collect()
}

fn bean(class: &str, properties: &[(&str, &str)]) -> String {
    let escaped = |value: &str| value.replace('<', "&lt;");
    let properties = properties
        .iter()
        .map(|(name, value)| format!("<property name='{name}' value='{}'/>", escaped(value)));
    format!("<bean class='{class}'>{}</bean>", properties.collect::<String>())
}

fn custom_bean(number: usize, decision: &str) -> String {
    let decision = [("decision", decision)].into_iter().filter(|(_, value)| !value.is_empty());
    let setting = number.to_string();
    bean("org.example.Custom", &Vec::from_iter(decision.chain([("setting", setting.as_str())])))
}

fn decide_rule(rng: &mut Rng) -> String {
    let decision = ("decision", pick(rng, &["ACCEPT", "REJECT"]));
    let stock = |class: &str, properties: &[(&str, &str)]| {
        bean(&format!("{RULES}.{class}DecideRule"), properties)
    };
    match rng.usize(..12) {
        0 => stock(pick(rng, &["Accept", "Accept", "Reject"]), &[]),
        1 => stock("TooManyHops", &[("maxHops", pick(rng, &["1", "2"]))]),
        2 => stock(pick(rng, &["PrerequisiteAccept", "Transclusion"]), &[]),
        3 => stock(
            "HopsPathMatchesRegex",
            &[decision, ("regex", pick(rng, &["L+", ".*E", "LL.*", ""]))],
        ),
        4 | 5 => custom_bean(rng.usize(..2), pick(rng, &["ACCEPT", "REJECT", ""])),
        6 => stock("NotMatchesRegex", &[decision, ("regex", &format!(".*{}.*", url_regex(rng)))])
            .replace("</bean>", "<constructor-arg value=''/></bean>"),
        _ => stock("MatchesRegex", &[decision, ("regex", &format!(".*{}.*", url_regex(rng)))]),
    }
}

impl File {
    pub fn random(rng: &mut Rng, number: usize) -> File {
        // The three shapes that order matters to most come up twice as often.
        let shape = SHAPES[rng.usize(..SHAPES.len() + 3) % SHAPES.len()];
        let scope = format!(
            "<beans><bean id='scope' class='{RULES}.DecideRuleSequence'><property name='rules'><list>"
        );
        let (name, head, tail) = match shape {
            Shape::FirstMatch => ("regex-urlfilter.txt", "", pick(rng, &["", "+.", "+."])),
            Shape::LastOpinion => ("job.cxml", scope.as_str(), "</list></property></bean></beans>"),
            Shape::LongestMatch => {
                ("robots.txt", pick(rng, &["User-agent: *", "User-agent: x\nUser-agent: *"]), "")
            }
            Shape::NoOrder => ("ignores", "", ""),
            Shape::Settings => ("farm.toml", "system = 'sharepoint'\nrule = [", "]"),
            Shape::PerSite => (
                "site.toml",
                "system = 'site-search'\nindex_query_urls = false\n[[site]]\nstart_url = 'http://h.com/'\nembed_body = true\ndo_not_index = [",
                "]",
            ),
            Shape::DeniedDomains => ("domaindenylist-urlfilter.txt", "", ""),
            Shape::AllowedDomains => ("domain-urlfilter.txt", "", ""),
            Shape::Prefixes => ("prefix-urlfilter.txt", "", ""),
            Shape::HostBlocks => ("fast-urlfilter.txt", "Domain h.com", ""),
        };
        let mut file = File {
            name: format!("{number}-{name}"),
            lines: head.lines().map(String::from).collect(),
            body: 0..0,
            shape,
        };
        file.body.start = file.lines.len();
        for _ in 0..rng.usize(1..7) {
            file.lines.push(file.random_line(rng));
        }
        file.body.end = file.lines.len();
        file.lines.push(tail.to_owned());
        file
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn random_line(&self, rng: &mut Rng) -> String {
        let host = pick(rng, &HOSTS);
        match (self.shape, rng.usize(..8)) {
            (Shape::FirstMatch, 0) => pick(rng, &[">h.com", ">w.h.com", "<"]).to_owned(),
            (Shape::FirstMatch, _) => pick(rng, &["+", "-"]).to_owned() + &url_regex(rng),
            (Shape::LastOpinion, _) => decide_rule(rng),
            (Shape::LongestMatch, 0) => format!("User-agent: {}", pick(rng, &["*", "x"])),
            (Shape::LongestMatch, _) => {
                let (key, start) =
                    (pick(rng, &["Allow", "Disallow"]), pick(rng, &["/", "/", "/", "*", "a"]));
                format!("{key}: {start}{}{}", glob(rng), pick(rng, &["", "", "$"]))
            }
            (Shape::NoOrder, 0) => format!("//{{primary_netloc}}{}", path_regex(rng)),
            (Shape::NoOrder, _) => url_regex(rng),
            (Shape::Settings, _) => format!(
                "{{ action = '{}', wildcard = '{}/{}*', complex_urls = {}{} }},",
                pick(rng, &["include", "include", "exclude", "follow-only"]),
                pick(rng, &["http://h.com", "*://*", "http://*.com"]),
                glob(rng),
                rng.bool(),
                pick(rng, &["", "", ", account = 'ann'", ", account = 'bob'"]),
            ),
            (Shape::PerSite, _) => format!("'#{}#',", url_regex(rng)),
            (Shape::DeniedDomains | Shape::AllowedDomains, 0) => {
                pick(rng, &["com", "*.h.com"]).to_owned()
            }
            (Shape::DeniedDomains | Shape::AllowedDomains, _) => host.to_owned(),
            (Shape::Prefixes, _) => format!("http://{host}/{}", glob(rng).replace('*', "")),
            (Shape::HostBlocks, 0 | 1) => format!("{} {host}", pick(rng, &["Host", "Domain"])),
            (Shape::HostBlocks, _) => {
                format!("{} {}", pick(rng, &["DenyPath", "DenyPathQuery"]), path_regex(rng))
            }
        }
    }
}

/// One way to settle all that the rule files leave open.
#[derive(Clone, Debug)]
pub struct World {
    pub options: RuleOptions,
    /// For each custom rule: whether it has an opinion, and if it is free to choose, whether it accepts.
    customs: [(bool, bool); 2],
}

impl World {
    pub fn random(rng: &mut Rng, is_usual_reading: bool) -> World {
        let is_other = |rng: &mut Rng| !is_usual_reading && rng.bool();
        let options = RuleOptions {
            hop_path: Some(pick(rng, &["-", "L", "LL", "LLL", "LE", "LLP", "EEE"]).to_owned()),
            start: vec![format!("http://{}/", pick(rng, &HOSTS))],
            agent: is_other(rng).then(|| "x".to_owned()),
            content_source: is_other(rng).then_some(ContentSource::Sharepoint),
            ..RuleOptions::default()
        };
        World { options, customs: [(); 2].map(|()| (rng.bool(), rng.bool())) }
    }

    /// The same world where no rule that cannot be evaluated has an opinion.
    pub fn silent(&self) -> World {
        World { customs: [(false, false); 2], ..self.clone() }
    }

    /// The text with a stock rule, or nothing, in place of each that cannot be evaluated.
    pub fn settled(&self, mut text: String) -> String {
        for (number, &(has_opinion, accepts)) in self.customs.iter().enumerate() {
            for (decision, accepts) in [("ACCEPT", true), ("REJECT", false), ("", accepts)] {
                let class =
                    format!("{RULES}.{}DecideRule", if accepts { "Accept" } else { "Reject" });
                let stock = if has_opinion { bean(&class, &[]) } else { String::new() };
                text = text.replace(&custom_bean(number, decision), &stock);
            }
        }
        text
    }
}
