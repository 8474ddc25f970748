//! Patterns that are only literals with `.*` between, confirmed by substring search.

use crate::pattern::Expr;

pub(in crate::engine) struct Glob {
    prefix: Box<[u8]>,
    inner: Box<[Box<[u8]>]>,
    suffix: Box<[u8]>,
    /// Whether the prefix is the whole URL.
    is_whole: bool,
    fold: bool,
}

impl Glob {
    pub fn of(expr: &Expr) -> Option<Glob> {
        let runs: Vec<_> =
            expr.items().split(|item| item.is_any_run() && item.width().0 == 0).collect();
        let (mut prefix, mut inner, mut suffix, mut folds) = ("", Vec::new(), "", Vec::new());
        let is_whole = matches!(runs[..], [[Expr::Start, _, Expr::End]]);
        for (index, run) in runs.iter().enumerate() {
            match run {
                [Expr::Start, Expr::Text { text, fold }, rest @ ..]
                    if index == 0 && (rest.is_empty() || is_whole) =>
                {
                    (prefix = text, folds.push(*fold))
                }
                [Expr::Text { text, fold }, Expr::End] if index == runs.len() - 1 => {
                    (suffix = text, folds.push(*fold))
                }
                [Expr::Text { text, fold }] if !text.is_empty() => {
                    (inner.push(text.as_bytes().into()), folds.push(*fold))
                }
                _ => return None,
            };
        }
        let (prefix, suffix, fold) = (prefix.as_bytes().into(), suffix.as_bytes().into(), folds[0]);
        folds.iter().all(|&other| other == fold).then(|| Glob {
            prefix,
            inner: inner.into(),
            suffix,
            is_whole,
            fold,
        })
    }

    /// Whether a URL that starts with the prefix and ends with the suffix always matches.
    pub fn is_settled_by_its_ends(&self) -> bool {
        self.inner.is_empty()
            && self
                .prefix
                .last()
                .is_some_and(|last| !self.suffix.is_empty() && !self.suffix.contains(last))
    }

    pub fn matches(&self, url: &[u8], lower_case: &mut Vec<u8>) -> bool {
        let url = if self.fold { lowered(url, lower_case) } else { url };
        let Some((start, rest)) = url.split_at_checked(self.prefix.len()) else { return false };
        let Some((middle, end)) =
            rest.len().checked_sub(self.suffix.len()).map(|at| rest.split_at(at))
        else {
            return false;
        };
        let after = |rest: &[u8], text: &[u8]| find(rest, text).map(|at| at + text.len());
        (start.is_empty() || *start == *self.prefix)
            && (end.is_empty() || *end == *self.suffix)
            && self
                .inner
                .iter()
                .try_fold(middle, |rest, text| Some(&rest[after(rest, text)?..]))
                .is_some_and(|rest| !self.is_whole || rest.is_empty())
    }
}

pub(in crate::engine) fn lowered<'b>(url: &[u8], buffer: &'b mut Vec<u8>) -> &'b [u8] {
    buffer.clear();
    buffer.extend(url.iter().map(u8::to_ascii_lowercase));
    buffer
}

/// A substring searcher costs more to start than a short URL takes to search.
fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    if text.len() > 256 {
        return memchr::memmem::find(text, wanted);
    }
    let last = wanted.len() - 1;
    let places = memchr::memchr_iter(wanted[last], text.get(last..)?);
    places.into_iter().find(|&at| text[at] == wanted[0] && text[at..=at + last] == *wanted)
}
