//! Java's properties syntax, as `java.util.Properties.load` documents it.

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

pub(super) struct Property {
    pub key: String,
    pub value: String,
    /// The line on which it starts, counted from 0.
    pub line: usize,
}

pub(super) fn parse(text: &str) -> Vec<Property> {
    let text = text.replace("\r\n", "\n");
    let mut lines =
        text.split(['\n', '\r']).map(|line| line.trim_start_matches(BLANKS)).enumerate();
    let mut properties = Vec::new();
    while let Some((line, first)) = lines.next() {
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let mut whole = first.to_owned();
        while (whole.len() - whole.trim_end_matches('\\').len()) % 2 == 1 {
            whole.pop();
            whole += lines.next().map_or("", |(_, next)| next);
        }
        let (key, rest) = whole.split_at(end_of_key(&whole));
        let rest = rest.trim_start_matches(BLANKS);
        let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS);
        properties.push(Property { key: unescaped(key), value: unescaped(value), line });
    }
    properties
}

fn end_of_key(line: &str) -> usize {
    let mut is_escaped = false;
    for (at, c) in line.char_indices() {
        if !is_escaped && (c == '=' || c == ':' || BLANKS.contains(&c)) {
            return at;
        }
        is_escaped = !is_escaped && c == '\\';
    }
    line.len()
}

fn unescaped(text: &str) -> String {
    let mut units = Vec::<u16>::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let c = match (c == '\\').then(|| chars.next()).flatten() {
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('f') => '\x0c',
            Some('u') => match chars.as_str().get(..4).map(|hex| u16::from_str_radix(hex, 16)) {
                Some(Ok(unit)) => {
                    units.push(unit);
                    chars.nth(3);
                    continue;
                }
                _ => 'u',
            },
            other => other.unwrap_or(c),
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}
