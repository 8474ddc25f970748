//! A bean's settings as text, numbers and lists of SURT prefixes, or the reason why they cannot be had.

use std::path::Path;
use std::rc::Rc;

use super::beans::{Bean, Beans, Value};
use super::failure::{Evaluated, Failure, Unevaluable};
use super::placeholders::filled;
use super::surt::implied;
use crate::dialects::load::{Builder, RuleFile};
use crate::policy::Verdict;

/// A SURT prefix, and the line that gives it.
pub(super) struct SurtPrefix {
    pub prefix: String,
    /// A `+` or `-` line among the seeds, which no rule widens to its host or domain.
    pub is_directive: bool,
    pub text: String,
    pub file: Rc<RuleFile>,
    pub offset: usize,
}

pub(super) fn text_of(value: &Value, beans: &Beans, builder: &mut Builder) -> Evaluated<String> {
    match beans.resolved(value) {
        Value::Text(text, place, _) => filled(text, place, beans, builder),
        Value::Ref(name, _) => Err(Unevaluable(format!("the bean {name} is missing")).into()),
        _ => Err(Unevaluable("a setting that should be text is not".to_owned()).into()),
    }
}

pub(super) fn setting<T: std::str::FromStr>(
    bean: &Bean,
    name: &str,
    default: T,
    beans: &Beans,
    builder: &mut Builder,
) -> Evaluated<T> {
    let Some(value) = bean.properties.get(name) else { return Ok(default) };
    let text = text_of(value, beans, builder)?;
    text.trim()
        .to_lowercase()
        .parse()
        .map_err(|_| Unevaluable(format!("its {name} cannot be read")).into())
}

/// A line's text, its file and its offset there.
pub(super) type Word = (String, Rc<RuleFile>, usize);

/// The lines of a `ConfigString`, a `ConfigFile` or a path, each with its file and its offset there.
fn lines(source: &Value, beans: &Beans, builder: &mut Builder) -> Evaluated<Vec<Word>> {
    let (value, is_inline) = match beans.bean(source) {
        Some(bean) => match (beans.property(bean, "value"), beans.property(bean, "path")) {
            (Some(value), _) => (value, true),
            (_, Some(path)) => (path, false),
            _ => return Ok(Vec::new()),
        },
        None => (beans.resolved(source), false),
    };
    let text = text_of(value, beans, builder)?;
    let Value::Text(_, place, start) = value else { return Ok(Vec::new()) };
    let (file, text, start) = if is_inline || text.is_empty() {
        (place.file.clone(), text, *start)
    } else {
        let path = place.file.path.parent().unwrap_or(Path::new("")).join(text.trim());
        let file = RuleFile::open(&path).map_err(|_| {
            Unevaluable(format!("the file {} is missing or unreadable", path.display()))
        })?;
        builder.reads(&file);
        let text = file.text.clone();
        (Rc::new(file), text, 0)
    };
    Ok(first_words(&text, &file, start, builder))
}

/// The entries of a text that starts at `start` in a file, each with the file and its offset there.
pub(super) fn first_words(
    text: &str,
    file: &Rc<RuleFile>,
    start: usize,
    builder: &mut Builder,
) -> Vec<Word> {
    // The parser has changed line ends and entities, so count lines, not bytes.
    let offsets = file
        .lines()
        .skip(file.source(start).line as usize - 1)
        .map(|line| line.extent.start)
        .chain(std::iter::repeat(start));
    let entries = text.lines().zip(offsets).filter_map(|(line, offset)| {
        let mut words = line.split_whitespace();
        let entry = words.next().filter(|entry| !entry.starts_with('#'))?;
        if words.next().is_some_and(|word| !word.starts_with('#')) {
            let message = "Heritrix drops a line with a second word";
            builder.skipped(
                "ignored-line",
                file.source(offset),
                message,
                "put `#` before a comment",
            );
            return None;
        }
        Some((entry.to_owned(), file.clone(), offset))
    });
    entries.collect()
}

/// A rule's prefixes from the seeds and from its own source, and what is missing of them.
pub(super) fn prefixes(
    bean: &Bean,
    action: Verdict,
    beans: &Beans,
    builder: &mut Builder,
) -> Evaluated<(Vec<SurtPrefix>, Vec<Unevaluable>)> {
    let uses_seeds = setting(bean, "seedsAsSurtPrefixes", true, beans, builder)?;
    let module = bean.properties.get("seeds").or(beans.named.get("seeds"));
    let seeds = module.and_then(|module| beans.bean(module)?.properties.get("textSource"));
    let own = ["surtsSource", "surtsSourceFile"].map(|name| bean.properties.get(name));
    let mut entries = Vec::new();
    let mut lacks = Vec::new();
    if uses_seeds && seeds.is_none() && module.is_some() {
        lacks.push(Unevaluable("the seeds do not come from text".to_owned()));
    }
    for (source, is_seeds) in seeds
        .map(|seeds| (seeds, true))
        .into_iter()
        .chain(own.into_iter().flatten().map(|own| (own, false)))
    {
        match lines(source, beans, builder) {
            Ok(words) => {
                let seeds = is_seeds.then_some(Seeds { action, are_prefixes: uses_seeds });
                entries.extend(words.into_iter().filter_map(|word| entry(word, seeds, builder)));
            }
            Err(Failure::Unevaluable(why)) => lacks.push(why),
            Err(fault) => return Err(fault),
        }
    }
    Ok((entries, lacks))
}

/// How a rule uses the lines of the seeds.
#[derive(Clone, Copy)]
pub(super) struct Seeds {
    action: Verdict,
    are_prefixes: bool,
}

/// The prefix that a line gives a rule, if any.
pub(super) fn entry(
    (text, file, offset): Word,
    seeds: Option<Seeds>,
    builder: &mut Builder,
) -> Option<SurtPrefix> {
    // Among the seeds, `+` lines feed accepting rules and `-` lines rejecting ones.
    let sign = if seeds.is_some_and(|seeds| seeds.action == Verdict::Exclude) { '-' } else { '+' };
    let prefix = match text.strip_prefix(sign) {
        Some(literal) if literal.contains('(') => Some(literal.to_lowercase()),
        Some(address) => implied(address, false),
        None if text.starts_with(['+', '-']) && seeds.is_some() => return None,
        None if text.starts_with('-') => None,
        None if seeds.is_some_and(|seeds| !seeds.are_prefixes) => return None,
        None => implied(&text, seeds.is_some()),
    };
    let Some(prefix) = prefix else {
        let fix = "write a URL, or a SURT prefix behind `+`";
        builder.skipped("ignored-line", file.source(offset), "this is no address", fix);
        return None;
    };
    let is_directive = seeds.is_some() && text.starts_with(sign);
    Some(SurtPrefix { prefix, is_directive, text, file, offset })
}
