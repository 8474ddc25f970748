//! Seeded rule sets and logs of any size, for the benchmarks, the tests and `examples/generate.rs`.
#![allow(dead_code, reason = "each user needs another part")]

use std::fmt::Write;

use fastrand::Rng;

const SYLLABLES: [&str; 32] = [
    "an", "ber", "ca", "del", "en", "for", "gra", "hol", "in", "ju", "ker", "la", "men", "no",
    "or", "pra", "qui", "ro", "sta", "ter", "un", "vi", "wes", "xa", "yo", "zen", "ch", "tion",
    "ing", "st", "ly", "re",
];
const FOLDERS: [&str; 12] = [
    "news", "images", "docs", "blog", "tag", "events", "products", "wiki", "about", "media",
    "search", "files",
];
const ENDINGS: [&str; 10] = ["", "", "", "/", "/", ".html", ".html", ".pdf", ".jpg", ".php"];
const PARAMETERS: [&str; 8] =
    ["id", "page", "sort", "q", "lang", "month", "sessionid", "utm_source"];

const WORLD_WORDS: [&str; 6] = ["sökning", "каталог", "検索", "größe", "τέχνη", "été"];

/// The kinds of list that a matcher meets.
#[derive(Clone, Copy, Debug)]
pub enum ListKind {
    Shuffled,
    Sorted,
    /// Each URL has a long query, as trackers leave them.
    Long,
    /// Each URL has letters beyond ASCII.
    World,
}

impl ListKind {
    pub const ALL: [ListKind; 4] =
        [ListKind::Shuffled, ListKind::Sorted, ListKind::Long, ListKind::World];
}

