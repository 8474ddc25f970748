//! Makes up a URL from the texts of some patterns, which is far quicker than a search.
//!
//! `^http://a\.org/` and `/print/.*\.pdf$` give `http://a.org/print/page.pdf`. It is only a guess, and
//! counts for nothing until the matcher has found that it meets the conditions.

use std::cmp::max_by_key;

use crate::pattern::{Bound, Expr};

/// A longer guess could cost more than the search that it is to spare.
const MAX_SIZE: usize = 2000;

/// Up to two URLs that may well match all of the patterns.
pub(super) fn guesses<'e>(patterns: impl Iterator<Item = &'e Expr>) -> Vec<String> {
    let Some(texts) = texts_in_order(patterns) else { return Vec::new() };
    let mut urls = vec![joined(&texts, true), joined(&texts, false)];
    urls.dedup();
    urls
}

/// The longest start that the patterns want, the texts that they want anywhere, and the longest end.
fn texts_in_order<'e>(patterns: impl Iterator<Item = &'e Expr>) -> Option<Vec<String>> {
    let mut head = String::new();
    let mut texts = Vec::new();
    let mut tail = String::new();
    for pattern in patterns {
        if let Expr::Host(host) = pattern {
            head = max_by_key(head, format!("https://{}/", host.name), String::len);
            continue;
        } else if pattern.size() > MAX_SIZE {
            return None;
        }
        for run in pattern.items().split(Expr::is_any_run) {
            let text =
                run.iter().map(|item| item.sample(Bound::Guess)).collect::<Option<String>>()?;
            match run {
                [Expr::Start, ..] => head = max_by_key(head, text, String::len),
                [.., Expr::End] => tail = max_by_key(tail, text, String::len),
                _ if text == "://" => {}
                _ => texts.push(text),
            }
        }
    }
    if head.is_empty() {
        head += "https://";
    }
    if head.ends_with("://") {
        head += "example.com/";
    }
    texts.insert(0, head);
    texts.push(tail);
    Some(texts)
}

/// Where one text ends in a slash and the next starts with one, they share it or get a segment between them.
fn joined(texts: &[String], shares_slashes: bool) -> String {
    let mut url = String::new();
    for text in texts {
        if url.ends_with('/') && text.starts_with('/') && shares_slashes {
            url.pop();
        } else if url.ends_with('/') && text.starts_with(['/', '.']) {
            url += if shares_slashes { "page" } else { "some-page" };
        }
        url += text;
    }
    url
}
