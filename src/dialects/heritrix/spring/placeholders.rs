//! Fills `${name:default}` and `#{systemEnvironment['NAME'] ?: default}` as Spring does, and `%{NAME}` as
//! NetarchiveSuite does. A value from `--set` goes before any other.

use std::ops::Range;

use super::beans::{Beans, MAX_DEPTH, Place};
use crate::dialects::gap::Gap;
use crate::dialects::heritrix::failure::{Evaluated, Failure};
use crate::dialects::load::Builder;
use crate::error::Result;
use crate::text::xml;

/// The most placeholders that filling one value may take.
const MAX_PLACEHOLDERS: usize = 10_000;
/// The most text that placeholders may add to one job.
const MAX_ADDED_BYTES: usize = 16 << 20;

/// The text, which stands at `place`, with its placeholders filled.
pub(in crate::dialects::heritrix) fn filled(
    text: &str,
    place: &Place,
    beans: &Beans,
    builder: &mut Builder,
) -> Evaluated<String> {
    Filler { place, beans, builder, count: 0 }.fill(text, 0)
}

/// The name of a bean, class or file with its placeholders filled, or as written if one has no value.
pub(super) fn filled_name(
    name: &str,
    place: &Place,
    beans: &Beans,
    builder: &mut Builder,
) -> Result<String> {
    match filled(name, place, beans, builder) {
        Ok(filled) => Ok(filled),
        Err(Failure::Gap(_)) => Ok(name.to_owned()),
        Err(Failure::Fault(error)) => Err(error),
    }
}

/// The items of a list that a placeholder stands for: `<value>` elements, or else one on each line.
pub(in crate::dialects::heritrix) fn filled_items(
    text: &str,
    place: &Place,
    beans: &Beans,
    builder: &mut Builder,
) -> Evaluated<Vec<String>> {
    let items = filled(text, place, beans, builder)?;
    if !items.trim_start().starts_with("<value") {
        return Ok(items
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(str::to_owned)
            .collect());
    }
    let list = format!("<list>{items}</list>");
    let document = xml::parse(&list)
        .map_err(|error| place.error(format!("in the value of {text}, {error}")))?;
    Ok(xml::elements(document.root_element()).map(xml::text).collect())
}

struct Filler<'a, 'o> {
    place: &'a Place,
    beans: &'a Beans,
    builder: &'a mut Builder<'o>,
    count: usize,
}

impl Filler<'_, '_> {
    fn fill(&mut self, mut text: &str, depth: usize) -> Evaluated<String> {
        let mut filled = String::new();
        while let Some(found) = first_placeholder(text) {
            self.count += 1;
            if depth == MAX_DEPTH {
                return Err(self.refusal(format!(
                    "its placeholders pass the limit of {MAX_DEPTH} levels: does one refer to itself?"
                )));
            } else if self.count > MAX_PLACEHOLDERS {
                return Err(
                    self.refusal(format!("it passes the limit of {MAX_PLACEHOLDERS} placeholders"))
                );
            }
            let value = self.value(&text[found.clone()], depth + 1)?;
            self.beans.added_bytes.set(self.beans.added_bytes.get() + value.len());
            if self.beans.added_bytes.get() > MAX_ADDED_BYTES {
                let most = MAX_ADDED_BYTES >> 20;
                return Err(
                    self.refusal(format!("the job's placeholders pass the limit of {most} MiB"))
                );
            }
            filled += &text[..found.start];
            filled += &value;
            text = &text[found.end..];
        }
        Ok(filled + text)
    }

    fn value(&mut self, placeholder: &str, depth: usize) -> Evaluated<String> {
        let inner = &placeholder[2..placeholder.len() - 1];
        let options = self.builder.options;
        let given = |name: &str| options.set.get(name).map(String::as_str);
        let missing = |name: &str| Failure::from(Gap::Placeholder(name.to_owned()));
        match placeholder.as_bytes()[0] {
            b'$' => {
                // Spring fills the name first, and tries it whole before it splits off a default.
                let inner = self.fill(inner, depth)?;
                let defined = |name: &str| {
                    given(name).or(self.beans.placeholders.get(name).map(String::as_str))
                };
                let with_default = || {
                    inner.split_once(':').map(|(name, default)| defined(name).unwrap_or(default))
                };
                let value = defined(&inner)
                    .or_else(with_default)
                    .ok_or_else(|| missing(&inner))?
                    .to_owned();
                self.fill(&value, depth)
            }
            b'#' => {
                let literal =
                    inner.trim().strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
                if let Some(text) = literal.filter(|text| !text.contains('\'')) {
                    return Ok(text.to_owned());
                }
                let (variable, default) = inner
                    .split_once("?:")
                    .map_or((inner, None), |(variable, default)| (variable, Some(default)));
                let name = variable.split(['\'', '"']).nth(1).unwrap_or(variable.trim());
                if let Some(value) = given(name) {
                    return Ok(value.to_owned());
                }
                let default = default.ok_or_else(|| missing(name))?;
                self.builder.note("settings that come from environment variables are taken at their defaults, unless --set gives them");
                self.fill(default.trim().trim_matches('\''), depth)
            }
            _ => given(inner).map(str::to_owned).ok_or_else(|| missing(inner)),
        }
    }

    fn refusal(&self, why: String) -> Failure {
        let cause = format!("this value cannot be filled in, as {why}");
        Failure::Fault(self.place.error(cause))
    }
}

/// The first `${...}`, `#{...}` or `%{...}`, up to the brace that closes it.
fn first_placeholder(text: &str) -> Option<Range<usize>> {
    // In a regex, `%{2}` is a count.
    let opens_one = |&brace: &usize| {
        let inside = text[brace + 1..].trim_start();
        let is_count =
            inside.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').starts_with('}');
        let is_name = inside.starts_with(|c: char| c.is_ascii_alphabetic() || "_$".contains(c));
        (text[..brace].ends_with('#') && !is_count)
            || (text[..brace].ends_with(['$', '%']) && is_name)
    };
    let open = memchr::memchr_iter(b'{', text.as_bytes()).find(opens_one)?;
    let mut depth = 0;
    let close = memchr::memchr2_iter(b'{', b'}', &text.as_bytes()[open..]).find(|&at| {
        depth += if text.as_bytes()[open + at] == b'{' { 1 } else { -1 };
        depth == 0
    })?;
    Some(open - 1..open + close + 1)
}