pub struct Generator {
    rng: Rng,
    hosts: Vec<String>,
    words: Vec<String>,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let mut rng = Rng::with_seed(seed);
        let word = |rng: &mut Rng| {
            (0..rng.usize(2..5))
                .map(|_| SYLLABLES[rng.usize(..SYLLABLES.len())])
                .collect::<String>()
        };
        let words = (0..20_000).map(|_| word(&mut rng)).collect();
        let host = |rng: &mut Rng| {
            format!(
                "{}{}.{}",
                ["www.", "www.", "", "blog."][rng.usize(..4)],
                word(rng),
                ["com", "org", "net", "example"][rng.usize(..4)]
            )
        };
        Generator { hosts: (0..20_000).map(|_| host(&mut rng)).collect(), words, rng }
    }

    /// A place below `len`, where a few places take most draws, as hosts and words do.
    fn skewed(&mut self, len: usize) -> usize {
        (len as f64).powf(self.rng.f64()) as usize - 1
    }

    fn host(&mut self) -> String {
        let at = self.skewed(self.hosts.len());
        self.hosts[at].clone()
    }

    fn word(&mut self) -> String {
        let at = self.skewed(self.words.len());
        self.words[at].clone()
    }

    fn rare_word(&mut self) -> String {
        self.words[self.rng.usize(100..self.words.len())].clone()
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn url(&mut self) -> String {
        let mut url = format!("{}://{}", self.pick(&["https", "https", "http"]), self.host());
        for _ in 0..self.rng.usize(..4) {
            let segment = match self.rng.u8(..4) {
                0 => self.rng.u32(1..2030).to_string(),
                1 => self.word(),
                _ => self.pick(&FOLDERS).to_owned(),
            };
            let _ = write!(url, "/{segment}");
        }
        let name: Vec<_> = (0..self.rng.usize(1..4)).map(|_| self.word()).collect();
        let _ = write!(url, "/{}{}", name.join("-"), self.pick(&ENDINGS));
        for mark in ["?", "&", "&"].into_iter().take(self.rng.usize(..20).saturating_sub(16)) {
            let _ = write!(url, "{mark}{}={}", self.pick(&PARAMETERS), self.rng.u32(..5000));
        }
        url
    }

    /// One URL a line.
    pub fn list(&mut self, urls: usize) -> String {
        (0..urls).map(|_| self.url() + "\n").collect()
    }

    pub fn list_of(&mut self, kind: ListKind, urls: usize) -> String {
        let mut lines = Vec::from_iter((0..urls).map(|_| self.url()));
        for line in &mut lines {
            match kind {
                ListKind::Shuffled | ListKind::Sorted => {}
                ListKind::Long => {
                    for mark in [if line.contains('?') { "&" } else { "?" }, "&", "&", "&"] {
                        let _ = write!(
                            line,
                            "{mark}{}={:x}",
                            self.pick(&PARAMETERS),
                            self.rng.u128(..)
                        );
                    }
                }
                ListKind::World => line.extend(["/", self.pick(&WORLD_WORDS)]),
            }
            line.push('\n');
        }
        if let ListKind::Sorted = kind {
            lines.sort_unstable();
        }
        lines.concat()
    }

    /// A line of a CDXJ index.
    pub fn cdxj_line(&mut self, url: &str) -> String {
        let key = url.split_once("://").map_or(url, |(_, rest)| rest);
        let digest: String = (0..32).map(|_| self.rng.uppercase()).collect();
        let status = self.pick(&["200", "200", "200", "301", "404"]);
        let length = self.rng.u32(200..400_000);
        format!(
            "{key} 20260304090000 {{\"url\": \"{url}\", \"status\": \"{status}\", \"digest\": \"{digest}\", \"length\": \"{length}\"}}\n"
        )
    }

    /// A blocklist with a name on each line. A few hundred of them are in the logs.
    pub fn domains(&mut self, count: usize) -> String {
        let logged = self.hosts.iter().skip(20).step_by(50).map(|host| format!("{host}\n"));
        let mut others = self.rng.fork();
        logged
            .chain(std::iter::repeat_with(|| format!("{:x}.org\n", others.u64(..))))
            .take(count)
            .collect()
    }

    /// A line of Heritrix's crawl.log.
    pub fn crawl_log_line(&mut self, url: &str) -> String {
        let (status, size, hops) = (
            self.pick(&["200", "200", "200", "200", "301", "404", "-9998"]),
            self.rng.u32(200..400_000),
            self.pick(&["L", "LL", "LLE", "LLLR"]),
        );
        let (minute, second, millis, via) =
            (self.rng.u8(..60), self.rng.u8(..60), self.rng.u32(20..2000), self.url());
        let digest: String = (0..32).map(|_| self.rng.uppercase()).collect();
        format!(
            "2026-03-04T09:{minute:02}:{second:02}.120Z {status:>5} {size:>10} {url} {hops} {via} text/html #007 2026030409{minute:02}{second:02}000+{millis} sha1:{digest} - -\n"
        )
    }

    /// Exclusions in the manner of an ignore list, in syntax that every regex engine reads alike.
    pub fn regexes(&mut self, count: usize) -> Vec<String> {
        let rule = |this: &mut Generator| {
            let (host, word) = (
                this.hosts[this.rng.usize(20..this.hosts.len())].replace('.', r"\."),
                this.rare_word(),
            );
            match this.rng.u8(..10) {
                0..4 => format!("^https?://{host}/"),
                4 | 5 => format!("^https?://{host}/{}/.*{word}", this.pick(&FOLDERS)),
                6 => format!(r"/{word}\.php\?{}=[0-9]+", this.pick(&PARAMETERS)),
                7 => format!("/{word}/.+/{word}/"),
                8 => format!("[?&]{word}="),
                _ => format!(r"/{word}[^/]*\.(pdf|jpg)$"),
            }
        };
        (0..count).map(|_| rule(self)).collect()
    }

    /// The same as a Nutch file, which accepts all else.
    pub fn nutch_rules(&mut self, count: usize) -> String {
        self.regexes(count).iter().map(|regex| format!("-{regex}\n")).collect::<String>() + "+.\n"
    }

    /// Wildcard rules as SharePoint exports them.
    pub fn sharepoint_rules(&mut self, count: usize) -> String {
        let mut text = "Path,Type,Priority\n".to_owned();
        for priority in 0..count {
            let (host, folder) = (
                self.hosts[self.rng.usize(..self.hosts.len().min(2 * count + 50))].clone(),
                self.pick(&FOLDERS),
            );
            let path = match self.rng.u8(..20) {
                0..12 => format!("https://{host}/{folder}/*"),
                12..15 => format!("https://{host}/*.pdf"),
                15..19 => format!("https://{host}/*/{}/*", self.rare_word()),
                _ => format!("*://*/{}/*", self.rare_word()),
            };
            let _ = writeln!(
                text,
                "{path},{},{priority}",
                self.pick(&["InclusionRule", "ExclusionRule"])
            );
        }
        text
    }
}
