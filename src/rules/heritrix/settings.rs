//! A bean's settings as text, numbers and lists of SURT prefixes, or the reason why they cannot be had.

use std::path::Path;
use std::rc::Rc;

use super::spring::{Bean, Beans, Value, properties};
use super::surt::implied;
use crate::rules::{Builder, RuleFile, Verdict};

/// Why a rule cannot be evaluated.
pub(super) struct Lack(pub String);

pub(super) type Had<T> = Result<T, Lack>;

/// A SURT prefix, and the line that gives it.
pub(super) struct Entry {
    pub prefix: String,
    /// A `+` or `-` line among the seeds, which no rule widens to its host or domain.
    pub is_directive: bool,
    pub text: String,
    pub file: Rc<RuleFile>,
    pub offset: usize,
}

/// Text with its `${name:default}` and `#{environment ?: default}` placeholders filled.
pub(super) fn filled(text: &str, beans: &Beans, builder: &mut Builder) -> Had<String> {
    let mut starts =
        ["${", "#{", "%{"].iter().filter_map(|mark| text.find(mark)).collect::<Vec<_>>();
    // In a regex, `%{2}` is a count.
    starts.retain(|&at| {
        text[at + 2..].trim_start().starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    });
    let Some((at, len)) = starts.into_iter().min().and_then(|at| Some((at, text[at..].find('}')?)))
    else {
        return Ok(text.to_owned());
    };
    let (whole, inner) = (&text[at..=at + len], &text[at + 2..at + len]);
    let value = match &whole[..1] {
        "#" => inner.split_once("?:").map(|(_, default)| {
            builder
                .note("settings that come from environment variables are taken at their defaults");
            default.trim().trim_matches('\'').to_owned()
        }),
        "$" => {
            let (name, default) = inner
                .split_once(':')
                .map_or((inner, None), |(name, default)| (name, Some(default.to_owned())));
            let mut defined = beans
                .of_class("PlaceholderConfigurer")
                .flat_map(properties)
                .filter(|(key, _)| key == name);
            defined
                .find_map(
                    |(_, value)| if let Value::Text(text, ..) = value { Some(text) } else { None },
                )
                .or(default)
        }
        _ => None,
    };
    let value = value.ok_or_else(|| Lack(format!("the placeholder {whole} is not filled in")))?;
    Ok([&text[..at], &value, &filled(&text[at + len + 1..], beans, builder)?].concat())
}

pub(super) fn text_of(value: &Value, beans: &Beans, builder: &mut Builder) -> Had<String> {
    match beans.resolved(value) {
        Value::Text(text, ..) => filled(text, beans, builder),
        Value::Ref(name, _) => Err(Lack(format!("the bean {name} is missing"))),
        _ => Err(Lack("a setting that should be text is not".to_owned())),
    }
}

pub(super) fn setting<T: std::str::FromStr>(
    bean: &Bean,
    name: &str,
    default: T,
    beans: &Beans,
    builder: &mut Builder,
) -> Had<T> {
    let Some(value) = bean.properties.get(name) else { return Ok(default) };
    let text = text_of(value, beans, builder)?;
    text.trim().to_lowercase().parse().map_err(|_| Lack(format!("its {name} cannot be read")))
}

/// The lines of a `ConfigString`, a `ConfigFile` or a path, each with its file and its offset there.
fn lines(
    source: &Value,
    beans: &Beans,
    builder: &mut Builder,
) -> Had<Vec<(String, Rc<RuleFile>, usize)>> {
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
        let file = RuleFile::open(&path)
            .map_err(|_| Lack(format!("the file {} is missing or unreadable", path.display())))?;
        builder.reads(&file);
        let text = file.text.clone();
        (Rc::new(file), text, 0)
    };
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
    Ok(entries.collect())
}

/// A rule's prefixes from the seeds and from its own source, and what is missing of them.
pub(super) fn prefixes(
    bean: &Bean,
    action: Verdict,
    beans: &Beans,
    builder: &mut Builder,
) -> Had<(Vec<Entry>, Vec<Lack>)> {
    let uses_seeds = setting(bean, "seedsAsSurtPrefixes", true, beans, builder)?;
    let module = bean.properties.get("seeds").or(beans.named.get("seeds"));
    let seeds = module.and_then(|module| beans.bean(module)?.properties.get("textSource"));
    let own = ["surtsSource", "surtsSourceFile"].map(|name| bean.properties.get(name));
    let (mut entries, mut lacks) = (Vec::new(), Vec::new());
    if uses_seeds && seeds.is_none() && module.is_some() {
        lacks.push(Lack("the seeds do not come from text".to_owned()));
    }
    for (source, is_seeds) in seeds
        .map(|seeds| (seeds, true))
        .into_iter()
        .chain(own.into_iter().flatten().map(|own| (own, false)))
    {
        for (text, file, offset) in
            lines(source, beans, builder).unwrap_or_else(|lack| (lacks.push(lack), Vec::new()).1)
        {
            // Among the seeds, `+` lines feed accepting rules and `-` lines rejecting ones.
            let sign = if is_seeds && action == Verdict::Exclude { '-' } else { '+' };
            let prefix = match text.strip_prefix(sign) {
                Some(literal) if literal.contains('(') => Some(literal.to_lowercase()),
                Some(address) => implied(address, false),
                None if text.starts_with(['+', '-']) || (is_seeds && !uses_seeds) => continue,
                None => implied(&text, is_seeds),
            };
            match prefix {
                Some(prefix) => entries.push(Entry {
                    prefix,
                    is_directive: is_seeds && text.starts_with(sign),
                    text,
                    file,
                    offset,
                }),
                None => builder.skipped(
                    "ignored-line",
                    file.source(offset),
                    "this is no address",
                    "write a URL, or a SURT prefix behind `+`",
                ),
            }
        }
    }
    Ok((entries, lacks))
}
