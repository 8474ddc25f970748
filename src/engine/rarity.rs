//! How rare a piece of a pattern is in URLs. It is a guess that steers speed, never an answer.

use crate::pattern::{Class, Expr};

/// How unlikely a sequence is at some place in a URL, in bits.
pub(super) fn bits(items: &[Expr]) -> f32 {
    let item = |item: &Expr| match item {
        Expr::Text { text, .. } => text_bits(text.as_bytes()),
        Expr::Class(class) | Expr::Byte(class) => -share(class).log2(),
        Expr::End => 6.0,
        Expr::Alt(branches) => {
            -branches.iter().map(|b| (-bits(b.items())).exp2()).sum::<f32>().log2()
        }
        Expr::Repeat { min: 0, .. } => 0.0,
        Expr::Repeat { body, min, .. } => bits(body.items()) * *min as f32,
        _ => 0.0,
    };
    items.iter().map(|each| item(each).clamp(0.0, 100.0)).sum()
}

pub(super) fn text_bits(text: &[u8]) -> f32 {
    const EVERYWHERE: [(&str, f32); 9] = [
        ("https", 0.0),
        ("http", 0.0),
        ("://", 0.0),
        ("www.", 6.0),
        (".com", 6.5),
        (".org", 8.0),
        (".html", 8.5),
        (".php", 9.0),
        ("index", 9.5),
    ];
    let (mut rest, mut total) = (text, 0.0);
    while let Some(&byte) = rest.first() {
        let word = EVERYWHERE.iter().find(|(word, _)| rest.starts_with(word.as_bytes()));
        let (len, bits) = word.map_or((1, byte_bits(byte)), |(word, bits)| (word.len(), *bits));
        (rest, total) = (&rest[len..], total + bits);
    }
    total
}

fn byte_bits(byte: u8) -> f32 {
    match byte {
        b'/' => 3.5,
        b'.' | b'-' | b'a'..=b'z' => 5.0,
        b'0'..=b'9' | b':' | b'_' | b'\n' => 6.5,
        b'A'..=b'Z' | b'%' | b'=' | b'?' | b'&' => 9.0,
        _ => 12.0,
    }
}

/// The share of a log's bytes that are this one.
pub(super) fn byte_share(byte: u8) -> f32 {
    /// Per thousand, from `a` to `z`: English, and more of the letters of `https://www.`.
    const LETTERS: [u8; 26] = [
        46, 11, 30, 22, 68, 10, 20, 30, 43, 2, 6, 25, 25, 42, 55, 36, 1, 42, 58, 72, 17, 10, 26, 3,
        8, 2,
    ];
    let per_thousand = match byte {
        b'a'..=b'z' => f32::from(LETTERS[usize::from(byte - b'a')]),
        b'/' => 75.0,
        b'.' | b'-' => 36.0,
        b':' | b'\n' => 15.0,
        b'0'..=b'2' => 12.0,
        b'3'..=b'9' | b'_' => 6.0,
        b'A'..=b'Z' | b'%' | b'=' | b'?' | b'&' => 1.5,
        b' '..=b'~' => 0.2,
        _ => 0.0,
    };
    per_thousand / 1000.0
}

/// The share of a URL's bytes that belong to the class.
pub(super) fn share(class: &Class) -> f32 {
    static BELOW: std::sync::LazyLock<[f32; 129]> = std::sync::LazyLock::new(|| {
        let share = |byte: usize| (-byte_bits(byte.max(32) as u8)).exp2();
        std::array::from_fn(|end| (0..end).map(share).sum())
    });
    let below = |code: u32| BELOW[code.min(128) as usize];
    let ascii: f32 =
        class.ranges().map(|(low, high)| below(high as u32 + 1) - below(low as u32)).sum();
    (ascii / BELOW[128]).max(1e-4)
}
