//! SURT prefixes such as `http://(org,example,)/docs/`, made and compared as webarchive-commons does.

mod search;
mod usable;

use std::cell::RefCell;

pub(super) use self::search::searches;
pub(crate) use self::usable::usable;
pub(super) use self::usable::{AsScoped, MAX_LENGTH};

/// The parts of a URL that its SURT form rearranges.
struct Parts<'u> {
    scheme: &'u str,
    user: Option<&'u str>,
    host: &'u str,
    /// With its colon, or empty.
    port: &'u str,
    path: &'u str,
}

impl Parts<'_> {
    /// `None` for a URL such as `dns:example.org`, which is its own SURT form.
    fn of(url: &str) -> Option<Parts<'_>> {
        let (scheme, rest) = url.split_once(':')?;
        let rest = rest.strip_prefix("//")?;
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if scheme.is_empty() || !scheme.chars().all(is_word) || rest.contains(' ') {
            return None;
        }
        let is_of_user = |c: char| is_word(c) || "-.!~*'()%;:&=+$,".contains(c);
        let (user, rest) = match rest.split_once('@') {
            Some((user, rest)) if !user.is_empty() && user.chars().all(is_of_user) => {
                (Some(user), rest)
            }
            _ => (None, rest),
        };
        let first = rest.chars().next()?.len_utf8();
        let (server, path) =
            rest.split_at(rest[first..].find('/').map_or(rest.len(), |at| first + at));
        let name = server.trim_end_matches(|c: char| c.is_ascii_digit());
        let host = match name.strip_suffix(':') {
            Some(host) if !host.is_empty() && name.len() < server.len() => host,
            _ => server,
        };
        Some(Parts { scheme, user, host, port: &server[host.len()..], path })
    }

    /// Writes the SURT form in lower case, and with `http` for `https`, as prefixes are compared.
    fn write(&self, form: &mut String) {
        let is_secure = self.scheme.eq_ignore_ascii_case("https");
        form.extend([if is_secure { "http" } else { self.scheme }, "://("]);
        if is_ip_address(self.host) {
            form.push_str(self.host);
        } else {
            form.extend(self.host.rsplit('.').flat_map(|label| [label, ","]));
        }
        form.push_str(self.port);
        form.extend(self.user.iter().flat_map(|user| ["@", user]));
        form.extend([")", self.path]);
        form.make_ascii_lowercase();
    }
}

pub(super) fn is_ip_address(host: &str) -> bool {
    let is_number =
        |part: &str| (1..=3).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit());
    host.split('.').all(is_number) && host.split('.').count() == 4
}

/// Calls `look` with the SURT form of a logged URL, in which prefixes are looked for.
pub(super) fn with_form<T>(url: &[u8], look: impl FnOnce(&str) -> T) -> T {
    thread_local! {
        /// For the URL and for its form. This runs for every record, and must not allocate.
        static BUFFERS: RefCell<[String; 2]> = RefCell::default();
    }
    BUFFERS.with_borrow_mut(|[respelt, form]| {
        respelt.clear();
        respelt.extend(AsScoped::pieces(&crate::url::text(url)));
        let Some(parts) = Parts::of(respelt) else { return look(respelt) };
        form.clear();
        Parts { path: if parts.path.is_empty() { "/" } else { parts.path }, ..parts }.write(form);
        look(form)
    })
}

/// The prefix that an address implies: up to its last slash, or with none its host and all below.
pub(super) fn implied(address: &str) -> String {
    let lacks_scheme = address.find(':').is_none_or(|colon| address[..colon].contains('.'));
    let address = if lacks_scheme { format!("http://{address}") } else { address.to_owned() };
    let url = usable(&address).unwrap_or_else(|| address.clone());
    let url = url.strip_suffix('/').filter(|_| !address.ends_with('/')).unwrap_or(&url);
    let mut prefix = String::new();
    match Parts::of(url) {
        Some(parts) => parts.write(&mut prefix),
        None => {
            prefix =
                url.strip_prefix("https://").map_or(url.to_owned(), |rest| format!("http://{rest}"))
        }
    }
    if let (Some(slashes), Some(last)) = (prefix.find("//"), prefix.rfind('/'))
        && last >= slashes + 2
    {
        prefix.truncate(last + 1);
    } else if let Some(bracket) = prefix.rfind(')').filter(|_| !prefix.ends_with('/')) {
        prefix.remove(bracket);
    }
    prefix
}

/// The prefix that the text behind a `+` gives: a SURT prefix as it stands, or an address.
pub(super) fn of_directive(text: &str) -> String {
    if text.find('(').is_some_and(|at| at > 0) { text.to_lowercase() } else { implied(text) }
}

/// The prefix of the whole host, without its subdomains.
pub(super) fn of_host(prefix: &str) -> String {
    match prefix.split_once(')') {
        _ if prefix.ends_with(')') => prefix.to_owned(),
        Some((host, _)) => format!("{host})"),
        None => format!("{},)", prefix.strip_suffix(',').unwrap_or(prefix)),
    }
}

/// The prefix of the host less its `www`, and of all subdomains.
pub(super) fn of_domain(prefix: &str) -> String {
    let host = prefix.split_once(')').map_or(prefix, |(host, _)| host);
    host.strip_suffix("www,").unwrap_or(host).to_owned()
}

/// Prefixes in order, without those that a shorter one covers.
#[derive(Hash)]
pub(super) struct PrefixSet(Vec<String>);

impl PrefixSet {
    pub fn new(prefixes: impl IntoIterator<Item = String>) -> PrefixSet {
        let mut prefixes = Vec::from_iter(prefixes);
        prefixes.sort_unstable();
        prefixes.dedup_by(|later, kept| later.starts_with(&**kept));
        PrefixSet(prefixes)
    }

    /// The one that a text starts with.
    pub fn prefix_of(&self, text: &str) -> Option<&str> {
        let last = self.0[..self.0.partition_point(|prefix| **prefix <= *text)].last()?;
        text.starts_with(last).then_some(last)
    }
}
