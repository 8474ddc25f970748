//! Patterns that are only literals with `.*` between, confirmed by substring search.

use memchr::memmem::Finder;

use crate::pattern::Expr;

pub(super) struct Glob {
    prefix: Box<[u8]>,
    inner: Box<[Finder<'static>]>,
    suffix: Box<[u8]>,
    fold: bool,
}

impl Glob {
    pub fn of(expr: &Expr) -> Option<Glob> {
        let (any_run, mut folds) = (Expr::any().star(), Vec::new());
        let runs: Vec<_> = expr.items().split(|item| *item == any_run).collect();
        let (mut prefix, mut inner, mut suffix) = ("", Vec::new(), "");
        for (index, run) in runs.iter().enumerate() {
            match run {
                [Expr::Start, Expr::Text { text, fold }] if index == 0 => (prefix = text, folds.push(*fold)),
                [Expr::Text { text, fold }, Expr::End] if index == runs.len() - 1 => (suffix = text, folds.push(*fold)),
                [Expr::Text { text, fold }] => (inner.push(Finder::new(text).into_owned()), folds.push(*fold)),
                _ => return None,
            };
        }
        let (prefix, suffix, fold) = (prefix.as_bytes().into(), suffix.as_bytes().into(), folds[0]);
        folds.iter().all(|&other| other == fold).then(|| Glob { prefix, inner: inner.into(), suffix, fold })
    }

    /// Whether a URL that starts with the prefix and ends with the suffix always matches.
    pub fn is_settled_by_its_ends(&self) -> bool {
        self.inner.is_empty() && self.prefix.last().is_some_and(|last| !self.suffix.is_empty() && !self.suffix.contains(last))
    }

    pub fn matches(&self, url: &[u8], lower_case: &mut Vec<u8>) -> bool {
        if self.fold {
            lower_case.clear();
            lower_case.extend(url.iter().map(u8::to_ascii_lowercase));
        }
        let url = if self.fold { &lower_case[..] } else { url };
        let middle = url.strip_prefix(&*self.prefix).and_then(|rest| rest.strip_suffix(&*self.suffix));
        let after = |rest: &'_ [u8], finder: &Finder| Some(finder.find(rest)? + finder.needle().len());
        middle.and_then(|middle| self.inner.iter().try_fold(middle, |rest, finder| Some(&rest[after(rest, finder)?..]))).is_some()
    }
}
